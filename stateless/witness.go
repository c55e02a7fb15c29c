package stateless

import (
	"encoding/binary"
	"slices"
)

// This file decides SC and TSO for graphs without a coherence order, which is NP-hard.
//
// Both models are stronger than RA without its fences. So the search enumerates the graphs of that
// model, and counts only those that store buffers can produce. As with a bound, a subtree is skipped
// once the events that all its graphs share have no such run.

// witness is the state of a search for a run of a graph. A write never replaces one that is still to
// be read, so the positions of the threads decide everything that matters about memory.
type witness struct {
	*explorer
	steps   [][][]*event // by thread, the events of each access, fence or block
	unread  []int32      // by the number of a write, how many of its reads are still to come
	waiting []int32      // by cell, how many writes have not reached memory
	failed  map[string]bool
}

// moment is a state of the run.
type moment struct {
	issued, flushed []int32  // by thread, counted in steps
	memory          []*event // by cell
}

// number tells writes apart, including the initial ones.
func (x *explorer) number(w *event) int32 {
	if w.id == 0 {
		return x.height + w.cell
	}
	return w.id
}

// hasRun reports whether the events up to the limits can happen, in such a way that the writes in
// x.lastWrites are the last of their cells.
func (x *explorer) hasRun(limits []int32) bool {
	n, part := len(x.threads), scope{clock: limits}
	s := witness{explorer: x, steps: make([][][]*event, n), failed: map[string]bool{},
		unread: make([]int32, int(x.height)+len(x.cells)), waiting: make([]int32, len(x.cells))}
	for _, e := range x.stack[1:x.height] {
		if e.dead || !part.has(e) || e.isEcho() || e.kind == parkEvent || e.kind == stepEvent && e.before.action != fence {
			continue
		}
		if steps := s.steps[e.thread]; e.before.joined {
			steps[len(steps)-1] = append(steps[len(steps)-1], e)
		} else {
			s.steps[e.thread] = append(steps, x.stack[e.id:e.id+1:e.id+1])
		}
		if e.kind == readEvent {
			s.unread[x.number(e.source)]++
		} else if e.kind == writeEvent {
			s.waiting[e.cell]++
		}
	}
	start := moment{make([]int32, n), make([]int32, n), make([]*event, len(x.cells))}
	for i := range x.cells {
		start.memory[i] = x.cells[i].init
	}
	return s.completes(start)
}

// completes reports whether the run can be finished from m. It changes m and the counts of s.
func (s witness) completes(m moment) bool {
	s.meter.Spend(20 * len(s.steps))
	for moved := true; moved; {
		moved = false
		for t := range s.steps {
			for s.advance(m, t, false) {
				moved = true
			}
		}
	}
	var key []byte
	done := true
	for t, steps := range s.steps {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(m.issued[t])), uint64(m.flushed[t]))
		done = done && int(m.flushed[t]) == len(steps)
	}
	if done || s.failed[string(key)] {
		return done
	}
	for t, steps := range s.steps {
		if int(m.flushed[t]) == len(steps) {
			continue
		}
		next, after := s, moment{slices.Clone(m.issued), slices.Clone(m.flushed), slices.Clone(m.memory)}
		next.unread, next.waiting = slices.Clone(s.unread), slices.Clone(s.waiting)
		if next.advance(after, t, true) && next.completes(after) {
			return true
		}
	}
	s.failed[string(key)] = true
	return false
}

func buffered(step []*event) bool { return step[0].kind == writeEvent && !step[0].before.locked }

// advance makes one move of a thread, if it can. Only a write that somebody reads can be a mistake,
// and it takes one of those only if it is told to dare.
func (s witness) advance(m moment, t int, dare bool) bool {
	steps, issued, flushed := s.steps[t], m.issued[t], m.flushed[t]
	if flushed < issued && (!buffered(steps[flushed]) || s.perform(m, steps[flushed], nil, dare)) {
		m.flushed[t]++
		return true
	}
	if int(issued) == len(steps) {
		return false
	}
	next := steps[issued]
	drains := s.Model == SC || next[0].before.locked
	if buffered(next) || !(drains && flushed < issued) && s.perform(m, next, steps[flushed:issued], dare) {
		m.issued[t]++
		return true
	}
	return false
}

// perform lets a step act on memory, if it can. buffer holds the steps of its thread that may not have.
func (s witness) perform(m moment, step []*event, buffer [][]*event, dare bool) bool {
	for _, e := range step {
		switch visible := m.memory[e.cell]; e.kind {
		case readEvent:
			for _, earlier := range buffer {
				if buffered(earlier) && earlier[0].cell == e.cell {
					visible = earlier[0]
				}
			}
			if visible != e.source {
				return false
			}
		case writeEvent:
			unread := s.unread[s.number(visible)]
			if e.glued {
				unread-- // by this very step
			}
			early := s.waiting[e.cell] > 1 && slices.Contains(s.lastWrites, e)
			if unread > 0 || early || s.unread[e.id] > 0 && s.waiting[e.cell] > 1 && !dare {
				return false
			}
		}
	}
	for _, e := range step {
		if e.kind == readEvent {
			s.unread[s.number(e.source)]--
		} else if e.kind == writeEvent {
			m.memory[e.cell] = e
			s.waiting[e.cell]--
		}
	}
	return true
}
