package compile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
)

// corpus returns the path of a file of the optional corpus, which lies beside the repository.
func corpus(t testing.TB, name string) string {
	path := filepath.Join("..", "..", "shared", "corpus", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("no corpus at", path)
	}
	return path
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// mistake compiles text, which must fail, and returns the error and its line.
func mistake(t *testing.T, name, text string) (*ast.Error, int) {
	t.Helper()
	_, err := compile.Text(name, text, compile.Options{})
	found, ok := errors.AsType[*ast.Error](err)
	if !ok {
		t.Fatalf("%s: got %v, want an *ast.Error", name, err)
	}
	return found, found.Source.Line(found.Pos)
}

func TestCorpusCompiles(t *testing.T) {
	for _, folder := range []string{"rmm", "fences", "param"} {
		err := filepath.WalkDir(corpus(t, folder), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && filepath.Ext(path) == ".rmm" {
				if _, err := compile.Text(path, readFile(t, path), compile.Options{}); err != nil {
					t.Error(err)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestCorpusMistakes(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(readFile(t, corpus(t, "invalid/errors.tsv"))), "\n")
	for _, row := range rows[1:] {
		fields := strings.Split(row, "\t")
		err, line := mistake(t, fields[0], readFile(t, corpus(t, "invalid/"+fields[0])))
		if strconv.Itoa(line) != fields[1] || !strings.Contains(err.Message, fields[2]) {
			t.Errorf("got %v, want %q on line %s", err, fields[2], fields[1])
		}
	}
}

func BenchmarkLargeRMM(b *testing.B) {
	text := readFile(b, corpus(b, "rmm/scale/biased-64.rmm"))
	for b.Loop() {
		if _, err := compile.Text("large.rmm", text, compile.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
