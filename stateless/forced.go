package stateless

import "slices"

// This file is the consistency check of RA for graphs without a coherence order.
//
// Each access records the writes of its cell that its thread has seen. They must not follow the
// write that it reads or is, and no other order is forced, except that glued writes stay together:
// a run of them moves as one. A graph is consistent if these edges between runs form no cycle.

// noteSeen records in the next event of t the writes of c that it has seen. It reports whether the
// writes of c are totally ordered, in which case it records only the latest.
func (x *explorer) noteSeen(t *thread, c *cell) (total bool) {
	e := x.slot()
	if e.seen = e.seen[:0]; c.racy == 0 {
		e.seen = append(e.seen, x.causalFloor(t, c))
		return true
	}
	if twin := t.last.twin; twin != nil {
		e.seen = append(e.seen, twin.follower.write())
	}
	view := x.view(t)
	for w := c.last; w != nil; w = w.prev {
		implied := func(later *event) bool { return later.thread == w.thread && later.id >= w.id }
		if (view.has(w) || readIn(w, &view)) && !slices.ContainsFunc(e.seen, implied) {
			e.seen = append(e.seen, w)
		}
	}
	return false
}

// outranked appends the heads of the runs that some access in s forces before the run at head.
func outranked(list []*event, head *event, s *scope) []*event {
	note := func(access *event) {
		if access.dead || !s.has(access) {
			return
		}
		for _, w := range access.seen {
			if w.head != head {
				list = append(list, w.head)
			}
		}
	}
	for w := head; w != nil && w.head == head; w = w.next {
		note(w)
		for r := w.readers; r != nil; r = r.sibling {
			note(r)
		}
	}
	return list
}

// everything is the scope of all events.
func (x *explorer) everything() scope { return scope{clock: x.cells[0].init.clock, below: x.height} }

// unhidden returns the writes of c that are not forced before one of those seen.
func (x *explorer) unhidden(c *cell, seen []*event) []*event {
	all, hidden, list := x.everything(), x.newStamp(), x.work[:0]
	for _, w := range seen {
		if list = outranked(list, w.head, &all); w.head != c.init {
			list = append(list, c.init)
		}
	}
	for len(list) > 0 {
		head := list[len(list)-1]
		if list = list[:len(list)-1]; head.mark != hidden {
			head.mark = hidden
			list = outranked(list, head, &all)
		}
	}
	x.work, x.readable = list, x.readable[:0]
	for w := c.last; w != nil; w = w.prev {
		if w.head.mark != hidden {
			if x.readable = append(x.readable, w); w.glued && slices.Contains(seen, w) {
				w.head.mark = hidden
			}
		}
	}
	return x.readable
}

// ordered reports whether the list of the writes of c is their only possible order.
func (x *explorer) ordered(c *cell) bool { return c.racy == 0 || x.Equivalence == Coherence }

// maximal returns the writes of c in s that can be the last there, in a slice that the next search
// of the graph reuses.
func (x *explorer) maximal(c *cell, s *scope) []*event {
	hidden, list := x.newStamp(), x.work[:0]
	for w := c.last; w != nil; w = w.prev {
		if !w.glued && s.has(w) {
			for _, head := range outranked(list, w, s) {
				head.mark = hidden
			}
		}
	}
	for w := c.last; w != nil; w = w.prev {
		if s.has(w) && w.head.mark != hidden {
			list, w.head.mark, c.init.mark = append(list, w), hidden, hidden
		}
	}
	x.work = list
	return list
}

// latest returns a write of the cell that can be the last in s. Which one depends only on the graph
// within s, and not on the order in which it was built.
func (x *explorer) latest(cell int32, s *scope) *event {
	c := &x.cells[cell]
	if !x.ordered(c) {
		// Two writes of one thread are ordered, so at most one of them is maximal.
		return slices.MaxFunc(x.maximal(c, s), func(a, b *event) int { return int(a.thread - b.thread) })
	}
	w := c.last
	for !s.has(w) {
		w = w.prev
	}
	return w
}

// mayBeLatest reports whether w can be the last write of its cell.
func (x *explorer) mayBeLatest(w *event) bool {
	c := &x.cells[w.cell]
	if x.ordered(c) {
		return w == c.last
	}
	all := x.everything()
	return slices.Contains(x.maximal(c, &all), w)
}
