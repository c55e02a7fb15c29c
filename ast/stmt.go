package ast

// Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// Statements of both formats.
type (
	// Block is a sequence. In .tso its span includes the braces.
	Block struct {
		Span
		Stmts []Stmt
	}
	// Labeled is "Label: Stmt". Stmt is nil if the label ends its block.
	Labeled struct {
		Span
		Label *Name
		Stmt  Stmt
	}
	// Skip does nothing.
	Skip struct{ Span }
	// Assign is "Target = Value", or "Target Op= Value" if Op is set.
	Assign struct {
		Span
		Target Expr
		Op     Operator
		Value  Expr
	}
	// If has a nil Else if there is none.
	If struct {
		Span
		Cond       Expr
		Then, Else Stmt
	}
	// While has a nil Cond if it is spelled "loop".
	While struct {
		Span
		Cond Expr
		Body Stmt
	}
	// Either runs any one of its branches.
	Either struct {
		Span
		Branches []*Block
	}
	// Goto jumps to a label of the same process or procedure.
	Goto struct {
		Span
		Label *Name
	}
	// Assume blocks unless Cond holds.
	Assume struct {
		Span
		Cond Expr
	}
	// Fence is a full fence, or with StoresOnly a store-store fence. Word is its spelling.
	Fence struct {
		Span
		Word       string
		StoresOnly bool
	}
)

// Statements of .tso, besides Const, Var and Call.
type (
	// For counts through a range.
	For struct {
		Span
		Binding
		Body *Block
	}
	// Break leaves the innermost loop.
	Break struct{ Span }
	// Continue starts the next round of the innermost loop.
	Continue struct{ Span }
	// Return has a nil Value if there is none.
	Return struct {
		Span
		Value Expr
	}
	// Await spins until Cond holds.
	Await struct {
		Span
		Cond Expr
	}
	// Assert is a violation unless Cond holds.
	Assert struct {
		Span
		Cond    Expr
		Message string
	}
	// Atomic runs Body as one locked instruction. A Snapshot is one step too, but only loads and is
	// no fence.
	Atomic struct {
		Span
		Body     *Block
		Snapshot bool
	}
)

// Statements of .rmm. A location is a *Name, an *Owned or a *Pointer.
type (
	// Read is "read: Into := From" or "read: From = Equals".
	Read struct {
		Span
		From   Expr
		Into   *Name
		Equals Expr
	}
	// Write is "write: To := Value", perhaps after "locked" or "slocked".
	Write struct {
		Span
		To, Value           Expr
		Locked, StoreLocked bool
	}
	// Swap is "cas(At, Old, New)", which blocks rather than fails.
	Swap struct {
		Span
		At, Old, New Expr
	}
	// Locked runs one of its branches atomically. Writes says whether any of them holds a write.
	Locked struct {
		Span
		Branches []*Block
		Writes   bool
	}
)

func (*Const) stmt()    {}
func (*Var) stmt()      {}
func (*Call) stmt()     {}
func (*Block) stmt()    {}
func (*Labeled) stmt()  {}
func (*Skip) stmt()     {}
func (*Assign) stmt()   {}
func (*If) stmt()       {}
func (*While) stmt()    {}
func (*Either) stmt()   {}
func (*Goto) stmt()     {}
func (*Assume) stmt()   {}
func (*Fence) stmt()    {}
func (*For) stmt()      {}
func (*Break) stmt()    {}
func (*Continue) stmt() {}
func (*Return) stmt()   {}
func (*Await) stmt()    {}
func (*Assert) stmt()   {}
func (*Atomic) stmt()   {}
func (*Read) stmt()     {}
func (*Write) stmt()    {}
func (*Swap) stmt()     {}
func (*Locked) stmt()   {}
