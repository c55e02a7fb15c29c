// Package single decides safety under TSO by backward search over the single-buffer semantics
// (Abdulla, Atig, Chen, Leonardsson and Rezine, TACAS 2012). It is slow and plain on purpose: its
// job is to be a second opinion.
//
// All processes share one sequence of messages, each a snapshot of memory. A store appends one. Each
// process has a pointer into the sequence, which may move right at any time. A load reads the
// snapshot at the pointer, or that of the process's own last store to the cell if that is further
// right. A fence needs the pointer on the last message.
package single

import (
	"context"
	"iter"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// Search decides whether p can reach a violation under TSO.
func Search(ctx context.Context, p *program.Program) (outcome program.Outcome, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	for round := 0; ; round++ {
		u := program.NewMachine(p, m, program.MachineOptions{Round: round}).Unfold()
		s := newSystem(u, m)
		search := wqo.NewSearch(s, wqo.NewList(m, covers, signature), m)
		if run, verdict := search.Reach(s.constraints(u.Targets()), nil); verdict == wqo.Reached {
			return program.Outcome{Run: run}, nil
		}
		if _, verdict := search.Reach(s.constraints(u.Frontier()), nil); verdict == wqo.Unreachable {
			return program.Outcome{Escapes: u.Machine.Escapes()}, nil
		}
		if err := u.Limit(); err != nil {
			return program.Outcome{}, err
		}
	}
}

// system has no symmetry, so processes and roles have the same numbers.
type system struct {
	*program.Unfolding
	meter *meter.Meter
	// stores says which cells each process ever stores to, as storeUpTo facts, and which values, as
	// holds facts.
	stores map[fact]bool
}

func newSystem(u *program.Unfolding, m *meter.Meter) *system {
	s := &system{u, m, map[fact]bool{}}
	for process, g := range u.Graphs {
		for _, rule := range g.Rules {
			if rule.Op == program.Store {
				s.stores[fact{storeUpTo, int32(process), rule.Writes[0].Cell, 0}] = true
				s.stores[fact{holds, int32(process), rule.Writes[0].Cell, rule.Writes[0].Value}] = true
			}
		}
	}
	return s
}

// step is a rule of a process.
type step struct {
	process int
	rule    *program.Rule
}

func (s *system) constraints(targets iter.Seq[program.Target]) iter.Seq[constraint] {
	return func(yield func(constraint) bool) {
		for target := range targets {
			c := constraint{states: make([]wqo.Set, len(s.Graphs)), word: []letter{nil}}
			for _, r := range target.States {
				c.states[r.Of] = wqo.NewSet(len(s.Graphs[r.Of].States), r.Options...)
			}
			for _, r := range target.Memory {
				c.word[0] = append(c.word[0], fact{kind: holds, cell: int32(r.Of), value: r.Options[0]})
			}
			if !yield(c) {
				return
			}
		}
	}
}

// Size prefers short words, and among them few facts.
func (s *system) Size(c constraint) (size int) {
	for _, l := range c.word {
		size += 1 + len(l)
	}
	return size
}

// Known is 0: the search keeps no witnesses and only looks for the initial configurations.
func (s *system) Known() int { return 0 }

// Widen makes no guesses.
func (s *system) Widen(_, _ constraint) wqo.Guess[constraint] { return nil }

// Witness returns an empty run if c holds an initial configuration. That has one message, on which
// all pointers rest.
func (s *system) Witness(c constraint, _ int) (*program.Run, bool) {
	for process, states := range c.states {
		if states != nil && !states.Has(s.Start[process]) {
			return nil, false
		}
	}
	only, ok := merge(c.word...)
	if !ok {
		return nil, false
	}
	run := &program.Run{Machine: s.Machine}
	for _, values := range s.Values {
		run.Initial = append(run.Initial, values[0])
	}
	for _, f := range only {
		if f.kind == holds {
			if int(f.value) >= s.Initial[f.cell] {
				return nil, false
			}
			run.Initial[f.cell] = s.Values[f.cell][f.value]
		}
	}
	return run, true
}

// Advance extends a run.
func (s *system) Advance(run *program.Run, by step, _ constraint) *program.Run {
	move := s.Graphs[by.process].Move(by.rule)
	run.Steps = append(run.Steps, program.RunStep{Process: by.process, Move: move, Time: len(run.Steps)})
	return run
}

// Predecessors undoes every rule that leads into c.
func (s *system) Predecessors(c constraint) iter.Seq2[constraint, step] {
	return func(yield func(constraint, step) bool) {
		for process, g := range s.Graphs {
			s.meter.Spend(len(g.Rules))
			for i := range g.Rules {
				rule := &g.Rules[i]
				if c.states[process] == nil && len(rule.Writes) == 0 || c.states[process] != nil && !c.states[process].Has(rule.To) {
					continue
				}
				states := slices.Clone(c.states)
				states[process] = wqo.NewSet(len(g.States), rule.From)
				for _, word := range s.undo(c.word, int32(process), rule) {
					s.meter.Spend(50)
					if !yield(constraint{states, word}, step{process, rule}) {
						return
					}
				}
			}
		}
	}
}
