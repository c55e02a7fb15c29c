package program_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/dualtso/dualtso/program"
)

func TestArithmeticIsExactOrOverflows(t *testing.T) {
	values := []program.Value{0, math.MinInt64}
	for _, v := range []program.Value{1, 2, 3, 7, 1 << 31, 3037000499, 3037000500, 1 << 32, 1 << 62, math.MaxInt64 - 1, math.MaxInt64} {
		values = append(values, v, -v)
	}
	// Div and Mod of math/big are Euclidean too.
	for op, exact := range map[program.Operator]func(z, a, b *big.Int) *big.Int{
		program.Add: (*big.Int).Add, program.Sub: (*big.Int).Sub, program.Mul: (*big.Int).Mul,
		program.Div: (*big.Int).Div, program.Mod: (*big.Int).Mod,
		program.BitAnd: (*big.Int).And, program.BitOr: (*big.Int).Or, program.BitXor: (*big.Int).Xor,
	} {
		for _, a := range values {
			for _, b := range values {
				got, status := program.Apply(op, a, b)
				if b == 0 && (op == program.Div || op == program.Mod) {
					if status != program.DivisionByZero {
						t.Errorf("operator %d on %d and 0 has status %d", op, a, status)
					}
					continue
				}
				want := exact(new(big.Int), big.NewInt(a), big.NewInt(b))
				// Giving up on the one product whose magnitude does not fit claims nothing wrong.
				mayGiveUp := !want.IsInt64() || op == program.Mul && want.Int64() == math.MinInt64
				if !(status == program.OK && want.IsInt64() && got == want.Int64() || status == program.Overflow && mayGiveUp) {
					t.Errorf("operator %d on %d and %d gives %d with status %d, want %v", op, a, b, got, status, want)
				}
			}
		}
	}
}

func number(v program.Value) *program.Expr { return &program.Expr{Op: program.Const, Value: v} }

func apply(op program.Operator, args ...*program.Expr) *program.Expr {
	return &program.Expr{Op: op, Args: args}
}

func TestEval(t *testing.T) {
	fails := apply(program.Div, number(1), number(0))
	element := func(index program.Value) *program.Expr {
		return &program.Expr{Op: program.Register, Ref: program.Ref{Base: 1, Len: 2, Index: number(index)}}
	}
	for name, c := range map[string]struct {
		expr   *program.Expr
		value  program.Value
		status program.Status
	}{
		"and stops at false":    {apply(program.And, number(1), number(0), fails), 0, program.OK},
		"and goes on":           {apply(program.And, number(1), fails), 0, program.DivisionByZero},
		"or stops at true":      {apply(program.Or, number(0), number(5), fails), 1, program.OK},
		"count":                 {apply(program.Count, number(2), number(0), number(1)), 2, program.OK},
		"negated least integer": {apply(program.Neg, number(math.MinInt64)), 0, program.Overflow},
		"element":               {element(1), 30, program.OK},
		"past the array":        {apply(program.Not, element(2)), 2, program.BadIndex},
		"before the array":      {element(-1), -1, program.BadIndex},
	} {
		env := program.Env{Regs: []program.Value{10, 20, 30, 40}}
		if value, status := env.Eval(c.expr); value != c.value || status != c.status {
			t.Errorf("%s: got %d with status %d, want %d with %d", name, value, status, c.value, c.status)
		}
	}
}
