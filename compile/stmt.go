package compile

import (
	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// loop is a loop around the current statement.
type loop struct {
	outer      *loop
	next, exit int // where continue and break go
	atomic     int // blocks open at its start
	counts     bool
}

func (c *compiler) statement(stmt ast.Stmt) {
	pos := stmt.Extent().Start
	c.grow(1, pos)
	liveTemps := c.liveTemps
	switch s := stmt.(type) {
	case *ast.Const:
		v := c.constant(s.Value)
		c.declareLocal(s.Name, &constantSymbol{value: v.Value, typ: v.typ})
	case *ast.Var:
		c.localVariables(s)
	default:
		c.prologue = false
		c.action(stmt, pos)
	}
	c.liveTemps = liveTemps
}

func (c *compiler) action(stmt ast.Stmt, pos ast.Pos) {
	switch s := stmt.(type) {
	case *ast.Block:
		c.block(s)
	case *ast.Labeled:
		c.labeled(s)
	case *ast.Goto:
		c.gotoStatement(s)
	case *ast.Skip:
		c.join(c.newNode(), pos)
	case *ast.Assign:
		c.assignment(s)
	case *ast.Call:
		c.callStatement(s)
	case *ast.If:
		c.ifStatement(s)
	case *ast.While:
		c.while(s)
	case *ast.For:
		c.forStatement(s)
	case *ast.Break:
		c.leave(c.innermostLoop(pos, "'break'").exit, pos)
	case *ast.Continue:
		c.leave(c.innermostLoop(pos, "'continue'").next, pos)
	case *ast.Return:
		c.returnStatement(s)
	case *ast.Either:
		c.either(s.Branches, pos)
	case *ast.Assume:
		c.wait(s.Cond, nowhere)
	case *ast.Await:
		c.await(s)
	case *ast.Assert:
		c.asserts = true
		c.emit(program.Edge{Op: program.Assert, Expr: c.typed(s.Cond, boolean), Text: s.Message, Pos: pos})
	case *ast.Fence:
		c.fence(s.StoresOnly, s.Word, pos)
	case *ast.Atomic:
		c.atomicStatement(s)
	default:
		c.rmmAccess(stmt, pos)
	}
}

func (c *compiler) block(s *ast.Block) {
	defer c.useScope(c.openScope())
	for _, stmt := range s.Stmts {
		c.statement(stmt)
	}
}

func (c *compiler) assignment(s *ast.Assign) {
	to := c.writable(s.Target)
	if s.Op == "" {
		c.assign(c.pinBefore(to, s.Value), s.Value, s.Start)
		return
	}
	to = c.pinBefore(to, s.Value)
	v := c.binary(s.Op, c.read(to, s.Start), s.Target, s.Value)
	c.write(to, v.Expr, s.Start)
}

// assign evaluates e, which may be "any", and writes it to a single variable.
func (c *compiler) assign(to *place, e ast.Expr, pos ast.Pos) {
	switch _, arbitrary := e.(*ast.Any); {
	case !arbitrary:
		c.write(to, c.typed(e, to.typ()), pos)
	case to.shared:
		chosen := c.allocate(nil, "", nil, to.domain, pos)
		c.assign(chosen, e, pos)
		c.write(to, c.read(chosen, pos).Expr, pos)
	default:
		c.emit(program.Edge{Op: program.Choose, Reg: to.ref, Pos: pos})
	}
}

func (c *compiler) ifStatement(s *ast.If) {
	then, otherwise, end := c.newNode(), c.newNode(), c.newNode()
	c.branch(s.Cond, then, otherwise)
	c.at = then
	c.statement(s.Then)
	c.jump(end, s.Start)
	c.at = otherwise
	if s.Else != nil {
		c.statement(s.Else)
	}
	c.join(end, s.Start)
}

func (c *compiler) while(s *ast.While) {
	c.refuseInAtomic(s.Start, "a loop other than 'for'")
	head, start, exit := c.controlPoint(s.Start), c.newNode(), c.newNode()
	if s.Cond == nil {
		c.jump(start, s.Start)
	} else {
		c.branch(s.Cond, start, exit)
	}
	c.at = start
	c.loopBody(s.Body, &loop{next: head, exit: exit}, s.Start)
	c.at = exit
}

// forStatement tests before it counts up, so that the counter never leaves its range.
func (c *compiler) forStatement(s *ast.For) {
	pos := s.Start
	lo := c.holdBefore(c.typed(s.Lo, integer), s.Hi)
	hi := c.hold(c.typed(s.Hi, integer))
	domain := program.Integers
	if lo.Op == program.Const && hi.Op == program.Const {
		domain = program.Domain{Lo: lo.Value, Hi: max(lo.Value, hi.Value)}
	}
	counter := c.allocate(s.Name, s.Name.Text, nil, domain, s.Name.Start)
	counter.fixed = "the counter of a for loop"
	defer c.useScope(c.openScope())
	c.declareLocal(s.Name, counter)
	current := c.read(counter, pos).Expr

	start, next, step, exit := c.newNode(), c.newNode(), c.newNode(), c.newNode()
	c.write(counter, lo, pos)
	if lo.Op != program.Const {
		lo = current
	}
	c.test(apply(program.Le, lo, hi, pos), start, exit, pos)
	c.at = start
	c.loopBody(s.Body, &loop{next: next, exit: exit, counts: true}, pos)
	c.at = next
	c.test(apply(program.Lt, current, hi, pos), step, exit, pos)
	c.at = step
	c.write(counter, apply(program.Add, current, literal(1, pos), pos), pos)
	c.jump(start, pos)
	c.at = exit
}

func (c *compiler) loopBody(body ast.Stmt, l *loop, pos ast.Pos) {
	l.outer, l.atomic = c.frame.loop, c.atomic
	c.frame.loop = l
	c.statement(body)
	c.frame.loop = l.outer
	c.jump(l.next, pos)
}

func (c *compiler) innermostLoop(pos ast.Pos, what string) *loop {
	if c.frame.loop == nil {
		c.fail(pos, what+" is not inside a loop", "")
	}
	c.refuseLeavingAtomic(c.frame.loop.atomic, pos, what)
	return c.frame.loop
}

// either starts every branch at the current node, so that a branch whose first step is blocked is
// not chosen.
func (c *compiler) either(branches []*ast.Block, pos ast.Pos) {
	choice, end := c.at, c.newNode()
	for _, branch := range branches {
		c.at, c.point = choice, nowhere
		c.block(branch)
		c.jump(end, pos)
	}
	c.at = end
}

func (c *compiler) await(s *ast.Await) {
	if c.atomic > 0 {
		c.wait(s.Cond, nowhere)
		return
	}
	head := c.controlPoint(s.Start)
	first := len(c.nodes)
	c.wait(s.Cond, head)
	mark := func(node int) {
		for i := range c.nodes[node].Edges {
			edge := &c.nodes[node].Edges[i]
			edge.Waits = edge.To != c.at
		}
	}
	mark(head)
	for node := first; node < len(c.nodes); node++ {
		mark(node)
	}
}

// wait continues where cond holds. Elsewhere it goes to retry, or blocks if that is nowhere.
func (c *compiler) wait(cond ast.Expr, retry int) {
	next := c.newNode()
	c.branch(cond, next, retry)
	c.at = next
}

func (c *compiler) fence(storesOnly bool, word string, pos ast.Pos) {
	c.refuseInSnapshot(pos, "'"+word+"'")
	switch {
	case c.atomic > 0: // the block has drained the buffer and writes straight to memory
	case storesOnly:
		c.emit(program.Edge{Op: program.StoreFence, Text: word, Pos: pos})
	default:
		c.emit(program.Edge{Op: program.Fence, Text: word, Pos: pos})
	}
}

func (c *compiler) atomicStatement(s *ast.Atomic) {
	if !s.Snapshot {
		c.atomically(program.Lock, "atomic", s.Start, func() { c.block(s.Body) })
		return
	}
	c.snapshots++
	c.atomically(program.Snapshot, "snapshot", s.Start, func() { c.block(s.Body) })
	c.snapshots--
}

func (c *compiler) refuseInSnapshot(pos ast.Pos, what string) {
	if c.snapshots > 0 {
		c.fail(pos, what+" cannot stand in a snapshot", "a snapshot only loads; an 'atomic' block may store, and is a fence")
	}
}

// atomically wraps what inside emits in a Lock or Snapshot block, unless one is open already.
func (c *compiler) atomically(op program.Op, word string, pos ast.Pos, inside func()) {
	if op == program.Lock {
		c.refuseInSnapshot(pos, "'"+word+"'")
	}
	if c.atomic == 0 {
		c.emit(program.Edge{Op: op, Text: word, Pos: pos})
	}
	c.atomic++
	inside()
	c.atomic--
	if c.atomic == 0 {
		c.emit(program.Edge{Op: program.Commit, Pos: pos})
	}
}

func (c *compiler) refuseInAtomic(pos ast.Pos, what string) {
	if c.atomic > 0 {
		c.fail(pos, what+" cannot stand in an atomic block", "the block runs as one step, with the procedures that it calls; use if, for and await")
	}
}

// refuseLeavingAtomic checks a jump to a place at which the given number of blocks were open.
func (c *compiler) refuseLeavingAtomic(open int, pos ast.Pos, what string) {
	if c.atomic > open {
		c.fail(pos, what+" cannot leave an atomic block", "set a local variable in the block, and test it afterwards")
	}
}
