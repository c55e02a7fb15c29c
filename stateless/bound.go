package stateless

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// This file bounds the schedules of SC. An execution is within a bound if one of its interleavings
// is. Leaving events out never makes an execution need more, so a subtree can be skipped once the
// events that all its graphs share are beyond the bound.

var (
	errContextBound = errors.New("the context bound cut off some executions")
	errRoundBound   = errors.New("the round bound cut off some executions")
)

// core returns the limits of the events that no revisit will remove: those that are not canonical,
// the writes that have revisited a read, and all that happens before either.
func (x *explorer) core() []int32 {
	limits := make([]int32, len(x.threads))
	nothing := scope{clock: x.cells[0].init.clock}
	for _, e := range x.stack[1:x.height] {
		switch {
		case e.dead:
		case e.revisited:
			include(limits, e.source)
		case !x.canonical(e, &nothing):
			include(limits, e)
		}
	}
	return limits
}

// turn is an access or a whole block, as a scheduler sees it.
type turn struct {
	needs []*event // of other threads, that come before it
	last  int32    // the id of its last event
	// awaited is the write that the turn waits for in a loop or an assumption, if it does.
	awaited *event
}

// schedule is the state of a search for an interleaving.
type schedule struct {
	*explorer
	turns  [][]turn // by thread
	taken  []int
	failed map[string]int // by taken, the most preemptions that were too few
}

// withinBound reports whether the events up to the limits have an interleaving within the bound.
// If not, the search is incomplete.
func (x *explorer) withinBound(limits []int32) bool {
	s := schedule{explorer: x, taken: make([]int, len(x.threads)), failed: map[string]int{}}
	part := scope{clock: limits}
	for i := range x.threads {
		s.turns = append(s.turns, x.turnsOf(&x.threads[i], &part))
	}
	switch {
	case x.Bound.Kind == Rounds && !s.inRounds(x.Bound.Limit):
		x.leaveOut(errRoundBound)
	case x.Bound.Kind == Preemptions && !s.withPreemptions(x.Bound.Limit):
		x.leaveOut(errContextBound)
	default:
		return true
	}
	return false
}

func (x *explorer) turnsOf(t *thread, part *scope) (turns []turn) {
	var current turn
	for e := t.last; e.kind != startEvent; e = e.po {
		if !part.has(e) {
			continue
		}
		switch current.last = max(current.last, e.id); e.kind {
		case readEvent:
			if current.needs = append(current.needs, e.source); x.waits(t.role, e) {
				current.awaited = e.source
			}
		case writeEvent:
			for w := e.prev; w != nil; w = w.prev {
				if !part.has(w) {
					continue
				}
				current.needs = append(current.needs, w)
				for r := w.readers; r != nil; r = r.sibling {
					if !r.dead && part.has(r) {
						current.needs = append(current.needs, r)
					}
				}
				break
			}
		}
		if !e.before.joined {
			if current.needs != nil {
				current.needs = slices.DeleteFunc(current.needs, func(n *event) bool { return n.thread == t.id })
				turns = append(turns, current)
			}
			current = turn{}
		}
	}
	slices.Reverse(turns)
	return turns
}

// waits reports whether the read e is one that turns values down. The values tried do not depend
// on the rest of the graph, so neither does the answer.
func (x *explorer) waits(r *role, e *event) bool {
	values := [...]program.Value{x.cells[e.cell].init.value, e.value - 1, e.value + 1}
	return slices.ContainsFunc(values[:], func(v program.Value) bool {
		return x.program.Cells[e.cell].Domain.Contains(v) && r.idles(e.po, r.loaded(e.before, v))
	})
}

// done reports whether e has run.
func (s *schedule) done(e *event) bool {
	taken := s.taken[e.thread]
	return e.id == 0 || taken > 0 && e.id <= s.turns[e.thread][taken-1].last
}

// run takes as many turns of a thread as it can, which never hurts, and reports whether it took any.
func (s *schedule) run(thread int) bool {
	before := s.taken[thread]
	for _, next := range s.turns[thread][before:] {
		if slices.ContainsFunc(next.needs, func(e *event) bool { return !s.done(e) }) {
			break
		}
		s.taken[thread]++
	}
	return s.taken[thread] > before
}

func (s *schedule) finished(thread int) bool { return s.taken[thread] == len(s.turns[thread]) }

func (s *schedule) allFinished() bool {
	for thread := range s.turns {
		if !s.finished(thread) {
			return false
		}
	}
	return true
}

func (s *schedule) inRounds(rounds int) bool {
	for moved := true; moved && rounds > 0; rounds-- {
		moved = false
		for thread := range s.turns {
			moved = s.run(thread) || moved
		}
	}
	return s.allFinished()
}

// withPreemptions reports whether the rest can run with at most so many switches away from a thread
// that has neither finished nor come to wait.
func (s *schedule) withPreemptions(budget int) bool {
	s.meter.Spend(10 * len(s.turns))
	if budget < 0 || s.allFinished() {
		return budget >= 0
	}
	var key []byte
	for _, taken := range s.taken {
		key = binary.AppendUvarint(key, uint64(taken))
	}
	if most, known := s.failed[string(key)]; known && budget <= most {
		return false
	}
	for thread, before := range s.taken {
		if !s.run(thread) {
			continue
		}
		finished, left := s.finished(thread), budget
		if !finished {
			if w := s.turns[thread][s.taken[thread]].awaited; w == nil || s.done(w) {
				left--
			}
		}
		if s.withPreemptions(left) {
			return true
		}
		if s.taken[thread] = before; finished {
			break // running a thread to its end is as good as any other move
		}
	}
	s.failed[string(key)] = budget
	return false
}
