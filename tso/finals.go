package tso

import (
	"context"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Listing says how Finals ended.
type Listing struct {
	// Failure, if set, is a run in which an instruction fails. The listing stopped there.
	Failure *program.Run
	// Partial says that a loop kept filling a buffer, so that some runs were left out.
	Partial bool
}

// A buffer that holds more stores than the code has is filled by a loop, which may never stop.
// Finals follows it for this many further stores, as long as that stays cheap.
const (
	loopStores         = 16
	loopConfigurations = 1 << 14
)

// Finals finds the values that the observed expressions can have together once all processes have
// ended and all buffers have drained. It calls visit at least once for each combination, with an
// environment in which they can be evaluated. The properties of p play no part.
func Finals(ctx context.Context, p *program.Program, opts Options, observed []*program.Expr, visit func(*program.Env)) (listing Listing, err error) {
	defer meter.Recover(&err)
	watched := *p
	watched.Properties = []program.Property{{Kind: program.Final, Bad: watching(observed)}}
	stores := mostStores(p)
	listing.Failure, _, err = explore(&watched, meter.New(ctx), opts, func(s *search) {
		s.onFinal, s.firstBound = visit, max(s.firstBound, min(stores, loopStores))
		s.mayRaise = func() bool {
			listing.Partial = s.bound >= stores+loopStores || s.bound >= stores && s.visited.count > loopConfigurations
			return !listing.Partial
		}
	})
	return listing, err
}

// watching returns a condition that reads each expression in a way of its own. No reduction will
// then drop one of their values or swap two of them.
func watching(observed []*program.Expr) *program.Expr {
	parts := make([]program.Expr, 2*len(observed))
	args := make([]*program.Expr, 3*len(observed))
	all := &program.Expr{Op: program.And, Args: args[2*len(observed):]}
	for i, e := range observed {
		tag, tagged := &parts[2*i], &parts[2*i+1]
		tag.Value, args[2*i], args[2*i+1] = program.Value(i), e, tag
		tagged.Op, tagged.Args = program.Lt, args[2*i:2*i+2]
		all.Args[i] = tagged
	}
	return all
}

// mostStores returns the most entries that the buffer of a process without loops can hold.
func mostStores(p *program.Program) (most int) {
	for _, process := range p.Processes {
		stores := 0
		for _, node := range process.Code.Nodes {
			for i := range node.Edges {
				if op := node.Edges[i].Op; op == program.Store || op == program.StoreFence {
					stores++
				}
			}
		}
		most = max(most, stores)
	}
	return most
}
