package program

import (
	"math"
	"math/bits"

	"github.com/dualtso/dualtso/ast"
)

// Operator says what an Expr computes.
type Operator uint8

const (
	Const    Operator = iota // Value
	Register                 // Ref, a register of the running process; not in properties

	// These three occur only in properties. Their Ref has no Index.
	At      // whether Process is at node Ref.Base
	LocalOf // register Ref.Base of Process
	Memory  // cell Ref.Base

	Not
	Neg
	And   // any number of operands, left to right, stopping at the first false one
	Or    // any number of operands, left to right, stopping at the first true one
	Count // how many operands hold; one operand for each process of group number Value

	Add
	Sub
	Mul
	Div // rounds so that Mod is never negative
	Mod // in 0..|divisor|-1, so that (i-1) % N wraps around
	BitAnd
	BitOr
	BitXor
	Eq
	Ne
	Lt
	Le
	Gt
	Ge

	// These work on 64 bits as a processor does, and never fail.
	WrapAdd
	WrapSub
	ShiftLeft
	ShiftRight // fills with zeros
	SignExtend // the first operand, from as many low bits as the second one says
)

// Expr is an expression without side effects or memory accesses.
type Expr struct {
	Op      Operator
	Value   Value
	Process int
	Ref     Ref
	Args    []*Expr
	Pos     ast.Pos
}

// Walk calls visit on e and on everything below it. A nil e has nothing to visit.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	e.Ref.Index.Walk(visit)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Env supplies the leaves of an expression.
type Env struct {
	Regs   []Value // for code
	Locals []Local // for properties
	Memory []Value // for final properties
}

// Eval computes e. The value is meaningful only if the status is OK, except that BadIndex comes
// with the offending index.
func (env *Env) Eval(e *Expr) (Value, Status) {
	switch e.Op {
	case Const:
		return e.Value, OK
	case Register:
		reg, status := env.resolve(&e.Ref)
		if status != OK {
			return Value(reg), status
		}
		return env.Regs[reg], OK
	case At:
		return truth(env.Locals[e.Process].Node == e.Ref.Base), OK
	case LocalOf:
		return env.Locals[e.Process].Regs[e.Ref.Base], OK
	case Memory:
		return env.Memory[e.Ref.Base], OK
	case And, Or, Count:
		return env.evalList(e)
	}
	a, status := env.Eval(e.Args[0])
	switch {
	case status != OK:
		return a, status
	case e.Op == Not:
		return truth(a == 0), OK
	case e.Op == Neg:
		return Apply(Sub, 0, a)
	}
	b, status := env.Eval(e.Args[1])
	if status != OK {
		return b, status
	}
	return Apply(e.Op, a, b)
}

// evalList lets an operand of a property decide an And or Or even if an earlier one overflows, since
// the searches split and reorder them. In code the overflow could stand before a violation.
func (env *Env) evalList(e *Expr) (Value, Status) {
	var holding Value
	outcome := OK
	for _, arg := range e.Args {
		v, status := env.Eval(arg)
		switch {
		case status == Overflow && env.Locals != nil:
			outcome = Overflow
		case status != OK && outcome != OK:
			return 0, outcome
		case status != OK:
			return v, status
		case e.Op == And && v == 0, e.Op == Or && v != 0:
			return truth(v != 0), OK
		}
		holding += truth(v != 0)
	}
	if e.Op == Count {
		return holding, outcome
	}
	return truth(e.Op == And), outcome
}

// resolve returns the number of the register or cell that ref names.
func (env *Env) resolve(ref *Ref) (int, Status) {
	if ref.Index == nil {
		return ref.Base, OK
	}
	index, status := env.Eval(ref.Index)
	if status != OK {
		return int(index), status
	}
	if index < 0 || index >= Value(ref.Len) {
		return int(index), BadIndex
	}
	return ref.Base + int(index), OK
}

// Apply computes a binary operator.
func Apply(op Operator, a, b Value) (Value, Status) {
	switch op {
	case Add:
		return checked(a+b, (a+b > a) == (b > 0))
	case Sub:
		return checked(a-b, (a-b < a) == (b > 0))
	case Mul:
		hi, lo := bits.Mul64(magnitude(a), magnitude(b))
		return checked(a*b, hi == 0 && lo <= math.MaxInt64)
	case Div, Mod:
		return divide(op, a, b)
	case BitAnd:
		return a & b, OK
	case BitOr:
		return a | b, OK
	case BitXor:
		return a ^ b, OK
	case Eq:
		return truth(a == b), OK
	case Ne:
		return truth(a != b), OK
	case Lt:
		return truth(a < b), OK
	case Le:
		return truth(a <= b), OK
	case Gt:
		return truth(a > b), OK
	case Ge:
		return truth(a >= b), OK
	case WrapAdd:
		return a + b, OK
	case WrapSub:
		return a - b, OK
	case ShiftLeft:
		return a << uint64(b), OK
	case ShiftRight:
		return Value(uint64(a) >> uint64(b)), OK
	case SignExtend:
		return a << uint64(64-b) >> uint64(64-b), OK
	}
	panic("program: not a binary operator")
}

func divide(op Operator, a, b Value) (Value, Status) {
	if b == 0 {
		return 0, DivisionByZero
	}
	quotient, remainder := a/b, a%b
	switch {
	case remainder < 0 && b > 0:
		quotient, remainder = quotient-1, remainder+b
	case remainder < 0:
		quotient, remainder = quotient+1, remainder-b
	}
	if op == Mod {
		return remainder, OK
	}
	return checked(quotient, a != math.MinInt64 || b != -1)
}

func checked(v Value, fits bool) (Value, Status) {
	if !fits {
		return 0, Overflow
	}
	return v, OK
}

func magnitude(v Value) uint64 {
	if v < 0 {
		return -uint64(v)
	}
	return uint64(v)
}

func truth(b bool) Value {
	if b {
		return 1
	}
	return 0
}
