package fencing

import (
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// Positions says where fences may go.
type Positions uint8

const (
	// Anywhere allows a fence between any two statements. It holds for every process that runs them.
	Anywhere Positions = iota
	// Writes allows a fence only directly after a plain write, and for each process separately. With
	// verify.Options.Param, anonymous copies count as one.
	Writes
)

func (p Positions) String() string { return [...]string{"anywhere", "writes"}[p] }

const (
	// RuledOut is the price of a place that must stay free of fences.
	RuledOut = 0
	// MaxPrice keeps the sum of all prices, with its tie-breakers, within 64 bits.
	MaxPrice = 1_000_000
)

// Price sets the cost of a fence at the places on lines First to Last.
type Price struct{ First, Last, Cost int }

// Options configures Find and Apply. The zero value finds one cheapest set under TSO.
type Options struct {
	// Verify configures each of the searches.
	Verify verify.Options
	// Defines overrides constants, as for the compiler.
	Defines map[string]string
	At      Positions
	// Prices replace the default cost of 1; of two for one line, the later counts. Under PSO they are
	// the costs of store-store fences, and a full fence costs twice as much.
	Prices []Price
	// All asks for every inclusion-minimal set, in Result.Choices.
	All bool
	// Runs asks for the run that appears without each fence.
	Runs bool
	// Removable asks which of the program's own fences it can do without.
	Removable bool
}

// Verdict is the answer of Find. The zero value claims nothing.
type Verdict uint8

const (
	Unknown   Verdict = iota // a limit ended the search
	Safe                     // no fence is needed
	Fixed                    // the fences are proved sufficient, and no cheaper set is
	Unfixable                // no set of allowed fences is sufficient
)

func (v Verdict) String() string { return [...]string{"unknown", "safe", "fixed", "unfixable"}[v] }

// Result is the outcome of Find. Its positions refer to the text that was given.
type Result struct {
	Verdict Verdict
	Reason  string // why the verdict is Unknown or Unfixable
	Program *program.Program
	// Proved says that Fences makes the program safe. Under Unknown, a cheaper set may do so too.
	Proved bool
	Fences []Fence
	// Cost is that of Fences. No sufficient set costs less than LowerBound.
	Cost, LowerBound int
	// Choices holds the inclusion-minimal sets as a product: each of them takes one alternative from
	// every choice.
	Choices []Choice
	// Run, if Unfixable, breaks a property whichever fences are added.
	Run *Run
	// Removable lists fences of the program that can all go once Fences are in. A limit kept those in
	// Unchecked from being decided.
	Removable, Unchecked []Existing
	Notes                []verify.Note // of the proof
	Searches             int           // calls of verify.Verify
	Elapsed              time.Duration
}

// Choice lists alternatives, each a part of a set of fences.
type Choice [][]Fence

// Kind is the strength of a fence.
type Kind uint8

const (
	Full       Kind = iota
	StoreStore      // orders stores only
)

// Side says where a fence stands in relation to a position.
type Side uint8

const (
	After  Side = iota // the statement that starts there, or that ends there after several lines
	Before             // the statement or the closing brace that starts there
)

func (s Side) String() string { return [...]string{"after", "before"}[s] }

// Place is a point in the source at which a fence may stand.
type Place struct {
	Pos       ast.Pos
	Side      Side
	Processes []int // that would run the fence

	gap *gap // nil under Writes
}

// Fence is a fence to add.
type Fence struct {
	Place
	Kind Kind
	Cost int
	// Keeps and Without are set only in the Fences of a Fixed result, the latter on request.
	Keeps   *Order
	Without *Run
}

// Order is a write and a later access of one process that must not pass it.
type Order struct {
	Process      int
	Write, Later Access
}

// Access is a load or a store in the source.
type Access struct {
	Pos   ast.Pos
	Cell  int
	Write bool
}

// Run is a counterexample of a program that may have fences added to it.
type Run struct {
	Program *program.Program
	Trace   *tso.Trace
}

// Existing is a fence, or a locked write, that the program has already.
type Existing struct {
	Pos  ast.Pos
	Word string // as the source spells it
}
