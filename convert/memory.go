package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// memory says which shared variable of the .tso text holds each cell.
type memory struct {
	globalNames, dataNames map[string]string
	variables              []*variable // in the order of their declarations
	globals                []*variable // for each position among the globals
	positions              map[string]int
	data                   map[datum]*variable
}

// datum is a name in the data section of one process.
type datum struct {
	name    string
	process int
}

// variable holds cells of one domain: consecutive globals that a pointer ranges over, or the data of
// one name in consecutive processes. With several cells it is an array.
type variable struct {
	name  string
	cells []program.Cell
	first int // the position, or the process, of the first cell
	// constants name the indices, where the elements would otherwise lose their names.
	constants []string
}

func (v *variable) domain() program.Domain { return v.cells[0].Domain }
func (v *variable) last() int              { return v.first + len(v.cells) - 1 }

// element spells the cell with the given position or process.
func (v *variable) element(at int) string {
	switch {
	case len(v.cells) == 1:
		return v.name
	case v.constants != nil:
		return v.name + "[" + v.constants[at-v.first] + "]"
	}
	return v.name + "[" + number(at-v.first) + "]"
}

// computed spells the cell whose position or process is sum plus offset.
func (v *variable) computed(sum string, offset program.Value) string {
	switch offset -= program.Value(v.first); {
	case len(v.cells) == 1:
		return v.name
	case offset < 0:
		sum += " - " + number(-offset)
	case offset > 0:
		sum += " + " + number(offset)
	}
	return v.name + "[" + sum + "]"
}

func (c *converter) layOutMemory() {
	c.layOutGlobals()
	c.data = map[datum]*variable{}
	cells, named := c.prog.Cells[len(c.globals):], map[string]bool{}
	for _, g := range c.groups {
		for process := g.First; process < g.First+g.Count; process++ {
			for _, spec := range specs(g.decl.Data) {
				name := declared(spec).Text
				v := c.data[datum{name, process - 1}]
				if v == nil || v.domain() != cells[0].Domain {
					v = &variable{name: c.dataNames[name], first: process}
					if named[name] {
						v.name = c.names.fresh(v.name + "_" + g.Name)
					}
					c.variables, named[name] = append(c.variables, v), true
				}
				v.cells, cells = append(v.cells, cells[0]), cells[1:]
				c.data[datum{name, process}] = v
			}
		}
	}
}

func (c *converter) layOutGlobals() {
	globals := c.globalSpecs()
	c.globals, c.positions = make([]*variable, len(globals)), map[string]int{}
	reach := make([]int, len(globals)) // the last position of any pointer that starts at each one
	for _, g := range c.groups {
		g.walkLocations(func(location ast.Expr) {
			if pointer, ok := location.(*ast.Pointer); ok {
				lo, hi := c.targets(g, pointer)
				reach[lo] = max(reach[lo], hi)
			}
		})
	}
	reached := -1
	for i, cell := range c.prog.Cells[:len(globals)] {
		if i <= reached && c.globals[i-1].domain() == cell.Domain {
			c.globals[i] = c.globals[i-1]
		} else {
			c.globals[i] = &variable{name: c.globalNames[cell.Name], first: i}
			c.variables = append(c.variables, c.globals[i])
		}
		c.globals[i].cells, c.positions[cell.Name] = append(c.globals[i].cells, cell), i
		reached = max(reached, reach[i])
	}
	for _, v := range c.variables {
		if len(v.cells) > 1 {
			c.nameArray(v)
		}
	}
}

// targets returns the positions that the domains of its registers allow a pointer. The compiler has
// made sure that there is one.
func (c *converter) targets(g *group, pointer *ast.Pointer) (lo, hi int) {
	values := g.bounds(pointer.Index, nil)
	return int(max(values.Lo, 0)), int(min(values.Hi, program.Value(len(c.globals)-1)))
}

// nameArray turns m0, m1, ... into m. Any other names live on as constants for the indices.
func (c *converter) nameArray(v *variable) {
	stem, numbered := strings.TrimRight(v.cells[0].Name, "0"), true
	for i, cell := range v.cells {
		numbered = numbered && cell.Name == stem+number(i)
		v.constants = append(v.constants, c.globalNames[cell.Name])
	}
	if !numbered {
		v.name = c.names.fresh("memory")
		return
	}
	if bare := strings.TrimSuffix(stem, "_"); bare != "" {
		stem = bare
	}
	v.name, v.constants = c.names.fresh(stem), nil
}

func (c *converter) declareMemory() {
	for _, v := range c.variables {
		values := make([]string, len(v.cells))
		for i, cell := range v.cells {
			c.commentsAt(cell.Pos)
			if v.constants != nil {
				c.statementLine("const " + v.constants[i] + " = " + number(i))
			}
			if values[i] = number(cell.Init); cell.AnyInit {
				values[i] = "any"
			}
		}
		name, value := v.name, values[0]
		if len(v.cells) > 1 {
			name += "[" + number(len(v.cells)) + "]"
		}
		if slices.ContainsFunc(values, func(other string) bool { return other != value }) {
			value = "[" + strings.Join(values, ", ") + "]"
		}
		c.statementLine("shared " + name + typeAndValue(v.domain(), value))
	}
}

// declareOthers gives a constant to each x[k] that names a copy of g itself: process k for the copies
// after it, and process k+1 for the rest.
func (c *converter) declareOthers(g *group) {
	g.walkLocations(func(location ast.Expr) {
		owned, ok := location.(*ast.Owned)
		if !ok || owned.Other == nil {
			return
		}
		k := int(owned.Other.Value)
		if k < g.First || k >= g.First+g.Count-1 || g.others[k] != "" {
			return
		}
		mirrored := fmt.Sprintf("%d - %s", 2*k+1, c.index)
		if g.Count == 2 {
			g.others[k] = c.names.fresh("other")
			c.statementLine("const " + g.others[k] + " = " + mirrored)
			return
		}
		g.others[k] = c.names.fresh("other" + number(k))
		c.remark(fmt.Sprintf("%d if %s > %d, else %d", k, c.index, k, k+1))
		c.statementLine(fmt.Sprintf("const %s = max(%d, min(%d, %s))", g.others[k], k, k+1, mirrored))
	})
}

// access calls use with the spelling and the domain of a location. A pointer is first kept within the
// globals, and if it spans several variables, there is one call for each, in the branches of an if.
func (c *converter) access(location ast.Expr, use func(cell string, domain program.Domain)) {
	switch e := location.(type) {
	case *ast.Name:
		v := c.globals[c.positions[e.Text]]
		use(v.element(c.positions[e.Text]), v.domain())
	case *ast.Owned:
		use(c.owned(e))
	case *ast.Pointer:
		c.follow(e, use)
	}
}

func (c *converter) owned(e *ast.Owned) (string, program.Domain) {
	g := c.group
	owner, varying := g.First, ""
	switch {
	case e.Other != nil:
		if owner = int(e.Other.Value); owner >= g.First {
			varying, owner = g.others[owner], owner+1
		}
	case g.indexed():
		varying = c.index
	}
	v := c.data[datum{e.Name.Text, owner}]
	if varying != "" {
		return v.computed(varying, 0), v.domain()
	}
	return v.element(owner), v.domain()
}

func (c *converter) follow(pointer *ast.Pointer, use func(string, program.Domain)) {
	c.keepWithin(pointer.Index, program.Domain{Hi: program.Value(len(c.globals) - 1)})
	lo, hi := c.targets(c.group, pointer)
	useElement := func(v *variable) {
		if lo == hi {
			use(v.element(lo), v.domain())
		} else {
			base, offset := splitOffset(pointer.Index)
			use(v.computed(c.expression(base), offset), v.domain())
		}
	}
	if c.globals[lo] == c.globals[hi] {
		useElement(c.globals[lo])
		return
	}
	before := c.known
	for at := lo; at <= hi; at = c.globals[at].last() + 1 {
		v := c.globals[at]
		switch test := "if " + c.expression(pointer.Index) + " <= " + number(v.last()); {
		case at == lo:
			c.open(test)
		case v != c.globals[hi]:
			c.reopen("else " + test)
		default:
			c.reopen("else")
		}
		c.known = before
		useElement(v)
	}
	c.close()
	c.known = nil
}

// splitOffset takes a small constant out of a sum, so that it can cancel the start of an array.
func splitOffset(e ast.Expr) (ast.Expr, program.Value) {
	const small = 1 << 32
	if sum, ok := e.(*ast.Binary); ok && sum.Op == "+" {
		if n, ok := sum.Y.(*ast.Number); ok && n.Value < small {
			return sum.X, n.Value
		}
		if n, ok := sum.X.(*ast.Number); ok && n.Value < small {
			return sum.Y, n.Value
		}
	}
	return e, 0
}
