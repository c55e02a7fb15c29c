package tso

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// ErrReplay says that an engine claimed a run that the interpreter does not confirm.
var ErrReplay = errors.New("internal error: a counterexample does not replay")

// Replay shortens and orders a run, and executes it one instruction at a time on the plain
// interpreter. It fails unless the run is possible under the model and ends in a violation.
func Replay(ctx context.Context, run *program.Run, model program.Model) (trace *Trace, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	machine := run.Machine
	machine.ReportTo(m)
	s := &script{meter: m, model: model, initial: run.Initial, steps: make([][]*program.RunStep, len(machine.RoleOf))}
	for i := range run.Steps {
		if step := &run.Steps[i]; step.To != program.Beyond {
			s.steps[step.Process] = append(s.steps[step.Process], step)
		}
	}
	start := make([]program.State, len(s.steps))
	for process := range start {
		start[process] = machine.Start(process)
	}
	if keepsEnd, ok := s.involved(machine, start); ok {
		s.shorten(start, func(process int) bool { return keepsEnd[process] })
	}
	schedule, ok := s.earliest()
	if !ok {
		return nil, fmt.Errorf("%w: no schedule fits its reads", ErrReplay)
	}
	after := s.dependencies(schedule)
	schedule = s.tidy(schedule, after)

	in := newInterpreter(machine.Program, model, run.Initial)
	actions, err := in.perform(machine, s, start, schedule)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrReplay, err)
	}
	s.markStale(in.trace.Overtakes, after, actions)
	return in.trace, nil
}

// involved marks the processes whose last state the violation needs. It fails if the violation is
// one of final memory, which dropping any step might change.
func (s *script) involved(machine *program.Machine, start []program.State) (keep []bool, ok bool) {
	keep, last := make([]bool, len(start)), slices.Clone(start)
	for process, steps := range s.steps {
		if len(steps) > 0 {
			last[process] = steps[len(steps)-1].To
		}
	}
	if failed := slices.Index(last, program.Failed); failed >= 0 {
		keep[failed] = true
		return keep, true
	}
	env := program.Env{Locals: make([]program.Local, len(start))}
	for process := range start {
		env.Locals[process] = machine.Automaton(process).Local(last[process])
	}
	broken, _ := machine.Program.Broken(&env, false)
	if broken == nil {
		return nil, false
	}
	for _, process := range broken.Culprits(&env) {
		keep[process] = true
	}
	return keep, true
}

// perform runs a schedule until the first violation, and returns the action behind each event.
func (in *interpreter) perform(machine *program.Machine, s *script, start []program.State, schedule []action) ([]action, error) {
	var actions []action
	issued := map[action]int{}
	move := func(a action, move program.Move) error {
		path, found := machine.Automaton(a.process).Retrace(in.env.Locals[a.process], move)
		if !found {
			return fmt.Errorf("process %d cannot make step %d", a.process, a.index)
		}
		err := in.execute(a.process, path)
		for len(actions) < len(in.trace.Events) {
			if in.trace.Events[len(actions)].Kind == Store {
				issued[action{a.process, a.index, true}] = len(actions)
			}
			actions = append(actions, a)
		}
		return err
	}
	in.check()
	for process := 0; process < len(start) && !in.violated; process++ {
		if err := move(action{process: process}, program.Move{To: start[process]}); err != nil {
			return nil, err
		}
	}
	for _, a := range schedule {
		if in.violated {
			break
		}
		var err error
		if a.flush {
			err, actions = in.flush(a.process, issued[a]), append(actions, a)
		} else {
			err = move(a, s.step(a).Move)
		}
		if err != nil {
			return nil, err
		}
	}
	if !in.violated {
		return nil, errors.New("it ends without a violation")
	}
	return actions, nil
}
