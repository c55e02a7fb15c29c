package causal

import (
	"slices"
	"sort"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// This file bounds each cell, and at each cut point the registers and the differences that the process
// tests. A cell's bounds cover its initial value and every value that is ever stored to it, so they
// hold for stale loads too.

const (
	// patience is how often a bound may move to a constant of the program before it must go to -1, 0,
	// 1 or infinity.
	patience = 8
	// maxSignCases bounds the cases into which variables that are never zero split a step.
	maxSignCases = 8
	// maxRelations bounds the forms over several registers that one cut point keeps track of.
	maxRelations = 8
)

// extent encloses the values of a variable.
type extent struct {
	program.Domain
	zero  bool // may be among them
	moves int
}

// nothing is the extent of a variable that has not had a value yet.
func nothing() extent {
	return extent{Domain: program.Domain{Lo: program.Integers.Hi, Hi: program.Integers.Lo}}
}

// with returns x enlarged to include other.
func (x extent) with(other extent) extent {
	return extent{hull(x.Domain, other.Domain), x.zero || other.zero, x.moves}
}

// gauge is a form over registers with its extent at a cut point.
type gauge struct {
	form linear.Form
	extent
}

// point is a cut point of a process.
type point struct{ process, node int }

type invariants struct {
	*prover
	constants []program.Value // ordered
	cells     []extent
	gauges    map[point][]gauge // for the points that are reached
	keepings  []*keeping        // by cell; nil if it has no keeper
	kept      map[*process][]int
	changed   bool
}

// applyInvariants adds to each step what holds whenever it starts.
func (v *prover) applyInvariants() {
	in := invariants{prover: v, constants: v.program.Landmarks(), gauges: map[point][]gauge{}, changed: true}
	for _, c := range v.program.Cells {
		if !c.AnyInit {
			c.Domain = program.Domain{Lo: c.Init, Hi: c.Init}
		}
		in.cells = append(in.cells, extent{Domain: c.Domain, zero: c.Domain.Contains(0)})
	}
	in.findKeepers()
	for in.changed {
		in.changed = false
		for _, p := range v.processes {
			for _, s := range in.strengthen(p, p.steps) {
				in.arrive(p, s)
			}
			for _, s := range in.strengthen(p, p.stores) {
				in.store(p, s)
			}
		}
	}
	for _, p := range v.processes {
		p.steps = in.strengthen(p, p.steps)
	}
}

// strengthen returns the cases of steps that the invariants allow.
func (in *invariants) strengthen(p *process, steps []*step) (allowed []*step) {
	for _, s := range steps {
		gauges, reached := in.gauges[point{p.number, s.from}]
		if s.from != entry && !reached {
			continue
		}
		cases := []*step{s}
		for _, g := range gauges {
			cases = in.confine(cases, g.form, g.extent)
		}
		for i, a := range s.accesses {
			// A load that is not fresh may see a store of its own block that is never committed.
			if !a.fresh {
				continue
			}
			all := nothing()
			for _, x := range in.cells[a.first : a.last+1] {
				all = all.with(x)
			}
			cases = in.confine(cases, a.value, all)
			if k := in.keepings[a.first]; k != nil && k.keeper == p && a.known() {
				cases = in.confineViews(cases, i)
			}
		}
		for _, c := range cases {
			allowed = append(allowed, c.narrowed())
		}
	}
	return allowed
}

func (in *invariants) confine(cases []*step, value linear.Form, x extent) (narrow []*step) {
	parts := []program.Domain{x.Domain}
	if !x.zero && x.Contains(0) && len(cases) < maxSignCases {
		parts = []program.Domain{{Lo: x.Lo, Hi: -1}, {Lo: 1, Hi: x.Hi}}
	}
	for _, s := range cases {
		for _, part := range parts {
			in.meter.Spend(stepWork + len(s.guard))
			if inside := s.where(within(value, part)...); inside != nil {
				narrow = append(narrow, inside)
			}
		}
	}
	return narrow
}

func (in *invariants) arrive(p *process, s *step) {
	gauges, reached := in.gauges[point{p.number, s.to}]
	if !reached {
		gauges = p.gaugesAt(s.to)
		in.gauges[point{p.number, s.to}], in.changed = gauges, true
	}
	for i := range gauges {
		g := &gauges[i]
		in.grow(&g.extent, in.widened(g.extent, s.guard, g.form.Substitute(s.after)))
	}
	in.carryViews(p, s)
}

// gaugesAt returns gauges that have not seen a value yet.
func (p *process) gaugesAt(node int) (gauges []gauge) {
	live := func(v linear.Var) bool { return p.live[node].Test(uint(v)) }
	for _, s := range p.steps {
		p.meter.Spend(len(s.guard))
		for _, c := range s.guard {
			known := func(g gauge) bool { return g.form.Equal(c.Slope()) || g.form.Equal(c.Slope().Times(-1)) }
			if len(c.Terms) > 1 && c.Only(live) && len(gauges) < maxRelations && !slices.ContainsFunc(gauges, known) {
				gauges = append(gauges, gauge{c.Slope(), nothing()})
			}
		}
	}
	for reg := range p.live[node].EachSet() {
		gauges = append(gauges, gauge{linear.Of(linear.Var(reg)), nothing()})
	}
	return gauges
}

func (in *invariants) store(p *process, s *step) {
	a := s.accesses[len(s.accesses)-1]
	// The elements of an array mostly agree.
	wider := map[extent]extent{}
	include := func(x *extent) {
		if _, known := wider[*x]; !known {
			wider[*x] = in.widened(*x, s.guard, a.value)
		}
		in.grow(x, wider[*x])
	}
	for cell := a.first; cell <= a.last; cell++ {
		include(&in.cells[cell])
		if k := in.keepings[cell]; k != nil && k.keeper != p {
			include(&k.foreign)
		}
	}
}

// grow replaces x by an extent that includes it.
func (in *invariants) grow(x *extent, wider extent) {
	if wider != *x {
		*x, in.changed = wider, true
		x.moves++
	}
}

// widened returns x enlarged to include every value that guard allows.
func (in *invariants) widened(x extent, guard []linear.Form, value linear.Form) extent {
	in.meter.Spend(4 * stepWork)
	marks := in.constants
	if x.moves >= patience {
		marks = []program.Value{-1, 0, 1}
	}
	above := func(bound program.Value) bool { return linear.Implies(guard, value.Minus(linear.Constant(bound))) }
	below := func(bound program.Value) bool { return linear.Implies(guard, linear.Constant(bound).Minus(value)) }
	if x.Lo != program.Integers.Lo && !above(x.Lo) {
		marks := slices.Concat([]program.Value{program.Integers.Lo}, marks)
		x.Lo = min(x.Lo, marks[sort.Search(len(marks)-1, func(i int) bool { return !above(marks[i+1]) })])
	}
	if x.Hi != program.Integers.Hi && !below(x.Hi) {
		marks := slices.Concat(marks, []program.Value{program.Integers.Hi})
		x.Hi = max(x.Hi, marks[sort.Search(len(marks)-1, func(i int) bool { return below(marks[i]) })])
	}
	x.zero = x.zero || !linear.Refute(guard, value, value.Times(-1))
	return x
}
