package stateless

import "github.com/dualtso/dualtso/program"

// kind is the sort of an event.
type kind uint8

const (
	readEvent kind = iota
	writeEvent
	addEvent  // a fetch-and-add on a counter
	sumEvent  // a load from a counter, which reads from all additions so far
	stepEvent // a fence, a choice or a pause
	// The remaining ones are no part of an execution.
	parkEvent    // its process reads from no write that came before
	revisitEvent // events were set aside here, so that a read can take a later write
	startEvent
)

// event is a node of the execution graph.
type event struct {
	id     int32 // its place on the stack, from 1; initial writes and starts have 0
	end    int32 // the id of the last write of its block; whoever sees one of them sees all
	thread int32
	index  int32 // in its thread
	cell   int32
	mark   uint32
	kind   kind

	dead      bool // set aside by a revisit
	revisited bool // its source was added after it first ran
	settled   bool // it is not the canonical way to continue, whatever follows
	glued     bool // a write that must come right after the one that its block read
	racy      bool // a write that does not depend on all others of its cell

	value         program.Value // for a choice, its number
	before, after *state

	po, follower *event // the previous and, unless this is the last, the next event of its thread
	park         *event // the latest park of its thread since po
	twin         *event // the same event in the twin thread, as long as the two have not diverged
	revisit      *event // the revisit that is waiting for this write to be placed

	source     *event // of a read; of a sum, the latest addition
	older      *event // the previous read of the cell, or the previous addition
	foreign    *event // of a read, the latest older one of another thread
	sibling    *event // the previous read from the same source
	readers    *event // of a write, the latest read from it
	prev, next *event // of a write, its neighbours in the cell's list
	head       *event // of a write, the first of the run of glued writes that it belongs to
	oldNewest  int32

	// ordered is the latest event of the thread, up to this one, that precedes all its later events
	// in the global order. barrier is the latest that precedes at least its later writes.
	ordered, barrier *event

	// clock holds, for each other thread, the id of its latest event that happens before this one.
	// With twins, a second half does the same for the events that this one depends on.
	clock  []int32
	buffer []int32  // clock, if it is not that of po
	seen   []*event // under ReadsFrom, writes that cannot follow the one that this event reads or is
}

// thread is a process in the graph.
type thread struct {
	state *state
	last  *event
	park  *event
	role  *role
	twin  *thread
	id    int32
}

// cell holds the accesses to one word of memory. Lists of reads and additions keep their dead events.
type cell struct {
	// The live writes form a list from init to last. Under Coherence it is the coherence order.
	// Under ReadsFrom that holds only while racy is 0; glued writes always follow their sources.
	init, last *event
	reads      *event
	newest     int32 // the id of the latest write
	racy       int32

	adds     *event
	up, down program.Value // the sums of the positive and of the negative additions
}

// graph is an execution under construction. Its events lie on a stack, each above those that it
// depends on, and popping an event undoes it.
type graph struct {
	threads []thread
	cells   []cell
	stack   []*event // entries from height on are spare
	height  int32
	aside   []*event // the events that revisits have set aside, in that order
	running int      // threads that have not stopped
	depends int      // where the second half of a clock starts; 0 if there is none
	stamp   uint32
}

// slot returns the event that the next push will fill.
func (g *graph) slot() *event {
	if int(g.height) == len(g.stack) {
		g.grow()
	}
	return g.stack[g.height]
}

func (g *graph) grow() {
	events := make([]event, 64)
	for i := range events {
		events[i].id = int32(len(g.stack))
		g.stack = append(g.stack, &events[i])
	}
}

// newStamp returns a number that is the mark of no event.
func (g *graph) newStamp() uint32 {
	if g.stamp++; g.stamp == 0 {
		for _, e := range g.stack {
			e.mark = 0
		}
		for i := range g.cells {
			g.cells[i].init.mark = 0
		}
		g.stamp = 1
	}
	return g.stamp
}

// attach makes e the last event or park of its thread.
func (g *graph) attach(e *event) {
	t := &g.threads[e.thread]
	if e.kind == parkEvent {
		t.park = e
		return
	}
	e.po.follower, t.last, t.park, t.state = e, e, nil, e.after
	if e.after.action >= ended && e.before.action < ended {
		g.running--
	}
	switch e.kind {
	case writeEvent:
		c := &g.cells[e.cell]
		if e.prev.next = e; e.next == nil {
			c.last = e
		} else {
			e.next.prev = e
		}
		if e.racy {
			c.racy++
		}
	case addEvent:
		*g.cells[e.cell].side(e.value) += e.value
	}
}

// detach undoes attach. Calls of the two must nest.
func (g *graph) detach(e *event) {
	t := &g.threads[e.thread]
	if t.park = e.park; e.kind == parkEvent {
		return
	}
	t.last, t.state = e.po, e.before
	if e.after.action >= ended && e.before.action < ended {
		g.running++
	}
	switch e.kind {
	case writeEvent:
		c := &g.cells[e.cell]
		if e.prev.next = e.next; e.next == nil {
			c.last = e.prev
		} else {
			e.next.prev = e.prev
		}
		if e.racy {
			c.racy--
		}
	case addEvent:
		*g.cells[e.cell].side(e.value) -= e.value
	}
}

// popTo undoes the events from the given height up.
func (g *graph) popTo(height int32) {
	for g.height > height {
		g.height--
		e := g.stack[g.height]
		switch e.kind {
		case revisitEvent:
			g.restore(int(e.index))
			continue
		case readEvent:
			e.source.readers, g.cells[e.cell].reads = e.sibling, e.older
		case sumEvent:
			g.cells[e.cell].reads = e.older
		case addEvent:
			g.cells[e.cell].adds = e.older
		case writeEvent:
			g.cells[e.cell].newest = e.oldNewest
		}
		g.detach(e)
	}
}

// setAside removes the events from r on that lie outside keep.
func (g *graph) setAside(r *event, keep *scope) {
	for id := g.height - 1; id >= r.id; id-- {
		if e := g.stack[id]; !e.dead && !keep.has(e) {
			e.dead = true
			g.detach(e)
			g.aside = append(g.aside, e)
		}
	}
}

// restore brings back events that were set aside, until only the given number is left.
func (g *graph) restore(left int) {
	for i := len(g.aside) - 1; i >= left; i-- {
		e := g.aside[i]
		e.dead = false
		g.attach(e)
	}
	g.aside = g.aside[:left]
}

// scope is a set of events that is closed under dependence: those under a clock, those of one
// thread below a limit, and all that lie lower on the stack than another limit.
type scope struct {
	clock  []int32
	thread int32
	own    int32
	below  int32
}

func (s *scope) has(e *event) bool {
	return e.id <= s.clock[e.thread] || e.id < s.below || e.thread == s.thread && e.id < s.own
}

// view returns what happens before the next event of t.
func (g *graph) view(t *thread) scope {
	return scope{clock: t.last.clock, thread: t.id, own: g.height}
}

// viewBefore returns what happens before e.
func viewBefore(e *event) scope { return scope{clock: e.clock, thread: e.thread, own: e.id} }

// learn extends the clock of e by everything up to other, in its part from the given offset on.
func (g *graph) learn(e, other *event, offset int) {
	if other.thread == e.thread || other.id <= e.clock[offset+int(other.thread)] {
		return
	}
	if e.buffer == nil {
		e.buffer = make([]int32, len(e.clock))
	}
	old, theirs, merged := e.clock, other.clock[:len(e.clock)], e.buffer[:len(e.clock)]
	copy(merged[:offset], old)
	for i := offset; i < len(old); i++ {
		merged[i] = max(old[i], theirs[i])
	}
	merged[offset+int(other.thread)] = other.end
	merged[g.depends+int(other.thread)] = max(merged[g.depends+int(other.thread)], other.end)
	e.clock = merged
}

// write returns the write that the access e reads from, or is.
func (e *event) write() *event {
	if e.kind == readEvent {
		return e.source
	}
	return e
}
