package verify_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// TestCases runs the programs in testdata, whose verdicts are model-labelled.
func TestCases(t *testing.T) {
	for _, file := range []string{"bounds.tso", "reductions.tso"} {
		for _, text := range strings.Split(readFile(t, filepath.Join("testdata", file)), "// == ")[1:] {
			heading, body, _ := strings.Cut(text, "\n")
			name, verdicts, _ := strings.Cut(heading, ": ")
			t.Run(name, func(t *testing.T) {
				p := build(t, file, body)
				for i, model := range []program.Model{program.SC, program.TSO, program.PSO} {
					checkCase(t, p, model, strings.Fields(verdicts)[i])
				}
			})
		}
	}
}

// checkCase demands the verdict of the default engine, and lets no other one contradict it.
func checkCase(t *testing.T, p *program.Program, model program.Model, verdict string) {
	want, optional := strings.CutSuffix(verdict, "?")
	check := func(opts verify.Options, limit time.Duration) {
		opts.Model, opts.NoNotes = model, true
		result := mustRun(t, p, opts, limit)
		if result.Verdict.String() != want && (limit == ample || result.Verdict != verify.Unknown) {
			t.Errorf("%s: got %v %s, want %s", describe(opts), result.Verdict, result.Reason, want)
		}
	}
	if !optional {
		check(verify.Options{}, ample)
	}
	for _, engine := range enginesFor(model) {
		check(verify.Options{Engine: engine}, brief)
		if engine != verify.Single {
			check(verify.Options{Engine: engine, Disable: program.AllReductions}, brief)
		}
	}
}
