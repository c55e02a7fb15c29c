package convert_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/convert"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

func converted(text string) (string, error) {
	file, err := parser.Parse("test.rmm", []byte(text), parser.RMM)
	if err != nil {
		return "", err
	}
	return convert.ToTSO(file)
}

// bothForms compiles .rmm text and what it converts to.
func bothForms(t *testing.T, text string) (before, after *program.Program) {
	t.Helper()
	result, err := converted(text)
	if err == nil {
		before, err = compile.Text("test.rmm", text, compile.Options{})
	}
	if err == nil {
		after, err = compile.Text("test.tso", result, compile.Options{})
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return before, after
}

func TestText(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/text.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(archive.Files, 2) {
		if _, after := bothForms(t, string(pair[0].Data)); after.Source.Text != string(pair[1].Data) {
			t.Errorf("%s: got\n%s", pair[0].Name, after.Source.Text)
		}
	}
}

// TestTraps has cases that random programs seldom hit.
func TestTraps(t *testing.T) {
	traps := map[string]string{
		"a goto brings other values": "forbidden E process registers $r = 0 : [0:1] text $r := 1; goto L; $r := 0; L: $r := $r + 1; E: nop",
		"two labels at one point":    "forbidden A B data x = 0 : [0:1] process(2) text cas(x, 0, 1); A: { B: nop }",
		"a label on a loop head":     "forbidden L E data x = 0 : [0:1] process text L: while true do write: x := 1; goto L process text read: x = 1; E: nop",
	}
	for _, op := range []string{"=", "!=", "<", "<=", ">", ">="} {
		for _, value := range []string{"0", "1", "2"} {
			traps["a loop on "+value+op+"1"] = "forbidden E process text L: nop; if " + value + op + "1 then goto L; E: nop"
		}
	}
	compared := tally{}
	for name, text := range traps {
		t.Run(name, func(t *testing.T) {
			before, after := bothForms(t, text)
			compared.compare(t, text, before, after, program.SC)
		})
	}
	compared.demand(t, 10)
}

func TestTooLargeAResultIsRefused(t *testing.T) {
	name := strings.Repeat("n", 200)
	text := "forbidden * data " + name + " = 0 process text " + strings.Repeat("write: [0] := 1;", 30000)
	if _, err := converted(text); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want a refusal", err)
	}
}

// TestCorpus checks the optional corpus that lies beside the repository, apart from its large files.
func TestCorpus(t *testing.T) {
	corpus := filepath.Join("..", "..", "shared", "corpus")
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus at", corpus)
	}
	read := func(path ...string) string {
		data, err := os.ReadFile(filepath.Join(corpus, filepath.Join(path...)))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for _, table := range []struct{ folder, base string }{{"rmm", "rmm"}, {"param", "."}} {
		for _, row := range strings.Split(strings.TrimSpace(read(table.folder, "verdicts.tsv")), "\n")[1:] {
			fields := strings.Split(row, "\t")
			name, want := fields[0], fields[1]
			if strings.HasPrefix(name, "scale/") || strings.HasPrefix(name, "wide/") || strings.Contains(want, "unknown") {
				continue
			}
			_, after := bothForms(t, read(table.base, name))
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			result, err := verify.Verify(ctx, after, verify.Options{Param: table.folder == "param", NoNotes: true})
			if cancel(); err != nil || result.Verdict.String() != want {
				t.Errorf("%s: got %v %s (%v), want %s", name, result.Verdict, result.Reason, err, want)
			}
		}
	}
}
