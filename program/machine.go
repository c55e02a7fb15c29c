package program

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/meter"
)

// Machine holds the automata of a program's processes. They grow as they are used, so a Machine
// belongs to one goroutine.
type Machine struct {
	Program *Program
	Roles   []*Automaton
	RoleOf  []int // by process

	meter    *meter.Meter
	monotone bool
	merge    bool
	width    int
	round    int
	narrowed bool

	sink stateInfo // of Failed and Beyond
	// The states of all automata are carved from these.
	infos  []stateInfo
	values []Value
}

// MachineOptions configures a Machine. The zero value uses no symmetry.
type MachineOptions struct {
	// Classes partitions the processes into interchangeable ones; each class becomes a role.
	Classes [][]int
	// KeepLocalSteps makes each instruction outside a block a transition of its own.
	KeepLocalSteps bool
	// Round, from 0, raises the number of values tried where any value of a huge domain may occur,
	// and the quotas of an Unfolding.
	Round int
	// Width, unless 0, is that number of values, whatever the Round.
	Width int
}

const (
	// wholeChoice is the size up to which a domain is enumerated in full from the first round on.
	wholeChoice = 1 << 12
	// firstWidth values of a larger domain are tried in round 0, and twice as many in each later one.
	firstWidth = 8
	maxWidth   = 1 << 22
)

// NewMachine prepares the automata of p, which report their work to m.
func NewMachine(p *Program, m *meter.Meter, opts MachineOptions) *Machine {
	machine := &Machine{
		Program:  p,
		RoleOf:   make([]int, len(p.Processes)),
		meter:    m,
		sink:     stateInfo{expanded: true},
		monotone: p.Monotone(),
		round:    opts.Round,
		merge:    !opts.KeepLocalSteps,
		width:    min(cmp.Or(opts.Width, firstWidth<<min(opts.Round, 32)), maxWidth),
	}
	classes := opts.Classes
	if classes == nil {
		for process := range p.Processes {
			classes = append(classes, []int{process})
		}
	}
	watches := p.watches()
	for role, class := range classes {
		var seen watch
		for _, process := range class {
			machine.RoleOf[process] = role
			seen.nodes = append(seen.nodes, watches[process].nodes...)
			seen.regs = append(seen.regs, watches[process].regs...)
			seen.finalRegs = append(seen.finalRegs, watches[process].finalRegs...)
		}
		machine.Roles = append(machine.Roles, newAutomaton(machine, class, seen))
	}
	return machine
}

// ReportTo hands the machine over to a new meter.
func (m *Machine) ReportTo(next *meter.Meter) { m.meter = next }

// Width returns the number of values tried where any value of a huge domain may occur.
func (m *Machine) Width() int { return m.width }

// Automaton returns the automaton of a process.
func (m *Machine) Automaton(process int) *Automaton { return m.Roles[m.RoleOf[process]] }

// Start returns the initial state of a process.
func (m *Machine) Start(process int) State {
	return m.Automaton(process).settle(0, m.Program.Processes[process].Init)
}

// Choices yields the values that an arbitrary choice from d takes in this round, nearest to zero
// first, and reports whether these are all of d.
func (m *Machine) Choices(d Domain) (values iter.Seq[Value], all bool) {
	span := d.Span()
	count := m.width
	if all = span < uint64(max(m.width, wholeChoice)); all {
		count = int(span) + 1
	}
	m.narrowed = m.narrowed || !all
	return func(yield func(Value) bool) {
		low := min(max(0, d.Lo), d.Hi)
		high := low
		for v, i := low, 1; yield(v) && i < count; i++ {
			if high < d.Hi && (i%2 == 1 || low == d.Lo) {
				high++
				v = high
			} else {
				low--
				v = low
			}
		}
	}, all
}

// Reasons why a search that left out part of the runs cannot do better in a later round.
var (
	ErrOverflow = errors.New("a value may outgrow 64 bits")
	ErrChoice   = errors.New("an arbitrary value has too many possibilities; give it a smaller range")
)

// Limit explains why Beyond was reached, or returns nil if a later round may get further.
func (m *Machine) Limit() error {
	switch {
	case !m.narrowed:
		return ErrOverflow
	case m.width == maxWidth:
		return ErrChoice
	}
	return nil
}

// Escapes lists the instructions that have been blocked by a range so far, in source order.
func (m *Machine) Escapes() []ast.Pos {
	places := map[ast.Pos]bool{}
	for _, role := range m.Roles {
		for id := range role.escapes {
			for _, process := range role.Processes {
				places[m.Program.Processes[process].Code.Nodes[id.Node].Edges[id.Edge].Pos] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(places), cmp.Compare)
}
