package litmus_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/litmus"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

const corpus = "../../shared/corpus/litmus/"

// A row gives a file, and then for TSO and for SC the observation, the number of states and a hash
// of their lines. Any of those may be "-".
func TestCorpus(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("no corpus")
	}
	for _, line := range strings.Split(strings.TrimSpace(readFile(t, corpus+"outcomes.tsv")), "\n")[1:] {
		row := strings.Split(line, "\t")
		p := build(t, row[0], readFile(t, corpus+row[0]))
		for i, model := range []program.Model{program.TSO, program.SC} {
			want := row[1+3*i:][:3]
			if want[0] == "-" {
				continue
			}
			result, lines := run(t, p, litmus.Options{Model: model})
			slices.Sort(lines)
			hash := sha256.Sum256([]byte(strings.Join(lines, "\n") + "\n"))
			got := []string{result.Observation.String(), strconv.Itoa(len(lines)), fmt.Sprintf("%x", hash[:6])}
			if !slices.EqualFunc(got, want, func(got, want string) bool { return want == "-" || got == want }) {
				t.Errorf("%s under %v: got %v, want %v", row[0], model, got, want)
			}
			if model == program.TSO && !strings.HasPrefix(row[0], "large/") {
				checkVerdict(t, p, result, verify.Dual)
			}
		}
	}
}
