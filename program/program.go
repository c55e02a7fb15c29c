// Package program is the compiled form of a model and the only place that says what an
// instruction does.
//
// A process is a control-flow graph whose edges each make at most one memory access. Step runs one
// edge. A Machine builds on it and unfolds a process lazily into an automaton over its local
// states, which is what the search engines walk.
package program

import (
	"math"
	"strconv"

	"github.com/dualtso/dualtso/ast"
)

// Value is the content of a cell or a register. False is 0 and true is 1.
type Value = int64

// Domain is the inclusive range of values that a variable may hold.
type Domain struct {
	Lo, Hi Value
	Bool   bool // print as false and true
	// Notation, if set, spells the values.
	Notation Notation
}

// Notation spells values that are more than numbers, such as addresses.
type Notation interface{ Spell(Value) string }

// Integers is the domain of a variable without bounds. A computation that does not fit in a Value
// stops with Overflow, so it never yields a verdict.
var Integers = Domain{Lo: math.MinInt64, Hi: math.MaxInt64}

// Contains reports whether v lies in d.
func (d Domain) Contains(v Value) bool { return d.Lo <= v && v <= d.Hi }

// Span returns Hi-Lo, which is one less than the number of values and so always fits.
func (d Domain) Span() uint64 { return uint64(d.Hi) - uint64(d.Lo) }

// Enclose returns bounds on "x op y" for x in d and y in other. The operator is Add or Sub.
func (d Domain) Enclose(op Operator, other Domain) Domain {
	if op == Sub {
		other.Lo, other.Hi = other.Hi, other.Lo
	}
	lo, loStatus := Apply(op, d.Lo, other.Lo)
	hi, hiStatus := Apply(op, d.Hi, other.Hi)
	if loStatus != OK || hiStatus != OK {
		return Integers
	}
	return Domain{Lo: lo, Hi: hi}
}

// Format spells v as the source would.
func (d Domain) Format(v Value) string {
	switch {
	case d.Notation != nil:
		return d.Notation.Spell(v)
	case d.Bool:
		return strconv.FormatBool(v != 0)
	}
	return strconv.FormatInt(v, 10)
}

// Variable is a register or a cell. Arrays are flattened, one Variable for each element.
type Variable struct {
	Name   string // such as "flag[1]"; empty for a register that the compiler introduced
	Domain Domain
	Pos    ast.Pos
}

// Cell is one word of shared memory.
type Cell struct {
	Variable
	Init    Value
	AnyInit bool // starts with an arbitrary value of its domain instead of Init
}

// Program is a set of processes over shared cells, with the properties they must keep.
// It is immutable once built, so engines may share it.
type Program struct {
	Source     *ast.Source
	Cells      []Cell
	Processes  []Process // in declaration order, counting copies
	Groups     []Group
	Properties []Property
	Progress   []Progress
	Question   *Question // nil unless final states are asked for
	// RangesBlock makes a value outside its domain, or an index outside its array, block the
	// process (.rmm). Otherwise it is a violation.
	RangesBlock bool
}

// Group is one process declaration. It stands for Processes[First:First+Count].
type Group struct {
	Name         string
	Pos          ast.Pos
	First, Count int
	Anonymous    bool      // its copies cannot be told apart: they share one Code and one Init
	Rigid        *Rigidity // set if Count cannot be changed, although the source allows for copies
}

// Rigidity is a place where the source depends on the number of copies of a group.
type Rigidity struct {
	Pos    ast.Pos
	Reason string
}

// Process is one thread. It starts at node 0 of Code with its registers set to Init.
type Process struct {
	Name string // such as "P[1]"
	Code *Code
	Init []Value
}

// Code is a control-flow graph. Processes may share one.
type Code struct {
	Registers []Variable
	Nodes     []Node
}

// Node is a control point. Any enabled edge may be taken. A node without edges ends the process.
type Node struct {
	Edges  []Edge
	Labels []string
	Pos    ast.Pos // of the last label
}

// Op says what an Edge does.
type Op uint8

const (
	Skip       Op = iota
	Assume        // enabled only if Expr holds
	Assert        // a violation unless Expr holds
	Assign        // Reg = Expr
	Choose        // Reg = an arbitrary value of its domain
	Load          // Reg = Cell; if Expr is set, enabled only if it holds afterwards
	Store         // Cell = Expr
	Fence         // waits until the process has no buffered store
	StoreFence    // orders earlier stores before later ones, which matters only under PSO
	// Lock and Snapshot open a block that runs as one step, up to its Commit, and only along a path
	// that gets there or to a violation. A block is acyclic or counts through a finite range, and
	// holds no label, fence or other block.
	Lock     // waits like Fence, then reads and writes memory directly
	Snapshot // is no fence and holds no Store; its loads see one instant and the own buffer
	Commit
)

// Edge is one instruction.
type Edge struct {
	Op Op
	// Waits says that the instruction is part of the test of an await, and does not get past it.
	Waits bool
	To    int
	Reg   Ref
	Cell  Ref
	Expr  *Expr
	// Text is the message of an Assert, if it has one, and for Lock, Snapshot and the fences the
	// word that the source uses, such as "cas".
	Text string
	// Helping marks the Lock of a cas that only does what another process is about to do. It is a
	// hint, and changes no behaviour.
	Helping bool
	Pos     ast.Pos
}

// Ref names a register or a cell: number Base, or Base+Index if Index is set. An Index must lie in
// 0..Len-1.
type Ref struct {
	Base  int
	Len   int
	Index *Expr
}

// PropertyKind says when a Property is checked.
type PropertyKind uint8

const (
	// Never is checked in every configuration. It cannot mention cells.
	Never PropertyKind = iota
	// Final is checked once all processes have ended and all buffers have drained.
	Final
)

// Property describes bad configurations.
type Property struct {
	Kind PropertyKind
	Bad  *Expr  // holds where the property is broken
	Text string // as written, such as "never count(P@critical) > 1"
	Pos  ast.Pos
}

// Progress asks that a process which is at one of the nodes From later gets to one of the nodes To.
// It is no safety property: only the search for fair runs looks at it.
type Progress struct {
	Process  int
	From, To []int
	Labels   [2]string // of From and To
	Pos      ast.Pos
}

// Local is the state of one process.
type Local struct {
	Node int
	Regs []Value
}

// Model is a memory model.
type Model uint8

const (
	TSO Model = iota
	SC
	PSO
)

func (m Model) String() string { return [...]string{"tso", "sc", "pso"}[m] }

// EdgeID names Nodes[Node].Edges[Edge] of a Code.
type EdgeID struct{ Node, Edge int }

// Access is a load or store that has happened.
type Access struct {
	Write bool
	Cell  int
	Value Value
}
