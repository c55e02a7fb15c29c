package tso

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Lasso is a run that has been replayed on the plain interpreter and can go on for ever: the events
// from Loop on lead back to the state before them. Its Trace has no Violation.
type Lasso struct {
	Trace
	Loop int
	// Rounds holds, by process, the instructions that it runs in the loop. They need not make events.
	// If there are none at all, the run stops where the loop would start.
	Rounds [][]program.EdgeID
}

// maxExplained bounds events times overtakes in a lasso whose stale overtakes are marked. Nobody reads
// a longer one, and marking takes that much time.
const maxExplained = 1 << 20

// Turn picks one of the Moves of a process.
type Turn struct{ Process, Index int }

// Lasso replays a path from the initial configuration, whose turns from loop on form a cycle.
func (g *Graph) Lasso(turns []Turn, loop int) (*Lasso, error) {
	initial := make([]program.Value, len(g.program.Cells))
	moves := make([]Move, len(turns))
	id := 0
	for i, turn := range turns {
		g.Visit(id)
		m := g.Moves(turn.Process)[turn.Index]
		id = g.Follow(&m)
		if m.hops, m.accesses = slices.Clone(m.hops), slices.Clone(m.accesses); m.reveals {
			initial[m.accesses[0].Cell] = m.accesses[0].Value
		}
		moves[i] = m
	}
	stem, cycle := moves[:loop], moves[loop:]
	if g.opts.Unfair {
		stem = causes(stem, cycle)
	}
	lasso, err := g.replay(initial, stem, cycle)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrReplay, err)
	}
	return lasso, nil
}

// causes returns the moves of a stem without which the cycle could not follow it.
func causes(stem, cycle []Move) (needed []Move) {
	processes, cells := map[int]bool{}, map[int]bool{}
	need := func(m Move) {
		processes[m.Process] = true
		for _, a := range m.accesses {
			cells[a.Cell] = true
		}
	}
	writesNeeded := func(a program.Access) bool { return a.Write && cells[a.Cell] }
	for _, m := range cycle {
		need(m)
	}
	for _, m := range slices.Backward(stem) {
		if processes[m.Process] || m.direct && slices.ContainsFunc(m.accesses, writesNeeded) {
			need(m)
			needed = append(needed, m)
		}
	}
	slices.Reverse(needed)
	return needed
}

func (g *Graph) replay(initial []program.Value, stem, cycle []Move) (*Lasso, error) {
	in := newInterpreter(g.program, g.opts.Model, initial)
	var err error
	for process := 0; process < len(g.starts) && err == nil; process++ {
		err = in.execute(process, g.starts[process].path)
	}
	if err = errors.Join(err, g.play(in, stem)); err != nil {
		return nil, err
	}
	lasso := &Lasso{Loop: len(in.trace.Events), Rounds: make([][]program.EdgeID, len(g.starts))}
	before := g.snapshot(in)
	if err := g.play(in, cycle); err != nil {
		return nil, err
	}
	if in.violated || !slices.Equal(before, g.snapshot(in)) {
		return nil, errors.New("its loop does not close")
	}
	for _, m := range cycle {
		for _, instruction := range m.path() {
			lasso.Rounds[m.Process] = append(lasso.Rounds[m.Process], instruction.EdgeID)
		}
	}
	in.markStale(g.meter)
	lasso.Trace = *in.trace
	return lasso, nil
}

func (m *Move) path() (path []program.Instruction) {
	for _, h := range m.hops {
		path = append(path, h.path...)
	}
	return path
}

func (g *Graph) play(in *interpreter, moves []Move) error {
	for _, m := range moves {
		g.spend(50 + 2*len(g.starts) + len(g.program.Cells)/4)
		err := in.execute(m.Process, m.path())
		if m.Lane > 0 {
			buffer := in.buffers[m.Process]
			oldest := slices.IndexFunc(buffer, func(b Buffered) bool { return b.Cell == m.accesses[0].Cell })
			if oldest < 0 {
				return fmt.Errorf("process %d has no store to flush", m.Process)
			}
			err = in.flush(m.Process, buffer[oldest].Issue)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// snapshot spells out all of the interpreter's state that its future depends on.
func (g *Graph) snapshot(in *interpreter) []program.Value {
	state := slices.Clone(in.env.Memory)
	for process, local := range in.env.Locals {
		buffer := in.buffers[process]
		state = append(state, program.Value(local.Node), program.Value(len(buffer)))
		for reg := range g.locals[process].live[local.Node].EachSet() {
			state = append(state, local.Regs[reg])
		}
		for i, store := range buffer {
			state = append(state, program.Value(store.Cell), store.Value)
			fenced := func(at int) bool { return at > store.Issue && (i+1 == len(buffer) || at < buffer[i+1].Issue) }
			if in.model == program.PSO && slices.ContainsFunc(in.fences[process], fenced) {
				state = append(state, program.Value(barrier.cell))
			}
		}
	}
	return state
}

// markStale finds the overtakes of the trace that no run without buffers can imitate.
func (in *interpreter) markStale(m *meter.Meter) {
	if n := len(in.trace.Overtakes); n == 0 || n*len(in.trace.Events) > maxExplained {
		return
	}
	s := &script{meter: m, model: in.model, initial: in.trace.Initial, steps: make([][]*program.RunStep, len(in.buffers))}
	schedule := make([]action, len(in.trace.Events))
	for i, event := range in.trace.Events {
		if event.Kind == Flush {
			schedule[i] = action{event.Process, schedule[event.Issue].index, true}
			continue
		}
		// Any step but a buffered store acts on memory at once.
		step := &program.RunStep{Process: event.Process, Move: program.Move{Op: program.Snapshot}}
		if event.Kind == Store {
			step.Op = program.Store
		}
		for _, a := range event.Accesses {
			step.Accesses = append(step.Accesses, a.Access)
		}
		schedule[i] = action{process: event.Process, index: len(s.steps[event.Process])}
		s.steps[event.Process] = append(s.steps[event.Process], step)
	}
	s.markStale(in.trace.Overtakes, s.dependencies(schedule), schedule)
}
