package program

import (
	"fmt"

	"github.com/dualtso/dualtso/internal/meter"
)

// Move is a complete step of a process: a transition with the values that it read and wrote.
type Move struct {
	Op       Op       // Skip, Load, Store, Fence, StoreFence, Lock or Snapshot
	Accesses []Access // in program order; valid only until the call that passed it returns
	To       State
}

// Visitor supplies memory to a transition and receives its moves.
type Visitor interface {
	// Load must call Resume, now or later, with each value that the paused load may read.
	Load(p Pause)
	Arrive(m Move)
}

// Pause is a transition that waits for the value of a cell.
type Pause struct {
	automaton *Automaton
	load      *Transition
	op        Op
	accesses  []Access
}

// Cell is the cell that p reads. The transition has neither read nor written it before.
func (p Pause) Cell() int { return p.load.Cell }

// Keep returns a Pause that can be resumed after the call to Load has returned.
func (p Pause) Keep() Pause {
	p.accesses = append(make([]Access, 0, len(p.accesses)+2), p.accesses...)
	return p
}

// Resume goes on as if the cell held v.
func (p Pause) Resume(v Value, visitor Visitor) {
	to := p.automaton.loaded(p.load, v)
	if to == disabled {
		return
	}
	accesses := append(p.accesses, Access{Cell: p.load.Cell, Value: v})
	if p.op == Load {
		visitor.Arrive(Move{Load, accesses, to})
	} else {
		p.automaton.runBlock(p.op, accesses, to, visitor)
	}
}

// Fire runs t in every way that the visitor's memory allows. It builds accesses in scratch.
func (a *Automaton) Fire(t *Transition, scratch []Access, visitor Visitor) {
	scratch = scratch[:0]
	switch t.Op {
	case Load:
		visitor.Load(Pause{a, t, Load, scratch})
	case Store:
		visitor.Arrive(Move{Store, append(scratch, Access{true, t.Cell, t.Value}), t.To})
	case Lock, Snapshot:
		a.runBlock(t.Op, scratch, t.To, visitor)
	default:
		visitor.Arrive(Move{t.Op, nil, t.To})
	}
}

// maxAccesses bounds the stack, on which each access of a block takes a few frames. It is enough to
// copy the largest array.
const maxAccesses = 1 << 17

var errLongBlock = fmt.Errorf("a block makes more than %d accesses", maxAccesses)

// runBlock continues a block from state s, inside it.
func (a *Automaton) runBlock(op Op, accesses []Access, s State, visitor Visitor) {
	if s <= Beyond {
		visitor.Arrive(Move{op, accesses, s})
		return
	}
	if len(accesses) > maxAccesses {
		meter.Stop(errLongBlock)
	}
	a.machine.meter.Spend(1 + len(accesses)/8)
	transitions := a.Transitions(s)
	for i := range transitions {
		switch t := &transitions[i]; t.Op {
		case Commit:
			visitor.Arrive(Move{op, accesses, t.To})
		case Store:
			a.runBlock(op, append(accesses, Access{true, t.Cell, t.Value}), t.To, visitor)
		case Load:
			pause := Pause{a, t, op, accesses}
			if v, ok := lastValue(accesses, t.Cell); ok {
				pause.Resume(v, visitor)
			} else {
				visitor.Load(pause)
			}
		default:
			a.runBlock(op, accesses, t.To, visitor)
		}
	}
}

// lastValue returns what cell holds after the accesses, if they touch it.
func lastValue(accesses []Access, cell int) (Value, bool) {
	for i := len(accesses) - 1; i >= 0; i-- {
		if accesses[i].Cell == cell {
			return accesses[i].Value, true
		}
	}
	return 0, false
}

// Run is an engine's claim that a violation can be reached. The steps of each process are in
// program order. Only the order in which stores reach memory ties the processes together, so runs
// under store buffers, load buffers and the single buffer all fit.
type Run struct {
	Machine *Machine
	Initial []Value // memory, by cell
	Steps   []RunStep
}

// RunStep is one Move of a Run.
type RunStep struct {
	Process int
	Move
	// Time orders the steps that write by the moment at which they reach memory.
	Time int
}
