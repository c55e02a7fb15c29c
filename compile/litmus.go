package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// A litmus test is compiled in three passes. The first decodes the instructions, the second finds the
// one size at which each location is accessed, and the third emits the code.
//
// Registers and cells hold their bits without a sign, as the processor does. The type of a location
// matters only to how a final state shows it.

// litmusCompiler is the state of a litmus test that is being compiled.
type litmusCompiler struct {
	*compiler
	test     *ast.Litmus
	wordSize int // of a register, in bytes
	memory   *addressSpace
	threads  []thread
	*thread  // the one being compiled
	// symbolic lists the registers that the test names itself, such as "%r".
	symbolic []string
}

// thread is one column of a test.
type thread struct {
	state body
	code  []instruction
	slots []slot
	// written has a bit for each register that some instruction may change.
	written registerSet
	flags   flagSet // those that some instruction reads; no other is computed
}

// slot gives a machine register or a flag its place among the registers of the Code.
type slot struct {
	register, place int
	typ             wordType
	given           bool // it has an initial value
}

func (c *compiler) litmusFile(test *ast.Litmus, needsProperty bool) {
	l := &litmusCompiler{compiler: c, test: test, wordSize: 4, memory: newAddressSpace()}
	if test.Wide {
		l.wordSize = 8
	}
	l.threads = make([]thread, c.processCount(uint64(len(test.Threads)), 0, test.Threads[0].Name.Start))
	l.initialState()
	for i := range l.threads {
		l.use(i)
		l.decodeThread(test.Threads[i].Code)
	}
	l.sizeIndirectAccesses()
	c.prog.Processes, c.prog.Groups = make([]program.Process, len(l.threads)), make([]program.Group, len(l.threads))
	codes := make([]program.Code, len(l.threads))
	for i := range l.threads {
		l.use(i)
		codes[i].Nodes = l.emitThread()
	}
	l.question()
	l.finishCells()
	for i := range l.threads {
		name := test.Threads[i].Name
		codes[i].Registers = l.threads[i].state.registers
		c.prog.Processes[i] = program.Process{Name: name.Text, Code: &codes[i], Init: l.threads[i].state.init}
		c.prog.Groups[i] = program.Group{Name: name.Text, Pos: name.Start, First: i, Count: 1}
	}
	if test.Claim == nil && needsProperty {
		c.fail(test.Threads[0].Name.Start, "the test has no property to check", "add an 'exists' or a 'forall'")
	}
}

func (l *litmusCompiler) use(number int) {
	l.thread = &l.threads[number]
	l.body = &l.state
}

// slot returns the slot of a register of the current thread. It is valid until the next call.
func (l *litmusCompiler) slot(register int) *slot {
	for i := range l.slots {
		if l.slots[i].register == register {
			return &l.slots[i]
		}
	}
	if l.slots == nil {
		const usual = 3
		l.slots, l.registers, l.init = make([]slot, 0, usual), make([]program.Variable, 0, usual), make([]program.Value, 0, usual)
	}
	l.slots = append(l.slots, slot{register: register, place: len(l.registers), typ: plainInt})
	l.registers = append(l.registers, program.Variable{Name: l.registerName(register), Domain: l.memory.domain(plainInt)})
	l.init = append(l.init, 0)
	return &l.slots[len(l.slots)-1]
}

// initialState declares the locations before it reads any value, which may be the address of a
// later one.
func (l *litmusCompiler) initialState() {
	for i := range l.test.Initial {
		if item := &l.test.Initial[i]; !isRegister(&item.Location) {
			l.declareVariable(item)
		}
	}
	for i := range l.test.Initial {
		switch item := &l.test.Initial[i]; {
		case !isRegister(&item.Location):
			l.initialiseVariable(item)
		case item.Location.Thread != ast.NoThread:
			l.initialiseRegister(item, item.Location.Thread)
		default:
			for number := range l.threads {
				l.initialiseRegister(item, number)
			}
		}
	}
}

func isRegister(location *ast.Location) bool {
	return location.Thread != ast.NoThread || strings.HasPrefix(location.Name, "%")
}

func (l *litmusCompiler) initialiseRegister(item *ast.Initial, number int) {
	location := &item.Location
	if name := location.Name; name[0] == '%' && !slices.Contains(l.symbolic, name) {
		if _, known := l.register(name); !known {
			if l.symbolic = append(l.symbolic, name); len(l.symbolic) > maxSymbolic {
				l.fail(location.Start, fmt.Sprintf("the test has more than %d symbolic registers", maxSymbolic), "")
			}
		}
	}
	l.grow(1, location.Start)
	s := l.slotAt(location, number)
	if item.Type != nil {
		s.typ = l.typeOf(item)
		l.registers[s.place].Domain = l.memory.domain(s.typ)
	}
	if item.Value != nil {
		l.refuseSecondValue(s.given, location)
		s.given, l.init[s.place] = true, truncate(l.scalar(item.Value), l.wordSize)
	}
}

func (l *litmusCompiler) refuseSecondValue(given bool, location *ast.Location) {
	if given {
		l.fail(location.Start, "'"+location.Name+"' has an initial value already", "")
	}
}

// slotAt makes the given thread the current one, and returns the slot that location names in it.
func (l *litmusCompiler) slotAt(location *ast.Location, number int) *slot {
	switch {
	case number == ast.NoThread:
		l.fail(location.Start, "the register '"+location.Name+"' needs a thread", "write 0:"+location.Name)
	case number >= len(l.threads):
		l.fail(location.Start, fmt.Sprintf("the test has no thread %d", number), "")
	}
	reg, ok := l.register(location.Name)
	if !ok || reg.size < 4 || location.Index != nil {
		l.fail(location.Start, "'"+location.Name+"' is not a whole register", "name one such as "+l.registerName(accumulator))
	}
	l.use(number)
	return l.slot(reg.number)
}

func (l *litmusCompiler) scalar(e ast.Expr) program.Value {
	switch e := e.(type) {
	case *ast.Number:
		return e.Value
	case *ast.Address:
		return l.addressOf(e.Name, e.Start) + e.Offset
	}
	l.fail(e.Extent().Start, "expected one value, found a list", "only an array takes a list")
	return 0
}

// wordType is an integer type of C.
type wordType struct {
	size     int // in bytes
	unsigned bool
}

// plainInt is the type of whatever has none, as in herd7.
var plainInt = wordType{size: 4}

func (l *litmusCompiler) typeOf(item *ast.Initial) wordType {
	name := item.Type.Text
	signed := strings.TrimPrefix(name, "u")
	t := wordType{unsigned: signed != name}
	switch signed {
	case "int8_t", "char":
		t.size = 1
	case "int16_t", "short":
		t.size = 2
	case "int32_t", "int", "atomic_t":
		t.size = 4
	case "int64_t":
		t.size = 8
	case "intptr_t", "long":
		t.size = l.wordSize
	}
	switch {
	case item.Pointer:
		return wordType{size: l.wordSize}
	case t.size == 0:
		l.fail(item.Type.Start, "the type '"+name+"' is not supported", "use int, or one of int8_t to int64_t and uint8_t to uint64_t")
	}
	return t
}

// view returns the value that the bits in e have as a t.
func (t wordType) view(e *program.Expr) *program.Expr {
	if t.unsigned {
		return low(e, t.size)
	}
	return signed(e, t.size)
}

// truncate keeps the low bytes of v.
func truncate(v program.Value, size int) program.Value {
	return v & program.Value(uint64(1)<<(8*size)-1)
}

func low(e *program.Expr, size int) *program.Expr {
	if size == 8 {
		return e
	}
	return with(program.BitAnd, e, truncate(-1, size))
}

func signed(e *program.Expr, size int) *program.Expr {
	if size == 8 {
		return e
	}
	return with(program.SignExtend, e, program.Value(8*size))
}

// with applies op to e and a constant.
func with(op program.Operator, e *program.Expr, v program.Value) *program.Expr {
	return apply(op, e, literal(v, e.Pos), e.Pos)
}
