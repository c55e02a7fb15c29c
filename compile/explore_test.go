package compile_test

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// explorer visits every state of a small program under sequential consistency. It shares nothing
// with the engines but program.Step, so that these tests fail only for the compiler's mistakes.
type explorer struct {
	prog       *program.Program
	seen       map[string]bool
	violations []ast.Pos
	ends       bool // some run ends every process
}

type state struct {
	locals []program.Local
	memory []program.Value
	holder int // the process that is inside a block, plus one
}

func (s state) clone() state {
	s.locals, s.memory = slices.Clone(s.locals), slices.Clone(s.memory)
	for i := range s.locals {
		s.locals[i].Regs = slices.Clone(s.locals[i].Regs)
	}
	return s
}

func explore(prog *program.Program) *explorer {
	e := &explorer{prog: prog, seen: map[string]bool{}}
	var s state
	for _, process := range prog.Processes {
		s.locals = append(s.locals, program.Local{Regs: process.Init})
	}
	e.start(s)
	return e
}

// start fills in the rest of the initial memory in every possible way.
func (e *explorer) start(s state) {
	if len(s.memory) == len(e.prog.Cells) {
		e.visit(s)
		return
	}
	cell := e.prog.Cells[len(s.memory)]
	values := program.Domain{Lo: cell.Init, Hi: cell.Init}
	if cell.AnyInit {
		values = cell.Domain
	}
	for v := values.Lo; v <= values.Hi; v++ {
		next := s.clone()
		next.memory = append(next.memory, v)
		e.start(next)
	}
}

func (e *explorer) visit(s state) {
	key := fmt.Sprint(s)
	if e.seen[key] {
		return
	}
	e.seen[key] = true
	ended := true
	for p, process := range e.prog.Processes {
		edges := process.Code.Nodes[s.locals[p].Node].Edges
		ended = ended && len(edges) == 0
		for i := range edges {
			if s.holder == 0 || s.holder == p+1 {
				e.take(s.clone(), p, &edges[i])
			}
		}
	}
	e.ends = e.ends || ended
	env := program.Env{Locals: s.locals, Memory: s.memory}
	for _, property := range e.prog.Properties {
		if s.holder == 0 && (ended || property.Kind == program.Never) {
			if bad, _ := env.Eval(property.Bad); bad != 0 {
				e.violations = append(e.violations, property.Pos)
			}
		}
	}
}

func (e *explorer) take(s state, p int, edge *program.Edge) {
	code := e.prog.Processes[p].Code
	s.locals[p].Node = edge.To
	effect := e.prog.Step(code, edge, s.locals[p].Regs)
	if effect.Status == program.OK {
		switch edge.Op {
		case program.Choose:
			for v := effect.Target.Domain.Lo; v <= effect.Target.Domain.Hi; v++ {
				next := s.clone()
				e.arrive(next, e.prog.Receive(code, edge, next.locals[p].Regs, v), edge)
			}
			return
		case program.Load:
			effect = e.prog.Receive(code, edge, s.locals[p].Regs, s.memory[effect.Cell])
		case program.Store:
			s.memory[effect.Cell] = effect.Value
		case program.Lock, program.Snapshot:
			s.holder = p + 1
		case program.Commit:
			s.holder = 0
		}
	}
	e.arrive(s, effect, edge)
}

func (e *explorer) arrive(s state, effect program.Effect, edge *program.Edge) {
	if effect.Status == program.OK {
		e.visit(s)
	} else if effect.Status.Violation() {
		e.violations = append(e.violations, edge.Pos)
	}
}
