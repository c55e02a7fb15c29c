package causal

import (
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
)

// direction is down or up.
type direction int

const (
	down direction = iota
	up
	directions
)

// height returns the form that falls when value moves in direction d.
func (d direction) height(value linear.Form) linear.Form {
	if d == up {
		return value.Times(-1)
	}
	return value
}

// drift relates a store to the value that its step last read or wrote in that cell.
type drift struct {
	strict bool // it lies further in the direction
	steady bool // it lies no less far, and nobody can store in between
}

// classified returns s with the drifts of its stores filled in.
func (s *step) classified() *step {
	c := *s
	c.accesses = slices.Clone(s.accesses)
	for i := range c.accesses {
		a := &c.accesses[i]
		before := latest(c.accesses[:i], a.location)
		for d := down; d < directions && a.write && before != nil; d++ {
			fall := d.height(before.value.Minus(a.value))
			strict := linear.Implies(s.guard, fall.Offset(-1))
			a.drift[d] = drift{strict, a.block != 0 && a.block == before.block && (strict || linear.Implies(s.guard, fall))}
		}
	}
	return &c
}

// tally sums up the stores to one cell by steps that may still recur.
type tally struct {
	writers, writerSum int // counts the copies, and adds up the numbers of the processes
	lax, unsteady      [directions]int
	changed            int // the clock at the last change
	retired            []retiredStore
	visited            int // the pass of count that last met the cell
}

// retiredStore is a store that has been struck out.
type retiredStore struct {
	Cause
	copies int
	drift  [directions]drift
}

// census holds a tally for each cell.
type census struct {
	cells []tally
	clock int
}

// count adds the stores of p to the tallies, or with a sign of -1 takes them out.
func (c *census) count(p *process, sign int) {
	c.clock++
	p.eachStore(p.steps, func(a *access, cell int) {
		t := &c.cells[cell]
		if t.visited != c.clock {
			t.visited, t.writers, t.writerSum = c.clock, t.writers+sign*p.copies, t.writerSum+sign*p.number
		}
		for d, drift := range a.drift {
			if !drift.strict {
				t.lax[d] += sign
			}
			if !drift.steady {
				t.unsteady[d] += sign
			}
		}
	})
}

// replace gives p fewer or finer steps. The stores of those in gone no longer recur.
func (c *census) replace(p *process, steps, gone []*step) {
	c.count(p, -1)
	p.steps = steps
	c.count(p, +1)
	p.eachStore(gone, func(a *access, cell int) {
		t := &c.cells[cell]
		t.changed = c.clock
		store := retiredStore{Cause{Process: p.number, Pos: a.pos, Cell: cell}, p.copies, a.drift}
		if n := len(t.retired); n == 0 || t.retired[n-1].Process != p.number || t.retired[n-1].drift != a.drift {
			t.retired = append(t.retired, store)
		}
	})
}

func (p *process) eachStore(steps []*step, visit func(a *access, cell int)) {
	for _, s := range steps {
		for i := range s.accesses {
			a := &s.accesses[i]
			for cell := a.first; a.write && cell <= a.last; cell++ {
				visit(a, cell)
			}
			p.meter.Spend(1 + a.last - a.first)
		}
	}
}

// private reports whether no other process stores to cell for ever. Late in the run, once the last
// of their stores that ever reaches memory has done so, the process reads there what it last read or
// stored itself, whether that store is still buffered or not.
func (c *census) private(process, cell int) bool {
	t := &c.cells[cell]
	return t.writers == 0 || t.writers == 1 && t.writerSum == process
}

// drifts reports whether each cell of l ends up moving only in direction d. Then its values are
// bounded in the other direction, and a process that makes strict stores to it for ever sees it pass
// every bound:
//
//   - If all stores are steady, memory never moves back, and those strict stores are locked, so the
//     process has no old store of its own to read instead.
//   - If all are strict, a late store may undo others. But each lies beyond the store that it was
//     computed from, and a process never reads a store again once it has stored over it. So only
//     finitely many lie short of any bound, and the process reads each finitely often.
func (c *census) drifts(l location, d direction) bool {
	return !slices.ContainsFunc(c.cells[l.first:l.last+1], func(t tally) bool { return t.lax[d] > 0 && t.unsteady[d] > 0 })
}

// affects reports whether a cell that p accesses has lost a store since p was last examined.
func (c *census) affects(p *process) bool {
	for _, s := range p.steps {
		for _, a := range s.accesses {
			p.meter.Spend(1 + a.last - a.first)
			if slices.ContainsFunc(c.cells[a.first:a.last+1], func(t tally) bool { return t.changed >= p.examined }) {
				return true
			}
		}
	}
	return len(p.steps) > 0 && p.examined == 0
}
