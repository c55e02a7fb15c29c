package causal

import (
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// entry is where a process is before it starts.
const entry = -1

// step describes a path between two cut points of a process. It allows everything that the path can
// do under any memory model, since each load may yield any value. Steps are immutable.
//
// The variables of its forms are the registers before the step, then the cells as the process sees
// them before the step, and then the symbols: the values that the step loads, chooses or cannot
// compute.
type step struct {
	from, to int
	head     ast.Pos // of the earliest cut point that it leaves
	guard    []linear.Form
	updates  []update // at most one for each variable
	accesses []access // in program order
	next     linear.Var
	blocks   int
	waits    bool // all its instructions belong to a test of an await that has not succeeded
	// origin is set in a copy that holds only late in a run, or in one case of the argument.
	origin *step
}

// update gives a register, or the process's view of a cell, a new value.
type update struct {
	target linear.Var
	value  linear.Form
	pos    ast.Pos
}

// access is a load or a store.
type access struct {
	location
	write bool
	value linear.Form
	fresh bool // a load whose value is a symbol of its own
	block int  // the atomic block of the step that holds it, from 1; or 0
	pos   ast.Pos
	drift [directions]drift // of a store
}

// location is the cell with the given number, which lies in first..last.
type location struct {
	number      linear.Form
	first, last int
}

func (l location) known() bool { return l.first == l.last }

// same reports whether two locations certainly agree. Unless both are known, they must come from
// one step.
func (l location) same(other location) bool {
	if l.known() && other.known() {
		return l.first == other.first
	}
	return l.number.Equal(other.number)
}

// latest returns the last access to l, or nil if there is none or a later store may have hit l too.
func latest(accesses []access, l location) *access {
	for i := len(accesses) - 1; i >= 0; i-- {
		switch a := &accesses[i]; {
		case a.same(l):
			return a
		case a.write && a.first <= l.last && l.first <= a.last:
			return nil
		}
	}
	return nil
}

// idle reports whether a process that repeats s is only waiting.
func (s *step) idle() bool {
	return s.waits && !slices.ContainsFunc(s.accesses, func(a access) bool { return a.write })
}

func (s *step) update(v linear.Var) *update {
	for i := range s.updates {
		if s.updates[i].target == v {
			return &s.updates[i]
		}
	}
	return nil
}

// after returns the value of v after s, if s changes it.
func (s *step) after(v linear.Var) (linear.Form, bool) {
	if u := s.update(v); u != nil {
		return u.value, true
	}
	return linear.Form{}, false
}

// set records an update. It leaves the slice that s shares with other steps alone.
func (s *step) set(u update) {
	s.updates = slices.DeleteFunc(slices.Clone(s.updates), func(old update) bool { return old.target == u.target })
	if !u.value.Equal(linear.Of(u.target)) {
		s.updates = append(s.updates, u)
	}
}

func (s *step) symbol() linear.Form {
	s.next++
	return linear.Of(s.next - 1)
}

func vacuous(c linear.Form) bool { return c.Lost || c.Fixed() && c.Const >= 0 }

// note adds constraints to the guard.
func (s *step) note(constraints ...linear.Form) {
	for _, c := range constraints {
		if !vacuous(c) && !slices.ContainsFunc(s.guard, c.Equal) {
			s.guard = append(slices.Clip(s.guard), c)
		}
	}
}

// where returns s restricted to the constraints, or nil if that is impossible.
func (s *step) where(constraints ...linear.Form) *step {
	if linear.Refute(s.guard, constraints...) {
		return nil
	}
	narrow := *s
	narrow.note(constraints...)
	return &narrow
}

// within returns the constraints that keep value in d.
func within(value linear.Form, d program.Domain) (constraints []linear.Form) {
	if d.Lo != program.Integers.Lo {
		constraints = append(constraints, value.Minus(linear.Constant(d.Lo)))
	}
	if d.Hi != program.Integers.Hi {
		constraints = append(constraints, linear.Constant(d.Hi).Minus(value))
	}
	return constraints
}

// rewritten returns s with a substitution applied to all its forms.
func (s *step) rewritten(value func(linear.Var) (linear.Form, bool)) *step {
	r := *s
	r.guard, r.updates, r.accesses = slices.Clone(s.guard), slices.Clone(s.updates), slices.Clone(s.accesses)
	for i, c := range r.guard {
		r.guard[i] = c.Substitute(value)
	}
	r.guard = slices.DeleteFunc(r.guard, vacuous)
	for i := range r.updates {
		r.updates[i].value = r.updates[i].value.Substitute(value)
	}
	for i := range r.accesses {
		a := &r.accesses[i]
		a.number, a.value = a.number.Substitute(value), a.value.Substitute(value)
	}
	return &r
}

// then returns the step that makes s and then second, or nil if second cannot follow s.
func (p *process) then(s, second *step) *step {
	size := len(s.guard) + len(second.guard)
	p.meter.Spend(stepWork + size*size)
	shift := s.next - p.firstSymbol
	second = second.rewritten(func(v linear.Var) (linear.Form, bool) {
		if v >= p.firstSymbol {
			return linear.Of(v + shift), true
		}
		return s.after(v)
	})
	both := s.where(second.guard...)
	if both == nil {
		return nil
	}
	both.to, both.next, both.blocks, both.waits = second.to, second.next+shift, s.blocks+second.blocks, s.waits && second.waits
	both.head = min(s.head, second.head)
	for _, u := range second.updates {
		both.set(u)
	}
	for i := range second.accesses {
		if second.accesses[i].block != 0 {
			second.accesses[i].block += s.blocks
		}
	}
	both.accesses = slices.Concat(s.accesses, second.accesses)
	return both
}
