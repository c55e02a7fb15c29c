package certificate

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Rejection says why a certificate does not prove what was asked. It says nothing about the program.
type Rejection struct{ Reason string }

func (r *Rejection) Error() string { return r.Reason }

// reject unwinds to the entry point of the package, where the Rejection becomes its error.
func reject(format string, args ...any) { meter.Stop(&Rejection{fmt.Sprintf(format, args...)}) }

// Options is the claim to check. The zero value is safety under TSO, for the declared processes.
type Options struct {
	// Model is met by a proof for it or for a model that allows more: PSO covers TSO, which covers SC.
	Model program.Model
	// Param demands a proof for any number of anonymous copies.
	Param bool
	// MaxMemory ends the check when the process holds this many bytes; 0 means never.
	MaxMemory uint64
}

// maxCopies bounds the instance that a proof for any number of copies may make the checker build.
const maxCopies = 1 << 10

// Check returns nil if c proves p safe, and a *Rejection if it does not. Any other error names a
// limit. The certificate must be well formed, as it is when it comes from Read or from a search.
func Check(ctx context.Context, p *program.Program, c *Certificate, opts Options) (err error) {
	defer meter.Recover(&err)
	switch {
	case c.Model != opts.Model && c.Model != program.PSO && opts.Model != program.SC:
		reject("the proof is for %s, which says nothing about %s", c.Model, opts.Model)
	case opts.Param && !c.Param:
		reject("the proof is for a fixed number of processes, not for any number")
	case c.Kind == Backward && c.Model == program.PSO:
		reject("a backward proof cannot be for pso")
	case c.Kind == Forward && c.Param:
		reject("a forward proof cannot be for any number of processes")
	case len(c.Cells) != len(p.Cells):
		reject("the proof has %d shared variables, but the program has %d", len(c.Cells), len(p.Cells))
	}
	var classes [][]int
	for _, role := range c.Roles {
		classes = append(classes, role.Processes)
	}
	if c.Param {
		p = instance(p, classes)
	} else {
		confirmSymmetry(p, classes)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer meter.Watch(opts.MaxMemory, stop, nil)()
	m := meter.New(ctx)
	s := newSubject(c, program.NewMachine(p, m, program.MachineOptions{Classes: classes, Width: c.Width}), m)
	if c.Kind == Forward {
		checkForward(s)
	} else {
		checkBackward(s)
	}
	return nil
}

// confirmSymmetry confirms that the classes partition the processes into interchangeable ones.
func confirmSymmetry(p *program.Program, classes [][]int) {
	listed := slices.Sorted(slices.Values(slices.Concat(classes...)))
	if len(listed) != len(p.Processes) {
		reject("the proof has %d processes, but the program has %d", len(listed), len(p.Processes))
	}
	for process := range listed {
		if listed[process] != process {
			reject("the roles do not list each process once")
		}
	}
	orbit := make([]int, len(p.Processes))
	for i, class := range p.Symmetric(math.MaxInt) {
		for _, process := range class {
			orbit[process] = i
		}
	}
	for _, class := range classes {
		for _, process := range class {
			if orbit[process] != orbit[class[0]] {
				reject("%s and %s share a role, but are not interchangeable", p.Processes[class[0]].Name, p.Processes[process].Name)
			}
		}
	}
}

// instance returns p with as many copies as the classes have. These must be its templates, and so
// large that every bad configuration of any size has a bad part of that size.
func instance(p *program.Program, classes [][]int) *program.Program {
	lifting, err := p.Lift()
	if err != nil {
		reject("the proof is for any number of processes, but the program does not allow that: %v", err)
	}
	templates, sizes := p.Templates(), slices.Clone(lifting.Telling)
	if len(classes) != len(templates) {
		reject("the proof has %d roles, but the program has %d", len(classes), len(templates))
	}
	for i, template := range templates {
		if group := p.GroupOf(template[0]); p.Groups[group].Anonymous {
			if sizes[group] = len(classes[i]); sizes[group] < lifting.Telling[group] || sizes[group] > maxCopies {
				reject("the proof looks at %d copies of %s, but must look at %d to %d", sizes[group], roleName(p, template), lifting.Telling[group], maxCopies)
			}
		}
	}
	if p = p.Resize(sizes); !slices.EqualFunc(classes, p.Templates(), slices.Equal) {
		reject("the roles are not the program's process declarations")
	}
	return p
}

// subject is a certificate beside the program that it is checked against.
type subject struct {
	*Certificate
	program *program.Program
	machine *program.Machine
	meter   *meter.Meter
	listed  []map[string]int32 // by role and encoded local state
	numbers [][]int32          // by role and program.State; 0 where not yet looked up
	// states undoes number, by role. It has Beyond for a listed state that no step has led to, so the
	// program never runs from a state that the certificate made up.
	states [][]program.State
}

func newSubject(c *Certificate, machine *program.Machine, m *meter.Meter) *subject {
	s := &subject{Certificate: c, program: machine.Program, machine: machine, meter: m, numbers: make([][]int32, len(c.Roles))}
	for _, role := range c.Roles {
		listed := map[string]int32{}
		for i, state := range role.States {
			listed[encodeLocal(state.Local)] = int32(FirstState + i)
		}
		states := slices.Repeat([]program.State{program.Beyond}, FirstState+len(role.States))
		states[program.Failed] = program.Failed
		s.listed, s.states = append(s.listed, listed), append(s.states, states)
	}
	return s
}

func encodeLocal(local program.Local) string {
	key := binary.AppendVarint(nil, int64(local.Node))
	for _, v := range local.Regs {
		key = binary.AppendVarint(key, v)
	}
	return string(key)
}

const (
	failed = int32(program.Failed)
	beyond = int32(program.Beyond)
)

// number returns what the certificate calls a state of a role, which is beyond if it is not listed.
func (s *subject) number(role int, state program.State) int32 {
	if state <= program.Beyond {
		return int32(state)
	}
	for len(s.numbers[role]) <= int(state) {
		s.numbers[role] = append(s.numbers[role], 0)
	}
	number := &s.numbers[role][state]
	if *number == 0 {
		*number = beyond
		if n, ok := s.listed[role][encodeLocal(s.machine.Roles[role].Local(state))]; ok {
			*number, s.states[role][n] = n, state
		}
	}
	return *number
}

// start returns the number of the first state of a process.
func (s *subject) start(process int) int32 {
	name := s.program.Processes[process].Name
	number := s.number(s.machine.RoleOf[process], s.machine.Start(process))
	switch number {
	case failed:
		reject("%s fails before its first step", name)
	case beyond:
		reject("%s starts in a state that the proof does not list", name)
	}
	return number
}

// local returns a state that a step has led to, by its number.
func (s *subject) local(role int, number int32) program.Local {
	return s.machine.Roles[role].Local(s.states[role][number])
}

// describeState is for a state that a step has led to.
func (s *subject) describeState(role int, number int32) string {
	return fmt.Sprintf("state %d (%s)", number, describe(s.program, s.machine.Roles[role].Code, s.local(role, number)))
}

// moves calls arrive with each move from a state of a role, where a load may see the given values.
func (s *subject) moves(role int, number int32, values func(cell int) []program.Value, arrive func(program.Move)) {
	automaton := s.machine.Roles[role]
	transitions := automaton.Transitions(s.states[role][number])
	v := &visitor{s.meter, values, arrive}
	for i := range transitions {
		automaton.Fire(&transitions[i], nil, v)
	}
}

type visitor struct {
	meter  *meter.Meter
	values func(cell int) []program.Value
	arrive func(program.Move)
}

func (v *visitor) Load(p program.Pause) {
	for _, value := range v.values(p.Cell()) {
		v.meter.Spend(1)
		p.Resume(value, v)
	}
}

func (v *visitor) Arrive(move program.Move) {
	v.meter.Spend(20)
	v.arrive(move)
}

// anyValue returns the whole domain of a cell that starts with an arbitrary value.
func (s *subject) anyValue(cell int) []program.Value {
	values, all := s.machine.Choices(s.program.Cells[cell].Domain)
	if !all {
		reject("%s may start with more values than the proof considers", s.program.Cells[cell].Name)
	}
	return slices.Collect(values)
}

func describeOp(op program.Op) string {
	switch op {
	case program.Load, program.Snapshot:
		return "a read"
	case program.Store:
		return "a write"
	case program.Fence, program.StoreFence:
		return "a fence"
	case program.Lock:
		return "a locked instruction"
	}
	return "a local step"
}
