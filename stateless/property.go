package stateless

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// finish checks and counts a graph that no thread can extend.
func (x *explorer) finish() {
	complete := true
	for i := range x.threads {
		if t := &x.threads[i]; t.state.action != ended {
			complete = false
			if t.state.action == load && x.counters[t.state.cell] && !t.state.blind {
				x.checkWaitsForAll(t)
			}
		}
	}
	if x.hasNever {
		x.checkNever()
	}
	if x.rejecting = x.filters && !x.admits(x.unlimited); x.rejecting {
		return
	}
	if !complete {
		x.tally.blocked++
		return
	}
	if x.tally.complete++; x.hasFinal {
		for i := range x.threads {
			x.env.Locals[i] = x.threads[i].state.at.Local
		}
		x.checkFinal(x.final)
	}
}

// checkFinal tries each value that the cells can end with. RA orders the writes of each cell apart
// from the others, so there every combination is possible.
func (x *explorer) checkFinal(cells []int) {
	for i, index := range cells {
		c := &x.cells[index]
		if x.Equivalence == Coherence || c.racy == 0 && x.Model == RA {
			x.env.Memory[index] = c.last.value + c.up + c.down
			continue
		}
		all := x.everything()
		writes := slices.Clone(x.maximal(c, &all))
		if !x.filters {
			slices.SortFunc(writes, func(a, b *event) int { return cmp.Compare(a.value, b.value) })
			writes = slices.CompactFunc(writes, func(a, b *event) bool { return a.value == b.value })
		}
		for _, w := range writes {
			x.meter.Spend(10)
			x.env.Memory[index], x.lastWrites = w.value, append(x.lastWrites, w)
			x.checkFinal(cells[i+1:])
			x.lastWrites = x.lastWrites[:len(x.lastWrites)-1]
		}
		return
	}
	if v, broken := x.broken(true); broken {
		x.violate(x.unlimited, v)
	}
}

// broken evaluates the properties in x.env.
func (x *explorer) broken(drained bool) (v Violation, broken bool) {
	property, status := x.program.Broken(&x.env, drained)
	if property == nil {
		if status == program.Overflow {
			x.leaveOut(program.ErrOverflow)
		}
		return v, false
	}
	v = Violation{Property: property, Process: -1, Pos: property.Pos, Message: property.Text + " is violated"}
	if status != program.OK {
		v.Message = property.Text + " divides by zero"
	}
	return v, true
}

// stretch is a part of a thread over which never properties see no change.
type stretch struct {
	sight int32
	from  *event // after which it starts
	until int32  // the id of the event that ends it
}

// cutSearch looks for a moment of an execution at which a never property is broken. A moment is a
// set of events that is closed under happens-before. The search picks a sight for one watched thread
// after another, and keeps the earliest moment at which all of them hold together.
type cutSearch struct {
	*explorer
	stretches [][]stretch // by watched thread
}

func (x *explorer) checkNever() {
	search := cutSearch{x, make([][]stretch, len(x.watched))}
	for i, process := range x.watched {
		var list []stretch
		until := x.height
		for e := x.threads[process].last; e != nil; e = e.po {
			if e.po == nil || e.before.sight != e.after.sight {
				list, until = append(list, stretch{e.after.sight, e, until}), e.id
			}
		}
		slices.Reverse(list)
		search.stretches[i] = list
	}
	search.extend(nil)
}

// extend tries each sight for the next thread. picks holds the stretch of each earlier one.
func (s cutSearch) extend(picks []int) {
	s.meter.Spend(10 + len(picks))
	if len(picks) == len(s.stretches) {
		s.check(picks)
		return
	}
	list, tried := s.stretches[len(picks)], map[int32]bool{}
	next := make([]int, len(picks)+1)
	for i, first := range list {
		if !tried[first.sight] {
			tried[first.sight] = true
			if next[copy(next, picks)] = i; s.align(next) {
				s.extend(next)
			}
		}
	}
}

// align moves threads on to later stretches with the same sights until none has to have ended for
// another to begin. It reports whether that is possible.
func (s cutSearch) align(picks []int) bool {
	for moved := true; moved; {
		moved = false
		for i := range picks {
			var reached int32
			for j, pick := range picks {
				if j != i {
					reached = max(reached, s.stretches[j][pick].from.clock[s.watched[i]])
				}
			}
			list := s.stretches[i]
			for sight := list[picks[i]].sight; list[picks[i]].until <= reached || list[picks[i]].sight != sight; moved = true {
				if picks[i]++; picks[i] == len(list) {
					return false
				}
			}
		}
	}
	return true
}

func (s cutSearch) check(picks []int) {
	for i, process := range s.watched {
		s.env.Locals[process] = s.threads[process].role.sights[s.stretches[i][picks[i]].sight]
	}
	v, broken := s.broken(false)
	if !broken {
		return
	}
	limits := make([]int32, len(s.threads))
	for i, pick := range picks {
		include(limits, s.stretches[i][pick].from)
	}
	s.violate(limits, v)
}

// include raises limits, the id of the last event of each thread, to cover e and what happens before it.
func include(limits []int32, e *event) {
	for i := range limits {
		limits[i] = max(limits[i], e.clock[i])
	}
	limits[e.thread] = max(limits[e.thread], e.end)
}
