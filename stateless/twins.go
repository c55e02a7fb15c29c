package stateless

import (
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
)

// This file is the symmetry reduction.
//
// Two identical threads are twins for as long as they have read from the same writes, made the same
// choices and written nothing. Swapping them maps executions to executions, so the later one need
// not take an earlier write, place or choice than its twin. Its event then depends on the twin's,
// which keeps a revisit from removing the one without the other.

func (x *explorer) breach(of reduction, cell int32) { meter.Stop(breach{of, cell}) }

// followTwin makes e depend on the same event of its twin, and notes whether they still agree.
func (x *explorer) followTwin(e *event) {
	same := e.po.twin.follower
	x.learn(e, x.endOfBlock(same), x.depends)
	if e.kind != writeEvent && e.value == same.value && (e.kind != readEvent || e.source == same.source) {
		e.twin = same
	}
}

// endOfBlock returns the write of the read-modify-write that starts with e, or else e.
func (x *explorer) endOfBlock(e *event) *event {
	if e.after.joined && e != x.threads[e.thread].last {
		return e.follower
	}
	return e
}

// isTwinned reports whether t is the twin of a later thread.
func (x *explorer) isTwinned(t *thread) bool { return slices.Contains(x.twinOf, int(t.id)) }

// checkRaces is called under RA when a cell gets a racy write. RA lets the coherence orders of two
// such cells contradict causality, and then no way of swapping their readers satisfies both.
func (x *explorer) checkRaces(cell int32) {
	if !x.twinRead[cell] || x.cells[cell].racy > 0 {
		return
	}
	for other := range x.cells {
		if x.twinRead[other] && x.cells[other].racy > 0 {
			x.breach(symmetry, -1)
		}
	}
}
