package causal

import (
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// This file runs expressions on linear forms. A condition splits the path into cases, so each
// function reports to a continuation, once for each case. What is not linear becomes a symbol.

// maxForks bounds the splits that conditions cause after one cut point. Later conditions that would
// need one are taken to go either way.
const maxForks = 1 << 11

// require goes on if the constraints can hold.
func (w *walker) require(at path, constraints []linear.Form, done func(path)) {
	w.meter.Spend(len(constraints) * (10 + len(at.guard)))
	if s := at.where(constraints...); s != nil {
		at.step = *s
		done(at)
	}
}

// fork reports whether the path may split into that many more cases.
func (w *walker) fork(cases int) bool {
	w.meter.Spend(stepWork)
	w.forks -= cases
	return w.forks >= 0
}

// assume goes on in cases that cover all states in which e has the wanted truth value.
func (w *walker) assume(at path, e *program.Expr, want bool, done func(path)) {
	switch e.Op {
	case program.Not:
		w.assume(at, e.Args[0], !want, done)
	case program.And, program.Or:
		if (e.Op == program.And) == want {
			w.assumeAll(at, e.Args, want, done)
		} else if !w.fork(len(e.Args) - 1) {
			done(at)
		} else {
			for _, arg := range e.Args {
				w.assume(at, arg, want, done)
			}
		}
	case program.Eq, program.Ne, program.Lt, program.Le, program.Gt, program.Ge:
		w.operands(at, e, func(at path, a, b linear.Form) { w.compare(at, e.Op, a.Minus(b), want, done) })
	default:
		w.evaluate(at, e, func(at path, v linear.Form) { w.compare(at, program.Ne, v, want, done) })
	}
}

func (w *walker) assumeAll(at path, args []*program.Expr, want bool, done func(path)) {
	if len(args) == 0 {
		done(at)
		return
	}
	w.assume(at, args[0], want, func(at path) { w.assumeAll(at, args[1:], want, done) })
}

// compare assumes that "difference op 0" has the wanted truth value.
func (w *walker) compare(at path, op program.Operator, difference linear.Form, want bool, done func(path)) {
	atLeast, atMost := difference, difference.Times(-1)
	var holds linear.Form
	switch op {
	case program.Ge:
		holds = atLeast
	case program.Le:
		holds = atMost
	case program.Lt:
		holds = atLeast.Negated()
	case program.Gt:
		holds = atMost.Negated()
	default:
		if (op == program.Eq) == want {
			w.require(at, []linear.Form{atLeast, atMost}, done)
		} else if !w.fork(1) {
			done(at)
		} else {
			w.require(at, []linear.Form{atLeast.Negated()}, done)
			w.require(at, []linear.Form{atMost.Negated()}, done)
		}
		return
	}
	if !want {
		holds = holds.Negated()
	}
	w.require(at, []linear.Form{holds}, done)
}

func (w *walker) operands(at path, e *program.Expr, done func(at path, a, b linear.Form)) {
	w.evaluate(at, e.Args[0], func(at path, a linear.Form) {
		w.evaluate(at, e.Args[1], func(at path, b linear.Form) { done(at, a, b) })
	})
}

func (w *walker) evaluate(at path, e *program.Expr, done func(path, linear.Form)) {
	switch e.Op {
	case program.Const:
		done(at, linear.Constant(e.Value))
	case program.Register:
		w.locate(at, e.Ref, func(at path, l location) {
			v, changed := at.after(linear.Var(l.first))
			switch {
			case !l.known() || w.untracked.Test(uint(l.first)):
				v = at.symbol()
			case !w.assigned.Test(uint(l.first)):
				v = linear.Constant(w.Init[l.first])
			case !changed:
				v = linear.Of(linear.Var(l.first))
			}
			at.note(within(v, w.Code.Registers[l.first].Domain)...)
			done(at, v)
		})
	case program.Neg:
		w.evaluate(at, e.Args[0], func(at path, v linear.Form) { done(at, v.Times(-1)) })
	case program.Not, program.And, program.Or, program.Eq, program.Ne, program.Lt, program.Le, program.Gt, program.Ge:
		if !w.fork(1) {
			v := at.symbol()
			done(at, v)
			return
		}
		w.assume(at, e, true, func(at path) { done(at, linear.Constant(1)) })
		w.assume(at, e, false, func(at path) { done(at, linear.Constant(0)) })
	default:
		w.operands(at, e, func(at path, a, b linear.Form) { w.calculate(at, e.Op, a, b, done) })
	}
}

func (w *walker) calculate(at path, op program.Operator, a, b linear.Form, done func(path, linear.Form)) {
	if a.Fixed() && b.Fixed() {
		if v, status := program.Apply(op, a.Const, b.Const); status == program.OK {
			done(at, linear.Constant(v))
			return
		}
	}
	bits, signs := program.Domain{Hi: 1}, program.Domain{Lo: -1, Hi: 1}
	if op == program.Mul && !a.Fixed() && (b.Fixed() || at.confines(b, signs)) {
		a, b = b, a
	}
	var v linear.Form
	switch {
	case op == program.Add:
		v = a.Plus(b)
	case op == program.Sub:
		v = a.Minus(b)
	case op == program.Mul && a.Fixed():
		v = b.Times(a.Const)
	case (op == program.Div || op == program.Mod) && b.Fixed() && b.Const != 0 && b.Const != program.Integers.Lo:
		if v = at.quotient(a, b.Const); op == program.Mod {
			v = a.Minus(v.Times(b.Const))
		}
	case op == program.Mul && at.confines(a, signs) && w.fork(2):
		w.eachValue(at, a, signs, func(at path, a linear.Form) { done(at, b.Times(a.Const)) })
		return
	case op != program.Div && op != program.Mod && at.confines(a, bits) && at.confines(b, bits) && w.fork(3):
		w.eachValue(at, a, bits, func(at path, a linear.Form) {
			w.eachValue(at, b, bits, func(at path, b linear.Form) { w.calculate(at, op, a, b, done) })
		})
		return
	default:
		v = at.symbol()
	}
	done(at, v)
}

// division names a quotient, so that two mentions of a[i % N] on one path are seen to agree.
type division struct {
	dividend, quotient linear.Form
	divisor            int64
}

func (at *path) quotient(dividend linear.Form, divisor int64) linear.Form {
	for _, d := range at.divisions {
		if d.divisor == divisor && d.dividend.Equal(dividend) {
			return d.quotient
		}
	}
	quotient := at.symbol()
	at.note(within(dividend.Minus(quotient.Times(divisor)), program.Domain{Hi: max(divisor, -divisor) - 1})...)
	at.divisions = append(slices.Clip(at.divisions), division{dividend, quotient, divisor})
	return quotient
}

// confines reports whether the guard keeps v in d.
func (s *step) confines(v linear.Form, d program.Domain) bool {
	return !slices.ContainsFunc(within(v, d), func(c linear.Form) bool { return !linear.Implies(s.guard, c) })
}

// eachValue has a case for each value of d that v may have.
func (w *walker) eachValue(at path, v linear.Form, d program.Domain, done func(path, linear.Form)) {
	for value := d.Lo; value <= d.Hi; value++ {
		w.require(at, within(v, program.Domain{Lo: value, Hi: value}), func(at path) { done(at, linear.Constant(value)) })
	}
}
