package tso

import (
	"math/bits"

	"github.com/dualtso/dualtso/program"
)

// A cell is dead once no process can load it any more, unless a property reads it. It stays dead, and
// its value can no longer change what happens. So it is cleared, stores to it commute, and a buffer
// that holds only such stores drains at once.

const allCells = ^cellSet(0)

// keptCells returns the cells that never count as dead.
func keptCells(p *program.Program, reductions program.Reductions) (kept cellSet) {
	if !reductions.Has(program.DeadCells) {
		return allCells
	}
	for _, property := range p.Properties {
		property.Bad.Walk(func(e *program.Expr) {
			if e.Op == program.Memory {
				kept |= cellBit(e.Ref.Base)
			}
		})
	}
	return kept
}

// survey notes what the processes of s.from may still do.
func (s *system) survey() {
	s.live, s.liveTwice = s.kept, s.kept
	for process, t := range s.from.threads {
		s.futures[process] = s.outlook(process, t.state)
		reads := s.futures[process].reads
		s.live, s.liveTwice = s.live|reads, s.liveTwice|s.live&reads
	}
}

// forget clears the dead cells and buffers of c, which the step leads to from s.from.
func (s *system) forget(c *config, step *successor) {
	if step.state <= program.Beyond {
		return
	}
	ownOnly := s.futures[step.process].reads &^ s.liveTwice
	dead := ^(s.live&^ownOnly | s.outlook(step.process, step.state).reads)
	cells := len(s.layout.flagOf)
	if dead &= 1<<min(cells, 64) - 1; dead == 0 {
		return
	}
	for process := range c.threads {
		if t := &c.threads[process]; t.buffer != 0 && s.buffers.all[t.buffer].cells&^dead == 0 {
			t.buffer = 0
		}
	}
	for ; dead != 0; dead &= dead - 1 {
		for cell := bits.TrailingZeros64(uint64(dead)); cell < cells; cell += 64 {
			c.memory[cell] = 0
		}
	}
}
