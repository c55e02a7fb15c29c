// Package dualtso decides safety under TSO by backward search over load buffers (Abdulla, Atig,
// Bouajjani and Ngo, CONCUR 2016).
//
// Under that semantics a store writes memory at once, and it is loads that lag: memory sends its
// values to a queue in each process, and a load takes the oldest message there, unless the process
// has stored to that cell since. The same local states are reachable as with store buffers. But a
// longer queue can do all that a shorter one can, so the search ends without any bound on the queues.
package dualtso

import (
	"context"
	"fmt"
	"iter"
	"os"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// Options configures Search.
type Options struct {
	Model   program.Model // TSO or SC
	Disable program.Reductions
}

// Search decides whether p can reach a violation. It ends if finitely many values can occur, or if
// there is a violation.
func Search(ctx context.Context, p *program.Program, opts Options) (outcome program.Outcome, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	machineOpts := program.MachineOptions{KeepLocalSteps: opts.Disable.Has(program.MergeLocal)}
	if !opts.Disable.Has(program.Symmetry) {
		machineOpts.Classes = p.Symmetric(wqo.MaxCopies)
	}
	for ; ; machineOpts.Round++ {
		u := program.NewMachine(p, m, machineOpts).Unfold()
		s := newSystem(u, m, opts)
		if s.reductions.Has(program.Widening) {
			s.sample.seed()
		}
		search := wqo.NewSearch(s, wqo.NewIndex(m, s.reductions.Has(program.UnionCover)), m)
		if os.Getenv("STATS") != "" {
			defer func() {
				var sizes [12]int
				for c := range search.Proof() {
					sizes[min(11, s.Size(c))]++
				}
				fmt.Println("   rows", s.Known(), "pops", search.Pops, "retracts", search.Retracts, "obs", search.Obs, "sizes", sizes, "states", s.sizes[0])
			}()
		}
		if r, found := search.Reach(s.constraints(u.Targets())); found {
			return program.Outcome{Run: s.sample.run(r)}, nil
		}
		if _, found := search.Reach(s.constraints(u.Frontier())); !found {
			return program.Outcome{Escapes: u.Machine.Escapes()}, nil
		}
		if err := u.Limit(); err != nil {
			return program.Outcome{}, err
		}
	}
}

func (s *system) constraints(targets iter.Seq[program.Target]) iter.Seq[constraint] {
	return func(yield func(constraint) bool) {
		for target := range targets {
			if !yield(s.constraint(target)) {
				return
			}
		}
	}
}
