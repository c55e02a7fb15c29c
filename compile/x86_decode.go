package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

type opcode uint8

const (
	opUnknown opcode = iota
	opLabel
	opNop // takes any operands and touches none of them
	opFence
	opStoreFence
	opReturn
	opJump
	opJumpIf
	opMove
	opMoveIf
	opSetIf
	opAddress
	opCompare
	opTest
	opShiftLeft
	opShiftRight
	opShiftSigned

	// The rest may take a lock prefix.
	opAdd
	opSub
	opAnd
	opOr
	opXor
	opInc
	opDec
	opNeg
	opNot
	opExchange
	opExchangeAdd
	opCompareExchange
)

// mnemonics is searched in order, which costs less than building a map in every run.
var mnemonics = [...]struct {
	name     string
	op       opcode
	operands int
}{
	{"mov", opMove, 2}, {"mfence", opFence, 0}, {"movabs", opMove, 2}, {"lea", opAddress, 2},
	{"sfence", opStoreFence, 0}, {"lfence", opNop, 0}, {"ret", opReturn, 0}, {"jmp", opJump, 1},
	{"cmp", opCompare, 2}, {"test", opTest, 2}, {"add", opAdd, 2}, {"sub", opSub, 2},
	{"and", opAnd, 2}, {"or", opOr, 2}, {"xor", opXor, 2},
	{"inc", opInc, 1}, {"dec", opDec, 1}, {"neg", opNeg, 1}, {"not", opNot, 1},
	{"shl", opShiftLeft, 2}, {"sal", opShiftLeft, 2}, {"shr", opShiftRight, 2}, {"sar", opShiftSigned, 2},
	{"xchg", opExchange, 2}, {"xadd", opExchangeAdd, 2}, {"cmpxchg", opCompareExchange, 2},
	{"nop", opNop, 0}, {"pause", opNop, 0}, {"endbr32", opNop, 0}, {"endbr64", opNop, 0},
	{"clflush", opNop, 0}, {"clflushopt", opNop, 0}, {"clwb", opNop, 0},
}

// instruction is a decoded ast.Instruction.
type instruction struct {
	op             opcode
	test           flagTest
	locked         bool
	width          int    // of its operands, in bytes
	name           string // the mnemonic
	label          *ast.Name
	target, source operand
	pos            ast.Pos
}

func (in *instruction) shifts() bool { return opShiftLeft <= in.op && in.op <= opShiftSigned }

// accessed returns the operand through which the instruction reaches memory, or nil.
func (in *instruction) accessed() *operand {
	switch {
	case in.target.kind == inMemory:
		return &in.target
	case in.source.kind == inMemory && in.op != opAddress:
		return &in.source
	}
	return nil
}

type operandKind uint8

const (
	absent operandKind = iota
	immediate
	inRegister
	inMemory
)

// operand is a decoded ast.Operand. An address is value plus the scaled registers.
type operand struct {
	kind   operandKind
	reg    registerPart
	value  program.Value
	scaled []scaledRegister
	wraps  int // the size in bytes at which an address wraps: that of its registers
	cell   int // unless the address is computed
}

type scaledRegister struct {
	registerPart
	shift program.Value
}

// computed reports whether the address is known only at run time.
func (o *operand) computed() bool { return len(o.scaled) > 0 }

func (l *litmusCompiler) decodeThread(code []ast.Instruction) {
	l.code = make([]instruction, len(code))
	for i := range code {
		l.grow(8, code[i].Start)
		l.decode(&code[i], &l.code[i])
	}
	for i := range l.code {
		if o := l.code[i].accessed(); o != nil {
			l.resolveAddress(o, &l.code[i])
		}
	}
}

// resolveAddress replaces each register that never changes by its initial value.
func (l *litmusCompiler) resolveAddress(o *operand, in *instruction) {
	o.scaled = slices.DeleteFunc(o.scaled, func(reg scaledRegister) bool {
		fixed := l.written&(1<<reg.number) == 0
		if place := l.slot(reg.number).place; fixed {
			o.value += truncate(l.init[place], reg.size) << reg.shift
		}
		return fixed
	})
	if o.value = truncate(o.value, o.wraps); !o.computed() {
		o.cell = l.cellAt(o.value, in.width, in.pos)
	}
}

// identify sets the opcode of a mnemonic without a size suffix, and returns how many operands it takes.
func (in *instruction) identify(name string) (operands int) {
	for _, m := range &mnemonics {
		if m.name == name {
			in.op = m.op
			return m.operands
		}
	}
	for i, prefix := range [...]string{"j", "set", "cmov"} {
		if ending, ok := strings.CutPrefix(name, prefix); ok {
			if in.test, ok = flagTestNamed(ending); ok {
				in.op = [...]opcode{opJumpIf, opSetIf, opMoveIf}[i]
				return max(i, 1)
			}
		}
	}
	return 0
}

func (l *litmusCompiler) decode(text *ast.Instruction, in *instruction) {
	if in.pos = text.Start; text.IsLabel {
		in.op, in.label = opLabel, &text.Name
		return
	}
	in.name, in.locked = strings.ToLower(text.Name.Text), text.Locked
	count, last := in.identify(in.name), len(in.name)-1
	if suffix := strings.IndexByte("bwlq", in.name[last]); in.op == opUnknown && suffix >= 0 {
		count, in.width = in.identify(in.name[:last]), 1<<suffix
	}
	operands := text.Operands
	switch {
	case in.op == opUnknown:
		l.fail(text.Name.Start, "the instruction '"+text.Name.Text+"' is not supported", "docs/litmus.md lists those that are")
	case in.op == opNop:
	case in.shifts() && len(operands) == 1:
		in.target, in.source = l.operand(&operands[0], in), operand{kind: immediate, value: 1}
	case len(operands) != count:
		l.fail(in.pos, fmt.Sprintf("'%s' takes %s", text.Name.Text, [...]string{"no operand", "one operand", "two operands"}[count]), "")
	case in.op == opJump || in.op == opJumpIf:
		if o := &operands[0]; o.Form != ast.Bare || len(o.Terms) != 1 || o.Offset != 0 {
			l.fail(o.Start, "'"+text.Name.Text+"' needs a label", "")
		}
		in.label = &operands[0].Terms[0].Name
	case count == 1:
		in.target = l.operand(&operands[0], in)
	case count == 2:
		in.target, in.source = l.operand(&operands[0], in), l.operand(&operands[1], in)
	}
	l.checkOperands(in)
	l.noteEffects(in)
}

func (l *litmusCompiler) checkOperands(in *instruction) {
	// herd7 writes the memory operand of these first in both dialects.
	if in.op >= opExchange && in.source.kind == inMemory {
		in.target, in.source = in.source, in.target
	}
	problem := ""
	switch target, source := in.target.kind, in.source.kind; {
	case in.locked && (in.op < opAdd || target != inMemory):
		problem = "cannot take a lock prefix here"
	case target == inMemory && source == inMemory:
		problem = "cannot have two operands in memory"
	case target == immediate && in.op != opCompare && in.op != opTest:
		problem = "cannot write to a constant"
	case in.op >= opExchange && source != inRegister, (in.op == opMoveIf || in.op == opAddress) && target != inRegister:
		problem = "needs a register"
	case in.op == opAddress && source != inMemory:
		problem = "needs an address"
	case in.shifts() && source == inMemory:
		problem = "cannot take its count from memory"
	}
	if problem != "" {
		l.fail(in.pos, "'"+in.name+"' "+problem, "")
	}
	if in.target.kind == inRegister {
		l.requireSize(in, in.target.reg.size)
	}
	if in.source.kind == inRegister && !in.shifts() {
		l.requireSize(in, in.source.reg.size)
	}
	switch {
	case in.width > l.wordSize && in.target.kind != absent:
		l.fail(in.pos, "'"+in.name+"' works on 8 bytes, which X86 cannot", "use the X86_64 dialect")
	case in.width == 0 && in.op == opSetIf && l.test.Wide:
		in.width = 1
	case in.width == 0:
		in.width = 4
	}
	in.locked = in.locked || in.op == opExchange && in.target.kind == inMemory
}

func (l *litmusCompiler) requireSize(in *instruction, size int) {
	if in.width != 0 && in.width != size {
		l.fail(in.pos, fmt.Sprintf("'%s' has mixed-size operands, of %d and %d bytes", in.name, in.width, size),
			"the suffix and the registers must agree, as in movl with %eax and movq with %rax")
	}
	in.width = size
}

func (l *litmusCompiler) noteEffects(in *instruction) {
	l.flags |= in.test.flags
	if in.target.kind == inRegister && in.op != opCompare && in.op != opTest {
		l.written |= 1 << in.target.reg.number
	}
	switch in.op {
	case opExchange, opExchangeAdd:
		l.written |= 1 << in.source.reg.number
	case opCompareExchange:
		l.written |= 1 << accumulator
	}
}

func (l *litmusCompiler) operand(text *ast.Operand, in *instruction) operand {
	if text.Size > 0 {
		l.requireSize(in, text.Size)
	}
	if text.Form == ast.Bare && len(text.Terms) == 1 && text.Terms[0].Factor == 1 && text.Offset == 0 {
		if reg, ok := l.registerTerm(&text.Terms[0]); ok {
			if reg.number < accumulator {
				l.fail(text.Start, "'"+text.Terms[0].Text+"' cannot be an operand", "")
			}
			return operand{kind: inRegister, reg: reg}
		}
	}
	o := operand{kind: immediate, value: text.Offset, wraps: l.wordSize}
	switch {
	case text.Form == ast.Bare && len(text.Terms) > 0 && !l.test.Wide:
		name := text.Terms[0].Text
		l.fail(text.Start, "'"+name+"' is not a register", "write ["+name+"] for the content of a location, and $"+name+" for its address")
	case text.Form == ast.Indirect || text.Form == ast.Bare && len(text.Terms) > 0:
		o.kind = inMemory
	}
	for i := range text.Terms {
		l.addTerm(&o, &text.Terms[i], len(text.Terms) > 1 || o.kind == immediate || in.op == opAddress)
	}
	return o
}

// addTerm adds a term to an address. If exposes is set, the address may be computed with.
func (l *litmusCompiler) addTerm(o *operand, term *ast.Term, exposes bool) {
	reg, isRegister := l.registerTerm(term)
	shift := slices.Index([]int64{1, 2, 4, 8}, term.Factor)
	switch {
	case !isRegister && shift == 0:
		v := l.locationNamed(term.Text, term.Start)
		o.value, v.exposed = o.value+v.address, v.exposed || exposes
	case !isRegister || shift < 0:
		l.fail(term.Start, "only a register can be scaled, and only by 1, 2, 4 or 8", "")
	case o.kind == immediate || reg.size < 4:
		l.fail(term.Start, "'"+term.Text+"' cannot be part of this operand", "")
	case o.computed() && reg.size != o.wraps:
		l.fail(term.Start, "the registers of an address must have one size", "")
	case reg.number != instructionPointer: // x(%rip) is a way to spell x
		o.scaled, o.wraps = append(o.scaled, scaledRegister{reg, program.Value(shift)}), reg.size
	}
}

// registerTerm returns the register that a term names, unless it names a location.
func (l *litmusCompiler) registerTerm(term *ast.Term) (registerPart, bool) {
	marked := term.Text[0] == '%'
	if l.test.Wide && !marked {
		return registerPart{}, false
	}
	reg, ok := l.register(term.Text)
	if marked && !ok {
		l.fail(term.Start, "the register '"+term.Text+"' is not supported", "a symbolic register needs an entry in the initial state")
	}
	return reg, ok
}
