package stateless

import "slices"

// This file is the consistency check for graphs with a coherence order.
//
// SC, TSO and PSO each ask for one acyclic global order, made of coherence, from-reads, reads-from
// between threads and the part of program order that the model preserves. RA asks the same of each
// cell apart, with all of program order and reads-from. Under every model, an access that ends its
// thread keeps the graph consistent exactly if it does not go back behind one write: its floor.

// sources returns the writes of c that t can read from, in a slice that the next call reuses. It may
// leave out those on which t would idle, except the last.
func (x *explorer) sources(t *thread, c *cell) []*event {
	var floor *event
	switch {
	case !x.causal:
		// A wait mostly turns down all older values, which spares the search of the graph.
		for floor = x.causalFloor(t, c); floor != c.last && x.afterValue(t, floor.value) == nil; {
			floor = floor.next
		}
		floor = x.raise(floor, t, c)
	case x.Equivalence == Coherence:
		floor = x.causalFloor(t, c)
	case x.noteSeen(t, c):
		floor = x.slot().seen[0]
	default:
		return x.unhidden(c, x.slot().seen)
	}
	list := x.readable[:0]
	for w := c.last; w != floor; w = w.prev {
		list = append(list, w)
	}
	x.readable = append(list, floor)
	return x.readable
}

// causalFloor returns the latest write of c that t or its twin is known to have seen. Under RA that
// is the floor.
func (x *explorer) causalFloor(t *thread, c *cell) *event {
	var twin *event
	if t.last.twin != nil {
		twin = t.last.twin.follower.write()
	}
	view, floor := x.view(t), c.last
	for floor != twin && floor.id != 0 && floor.thread != t.id {
		if x.Model != PSO && view.has(floor) || x.causal && readIn(floor, &view) {
			break
		}
		floor = floor.prev
	}
	return floor
}

// raise returns the latest write of c, from floor on, that precedes the next access of t in the
// global order.
func (x *explorer) raise(floor *event, t *thread, c *cell) *event {
	if floor == c.last || x.causal {
		return floor
	}
	stamp := x.newStamp()
	x.markAncestors(x.programOrder(x.work[:0], t.last, t.state), stamp, c.last)
	w := c.last
	for w != floor && w.mark != stamp {
		w = w.prev
	}
	return w
}

// readIn reports whether some read in s reads from w.
func readIn(w *event, s *scope) bool {
	for r := w.readers; r != nil; r = r.sibling {
		if !r.dead && s.has(r) {
			return true
		}
	}
	return false
}

// programOrder appends the events that precede s in the preserved program order, if s follows po.
// Those that it leaves out precede one that it appends.
func (x *explorer) programOrder(list []*event, po *event, s *state) []*event {
	if po.ordered != nil {
		list = append(list, po.ordered)
	}
	if s.action == load && !s.locked {
		return list
	}
	if po.barrier != nil {
		list = append(list, po.barrier)
	}
	if x.Model == PSO && (s.locked || s.action == storeFence) {
		for e := po; e.kind != startEvent && e != po.barrier && !e.before.locked; e = e.po {
			if e.kind == writeEvent {
				list = append(list, e)
			}
		}
	}
	return list
}

// predecessors appends the events with an edge to e in the global order.
func (x *explorer) predecessors(list []*event, e *event) []*event {
	list = x.programOrder(list, e.po, e.before)
	switch e.kind {
	case readEvent:
		if e.source.thread != e.thread {
			list = append(list, e.source)
		}
	case writeEvent:
		list = append(list, e.prev)
		for r := e.prev.readers; r != nil; r = r.sibling {
			if !r.dead {
				list = append(list, r)
			}
		}
	case sumEvent:
		for add := e.source; add != nil; add = add.older {
			if !add.dead {
				list = append(list, add)
			}
		}
	}
	return list
}

// markAncestors stamps the events on the list and all that precede them, but stops at goal.
func (x *explorer) markAncestors(list []*event, stamp uint32, goal *event) {
	for len(list) > 0 {
		e := list[len(list)-1]
		if list = list[:len(list)-1]; e.mark == stamp || e.id == 0 {
			continue
		}
		if e.mark = stamp; e == goal {
			break
		}
		list = x.predecessors(list, e)
		if x.sawWide && e.after.joined && e != x.threads[e.thread].last {
			list = append(list, e.follower) // a block is one node
		}
		if x.sawWide && e.before.joined {
			list = append(list, e.po)
		}
	}
	x.work = list
}

// holdsTogether reports whether the graph is consistent now that the block of t has one more event.
func (x *explorer) holdsTogether(t *thread) bool {
	if t.twin != nil || x.hasTwins && x.isTwinned(t) {
		x.breach(symmetry, -1)
	}
	x.sawWide = true
	last, first := t.last, t.last
	for first.before.joined && first.po.kind != startEvent {
		first = first.po
	}
	if x.causal {
		return last.kind != readEvent || x.echo(t, first)
	}
	var all []*event
	for e := last; e != first.po; e = e.po {
		all = x.predecessors(all, e)
	}
	outside := x.work[:0]
	for _, e := range all {
		if e.thread != t.id || e.id < first.id {
			outside = append(outside, e)
		}
	}
	stamp := x.newStamp()
	x.markAncestors(outside, stamp, first)
	return first.mark != stamp
}

// echo repeats the earlier reads of a block under RA, because what its latest read has learned
// happens before them too. It reports whether their sources can still be read.
func (x *explorer) echo(t *thread, first *event) bool {
	for e, last := first, t.last; e != last; e = e.follower {
		if e.kind != readEvent || e.isEcho() {
			continue
		}
		if !slices.Contains(x.sources(t, &x.cells[e.cell]), e.source) {
			return false
		}
		again := x.slot()
		*again = event{id: again.id, end: again.id, buffer: again.buffer, seen: again.seen, kind: readEvent, settled: true,
			thread: t.id, index: t.last.index + 1, cell: e.cell, source: e.source,
			po: t.last, before: t.state, after: t.state, clock: t.last.clock}
		x.linkRead(again)
		x.height++
		x.attach(again)
	}
	return true
}

func (e *event) isEcho() bool { return e.kind == readEvent && e.before == e.after }
