package program

import (
	"encoding/binary"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// An Automaton is the lazily built transition system of one role, over its local states.
//
// It keeps what decides safety and nothing else. Dead registers are cleared. Instructions that touch
// no memory are merged into their neighbours, unless the properties could tell. A step that changes
// no memory and leads nowhere, such as a failed test in a spin loop, is left out.
type Automaton struct {
	Code      *Code
	Processes []int

	machine      *Machine
	live         []bitset.BitSet
	insideBlock  []bool
	watchedNodes []bool // includes the ends, which final properties see
	watchedRegs  []int
	states       []*stateInfo
	index        map[string]State
	escapes      map[EdgeID]bool

	key                    []byte
	current, next, stepped []Value
	branches               []State
}

// State numbers a local state of an Automaton.
type State int32

const (
	// Failed follows any violation by an instruction.
	Failed State = iota
	// Beyond stands for every state that was not computed. A search that reaches it proves nothing.
	Beyond

	disabled State = -1
	unknown  State = -2
)

type stateInfo struct {
	local       Local
	stuck       bool // no instruction is enabled, whatever memory holds
	expanded    bool
	transitions []Transition
}

// Transition is a step from a State. Its Op is Skip, Load, Store, Fence, StoreFence, Lock or
// Snapshot; inside a block, Commit too. Fire runs it.
type Transition struct {
	Op    Op
	Cell  int
	Value Value // of a Store
	To    State // unless Op is Load

	from State
	// A Load continues with instruction edge on regs. It remembers where each value leads.
	edge    EdgeID
	regs    []Value
	bySmall []State
	byValue map[Value]State
}

const (
	// maxSilent ends a run of merged instructions, which an endless local loop would never do.
	maxSilent = 1 << 10
	// maxInlined bounds how many local branches contribute their transitions to one state.
	maxInlined = 1 << 7
	// smallValues is where the successors of a Load move from a slice to a map.
	smallValues = 1 << 6
)

func newAutomaton(m *Machine, processes []int, seen watch) *Automaton {
	code := m.Program.Processes[processes[0]].Code
	slices.Sort(seen.regs)
	a := &Automaton{
		Code:         code,
		Processes:    processes,
		machine:      m,
		live:         code.Live(seen.regs, seen.finalRegs),
		insideBlock:  code.InsideBlock(),
		watchedNodes: make([]bool, len(code.Nodes)),
		watchedRegs:  slices.Compact(seen.regs),
		states:       append(make([]*stateInfo, 0, 16), &m.sink, &m.sink),
		index:        map[string]State{},
		escapes:      map[EdgeID]bool{},
	}
	for _, scratch := range [...]*[]Value{&a.current, &a.next, &a.stepped} {
		*scratch = carve(&m.values, len(code.Registers), 64)
	}
	for _, node := range seen.nodes {
		a.watchedNodes[node] = true
	}
	for node := range code.Nodes {
		a.watchedNodes[node] = a.watchedNodes[node] || len(code.Nodes[node].Edges) == 0
	}
	m.meter.Spend(30 * len(code.Nodes))
	return a
}

// Local returns the node and registers of s, which is neither Failed nor Beyond.
func (a *Automaton) Local(s State) Local { return a.states[s].local }

// Hides reports whether a bad configuration stays bad when a process moves from one state to the
// other, so that the first state need not be seen once the second one is.
func (a *Automaton) Hides(from, to State) bool {
	return to == Failed || to != Beyond && a.hides(a.states[from].local, a.states[to].local)
}

func (a *Automaton) hides(from, to Local) bool {
	for _, reg := range a.watchedRegs {
		if from.Regs[reg] != to.Regs[reg] {
			return false
		}
	}
	if from.Node == to.Node {
		return true
	}
	return !a.watchedNodes[from.Node] && (a.machine.monotone || !a.watchedNodes[to.Node])
}

// settle runs from a node for as long as there is just one way on that touches no memory, and
// returns the state where that ends. It leaves regs alone.
func (a *Automaton) settle(node int, regs []Value) State {
	a.current = append(a.current[:0], regs...)
	stuck := false
	for steps := 0; steps < maxSilent && (a.machine.merge || a.insideBlock[node]); steps++ {
		a.machine.meter.Spend(4 + len(regs)/16)
		edge, ways := a.onlyWay(node)
		if stuck = ways == 0 && len(a.Code.Nodes[node].Edges) > 0; ways != 1 {
			break
		}
		a.next = append(a.next[:0], a.current...)
		if status := a.machine.Program.Step(a.Code, edge, a.next).Status; status == Overflow {
			break // as a step of its own, it cannot hide what came before it
		} else if status != OK {
			return Failed
		}
		if !a.insideBlock[node] && !a.hides(Local{node, a.current}, Local{edge.To, a.next}) {
			break
		}
		node, a.current, a.next = edge.To, a.next, a.current
	}
	return a.intern(node, a.current, stuck)
}

// onlyWay counts the instructions at node that are enabled in a.current, and returns one of them. A
// memory access or a real choice counts as many.
func (a *Automaton) onlyWay(node int) (way *Edge, ways int) {
	const many = 2
	edges := a.Code.Nodes[node].Edges
	for i := range edges {
		edge := &edges[i]
		switch {
		case !a.silent(edge):
			return nil, many
		case edge.Op == Assume || a.machine.Program.RangesBlock:
			a.next = append(a.next[:0], a.current...)
			status := a.machine.Program.Step(a.Code, edge, a.next).Status
			if status != OK && a.failure(EdgeID{node, i}, status) == disabled {
				continue
			}
		}
		way = edge
		ways++
	}
	return way, ways
}

// silent reports whether edge touches no memory and has one outcome.
func (a *Automaton) silent(edge *Edge) bool {
	if edge.Op == Choose {
		return edge.defines() && !a.live[edge.To].Test(uint(edge.Reg.Base))
	}
	return edge.Op <= Assign
}

// failure returns the state that follows an instruction that did not run.
func (a *Automaton) failure(id EdgeID, status Status) State {
	switch status {
	case Blocked:
		return disabled
	case Escaped:
		a.escapes[id] = true
		return disabled
	case Overflow:
		return Beyond
	}
	return Failed
}

// intern clears the dead registers in regs and returns the number of the resulting state.
func (a *Automaton) intern(node int, regs []Value, stuck bool) State {
	a.machine.meter.Spend(10 + len(regs))
	a.key = binary.AppendUvarint(a.key[:0], uint64(node))
	for reg := range regs {
		if a.live[node].Test(uint(reg)) {
			a.key = binary.AppendVarint(a.key, regs[reg])
		} else {
			regs[reg] = 0
		}
	}
	s, ok := a.index[string(a.key)]
	if !ok {
		s = State(len(a.states))
		a.index[string(a.key)] = s
		info := &carve(&a.machine.infos, 1, 16)[0]
		info.local, info.stuck = Local{node, carve(&a.machine.values, len(regs), 64)}, stuck
		copy(info.local.Regs, regs)
		a.states = append(a.states, info)
	}
	return s
}

// Transitions returns the steps from s.
func (a *Automaton) Transitions(s State) []Transition {
	info := a.states[s]
	if !info.expanded {
		a.expand(s, info)
	}
	return info.transitions
}

// expand collects the transitions of s, and those of the states that s reaches by local branching
// and that show nothing more than s. Deciding a branch only with its first access saves states.
func (a *Automaton) expand(s State, info *stateInfo) {
	info.expanded = true
	inside := a.insideBlock[info.local.Node]
	a.branches = append(a.branches[:0], s)
	follow := func(to State) {
		switch {
		case to == disabled || slices.Contains(a.branches, to):
		case to > Beyond && len(a.branches) < maxInlined && (inside || a.machine.merge && a.Hides(to, s)):
			a.branches = append(a.branches, to)
		default:
			info.transitions = append(info.transitions, Transition{Op: Skip, To: to, from: s})
		}
	}
	for i := 0; i < len(a.branches); i++ {
		local := a.states[a.branches[i]].local
		edges := a.Code.Nodes[local.Node].Edges
		for k := range edges {
			edge, id := &edges[k], EdgeID{local.Node, k}
			regs := append(a.stepped[:0], local.Regs...)
			effect := a.machine.Program.Step(a.Code, edge, regs)
			transition := Transition{Op: edge.Op, Cell: effect.Cell, Value: effect.Value, from: s}
			switch {
			case effect.Status != OK:
				follow(a.failure(id, effect.Status))
			case a.silent(edge):
				follow(a.settle(edge.To, regs))
			case edge.Op == Choose:
				values, all := a.machine.Choices(effect.Target.Domain)
				for v := range values {
					follow(a.receive(id, local.Regs, v))
				}
				if !all {
					follow(Beyond)
				}
			case edge.Op == Load:
				transition.edge, transition.regs = id, local.Regs
				info.transitions = append(info.transitions, transition)
			default:
				transition.To = a.settle(edge.To, regs)
				info.transitions = append(info.transitions, transition)
			}
		}
	}
}

// receive returns the state after a Load or Choose has taken the value v.
func (a *Automaton) receive(id EdgeID, regs []Value, v Value) State {
	a.machine.meter.Spend(5)
	edge := &a.Code.Nodes[id.Node].Edges[id.Edge]
	a.next = append(a.next[:0], regs...)
	if status := a.machine.Program.Receive(a.Code, edge, a.next, v).Status; status != OK {
		return a.failure(id, status)
	}
	return a.settle(edge.To, a.next)
}

// loaded returns the state after the Load t has read v.
func (a *Automaton) loaded(t *Transition, v Value) State {
	if v < 0 || v >= smallValues {
		to, ok := t.byValue[v]
		if !ok {
			if to = a.load(t, v); to == disabled {
				return to // a guard turns most values down, and does so quickly
			}
			if t.byValue == nil {
				t.byValue = map[Value]State{}
			}
			t.byValue[v] = to
		}
		return to
	}
	for int(v) >= len(t.bySmall) {
		t.bySmall = append(t.bySmall, unknown)
	}
	if t.bySmall[v] == unknown {
		t.bySmall[v] = a.load(t, v)
	}
	return t.bySmall[v]
}

func (a *Automaton) load(t *Transition, v Value) State {
	to := a.receive(t.edge, t.regs, v)
	if to <= Beyond || !a.states[to].stuck && to != t.from {
		return to
	}
	if a.insideBlock[t.edge.Node] && a.states[to].stuck || !a.insideBlock[t.edge.Node] && a.machine.merge && a.Hides(to, t.from) {
		return disabled
	}
	return to
}
