package causal

import (
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
)

// This file bounds what one process reads in a cell more tightly than the cell itself is bounded. Under
// every model, a load yields what its process last read or stored there, or else a store of another
// process. So the only consumer of a queue that has found it not empty will find it so again.
//
// That holds for any process. It is worked out for the keeper of a cell: the only one that may lower it.

// maxKept bounds the cells that are followed for one process.
const maxKept = 32

// keeping is what is known about a cell that has a keeper.
type keeping struct {
	keeper  *process
	initial extent
	foreign extent         // of the stores of the other processes
	views   map[int]extent // of the next load of the keeper, by cut point
}

// findKeepers expects the cells to have their initial extents.
func (in *invariants) findKeepers() {
	lowering, last := make([]int, len(in.cells)), make([]*process, len(in.cells))
	for _, p := range in.processes {
		for _, s := range p.stores {
			a := s.accesses[len(s.accesses)-1]
			in.meter.Spend(stepWork + a.last - a.first)
			if before := latest(s.accesses[:len(s.accesses)-1], a.location); before != nil && linear.Implies(s.guard, a.value.Minus(before.value)) {
				continue
			}
			for cell := a.first; cell <= a.last; cell++ {
				if last[cell] != p {
					lowering[cell], last[cell] = lowering[cell]+p.copies, p
				}
			}
		}
	}
	in.keepings, in.kept = make([]*keeping, len(in.cells)), map[*process][]int{}
	for cell, p := range last {
		if lowering[cell] == 1 && len(in.kept[p]) < maxKept {
			in.keepings[cell] = &keeping{keeper: p, initial: in.cells[cell], foreign: nothing(), views: map[int]extent{}}
			in.kept[p] = append(in.kept[p], cell)
		}
	}
}

// view widens x to what the keeper of a cell may load there after the first n accesses of s.
func (in *invariants) view(x extent, s *step, n, cell int) extent {
	k := in.keepings[cell]
	x = x.with(k.foreign)
	for _, a := range slices.Backward(s.accesses[:n]) {
		switch {
		case a.known() && a.first == cell:
			return in.widened(x, s.guard, a.value)
		case a.write && a.first <= cell && cell <= a.last:
			return x.with(in.cells[cell])
		}
	}
	if s.from == entry {
		return x.with(k.initial)
	}
	return x.with(k.views[s.from])
}

// confineViews returns the cases in which the load with the given index yields what its keeper may see.
func (in *invariants) confineViews(cases []*step, index int) (narrow []*step) {
	for _, s := range cases {
		a := s.accesses[index]
		narrow = append(narrow, in.confine([]*step{s}, a.value, in.view(nothing(), s, index, a.first))...)
	}
	return narrow
}

// carryViews widens the views of p at the end of s.
func (in *invariants) carryViews(p *process, s *step) {
	for _, cell := range in.kept[p] {
		views := in.keepings[cell].views
		x, reached := views[s.to]
		if !reached {
			x = nothing()
		}
		in.grow(&x, in.view(x, s, len(s.accesses), cell))
		views[s.to] = x
	}
}
