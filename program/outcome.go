package program

import "github.com/dualtso/dualtso/ast"

// Outcome is the exact answer of a search. A search that has none returns an error.
type Outcome struct {
	Run *Run // reaches a violation; nil if there is none
	// Escapes lists, for a safe program, the instructions that a range may have blocked.
	Escapes []ast.Pos
}

// Reductions is a set of optimisations. None of them changes a verdict.
type Reductions uint16

const (
	// Symmetry keeps one configuration for all that differ by swapping interchangeable processes.
	Symmetry Reductions = 1 << iota
	// DataSymmetry does the same for a renaming of Handles, in the forward search.
	DataSymmetry
	// MergeLocal joins instructions that touch no memory to their neighbours.
	MergeLocal
	// PartialOrder explores one order of steps that commute, in the forward search.
	PartialOrder
	// WriteThrough bypasses the buffer for a store that no load can pass, in the forward search.
	WriteThrough
	// DeadCells forgets a cell that nothing will read again, in the forward search.
	DeadCells
	// FreshReads undoes a load at once where no store can be buffered, in the backward search.
	FreshReads
	// Widening guesses more general constraints, in the backward search.
	Widening
	// UnionCover lets several constraints together cover another, in the backward search.
	UnionCover

	AllReductions = UnionCover<<1 - 1
)

// Has reports whether r includes reduction.
func (r Reductions) Has(reduction Reductions) bool { return r&reduction != 0 }
