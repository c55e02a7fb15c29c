package causal

import (
	"iter"
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
)

// maxSummed is the number of ranking functions up to which their sums are tried too.
const maxSummed = 12

// ranking is a quantity that never rises for good during a round. The steps that lower it and those
// that find it above a bound cannot both recur.
type ranking struct {
	lowers func(*step) bool
	bounds func(*step) bool
	lemma  func(lowering *step) Lemma
}

// rank strikes out steps of the round by rankings, and returns the rest. A ranking of a round is one
// of any part of it too.
func (e *examination) rank(round []*step, paired bool) (rest []*step, ok bool) {
	rest = round
	for r := range e.rankings(round, e.constantIn(round)) {
		e.meter.Spend(stepWork * len(rest))
		level := slices.DeleteFunc(slices.Clone(rest), r.lowers)
		if len(level) == len(rest) {
			continue
		}
		unbounded := slices.DeleteFunc(slices.Clone(rest), r.bounds)
		rounds := append(e.cycles(level, paired), e.cycles(unbounded, paired)...)
		if kept, gone := partition(rest, slices.Concat(rounds...)); len(gone) > 0 {
			e.record(rest, r.lemma(rest[slices.IndexFunc(rest, r.lowers)]))
			rest = kept
		}
		if len(rest) == 0 {
			break
		}
	}
	return rest, len(rest) < len(round)
}

// rankings yields the candidates, simplest first.
func (e *examination) rankings(round []*step, constant func(linear.Var) bool) iter.Seq[ranking] {
	return func(yield func(ranking) bool) {
		guesses := e.guesses(round, constant)
		try := func(f linear.Form) bool {
			r, ok := e.ownRanking(round, f, constant)
			return !ok || yield(r)
		}
		for _, f := range guesses {
			if !try(f) {
				return
			}
		}
		for r := range e.sharedRankings(round, constant) {
			if !yield(r) {
				return
			}
		}
		for i := 0; i < len(guesses) && len(guesses) <= maxSummed; i++ {
			for _, g := range guesses[:i] {
				f := guesses[i]
				if !try(f.Plus(g)) || !try(f.Times(2).Plus(g)) || !try(f.Plus(g.Times(2))) {
					return
				}
			}
		}
	}
}

// sharedRankings yields a ranking for each strict store of the steps to a cell that drifts its way.
func (e *examination) sharedRankings(steps []*step, constant func(linear.Var) bool) iter.Seq[ranking] {
	return func(yield func(ranking) bool) {
		for _, s := range steps {
			for _, a := range s.accesses {
				for d := range directions {
					if a.drift[d].strict && e.census.drifts(a.location, d) && !yield(e.sharedRanking(s, a, d, constant)) {
						return
					}
				}
			}
		}
	}
}

// sinking finds a form that falls past every bound if the round goes on, and that is not yet known to
// be negative.
func (e *examination) sinking(round []*step) (linear.Form, bool) {
	constant := e.constantIn(round)
	for _, f := range e.guesses(round, constant) {
		r, ok := e.ownRanking(round, f, constant)
		if ok && len(e.cycles(slices.DeleteFunc(slices.Clone(round), r.lowers), false)) == 0 &&
			slices.ContainsFunc(round, func(s *step) bool { return s.where(f) != nil }) {
			return f, true
		}
	}
	return linear.Form{}, false
}

// guesses lists what the guards keep from falling, and each variable that the round changes.
func (p *process) guesses(round []*step, constant func(linear.Var) bool) (guesses []linear.Form) {
	add := func(f linear.Form) {
		p.meter.Spend(len(guesses))
		if f.Only(func(v linear.Var) bool { return v < p.firstSymbol }) && !f.Only(constant) && !slices.ContainsFunc(guesses, f.Equal) {
			guesses = append(guesses, f)
		}
	}
	for _, s := range round {
		for _, c := range s.guard {
			add(c.Slope())
		}
	}
	for _, s := range round {
		for _, u := range s.updates {
			add(linear.Of(u.target))
			add(linear.Of(u.target).Times(-1))
		}
	}
	return guesses
}

// ownRanking ranks by f, a form over registers and private cells, unless a step may raise it.
func (e *examination) ownRanking(round []*step, f linear.Form, constant func(linear.Var) bool) (ranking, bool) {
	fall := func(s *step) linear.Form { return f.Minus(f.Substitute(s.after)) }
	e.meter.Spend(stepWork * len(round))
	if slices.ContainsFunc(round, func(s *step) bool { return !linear.Implies(s.guard, fall(s)) }) {
		return ranking{}, false
	}
	return ranking{
		lowers: func(s *step) bool { return linear.Implies(s.guard, fall(s).Offset(-1)) },
		bounds: func(s *step) bool { return e.boundedBelow(s, f, constant) },
		lemma:  func(s *step) Lemma { return e.ownLemma(s, f) },
	}, true
}

// sharedRanking ranks by the cell of a strict store of the given step, which drifts in direction d.
// If the step computes the cell, the ranking covers that step alone: one of the cells recurs with it.
func (e *examination) sharedRanking(owner *step, store access, d direction, constant func(linear.Var) bool) ranking {
	has := func(s *step, test func(access) bool) bool {
		return slices.ContainsFunc(s.accesses, func(a access) bool {
			return (s == owner || a.known() && store.known()) && a.same(store.location) && test(a)
		})
	}
	return ranking{
		lowers: func(s *step) bool { return has(s, func(a access) bool { return a.drift[d].strict }) },
		bounds: func(s *step) bool {
			return has(s, func(a access) bool { return !a.write && e.boundedBelow(s, d.height(a.value), constant) })
		},
		lemma: func(*step) Lemma { return e.sharedLemma(store, d) },
	}
}

// boundedBelow reports whether f stays above some bound whenever s is made late in the run. It does
// if the guard leaves no direction in which f falls without end, once the constant variables are
// held still and the drifting cells are kept from moving back.
func (p *process) boundedBelow(s *step, f linear.Form, constant func(linear.Var) bool) bool {
	var cone []linear.Form
	add := func(c linear.Form) {
		cone = append(cone, c.Slope().Substitute(func(v linear.Var) (linear.Form, bool) { return linear.Form{}, constant(v) }))
	}
	for _, c := range s.guard {
		add(c)
	}
	for _, a := range s.accesses {
		for d := range directions {
			if !a.write && p.census.drifts(a.location, d) {
				add(d.height(a.value).Times(-1))
			}
		}
	}
	add(f)
	return linear.Implies(cone[:len(cone)-1], cone[len(cone)-1])
}
