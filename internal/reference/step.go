package reference

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// position says whether a process is in the middle of a block, where nobody else may move or look.
type position bool

const (
	outside position = false
	inside  position = true
)

func (s *search) edges(at state, process int) []program.Edge {
	return s.program.Processes[process].Code.Nodes[at.locals[process].Node].Edges
}

// step takes each enabled edge of the process.
func (s *search) step(at state, process int, where position) {
	edges := s.edges(at, process)
	for i := range edges {
		s.take(at, process, &edges[i], where)
	}
}

func (s *search) take(at state, process int, edge *program.Edge, where position) {
	code, buffer := s.program.Processes[process].Code, at.buffers[process]
	if (edge.Op == program.Fence || edge.Op == program.Lock) && len(buffer) > 0 {
		return
	}
	regs := slices.Clone(at.locals[process].Regs)
	effect := s.program.Step(code, edge, regs)
	if !s.proceeds(effect.Status) {
		return
	}
	arrive := func(next state, regs []program.Value) {
		if next = next.withLocal(process, edge.To, regs); where == inside {
			s.step(next, process, inside)
		} else {
			s.add(next)
		}
	}
	switch edge.Op {
	case program.Choose:
		for _, v := range s.values(effect.Target.Domain) {
			if regs := slices.Clone(regs); s.proceeds(s.program.Receive(code, edge, regs, v).Status) {
				arrive(at, regs)
			}
		}
		return
	case program.Load:
		if !s.proceeds(s.program.Receive(code, edge, regs, at.read(process, effect.Cell)).Status) {
			return
		}
	case program.Store:
		switch {
		case where == inside || s.Model == program.SC:
			at = at.withCell(effect.Cell, effect.Value)
		case len(buffer) == s.BufferBound:
			s.cut = true
			return
		default:
			at = at.withBuffer(process, append(slices.Clip(buffer), store{cell: effect.Cell, value: effect.Value}))
		}
	case program.StoreFence:
		if last := len(buffer) - 1; last >= 0 && s.Model == program.PSO {
			at = at.withBuffer(process, replaced(buffer, last, store{buffer[last].cell, buffer[last].value, true}))
		}
	case program.Lock, program.Snapshot:
		where = inside
	case program.Commit:
		where = outside
	}
	arrive(at, regs)
}

// flush moves one store to memory: the oldest, or under PSO any that follows neither a store to its
// own cell nor a store-store fence.
func (s *search) flush(at state, process int) {
	buffer := at.buffers[process]
	for i, pending := range buffer {
		if !slices.ContainsFunc(buffer[:i], func(older store) bool { return older.cell == pending.cell }) {
			rest := slices.Concat(buffer[:i], buffer[i+1:])
			if pending.fenced && i > 0 {
				rest[i-1].fenced = true // the fence outlives the store, while older ones remain
			}
			s.add(at.withBuffer(process, rest).withCell(pending.cell, pending.value))
		}
		if pending.fenced || s.Model != program.PSO {
			return
		}
	}
}
