package tso

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// dependencies records, for each action of a schedule, the actions of any process that must come
// before it if every load is to see the same store and the stores to a cell are to keep their order.
type dependencies map[action][]action

func (s *script) dependencies(schedule []action) dependencies {
	type history struct {
		writer  action
		written bool
		readers []action
	}
	after := dependencies{}
	cells := map[int]history{}
	forwarded := map[action][]action{} // by flush, the loads that saw its store in the buffer
	r := s.rehearse()
	for _, a := range schedule {
		step := s.step(a)
		for _, access := range step.Accesses {
			h := cells[access.Cell]
			if access.Write && s.buffered(step) && !a.flush {
				continue
			}
			if index := r.forwarder(a.process, access.Cell); !access.Write && index >= 0 {
				store := action{a.process, index, true}
				forwarded[store] = append(forwarded[store], a)
				continue
			}
			if h.written && h.writer != a {
				after[a] = append(after[a], h.writer)
			}
			if access.Write {
				after[a] = append(after[a], slices.DeleteFunc(h.readers, func(b action) bool { return b == a })...)
				h = history{a, true, forwarded[a]}
			} else {
				h.readers = append(h.readers, a)
			}
			cells[access.Cell] = h
		}
		r.try(a)
	}
	return after
}

// tidy reorders a schedule so that it reads well: stores reach memory as soon as they can, an access
// passes a buffered store only when nothing else can happen, and processes take long turns.
func (s *script) tidy(schedule []action, after dependencies) []action {
	r := s.rehearse()
	done := map[action]bool{}
	current := 0
	for range schedule {
		var best action
		bestCost := -1
		consider := func(a action, cost int) {
			if cost *= 2; a.process != current {
				cost++
			}
			if (bestCost < 0 || cost < bestCost) && r.possible(a) && !slices.ContainsFunc(after[a], func(b action) bool { return !done[b] }) {
				best, bestCost = a, cost
			}
		}
		const inOrder, step, passing, overtaking = 0, 1, 2, 3
		for process, waiting := range r.waiting {
			for i, index := range waiting {
				consider(action{process, index, true}, min(i, 1)*overtaking+inOrder)
			}
			if next := (action{process: process, index: r.done[process]}); next.index < len(s.steps[process]) {
				if op := s.step(next).Op; len(waiting) > 0 && (op == program.Load || op == program.Snapshot) {
					consider(next, passing)
				} else {
					consider(next, step)
				}
			}
		}
		r.try(best)
		done[best], current = true, best.process
	}
	return r.schedule
}

// stale reports whether a run without buffers would have to make the access before the store, which
// precedes it in its process: whether the two lie on a cycle of program order and dependencies.
func (s *script) stale(after dependencies, store, access action) bool {
	// Without buffers a store and its flush are one action, so the search ignores the difference.
	access.flush, store.flush = false, false
	seen := map[action]bool{store: true}
	for open := []action{store}; len(open) > 0 && !seen[access]; open = open[1:] {
		a := open[0]
		earlier := slices.Concat(after[a], after[action{a.process, a.index, true}])
		if a.index > 0 {
			earlier = append(earlier, action{process: a.process, index: a.index - 1})
		}
		for _, b := range earlier {
			if b.flush = false; !seen[b] {
				seen[b], open = true, append(open, b)
			}
		}
	}
	return seen[access]
}
