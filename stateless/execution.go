package stateless

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// Violation says what went wrong in an Execution.
type Violation = tso.Violation

// Execution is the graph of the events that lead to a violation.
type Execution struct {
	// Events lists the initial writes that matter, and then the events of each process in program order.
	Events []Event
	// Coherence orders the writes of each cell that has several, as indices into Events. It is empty
	// under ReadsFrom.
	Coherence [][]int
	// Final holds what a broken final property read from memory.
	Final     []program.Access
	Violation Violation
}

// EventKind says what an Event does.
type EventKind uint8

const (
	Read EventKind = iota
	Write
	Add // of Value, in any order with the other additions
	Fence
	Choice // of an arbitrary Value
)

// Event is a node of an Execution.
type Event struct {
	Process  int // -1 for an initial write
	Kind     EventKind
	Pos      ast.Pos
	Variable *program.Variable // nil for a Fence
	Value    program.Value
	Text     string // the word for its block or fence, such as "cas"
	Joined   bool   // it forms one step with the event before it
	// Sources are the events that a Read takes its value from: one write, and any additions. Under RA
	// a Fence has the previous one.
	Sources []int
}

// found carries an Execution out of the search.
type found struct{ *Execution }

func (f found) Error() string { return f.Violation.Message }

// violate ends the search with the events up to the limits, unless a bound excludes them.
func (x *explorer) violate(limits []int32, v Violation) {
	if !x.admits(limits) {
		return
	}
	part := scope{clock: limits}
	var events []*event
	for i := range x.threads {
		start := len(events)
		for e := x.threads[i].last; e.kind != startEvent; e = e.po {
			if !part.has(e) || e.isEcho() {
				continue
			}
			// Under RA the order of additions synchronises, so leaving it out may invent an execution.
			if events = append(events, e); e.kind == addEvent && x.Model == RA {
				x.breach(commuting, -1)
			}
		}
		slices.Reverse(events[start:])
	}
	meter.Stop(found{x.describe(events, v)})
}

func (x *explorer) describe(events []*event, v Violation) *Execution {
	out, number := &Execution{Violation: v}, map[*event]int{}
	var used []int
	for _, e := range events {
		if e.kind != stepEvent && int(e.cell) < len(x.program.Cells) {
			used = append(used, int(e.cell))
		}
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for _, cell := range used {
		number[x.cells[cell].init] = len(out.Events)
		out.Events = append(out.Events, Event{Process: -1, Kind: Write, Variable: &x.program.Cells[cell].Variable, Value: x.cells[cell].init.value})
	}
	for _, e := range events {
		if shown, ok := x.show(e); ok {
			out.Events = append(out.Events, shown)
		}
		number[e] = len(out.Events) - 1
	}
	for _, e := range events {
		for _, source := range x.sourcesOf(e) {
			if n, ok := number[source]; ok {
				out.Events[number[e]].Sources = append(out.Events[number[e]].Sources, n)
			}
		}
	}
	for _, cell := range used {
		var order []int
		for w := x.cells[cell].init; w != nil; w = w.next {
			if n, ok := number[w]; ok {
				order = append(order, n)
			}
		}
		if len(order) > 1 && x.Equivalence == Coherence {
			out.Coherence = append(out.Coherence, order)
		}
	}
	if v.Property != nil && v.Property.Kind == program.Final {
		for _, cell := range x.final {
			out.Final = append(out.Final, program.Access{Cell: cell, Value: x.env.Memory[cell]})
		}
	}
	return out
}

func (x *explorer) sourcesOf(e *event) (sources []*event) {
	switch e.kind {
	case readEvent:
		sources = append(sources, e.source)
	case sumEvent:
		for add := e.source; add != nil; add = add.older {
			sources = append(sources, add)
		}
		sources = append(sources, x.cells[e.cell].init)
		slices.Reverse(sources)
	}
	return sources
}

// show translates e, unless it says nothing to the reader.
func (x *explorer) show(e *event) (Event, bool) {
	r, s := x.threads[e.thread].role, e.before
	shown := Event{Process: int(e.thread), Pos: r.position(s), Value: e.value, Joined: s.joined}
	if s.at.opener != nil {
		shown.Text = s.at.opener.Text
	}
	switch {
	case s.action == pause, s.action == choose && s.at.edge == undecided:
		return shown, false
	case s.action == choose:
		target := r.program.Step(r.code, r.instruction(s), s.at.Regs).Target
		first, count, _ := candidates(target.Domain)
		for shown.Value = first; shown.Value < first+program.Value(count-1) && r.receive(s, shown.Value) != e.after; {
			shown.Value++
		}
		shown.Kind, shown.Variable = Choice, target
		return shown, true
	case e.kind == stepEvent || int(e.cell) == len(x.program.Cells):
		if shown.Kind = Fence; s.at.opener == nil {
			shown.Text = r.instruction(s).Text
		}
		return shown, e.kind != writeEvent
	case e.kind == writeEvent:
		shown.Kind = Write
	case e.kind == addEvent:
		shown.Kind = Add
	}
	shown.Variable = &x.program.Cells[e.cell].Variable
	return shown, true
}

// endless explains why an execution in which t runs has grown too long.
func (x *explorer) endless(t *thread) error {
	advice := "bound its loops with --unroll"
	if x.Unroll > 0 {
		advice = "lower --unroll"
	}
	return fmt.Errorf("%s is still running on line %d after %d steps, in a loop that does more than wait; %s",
		x.program.Processes[t.id].Name, x.program.Source.Line(t.role.position(t.state)), t.last.index, advice)
}
