package ast

// Litmus is a test in the .litmus format.
type Litmus struct {
	Name string
	// Wide is set for the X86_64 dialect, and clear for X86.
	Wide      bool
	Initial   []Initial
	Threads   []Thread
	Locations []*Location
	Filter    Expr   // may be nil
	Claim     *Claim // may be nil
}

// Initial is "Type Location = Value" in the initial state. The Index of its Location is the length
// of an array.
type Initial struct {
	Type     *Name // may be nil
	Pointer  bool  // the type is followed by "*"
	Location Location
	Value    Expr // nil, a *Number, an *Address, or a *List of those
}

// Thread is one column of the code.
type Thread struct {
	Name Name
	Code []Instruction
}

// Instruction is one machine instruction, or with IsLabel the label that Name spells.
type Instruction struct {
	Span
	Name     Name
	IsLabel  bool
	Locked   bool
	RowEnd   Pos       // just after the ";" of its row
	Operands []Operand // the destination first, in both dialects
}

// Operand is the sum of Offset and its Terms, or what memory holds at that sum.
type Operand struct {
	Span
	Form   OperandForm
	Size   int // in bytes, if given as in "dword ptr"
	Offset int64
	Terms  []Term
}

// OperandForm is how an Operand is written.
type OperandForm uint8

const (
	Bare      OperandForm = iota // a register, a label or a number
	Immediate                    // after "$"
	Indirect                     // in brackets
)

// Term is a name times a factor. The name includes its "%", if it has one.
type Term struct {
	Name
	Factor int64
}

// Claim is the final condition of a test.
type Claim struct {
	Span
	Mode ClaimMode
	Cond Expr
}

// ClaimMode says of how many final states a Claim's condition is meant to hold.
type ClaimMode uint8

const (
	Forall ClaimMode = iota
	Exists
	NotExists
)

func (m ClaimMode) String() string { return [...]string{"forall", "exists", "~exists"}[m] }

// NoThread is the Thread of a Location that has no "N:" before it.
const NoThread = -1

// Expressions of .litmus. A condition also has *Bool, *Logical, *Unary, and *Binary with the
// operators "==" and "=>".
type (
	// Location is "Thread:Name", "Name", "[Name]" or "Name[Index]".
	Location struct {
		Span
		Thread int
		Name   string
		Index  *Number
	}
	// Address is "Name", "&Name" or "Name+Offset" where a value is expected.
	Address struct {
		Span
		Name   string
		Offset int64
	}
)

func (*Location) expr() {}
func (*Address) expr()  {}
