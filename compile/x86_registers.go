package compile

import (
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// registerNames lists the machine registers in the order in which a final state shows them, each
// with the names of its low 8, 4, 2 and 1 bytes, and of its second byte.
var registerNames = [...][5]string{
	{"rip"}, {"cs"},
	{"rax", "eax", "ax", "al", "ah"}, {"rbx", "ebx", "bx", "bl", "bh"},
	{"rcx", "ecx", "cx", "cl", "ch"}, {"rdx", "edx", "dx", "dl", "dh"},
	{"rsi", "esi", "si", "sil"}, {"rdi", "edi", "di", "dil"},
	{"rbp", "ebp", "bp", "bpl"}, {"rsp", "esp", "sp", "spl"},
	{"r8", "r8d", "r8w", "r8b"}, {"r9", "r9d", "r9w", "r9b"},
	{"r10", "r10d", "r10w", "r10b"}, {"r11", "r11d", "r11w", "r11b"},
	{"r12", "r12d", "r12w", "r12b"}, {"r13", "r13d", "r13w", "r13b"},
	{"r14", "r14d", "r14w", "r14b"}, {"r15", "r15d", "r15w", "r15b"},
}

// Registers are numbered as in registerNames. The flags and the symbolic registers follow.
const (
	instructionPointer = 0
	accumulator        = 2
	firstWideOnly      = 10 // X86 has no registers from this one on
	firstFlag          = len(registerNames)
	firstSymbolic      = firstFlag + 4
	maxSymbolic        = 64 - firstSymbolic // so that all fit in a registerSet
)

type registerSet uint64

// registerPart is the part of a register that an operand names.
type registerPart struct {
	number int
	size   int  // in bytes
	high   bool // the second byte
}

// register looks up a name in either case, with or without its "%".
func (l *litmusCompiler) register(name string) (registerPart, bool) {
	if i := slices.Index(l.symbolic, name); i >= 0 {
		return registerPart{number: firstSymbolic + i, size: l.wordSize}, true
	}
	name = strings.ToLower(strings.TrimPrefix(name, "%"))
	for number := range registerNames {
		if part := slices.Index(registerNames[number][:], name); part >= 0 {
			reg := registerPart{number, max(8>>part, 1), part == 4}
			return reg, l.test.Wide || reg.size < 8 && number < firstWideOnly
		}
	}
	return registerPart{}, false
}

func (l *litmusCompiler) registerName(number int) string {
	switch {
	case number >= firstSymbolic:
		return l.symbolic[number-firstSymbolic]
	case number >= firstFlag:
		return [...]string{"ZF", "SF", "CF", "OF"}[number-firstFlag]
	case l.test.Wide:
		return registerNames[number][0]
	}
	return strings.ToUpper(registerNames[number][1])
}

func (l *litmusCompiler) whole(number int, pos ast.Pos) *program.Expr {
	return &program.Expr{Op: program.Register, Ref: program.Ref{Base: l.slot(number).place}, Pos: pos}
}

func (l *litmusCompiler) readRegister(reg registerPart, pos ast.Pos) *program.Expr {
	e := l.whole(reg.number, pos)
	if reg.high {
		e = with(program.ShiftRight, e, 8)
	}
	if reg.size < l.wordSize {
		e = low(e, reg.size)
	}
	return e
}

// writeRegister assigns a value that fits the part. Writing four bytes clears the rest of the
// register, and writing fewer keeps it.
func (l *litmusCompiler) writeRegister(reg registerPart, value *program.Expr, pos ast.Pos) {
	whole := l.whole(reg.number, pos)
	if reg.size < 4 {
		mask := truncate(-1, reg.size)
		if reg.high {
			value, mask = with(program.ShiftLeft, value, 8), mask<<8
		}
		value = apply(program.BitOr, with(program.BitAnd, whole, ^mask), value, pos)
	}
	l.assign(whole.Ref, value, pos)
}

// flag is a status flag.
type flag uint8

const (
	zeroFlag flag = iota
	signFlag
	carryFlag
	overflowFlag
)

type flagSet uint8

func (l *litmusCompiler) flag(f flag, pos ast.Pos) *program.Expr {
	return l.whole(firstFlag+int(f), pos)
}

// flagTest is the condition of a jump, a conditional move or a set. It holds if any of its flags is
// set, where the overflow flag together with the sign flag stands for their difference.
type flagTest struct {
	flags   flagSet
	negated bool
}

// flagTestNamed decodes the end of a mnemonic such as "jne".
func flagTestNamed(name string) (flagTest, bool) {
	const less = 1<<signFlag | 1<<overflowFlag
	positive, negated := strings.CutPrefix(name, "n")
	var test flagTest
	switch positive {
	case "e", "z", "eq":
		test = flagTest{flags: 1 << zeroFlag}
	case "s":
		test = flagTest{flags: 1 << signFlag}
	case "o":
		test = flagTest{flags: 1 << overflowFlag}
	case "b", "c", "ae":
		test = flagTest{1 << carryFlag, positive == "ae"}
	case "be", "a":
		test = flagTest{1<<carryFlag | 1<<zeroFlag, positive == "a"}
	case "l", "lt", "ge":
		test = flagTest{less, positive == "ge"}
	case "le", "g", "gt":
		test = flagTest{less | 1<<zeroFlag, positive != "le"}
	}
	test.negated = test.negated != negated
	return test, test.flags != 0
}

func (l *litmusCompiler) passes(test flagTest, pos ast.Pos) *program.Expr {
	var set []*program.Expr
	for f := zeroFlag; f <= overflowFlag; f++ {
		switch {
		case test.flags&(1<<f) == 0:
		case f == overflowFlag && test.flags&(1<<signFlag) != 0:
			set[len(set)-1] = apply(program.Ne, set[len(set)-1], l.flag(f, pos), pos)
		default:
			set = append(set, l.flag(f, pos))
		}
	}
	if test.negated {
		return not(junction(false, set, pos), pos)
	}
	return junction(false, set, pos)
}
