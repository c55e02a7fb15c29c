package compile

import (
	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

type valueType uint8

const (
	noValue valueType = iota // the result of a procedure that returns nothing
	integer
	boolean
)

func (t valueType) String() string { return [...]string{"nothing", "a number", "true or false"}[t] }

func (t valueType) domain() program.Domain {
	if t == boolean {
		return program.Domain{Hi: 1, Bool: true}
	}
	return program.Integers
}

func typeOf(domain program.Domain) valueType {
	if domain.Bool {
		return boolean
	}
	return integer
}

// value is what remains of an expression once its loads and calls have been emitted.
type value struct {
	*program.Expr
	typ valueType
}

func literal(v program.Value, pos ast.Pos) *program.Expr {
	return &program.Expr{Op: program.Const, Value: v, Pos: pos}
}

func truthValue(holds bool, pos ast.Pos) value {
	if holds {
		return value{literal(1, pos), boolean}
	}
	return value{literal(0, pos), boolean}
}

// apply builds a binary operation. It folds constants, unless that fails: the failure belongs to
// the run that gets there, if any does.
func apply(op program.Operator, x, y *program.Expr, pos ast.Pos) *program.Expr {
	if x.Op == program.Const && y.Op == program.Const {
		if v, status := program.Apply(op, x.Value, y.Value); status == program.OK {
			return literal(v, pos)
		}
	}
	return &program.Expr{Op: op, Args: []*program.Expr{x, y}, Pos: pos}
}

func not(x *program.Expr, pos ast.Pos) *program.Expr {
	switch x.Op {
	case program.Const:
		return truthValue(x.Value == 0, pos).Expr
	case program.Not:
		return x.Args[0]
	}
	return &program.Expr{Op: program.Not, Args: []*program.Expr{x}, Pos: pos}
}

// decides reports whether operand is the constant that ends an And (all) or an Or.
func decides(all bool, operand *program.Expr) bool {
	return operand.Op == program.Const && (operand.Value != 0) != all
}

// junction builds a flat And (all) or Or. Operands before a deciding constant stay, because
// evaluating them may be a violation.
func junction(all bool, operands []*program.Expr, pos ast.Pos) *program.Expr {
	e := &program.Expr{Op: program.Or, Pos: pos}
	if all {
		e.Op = program.And
	}
	for _, operand := range operands {
		if operand.Op == e.Op {
			e.Args = append(e.Args, operand.Args...)
		} else if operand.Op != program.Const || decides(all, operand) {
			e.Args = append(e.Args, operand)
		}
		if decides(all, operand) {
			break
		}
	}
	switch len(e.Args) {
	case 0:
		return truthValue(all, pos).Expr
	case 1:
		return e.Args[0]
	}
	return e
}

func binaryOperator(op ast.Operator) program.Operator {
	switch op {
	case "+":
		return program.Add
	case "-":
		return program.Sub
	case "*":
		return program.Mul
	case "/":
		return program.Div
	case "%":
		return program.Mod
	case "&":
		return program.BitAnd
	case "|":
		return program.BitOr
	case "^":
		return program.BitXor
	case "==":
		return program.Eq
	case "!=":
		return program.Ne
	case "<":
		return program.Lt
	case "<=":
		return program.Le
	case ">":
		return program.Gt
	case ">=":
		return program.Ge
	}
	panic("compile: unknown operator " + op)
}
