package convert

import (
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// binding is how tightly an operator of .tso holds its operands.
type binding uint8

const (
	disjunction binding = iota
	conjunction
	comparison
	sum
	prefix
	primary
)

func bindingOf(e ast.Expr) binding {
	switch e := e.(type) {
	case *ast.Logical:
		if e.All {
			return conjunction
		}
		return disjunction
	case *ast.Binary:
		if e.Op == "+" || e.Op == "-" {
			return sum
		}
		return comparison
	case *ast.Unary:
		return prefix
	}
	return primary
}

func negation(cond ast.Expr) ast.Expr {
	switch e := cond.(type) {
	case *ast.Unary:
		return e.X
	case *ast.Binary:
		opposites := map[ast.Operator]ast.Operator{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
		return &ast.Binary{Op: opposites[e.Op], X: e.X, Y: e.Y}
	}
	return &ast.Unary{Op: "!", X: cond}
}

func (c *converter) expression(e ast.Expr) string {
	var b strings.Builder
	c.spell(&b, e, disjunction)
	return b.String()
}

// spell puts e in brackets if it binds less tightly than its place demands.
func (c *converter) spell(b *strings.Builder, e ast.Expr, least binding) {
	c.checkSize(b.Len())
	own := bindingOf(e)
	if own < least {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch e := e.(type) {
	case *ast.Name:
		b.WriteString(c.registers[e.Text])
	case *ast.Number:
		b.WriteString(number(e.Value))
	case *ast.Bool:
		b.WriteString(strconv.FormatBool(e.Value))
	case *ast.Unary:
		b.WriteString(string(e.Op))
		c.spell(b, e.X, primary)
	case *ast.Binary:
		c.spell(b, e.X, sum)
		b.WriteString(" " + string(e.Op) + " ")
		c.spell(b, e.Y, own+1)
	case *ast.Logical:
		for i, operand := range e.Operands {
			if i > 0 {
				b.WriteString([...]string{disjunction: " || ", conjunction: " && "}[own])
			}
			c.spell(b, operand, own)
		}
	}
}
