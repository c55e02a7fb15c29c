package stateless

import "github.com/dualtso/dualtso/program"

// This file turns spinning into waiting.
//
// A step idles if it brings its process back to a state that it has been in since it last changed
// memory. Cutting the steps between the two out of an execution leaves an execution that reaches
// the same states, so a load never reads a value on which it would idle. If that rules out the
// latest write, the process parks, and is scheduled again when its cell gets a new write.

// maxIdleSteps bounds the look back. A longer round is taken to have an effect.
const maxIdleSteps = 1 << 12

// idles reports whether the step from the state after last to next is of no use: it closes a round
// without an effect, or stops the process for good without anyone being able to tell.
func (r *role) idles(last *event, next *state) bool {
	if !next.mayIdle {
		return false
	}
	for next.action == store && next.silent {
		next = r.following(next)
	}
	if next.action == stuck {
		return next.sight == last.after.sight
	}
	for e, left := last, maxIdleSteps; next.cyclic && left > 0; e, left = e.po, left-1 {
		switch {
		case e.after.identity == next.identity:
			return true
		case e.kind == startEvent, e.kind == addEvent, e.kind == writeEvent && !e.before.silent,
			!e.after.cyclic && !e.after.joined:
			return false
		}
	}
	return false
}

// afterValue returns the state of t after its load has read v, or nil if it would idle.
func (x *explorer) afterValue(t *thread, v program.Value) *state {
	next := t.role.loaded(t.state, v)
	if next.mayIdle && t.role.idles(t.last, next) {
		return nil
	}
	return next
}

// afterRead returns the state of t after its load has read from w, or nil if it must not.
func (x *explorer) afterRead(t *thread, w *event) *state {
	for park := t.park; park != nil; park = park.park {
		if w.id < park.id || park.revisited && !x.descends(w, park) {
			return nil
		}
	}
	if s := t.state; s.helping && x.helped[s.cell] && x.leavesToOwner(t, w) {
		return nil
	}
	return x.afterValue(t, w.value)
}

// descends reports whether w is reached by way of the write that revisited a load and parked it.
//
// A load gets to a later write through a chain of revisits, in which each write is the latest of
// those that the next one keeps. A parked load stands for the chains through the write that parked
// it. Were it to wake for any other, an execution would be explored twice.
func (x *explorer) descends(w, park *event) bool {
	for w != park.source {
		kept := scope{clock: w.clock[x.depends:], thread: w.thread, own: w.id}
		if w.id < park.id || !kept.has(park.source) {
			return false
		}
		kept.below = park.id
		w = x.latest(w.cell, &kept)
	}
	return true
}
