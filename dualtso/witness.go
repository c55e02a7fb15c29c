package dualtso

import (
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/wqo"
)

// Known counts the rows of the sample.
func (s *system) Known() int { return len(s.sample.origins) }

// Witness returns a row in c. An initial configuration in c is added to the sample if need be.
func (s *system) Witness(c constraint, since int) (row, bool) {
	if memory, ok := s.initialMemory(c); ok {
		return s.sample.addInitial(memory), true
	}
	if since == s.Known() {
		return noRow, false
	}
	r := s.sample.rowIn(c, since)
	return r, r != noRow
}

// initialMemory returns the memory of an initial configuration in c. One memory must serve all the
// pending reads, since nothing has been written yet.
func (s *system) initialMemory(c constraint) (memory []int32, ok bool) {
	s.meter.Spend(2 * len(c))
	var storage [wqo.MaxCopies]uint64
	roles, fits := 0, true
	for roles < len(c) && s.isRole(c[roles].Slot) {
		slot, rows := c[roles].Slot, storage[:0]
		for ; roles < len(c) && c[roles].Slot == slot; roles++ {
			var starters uint64
			for k, process := range s.roles[slot].processes {
				if c[roles].Set.Has(s.Start[process]) {
					starters |= 1 << k
				}
			}
			rows = append(rows, starters)
		}
		// Copies without bound all start alike, and further ones can be had.
		if !wqo.Match(rows) {
			if fits = false; !s.roles[slot].unbounded || slices.Contains(rows, 0) {
				return nil, false
			}
		}
	}
	cells := slices.Clone(c[roles:])
	for _, part := range c[:roles] {
		for _, read := range part.Word {
			if cells, ok = narrow(cells, read); !ok {
				return nil, false
			}
		}
	}
	memory = make([]int32, len(s.Values))
	for _, part := range cells {
		cell := int(part.Slot) - len(s.roles)
		for v := range part.Set.Members() {
			memory[cell] = v
			break
		}
		if int(memory[cell]) >= s.Initial[cell] {
			return nil, false
		}
	}
	if !fits {
		meter.Stop(ErrCopies)
	}
	return memory, true
}

// Advance finds the step that a constraint was undone by, and adds where it leads to the sample.
func (s *system) Advance(r row, by step, into constraint) row {
	p := s.sample
	if by == propagation {
		return r // the buffers of a row have received everything already
	}
	first, last := into.Copies(int32(by))
	role := s.roles[by]
	for _, process := range role.processes {
		rules := role.From(p.values(r)[process])
		for i := range rules {
			rule := &rules[i]
			entersPart := slices.ContainsFunc(into[first:last], func(part wqo.Part) bool { return part.Set.Has(rule.To) })
			if (entersPart || len(rule.Writes) > 0) && p.successor(r, process, rule) {
				if next := p.addSuccessorIn(r, process, rule, into); next != noRow {
					return next
				}
			}
		}
	}
	panic("dualtso: a predecessor has no step into its constraint")
}

// holds reports whether row r is in c.
func (p *sample) holds(r row, c constraint) bool {
	var storage [wqo.MaxCopies]uint64
	for i := len(c) - 1; i >= 0; {
		if slot := c[i].Slot; !p.isRole(slot) {
			if !c[i].Set.Has(p.memory(r)[int(slot)-len(p.roles)]) {
				return false
			}
			i--
			continue
		}
		rows := storage[:0]
		for slot := c[i].Slot; i >= 0 && c[i].Slot == slot; i-- {
			if rows = append(rows, p.fitting(r, &c[i])); rows[len(rows)-1] == 0 {
				return false
			}
		}
		if len(rows) > 1 && !wqo.Match(rows) {
			return false
		}
	}
	return true
}

// fitting returns the processes of a role that satisfy part in row r, as bits.
func (p *sample) fitting(r row, part *wqo.Part) (fit uint64) {
	states, processes := p.values(r), p.roles[part.Slot].processes
	p.meter.Spend(1 + len(processes)/8)
	for k, process := range processes {
		if part.Set.Has(states[process]) && (len(part.Word) == 0 || p.serves(r, process, part.Word)) {
			fit |= 1 << k
		}
	}
	return fit
}
