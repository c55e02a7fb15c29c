package dualtso

import (
	"context"
	"testing"
	"time"

	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// With a starved sample nearly every guess is wrong, so these runs exercise retraction, repair and the
// test of guesses against the initial states. Each strategy runs alone, as no race lets it do.
func TestStrategiesAgreeWithTheReference(t *testing.T) {
	const programs = 1000
	decided := 0
	for seed := range uint64(programs) {
		source := randprog.Generate(1<<40+seed, randprog.Options{Format: parser.Format(seed % 2), Features: randprog.AllFeatures, Processes: 2})
		p := source.Compile()
		want := reference.Explore(p, reference.Options{BufferBound: 4, MaxStates: 5000}).Verdict
		if want == reference.Unknown {
			continue
		}
		decided++
		for _, opts := range []Options{{Strategy: Bold}, {Strategy: Cautious}, {Strategy: Bold, starved: true}, {Strategy: Cautious, starved: true}} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			outcome, err := Search(ctx, p, opts)
			if err == nil && outcome.Run != nil {
				_, err = tso.Replay(ctx, outcome.Run, program.TSO)
			}
			cancel()
			if err != nil || (outcome.Run != nil) != (want == reference.Unsafe) {
				t.Fatalf("%s with %+v: run %v, error %v, want %v\n%s", source.Name, opts, outcome.Run != nil, err, want, source.Text)
			}
		}
	}
	if decided < programs/2 {
		t.Errorf("the reference decided only %d programs", decided)
	}
}
