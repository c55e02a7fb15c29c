package tso

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// interpreter is the plain store-buffer semantics. It takes single instructions, trusts none of
// them to be possible, and writes down what they do.
type interpreter struct {
	p        *program.Program
	model    program.Model
	env      program.Env
	buffers  [][]Buffered
	fences   [][]int            // by process, the events of its store fences
	paths    [][]program.EdgeID // by process, the instructions since its last event
	block    *Event             // the block that is running
	trace    *Trace
	violated bool
}

func newInterpreter(p *program.Program, model program.Model, initial []program.Value) *interpreter {
	n := len(p.Processes)
	in := &interpreter{p: p, model: model, buffers: make([][]Buffered, n), fences: make([][]int, n), paths: make([][]program.EdgeID, n)}
	in.env.Memory = slices.Clone(initial)
	for cell, c := range p.Cells {
		if !c.AnyInit || !c.Domain.Contains(initial[cell]) {
			in.env.Memory[cell] = min(max(c.Init, c.Domain.Lo), c.Domain.Hi)
		}
	}
	for _, process := range p.Processes {
		in.env.Locals = append(in.env.Locals, program.Local{Regs: slices.Clone(process.Init)})
	}
	in.trace = &Trace{Initial: slices.Clone(in.env.Memory), Final: in.env.Locals}
	return in
}

// execute runs a path of one process, up to the first violation.
func (in *interpreter) execute(process int, path []program.Instruction) error {
	for _, instruction := range path {
		if err := in.step(process, instruction); err != nil || in.violated {
			return err
		}
	}
	if in.block != nil {
		return fmt.Errorf("process %d stops inside a block", process)
	}
	return nil
}

func (in *interpreter) step(process int, instruction program.Instruction) error {
	code, local := in.p.Processes[process].Code, &in.env.Locals[process]
	edge := &code.Nodes[local.Node].Edges[instruction.Edge]
	in.paths[process] = append(in.paths[process], program.EdgeID{Node: local.Node, Edge: instruction.Edge})
	event := Event{Process: process, Pos: edge.Pos, Text: edge.Text}
	effect := in.p.Step(code, edge, local.Regs)
	if effect.Status == program.OK {
		if (edge.Op == program.Fence || edge.Op == program.Lock) && len(in.buffers[process]) > 0 {
			return fmt.Errorf("process %d passes a fence with stores in its buffer", process)
		}
		effect = in.carryOut(event, edge, effect, instruction)
	}
	switch {
	case effect.Status.Violation():
		if in.block != nil {
			in.emit(*in.block)
		}
		in.finish(Violation{Process: process, Pos: edge.Pos, Message: effect.Explain(edge)})
	case effect.Status != program.OK:
		return fmt.Errorf("process %d is blocked on line %d", process, in.p.Source.Line(edge.Pos))
	default:
		local.Node = edge.To
		in.check()
	}
	return nil
}

// carryOut does the part of an instruction that involves memory or a choice.
func (in *interpreter) carryOut(event Event, edge *program.Edge, effect program.Effect, instruction program.Instruction) program.Effect {
	code, regs := in.p.Processes[event.Process].Code, in.env.Locals[event.Process].Regs
	switch edge.Op {
	case program.Load:
		access := in.load(event.Process, effect.Cell)
		in.access(event, Load, access)
		return in.p.Receive(code, edge, regs, access.Value)
	case program.Store:
		if in.block != nil || in.model == program.SC {
			in.env.Memory[effect.Cell] = effect.Value
		} else {
			in.buffers[event.Process] = append(in.buffers[event.Process], Buffered{effect.Cell, effect.Value, len(in.trace.Events)})
		}
		in.access(event, Store, Access{Access: program.Access{Write: true, Cell: effect.Cell, Value: effect.Value}})
	case program.Choose:
		choice := instruction.Value
		if target := effect.Target; in.block == nil && !instruction.Unused {
			event.Kind, event.Text = Choice, target.Name+" = "+target.Domain.Format(choice)
			in.emit(event)
		}
		if !effect.Target.Domain.Contains(choice) {
			return program.Effect{Status: program.Blocked}
		}
		return in.p.Receive(code, edge, regs, choice)
	case program.StoreFence, program.Fence:
		in.fences[event.Process] = append(in.fences[event.Process], len(in.trace.Events))
		event.Kind = Fence
		in.emit(event)
	case program.Lock, program.Snapshot:
		event.Kind = Block
		in.block = &event
	case program.Commit:
		in.emit(*in.block)
		in.block = nil
	}
	return effect
}

func (in *interpreter) load(process, cell int) Access {
	for _, store := range slices.Backward(in.buffers[process]) {
		if store.Cell == cell {
			return Access{program.Access{Cell: cell, Value: store.Value}, true}
		}
	}
	return Access{Access: program.Access{Cell: cell, Value: in.env.Memory[cell]}}
}

func (in *interpreter) access(event Event, kind EventKind, access Access) {
	if in.block != nil {
		in.block.Accesses = append(in.block.Accesses, access)
		return
	}
	event.Kind, event.Accesses = kind, []Access{access}
	in.emit(event)
}

// flush moves the store of the given event to memory.
func (in *interpreter) flush(process, issue int) error {
	buffer := in.buffers[process]
	i := slices.IndexFunc(buffer, func(b Buffered) bool { return b.Issue == issue })
	if i < 0 {
		return fmt.Errorf("process %d flushes a store that is not buffered", process)
	}
	store := buffer[i]
	for _, older := range buffer[:i] {
		fenced := slices.ContainsFunc(in.fences[process], func(at int) bool { return older.Issue < at && at < issue })
		if in.model != program.PSO || older.Cell == store.Cell || fenced {
			return fmt.Errorf("process %d flushes out of order", process)
		}
		in.trace.Overtakes = append(in.trace.Overtakes, Overtake{Store: older.Issue, Access: len(in.trace.Events)})
	}
	in.env.Memory[store.Cell] = store.Value
	in.buffers[process] = slices.Delete(buffer, i, i+1)
	issued := in.trace.Events[issue]
	in.emit(Event{Process: process, Kind: Flush, Pos: issued.Pos, Accesses: issued.Accesses, Issue: issue})
	in.check()
	return nil
}

func (in *interpreter) emit(event Event) {
	if event.Kind != Flush {
		event.Path, in.paths[event.Process] = in.paths[event.Process], nil
	}
	for _, store := range in.buffers[event.Process] {
		if slices.ContainsFunc(event.Accesses, func(a Access) bool { return !a.Write && a.Cell != store.Cell }) {
			in.trace.Overtakes = append(in.trace.Overtakes, Overtake{Store: store.Issue, Access: len(in.trace.Events)})
		}
	}
	// Events share the snapshots that they have in common.
	if n := len(in.trace.Events); n > 0 && slices.Equal(in.trace.Events[n-1].Memory, in.env.Memory) {
		event.Memory = in.trace.Events[n-1].Memory
	} else {
		event.Memory = slices.Clone(in.env.Memory)
	}
	event.Buffers = make([][]Buffered, len(in.buffers))
	for process, buffer := range in.buffers {
		event.Buffers[process] = append([]Buffered(nil), buffer...)
	}
	in.trace.Events = append(in.trace.Events, event)
}

// check ends the trace if a property is broken.
func (in *interpreter) check() {
	if in.block != nil {
		return
	}
	drained := !slices.ContainsFunc(in.buffers, func(b []Buffered) bool { return len(b) > 0 })
	property, status := in.p.Broken(&in.env, drained)
	if property == nil {
		return
	}
	var labelled []int
	property.Bad.Walk(func(e *program.Expr) {
		if e.Op == program.At && in.env.Locals[e.Process].Node == e.Ref.Base {
			labelled = append(labelled, e.Process)
		}
	})
	for _, process := range property.Culprits(&in.env) {
		if !slices.Contains(labelled, process) {
			continue
		}
		node := in.p.Processes[process].Code.Nodes[in.env.Locals[process].Node]
		in.emit(Event{Process: process, Kind: Arrive, Pos: node.Pos, Text: strings.Join(node.Labels, ", ")})
	}
	message := property.Text + " is violated"
	if in.p.RangesBlock {
		message = "a forbidden state is reached"
	}
	if status != program.OK {
		message = property.Text + " divides by zero"
	}
	in.finish(Violation{Property: property, Process: -1, Pos: property.Pos, Message: message})
}

func (in *interpreter) finish(v Violation) { in.trace.Violation, in.violated = v, true }
