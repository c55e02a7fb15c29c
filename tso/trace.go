// Package tso implements the classic store-buffer semantics: the forward search, and the plain
// interpreter on which every counterexample is replayed.
package tso

import (
	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// Trace is a run that has been replayed on the plain interpreter and ends in a violation.
type Trace struct {
	Initial   []program.Value // memory, by cell
	Events    []Event
	Final     []program.Local // by process
	Violation Violation
	// Overtakes lists each access that ran ahead of an earlier store of its own process to another
	// cell. It is empty if the run needs no store buffer.
	Overtakes []Overtake
}

// EventKind says what happened in an Event.
type EventKind uint8

const (
	Load   EventKind = iota
	Store            // joins the buffer; under SC it writes memory
	Flush            // the store of event Issue reaches memory
	Fence            // either kind; Text tells which
	Block            // a locked instruction or an atomic block, with all its accesses
	Choice           // the process picks an arbitrary value; Text reads "name = value"
	Arrive           // the process reaches a label that the broken property names; Text is the label
)

// Event is one step of a Trace.
type Event struct {
	Process  int
	Kind     EventKind
	Pos      ast.Pos
	Text     string // for Fence and Block, the word that the source uses
	Accesses []Access
	Issue    int
	// Path lists the instructions that the process ran since its previous event, ending with those
	// of this one. A Flush has none.
	Path []program.EdgeID
	// Memory and Buffers, the latter by process and oldest first, show the state after the event.
	Memory  []program.Value
	Buffers [][]Buffered
}

// Access is one load or store of an Event.
type Access struct {
	program.Access
	Forwarded bool // a load that was served by the own buffer
}

// Buffered is a store that waits in a buffer.
type Buffered struct {
	Cell  int
	Value program.Value
	Issue int // its Store event
}

// Overtake says that event Access took effect while the store of event Store was still buffered.
// Access is a Load or Block, or under PSO the Flush of a later store.
type Overtake struct {
	Store, Access int
	// Stale marks the overtakes that matter: no run without buffers has the same reads in this order
	// of writes.
	Stale bool
}

// Violation says what broke at the end of a Trace.
type Violation struct {
	Property *program.Property // nil if an instruction failed
	Process  int               // whose instruction failed, or -1
	Pos      ast.Pos
	Message  string // a sentence without its position, such as "assertion failed: two hold the lock"
}
