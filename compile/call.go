package compile

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

func (c *compiler) callStatement(e *ast.Call) {
	if v := c.call(e); v.typ != noValue {
		c.hold(v.Expr)
	}
}

// call evaluates e. A procedure hides the built-in of the same name; a variable does not.
func (c *compiler) call(e *ast.Call) value {
	name := e.Name.Text
	proc, isProc := c.globals.find(name).symbol.(*procSymbol)
	switch {
	case isProc:
		c.requireCode(e)
		return c.inline(proc, e)
	case name == "cas" || name == "xchg" || name == "fetch_add":
		c.requireCode(e)
		return c.readModifyWrite(e)
	case name == "min" || name == "max":
		return c.extremum(e)
	case name == "count":
		return c.count(e)
	}
	known := []string{"cas", "xchg", "fetch_add", "min", "max", "count"}
	for candidate, global := range c.globals.entries {
		if _, ok := global.symbol.(*procSymbol); ok {
			known = append(known, candidate)
		}
	}
	c.fail(e.Start, "unknown procedure '"+name+"'", suggest(name, slices.Values(known), "declare it with 'proc'"))
	return value{}
}

func (c *compiler) requireCode(e *ast.Call) {
	if c.context != inCode {
		c.fail(e.Start, "'"+e.Name.Text+"' cannot be called in a constant or a property", "")
	}
}

// readModifyWrite emits cas, xchg or fetch_add.
func (c *compiler) readModifyWrite(e *ast.Call) value {
	word, pos := e.Name.Text, e.Start
	if word == "cas" {
		c.checkArguments(e, 3)
	} else {
		c.checkArguments(e, 2)
	}
	cell := c.pinBefore(c.scalar(e.Args[0]), e.Args[1:]...)
	if !cell.shared {
		c.fail(e.Args[0].Extent().Start, fmt.Sprintf("'%s' needs a shared variable, and '%s' is local", word, cell.name),
			"to pass a shared variable to a procedure, declare the parameter with 'ref'")
	}
	if word == "fetch_add" {
		c.check(value{typ: cell.typ()}, integer, e.Args[0])
	}
	operand := c.holdBefore(c.typed(e.Args[1], cell.typ()), e.Args[2:]...)
	if word == "cas" {
		return c.compareAndSwap(e, cell, operand, c.typed(e.Args[2], cell.typ()))
	}
	var old value
	c.atomically(program.Lock, word, pos, func() {
		old = c.read(cell, pos)
		if word == "fetch_add" {
			operand = apply(program.Add, old.Expr, operand, pos)
		}
		c.write(cell, operand, pos)
	})
	return old
}

func (c *compiler) compareAndSwap(e *ast.Call, cell *place, expected, replacement *program.Expr) value {
	pos := e.Start
	if replacement.Op != program.Register || replacement.Ref.Index != nil {
		replacement = c.hold(replacement) // a violation in it counts even if the comparison fails
	}
	var result value
	lock := program.EdgeID{Node: c.at, Edge: len(c.nodes[c.at].Edges)}
	c.atomically(program.Lock, "cas", pos, func() {
		if e.Helping && c.atomic == 1 {
			c.nodes[lock.Node].Edges[lock.Edge].Helping = true
		}
		old := c.read(cell, pos).Expr
		result = value{old, boolean}
		c.emit(program.Edge{Op: program.Assign, Reg: old.Ref, Expr: apply(program.Eq, old, expected, pos), Pos: pos})
		swap, end := c.newNode(), c.newNode()
		c.test(result.Expr, swap, end, pos)
		c.at = swap
		c.write(cell, replacement, pos)
		c.join(end, pos)
	})
	return result
}

// extremum computes min or max of two or more numbers.
func (c *compiler) extremum(e *ast.Call) value {
	pos := e.Start
	if len(e.Args) < 2 {
		c.fail(pos, "'"+e.Name.Text+"' takes two or more numbers", "")
	}
	better := program.Lt
	if e.Name.Text == "max" {
		better = program.Gt
	}
	// Each operand appears three times below, so it must be a leaf.
	leaf := func(x *program.Expr) *program.Expr {
		if c.context == inCode {
			return c.hold(x)
		}
		if x.Args != nil {
			c.fail(pos, "in a property, '"+e.Name.Text+"' takes only two variables or constants", "compare the values instead")
		}
		return x
	}
	best := c.typed(e.Args[0], integer)
	for _, arg := range e.Args[1:] {
		c.grow(5, pos)
		x := leaf(best)
		y := leaf(c.typed(arg, integer))
		wins := apply(better, y, x, pos)
		best = apply(program.Add, apply(program.Mul, wins, y, pos), apply(program.Mul, not(wins, pos), x, pos), pos)
	}
	return value{best, integer}
}

// inline emits the body of proc in place of the call e.
func (c *compiler) inline(proc *procSymbol, e *ast.Call) value {
	decl := proc.decl
	c.checkArguments(e, len(decl.Params))
	if proc.inlining {
		c.fail(e.Start, "'"+decl.Name.Text+"' calls itself", "procedures cannot be recursive; use a loop")
	}
	if c.frame.depth == maxCallDepth {
		c.fail(e.Start, fmt.Sprintf("calls are nested more than %d levels deep", maxCallDepth), "")
	}
	callee := &frame{proc: decl, depth: c.frame.depth + 1, atomic: c.atomic, result: c.temp(), bare: c.newNode(), returned: c.newNode()}
	caller, callerScope, liveTemps := c.frame, c.scope, c.liveTemps
	args := c.arguments(decl, e)

	proc.inlining, c.prologue, c.point = true, false, nowhere
	c.frame, c.scope = callee, c.globals
	if decl.Result != nil {
		callee.typ = typeOf(c.domain(decl.Result))
	}
	c.scope = c.bind(decl, e, args)
	c.block(decl.Body)
	c.resolveGotos()
	c.join(callee.bare, e.Start)
	if callee.typ != noValue {
		c.emit(program.Edge{Op: program.Assert, Expr: literal(0, e.Start), Pos: decl.Body.End - 1,
			Text: decl.Name.Text + " ended without returning a value"})
	}
	c.join(callee.returned, e.Start)
	proc.inlining = false
	c.frame, c.scope, c.liveTemps = caller, callerScope, liveTemps
	return value{c.read(callee.result, e.Start).Expr, callee.typ}
}

// argument is a place for a ref parameter, and a value for any other.
type argument struct {
	place *place
	value value
}

func (c *compiler) arguments(decl *ast.Proc, e *ast.Call) []argument {
	lastCall := len(e.Args) - 1
	for lastCall > 0 && c.effect(e.Args[lastCall]) != calls {
		lastCall--
	}
	args := make([]argument, len(e.Args))
	for i, arg := range e.Args {
		if decl.Params[i].Ref {
			c.grow(1, e.Start)
			args[i].place = c.reference(arg)
			continue
		}
		args[i].value = c.value(arg)
		if i < lastCall {
			args[i].value.Expr = c.hold(args[i].value.Expr)
		}
	}
	return args
}

// bind returns the scope of the parameters. Those passed by value cannot be assigned, which lets a
// constant argument stay a constant.
func (c *compiler) bind(decl *ast.Proc, e *ast.Call, args []argument) *scope {
	c.openScope()
	for i, param := range decl.Params {
		if param.Ref {
			c.declare(param.Name, args[i].place)
			continue
		}
		v := args[i].value
		domain := v.typ.domain()
		if param.Type != nil {
			domain = c.domain(param.Type)
			c.check(v, typeOf(domain), e.Args[i])
		}
		if v.Op == program.Const && domain.Contains(v.Value) {
			c.declare(param.Name, &constantSymbol{value: v.Value, typ: v.typ})
			continue
		}
		variable := c.allocate(param.Name, param.Name.Text, nil, domain, param.Name.Start)
		variable.fixed = "a parameter"
		c.write(variable, v.Expr, e.Args[i].Extent().Start)
		c.declare(param.Name, variable)
	}
	return c.scope
}

func (c *compiler) returnStatement(s *ast.Return) {
	f := c.frame
	c.refuseLeavingAtomic(f.atomic, s.Start, "'return'")
	if s.Value == nil {
		c.leave(f.bare, s.Start)
		return
	}
	if f.proc == nil {
		c.fail(s.Start, "a process cannot return a value", "a bare 'return' ends it")
	}
	v := c.value(s.Value)
	if f.typ == noValue {
		f.typ = v.typ
	}
	result := c.check(v, f.typ, s.Value)
	if t := f.proc.Result; t != nil && t.Range != nil {
		inner := c.scope
		c.scope = c.globals
		checked := c.allocate(f.proc.Name, f.proc.Name.Text+"()", nil, c.domain(t), t.Start)
		c.scope = inner
		c.write(checked, result, s.Start)
		result = c.read(checked, s.Start).Expr
	}
	c.write(f.result, result, s.Start)
	c.leave(f.returned, s.Start)
}
