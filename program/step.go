package program

import "fmt"

// Status says whether an instruction ran, and if not, why.
type Status uint8

const (
	OK       Status = iota
	Blocked         // a condition does not hold
	Escaped         // blocked by a range, in a program with RangesBlock
	Overflow        // a number outgrew Value; nothing is known about the rest of the run

	// The remaining statuses are violations.
	AssertFailed
	OutOfRange
	BadIndex
	DivisionByZero
)

// Violation reports whether s makes the program unsafe.
func (s Status) Violation() bool { return s >= AssertFailed }

// Effect is the outcome of an instruction.
type Effect struct {
	Status Status
	Cell   int   // of a Load or Store
	Value  Value // stored; for OutOfRange the value, for BadIndex the index
	// Target is the variable that a Choose picks for, or whose domain OutOfRange left.
	Target *Variable
}

// Step runs edge, which belongs to code, on regs. The caller moves to edge.To if the status is OK,
// and carries out the memory access, if there is one. A Load or Choose is only started: the caller
// finds the value and passes it to Receive. Unless the status is OK, regs is unchanged.
func (p *Program) Step(code *Code, edge *Edge, regs []Value) Effect {
	env := Env{Regs: regs}
	switch edge.Op {
	case Assume, Assert:
		holds, status := env.Eval(edge.Expr)
		switch {
		case status != OK || holds != 0:
			return p.effect(status, holds, nil)
		case edge.Op == Assume:
			return Effect{Status: Blocked}
		}
		return Effect{Status: AssertFailed}
	case Assign:
		v, status := env.Eval(edge.Expr)
		if status != OK {
			return p.effect(status, v, nil)
		}
		return p.Receive(code, edge, regs, v)
	case Choose:
		reg, status := env.resolve(&edge.Reg)
		if status != OK {
			return p.effect(status, Value(reg), nil)
		}
		return Effect{Target: &code.Registers[reg]}
	case Load, Store:
		return p.access(&env, edge)
	}
	return Effect{}
}

func (p *Program) access(env *Env, edge *Edge) Effect {
	cell, status := env.resolve(&edge.Cell)
	if status != OK {
		return p.effect(status, Value(cell), nil)
	}
	if edge.Op == Load {
		return Effect{Cell: cell}
	}
	v, status := env.Eval(edge.Expr)
	if status != OK {
		return p.effect(status, v, nil)
	}
	if target := &p.Cells[cell].Variable; !target.Domain.Contains(v) {
		return p.effect(OutOfRange, v, target)
	}
	return Effect{Cell: cell, Value: v}
}

// Receive finishes a Load or Choose with the value v. Unless the status is OK, regs is unchanged;
// Blocked and Escaped mean that the instruction cannot take this value and has not happened.
func (p *Program) Receive(code *Code, edge *Edge, regs []Value, v Value) Effect {
	env := Env{Regs: regs}
	reg, status := env.resolve(&edge.Reg)
	if status != OK {
		return p.effect(status, Value(reg), nil)
	}
	if target := &code.Registers[reg]; !target.Domain.Contains(v) {
		return p.effect(OutOfRange, v, target)
	}
	old := regs[reg]
	regs[reg] = v
	if edge.Op != Load || edge.Expr == nil {
		return Effect{}
	}
	holds, status := env.Eval(edge.Expr)
	if status == OK && holds == 0 {
		status = Blocked
	}
	if status != OK {
		regs[reg] = old
	}
	return p.effect(status, holds, nil)
}

func (p *Program) effect(status Status, v Value, target *Variable) Effect {
	if p.RangesBlock && (status == OutOfRange || status == BadIndex) {
		status = Escaped
	}
	return Effect{Status: status, Value: v, Target: target}
}

// Explain describes the violation that edge has met.
func (effect Effect) Explain(edge *Edge) string {
	switch effect.Status {
	case OutOfRange:
		d, name := effect.Target.Domain, effect.Target.Name
		if name != "" {
			name = " of " + name
		}
		return fmt.Sprintf("%d is outside the range %d..%d%s", effect.Value, d.Lo, d.Hi, name)
	case BadIndex:
		return fmt.Sprintf("index %d is out of bounds", effect.Value)
	case DivisionByZero:
		return "division by zero"
	}
	if edge.Text == "" {
		return "assertion failed"
	}
	return "assertion failed: " + edge.Text
}
