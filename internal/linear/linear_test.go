package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func form(constant int64, coeffs ...int64) Form {
	f := Constant(constant)
	for v, coeff := range coeffs {
		f = f.Plus(Of(Var(v)).Times(coeff))
	}
	return f
}

// Each system confines its three variables to a box, so trying every point decides it.
func TestRefuteAgreesWithEnumeration(t *testing.T) {
	const side = 4
	random := rand.New(rand.NewPCG(1, 2))
	small := func() int64 { return random.Int64N(7) - 3 }
	var unsolvable, refuted int
	for range 3000 {
		var system []Form
		for v := range Var(3) {
			system = append(system, Of(v), Constant(side-1).Minus(Of(v)))
		}
		for range 1 + random.IntN(4) {
			system = append(system, form(2*small(), small(), small(), small()))
		}
		solvable := false
		for point := range int64(side * side * side) {
			at := func(v Var) (Form, bool) { return Constant(point >> (2 * v) % side), true }
			solvable = solvable || !slices.ContainsFunc(system, func(f Form) bool { return f.Substitute(at).Const < 0 })
		}
		switch proved := Refute(nil, system...); {
		case proved && solvable:
			t.Fatalf("refuted the solvable %v", system)
		case proved:
			refuted++
			fallthrough
		case !solvable:
			unsolvable++
		}
	}
	if refuted < unsolvable*9/10 || refuted == 0 {
		t.Errorf("refuted only %d of %d unsolvable systems", refuted, unsolvable)
	}
}

func TestRoundsOverTheIntegers(t *testing.T) {
	if !Implies([]Form{form(-1, 2)}, form(-1, 1)) {
		t.Error("2x >= 1 should imply x >= 1")
	}
}

func TestOverflowProvesNothing(t *testing.T) {
	wrapped := Constant(math.MaxInt64).Offset(2)
	if !wrapped.Lost || wrapped.Equal(wrapped) || Refute(nil, wrapped) || Implies(nil, wrapped) {
		t.Errorf("%v is taken for a number", wrapped)
	}
}

func TestConfirmRejectsFaultyDerivations(t *testing.T) {
	premise := func(f Form) *row { return &row{premise: &f} }
	positive, negative := premise(form(-1, 1)), premise(form(-1, -1))
	sum := func(a, b int64, x, y *row) *row { return &row{parents: [2]*row{x, y}, weights: [2]int64{a, b}} }
	if !confirm(sum(1, 1, positive, negative)) {
		t.Error("x >= 1 and x <= -1 are not found absurd")
	}
	uneven := premise(form(-1, 1))
	uneven.divisor = 2
	for name, faulty := range map[string]*row{
		"a variable remains": sum(2, 1, positive, negative),
		"negative weight":    sum(1, -1, positive, premise(form(0, 1))),
		"uneven division":    uneven,
		"no contradiction":   sum(1, 1, positive, premise(form(1, -1))),
	} {
		if confirm(faulty) {
			t.Errorf("%s: confirmed", name)
		}
	}
}
