package tso

import (
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// system computes the successors of configurations under store buffers.
type system struct {
	machine    *program.Machine
	meter      *meter.Meter
	model      program.Model
	reductions program.Reductions
	layout     *layout
	buffers    *buffers
	outlooks   [][]outlook // by role and node
	bound      int
	kept       cellSet // never dead

	// These describe the configuration that was last expanded.
	from            *config
	successors      []successor
	accesses        []program.Access
	agents          []agent
	futures         []*outlook // by process
	live, liveTwice cellSet    // kept, or still to be read by at least one process or two
	hitBound        bool       // a store was held back
	hitBeyond       bool       // stays set

	process int
	scratch []program.Access
}

// successor is one step from system.from.
type successor struct {
	process int
	flushed int // the index in its buffer of the store that this step flushes, or -1
	op      program.Op
	// accesses[first:last] are the step's. If direct, they are what memory holds afterwards.
	first, last int
	direct      bool
	moved       program.State // after the move itself
	thread                    // after the steps that were hurried along with it
}

// expand lists the steps from c.
func (s *system) expand(c *config) {
	s.from, s.successors, s.accesses, s.hitBound = c, s.successors[:0], s.accesses[:0], false
	clear(s.agents)
	s.survey()
	for process, t := range c.threads {
		s.process = process
		automaton := s.machine.Automaton(process)
		transitions := automaton.Transitions(t.state)
		for i := range transitions {
			if t.buffer != 0 && s.waitsForBuffer(&transitions[i]) {
				s.agents[runner(process)].waits = true
			} else {
				automaton.Fire(&transitions[i], s.scratch, s)
			}
		}
		if t.buffer == 0 {
			continue
		}
		for _, f := range s.buffers.flushes(t.buffer) {
			s.agents[flusher(process)] = agent{writes: cellBit(f.cell), moves: 1, advances: true}
			s.add(successor{flushed: f.index, direct: true, thread: thread{t.state, f.rest}},
				[]program.Access{{Write: true, Cell: f.cell, Value: f.value}})
		}
	}
}

func (s *system) add(next successor, accesses []program.Access) {
	next.process, next.first = s.process, len(s.accesses)
	s.accesses = append(s.accesses, accesses...)
	next.last = len(s.accesses)
	s.successors = append(s.successors, next)
}

func (s *system) waitsForBuffer(t *program.Transition) bool {
	return t.Op == program.Fence || t.Op == program.Lock ||
		t.Op == program.Store && s.model == program.TSO && s.writesThrough(t.To)
}

// writesThrough reports whether a store that leads to the given state may skip an empty buffer.
// If nothing that the process does before its next fence can pass the store, then it loses nothing
// by issuing the store only at the moment when it would reach memory.
func (s *system) writesThrough(to program.State) bool {
	return s.model == program.SC ||
		s.reductions.Has(program.WriteThrough) && (to <= program.Beyond || !s.outlook(s.process, to).passes)
}

func (s *system) outlook(process int, state program.State) *outlook {
	role := s.machine.RoleOf[process]
	return &s.outlooks[role][s.machine.Roles[role].Local(state).Node]
}

// Load serves a load from the own buffer or from memory.
func (s *system) Load(p program.Pause) {
	cell := p.Cell()
	s.agents[runner(s.process)].reads |= cellBit(cell)
	if buffer := s.from.threads[s.process].buffer; buffer != 0 {
		if v, ok := s.buffers.newest(buffer, cell); ok {
			p.Resume(v, s)
			return
		}
	}
	if !s.layout.unset(s.from, cell) {
		p.Resume(s.from.memory[cell], s)
		return
	}
	// The first load settles the value for everyone, so it conflicts with other loads as a store does.
	s.agents[runner(s.process)].writes |= cellBit(cell)
	values, all := s.machine.Choices(s.machine.Program.Cells[cell].Domain)
	s.hitBeyond = s.hitBeyond || !all
	for v := range values {
		p.Resume(v, s)
	}
}

// Arrive records a move of the current process.
func (s *system) Arrive(move program.Move) {
	if move.To == program.Beyond {
		s.hitBeyond = true
		return
	}
	before, self := s.from.threads[s.process], &s.agents[runner(s.process)]
	next := successor{flushed: -1, op: move.Op, moved: move.To, thread: thread{move.To, before.buffer}}
	switch {
	case move.Op == program.Store && !(before.buffer == 0 && s.writesThrough(move.To)):
		if s.full(before.buffer) {
			s.hitBound = true
			return
		}
		next.buffer = s.buffers.push(before.buffer, entry{move.Accesses[0].Cell, move.Accesses[0].Value})
	case move.Op == program.StoreFence && s.model == program.PSO:
		next.buffer = s.buffers.push(before.buffer, barrier)
	case move.Op == program.Store || move.Op == program.Lock:
		next.direct = true
		for _, a := range move.Accesses {
			if a.Write {
				self.writes |= cellBit(a.Cell)
			}
		}
	}
	if s.reducing() {
		self.moves++
		self.advances = self.advances || s.advances(before.state, move.To)
		next.thread = s.hurry(next.thread)
	}
	s.add(next, move.Accesses)
}

func (s *system) full(buffer bufferID) bool { return len(s.buffers.all[buffer].entries) >= s.bound }

// apply changes c into its successor.
func (s *system) apply(c *config, next *successor) {
	for _, a := range s.accesses[next.first:next.last] {
		if next.direct || !a.Write && s.layout.unset(c, a.Cell) && !s.buffered(c.threads[next.process], a.Cell) {
			s.layout.set(c, a.Cell, a.Value)
		}
	}
	c.threads[next.process] = next.thread
}

func (s *system) buffered(t thread, cell int) bool {
	_, ok := s.buffers.newest(t.buffer, cell)
	return ok
}
