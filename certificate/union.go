package certificate

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/internal/meter"
)

// union decides whether the constraints of a proof together hold a given one.
//
// It takes the corner of that constraint, which has the first member of each set, finds a listed
// constraint that holds the corner, and goes on with the pieces that this one leaves over.
type union struct {
	constraints []Constraint
	meter       *meter.Meter
	roles       [][]*sieve // by role, for a constraint's first process of that role, its second, ...
	cells       []*sieve   // nil for a cell that no constraint confines

	candidates, passing *bitset.BitSet
	matching            matching
}

// sieve picks out the constraints that allow a state or a value in one place. It only proposes them,
// so a fault in it could not make a wrong proof pass.
type sieve struct {
	free     *bitset.BitSet // the constraints that say nothing there
	allowing map[uint]*bitset.BitSet
}

func newUnion(c *Certificate, m *meter.Meter) *union {
	size := uint(len(c.Constraints))
	u := &union{constraints: c.Constraints, meter: m, roles: make([][]*sieve, len(c.Roles)), cells: make([]*sieve, len(c.Cells)),
		candidates: bitset.New(size), passing: bitset.New(size)}
	add := func(place **sieve, constraint int, set *bitset.BitSet) {
		if *place == nil {
			*place = &sieve{bitset.New(size).SetAll(), map[uint]*bitset.BitSet{}}
		}
		s := *place
		s.free.Clear(uint(constraint))
		for member := range set.EachSet() {
			if m.Spend(2); s.allowing[member] == nil {
				s.allowing[member] = bitset.New(size)
			}
			s.allowing[member].Set(uint(constraint))
		}
	}
	for i, constraint := range c.Constraints {
		copies := make([]int, len(c.Roles))
		for _, part := range constraint.Processes {
			if copies[part.Role] == len(u.roles[part.Role]) {
				u.roles[part.Role] = append(u.roles[part.Role], nil)
			}
			add(&u.roles[part.Role][copies[part.Role]], i, part.States)
			copies[part.Role]++
		}
		for _, allowed := range constraint.Memory {
			add(&u.cells[allowed.Cell], i, allowed.Values)
		}
	}
	return u
}

func first(set *bitset.BitSet) uint {
	member, _ := set.NextSet(0)
	return member
}

// sets returns the places of the sets of c: those of its processes, then those of its memory.
func (c Constraint) sets() []**bitset.BitSet {
	sets := make([]**bitset.BitSet, 0, len(c.Processes)+len(c.Memory))
	for i := range c.Processes {
		sets = append(sets, &c.Processes[i].States)
	}
	for i := range c.Memory {
		sets = append(sets, &c.Memory[i].Values)
	}
	return sets
}

func (c Constraint) clone() Constraint {
	return Constraint{slices.Clone(c.Processes), slices.Clone(c.Memory)}
}

// gap returns a part of c that no constraint holds, if there is one. It has one member in each set.
func (u *union) gap(c Constraint) (gap Constraint, found bool) {
	if slices.ContainsFunc(c.sets(), func(set **bitset.BitSet) bool { return (*set).None() }) {
		return gap, false
	}
	for open := []Constraint{c}; len(open) > 0; {
		c, open = open[len(open)-1], open[:len(open)-1]
		cuts, held := u.bestCuts(c)
		if held && len(cuts) == 0 {
			continue
		}
		c = c.clone()
		sets := c.sets()
		if !held {
			for _, set := range sets {
				*set = setOf(int32(first(*set)))
			}
			return c, true
		}
		for _, cut := range cuts {
			whole := *sets[cut.set]
			*sets[cut.set] = whole.Difference(cut.within)
			open = append(open, c.clone())
			*sets[cut.set] = whole.Intersection(cut.within)
		}
	}
	return gap, false
}

// cut says that a listed constraint holds only a part of one of the sets of another.
type cut struct {
	set    int // index into Constraint.sets
	within *bitset.BitSet
}

// bestCuts picks, of the constraints that hold the corner of c, one that leaves the fewest pieces.
func (u *union) bestCuts(c Constraint) (best []cut, held bool) {
	u.sift(c)
	var cuts []cut
	for i := range u.candidates.EachSet() {
		var holds bool
		if cuts, holds = u.cuts(u.constraints[i], c, cuts[:0]); holds && (!held || len(cuts) < len(best)) {
			if best, held = append(best[:0], cuts...), true; len(best) == 0 {
				break
			}
		}
	}
	return best, held
}

// sift leaves among the candidates every constraint that holds the corner of c.
func (u *union) sift(c Constraint) {
	u.meter.Spend(20 + (len(u.roles)+len(u.cells))*len(u.constraints)/256)
	u.candidates.SetAll()
	keep := func(s *sieve, members []uint) {
		s.free.Copy(u.passing)
		for _, member := range members {
			if allowing := s.allowing[member]; allowing != nil {
				u.passing.InPlaceUnion(allowing)
			}
		}
		u.candidates.InPlaceIntersection(u.passing)
	}
	members := make([]uint, 0, 8)
	for role, sieves := range u.roles {
		members = members[:0]
		for _, part := range c.Processes {
			if part.Role == role {
				members = append(members, first(part.States))
			}
		}
		for i, s := range sieves {
			if i == len(members) {
				keep(s, nil)
				break
			}
			keep(s, members)
		}
	}
	for cell, s := range u.cells {
		if i, found := c.Memory.find(cell); s != nil && found {
			keep(s, append(members[:0], first(c.Memory[i].Values)))
		} else if s != nil {
			keep(s, nil)
		}
	}
}

// cuts reports whether listed holds the corner of c. If so, it holds all of c that is within the cuts.
func (u *union) cuts(listed, c Constraint, cuts []cut) (_ []cut, holds bool) {
	u.meter.Spend(5 + len(listed.Processes)*len(c.Processes))
	holdsCorner := func(row, column int) bool {
		wide, part := &listed.Processes[row], &c.Processes[column]
		return wide.Role == part.Role && wide.States.Test(first(part.States)) && implied(wide.Reads, part.Reads)
	}
	holdsAll := func(row, column int) bool {
		return holdsCorner(row, column) && listed.Processes[row].States.IsSuperSet(c.Processes[column].States)
	}
	u.matching.reset(len(listed.Processes), len(c.Processes))
	for row := range listed.Processes {
		u.matching.place(row, holdsAll)
	}
	if !u.matching.complete(holdsCorner) {
		return cuts, false
	}
	for row, column := range u.matching.column {
		if states := listed.Processes[row].States; !states.IsSuperSet(c.Processes[column].States) {
			cuts = append(cuts, cut{column, states})
		}
	}
	for _, allowed := range listed.Memory {
		i, found := c.Memory.find(allowed.Cell)
		if !found || !allowed.Values.Test(first(c.Memory[i].Values)) {
			return cuts, false
		}
		if !allowed.Values.IsSuperSet(c.Memory[i].Values) {
			cuts = append(cuts, cut{len(c.Processes) + i, allowed.Values})
		}
	}
	return cuts, true
}
