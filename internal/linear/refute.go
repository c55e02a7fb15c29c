package linear

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// maxRows ends an elimination whose size squares with each variable.
const maxRows = 512

// row is a constraint with its derivation: a premise, or else the weighted sum of two rows. Either
// is then divided by divisor and rounded down, which is valid over the integers.
type row struct {
	Form
	premise *Form
	parents [2]*row
	weights [2]int64
	divisor int64
}

// Implies reports whether claim follows from known. A false answer means only that no proof was
// found.
func Implies(known []Form, claim Form) bool {
	if claim.Fixed() {
		return claim.Const >= 0
	}
	stronger := func(f Form) bool { return !f.Lost && f.Const <= claim.Const && slices.Equal(f.Terms, claim.Terms) }
	return !claim.Lost && (slices.ContainsFunc(known, stronger) || Refute(known, claim.Negated()))
}

// Refute reports whether no integers satisfy both known and claims. It looks only at those of known
// that share variables with the claims, directly or through others. A false answer means only that
// no proof was found; a true one has been checked in unbounded arithmetic.
//
// The search is Fourier-Motzkin elimination with rounding.
func Refute(known []Form, claims ...Form) bool {
	if slices.ContainsFunc(claims, func(f Form) bool { return f.Fixed() && f.Const < 0 }) {
		return true
	}
	var s system
	for _, f := range related(known, claims) {
		s.add(&row{Form: *f, premise: f})
	}
	for s.absurd == nil && len(s.rows) > 0 && len(s.rows) <= maxRows {
		s.eliminate(s.cheapest())
	}
	return s.absurd != nil && confirm(s.absurd)
}

func related(known, claims []Form) []*Form {
	var picked []*Form
	var vars []Var
	pick := func(f *Form) {
		picked = append(picked, f)
		for _, t := range f.Terms {
			if !slices.Contains(vars, t.Var) {
				vars = append(vars, t.Var)
			}
		}
	}
	for i := range claims {
		pick(&claims[i])
	}
	taken := make([]bool, len(known))
	for next := 0; next < len(vars); next++ {
		for i := range known {
			if !taken[i] && known[i].coeff(vars[next]) != 0 {
				taken[i] = true
				pick(&known[i])
			}
		}
	}
	return picked
}

type system struct {
	rows   []*row // no two with the same terms
	absurd *row
}

func (s *system) add(r *row) {
	if r.Lost {
		return
	}
	r.reduce()
	if len(r.Terms) == 0 {
		if r.Const < 0 {
			s.absurd = r
		}
		return
	}
	i := slices.IndexFunc(s.rows, func(other *row) bool { return slices.Equal(other.Terms, r.Terms) })
	if i < 0 {
		s.rows = append(s.rows, r)
	} else if r.Const < s.rows[i].Const {
		s.rows[i] = r
	}
}

func (r *row) reduce() {
	for _, t := range r.Terms {
		for rest := max(t.Coeff, -t.Coeff); rest != 0; {
			r.divisor, rest = rest, r.divisor%rest
		}
	}
	if r.divisor = max(r.divisor, 1); r.divisor == 1 {
		return
	}
	r.Terms = slices.Clone(r.Terms)
	for i := range r.Terms {
		r.Terms[i].Coeff /= r.divisor
	}
	r.Const, _ = program.Apply(program.Div, r.Const, r.divisor)
}

// cheapest returns a variable whose elimination adds few rows, or none.
func (s *system) cheapest() (best Var) {
	least := maxRows * maxRows
	for _, r := range s.rows {
		for _, t := range r.Terms {
			var above, below int
			for _, other := range s.rows {
				if c := other.coeff(t.Var); c > 0 {
					above++
				} else if c < 0 {
					below++
				}
			}
			growth := above*below - above - below
			if growth < 0 {
				return t.Var
			}
			if growth < least {
				best, least = t.Var, growth
			}
		}
	}
	return best
}

func (s *system) eliminate(v Var) {
	var above, below []*row
	s.rows = slices.DeleteFunc(s.rows, func(r *row) bool {
		c := r.coeff(v)
		if c > 0 {
			above = append(above, r)
		} else if c < 0 {
			below = append(below, r)
		}
		return c != 0
	})
	for _, x := range above {
		for _, y := range below {
			if s.absurd != nil || len(s.rows) > maxRows {
				return
			}
			a, b := -y.coeff(v), x.coeff(v)
			s.add(&row{Form: combine(a, x.Form, b, y.Form), parents: [2]*row{x, y}, weights: [2]int64{a, b}})
		}
	}
}
