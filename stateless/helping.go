package stateless

import "github.com/dualtso/dualtso/program"

// This file is the reduction for helping steps.
//
// A helping cas does what another process, the owner, is about to do anyway. If the owner runs its
// own cas at that moment instead, the helper's fails and nobody can tell the difference. So a helper
// never succeeds: it waits for the owner. The annotation is not trusted. Whenever a helper could
// succeed, there has to be an owner in just that position, or else it is a breach.

// leavesToOwner reports whether the helping cas of t would succeed on reading from w.
func (x *explorer) leavesToOwner(t *thread, w *event) bool {
	write := t.role.loaded(t.state, w.value)
	if !write.joined || write.action != store {
		return false
	}
	view := x.view(t)
	for i := range x.threads {
		owner := &x.threads[i]
		e := owner.last
		for owner != t && e.kind != startEvent && !view.has(e) {
			e = e.po
		}
		if owner != t && e.kind != startEvent && x.owns(owner.role, e, w, write.value) {
			return true
		}
	}
	x.breach(helping, -1)
	return false
}

// owns reports whether the process, right after e, has seen w, has no store left in its buffer,
// and runs a cas from the value of w to v whose outcome neither it nor a property looks at.
func (x *explorer) owns(r *role, e, w *event, v program.Value) bool {
	s, view := e.after, viewBefore(e)
	buffered := (x.Model == TSO || x.Model == PSO) && !e.before.locked
	if s.action != load || s.cell != w.cell || !s.locked || s.helping || s.at.opener.Text != "cas" ||
		buffered || !view.has(w) || v == w.value {
		return false
	}
	success, failure := r.loaded(s, w.value), r.loaded(s, v)
	return success.action == store && success.updates && !success.wide && success.value == v &&
		r.following(success) == failure && failure.sight == s.sight
}

// checkFresh makes sure that a helped cell never gets a value back. Otherwise an owner that was
// helped could still succeed later.
func (x *explorer) checkFresh(e *event) {
	for w := x.cells[e.cell].last; w != nil; w = w.prev {
		if w.value == e.value {
			x.breach(helping, -1)
		}
	}
}
