package convert

import (
	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

func (c *converter) statement(stmt ast.Stmt) {
	c.commentsAt(stmt.Extent().Start)
	choosing := c.choosing
	c.choosing = false
	switch s := stmt.(type) {
	case *ast.Skip:
		c.statementLine("skip")
	case *ast.Goto:
		c.jump(s)
	case *ast.If:
		c.ifStatement(s)
	case *ast.While:
		c.while(s)
	case *ast.Either:
		c.either(s.Branches)
	case *ast.Fence:
		c.fence(s.StoresOnly)
	case *ast.Assume:
		c.statementLine("assume " + c.expression(s.Cond))
		c.learn(s.Cond, true)
	case *ast.Assign:
		c.assignment(s.Target.(*ast.Name).Text, s.Value)
	case *ast.Read:
		c.read(s, choosing)
	case *ast.Write:
		c.write(s)
	case *ast.Swap:
		c.swap(s)
	case *ast.Locked:
		c.locked(s)
	default:
		panic("convert: unknown statement")
	}
}

func (c *converter) fence(storesOnly bool) {
	if storesOnly {
		c.statementLine("sfence")
	} else {
		c.statementLine("fence")
	}
}

func (c *converter) assignment(register string, value ast.Expr) {
	c.keepWithin(value, c.group.registers[register])
	c.statementLine(c.registers[register] + " = " + c.expression(value))
	c.assigned(register, c.group.bounds(value, c.known))
}

// read spells a wait as "await", but as "assume" where it picks a branch: there an "await" would spin
// in a branch that .rmm does not enter.
func (c *converter) read(s *ast.Read, choosing bool) {
	c.access(s.From, func(cell string, domain program.Domain) {
		switch {
		case s.Into != nil:
			c.load(s.Into.Text, cell, domain)
		case choosing:
			c.statementLine("assume " + cell + " == " + c.expression(s.Equals))
		default:
			c.statementLine("await " + cell + " == " + c.expression(s.Equals))
		}
	})
}

// load waits for a value that fits the register, and takes it at the same instant.
func (c *converter) load(register, cell string, domain program.Domain) {
	assignment := c.registers[register] + " = " + cell
	if fits := rangeTest(cell, domain, c.group.registers[register]); fits == "" {
		c.statementLine(assignment)
	} else {
		c.atomically("snapshot", func() {
			c.statementLine("await " + fits)
			c.statementLine(assignment)
		})
	}
	c.assigned(register, domain)
}

func (c *converter) write(s *ast.Write) {
	c.access(s.To, func(cell string, domain program.Domain) {
		c.keepWithin(s.Value, domain)
		store := func() { c.statementLine(cell + " = " + c.expression(s.Value)) }
		if s.Locked {
			c.atomically("atomic", store)
		} else {
			store()
		}
	})
	if s.StoreLocked && !c.atomic {
		c.fence(true)
	}
}

// swap cannot use the cas of .tso, which fails where that of .rmm blocks.
func (c *converter) swap(s *ast.Swap) {
	c.access(s.At, func(cell string, domain program.Domain) {
		c.keepWithin(s.New, domain)
		c.atomically("atomic", func() {
			c.statementLine("await " + cell + " == " + c.expression(s.Old))
			c.statementLine(cell + " = " + c.expression(s.New))
		})
	})
}

func (c *converter) locked(s *ast.Locked) {
	keyword := "snapshot"
	if s.Writes {
		keyword = "atomic"
	}
	c.atomically(keyword, func() {
		if len(s.Branches) == 1 {
			c.sequence(s.Branches[0])
		} else {
			c.either(s.Branches)
		}
	})
}

// atomically wraps what inside writes in a block, unless one is open already.
func (c *converter) atomically(keyword string, inside func()) {
	if c.atomic {
		inside()
		return
	}
	start := c.open(keyword)
	c.atomic = true
	inside()
	c.atomic = false
	c.close()
	c.joinIfShort(start, 2)
}
