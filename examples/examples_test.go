// The examples state their verdicts in comments, which this test checks.
package examples_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/verify"
)

func TestExpectations(t *testing.T) {
	paths, _ := filepath.Glob("*.tso")
	lifted, _ := filepath.Glob("param/*.tso")
	if paths = append(paths, lifted...); len(paths) == 0 {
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

// check verifies an expectation such as "unsafe with -D FENCE=false -D N=3", or "unsafe for 3 with
// --param".
func check(t *testing.T, path, text, expectation string) {
	want, flags, _ := strings.Cut(expectation, " with ")
	defines, param := map[string]string{}, strings.Contains(flags, "--param")
	for word := range strings.FieldsSeq(flags) {
		if name, value, ok := strings.Cut(word, "="); ok {
			defines[name] = value
		}
	}
	prog, err := compile.Text(path, text, compile.Options{Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	result, err := verify.Verify(ctx, prog, verify.Options{Param: param})
	if err != nil {
		t.Fatal(err)
	}
	got := result.Verdict.String()
	if param && result.Verdict == verify.Unsafe {
		got += " for " + strconv.Itoa(len(result.Program.Processes))
	}
	if got != want {
		t.Errorf("got %s %s", got, result.Reason)
	}
	for _, note := range result.Notes {
		t.Errorf("line %d: %s", prog.Source.Line(note.Pos), note.Message)
	}
}
