package stateless

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// expand appends the options of the current node. At a leaf it checks and counts the execution.
func (x *explorer) expand() {
	if int(x.height) <= len(x.anyCells) {
		x.offerInitialValues()
		return
	}
	top := x.stack[x.height-1]
	if top.revisit != nil {
		if top.kind == revisitEvent || top.before.rest > 0 {
			x.offerPlaces(&x.threads[top.thread])
		} else {
			x.offerRevisited(top)
		}
		return
	}
	t := x.schedule(top.thread)
	if t == nil {
		x.finish()
		return
	}
	switch s := t.state; {
	case s.action == load && x.counters[s.cell]:
		x.offerCounter(t)
	case s.action == load:
		x.offerSources(t)
	case s.action == store:
		x.offerPlaces(t)
		if top.kind != writeEvent || !s.joined {
			x.offerRevisits(t)
		}
	default:
		x.offerSteps(t)
	}
}

func (x *explorer) offerInitialValues() {
	first, count, all := candidates(x.program.Cells[x.anyCells[x.height-1]].Domain)
	if !all {
		x.leaveOut(program.ErrChoice)
	}
	for i := range count {
		x.options = append(x.options, option{kind: startEvent, value: first + program.Value(i)})
	}
}

// schedule picks the thread to extend, or nil if none can go on. Any choice leads to the same
// executions, provided that a block is not interrupted.
func (x *explorer) schedule(current int32) *thread {
	if x.running == 0 {
		return nil
	}
	switch t := &x.threads[current]; {
	case x.random != nil && !(t.state.joined && x.ready(t)):
		return x.scheduleRandomly()
	case x.ready(t):
		return t
	}
	// Without a coherence order a store does not branch, and going first saves it its revisits.
	var reader *thread
	for i := range x.threads {
		switch t := &x.threads[i]; {
		case t.state.action >= ended || t.state.action == load && reader != nil || !x.ready(t):
		case t.state.action == load && x.Equivalence == ReadsFrom:
			reader = t
		default:
			return t
		}
	}
	return reader
}

// ready reports whether t can be extended.
func (x *explorer) ready(t *thread) bool {
	s := t.state
	switch {
	case s.action >= ended:
		return false
	case t.last.twin != nil && t.last.twin == t.twin.last:
		return false // its twin goes first
	case t.park != nil:
		return s.action == load && x.cells[s.cell].newest > t.park.id
	case s.action == load && x.counters[s.cell] && !s.blind:
		return x.afterValue(t, x.cells[s.cell].total()) != nil
	}
	return true
}

// offerSources offers the writes that the load of t may read from. The canonical way to continue is
// to read the latest write. Where the load may not be able to do that, it is to park instead.
func (x *explorer) offerSources(t *thread) {
	s, base := t.state, len(x.options)
	// A later load of a block always parks: the latest write may not fit what the block has read.
	parks := s.joined
	for _, w := range x.sources(t, &x.cells[s.cell]) {
		if next := x.afterRead(t, w); next != nil {
			x.options = append(x.options, option{kind: readEvent, thread: t.id, source: w, next: next})
		} else if !parks {
			parks = x.mayBeLatest(w)
		}
	}
	if parks {
		for i := base; i < len(x.options); i++ {
			x.options[i].settled = true
		}
		x.options = append(x.options, option{kind: parkEvent, thread: t.id})
	}
}

// offerPlaces offers the positions that the store of t may take among the writes of its cell.
func (x *explorer) offerPlaces(t *thread) {
	s := t.state
	c := &x.cells[s.cell]
	o := option{kind: writeEvent, thread: t.id, next: t.role.following(s)}
	if s.updates {
		x.slot().seen = x.slot().seen[:0]
		if o.source = readOfBlock(t, s.cell).source; o.source.next == nil || !o.source.next.glued {
			o.racy = o.source != c.last
			x.options = append(x.options, o)
		}
		return
	}
	if x.Equivalence == ReadsFrom {
		o.source, o.racy = c.last, !x.noteSeen(t, c) || x.slot().seen[0] != c.last
		x.options = append(x.options, o)
		return
	}
	floor := x.raise(x.causalFloor(t, c), t, c)
	o.racy = floor != c.last
	for w := c.last; ; w = w.prev {
		if o.source = w; w.next == nil || !w.next.glued {
			x.options = append(x.options, o)
		}
		if w == floor {
			return
		}
	}
}

// readOfBlock returns the read of a cell in the block that t is running.
func readOfBlock(t *thread, cell int32) *event {
	e := t.last
	for e.kind != readEvent || e.cell != cell {
		e = e.po
	}
	return e
}

// offerSteps offers the ways through a fence, a pause or a choice. The last one is canonical.
func (x *explorer) offerSteps(t *thread) {
	s, base := t.state, len(x.options)
	var nexts []*state
	if s.action == choose {
		nexts = t.role.alternatives(s)
	} else {
		nexts = []*state{t.role.following(s)}
	}
	first := 0
	if twin := t.last.twin; twin != nil {
		first = int(twin.follower.value)
	}
	for i, next := range nexts[first:] {
		if !t.role.idles(t.last, next) {
			x.options = append(x.options, option{kind: stepEvent, thread: t.id, next: next, value: program.Value(first + i), settled: true})
		}
	}
	if len(x.options) == base {
		x.options = append(x.options, option{kind: parkEvent, thread: t.id})
	}
	x.options[len(x.options)-1].settled = false
}

// prefix returns the events that the next write of t depends on.
func (x *explorer) prefix(t *thread) scope {
	clock := t.last.clock
	if twin := t.last.twin; twin != nil {
		e := x.slot()
		e.thread, e.clock = t.id, clock
		x.learn(e, x.endOfBlock(twin.follower), x.depends)
		clock = e.clock
	}
	return scope{clock: clock[x.depends:], thread: t.id, own: x.height}
}

// offerRevisits offers the earlier reads that may take a store of t, or of its block, instead.
//
// A revisit sets aside the read and all later events that the store does not depend on. Many graphs
// would give the same result, so only the one in which all these events are canonical may do it.
func (x *explorer) offerRevisits(t *thread) {
	s := t.state
	if x.cells[s.cell].reads == nil && s.rest == 0 {
		return
	}
	keep := x.prefix(t)
	oldest, newest := x.height, x.height
	for w := s; ; w = w.next {
		for r := x.cells[w.cell].reads; r != nil; {
			if keep.has(r) {
				r = r.foreign
				continue
			}
			if !r.dead {
				oldest = min(oldest, r.id)
			}
			r = r.older
		}
		if w.updates {
			// A write that is glued to the same source has to go.
			if rival := readOfBlock(t, w.cell).source.next; rival != nil && rival.glued {
				newest = min(newest, rival.id)
			}
		}
		if w.rest == 0 {
			break
		}
	}
	for _, e := range slices.Backward(x.stack[oldest:x.height]) {
		if e.dead || keep.has(e) {
			continue
		}
		if !x.canonical(e, &keep) {
			return
		}
		if e.kind == readEvent && e.id < newest && s.writes(e.cell) {
			x.options = append(x.options, option{kind: revisitEvent, thread: t.id, source: e})
		}
	}
}

// writes reports whether the store s, or a later one of its block, writes the cell.
func (s *state) writes(cell int32) bool {
	for s.cell != cell && s.rest > 0 {
		s = s.next
	}
	return s.cell == cell
}

// canonical reports whether e is the one agreed way to extend the graph that consists of keep and
// the events below e.
func (x *explorer) canonical(e *event, keep *scope) bool {
	if e.settled || e.revisited && !keep.has(e.source) {
		return false
	}
	previous := *keep
	previous.below = e.id
	switch {
	case e.kind == readEvent:
		return x.latest(e.cell, &previous) == e.source
	case e.kind == writeEvent && x.Equivalence == Coherence:
		for w := e.next; w != nil; w = w.next {
			if previous.has(w) {
				return false
			}
		}
	case e.kind == parkEvent && e.revisited:
		return x.descends(x.latest(e.cell, &previous), e)
	}
	return true
}

// offerRevisited lets the revisited load read from the block that has just ended with last.
func (x *explorer) offerRevisited(last *event) {
	t := &x.threads[last.revisit.source.thread]
	w := last
	for w.cell != t.state.cell {
		w = w.po
	}
	if !slices.Contains(x.sources(t, &x.cells[w.cell]), w) {
		return
	}
	if next := x.afterRead(t, w); next != nil {
		x.options = append(x.options, option{kind: readEvent, thread: t.id, source: w, next: next, revisited: true})
	} else if x.mayBeLatest(w) {
		x.options = append(x.options, option{kind: parkEvent, thread: t.id, source: w, revisited: true})
	}
}
