package program

import (
	"encoding/binary"
	"slices"
)

// Instruction is one instruction of a path, with the value that it takes if it is a Load or Choose.
type Instruction struct {
	EdgeID
	Value  Value
	Unused bool // a Choose whose value is never looked at
}

// Retrace returns a shortest path of instructions that makes the given move from the given local
// state. It undoes what the automaton merged, so that a run can be checked one instruction at a time.
func (a *Automaton) Retrace(from Local, move Move) (path []Instruction, found bool) {
	r := retracer{a: a, move: move, seen: map[string]bool{}}
	r.add(waypoint{local: from, previous: -1, opened: move.Op == Skip})
	for i := 0; i < len(r.queue); i++ {
		if !r.arrived(&r.queue[i]) {
			r.extend(i)
			continue
		}
		for ; i > 0; i = r.queue[i].previous {
			path = append(path, r.queue[i].via)
		}
		slices.Reverse(path)
		return path, true
	}
	return nil, false
}

// retracer searches breadth first through the instructions of one process.
type retracer struct {
	a     *Automaton
	move  Move
	queue []waypoint
	seen  map[string]bool
}

type waypoint struct {
	local    Local
	opened   bool // the instruction that the move is named after has run
	accesses int  // how many of the move's accesses have been made
	failed   bool
	via      Instruction
	previous int
}

func (r *retracer) arrived(w *waypoint) bool {
	if !w.opened || w.accesses < len(r.move.Accesses) || w.failed != (r.move.To == Failed) {
		return false
	}
	if w.failed {
		return true
	}
	goal := r.a.Local(r.move.To)
	if w.local.Node != goal.Node {
		return false
	}
	for reg := range r.a.live[goal.Node].EachSet() {
		if w.local.Regs[reg] != goal.Regs[reg] {
			return false
		}
	}
	return true
}

func (r *retracer) add(w waypoint) {
	key := appendInts(nil, w.local.Node, w.accesses, int(truth(w.opened)), int(truth(w.failed)))
	for reg := range r.a.live[w.local.Node].EachSet() {
		key = binary.AppendVarint(key, w.local.Regs[reg])
	}
	if !r.seen[string(key)] {
		r.seen[string(key)] = true
		r.queue = append(r.queue, w)
	}
}

func (r *retracer) extend(index int) {
	a, w := r.a, r.queue[index]
	if w.failed {
		return
	}
	edges := a.Code.Nodes[w.local.Node].Edges
	for k := range edges {
		a.machine.meter.Spend(20)
		edge := &edges[k]
		next := w
		next.previous, next.via = index, Instruction{EdgeID: EdgeID{w.local.Node, k}}
		next.local = Local{edge.To, slices.Clone(w.local.Regs)}
		effect := a.machine.Program.Step(a.Code, edge, next.local.Regs)
		switch {
		case effect.Status != OK || edge.Op <= Assign || edge.Op == Commit:
			r.conclude(next, effect.Status)
		case edge.Op == Choose:
			next.via.Unused = a.silent(edge)
			values, _ := a.machine.Choices(effect.Target.Domain)
			for v := range values {
				if r.receive(next, edge, v); next.via.Unused {
					break
				}
			}
		case a.insideBlock[w.local.Node] || !w.opened && edge.Op == r.move.Op:
			next.opened = true
			r.access(next, edge, effect)
		}
	}
}

// access follows an instruction of the move itself, if it makes the access that is due.
func (r *retracer) access(next waypoint, edge *Edge, effect Effect) {
	if edge.Op != Load && edge.Op != Store {
		r.add(next)
		return
	}
	if next.accesses == len(r.move.Accesses) {
		return
	}
	due := r.move.Accesses[next.accesses]
	next.accesses++
	if edge.Op == Load && !due.Write && due.Cell == effect.Cell {
		r.receive(next, edge, due.Value)
	} else if edge.Op == Store && due == (Access{true, effect.Cell, effect.Value}) {
		r.add(next)
	}
}

func (r *retracer) receive(next waypoint, edge *Edge, v Value) {
	next.local.Regs, next.via.Value = slices.Clone(next.local.Regs), v
	r.conclude(next, r.a.machine.Program.Receive(r.a.Code, edge, next.local.Regs, v).Status)
}

func (r *retracer) conclude(next waypoint, status Status) {
	if next.failed = status.Violation(); next.failed || status == OK {
		r.add(next)
	}
}
