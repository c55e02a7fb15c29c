package fencing

import (
	"context"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// limit is the reason why a search gave no verdict.
type limit string

func (l limit) Error() string { return string(l) }

// prover calls the verifier. It belongs to one goroutine.
type prover struct {
	opts     verify.Options
	searches int
	notes    []verify.Note // of the latest proof
}

// counterexample returns nil for a safe program, and fails with a limit if there is no verdict.
func (p *prover) counterexample(ctx context.Context, prog *program.Program) (*Run, error) {
	p.searches++
	opts := p.opts
	opts.NoNotes = true
	result, err := verify.Verify(ctx, prog, opts)
	switch {
	case err != nil:
		return nil, err
	case result.Verdict == verify.Unsafe:
		return &Run{result.Program, result.Trace}, nil
	case result.Verdict == verify.Safe:
		p.notes = result.Notes
		return nil, nil
	}
	return nil, limit(result.Reason)
}

// search learns clauses that every sufficient set satisfies, until their best solutions are sufficient.
type search struct {
	*template
	*prover
	weights    []weight
	clauses    clauses
	executions []*execution
	proved     []set
	lowerBound int
}

func newSearch(t *template, p *prover) *search {
	return &search{template: t, prover: p, weights: t.weights()}
}

// satisfies reports whether no clause refutes the fences.
func (s *search) satisfies(fences set) bool {
	return !slices.ContainsFunc(s.clauses, func(c clause) bool { return c.brokenBy(fences) })
}

// survivor returns a known execution that the fences do not stop, or nil.
func (s *search) survivor(fences set) *execution {
	if i := slices.IndexFunc(s.executions, func(x *execution) bool { return x.survives(fences) }); i >= 0 {
		return s.executions[i]
	}
	return nil
}

// sufficient decides whether the fences make the program safe, and asks the verifier only if no earlier
// answer tells. If they do not, it learns a clause that they break.
func (s *search) sufficient(ctx context.Context, fences set) (bool, error) {
	x := s.survivor(fences)
	if x == nil {
		if !slices.ContainsFunc(s.proved, func(proved set) bool { return s.covers(fences, proved) }) {
			run, err := s.counterexample(ctx, s.instance(fences))
			if err != nil {
				return false, err
			}
			if run != nil {
				x = s.newExecution(*run, fences)
			}
		}
		if x == nil {
			s.proved = append(s.proved, fences.Clone())
			return true, nil
		}
		s.executions = append(s.executions, x)
	}
	c := s.clause(x, fences)
	s.clauses.add(c)
	for _, element := range c.oneOf {
		if weaker := s.elements(siteOf(element))[0]; weaker != element {
			s.clauses.add(clause{needs: []uint{element}, oneOf: []uint{weaker}})
		}
	}
	return false, nil
}

// candidate returns the best set that is not refuted yet, or nil if there is none.
func (s *search) candidate(m *meter.Meter) set {
	best := s.clauses.lightest(m, s.weights)
	if best != nil {
		s.lowerBound = s.cost(best)
	}
	return best
}

// cheapest returns a sufficient set of least weight, or nil if no set is sufficient.
func (s *search) cheapest(ctx context.Context) (best set, err error) {
	defer meter.Recover(&err)
	for m := meter.New(ctx); ; {
		if best = s.candidate(m); best == nil {
			return nil, nil
		}
		if ok, err := s.sufficient(ctx, best); ok || err != nil {
			return best, err
		}
	}
}

// explain describes the fences of a minimal set. Each is the only one that stops some known execution.
// A run without it is searched for afresh, since that execution may lack some of the other fences.
func (s *search) explain(ctx context.Context, fences set, withRuns bool) ([]Fence, error) {
	var explained []Fence
	for _, site := range s.sitesOf(fences) {
		fence, weakened := s.fence(fences, site), fences.Clone()
		if fence.Kind == Full {
			weakened.Clear(draining(site))
		} else {
			weakened.Clear(ordering(site))
		}
		x := s.survivor(weakened)
		if withRuns {
			var err error
			if fence.Without, err = s.counterexample(ctx, s.instance(weakened)); fence.Without != nil {
				x = s.newExecution(*fence.Without, weakened)
			} else if err != nil && !isLimit(ctx, err) {
				return nil, err
			}
		}
		if x != nil {
			fence.Keeps = x.keptInOrder(fences, site)
		}
		if fence.Keeps != nil {
			fence.Keeps.Process = s.original(x.Run, fence.Keeps.Process)
		}
		explained = append(explained, fence)
	}
	return explained, nil
}
