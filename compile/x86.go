package compile

import (
	"maps"
	"math"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// emitThread returns the control-flow graph of the current thread.
func (l *litmusCompiler) emitThread() []program.Node {
	l.graph = graph{nodes: make([]program.Node, 1, len(l.code)+2), point: nowhere}
	end := l.newNode()
	var labels map[string]int
	for i := range l.code {
		if in := &l.code[i]; in.op == opLabel {
			if labels == nil {
				labels = map[string]int{}
			}
			if _, repeated := labels[in.label.Text]; repeated {
				l.fail(in.pos, "label '"+in.label.Text+"' is defined twice in this thread", "rename one of them")
			}
			labels[in.label.Text] = l.newNode()
		}
	}
	pos := ast.Pos(1)
	for i := range l.code {
		in := &l.code[i]
		pos, l.liveTemps = in.pos, 0
		if in.label == nil {
			l.execute(in, end)
			continue
		}
		switch to, ok := labels[in.label.Text]; {
		case !ok:
			l.fail(in.label.Start, "unknown label '"+in.label.Text+"'", suggest(in.label.Text, maps.Keys(labels), "a jump stays within its thread"))
		case in.op == opLabel:
			l.join(to, pos)
		case in.op == opJump:
			l.leave(to, pos)
		default:
			l.branch(l.passes(in.test, pos), to, pos, func() {})
		}
	}
	l.jump(end, pos)
	nodes, _ := l.finish()
	return nodes
}

// branch emits steps that run if cond holds and then go to a node. It continues where cond fails.
func (l *litmusCompiler) branch(cond *program.Expr, to int, pos ast.Pos, then func()) {
	from := l.at
	l.emit(program.Edge{Op: program.Assume, Expr: cond, Pos: pos})
	then()
	l.jump(to, pos)
	l.at = from
	l.emit(program.Edge{Op: program.Assume, Expr: not(cond, pos), Pos: pos})
}

func (l *litmusCompiler) assign(reg program.Ref, value *program.Expr, pos ast.Pos) {
	l.emit(program.Edge{Op: program.Assign, Reg: reg, Expr: value, Pos: pos})
}

// keep returns the present value of e, whatever the rest of the instruction changes.
func (l *litmusCompiler) keep(e *program.Expr, pos ast.Pos) *program.Expr {
	kept := &program.Expr{Op: program.Register, Ref: l.temp().ref, Pos: pos}
	l.assign(kept.Ref, e, pos)
	return kept
}

// execution is an instruction that is being emitted.
type execution struct {
	*litmusCompiler
	*instruction
	cell program.Ref // that it accesses
}

func (l *litmusCompiler) execute(in *instruction, end int) {
	x := execution{litmusCompiler: l, instruction: in}
	if o := in.accessed(); o != nil && o.computed() {
		x.cell = l.computedCell(x.address(o), in.width, in.pos)
	} else if o != nil {
		x.cell.Base = o.cell
	}
	if in.locked {
		l.emit(program.Edge{Op: program.Lock, Text: in.name, Pos: in.pos})
	}
	switch in.op {
	case opNop:
	case opFence:
		l.emit(program.Edge{Op: program.Fence, Text: in.name, Pos: in.pos})
	case opStoreFence:
		l.emit(program.Edge{Op: program.StoreFence, Text: in.name, Pos: in.pos})
	case opReturn:
		l.leave(end, in.pos)
	case opMove:
		x.move()
	case opMoveIf:
		x.moveIf()
	case opSetIf:
		x.put(&in.target, l.passes(in.test, in.pos))
	case opAddress:
		x.put(&in.target, low(x.address(&in.source), in.width))
	case opShiftLeft, opShiftRight, opShiftSigned:
		x.shift()
	case opExchange, opExchangeAdd:
		x.exchange()
	case opCompareExchange:
		x.compareExchange()
	default:
		x.arithmetic()
	}
	if in.locked {
		l.emit(program.Edge{Op: program.Commit, Pos: in.pos})
	}
}

func (x execution) address(o *operand) *program.Expr {
	sum := literal(o.value, x.pos)
	for _, reg := range o.scaled {
		sum = x.binary(program.WrapAdd, sum, with(program.ShiftLeft, x.readRegister(reg.registerPart, x.pos), reg.shift))
	}
	return low(sum, o.wraps)
}

func (x execution) binary(op program.Operator, a, b *program.Expr) *program.Expr {
	return apply(op, a, b, x.pos)
}

// get returns the value of an operand, after the load that it may need.
func (x execution) get(o *operand) *program.Expr {
	switch o.kind {
	case immediate:
		return literal(truncate(o.value, x.width), x.pos)
	case inRegister:
		return x.readRegister(o.reg, x.pos)
	}
	loaded := &program.Expr{Op: program.Register, Ref: x.temp().ref, Pos: x.pos}
	x.emit(program.Edge{Op: program.Load, Reg: loaded.Ref, Cell: x.cell, Pos: x.pos})
	return loaded
}

func (x execution) put(o *operand, value *program.Expr) {
	if o.kind == inRegister {
		x.writeRegister(o.reg, value, x.pos)
	} else {
		x.emit(program.Edge{Op: program.Store, Cell: x.cell, Expr: value, Pos: x.pos})
	}
}

func (x execution) move() {
	if x.source.kind == inMemory && x.width >= 4 {
		x.emit(program.Edge{Op: program.Load, Reg: program.Ref{Base: x.slot(x.target.reg.number).place}, Cell: x.cell, Pos: x.pos})
	} else {
		x.put(&x.target, x.get(&x.source))
	}
}

// moveIf loads its source and writes its target whether or not the test passes.
func (x execution) moveIf() {
	value, done := x.get(&x.source), x.newNode()
	x.branch(x.passes(x.instruction.test, x.pos), done, x.pos, func() { x.put(&x.target, value) })
	x.put(&x.target, x.get(&x.target))
	x.join(done, x.pos)
}

func (x execution) arithmetic() {
	a := x.get(&x.target)
	var result *program.Expr
	switch x.op {
	case opAdd:
		result = x.compute(program.WrapAdd, a, x.get(&x.source))
	case opSub, opCompare:
		result = x.compute(program.WrapSub, a, x.get(&x.source))
	case opAnd, opTest:
		result = x.compute(program.BitAnd, a, x.get(&x.source))
	case opOr:
		result = x.compute(program.BitOr, a, x.get(&x.source))
	case opXor:
		result = x.compute(program.BitXor, a, x.get(&x.source))
	case opInc:
		result = x.compute(program.WrapAdd, a, literal(1, x.pos))
	case opDec:
		result = x.compute(program.WrapSub, a, literal(1, x.pos))
	case opNeg:
		result = x.compute(program.WrapSub, literal(0, x.pos), a)
	case opNot:
		result = with(program.BitXor, a, truncate(-1, x.width))
	}
	if x.op != opCompare && x.op != opTest {
		x.put(&x.target, result)
	}
}

// compute sets the flags for a sum, a difference or a logical operation, and returns its result.
func (x execution) compute(op program.Operator, a, b *program.Expr) *program.Expr {
	result := low(x.binary(op, a, b), x.width)
	if x.flags == 0 {
		return result
	}
	below := func(a, b *program.Expr) *program.Expr {
		return x.binary(program.Lt, with(program.BitXor, a, math.MinInt64), with(program.BitXor, b, math.MinInt64))
	}
	// An overflow gives a result whose sign differs from that of both summands.
	bothDiffer := func(from, a, b *program.Expr) *program.Expr {
		return x.sign(x.binary(program.BitAnd, x.binary(program.BitXor, from, a), x.binary(program.BitXor, from, b)))
	}
	carry, overflow := literal(0, x.pos), literal(0, x.pos)
	switch op {
	case program.WrapAdd:
		carry, overflow = below(result, a), bothDiffer(result, a, b)
	case program.WrapSub:
		carry, overflow = below(a, b), bothDiffer(a, result, b)
	}
	if x.op == opInc || x.op == opDec {
		carry = nil
	}
	x.setFlags(result, carry, overflow)
	return result
}

func (x execution) sign(e *program.Expr) *program.Expr {
	return with(program.ShiftRight, e, program.Value(8*x.width-1))
}

// setFlags leaves the carry flag alone if carry is nil.
func (x execution) setFlags(result, carry, overflow *program.Expr) {
	x.grow(40, x.pos)
	values := [...]*program.Expr{zeroFlag: with(program.Eq, result, 0), signFlag: x.sign(result), carryFlag: carry, overflowFlag: overflow}
	for f, value := range values {
		if x.flags&(1<<f) != 0 && value != nil {
			x.assign(x.flag(flag(f), x.pos).Ref, value, x.pos)
		}
	}
}

// shift changes no flag if the count is 0. Past a count of 1 the architecture leaves the overflow
// flag open, and it is computed in the same way.
func (x execution) shift() {
	bits := program.Value(8 * x.width)
	a, count := x.get(&x.target), with(program.BitAnd, x.get(&x.source), max(bits, 32)-1)
	var result, lastOut, overflow *program.Expr
	if x.op == opShiftLeft {
		result = low(x.binary(program.ShiftLeft, a, count), x.width)
		lastOut = with(program.BitAnd, x.binary(program.ShiftRight, a, x.binary(program.WrapSub, literal(bits, x.pos), count)), 1)
		overflow = x.binary(program.BitXor, x.sign(result), lastOut)
	} else {
		result, overflow = x.binary(program.ShiftRight, a, count), x.sign(a)
		if x.op == opShiftSigned {
			a, overflow = signed(a, x.width), literal(0, x.pos)
			kept := x.binary(program.WrapSub, literal(64, x.pos), count)
			result = low(x.binary(program.SignExtend, x.binary(program.ShiftRight, a, count), kept), x.width)
		}
		lastOut = with(program.BitAnd, x.binary(program.ShiftRight, a, with(program.WrapSub, count, 1)), 1)
	}
	done := x.newNode()
	x.branch(with(program.Ne, count, 0), done, x.pos, func() { x.setFlags(result, lastOut, overflow) })
	x.join(done, x.pos)
	x.put(&x.target, result)
}

func (x execution) exchange() {
	old, value := x.keep(x.get(&x.target), x.pos), x.get(&x.source)
	if x.op == opExchangeAdd {
		value = x.compute(program.WrapAdd, old, value)
	}
	value = x.keep(value, x.pos)
	x.put(&x.source, old)
	x.put(&x.target, value)
}

// compareExchange writes the old value back to memory if the comparison fails, as the processor
// does. Under a lock nobody could tell.
func (x execution) compareExchange() {
	expected := operand{kind: inRegister, reg: registerPart{number: accumulator, size: x.width}}
	old, done := x.get(&x.target), x.newNode()
	difference := x.compute(program.WrapSub, x.get(&expected), old)
	x.branch(with(program.Eq, difference, 0), done, x.pos, func() { x.put(&x.target, x.get(&x.source)) })
	if x.put(&expected, old); x.target.kind == inMemory && !x.locked {
		x.put(&x.target, old)
	}
	x.join(done, x.pos)
}
