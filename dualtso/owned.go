package dualtso

import (
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// foreign reports whether a process that c does not list may write the cell of a slot.
func (s *system) foreign(c constraint, slot int32) bool {
	return slices.ContainsFunc(s.writers[int(slot)-len(s.roles)], func(w writers) bool {
		return s.hasOutsider(c, w.role)
	})
}

// owned reports whether exactly one process writes cell.
func (s *system) owned(cell int) bool {
	writers := s.writers[cell]
	return len(writers) == 1 && len(s.roles[writers[0].role].processes) == 1
}

// ownerConflict looks in c for a cell that only one process writes, with values that it cannot have
// while that process is in the states that c gives it. It returns all such states with those values.
func (s *system) ownerConflict(c constraint) (conflict constraint, found bool) {
	for _, cell := range c {
		if s.isRole(cell.Slot) {
			continue
		}
		if !s.owned(int(cell.Slot) - len(s.roles)) {
			continue
		}
		owner := s.writers[int(cell.Slot)-len(s.roles)][0].role
		first, last := c.Copies(owner)
		if first == last {
			continue
		}
		states := s.full[owner]
		for v := range cell.Set.Members() {
			states = states.Minus(s.statesWith(owner, program.Fact{Cell: cell.Slot - int32(len(s.roles)), Value: v}))
		}
		if states.Includes(c[first].Set) {
			return constraint{{Slot: owner, Set: states}, cell}, true
		}
	}
	return nil, false
}

// statesWith returns the states in which the only writer of a cell may have left it with a value.
func (s *system) statesWith(owner int32, fact program.Fact) wqo.Set {
	if states, ok := s.ownerStates[fact]; ok {
		return states
	}
	r := s.roles[owner]
	s.meter.Spend(len(r.Rules))
	var open []int32
	if int(fact.Value) < s.Initial[fact.Cell] {
		open = append(open, s.Start[r.processes[0]])
	}
	for _, i := range s.writers[fact.Cell][0].rules {
		if slices.Contains(r.rules[i].Writes, fact) {
			open = append(open, r.rules[i].To)
		}
	}
	states := wqo.NewSet(len(r.States))
	for ; len(open) > 0; open = open[1:] {
		if states.Has(open[0]) {
			continue
		}
		states.Add(open[0])
		for _, rule := range r.From(open[0]) {
			if !slices.ContainsFunc(rule.Writes, func(w program.Fact) bool { return w.Cell == fact.Cell }) {
				open = append(open, rule.To)
			}
		}
	}
	s.ownerStates[fact] = states
	return states
}
