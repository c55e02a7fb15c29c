package stateless

import "github.com/dualtso/dualtso/program"

// This file lets fetch-and-adds with unused results commute.
//
// The additions to a counter have no order among themselves, and a load reads from all of them.
// That loses nothing as long as no load could go on after seeing only some, no addition runs beside
// a load that went on, and no order of the additions leaves the range. Anything else is a breach.

// maxPartialSums bounds the values tried to show that a load waits for the whole sum.
const maxPartialSums = 1 << 16

func (c *cell) total() program.Value { return c.init.value + c.up + c.down }

// side returns the sum that an addition of delta belongs to.
func (c *cell) side(delta program.Value) *program.Value {
	if delta < 0 {
		return &c.down
	}
	return &c.up
}

func (x *explorer) offerCounter(t *thread) {
	s := t.state
	c := &x.cells[s.cell]
	if !s.blind {
		x.checkWaitsForAll(t)
		x.options = append(x.options, option{kind: sumEvent, thread: t.id, value: c.total(), next: x.afterValue(t, c.total())})
		return
	}
	write := t.role.loaded(s, c.init.value)
	if write.action != store {
		x.breach(commuting, s.cell)
	}
	delta, fits := program.Apply(program.Sub, write.value, c.init.value)
	sum, sumFits := program.Apply(program.Add, *c.side(delta), delta)
	extreme, extremeFits := program.Apply(program.Add, c.init.value, sum)
	if max(fits, sumFits, extremeFits) != program.OK || delta == 0 || !x.program.Cells[s.cell].Domain.Contains(extreme) {
		x.breach(commuting, s.cell)
	}
	view := x.view(t)
	for r := c.reads; r != nil; r = r.older {
		if !r.dead && !view.has(r) {
			x.breach(commuting, s.cell)
		}
	}
	x.options = append(x.options, option{kind: addEvent, thread: t.id, value: delta, next: t.role.following(write)})
}

// checkWaitsForAll makes sure that the load of t would idle if it missed an addition.
func (x *explorer) checkWaitsForAll(t *thread) {
	view, c := x.view(t), &x.cells[t.state.cell]
	var missed cell
	for add := c.adds; add != nil; add = add.older {
		if !add.dead && !view.has(add) {
			*missed.side(add.value) += add.value
		}
	}
	if missed.up > maxPartialSums || missed.down < -maxPartialSums || missed.up != 0 && missed.down != 0 {
		x.breach(commuting, t.state.cell)
	}
	for amount := missed.down; amount <= missed.up; amount++ {
		if amount != 0 && x.afterValue(t, c.total()-amount) != nil {
			x.breach(commuting, t.state.cell)
		}
	}
}

func (x *explorer) linkCounter(e *event) {
	c := &x.cells[e.cell]
	if e.kind == addEvent {
		e.older, c.adds = c.adds, e
		return
	}
	e.source, e.older, c.reads = c.adds, c.reads, e
	for add := c.adds; add != nil; add = add.older {
		if !add.dead {
			x.learn(e, add, 0)
		}
	}
}
