package dualtso

import (
	"testing"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
)

var everyStrategy = []Options{{Strategy: Bold}, {Strategy: Cautious}, {Strategy: Bold, starved: true}, {Strategy: Cautious, starved: true}}

// A starved search retracts and starts over far more often than one that wins a race.
func TestProofsOfEachStrategyAreAccepted(t *testing.T) {
	proofs := 0
	for seed := range uint64(300) {
		source := randprog.Generate(1<<41+seed, randprog.Options{Format: parser.Format(seed % 2), Features: randprog.AllFeatures, Processes: 2})
		p := source.Compile()
		for _, opts := range everyStrategy {
			opts.Proved = func(c *certificate.Certificate) {
				proofs++
				if err := certificate.Check(t.Context(), p, c, certificate.Options{}); err != nil {
					t.Errorf("%s with %+v: %v\n%s", source.Name, opts, err, source.Text)
				}
			}
			if _, err := Search(t.Context(), p, opts); err != nil {
				t.Errorf("%s with %+v: %v", source.Name, opts, err)
			}
		}
	}
	if proofs == 0 {
		t.Error("no program is safe")
	}
}

// Dropping the read of y leaves "x is 1, then x is 1 or 2". Unless the second read goes too, that
// guess covers its own predecessor, and the search never asks where the 1 came from.
func TestGuessWithNestedReadsHidesNoBug(t *testing.T) {
	p, err := compile.Text("nested.tso", `
shared x: 0..2 = 2
shared y: 0..1 = 1
shared asked: bool
shared steps: 0..60

process P {
    either {
        y = 0
    } or {
        var i: 0..60 = 0
        while i < 60 { i = i + 1; steps = i }
        asked = true
        assume x == 1
    }
    assume y == 1
    assume x >= 1
bad:
}

process Q {
    either { x = 0 } or { skip } or { await asked; x = 1 }
done:
}

process R { y = 0 }

never P@bad && Q@done`, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, opts := range everyStrategy {
		if outcome, err := Search(t.Context(), p, opts); err != nil || outcome.Run == nil {
			t.Errorf("with %+v: no run, error %v", opts, err)
		}
	}
}
