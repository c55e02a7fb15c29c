package ast

// Span is the text from Start up to, but not including, End. In code that came from an .rmm macro
// each end points at its own token, so End may precede Start.
type Span struct{ Start, End Pos }

// Extent returns s. Embedding a Span makes a type a Node.
func (s Span) Extent() Span { return s }

// Node is a part of the tree.
type Node interface{ Extent() Span }

// File is one model. Each list is in source order.
type File struct {
	Source     *Source
	Globals    []Stmt // *Const and *Var
	Procs      []*Proc
	Processes  []*Process
	Properties []*Property
	Progress   []*Progress
	// Forbidden is set in .rmm files, and only there. It selects that format's rules for names and
	// ranges.
	Forbidden *Forbidden
	// Litmus is set in .litmus files, which have no other declarations.
	Litmus   *Litmus
	Comments []Span
	// Written and MacroCalls serve edits of .rmm text. Written has the span of each statement that
	// starts or ends with the argument of a macro, with the parameter standing for the argument.
	Written    map[Stmt]Span
	MacroCalls []MacroCall
}

// MacroCall is a call of an .rmm macro, with the span of the text that it stands for.
type MacroCall struct {
	Span
	Expansion Span
}

// Const is "const Name = Value".
type Const struct {
	Span
	Name  *Name
	Value Expr
}

// Var is a "shared" or "var" declaration, or an .rmm "data" or "registers" section.
type Var struct {
	Span
	Specs []VarSpec
}

// VarSpec is "a, b[2]: Type = Init". The type and the initial value apply to each of the names.
type VarSpec struct {
	Names []Declarator
	Type  *Type // may be nil
	Init  Expr  // may be nil
}

// Declarator is a declared name, with the length of each dimension if it is an array.
type Declarator struct {
	Name *Name
	Dims []Expr
}

// Type is "bool", a range, or, if neither is set, "int".
type Type struct {
	Span
	Bool  bool
	Range *Range
}

// Range is "Lo..Hi", both included.
type Range struct{ Lo, Hi Expr }

// Binding is "Name in Lo..Hi".
type Binding struct {
	Name *Name
	Range
}

// Proc is a procedure.
type Proc struct {
	Span
	Name   *Name
	Params []Param
	Result *Type // may be nil, even if the procedure returns a value
	Body   *Block
}

// Param is a parameter of a Proc.
type Param struct {
	Name *Name
	Ref  bool  // stands for the caller's variable
	Type *Type // may be nil
}

// Process declares one process, anonymous Copies, or one process for each value of Index.
type Process struct {
	Span
	Name   *Name // nil in .rmm
	Copies Expr
	Index  *Binding
	// Data and Registers are the sections of an .rmm process; either may be nil.
	Data, Registers *Var
	Body            *Block
}

// Property is "never Cond" or "final Cond".
type Property struct {
	Span
	Final bool
	Cond  Expr
}

// Progress is "progress P@from -> To".
type Progress struct {
	Span
	From *At
	To   *Name
}

// Forbidden lists the bad control states of an .rmm file.
type Forbidden struct {
	Span
	Tuples []Tuple
}

// Tuple has Width columns, one for each process. Those that hold "*" have no entry in Labels.
type Tuple struct {
	Span
	Width  int
	Labels []TupleLabel
}

// TupleLabel asks that process number Column is at Label.
type TupleLabel struct {
	Column int
	Label  Name
}
