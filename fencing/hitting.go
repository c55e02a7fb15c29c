package fencing

import (
	"cmp"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/internal/meter"
)

// This file solves hitting-set problems by branch and bound. They fall apart into small independent
// parts, mostly one for each process, and their weights are too wide for a SAT solver's counters.

// clause says that a set which has all of needs must have one of oneOf.
type clause struct{ needs, oneOf []uint }

func hasAll(s set, elements []uint) bool {
	return !slices.ContainsFunc(elements, func(e uint) bool { return !s.Test(e) })
}

func (c clause) brokenBy(s set) bool {
	return hasAll(s, c.needs) && !slices.ContainsFunc(c.oneOf, s.Test)
}

func (c clause) implies(other clause) bool {
	within := func(part, whole []uint) bool {
		return !slices.ContainsFunc(part, func(e uint) bool { return !slices.Contains(whole, e) })
	}
	return within(c.needs, other.needs) && within(c.oneOf, other.oneOf)
}

// clauses holds none that another implies.
type clauses []clause

func (cs *clauses) add(c clause) {
	if !slices.ContainsFunc(*cs, func(old clause) bool { return old.implies(c) }) {
		*cs = append(slices.DeleteFunc(*cs, c.implies), c)
	}
}

// parts splits cs into groups that have no element in common.
func (cs clauses) parts() (parts []clauses) {
	var elements []set // of each part
	for _, c := range cs {
		part, own := clauses{c}, new(bitset.BitSet)
		for _, e := range slices.Concat(c.needs, c.oneOf) {
			own.Set(e)
		}
		for i := len(parts) - 1; i >= 0; i-- {
			if elements[i].IntersectionCardinality(own) > 0 {
				part = append(parts[i], part...)
				own.InPlaceUnion(elements[i])
				parts, elements = slices.Delete(parts, i, i+1), slices.Delete(elements, i, i+1)
			}
		}
		parts, elements = append(parts, part), append(elements, own)
	}
	return parts
}

// solver grows a set by one element of a broken clause at a time, which reaches every minimal solution.
type solver struct {
	meter          *meter.Meter
	weights        []weight
	clauses        clauses
	chosen, banned set
	left           []weight // scratch space of stillToPay
}

func newSolver(m *meter.Meter, weights []weight, part clauses) *solver {
	size := uint(len(weights))
	// Short clauses first give the better lower bound.
	slices.SortStableFunc(part, func(a, b clause) int { return cmp.Compare(len(a.oneOf), len(b.oneOf)) })
	return &solver{meter: m, weights: weights, clauses: part, chosen: bitset.New(size), banned: bitset.New(size)}
}

// explore calls found on solutions, and leaves a branch when it is not promising.
func (s *solver) explore(paid weight, promising func(paid weight) bool, found func(paid weight)) {
	s.meter.Spend(10 * len(s.clauses))
	if !promising(paid) {
		return
	}
	var options []uint
	solved := true
	for _, c := range s.clauses {
		if c.brokenBy(s.chosen) {
			if open := slices.DeleteFunc(slices.Clone(c.oneOf), s.banned.Test); solved || len(open) < len(options) {
				options, solved = open, false
			}
		}
	}
	if solved {
		found(paid)
	}
	slices.SortStableFunc(options, func(a, b uint) int { return cmp.Compare(s.weights[a], s.weights[b]) })
	for _, e := range options {
		s.chosen.Set(e)
		s.explore(paid+s.weights[e], promising, found)
		s.chosen.Clear(e)
		s.banned.Set(e)
	}
	for _, e := range options {
		s.banned.Clear(e)
	}
}

// stillToPay is a lower bound: each broken clause in turn takes what is left of its lightest element
// from all of its elements.
func (s *solver) stillToPay() (total weight) {
	s.left = append(s.left[:0], s.weights...)
	for _, c := range s.clauses {
		if !c.brokenBy(s.chosen) {
			continue
		}
		least := weight(math.MaxInt64)
		for _, e := range c.oneOf {
			if !s.banned.Test(e) {
				least = min(least, s.left[e])
			}
		}
		if least == math.MaxInt64 {
			return least
		}
		for _, e := range c.oneOf {
			s.left[e] -= least
		}
		total += least
	}
	return total
}

// banInferior bans each element for which another, no heavier, satisfies the same clauses or more. Most
// places between one write and the next read are alike in this way.
func (s *solver) banInferior() {
	var elements []uint
	var needed bitset.BitSet
	satisfies := make([]bitset.BitSet, len(s.weights))
	for i, c := range s.clauses {
		for _, e := range c.oneOf {
			if satisfies[e].None() {
				elements = append(elements, e)
			}
			satisfies[e].Set(uint(i))
		}
		for _, e := range c.needs {
			needed.Set(e)
		}
	}
	// Of equals, the one that comes first in its clauses is left.
	for _, e := range slices.Backward(elements) {
		s.meter.Spend(len(elements))
		s.banned.SetTo(e, slices.ContainsFunc(elements, func(other uint) bool {
			return other != e && !s.banned.Test(other) && !needed.Test(other) &&
				s.weights[other] <= s.weights[e] && satisfies[other].IsSuperSet(&satisfies[e])
		}))
	}
}

// lightest returns a solution of least weight, or nil if there is no solution.
func (cs clauses) lightest(m *meter.Meter, weights []weight) set {
	whole := bitset.New(uint(len(weights)))
	for _, part := range cs.parts() {
		s := newSolver(m, weights, part)
		s.banInferior()
		var best set
		bound := weight(math.MaxInt64)
		s.explore(0, func(paid weight) bool { return s.stillToPay() < bound-paid },
			func(paid weight) { best, bound = s.chosen.Clone(), paid })
		if best == nil {
			return nil
		}
		whole.InPlaceUnion(best)
	}
	return whole
}

// allNeeded reports whether each chosen element is the only one of some clause. In a minimal solution
// it is, and choosing more cannot make it so.
func (s *solver) allNeeded(weight) bool {
	var needed bitset.BitSet
	for _, c := range s.clauses {
		if i := slices.IndexFunc(c.oneOf, s.chosen.Test); i >= 0 && !slices.ContainsFunc(c.oneOf[i+1:], s.chosen.Test) {
			needed.Set(c.oneOf[i])
		}
	}
	return needed.Count() == s.chosen.Count()
}

// minimal returns the inclusion-minimal solutions of each part.
func (cs clauses) minimal(m *meter.Meter, weights []weight) (choices [][]set) {
	for _, part := range cs.parts() {
		s := newSolver(m, weights, part)
		var all []set
		s.explore(0, s.allNeeded, func(weight) { all = append(all, s.chosen.Clone()) })
		// The clause that made an element seem needed may not apply to the set.
		if slices.ContainsFunc(part, func(c clause) bool { return c.needs != nil }) {
			all = slices.DeleteFunc(slices.Clone(all), func(solution set) bool {
				m.Spend(len(all))
				return slices.ContainsFunc(all, solution.IsStrictSuperSet)
			})
		}
		choices = append(choices, all)
	}
	return choices
}
