// The examples state their verdicts in comments, which this test checks.
package examples_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/verify"
)

func TestExpectations(t *testing.T) {
	paths, _ := filepath.Glob("*.tso")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		stated := false
		for line := range strings.Lines(string(data)) {
			if expectation, ok := strings.CutPrefix(strings.TrimSpace(line), "// expect: "); ok {
				stated = true
				t.Run(path+" "+expectation, func(t *testing.T) { check(t, path, string(data), expectation) })
			}
		}
		if !stated {
			t.Errorf("%s has no line that starts with // expect:", path)
		}
	}
}

// check verifies an expectation such as "unsafe with -D FENCE=false -D N=3".
func check(t *testing.T, path, text, expectation string) {
	want, flags, _ := strings.Cut(expectation, " with -D ")
	defines := map[string]string{}
	if flags != "" {
		for define := range strings.SplitSeq(flags, " -D ") {
			name, value, _ := strings.Cut(define, "=")
			defines[name] = value
		}
	}
	prog, err := compile.Text(path, text, compile.Options{Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	result, err := verify.Verify(ctx, prog, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict.String() != want {
		t.Errorf("got %v %s", result.Verdict, result.Reason)
	}
	for _, note := range result.Notes {
		t.Errorf("line %d: %s", prog.Source.Line(note.Pos), note.Message)
	}
}
