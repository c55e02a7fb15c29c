package compile

import (
	"fmt"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// place is a variable, or the part of an array that some indices select.
type place struct {
	name   string
	shared bool
	ref    program.Ref // of its first element
	dims   []int       // those not indexed yet
	domain program.Domain
	fixed  string // what it is, if it cannot be assigned
	owner  int    // in a property, the process whose local it is
}

func (p *place) typ() valueType { return typeOf(p.domain) }

// place evaluates the indices of e, but does not access it.
func (c *compiler) place(e ast.Expr) *place {
	switch e := e.(type) {
	case *ast.Name:
		sym := c.lookup(e)
		p, ok := sym.(*place)
		if !ok {
			c.fail(e.Start, fmt.Sprintf("'%s' is %s, not a variable", e.Text, sym.describe()), misuseHint(sym, e.Text))
		}
		c.checkVisible(p, e)
		return p
	case *ast.Index:
		return c.index(c.place(e.X), e)
	case *ast.Local:
		return c.localOf(e)
	}
	c.fail(e.Extent().Start, "expected a variable", "")
	return nil
}

func misuseHint(sym symbol, name string) string {
	switch sym.(type) {
	case *procSymbol:
		return "call it with " + name + "()"
	case *groupSymbol:
		return "a property can ask for " + name + "@label or " + name + ".variable"
	}
	return "to change it, copy it into a 'var'"
}

func (c *compiler) checkVisible(p *place, name *ast.Name) {
	switch c.context {
	case inConstant:
		c.fail(name.Start, fmt.Sprintf("'%s' is %s, but a constant is needed here", name.Text, p.describe()), "")
	case inNever:
		c.fail(name.Start, "'never' cannot mention the shared variable '"+name.Text+"'",
			"while stores are buffered, processes see different values; read it in a process and 'assert' there, or use 'final'")
	}
}

func (c *compiler) index(array *place, e *ast.Index) *place {
	pos := e.Index.Extent().Start
	if len(array.dims) == 0 {
		c.fail(pos, "'"+array.name+"' has no dimension for this index", "")
	}
	p := *c.pinBefore(array, e.Index)
	length, stride := p.dims[0], product(p.dims[1:])
	p.dims = p.dims[1:]
	i := c.typed(e.Index, integer)
	switch {
	case i.Op == program.Const && 0 <= i.Value && i.Value < program.Value(length):
		p.ref.Base += int(i.Value) * stride
	case c.context != inCode:
		c.fail(pos, fmt.Sprintf("in a property, an index of '%s' must be a constant in 0..%d", p.name, length-1),
			"range over the array with forall or exists")
	case p.ref.Index == nil && len(p.dims) == 0:
		p.ref.Len, p.ref.Index = length, i
	default:
		// A Ref checks only the combined offset, which a bad index need not push out of the array.
		i = c.hold(i)
		c.checkIndex(p.name, i, length, pos)
		offset := apply(program.Mul, i, literal(program.Value(stride), pos), pos)
		if p.ref.Index != nil {
			offset = apply(program.Add, p.ref.Index, offset, pos)
		}
		p.ref.Len, p.ref.Index = max(p.ref.Len, 1)+(length-1)*stride, offset
	}
	return &p
}

// checkIndex makes it a violation if i is outside an array of the given length.
func (c *compiler) checkIndex(array string, i *program.Expr, length int, pos ast.Pos) {
	inRange := junction(true, []*program.Expr{
		apply(program.Ge, i, literal(0, pos), pos), apply(program.Lt, i, literal(program.Value(length), pos), pos),
	}, pos)
	c.emit(program.Edge{Op: program.Assert, Expr: inRange, Pos: pos, Text: fmt.Sprintf("an index of %s is outside 0..%d", array, length-1)})
}

// reference is place for the argument of a ref parameter. Its index is checked now, as the procedure
// may never get to an access.
func (c *compiler) reference(e ast.Expr) *place {
	p := c.pin(c.place(e))
	if element, indexed := e.(*ast.Index); indexed && p.ref.Index != nil {
		c.checkIndex(p.name, p.ref.Index, p.ref.Len, element.Index.Extent().Start)
	}
	return p
}

// pin returns p with its index evaluated now.
func (c *compiler) pin(p *place) *place {
	if p.ref.Index == nil {
		return p
	}
	pinned := *p
	pinned.ref.Index = c.hold(p.ref.Index)
	return &pinned
}

// pinBefore pins p if evaluating one of later could change what it names.
func (c *compiler) pinBefore(p *place, later ...ast.Expr) *place {
	if p.ref.Index != nil && c.effects(later...) == calls {
		return c.pin(p)
	}
	return p
}

// scalar is place for a single variable or element.
func (c *compiler) scalar(e ast.Expr) *place {
	p := c.place(e)
	if len(p.dims) > 0 {
		c.fail(e.Extent().Start, "'"+p.name+"' is an array and needs an index", "to pass a whole array, declare the parameter with 'ref'")
	}
	return p
}

func (c *compiler) writable(e ast.Expr) *place {
	p := c.scalar(e)
	if p.fixed != "" {
		c.fail(e.Extent().Start, fmt.Sprintf("'%s' is %s and cannot be assigned", p.name, p.fixed), "copy it into a 'var'")
	}
	return p
}

// read returns the value of p, after a load if it is shared.
func (c *compiler) read(p *place, pos ast.Pos) value {
	e := &program.Expr{Op: program.Register, Ref: p.ref, Pos: pos}
	switch {
	case c.context != inCode && p.shared:
		e.Op = program.Memory
	case c.context != inCode:
		e.Op, e.Process = program.LocalOf, p.owner
	case p.shared:
		e.Ref = c.temp().ref
		c.emit(program.Edge{Op: program.Load, Reg: e.Ref, Cell: p.ref, Pos: pos})
	}
	return value{e, p.typ()}
}

func (c *compiler) write(p *place, v *program.Expr, pos ast.Pos) {
	if p.shared {
		c.refuseInSnapshot(pos, "a store")
		c.emit(program.Edge{Op: program.Store, Cell: p.ref, Expr: v, Pos: pos})
	} else {
		c.emit(program.Edge{Op: program.Assign, Reg: p.ref, Expr: v, Pos: pos})
	}
}
