// Package certificate holds proofs of safety, their text format, and a checker for them.
//
// The checker believes nothing that a certificate says and shares no code with the searches. Of the
// rest of dualtso it relies only on package program, for what a step does and what is bad.
package certificate

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
)

// Certificate is a proof that a program is safe. Its cells and processes are the program's, by
// position; names and notes are for the reader only.
type Certificate struct {
	Model program.Model
	Param bool // it is for any number of copies of the anonymous groups
	Kind  Kind
	// Width is the program.MachineOptions.Width that the proof needs.
	Width int
	Cells []Cell
	Roles []Role

	// Constraints make up a Backward proof.
	Constraints []Constraint

	// These make up a Forward proof.
	Buffers        [][]Store // oldest store first
	Memories       [][]Content
	Configurations []Configuration
}

// Kind says how a Certificate argues.
type Kind uint8

const (
	// Backward lists constraints that hold every bad configuration and no initial one, and that are
	// closed under predecessors.
	Backward Kind = iota
	// Forward lists configurations that include the initial one and no bad one, and that are closed
	// under successors.
	Forward
)

func (k Kind) String() string { return [...]string{"backward", "forward"}[k] }

// Size counts the constraints or configurations.
func (c *Certificate) Size() int { return len(c.Constraints) + len(c.Configurations) }

// Cell is a word of shared memory.
type Cell struct {
	Name   string
	Values []program.Value // that a Backward proof speaks of
}

// Role is a class of interchangeable processes.
type Role struct {
	Name      string
	Processes []int
	States    []State // numbered from FirstState
}

// FirstState is the number of the first listed state of a role. Before it come program.Failed, and
// program.Beyond for all that is not listed.
const FirstState = int(program.Beyond) + 1

// State is a local state of a role.
type State struct {
	program.Local
	Note string // written as a comment
}

// Constraint is a set of configurations. It says nothing of the processes and cells that it leaves out.
type Constraint struct {
	Processes []Process // each stands for a different process of its role
	Memory    View
}

// Process confines one process of a role.
type Process struct {
	Role   int
	States *bitset.BitSet
	Reads  []View // that the process can still make, in this order
}

// View confines some cells, in rising order.
type View []Allowed

// Allowed is a set of indices into the Values of a cell.
type Allowed struct {
	Cell   int
	Values *bitset.BitSet
}

// Configuration is a state of the whole program under store buffers. It also stands for those that
// result from swapping processes of one role.
type Configuration struct {
	Threads []Thread // by process
	Memory  int32    // index into Memories
}

// Thread is a state of a role, and an index into Buffers.
type Thread struct{ State, Buffer int32 }

// Store is an entry of a store buffer.
type Store struct {
	Cell  int // or Barrier
	Value program.Value
}

// Barrier is the Cell of the entry that a store fence leaves under PSO.
const Barrier = -1

// Content is what a cell holds.
type Content struct {
	Value program.Value
	// Unseen marks an arbitrary initial value that no process has read yet. Value is then 0.
	Unseen bool
}
