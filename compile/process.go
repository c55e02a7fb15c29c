package compile

import (
	"fmt"
	"maps"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// body is the state of the process being compiled.
type body struct {
	graph
	processInterface
	registers []program.Variable
	init      []program.Value
	allocated map[allocation]int // the first register of each
	// temps holds the registers for intermediate values, of which the first liveTemps are in use.
	// Each statement frees those that it took.
	temps     []int
	liveTemps int
	frame     *frame
	atomic    int  // how many atomic or locked blocks are open
	snapshots int  // how many of them are snapshots
	prologue  bool // nothing but declarations came so far
}

// processInterface is what a property can see of a process.
type processInterface struct {
	labels map[string][]int  // nodes, one for each inlined copy of the label
	locals map[string]*place // nil for a name that is declared more than once
}

// frame is the state of a process's own code, or of one inlined call.
type frame struct {
	proc     *ast.Proc // nil for the process
	depth    int
	atomic   int // blocks open at its start
	loop     *loop
	targets  map[string]target
	gotos    []pendingGoto
	bare     int // where a return without a value goes
	returned int // where one with a value goes
	result   *place
	typ      valueType // of the result, once it is known
}

// target is a label as a goto sees it.
type target struct {
	node    int
	counted *loop // the innermost for loop around it
	pos     ast.Pos
}

type pendingGoto struct {
	label *ast.Name
	edge  program.EdgeID
	loop  *loop
}

// addProcess compiles decl. The function declare supplies the names that the body starts with.
func (c *compiler) addProcess(name string, decl *ast.Process, declare func()) {
	c.body = &body{
		graph:            graph{nodes: make([]program.Node, 1, 32), point: nowhere},
		processInterface: processInterface{labels: map[string][]int{}, locals: map[string]*place{}},
		allocated:        map[allocation]int{},
		prologue:         true,
	}
	c.frame = &frame{bare: c.newNode()}
	defer c.useScope(c.openScope())
	declare()
	for _, stmt := range decl.Body.Stmts {
		c.statement(stmt)
	}
	c.resolveGotos()
	nodes, renumbered := c.finish()
	for _, labelled := range c.labels {
		for i, old := range labelled {
			labelled[i] = renumbered[old]
		}
	}
	code := &program.Code{Registers: c.registers, Nodes: nodes}
	visible := c.processInterface
	c.prog.Processes = append(c.prog.Processes, program.Process{Name: name, Code: code, Init: c.init})
	c.interfaces = append(c.interfaces, &visible)
	c.body = nil
}

// addCopy repeats the latest process.
func (c *compiler) addCopy(name string) {
	last := len(c.prog.Processes) - 1
	process := c.prog.Processes[last]
	process.Name = name
	c.prog.Processes = append(c.prog.Processes, process)
	c.interfaces = append(c.interfaces, c.interfaces[last])
}

func (c *compiler) labeled(s *ast.Labeled) {
	name := s.Label.Text
	c.refuseInAtomic(s.Start, "a label")
	if earlier, ok := c.frame.targets[name]; ok {
		c.fail(s.Start, fmt.Sprintf("label '%s' is already defined on line %d", name, c.prog.Source.Line(earlier.pos)), "rename one of them")
	}
	node := c.controlPoint(s.Start)
	c.nodes[node].Labels, c.nodes[node].Pos = append(c.nodes[node].Labels, name), s.Start
	c.labels[name] = append(c.labels[name], node)
	counted := c.frame.loop
	for counted != nil && !counted.counts {
		counted = counted.outer
	}
	if c.frame.targets == nil {
		c.frame.targets = map[string]target{}
	}
	c.frame.targets[name] = target{node, counted, s.Start}
	if s.Stmt == nil {
		c.point = nowhere
		return
	}
	c.statement(s.Stmt)
	if _, chained := s.Stmt.(*ast.Labeled); c.at == node && !chained {
		c.join(c.newNode(), s.Stmt.Extent().Start)
	}
}

func (c *compiler) gotoStatement(s *ast.Goto) {
	c.refuseInAtomic(s.Start, "'goto'")
	edge := program.EdgeID{Node: c.at, Edge: len(c.nodes[c.at].Edges)}
	c.frame.gotos = append(c.frame.gotos, pendingGoto{s.Label, edge, c.frame.loop})
	c.leave(nowhere, s.Start)
}

func (c *compiler) resolveGotos() {
	for _, jump := range c.frame.gotos {
		name := jump.label.Text
		to, ok := c.frame.targets[name]
		if !ok {
			c.fail(jump.label.Start, "unknown label '"+name+"'",
				suggest(name, maps.Keys(c.frame.targets), "a goto stays within its process or procedure"))
		}
		for around := jump.loop; around != to.counted; around = around.outer {
			if around == nil {
				c.fail(jump.label.Start, "'goto "+name+"' enters a for loop", "its counter would have no value; use a while loop")
			}
		}
		c.nodes[jump.edge.Node].Edges[jump.edge.Edge].To = to.node
	}
}
