package compile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// rmmMemory is the layout of an .rmm program's cells: the globals, then the data of each process.
type rmmMemory struct {
	globals int
	data    []*scope // for each process
}

func rmmName(process int) string { return "P" + strconv.Itoa(process) }

func (c *compiler) rmmFile(file *ast.File) {
	c.prog.RangesBlock = true
	c.rmm.globals = len(c.prog.Cells)
	// A process may name the data of a later one, so all data comes before any code.
	var decls []*ast.Process
	for _, decl := range file.Processes {
		first, count := len(c.rmm.data), program.Value(1)
		if decl.Copies != nil {
			count = c.constantInteger(decl.Copies)
		}
		if count == 0 {
			continue
		}
		group := program.Group{Name: rmmName(first), Pos: decl.Start, First: first, Anonymous: decl.Data == nil}
		if decl.Data != nil {
			group.Rigid = &program.Rigidity{Pos: decl.Start, Reason: "this process has data of its own, so any number of copies would need any number of variables"}
		}
		group.Count = c.processCount(uint64(count), first, decl.Start)
		c.prog.Groups, decls = append(c.prog.Groups, group), append(decls, decl)
		for process := first; process < first+group.Count; process++ {
			c.scope = &scope{}
			if decl.Data != nil {
				c.sharedVariables(decl.Data, "["+rmmName(process)+"]")
			}
			c.rmm.data = append(c.rmm.data, c.scope)
		}
	}
	c.scope = c.globals
	for i, group := range c.prog.Groups {
		c.rmmGroup(group, decls[i])
	}
	c.forbidden(file.Forbidden)
}

// rmmGroup compiles an anonymous group once. Its copies agree on every x[k]: they could differ only
// if k led into the group, which has no data.
func (c *compiler) rmmGroup(group program.Group, decl *ast.Process) {
	for i := range group.Count {
		if i > 0 && group.Anonymous {
			c.addCopy(rmmName(group.First + i))
			continue
		}
		c.addProcess(rmmName(group.First+i), decl, func() {
			if decl.Registers != nil {
				c.localVariables(decl.Registers)
			}
		})
	}
}

func (c *compiler) forbidden(f *ast.Forbidden) {
	bad := &program.Expr{Op: program.Or, Pos: f.Start, Args: make([]*program.Expr, len(f.Tuples))}
	for i, tuple := range f.Tuples {
		if tuple.Width != len(c.prog.Processes) {
			c.fail(tuple.Start, fmt.Sprintf("this tuple has %d column(s) for %d process(es)", tuple.Width, len(c.prog.Processes)),
				"give each process, counting copies, a label or '*', and separate tuples with ';'")
		}
		c.grow(1, tuple.Start)
		if len(tuple.Labels) == 0 {
			bad.Args[i] = literal(1, tuple.Start)
			continue
		}
		all := &program.Expr{Op: program.And, Pos: tuple.Start, Args: make([]*program.Expr, len(tuple.Labels))}
		for j := range tuple.Labels {
			all.Args[j] = c.processAt(tuple.Labels[j].Column, &tuple.Labels[j].Label)
		}
		bad.Args[i] = all
	}
	c.prog.Properties = []program.Property{{Kind: program.Never, Bad: bad, Text: "forbidden", Pos: f.Start}}
}

// rmmAccess compiles the statements that only .rmm has.
func (c *compiler) rmmAccess(stmt ast.Stmt, pos ast.Pos) {
	switch s := stmt.(type) {
	case *ast.Read:
		if s.Into == nil {
			c.loadEqual(c.location(s.From), s.Equals, pos)
		} else {
			c.emit(program.Edge{Op: program.Load, Reg: c.scalar(s.Into).ref, Cell: c.location(s.From), Pos: pos})
		}
	case *ast.Write:
		store := program.Edge{Op: program.Store, Cell: c.location(s.To), Expr: c.typed(s.Value, integer), Pos: pos}
		if s.Locked {
			c.atomically(program.Lock, "locked write", pos, func() { c.emit(store) })
			return
		}
		c.emit(store)
		if s.StoreLocked {
			c.fence(true, "slocked write", pos)
		}
	case *ast.Swap:
		cell := c.location(s.At)
		c.atomically(program.Lock, "cas", pos, func() {
			c.loadEqual(cell, s.Old, pos)
			c.emit(program.Edge{Op: program.Store, Cell: cell, Expr: c.typed(s.New, integer), Pos: pos})
		})
	case *ast.Locked:
		op := program.Snapshot
		if s.Writes {
			op = program.Lock
		}
		c.atomically(op, "locked", pos, func() { c.either(s.Branches, pos) })
	}
}

// loadEqual emits a load that is enabled only when it yields the value of e.
func (c *compiler) loadEqual(cell program.Ref, e ast.Expr, pos ast.Pos) {
	loaded := c.read(c.temp(), pos).Expr
	guard := apply(program.Eq, loaded, c.typed(e, integer), pos)
	c.emit(program.Edge{Op: program.Load, Reg: loaded.Ref, Cell: cell, Expr: guard, Pos: pos})
}

func (c *compiler) location(e ast.Expr) program.Ref {
	switch e := e.(type) {
	case *ast.Pointer:
		return c.pointer(e)
	case *ast.Owned:
		return c.owned(e)
	}
	name := e.(*ast.Name)
	if global, ok := c.globals.find(name.Text).symbol.(*place); ok {
		return global.ref
	}
	if slices.ContainsFunc(c.rmm.data, func(data *scope) bool { return data.find(name.Text).symbol != nil }) {
		c.fail(name.Start, "'"+name.Text+"' belongs to a process and needs an index",
			"write "+name.Text+"[my], or "+name.Text+"[0] for that of the first other process")
	}
	c.fail(name.Start, "variable '"+name.Text+"' is not declared", suggest(name.Text, c.globals.names, "declare it in the 'data' section"))
	return program.Ref{}
}

func (c *compiler) owned(e *ast.Owned) program.Ref {
	name, owner := e.Name.Text, len(c.prog.Processes)
	if e.Other != nil {
		const numbering = "an index counts the other processes from 0, skipping this one"
		if e.Other.Value >= program.Value(len(c.rmm.data)-1) {
			c.fail(e.Start, fmt.Sprintf("%s names no process: there are %d other(s)", element(name, e.Other.Value), len(c.rmm.data)-1), numbering)
		}
		self := owner
		if owner = int(e.Other.Value); owner >= self {
			owner++
		}
	}
	data := c.rmm.data[owner]
	variable, ok := data.find(name).symbol.(*place)
	if !ok {
		c.fail(e.Start, fmt.Sprintf("process %s has no variable '%s'", rmmName(owner), name),
			suggest(name, data.names, "a global takes no index, and an index counts only the other processes"))
	}
	return variable.ref
}

func (c *compiler) pointer(e *ast.Pointer) program.Ref {
	index := c.typed(e.Index, integer)
	if values := c.bounds(index); max(values.Lo, 0) > min(values.Hi, program.Value(c.rmm.globals-1)) {
		c.fail(e.Start, fmt.Sprintf("this pointer never names one of the %d global variable(s)", c.rmm.globals),
			"pointers count the globals from 0, in the order of their declarations")
	}
	if index.Op == program.Const {
		return program.Ref{Base: int(index.Value)}
	}
	if c.atomic > 0 {
		c.fail(e.Start, "a pointer in a locked block cannot depend on a register", "use 'cas' or 'locked write', which allow it")
	}
	return program.Ref{Len: c.rmm.globals, Index: index}
}

// bounds encloses the values of e, which adds and subtracts registers and constants.
func (c *compiler) bounds(e *program.Expr) program.Domain {
	switch e.Op {
	case program.Const:
		return program.Domain{Lo: e.Value, Hi: e.Value}
	case program.Register:
		return c.registers[e.Ref.Base].Domain
	}
	return c.bounds(e.Args[0]).Enclose(e.Op, c.bounds(e.Args[1]))
}
