package tso

import (
	"encoding/binary"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
)

// maxHop ends a run of local instructions, which an endless local loop would never do.
const maxHop = 64

// locals holds the local states of the processes that run one Code. A program.Automaton would not do:
// it leaves out the spins, local cycles and committed choices that decide whether a run ends.
type locals struct {
	graph   *Graph
	code    *program.Code
	live    []bitset.BitSet
	inside  []bool
	watched []bool
	states  []*local // by program.State
	index   map[string]program.State
	key     []byte
	scratch []program.Value
}

type local struct {
	program.Local
	listed  bool
	options []option
}

// option is an instruction that a local state does not rule out.
type option struct {
	program.Effect
	edge  *program.Edge
	id    program.EdgeID
	next  *hop                   // unless the instruction takes a value
	taken map[program.Value]*hop // nil for a value that it cannot take
}

// hop is an instruction with the local ones that must follow it. It leads to Beyond if a value is
// too large to go on with.
type hop struct {
	path  []program.Instruction
	to    program.State
	waits bool
}

func newLocals(g *Graph, code *program.Code) *locals {
	g.meter.Spend(30 * len(code.Nodes))
	return &locals{
		graph: g, code: code, live: code.Live(nil, nil), inside: code.InsideBlock(), watched: make([]bool, len(code.Nodes)),
		states: make([]*local, program.Beyond+1), index: map[string]program.State{},
	}
}

func (l *locals) options(state program.State) []option {
	from := l.states[state]
	if from.listed {
		return from.options
	}
	from.listed = true
	edges := l.code.Nodes[from.Node].Edges
	for i := range edges {
		regs := slices.Clone(from.Regs)
		o := option{Effect: l.graph.program.Step(l.code, &edges[i], regs), edge: &edges[i], id: program.EdgeID{Node: from.Node, Edge: i}}
		switch {
		case o.Status == program.Overflow:
			o.next = &hop{to: program.Beyond}
		case o.Status != program.OK:
			l.graph.observe(o.Effect, o.edge)
			continue
		case o.edge.Op != program.Load && (o.edge.Op != program.Choose || l.unused(o.edge)):
			o.next = l.hop(l.instruction(o.id), regs)
		}
		from.options = append(from.options, o)
	}
	return from.options
}

// take returns where a Load or Choose of the given state leads with the value v, or nil.
func (l *locals) take(state program.State, o *option, v program.Value) *hop {
	next, known := o.taken[v]
	if known {
		return next
	}
	regs := slices.Clone(l.states[state].Regs)
	switch effect := l.graph.program.Receive(l.code, o.edge, regs, v); effect.Status {
	case program.OK:
		next = l.hop(program.Instruction{EdgeID: o.id, Value: v}, regs)
	case program.Overflow:
		next = &hop{to: program.Beyond}
	default:
		l.graph.observe(effect, o.edge)
	}
	if o.taken == nil {
		o.taken = map[program.Value]*hop{}
	}
	o.taken[v] = next
	return next
}

// unused reports whether edge chooses a value that nobody looks at.
func (l *locals) unused(edge *program.Edge) bool {
	return edge.Op == program.Choose && edge.Reg.Index == nil && !l.live[edge.To].Test(uint(edge.Reg.Base))
}

func (l *locals) edge(id program.EdgeID) *program.Edge { return &l.code.Nodes[id.Node].Edges[id.Edge] }

// instruction names an edge that takes no value, or an unused one.
func (l *locals) instruction(id program.EdgeID) program.Instruction {
	if edge := l.edge(id); l.unused(edge) {
		return program.Instruction{EdgeID: id, Value: l.code.Registers[edge.Reg.Base].Domain.Lo, Unused: true}
	}
	return program.Instruction{EdgeID: id}
}

// hop goes on after the instruction first, which has left regs as they are now.
func (l *locals) hop(first program.Instruction, regs []program.Value) *hop {
	edge := l.edge(first.EdgeID)
	return l.settle(&hop{path: []program.Instruction{first}, waits: edge.Waits}, edge.To, regs)
}

// settle extends h from node for as long as there is just one way on and it touches no memory.
func (l *locals) settle(h *hop, node int, regs []program.Value) *hop {
	for len(h.path) < maxHop && !l.watched[node] {
		id, ok := l.onlyWay(node, regs)
		if !ok {
			break
		}
		edge := l.edge(id)
		l.graph.program.Step(l.code, edge, regs)
		h.path, h.waits, node = append(h.path, l.instruction(id)), h.waits && edge.Waits, edge.To
	}
	l.graph.spend(50 + len(h.path)*(4+len(regs)/8))
	h.to = l.intern(node, regs)
	return h
}

func (l *locals) onlyWay(node int, regs []program.Value) (way program.EdgeID, ok bool) {
	edges := l.code.Nodes[node].Edges
	for i := range edges {
		if op := edges[i].Op; op > program.Assign && op != program.Commit && !l.unused(&edges[i]) {
			return way, false
		}
		l.scratch = append(l.scratch[:0], regs...)
		switch status := l.graph.program.Step(l.code, &edges[i], l.scratch).Status; {
		case status == program.Overflow, status.Violation(), status == program.OK && ok:
			return way, false
		case status == program.OK:
			way, ok = program.EdgeID{Node: node, Edge: i}, true
		}
	}
	return way, ok
}

// intern clears the dead registers and keeps regs.
func (l *locals) intern(node int, regs []program.Value) program.State {
	l.key = binary.AppendUvarint(l.key[:0], uint64(node))
	for reg := range regs {
		switch {
		case !l.live[node].Test(uint(reg)):
			regs[reg] = 0
		case l.graph.tooFar(regs[reg]):
			return program.Beyond
		default:
			l.key = binary.AppendVarint(l.key, regs[reg])
		}
	}
	state, ok := l.index[string(l.key)]
	if !ok {
		state = program.State(len(l.states))
		l.index[string(l.key)] = state
		l.states = append(l.states, &local{Local: program.Local{Node: node, Regs: regs}})
	}
	return state
}
