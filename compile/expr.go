package compile

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// value emits the loads and calls of e, from left to right, and returns what is left to compute.
// The result reads registers, so it must be used, or held, before a call can change them.
func (c *compiler) value(e ast.Expr) value {
	pos := e.Extent().Start
	c.grow(1, pos)
	switch e := e.(type) {
	case *ast.Number:
		return value{literal(e.Value, pos), integer}
	case *ast.Bool:
		return truthValue(e.Value, pos)
	case *ast.Name:
		if sym, ok := c.lookup(e).(*constantSymbol); ok {
			c.uses.note(sym, e.Start)
			return value{literal(sym.value, pos), sym.typ}
		}
	case *ast.Unary:
		if e.Op == "!" {
			return value{not(c.typed(e.X, boolean), pos), boolean}
		}
		return value{apply(program.Sub, literal(0, pos), c.typed(e.X, integer), pos), integer}
	case *ast.Binary:
		return c.binary(e.Op, c.value(e.X), e.X, e.Y)
	case *ast.Logical:
		return c.logical(e, e.All, slices.Values(e.Operands))
	case *ast.Quantifier:
		return c.logical(e, e.All, c.cases(e))
	case *ast.Call:
		v := c.call(e)
		if v.typ == noValue {
			c.fail(pos, "'"+e.Name.Text+"' returns no value", "end it with 'return' and a value")
		}
		return v
	case *ast.At:
		return c.atLabel(e)
	case *ast.Any:
		c.fail(pos, "'any' cannot be part of an expression", "choose first: var x: 0..3 = any")
	}
	return c.read(c.scalar(e), pos)
}

func (c *compiler) typed(e ast.Expr, want valueType) *program.Expr {
	return c.check(c.value(e), want, e)
}

// check verifies the type of v, which is the value of e.
func (c *compiler) check(v value, want valueType, e ast.Expr) *program.Expr {
	switch {
	case v.typ == want:
	case want == boolean:
		c.fail(e.Extent().Start, "expected true or false, found a number", "write true or false, or compare the number, as in n != 0")
	default:
		c.fail(e.Extent().Start, "expected a number, found true or false", "a bool is not a number here; test it with 'if'")
	}
	return v.Expr
}

// constant evaluates e, which may not depend on any variable.
func (c *compiler) constant(e ast.Expr) value {
	outer := c.context
	c.context = inConstant
	v := c.value(e)
	c.context = outer
	if v.Op != program.Const {
		c.fail(e.Extent().Start, "this constant does not fit in 64 bits", "")
	}
	return v
}

func (c *compiler) constantInteger(e ast.Expr) program.Value {
	return c.check(c.constant(e), integer, e).Value
}

// binary finishes "left op right", where x is the value of left.
func (c *compiler) binary(op ast.Operator, x value, left, right ast.Expr) value {
	operator := binaryOperator(op)
	operands, result := integer, integer
	switch operator {
	case program.Eq, program.Ne:
		operands, result = x.typ, boolean
	case program.BitAnd, program.BitOr, program.BitXor:
		operands, result = x.typ, x.typ
	case program.Lt, program.Le, program.Gt, program.Ge:
		result = boolean
	}
	first := c.holdBefore(c.check(x, operands, left), right)
	second := c.typed(right, operands)
	divides := operator == program.Div || operator == program.Mod
	if divides && c.context != inCode && (second.Op != program.Const || second.Value == 0) {
		c.fail(right.Extent().Start, "this divisor must be a constant other than zero", "")
	}
	return value{apply(operator, first, second, left.Extent().Start), result}
}

// hold evaluates e now, and returns an expression that keeps that value until the statement ends.
func (c *compiler) hold(e *program.Expr) *program.Expr {
	isTemp := e.Op == program.Register && e.Ref.Index == nil && c.registers[e.Ref.Base].Name == ""
	if e.Op == program.Const || isTemp {
		return e
	}
	t := c.temp()
	c.write(t, e, e.Pos)
	return c.read(t, e.Pos).Expr
}

// holdBefore holds e if one of later makes a call. A call may change a local through a reference,
// or never return and so hide a violation in e. A load does neither.
func (c *compiler) holdBefore(e *program.Expr, later ...ast.Expr) *program.Expr {
	if e.Op != program.Const && c.effects(later...) == calls {
		return c.hold(e)
	}
	return e
}

// effect is an upper bound on what evaluating an expression emits.
type effect uint8

const (
	pure  effect = iota // nothing
	steps               // edges that change only temporaries and cannot block
	calls
)

func (c *compiler) effects(exprs ...ast.Expr) effect {
	most := pure
	for _, e := range exprs {
		if c.context == inCode && most < calls {
			most = max(most, c.effect(e))
		}
	}
	return most
}

func (c *compiler) effect(e ast.Expr) effect {
	c.lookAhead(e)
	switch e := e.(type) {
	case *ast.Any:
		return steps
	case *ast.Name:
		// Indexing an array of several dimensions emits checks.
		if p, ok := c.scope.find(e.Text).symbol.(*place); ok && (p.shared || len(p.dims) > 1 || p.ref.Index != nil) {
			return steps
		}
	case *ast.Unary:
		return c.effect(e.X)
	case *ast.Binary:
		return c.effects(e.X, e.Y)
	case *ast.Index:
		return c.effects(e.X, e.Index)
	case *ast.Logical:
		return c.effects(e.Operands...)
	case *ast.Quantifier:
		return c.effect(e.Body)
	case *ast.Call:
		return calls
	}
	return pure
}

// cases yields the body of q once for each value of its index, which is in scope meanwhile.
func (c *compiler) cases(q *ast.Quantifier) iter.Seq[ast.Expr] {
	return func(yield func(ast.Expr) bool) {
		lo, hi := c.constantInteger(q.Lo), c.constantInteger(q.Hi)
		index := &constantSymbol{value: lo, typ: integer}
		defer c.useScope(c.openScope())
		c.declare(q.Name, index)
		for index.value <= hi && yield(q.Body) && index.value < hi {
			index.value++
		}
	}
}

// logical evaluates e, which is the conjunction (all) or disjunction of operands.
func (c *compiler) logical(e ast.Expr, all bool, operands iter.Seq[ast.Expr]) value {
	pos := e.Extent().Start
	if c.effects(e) != pure {
		result, yes, no, end := c.temp(), c.newNode(), c.newNode(), c.newNode()
		c.branch(e, yes, no)
		for v, from := range [...]int{no, yes} {
			c.at = from
			c.write(result, literal(program.Value(v), pos), pos)
			c.join(end, pos)
		}
		return value{c.read(result, pos).Expr, boolean}
	}
	var parts []*program.Expr
	for operand := range operands {
		parts = append(parts, c.typed(operand, boolean))
		// Outside code a bad index is an error, so a guard such as "i == 0 ||" must shield the rest.
		if c.context != inCode && decides(all, parts[len(parts)-1]) {
			break
		}
	}
	return value{junction(all, parts, pos), boolean}
}

// branch goes to yes if cond holds and to no otherwise. One of the two may be nowhere, and then the
// process blocks instead. The caller must choose where to continue.
func (c *compiler) branch(cond ast.Expr, yes, no int) {
	pos := cond.Extent().Start
	c.grow(1, pos)
	defer func(live int) { c.liveTemps = live }(c.liveTemps)
	switch e := cond.(type) {
	case *ast.Any:
		choice := c.allocate(nil, "", nil, boolean.domain(), pos)
		c.assign(choice, e, pos)
		c.test(c.read(choice, pos).Expr, yes, no, pos)
		return
	case *ast.Unary:
		if e.Op == "!" {
			c.branch(e.X, no, yes)
			return
		}
	case *ast.Logical:
		if c.effect(e) != pure {
			c.shortCircuit(e.All, slices.Values(e.Operands), yes, no, pos)
			return
		}
	case *ast.Quantifier:
		if c.effect(e) != pure {
			c.shortCircuit(e.All, c.cases(e), yes, no, pos)
			return
		}
	}
	c.test(c.typed(cond, boolean), yes, no, pos)
}

func (c *compiler) shortCircuit(all bool, operands iter.Seq[ast.Expr], yes, no int, pos ast.Pos) {
	for operand := range operands {
		next := c.newNode()
		if all {
			c.branch(operand, next, no)
		} else {
			c.branch(operand, yes, next)
		}
		c.at = next
	}
	c.test(truthValue(all, pos).Expr, yes, no, pos)
}

// test is branch for a condition that has no effects left.
func (c *compiler) test(cond *program.Expr, yes, no int, pos ast.Pos) {
	if yes == nowhere {
		cond, yes, no = not(cond, pos), no, yes
	}
	switch constant := cond.Op == program.Const; {
	case constant && cond.Value != 0:
		c.jump(yes, pos)
	case constant && no != nowhere:
		c.jump(no, pos)
	default:
		c.connect(program.Edge{Op: program.Assume, Expr: cond, Pos: pos}, yes)
		if no != nowhere {
			c.connect(program.Edge{Op: program.Assume, Expr: not(cond, pos), Pos: pos}, no)
		}
	}
}

func (c *compiler) checkArguments(e *ast.Call, want int) {
	if len(e.Args) != want {
		c.fail(e.Start, fmt.Sprintf("'%s' takes %d argument(s), not %d", e.Name.Text, want, len(e.Args)), "")
	}
}
