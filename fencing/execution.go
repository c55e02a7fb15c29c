package fencing

import (
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// execution is what matters of a counterexample: the steps of each process, which store each load
// saw, and the order of the stores to each cell. Any schedule that respects those ends in the same
// violation. So a set of fences stops the execution exactly if it makes these orders cyclic, and one
// counterexample speaks about every set.
//
// In the graph of orders, a step has one node for the moment at which its process takes it, and one
// for the moment at which it reaches memory.
type execution struct {
	Run
	model program.Model
	steps []step // those of one process are adjacent and in order
	fixed []arc  // the orders that do not depend on fences
	sites []int  // that its processes pass
	// needs lists the fences without which the last state would not exist, and perhaps no violation.
	needs []uint

	// Scratch space of cycle.
	arcs  []arc
	first []int
	marks []uint8
}

type step struct {
	process int
	op      program.Op // Load also for a Snapshot; Skip for a site
	site    int
	event   int
}

// arc says that one node comes before another. The arcs of a node are linked by next, from 1.
type arc struct{ from, to, next int }

func taken(step int) int    { return 2 * step }
func inMemory(step int) int { return 2*step + 1 }
func stepOf(node int) int   { return node / 2 }

// newExecution takes a run of the instance for s.
func (t *template) newExecution(run Run, s set) *execution {
	x := &execution{Run: run, model: t.model}
	stepAt := make([]int, len(run.Trace.Events))
	for process := range run.Program.Processes {
		x.follow(process, t.outlines[t.original(run, process)], stepAt)
	}
	for i, step := range x.steps {
		if i > 0 && x.steps[i-1].process == step.process {
			x.order(taken(i-1), taken(i))
		}
		if step.op == program.Store {
			x.order(taken(i), inMemory(i))
		}
	}
	x.orderMemory(stepAt)
	slices.Sort(x.sites)
	x.sites = slices.Compact(x.sites)
	if !t.monotone {
		x.needs = t.fencesAtEnd(run, s)
	}
	return x
}

// original returns the process of the template that one of a run stands for. With verify.Options.Param,
// the run may have other numbers of copies.
func (t *template) original(run Run, process int) int {
	number := run.Program.GroupOf(process)
	group := t.program.Groups[number]
	return group.First + min(process-run.Program.Groups[number].First, group.Count-1)
}

// follow appends the steps of a process, and notes in stepAt the step of each of its events.
func (x *execution) follow(process int, o *outline, stepAt []int) {
	at := 0
	pass := func(site int) {
		x.steps, x.sites = append(x.steps, step{process: process, site: site}), append(x.sites, site)
	}
	for e, event := range x.Trace.Events {
		if event.Process != process {
			continue
		}
		op := program.Skip
		for _, id := range event.Path {
			for ; at != id.Node; at = o.code.Nodes[at].Edges[0].To {
				pass(o.sites[at][0])
			}
			edge := &o.code.Nodes[at].Edges[id.Edge]
			switch at = edge.To; {
			case o.site(id) != noSite:
				pass(o.site(id))
			case o.atomic[id.Node]:
			case edge.Op == program.Snapshot:
				op = program.Load
			case edge.Op >= program.Load:
				op = edge.Op
			}
		}
		if op != program.Skip {
			stepAt[e], x.steps = len(x.steps), append(x.steps, step{process, op, noSite, e})
		}
	}
}

func (x *execution) order(from, to int) {
	if from != to {
		x.fixed = append(x.fixed, arc{from: from, to: to})
	}
}

// orderMemory puts each access after the write that it found, and each write after the reads of the
// value that it replaces.
func (x *execution) orderMemory(stepAt []int) {
	writer := map[int]int{}      // by cell, the node of its latest write
	readers := map[int][]int{}   // by cell, the nodes that saw that write
	forwarded := map[int][]int{} // by Store event, the nodes that saw it in the buffer
	access := func(node, cell int, write bool) {
		if latest, ok := writer[cell]; ok {
			x.order(latest, node)
		}
		if !write {
			readers[cell] = append(readers[cell], node)
			return
		}
		for _, reader := range readers[cell] {
			x.order(reader, node)
		}
		writer[cell], readers[cell] = node, nil
	}
	flush := func(issue, cell int) {
		access(inMemory(stepAt[issue]), cell, true)
		readers[cell] = forwarded[issue]
	}
	var buffers [][]tso.Buffered
	for e, event := range x.Trace.Events {
		buffers = event.Buffers
		for _, a := range event.Accesses {
			switch {
			case event.Kind == tso.Store:
			case event.Kind == tso.Flush:
				flush(event.Issue, a.Cell)
			case a.Forwarded:
				issue := 0
				for _, store := range buffers[event.Process] {
					if store.Cell == a.Cell {
						issue = store.Issue
					}
				}
				forwarded[issue] = append(forwarded[issue], taken(stepAt[e]))
			default:
				access(taken(stepAt[e]), a.Cell, a.Write)
			}
		}
	}
	// The violation has happened by now, so the rest may drain in any order.
	for _, store := range slices.Concat(buffers...) {
		flush(store.Issue, store.Cell)
	}
}

// fencesAtEnd returns the fences of s next to which a process stands at the end of a run.
func (t *template) fencesAtEnd(run Run, s set) (elements []uint) {
	for process := range run.Program.Processes {
		o, last := t.outlines[t.original(run, process)], run.Trace.Final[process].Node
		for id, edge := range edgesOf(run.Program.Processes[process].Code) {
			site := o.site(id)
			if site != noSite && operation(s, site) != program.Skip && !o.watched[last] && (id.Node == last || edge.To == last) {
				elements = append(elements, t.elements(site)[0])
			}
		}
	}
	return elements
}

// survives reports whether the program with the fences of s has this execution.
func (x *execution) survives(s set) bool { return hasAll(s, x.needs) && x.cycle(s) == nil }

func (x *execution) operation(s set, step int) program.Op {
	if site := x.steps[step].site; site != noSite {
		return operation(s, site)
	}
	return x.steps[step].op
}

// orderFences adds to x.arcs what the buffers and the fences of s demand.
func (x *execution) orderFences(s set) {
	const none = -1
	var pending []int // nodes that a fence must wait for
	barrier := none   // the node that later stores must wait for
	drainBefore := func(node int) {
		for _, from := range pending {
			x.arcs = append(x.arcs, arc{from: from, to: node})
		}
		pending, barrier = pending[:0], none
	}
	for i := range x.steps {
		if i > 0 && x.steps[i].process != x.steps[i-1].process {
			pending, barrier = pending[:0], none
		}
		switch op := x.operation(s, i); {
		case op == program.Fence || op == program.Lock:
			drainBefore(taken(i))
		case op == program.StoreFence || op == program.Store && x.model != program.PSO:
			drainBefore(inMemory(i))
			pending, barrier = append(pending, inMemory(i)), inMemory(i)
		case op == program.Store:
			if pending = append(pending, inMemory(i)); barrier != none {
				x.arcs = append(x.arcs, arc{from: barrier, to: inMemory(i)})
			}
		}
	}
}

// cycle returns, last first, the nodes of a cycle that the fences of s close, or nil.
func (x *execution) cycle(s set) (nodes []int) {
	x.arcs = append(x.arcs[:0], x.fixed...)
	x.orderFences(s)
	if x.first == nil {
		x.first, x.marks = make([]int, 2*len(x.steps)), make([]uint8, 2*len(x.steps))
	}
	clear(x.first)
	clear(x.marks)
	for i := range x.arcs {
		a := &x.arcs[i]
		a.next, x.first[a.from] = x.first[a.from], i+1
	}
	const unseen, open, done = 0, 1, 2
	var closes func(node int) bool
	closes = func(node int) bool {
		found := x.marks[node] == open
		if x.marks[node] == unseen {
			x.marks[node] = open
			for i := x.first[node]; i > 0 && !found; i = x.arcs[i-1].next {
				found = closes(x.arcs[i-1].to)
			}
			x.marks[node] = done
		}
		if found {
			nodes = append(nodes, node)
		}
		return found
	}
	for node := range x.first {
		if closes(node) {
			return nodes[:1+slices.Index(nodes[1:], nodes[0])]
		}
	}
	return nil
}

// clause takes a set that the execution survives, and adds fences to it for as long as that stays so.
// Every sufficient set must have one of the others.
func (t *template) clause(x *execution, s set) clause {
	c, most := clause{needs: x.needs}, s.Clone()
	for _, site := range x.sites {
		for _, element := range t.elements(site) {
			if !most.Test(element) && x.cycle(most.Set(element)) != nil {
				most.Clear(element)
				c.oneOf = append(c.oneOf, element)
				break
			}
		}
	}
	// Of two fences on one path, the later tends to order more stores, and to stop other runs too.
	slices.SortStableFunc(c.oneOf, func(a, b uint) int { return comparePlaces(t.sites[siteOf(b)].Place, t.sites[siteOf(a)].Place) })
	return c
}

// keptInOrder returns the accesses between which the fence at site stops the execution. The execution
// must survive s but for that fence.
func (x *execution) keptInOrder(s set, site int) *Order {
	cycle := x.cycle(s)
	slices.Reverse(cycle)
	process := func(i int) int { return x.steps[stepOf(cycle[i%len(cycle)])].process }
	var found *Order
	for start := range cycle {
		if process(start) == process(start+len(cycle)-1) {
			continue
		}
		// In this stretch of one process, find a store, the fence, and the last access that it holds back.
		var write, later Access
		fenced := false
		for i := start; process(i) == process(start); i++ {
			node := cycle[i%len(cycle)]
			step := x.steps[stepOf(node)]
			stored := step.op == program.Store && node == inMemory(stepOf(node))
			switch {
			case stored && write.Pos == 0:
				write = x.access(step, write)
			case step.site == site && write.Pos != 0:
				fenced = true
			case fenced && (step.op == program.Load || step.op == program.Lock || stored):
				later = x.access(step, write)
			}
		}
		if later.Pos != 0 && (found == nil || found.Later.Write && !later.Write) {
			found = &Order{process(start), write, later}
		}
	}
	return found
}

// access describes a step. Of several accesses, it prefers one to another cell than that of earlier.
func (x *execution) access(step step, earlier Access) Access {
	event := x.Trace.Events[step.event]
	i := slices.IndexFunc(event.Accesses, func(a tso.Access) bool { return a.Cell != earlier.Cell })
	if len(event.Accesses) == 0 {
		return Access{}
	}
	a := event.Accesses[max(i, 0)]
	return Access{event.Pos, a.Cell, a.Write}
}
