package compile

import (
	"fmt"
	"maps"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// counting is the state of a count(...), whose argument is evaluated once for each process of the
// group that it mentions without an index.
type counting struct {
	group  *groupSymbol
	member int
}

func (c *compiler) property(decl *ast.Property) {
	text := strings.Join(strings.Fields(c.prog.Source.Text[decl.Start-1:decl.End-1]), " ")
	property := program.Property{Text: text, Pos: decl.Start}
	if decl.Final {
		c.context = inFinal
		property.Kind, property.Bad = program.Final, not(c.typed(decl.Cond, boolean), decl.Start)
	} else {
		c.context = inNever
		property.Kind, property.Bad = program.Never, c.typed(decl.Cond, boolean)
	}
	c.prog.Properties = append(c.prog.Properties, property)
}

// progress states the property for the process that it names, or for each one of a group.
func (c *compiler) progress(decl *ast.Progress) {
	from, to := decl.From.Label, decl.To
	if from.Text == to.Text {
		c.fail(to.Start, "a process at '"+to.Text+"' has reached it already", "give the next statement a label of its own, and start there")
	}
	var first, count int
	if _, indexed := decl.From.Process.(*ast.Index); indexed {
		first, count = c.process(decl.From.Process), 1
	} else {
		group := c.prog.Groups[c.group(decl.From.Process).number]
		first, count = group.First, group.Count
	}
	for process := first; process < first+count; process++ {
		c.prog.Progress = append(c.prog.Progress, program.Progress{
			Process: process, From: c.labelled(process, from), To: c.labelled(process, to),
			Labels: [2]string{from.Text, to.Text}, Pos: decl.Start,
		})
	}
}

func (c *compiler) requireProperty(pos ast.Pos, what string) {
	if c.context != inNever && c.context != inFinal {
		c.fail(pos, what+" can be used only in 'never' and 'final'", "processes see each other only through shared variables")
	}
}

func (c *compiler) count(e *ast.Call) value {
	c.requireProperty(e.Start, "'count'")
	c.checkArguments(e, 1)
	return value{c.countWhere(e.Args[0]), integer}
}

func (c *compiler) countWhere(cond ast.Expr) *program.Expr {
	state, outer := &counting{group: c.countedGroup(cond)}, c.counting
	if state.group == nil {
		return c.typed(cond, boolean)
	}
	if outer != nil && c.prog.Groups[state.group.number].Anonymous {
		c.makeRigid(state.group.number, cond.Extent().Start, "a count within a count cannot be decided for any number of copies")
	}
	sum := &program.Expr{Op: program.Count, Value: program.Value(state.group.number), Pos: cond.Extent().Start}
	for c.counting = state; state.member < c.prog.Groups[state.group.number].Count; state.member++ {
		sum.Args = append(sum.Args, c.typed(cond, boolean))
	}
	c.counting = outer
	return sum
}

// countedGroup returns the first group of several processes that exprs mention without an index.
// It reads the tree, because evaluation skips operands that a constant has decided.
func (c *compiler) countedGroup(exprs ...ast.Expr) (group *groupSymbol) {
	for _, e := range exprs {
		c.lookAhead(e)
		switch e := e.(type) {
		case *ast.Name:
			if sym, ok := c.scope.find(e.Text).symbol.(*groupSymbol); ok && sym.array {
				group = sym
			}
		case *ast.Index:
			if _, picksOne := e.X.(*ast.Name); !picksOne {
				group = c.countedGroup(e.X)
			}
		case *ast.At:
			group = c.countedGroup(e.Process)
		case *ast.Local:
			group = c.countedGroup(e.Process)
		case *ast.Unary:
			group = c.countedGroup(e.X)
		case *ast.Binary:
			group = c.countedGroup(e.X, e.Y)
		case *ast.Logical:
			group = c.countedGroup(e.Operands...)
		case *ast.Quantifier:
			group = c.countedGroup(e.Body)
		case *ast.Call:
			if e.Name.Text != "count" {
				group = c.countedGroup(e.Args...)
			}
		}
		if group != nil {
			break
		}
	}
	return group
}

func (c *compiler) group(e ast.Expr) *groupSymbol {
	name, ok := e.(*ast.Name)
	if !ok {
		c.fail(e.Extent().Start, "expected a process", "write P or P[0]")
	}
	group, ok := c.scope.find(name.Text).symbol.(*groupSymbol)
	if !ok {
		c.fail(name.Start, "'"+name.Text+"' is not a process", suggest(name.Text, c.groupNames, ""))
	}
	return group
}

func (c *compiler) groupNames(yield func(string) bool) {
	for _, group := range c.prog.Groups {
		if !yield(group.Name) {
			return
		}
	}
}

// process returns the number of the process that e names.
func (c *compiler) process(e ast.Expr) int {
	if indexed, ok := e.(*ast.Index); ok {
		sym := c.group(indexed.X)
		group := c.prog.Groups[sym.number]
		if !sym.array {
			c.fail(indexed.Start, "'"+group.Name+"' is a single process and takes no index", "")
		}
		i, highest := c.constantInteger(indexed.Index), sym.lowest+program.Value(group.Count-1)
		if i < sym.lowest || i > highest {
			c.fail(indexed.Start, "there is no process "+element(group.Name, i), fmt.Sprintf("the indices are %d..%d", sym.lowest, highest))
		}
		if group.Anonymous && c.counting != nil {
			c.makeRigid(sym.number, indexed.Start, "a count that singles out one copy cannot be decided for any number of them")
		}
		return group.First + int(i-sym.lowest)
	}
	sym := c.group(e)
	group := c.prog.Groups[sym.number]
	switch {
	case !sym.array:
		return group.First
	case c.counting == nil:
		c.fail(e.Extent().Start, "'"+group.Name+"' stands for several processes", "pick one, as in "+element(group.Name, sym.lowest)+", or use count(...)")
	case c.counting.group != sym:
		c.fail(e.Extent().Start, "one count cannot range over two kinds of process", "add two counts")
	}
	return group.First + c.counting.member
}

// atLabel evaluates P@label. Outside a count, a whole group is at a label if any of its processes is.
func (c *compiler) atLabel(e *ast.At) value {
	c.requireProperty(e.Start, "'@'")
	if _, indexed := e.Process.(*ast.Index); !indexed && c.counting == nil && c.group(e.Process).array {
		return value{apply(program.Gt, c.countWhere(e), literal(0, e.Start), e.Start), boolean}
	}
	return value{c.processAt(c.process(e.Process), e.Label), boolean}
}

// labelled returns the nodes of a process that carry a label.
func (c *compiler) labelled(process int, label *ast.Name) []int {
	labels := c.interfaces[process].labels
	nodes := labels[label.Text]
	if nodes == nil {
		c.fail(label.Start, fmt.Sprintf("process %s has no label '%s'", c.prog.Processes[process].Name, label.Text),
			suggest(label.Text, maps.Keys(labels), "put '"+label.Text+":' before one of its statements"))
	}
	c.grow(len(nodes), label.Start)
	return nodes
}

func (c *compiler) processAt(process int, label *ast.Name) *program.Expr {
	nodes := c.labelled(process, label)
	at := func(node int) *program.Expr {
		return &program.Expr{Op: program.At, Process: process, Ref: program.Ref{Base: node}, Pos: label.Start}
	}
	if len(nodes) == 1 {
		return at(nodes[0])
	}
	copies := &program.Expr{Op: program.Or, Pos: label.Start}
	for _, node := range nodes {
		copies.Args = append(copies.Args, at(node))
	}
	return copies
}

func (c *compiler) localOf(e *ast.Local) *place {
	c.requireProperty(e.Start, "'.'")
	process := c.process(e.Process)
	name, owner, locals := e.Name.Text, c.prog.Processes[process].Name, c.interfaces[process].locals
	local, declared := locals[name]
	if !declared {
		c.fail(e.Name.Start, fmt.Sprintf("process %s has no variable '%s'", owner, name),
			suggest(name, maps.Keys(locals), "a property sees the 'var's of the process itself, not those of procedures"))
	}
	if local == nil {
		c.fail(e.Name.Start, fmt.Sprintf("process %s declares '%s' more than once", owner, name), "rename all but one")
	}
	owned := *local
	owned.owner = process
	return &owned
}
