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
	moments []*moment    // by depth of the search
	failed  map[string]bool
	key     []byte
}

// moment is a state of the run.
type moment struct {
	issued, flushed []int32  // by thread, counted in steps
	memory          []*event // by cell
	unread          []int32  // by the number of a write, how many of its reads are still to come
	waiting         []int32  // by cell, how many writes have not reached memory
}

func (m *moment) set(to *moment) {
	m.issued, m.flushed = append(m.issued[:0], to.issued...), append(m.flushed[:0], to.flushed...)
	m.unread, m.waiting = append(m.unread[:0], to.unread...), append(m.waiting[:0], to.waiting...)
	m.memory = append(m.memory[:0], to.memory...)
}

func zeroed(counts []int32, n int) []int32 { return append(counts[:0], make([]int32, n)...) }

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
	if x.witness == nil {
		x.witness = &witness{explorer: x, steps: make([][][]*event, n), moments: []*moment{{}}, failed: map[string]bool{}}
	}
	s, start := x.witness, x.witness.moments[0]
	clear(s.failed)
	for t := range s.steps {
		s.steps[t] = s.steps[t][:0]
	}
	start.issued, start.flushed, start.memory = zeroed(start.issued, n), zeroed(start.flushed, n), start.memory[:0]
	start.unread, start.waiting = zeroed(start.unread, int(x.height)+len(x.cells)), zeroed(start.waiting, len(x.cells))
	for _, e := range x.stack[1:x.height] {
		if e.dead || !part.has(e) || e.isEcho() || e.kind == parkEvent || e.kind == stepEvent && e.before.action != fence {
			continue
		}
		if steps := s.steps[e.thread]; e.before.joined {
			steps[len(steps)-1] = append(steps[len(steps)-1], e)
		} else {
			// Growing within the capacity brings back an earlier step, whose room is used again.
			steps = slices.Grow(steps, 1)[:len(steps)+1]
			steps[len(steps)-1], s.steps[e.thread] = append(steps[len(steps)-1][:0], e), steps
		}
		if e.kind == readEvent {
			start.unread[x.number(e.source)]++
		} else if e.kind == writeEvent {
			start.waiting[e.cell]++
		}
	}
	for i := range x.cells {
		start.memory = append(start.memory, x.cells[i].init)
	}
	return s.completes(0)
}

// completes reports whether the run can be finished from the moment at the given depth, which it changes.
func (s *witness) completes(depth int) bool {
	m := s.moments[depth]
	s.meter.Spend(20 * len(s.steps))
	for moved := true; moved; {
		moved = false
		for t := range s.steps {
			for s.advance(m, t, false) {
				moved = true
			}
		}
	}
	done := true
	for t, steps := range s.steps {
		done = done && int(m.flushed[t]) == len(steps)
	}
	if done || len(s.failed) > 0 && s.failed[string(s.keyOf(m))] {
		return done
	}
	if depth+1 == len(s.moments) {
		s.moments = append(s.moments, new(moment))
	}
	for t, steps := range s.steps {
		if int(m.flushed[t]) == len(steps) {
			continue
		}
		after := s.moments[depth+1]
		if after.set(m); s.advance(after, t, true) && s.completes(depth+1) {
			return true
		}
	}
	s.failed[string(s.keyOf(m))] = true
	return false
}

func (s *witness) keyOf(m *moment) []byte {
	s.key = s.key[:0]
	for t := range s.steps {
		s.key = binary.AppendUvarint(binary.AppendUvarint(s.key, uint64(m.issued[t])), uint64(m.flushed[t]))
	}
	return s.key
}

func buffered(step []*event) bool { return step[0].kind == writeEvent && !step[0].before.locked }

// advance makes one move of a thread, if it can. Only a write that somebody reads can be a mistake,
// and it takes one of those only if it is told to dare.
func (s *witness) advance(m *moment, t int, dare bool) bool {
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
func (s *witness) perform(m *moment, step []*event, buffer [][]*event, dare bool) bool {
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
			unread := m.unread[s.number(visible)]
			if e.glued {
				unread-- // by this very step
			}
			early := m.waiting[e.cell] > 1 && slices.Contains(s.lastWrites, e)
			if unread > 0 || early || m.unread[e.id] > 0 && m.waiting[e.cell] > 1 && !dare {
				return false
			}
		}
	}
	for _, e := range step {
		if e.kind == readEvent {
			m.unread[s.number(e.source)]--
		} else if e.kind == writeEvent {
			m.memory[e.cell] = e
			m.waiting[e.cell]--
		}
	}
	return true
}
