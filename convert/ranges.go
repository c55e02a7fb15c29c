package convert

import (
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// A value that leaves its range blocks in .rmm and is a violation in .tso, so an "assume" must come
// first. This file follows the ranges of registers along straight code, to leave out those that
// cannot fail. Knowing less costs only a needless "assume".

// facts narrow the domains of registers; the latest one for a register counts. They are never changed
// in place, so branches can share them.
type facts []fact

type fact struct {
	register string
	values   program.Domain
}

// mostFacts keeps the cost of each statement constant.
const mostFacts = 16

func (f facts) with(register string, values program.Domain) facts {
	return append(slices.Clone(f[max(len(f)-mostFacts, 0):]), fact{register, values})
}

func intersect(a, b program.Domain) program.Domain {
	return program.Domain{Lo: max(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
}

// bounds encloses the values of a number. They may be empty in code that cannot be reached.
func (g *group) bounds(e ast.Expr, known facts) program.Domain {
	switch e := e.(type) {
	case *ast.Number:
		return program.Domain{Lo: e.Value, Hi: e.Value}
	case *ast.Name:
		for _, f := range slices.Backward(known) {
			if f.register == e.Text {
				return f.values
			}
		}
		return g.registers[e.Text]
	case *ast.Unary:
		return program.Domain{}.Enclose(program.Sub, g.bounds(e.X, known))
	case *ast.Binary:
		switch e.Op {
		case "+":
			return g.bounds(e.X, known).Enclose(program.Add, g.bounds(e.Y, known))
		case "-":
			return g.bounds(e.X, known).Enclose(program.Sub, g.bounds(e.Y, known))
		}
	}
	return program.Integers
}

// learn notes that cond has the given outcome.
func (c *converter) learn(cond ast.Expr, holds bool) {
	switch e := cond.(type) {
	case *ast.Unary:
		c.learn(e.X, !holds)
	case *ast.Logical:
		if e.All == holds {
			for _, operand := range e.Operands {
				c.learn(operand, holds)
			}
		}
	case *ast.Binary:
		// Each comparison allows its left side to be below, equal to or above its right side.
		op := string(e.Op)
		below, equal, above := op[0] == '<' || op == "!=", op != "!=" && len(op) == 2, op[0] == '>' || op == "!="
		c.narrow(e.X, e.Y, below == holds, equal == holds, above == holds)
		c.narrow(e.Y, e.X, above == holds, equal == holds, below == holds)
	}
}

func (c *converter) narrow(x, y ast.Expr, below, equal, above bool) {
	register, ok := x.(*ast.Name)
	if !ok {
		return
	}
	values, other := c.group.bounds(x, c.known), c.group.bounds(y, c.known)
	if !above {
		values.Hi = min(values.Hi, other.Hi)
	}
	if !below {
		values.Lo = max(values.Lo, other.Lo)
	}
	switch single := other.Lo == other.Hi; {
	case equal || values.Lo >= values.Hi:
	case values.Hi == other.Hi && (single || !above):
		values.Hi--
	case values.Lo == other.Lo && (single || !below):
		values.Lo++
	}
	c.known = c.known.with(register.Text, values)
}

// keepWithin writes an "assume" if e may lie outside domain.
func (c *converter) keepWithin(e ast.Expr, domain program.Domain) {
	test := rangeTest(c.expression(e), c.group.bounds(e, c.known), domain)
	if test == "" {
		return
	}
	c.statementLine("assume " + test)
	if register, ok := e.(*ast.Name); ok {
		c.known = c.known.with(register.Text, intersect(c.group.bounds(e, c.known), domain))
	}
}

// rangeTest spells the condition that a term with the given values lies in domain. It is empty if
// that always holds.
func rangeTest(term string, values, domain program.Domain) string {
	var tests []string
	if values.Lo < domain.Lo {
		tests = append(tests, term+" >= "+number(domain.Lo))
	}
	if values.Hi > domain.Hi {
		tests = append(tests, term+" <= "+number(domain.Hi))
	}
	return strings.Join(tests, " && ")
}

// assigned notes that a register has taken one of the given values.
func (c *converter) assigned(register string, values program.Domain) {
	c.known = c.known.with(register, intersect(values, c.group.registers[register]))
}
