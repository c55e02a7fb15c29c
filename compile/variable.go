package compile

import (
	"fmt"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// allocation identifies the registers of a declaration. Procedures are not recursive, so all
// inlined copies of a declaration that agree on the rest can share them.
type allocation struct {
	decl   *ast.Name
	shape  string
	domain program.Domain
}

// allocate returns the registers of a local variable. With a nil decl and no name, it returns one
// scratch register for each domain.
func (c *compiler) allocate(decl *ast.Name, name string, dims []int, domain program.Domain, pos ast.Pos) *place {
	key := allocation{decl: decl, domain: domain}
	if dims != nil {
		key.shape = fmt.Sprint(dims)
	}
	base, ok := c.allocated[key]
	if !ok {
		base = len(c.registers)
		c.allocated[key] = base
		for _, name := range c.elementNames(name, dims, pos) {
			c.registers = append(c.registers, program.Variable{Name: name, Domain: domain, Pos: pos})
			c.init = append(c.init, defaultValue(domain))
		}
	}
	return &place{name: name, ref: program.Ref{Base: base}, dims: dims, domain: domain}
}

// temp returns a register that is free until the current statement ends.
func (c *compiler) temp() *place {
	if c.liveTemps == len(c.temps) {
		c.temps = append(c.temps, len(c.registers))
		c.registers = append(c.registers, program.Variable{Domain: program.Integers})
		c.init = append(c.init, 0)
	}
	c.liveTemps++
	return &place{ref: program.Ref{Base: c.temps[c.liveTemps-1]}, domain: program.Integers}
}

func defaultValue(domain program.Domain) program.Value {
	if domain.Contains(0) {
		return 0
	}
	return domain.Lo
}

// elementNames lists the elements of an array in memory order, or just the name of a scalar.
func (c *compiler) elementNames(name string, dims []int, pos ast.Pos) []string {
	names := []string{name}
	c.grow(1, pos)
	for _, length := range dims {
		c.grow(len(names)*length*(2+len(names[0])/64), pos) // each is a variable and a name
		longer := make([]string, 0, len(names)*length)
		for _, prefix := range names {
			for i := range length {
				longer = append(longer, element(prefix, program.Value(i)))
			}
		}
		names = longer
	}
	return names
}

func (c *compiler) dimensions(d ast.Declarator) []int {
	var dims []int
	elements := program.Value(1)
	for _, e := range d.Dims {
		length := c.constantInteger(e)
		if length < 1 {
			c.fail(e.Extent().Start, fmt.Sprintf("array '%s' has length %d", d.Name.Text, length), "an array needs at least one element")
		}
		if elements *= min(length, maxElements+1); elements > maxElements {
			c.fail(e.Extent().Start, fmt.Sprintf("array '%s' has more than %d elements", d.Name.Text, maxElements), "")
		}
		dims = append(dims, int(length))
	}
	return dims
}

func (c *compiler) domain(t *ast.Type) program.Domain {
	switch {
	case t.Bool:
		return boolean.domain()
	case t.Range == nil:
		return program.Integers
	}
	lo, hi := c.constantInteger(t.Range.Lo), c.constantInteger(t.Range.Hi)
	if lo > hi {
		c.fail(t.Range.Lo.Extent().Start, fmt.Sprintf("the domain from %d to %d is empty", lo, hi), "the lower bound comes first")
	}
	return program.Domain{Lo: lo, Hi: hi}
}

// run gives a number of consecutive elements one initial value, which is evaluated once.
type run struct {
	init     ast.Expr // nil for the default
	elements int
}

func (c *compiler) runs(init ast.Expr, dims []int) []run {
	list, ok := init.(*ast.List)
	if !ok {
		return []run{{init, product(dims)}}
	}
	if len(dims) == 0 {
		c.fail(list.Start, "only an array can start with a list of values", "give the variable a length, as in a[2]")
	}
	if len(list.Elements) != dims[0] {
		c.fail(list.Start, fmt.Sprintf("the list has %d value(s) for %d element(s)", len(list.Elements), dims[0]),
			"a single value without brackets sets every element")
	}
	var runs []run
	for _, e := range list.Elements {
		runs = append(runs, c.runs(e, dims[1:])...)
	}
	return runs
}

func product(dims []int) int {
	n := 1
	for _, length := range dims {
		n *= length
	}
	return n
}

// initialValues evaluates the runs of a declarator with evaluate, and finds its domain. The value
// of an "any" is nil.
func (c *compiler) initialValues(spec ast.VarSpec, runs []run, evaluate func(i int) value) (program.Domain, []*program.Expr) {
	domain, known := program.Integers, spec.Type != nil
	if known {
		domain = c.domain(spec.Type)
	}
	values := make([]*program.Expr, len(runs))
	for i, r := range runs {
		switch init := r.init.(type) {
		case nil:
			values[i] = literal(defaultValue(domain), spec.Names[0].Name.Start)
		case *ast.Any:
			if spec.Type == nil {
				c.fail(init.Start, "'any' needs a type to choose from", "as in x: 0..3 = any")
			}
		default:
			v := evaluate(i)
			if !known {
				domain, known = v.typ.domain(), true
			}
			values[i] = c.check(v, typeOf(domain), init)
		}
	}
	return domain, values
}

// sharedVariables adds cells, whose names end in suffix, and declares them in the current scope.
func (c *compiler) sharedVariables(decl *ast.Var, suffix string) {
	for _, spec := range decl.Specs {
		for _, d := range spec.Names {
			dims := c.dimensions(d)
			runs := c.runs(spec.Init, dims)
			domain, values := c.initialValues(spec, runs, func(i int) value { return c.constant(runs[i].init) })
			c.declare(d.Name, &place{name: d.Name.Text, shared: true, ref: program.Ref{Base: len(c.prog.Cells)}, dims: dims, domain: domain})
			names := c.elementNames(d.Name.Text+suffix, dims, d.Name.Start)
			for i, r := range runs {
				cell := program.Cell{Init: defaultValue(domain), AnyInit: values[i] == nil}
				if !cell.AnyInit {
					cell.Init = values[i].Value
					c.checkInitial(d.Name, cell.Init, domain)
				}
				for _, name := range names[:r.elements] {
					cell.Variable = program.Variable{Name: name, Domain: domain, Pos: d.Name.Start}
					c.prog.Cells = append(c.prog.Cells, cell)
				}
				names = names[r.elements:]
			}
		}
	}
}

func (c *compiler) checkInitial(name *ast.Name, v program.Value, domain program.Domain) {
	if !domain.Contains(v) {
		c.fail(name.Start, fmt.Sprintf("'%s' starts at %d, outside its domain from %d to %d", name.Text, v, domain.Lo, domain.Hi),
			"widen the domain or change the value")
	}
}

func (c *compiler) localVariables(decl *ast.Var) {
	for _, spec := range decl.Specs {
		for _, d := range spec.Names {
			c.localVariable(spec, d)
		}
	}
}

func (c *compiler) localVariable(spec ast.VarSpec, d ast.Declarator) {
	pos := d.Name.Start
	dims := c.dimensions(d)
	runs := c.runs(spec.Init, dims)
	lastCall := len(runs) - 1
	for lastCall > 0 && c.effect(runs[lastCall].init) != calls {
		lastCall--
	}
	domain, values := c.initialValues(spec, runs, func(i int) value {
		v := c.value(runs[i].init)
		if i < lastCall {
			v.Expr = c.hold(v.Expr)
		}
		return v
	})
	variable := c.allocate(d.Name, d.Name.Text, dims, domain, pos)
	c.declareLocal(d.Name, variable)

	// A declaration that runs once, before any other step, is part of the initial state. Nothing
	// can tell the order of the .rmm registers, so there an earlier "*" does not count as a step.
	preset := c.prologue && (c.at == 0 || c.prog.RangesBlock)
	reg := program.Ref{Base: variable.ref.Base}
	for i, v := range values {
		constant := v != nil && v.Op == program.Const
		if preset && constant {
			c.checkInitial(d.Name, v.Value, domain)
		}
		for range runs[i].elements {
			switch {
			case v == nil:
				c.emit(program.Edge{Op: program.Choose, Reg: reg, Pos: pos})
			case preset && constant:
				c.init[reg.Base] = v.Value
			default:
				c.emit(program.Edge{Op: program.Assign, Reg: reg, Expr: v, Pos: pos})
			}
			reg.Base++
		}
	}
}

// declareLocal refuses to hide a variable: a store that silently became local would hide bugs.
func (c *compiler) declareLocal(name *ast.Name, sym symbol) {
	earlier := c.scope.find(name.Text)
	if _, hides := earlier.symbol.(*place); hides {
		c.failRedeclared(name, earlier)
	}
	c.declare(name, sym)
	if variable, ok := sym.(*place); ok && c.frame.proc == nil {
		if _, repeated := c.locals[name.Text]; repeated {
			variable = nil
		}
		c.locals[name.Text] = variable
	}
}
