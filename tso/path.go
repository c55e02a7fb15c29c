package tso

import (
	"bytes"
	"math"
	"slices"
	"sort"

	"github.com/dualtso/dualtso/program"
)

// runTo rebuilds the run to a stored configuration. Stored configurations have their threads sorted,
// so it starts from the real initial one and looks, at each step, for a successor with the next key.
// That keeps the real process numbers. Renamings are followed, and undone in each step of the run.
func (s *search) runTo(last int) *program.Run {
	var path []int
	for id := last; id > 0; id = int(s.visited.record(id).parent) {
		path = append(path, id)
	}
	s.current = s.start()
	b := runBuilder{search: s, waiting: make([][]int, len(s.current.threads))}
	b.run = program.Run{Machine: s.machine, Initial: slices.Clone(s.current.memory[:len(s.layout.flagOf)])}
	for _, id := range slices.Backward(path) {
		s.bound = s.firstBound + sort.SearchInts(s.raisedAt, id+1)
		s.expand(&s.current)
		r := s.renamerAt(int(s.visited.record(id).parent))
		next := &s.successors[slices.IndexFunc(s.successors, func(next successor) bool {
			return bytes.Equal(s.packSuccessor(&next, r), s.visited.get(id))
		})]
		b.record(next)
		s.apply(&s.current, next)
		s.forget(&s.current, next)
		if b.drainForgotten(); r != nil {
			b.followRenaming()
		}
	}
	for cell, c := range s.machine.Program.Cells {
		if s.layout.unset(&s.current, cell) && s.initial != nil {
			b.run.Initial[cell] = s.initial[cell]
		}
		b.run.Initial[cell] = min(max(b.run.Initial[cell], c.Domain.Lo), c.Domain.Hi)
	}
	return &b.run
}

type runBuilder struct {
	*search
	run     program.Run
	waiting [][]int // by process, the steps behind the entries of its buffer, barriers aside
	clock   int
	undo    program.Renaming // from the handles in current to the real ones; nil while they are the same
}

// followRenaming moves on to the configuration that the latest packSuccessor has made.
func (b *runBuilder) followRenaming() {
	r, waiting, undo := b.renamer, slices.Clone(b.waiting), b.undo
	if undo == nil {
		undo = identity(len(r.renaming))
	}
	b.undo = slices.Clone(undo)
	for handle, renamed := range r.renaming {
		b.undo[renamed] = undo[handle]
	}
	for process, steps := range waiting {
		b.waiting[r.RenameProcess(process, r.renaming)] = steps
	}
	b.current, b.renamed = b.renamed, b.current
}

func (b *runBuilder) record(next *successor) {
	b.clock++
	before, waiting := b.current.threads[next.process], &b.waiting[next.process]
	if next.flushed >= 0 {
		b.run.Steps[(*waiting)[next.flushed]].Time = b.clock
		*waiting = slices.Delete(*waiting, next.flushed, next.flushed+1)
		return
	}
	accesses := slices.Clone(b.accesses[next.first:next.last])
	for _, a := range slices.Backward(accesses) {
		if b.layout.unset(&b.current, a.Cell) && !a.Write && !b.buffered(before, a.Cell) {
			b.run.Initial[a.Cell] = a.Value
		}
	}
	b.step(next.process, program.Move{Op: next.op, Accesses: accesses, To: next.moved}, next.direct)
	for state := next.moved; state != next.state; {
		hurried := b.machine.Automaton(next.process).Transitions(state)[0]
		move := program.Move{Op: hurried.Op, To: hurried.To}
		if hurried.Op == program.Store {
			move.Accesses = []program.Access{{Write: true, Cell: hurried.Cell, Value: hurried.Value}}
		}
		b.step(next.process, move, false)
		state = hurried.To
	}
}

// drainForgotten flushes the stores of the buffers that forget has just emptied.
func (b *runBuilder) drainForgotten() {
	for process, t := range b.current.threads {
		if t.buffer != 0 {
			continue
		}
		for _, step := range b.waiting[process] {
			b.clock++
			b.run.Steps[step].Time = b.clock
		}
		b.waiting[process] = nil
	}
}

func (b *runBuilder) step(process int, move program.Move, direct bool) {
	time := b.clock
	if move.Op == program.Store && !direct {
		// A store that is never flushed comes after all others, in program order.
		time = math.MaxInt32 + len(b.run.Steps)
		b.waiting[process] = append(b.waiting[process], len(b.run.Steps))
	}
	if r := b.renamer; b.undo != nil {
		for i, a := range move.Accesses {
			move.Accesses[i].Cell, move.Accesses[i].Value = r.RenameCell(a.Cell, a.Value, b.undo)
		}
		process, move.To = r.RenameProcess(process, b.undo), r.RenameState(process, move.To, b.undo)
	}
	b.run.Steps = append(b.run.Steps, program.RunStep{Process: process, Move: move, Time: time})
}
