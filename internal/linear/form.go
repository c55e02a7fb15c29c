// Package linear reasons about linear inequalities over the integers.
package linear

import (
	"math"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// Var names an integer unknown.
type Var int32

// Term is a multiple of a Var.
type Term struct {
	Var   Var
	Coeff int64
}

// Form is a sum of terms and a constant. As a constraint, it says that the sum is not negative.
// Forms are immutable.
type Form struct {
	Terms []Term // ordered by Var, none with a zero Coeff
	Const int64
	// Lost marks a form that outgrew 64 bits. It stands for an unknown value and constrains nothing.
	Lost bool
}

// Constant returns the form k.
func Constant(k int64) Form { return Form{Const: k} }

// Of returns the form v.
func Of(v Var) Form { return Form{Terms: []Term{{v, 1}}} }

// Fixed reports whether f is just its Const.
func (f Form) Fixed() bool { return len(f.Terms) == 0 && !f.Lost }

// Equal reports whether f and g certainly have the same value.
func (f Form) Equal(g Form) bool {
	return !f.Lost && !g.Lost && f.Const == g.Const && slices.Equal(f.Terms, g.Terms)
}

// Plus returns f + g.
func (f Form) Plus(g Form) Form { return combine(1, f, 1, g) }

// Minus returns f - g.
func (f Form) Minus(g Form) Form { return combine(1, f, -1, g) }

// Times returns k * f.
func (f Form) Times(k int64) Form { return combine(k, f, 0, Form{}) }

// Offset returns f + k.
func (f Form) Offset(k int64) Form {
	f.Const = weigh(1, f.Const, 1, k, &f.Lost)
	return f
}

// Negated returns the constraint that holds exactly where f does not.
func (f Form) Negated() Form { return f.Times(-1).Offset(-1) }

// Slope returns f without its constant.
func (f Form) Slope() Form { return Form{Terms: f.Terms, Lost: f.Lost} }

// Only reports whether f is known and mentions only variables that pass the test.
func (f Form) Only(test func(Var) bool) bool {
	return !f.Lost && !slices.ContainsFunc(f.Terms, func(t Term) bool { return !test(t.Var) })
}

// Substitute replaces, all at once, each variable for which value has a form.
func (f Form) Substitute(value func(Var) (Form, bool)) Form {
	result := f
	for _, t := range f.Terms {
		if g, ok := value(t.Var); ok {
			result = combine(1, result, t.Coeff, g.Minus(Of(t.Var)))
		}
	}
	return result
}

func (f Form) coeff(v Var) int64 {
	for _, t := range f.Terms {
		if t.Var == v {
			return t.Coeff
		}
	}
	return 0
}

// combine returns a*f + b*g.
func combine(a int64, f Form, b int64, g Form) Form {
	sum := Form{Lost: f.Lost || g.Lost, Terms: make([]Term, 0, len(f.Terms)+len(g.Terms))}
	sum.Const = weigh(a, f.Const, b, g.Const, &sum.Lost)
	for left, right := f.Terms, g.Terms; len(left)+len(right) > 0; {
		var x, y Term
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].Var < right[0].Var:
			x, left = left[0], left[1:]
		case len(left) == 0 || right[0].Var < left[0].Var:
			x.Var, y, right = right[0].Var, right[0], right[1:]
		default:
			x, y, left, right = left[0], right[0], left[1:], right[1:]
		}
		if coeff := weigh(a, x.Coeff, b, y.Coeff, &sum.Lost); coeff != 0 {
			sum.Terms = append(sum.Terms, Term{x.Var, coeff})
		}
	}
	return sum
}

// weigh returns a*x + b*y, and sets *lost if that or its negation does not fit.
func weigh(a, x, b, y int64, lost *bool) int64 {
	left, leftStatus := program.Apply(program.Mul, a, x)
	right, rightStatus := program.Apply(program.Mul, b, y)
	sum, status := program.Apply(program.Add, left, right)
	if leftStatus != program.OK || rightStatus != program.OK || status != program.OK || sum == math.MinInt64 {
		*lost = true
		return 0
	}
	return sum
}
