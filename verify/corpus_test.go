package verify_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/verify"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestCorpus checks the optional corpus that lies beside the repository, apart from its large files.
func TestCorpus(t *testing.T) {
	folder := filepath.Join("..", "..", "shared", "corpus", "rmm")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no corpus at", folder)
	}
	rows := strings.Split(strings.TrimSpace(readFile(t, filepath.Join(folder, "verdicts.tsv"))), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("the table is empty")
	}
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		name, verdicts := fields[0], strings.Split(fields[1], "|")
		if strings.HasPrefix(name, "scale/") || strings.HasPrefix(name, "wide/") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			p := build(t, name, readFile(t, filepath.Join(folder, name)))
			for _, engine := range everyEngine {
				limit, accepted := ample, verdicts
				if engine == verify.Store || engine == verify.Single || slices.Contains(verdicts, "unknown") {
					limit, accepted = brief, append(slices.Clip(verdicts), "unknown")
				}
				if result := mustRun(t, p, verify.Options{Engine: engine}, limit); !slices.Contains(accepted, result.Verdict.String()) {
					t.Errorf("%v engine: got %v %s, want %s", engine, result.Verdict, result.Reason, fields[1])
				}
			}
		})
	}
}
