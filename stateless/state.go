package stateless

import (
	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// action is what a process does next.
type action uint8

const (
	load action = iota
	store
	fence
	storeFence
	choose
	pause // a local step, kept so that a property sees the state before it, or to end a long computation

	// The remaining ones stop the process.
	ended
	stuck
	cut // a bound or a limit hides what follows
	failed
)

// state is a local state at which a process meets the rest of the program. A role builds each state
// once and links it to its successors as they are asked for.
//
// An atomic block appears as its loads, one for each cell that it reads before it writes there,
// followed by its stores, one for each cell that it writes.
type state struct {
	action action
	locked bool // the access waits for the store buffer and bypasses it
	joined bool // an access of the same block came before
	// wide marks what no read-modify-write of one cell has: a second load, a store to another cell,
	// or a choice after a load.
	wide    bool
	updates bool // a store to a cell that its block has read
	silent  bool // a store of the value that its block has read there
	blind   bool // the load of a fetch-and-add whose result is unused
	helping bool // the load of a helping cas
	cyclic  bool // the process may come back here
	mayIdle bool // a step that leads here may turn out to have had no effect

	cell  int32
	rest  int32 // stores of the block that follow this one
	value program.Value
	// identity is equal for states that differ only in their loop counts. It is 0 after the first
	// access of a block, where a run cannot be spliced.
	identity int32
	sight    int32 // what never properties see, as an index into role.sights

	next    *state
	bySmall []*state
	byValue map[program.Value]*state
	choices []*state

	at     cursor
	reason error  // of cut
	fault  string // of failed
}

// cursor is a place in a run of one process.
type cursor struct {
	program.Local
	edge int // the instruction picked at Node, or undecided

	opener   *program.Edge    // of the block that is running
	accesses []program.Access // that block's first load from each cell and last store to each
	frozen   int32            // the sight at its start

	laps    []int32 // by loop, the returns to its head since it was entered; only with an unroll bound
	overrun bool    // a loop has exceeded that bound
}

const undecided = -1

// instruction returns the edge that s is about to run. s must have picked one.
func (r *role) instruction(s *state) *program.Edge { return &r.code.Nodes[s.at.Node].Edges[s.at.edge] }

// position returns the place in the source that s stands for.
func (r *role) position(s *state) ast.Pos {
	edges := r.code.Nodes[s.at.Node].Edges
	switch {
	case s.at.opener != nil && s.action != failed:
		return s.at.opener.Pos
	case len(edges) == 0:
		return 0
	}
	return edges[max(s.at.edge, 0)].Pos
}

// smallValues is where the successors of a load move from a slice to a map.
const smallValues = 1 << 8

// loaded returns the state after the load s has read v.
func (r *role) loaded(s *state, v program.Value) *state {
	if uint64(v) < uint64(len(s.bySmall)) && s.bySmall[v] != nil {
		return s.bySmall[v]
	}
	return r.loadedRarely(s, v)
}

func (r *role) loadedRarely(s *state, v program.Value) *state {
	if to := s.byValue[v]; to != nil {
		return to
	}
	to := r.receive(s, v)
	if v < 0 || v >= smallValues {
		if s.byValue == nil {
			s.byValue = map[program.Value]*state{}
		}
		s.byValue[v] = to
		*r.held += 48
		return to
	}
	for int(v) >= len(s.bySmall) {
		s.bySmall = append(s.bySmall, nil)
		*r.held += 12
	}
	s.bySmall[v] = to
	return to
}

// following returns the state after s, which is a store, a fence or a pause.
func (r *role) following(s *state) *state {
	if s.next == nil {
		s.next = r.proceed(s)
	}
	return s.next
}

// alternatives returns the distinct states that the choice s leads to.
func (r *role) alternatives(s *state) []*state {
	if s.choices == nil {
		s.choices = r.branch(s)
		*r.held += 8 * len(s.choices)
	}
	return s.choices
}
