package tso

import (
	"math"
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

// price ranks the actions that could come next in a schedule that reads well.
type price uint8

const (
	promptFlush price = iota
	plainStep         // passes no store, and leaves none waiting
	passingLoad
	usefulDelay // a store that must wait, before a load that need not
	lastResort
)

// tidier rebuilds a schedule action by action.
type tidier struct {
	*rehearsal
	after dependencies
	made  map[action]bool
}

// tidy reorders a schedule so that stores reach memory at once unless nothing else can happen, and
// processes take long turns. A run that needs no buffers then uses none.
func (s *script) tidy(schedule []action, after dependencies) []action {
	t := tidier{s.rehearse(), after, map[action]bool{}}
	current := 0
	for range schedule {
		var best action
		lowest := math.MaxInt
		consider := func(a action) {
			if !t.ready(a) || !t.possible(a) {
				return
			}
			cost := 2 * int(t.price(a))
			if a.process != current {
				cost++
			}
			if cost < lowest {
				best, lowest = a, cost
			}
		}
		for process, waiting := range t.waiting {
			for _, index := range waiting {
				consider(action{process, index, true})
			}
			if t.done[process] < len(s.steps[process]) {
				consider(action{process: process, index: t.done[process]})
			}
		}
		t.try(best)
		t.made[best], current = true, best.process
	}
	return t.schedule
}

func (t *tidier) ready(a action) bool {
	return !slices.ContainsFunc(t.after[a], func(b action) bool { return !t.made[b] })
}

func loads(step *program.RunStep) bool { return step.Op == program.Load || step.Op == program.Snapshot }

func (t *tidier) price(a action) price {
	step, waiting := t.step(a), t.waiting[a.process]
	switch {
	case a.flush && waiting[0] == a.index:
		return promptFlush
	case a.flush, loads(step) && len(waiting) > 0:
		return passingLoad
	case !t.buffered(step), len(waiting) == 0 && t.ready(action{a.process, a.index, true}):
		return plainStep
	}
	ahead := slices.IndexFunc(t.steps[a.process][a.index:], func(step *program.RunStep) bool {
		return loads(step) || step.Op == program.Fence || step.Op == program.Lock
	})
	if next := (action{process: a.process, index: a.index + ahead}); ahead > 0 && loads(t.step(next)) && t.ready(next) {
		return usefulDelay
	}
	return lastResort
}

// markStale marks the overtakes that no run without buffers can imitate, given each event's action.
func (s *script) markStale(overtakes []Overtake, after dependencies, actions []action) {
	causes := map[int]map[action]bool{}
	for i, o := range overtakes {
		if causes[o.Store] == nil {
			causes[o.Store] = s.causes(after, actions[o.Store])
		}
		access := actions[o.Access]
		overtakes[i].Stale = causes[o.Store][action{process: access.process, index: access.index}]
	}
}

// causes returns the steps that a run without buffers would have to make before the store. If a later
// access of its own process is among them, the two lie on a cycle that only a buffer can break. Without
// buffers a store and its flush are one action, so the search ignores the difference.
func (s *script) causes(after dependencies, store action) map[action]bool {
	seen := map[action]bool{store: true}
	for open := []action{store}; len(open) > 0; open = open[1:] {
		s.meter.Spend(10)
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
	return seen
}
