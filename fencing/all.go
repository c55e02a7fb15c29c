package fencing

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/internal/meter"
)

// all is like cheapest, and returns the inclusion-minimal sufficient sets too, as a product. They are
// the minimal solutions of the clauses, once all of those are sufficient. Only the weakest need a proof.
func (s *search) all(ctx context.Context) (best set, choices [][]set, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	// While clauses are missing there can be very many solutions, so they are listed last.
	var proved set
	for ok := false; !ok; {
		if best = s.candidate(m); best == nil {
			return nil, nil, nil
		}
		proved = s.weaken(best)
		if ok, err = s.sufficient(ctx, proved); err != nil {
			return nil, nil, err
		}
	}
	if err := s.isolate(ctx, proved); err != nil {
		return nil, nil, err
	}
	for {
		choices = s.clauses.minimal(m, s.weights)
		weakest := make([][]set, len(choices))
		for i, alternatives := range choices {
			weakest[i] = s.weakest(m, alternatives)
		}
		if ok, err := s.allSufficient(ctx, m, bitset.New(uint(len(s.weights))), weakest); err != nil {
			return nil, nil, err
		} else if ok {
			return s.candidate(m), choices, nil
		}
	}
}

// weaken moves the fences of a solution to places where they order less, as far as the clauses allow. A
// proof for the result then serves more of the other solutions.
func (s *search) weaken(solution set) set {
	for _, c := range s.clauses {
		for _, to := range c.oneOf {
			i := slices.IndexFunc(c.oneOf, solution.Test)
			if i < 0 || solution.Test(to) {
				continue
			}
			if trial := solution.Clone().Clear(c.oneOf[i]).Set(to); s.satisfies(trial) && s.covers(solution, trial) {
				solution = trial
			}
		}
	}
	return solution
}

// isolate asks, for each fence of a proved set, whether all other places together can make up for it
// and for those that would serve in its stead. Mostly they cannot, and the short clause that says so
// replaces many long ones.
func (s *search) isolate(ctx context.Context, proved set) error {
	for element := range proved.EachSet() {
		rest, others := proved.Clone().Clear(element), s.everything()
		for stead := range s.everything().EachSet() {
			if s.covers(rest.Clone().Set(stead), proved) {
				others.Clear(stead).Clear(draining(siteOf(stead)))
			}
		}
		if !s.satisfies(others) {
			continue
		}
		if _, err := s.sufficient(ctx, others); err != nil {
			return err
		}
	}
	return nil
}

// allSufficient tries base together with each combination of alternatives, up to the first that fails.
func (s *search) allSufficient(ctx context.Context, m *meter.Meter, base set, choices [][]set) (bool, error) {
	if len(choices) == 0 {
		m.Spend(1000)
		return s.sufficient(ctx, base)
	}
	for _, alternative := range choices[0] {
		if ok, err := s.allSufficient(ctx, m, base.Union(alternative), choices[1:]); !ok {
			return false, err
		}
	}
	return true, nil
}
