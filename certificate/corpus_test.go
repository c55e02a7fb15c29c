package certificate_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/verify"
)

// TestCorpus certifies the safe programs of the optional corpus that lies beside the repository. The
// families in scale/ take too long for a test; the benchmark harness certifies those.
func TestCorpus(t *testing.T) {
	corpus := filepath.Join("..", "..", "shared", "corpus")
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus at", corpus)
	}
	for table, folder := range map[string]string{"rmm": "rmm", "param": "."} {
		safe := 0
		for row := range strings.Lines(readFile(t, filepath.Join(corpus, table, "verdicts.tsv"))) {
			fields := strings.Split(row, "\t")
			if fields[1] != "safe" || strings.HasPrefix(fields[0], "scale/") {
				continue
			}
			safe++
			t.Run(fields[0], func(t *testing.T) {
				p := build(t, fields[0], readFile(t, filepath.Join(corpus, folder, fields[0])))
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only a hang uses it up
				defer cancel()
				if verdict, _ := prove(ctx, t, p, verify.Options{Param: table == "param"}); verdict != verify.Safe {
					t.Errorf("got %v", verdict)
				}
			})
		}
		if safe == 0 {
			t.Errorf("no safe program in %s", table)
		}
	}
}
