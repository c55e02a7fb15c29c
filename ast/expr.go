package ast

// Expr is an expression. Grouping brackets leave no node.
type Expr interface {
	Node
	expr()
}

// Operator is an operator as .tso spells it, such as "==" or "!".
type Operator string

// Expressions of both formats.
type (
	// Name is an identifier. That of an .rmm register includes the "$".
	Name struct {
		Span
		Text string
	}
	// Number is an integer literal.
	Number struct {
		Span
		Value int64
	}
	// Bool is "true" or "false".
	Bool struct {
		Span
		Value bool
	}
	// Any is an arbitrary value: "any", or "*" in .rmm.
	Any struct{ Span }
	// Unary is "!X" or "-X".
	Unary struct {
		Span
		Op Operator
		X  Expr
	}
	// Binary is "X Op Y", for an operator that evaluates both sides.
	Binary struct {
		Span
		Op   Operator
		X, Y Expr
	}
	// Logical is a chain of "&&" if All is set, and of "||" otherwise.
	Logical struct {
		Span
		All      bool
		Operands []Expr
	}
)

// Expressions of .tso.
type (
	// Index is "X[Index]".
	Index struct {
		Span
		X, Index Expr
	}
	// Call calls a procedure or a built-in.
	Call struct {
		Span
		Name    *Name
		Args    []Expr
		Helping bool // the statement is "helping cas(...)"
	}
	// List is "[a, b]", the initial value of an array.
	List struct {
		Span
		Elements []Expr
	}
	// Quantifier is "forall Binding: Body" if All is set, and "exists Binding: Body" otherwise.
	Quantifier struct {
		Span
		All bool
		Binding
		Body Expr
	}
	// At is "Process@Label".
	At struct {
		Span
		Process Expr
		Label   *Name
	}
	// Local is "Process.Name".
	Local struct {
		Span
		Process Expr
		Name    *Name
	}
)

// Locations of .rmm.
type (
	// Owned is "Name[Other]", or "Name[my]" if Other is nil.
	Owned struct {
		Span
		Name  *Name
		Other *Number
	}
	// Pointer is "[Index]".
	Pointer struct {
		Span
		Index Expr
	}
)

func (*Name) expr()       {}
func (*Number) expr()     {}
func (*Bool) expr()       {}
func (*Any) expr()        {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*Logical) expr()    {}
func (*Index) expr()      {}
func (*Call) expr()       {}
func (*List) expr()       {}
func (*Quantifier) expr() {}
func (*At) expr()         {}
func (*Local) expr()      {}
func (*Owned) expr()      {}
func (*Pointer) expr()    {}
