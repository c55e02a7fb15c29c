package stateless

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// explorer walks a tree whose nodes are consistent graphs, and whose leaves are the executions. It
// belongs to one goroutine. The tree depends only on the plan, so a path of option numbers names the
// same node in every explorer.
type explorer struct {
	graph
	*plan
	meter *meter.Meter
	tally tally
	held  int

	options []option
	frames  []frame
	random  *rand.Rand // if set, it schedules
	sawWide bool
	// rejecting says that the latest leaf did not count, so that it may pay to test whole subtrees.
	rejecting bool

	env        program.Env
	lastWrites []*event // that the final memory in env comes from, where there is a choice
	witness    *witness // of the latest search for a run
	unlimited  []int32  // limits that take in every event
	readable   []*event
	work       []*event
}

// tally is what a part of the tree held.
type tally struct {
	complete, blocked int64
	steps             int64
	cut               error // why some executions were left out
}

func (t *tally) add(other tally) {
	t.complete, t.blocked, t.steps = t.complete+other.complete, t.blocked+other.blocked, t.steps+other.steps
	if t.cut == nil {
		t.cut = other.cut
	}
}

// option is one child of a node: an event to push.
type option struct {
	// source is the write to read from, the write to come after, or the read to revisit.
	source *event
	next   *state
	value  program.Value // of a choice or an addition
	thread int32
	kind   kind

	settled, revisited, racy bool
}

// span is a range of the options of a node.
type span struct{ from, to int32 }

// frame is a node with several children, on the path to the current one.
type frame struct {
	span         // the child being explored, and those still to come
	base   int32 // where its options start
	top    int32 // and end
	height int32
}

// task is a part of the tree. At the i-th node with several children it takes the i-th span; the
// later spans apply only below the first child of the earlier ones.
type task []span

func newExplorer(p *plan, m *meter.Meter) *explorer {
	x := &explorer{plan: p, meter: m}
	n := len(p.scripts)
	x.threads, x.cells = make([]thread, n), make([]cell, len(p.counters))
	if p.hasTwins {
		x.depends = n
	}
	x.unlimited = slices.Repeat([]int32{math.MaxInt32}, n)
	x.grow()
	x.stack[0].kind, x.height = startEvent, 1
	zero := make([]int32, n+x.depends)
	writes := make([]event, len(x.cells))
	for i := range x.cells {
		w := &writes[i]
		*w = event{kind: writeEvent, cell: int32(i), head: w, clock: zero}
		if i < len(p.program.Cells) {
			w.value = p.program.Cells[i].Init
		}
		x.cells[i] = cell{init: w, last: w}
	}
	roles := map[*script]*role{}
	for i, s := range p.scripts {
		if roles[s] == nil {
			roles[s] = &role{script: s, program: p.program, model: p.Model, unroll: p.Unroll, escapes: &p.escapes, meter: m, held: &x.held,
				states: map[string]*state{}, identities: map[string]int32{}, sightIndex: map[string]int32{}}
		}
		t := &x.threads[i]
		*t = thread{id: int32(i), role: roles[s], state: roles[s].start(p.program.Processes[i].Init)}
		t.last = &event{kind: startEvent, thread: t.id, after: t.state, clock: zero}
		if p.hasTwins && p.twinOf[i] >= 0 {
			t.twin = &x.threads[p.twinOf[i]]
			t.last.twin = t.twin.last
		}
		if t.state.action < ended {
			x.running++
		}
	}
	x.env = program.Env{Locals: make([]program.Local, n), Memory: make([]program.Value, len(x.cells))}
	return x
}

// rewind returns to the root of the tree.
func (x *explorer) rewind() {
	x.popTo(1)
	x.rejecting = false
	x.frames, x.options = x.frames[:0], x.options[:0]
	for i := range x.threads {
		x.arrive(&x.threads[i])
	}
}

// pollSteps is the number of steps between two calls of the poll function.
const pollSteps = 256

// explore walks the task, depth first, for as long as poll returns true. It reports whether it
// got through.
func (x *explorer) explore(path task, poll func() bool) bool {
	x.rewind()
	for {
		if x.tally.steps++; x.tally.steps%pollSteps == 0 {
			if x.meter.Spend(20 * pollSteps); len(path) == 0 && !poll() {
				return false
			}
		}
		base := int32(len(x.options))
		x.expand()
		switch count := int32(len(x.options)) - base; {
		case count == 1:
			chosen := &x.options[base]
			x.options = x.options[:base]
			if x.apply(chosen) {
				continue
			}
		case count > 1:
			f := frame{span{0, count}, base, base + count, x.height}
			if len(path) > 0 {
				f.span, path = path[0], path[1:]
			}
			x.frames = append(x.frames, f)
			if x.enter(&x.options[base+f.from]) {
				continue
			}
		}
		if !x.backtrack() {
			return true
		}
	}
}

// backtrack moves to the next node that is still to be explored, if there is one.
func (x *explorer) backtrack() bool {
	for len(x.frames) > 0 {
		f := &x.frames[len(x.frames)-1]
		if f.from++; f.from == f.to {
			x.frames = x.frames[:len(x.frames)-1]
			continue
		}
		x.popTo(f.height)
		x.options = x.options[:f.top]
		if x.enter(&x.options[f.base+f.from]) {
			return true
		}
	}
	return false
}

// enter applies one of several options, and reports whether anything can be found below it.
func (x *explorer) enter(o *option) bool {
	return x.apply(o) && (!x.rejecting || x.admits(x.core()))
}

// remainder returns all that is still to be explored, including the current node.
func (x *explorer) remainder() task {
	rest := make(task, len(x.frames))
	for i, f := range x.frames {
		rest[i] = f.span
	}
	return rest
}

// split gives up half of the unexplored options nearest to the root. It returns nil if none is left.
func (x *explorer) split() task {
	depth := slices.IndexFunc(x.frames, func(f frame) bool { return f.from+1 < f.to })
	if depth < 0 {
		return nil
	}
	part, f := x.remainder()[:depth+1], &x.frames[depth]
	f.to = (f.from + 1 + f.to) / 2
	part[depth].from = f.to
	return part
}

const (
	// maxEvents bounds the events of a thread in one execution.
	maxEvents = 1 << 16
	// A thread is given up earlier if, among checkEvents events, maxReturns lead to the same state.
	checkEvents = 1 << 12
	maxReturns  = 1 << 5
)

// checkLength ends the search if the thread of e seems to run forever.
func (x *explorer) checkLength(e *event) {
	returns := 0
	for earlier := e; earlier.index > e.index-checkEvents; earlier = earlier.po {
		if earlier.after == e.after {
			returns++
		}
	}
	if returns >= maxReturns || e.index >= maxEvents {
		meter.Stop(x.endless(&x.threads[e.thread]))
	}
}

// apply pushes the event that o describes, and reports whether the graph is still consistent.
func (x *explorer) apply(o *option) bool {
	e, t := x.slot(), &x.threads[o.thread]
	if e.kind, e.thread, e.revisit = o.kind, o.thread, nil; o.kind >= revisitEvent {
		x.applyMarker(e, o)
		return true
	}
	s, po := t.state, t.last
	e.po, e.park, e.before, e.after = po, t.park, s, o.next
	e.end, e.index, e.cell, e.value, e.source = e.id, po.index+1, s.cell, o.value, o.source
	e.dead, e.settled, e.revisited, e.twin = false, o.settled, o.revisited, nil
	e.clock, e.ordered, e.barrier = po.clock, e, po.barrier
	switch o.kind {
	case readEvent:
		x.linkRead(e)
	case writeEvent:
		x.linkWrite(e, o)
	case addEvent, sumEvent:
		x.linkCounter(e)
	case stepEvent:
		if s.action == storeFence {
			e.barrier = e
		}
		if s.action != fence {
			e.ordered = po.ordered
		}
	}
	if po.twin != nil && o.kind != parkEvent {
		x.followTwin(e)
	}
	x.height++
	x.attach(e)
	if s.wide && o.kind != parkEvent && !x.holdsTogether(t) {
		return false
	}
	if t.state.action >= cut {
		x.arrive(t)
	}
	if e.index%checkEvents == 0 {
		x.checkLength(e)
	}
	return true
}

// applyMarker pushes a revisit, or the choice of an initial value.
func (x *explorer) applyMarker(e *event, o *option) {
	if o.kind == revisitEvent {
		keep := x.prefix(&x.threads[o.thread])
		e.index, e.source, e.revisit = int32(len(x.aside)), o.source, e
		x.setAside(o.source, &keep)
	} else {
		// An empty revisit, as far as undoing it goes.
		e.kind, e.index = revisitEvent, int32(len(x.aside))
		x.cells[x.anyCells[x.height-1]].init.value = o.value
	}
	e.dead = true
	x.height++
}

func (x *explorer) linkRead(e *event) {
	w, c := e.source, &x.cells[e.cell]
	e.value = w.value
	e.sibling, w.readers = w.readers, e
	e.older, e.foreign, c.reads = c.reads, c.reads, e
	if e.older != nil && e.older.thread == e.thread {
		e.foreign = e.older.foreign
	}
	x.learn(e, w, 0)
}

func (x *explorer) linkWrite(e *event, o *option) {
	s, c := e.before, &x.cells[e.cell]
	e.value, e.end, e.readers, e.revisit = s.value, e.id+s.rest, nil, x.stack[x.height-1].revisit
	e.prev, e.next, e.head, e.glued, e.racy = o.source, o.source.next, e, s.updates, o.racy
	if e.glued {
		e.head = o.source.head
	}
	e.oldNewest, c.newest = c.newest, e.id
	if !s.locked && x.Model != SC {
		if e.ordered = e.po.ordered; x.Model == TSO {
			e.barrier = e
		}
	}
	if x.helped[e.cell] {
		x.checkFresh(e)
	}
	if e.racy && x.causal && x.hasTwins {
		x.checkRaces(e.cell)
	}
}

// arrive deals with a thread that may just have failed or been cut off.
func (x *explorer) arrive(t *thread) {
	s := t.state
	if s.action < cut || s.action == cut && x.tally.cut != nil {
		return
	}
	limits := slices.Clone(t.last.clock[:len(x.threads)])
	if limits[t.id] = t.last.id; s.action == failed {
		x.violate(limits, Violation{Process: int(t.id), Pos: t.role.position(s), Message: s.fault})
	} else if x.admits(limits) {
		x.leaveOut(s.reason)
	}
}

// admits reports whether the events up to the limits pass the checks that are too costly for each step.
func (x *explorer) admits(limits []int32) bool {
	if x.Bound.Kind != Unbounded {
		return x.withinBound(limits)
	}
	return !x.filters || x.hasRun(limits)
}

func (x *explorer) leaveOut(reason error) {
	if x.tally.cut == nil {
		x.tally.cut = reason
	}
}
