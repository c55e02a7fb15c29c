// Package reference is the yardstick of the tests: a breadth-first search over explicit store
// buffers. It walks the raw control-flow graph one instruction at a time and shares nothing with
// the engines but the meaning of an instruction, so it is slow and unlikely to repeat their mistakes.
package reference

import (
	"cmp"

	"github.com/dualtso/dualtso/program"
)

// Options bounds a search. The zero value explores TSO within the default bounds.
type Options struct {
	Model       program.Model
	BufferBound int // stores in the buffer of one process; 0 means 8
	MaxStates   int // 0 means 100,000
}

// Verdict is the answer of a search.
type Verdict uint8

const (
	Unknown Verdict = iota // no violation was found, but a bound or an overflow left runs out
	Safe
	Unsafe
)

func (v Verdict) String() string { return [...]string{"unknown", "safe", "unsafe"}[v] }

// Result is the outcome of Explore.
type Result struct {
	Verdict Verdict
	Escaped bool // a range blocked an instruction in some explored state
}

// Explore decides whether p can reach a violation. Safe and Unsafe are both exact.
func Explore(p *program.Program, opts Options) Result {
	s := newSearch(p, opts)
	s.run(func(env *program.Env, ended bool) bool {
		for _, property := range p.Properties {
			if property.Kind == program.Never || ended {
				bad, status := env.Eval(property.Bad)
				if s.proceeds(status) && bad != 0 {
					s.violated = true
				}
			}
		}
		return !s.violated
	})
	result := Result{Escaped: s.escaped}
	if s.violated {
		result.Verdict = Unsafe
	} else if !s.cut {
		result.Verdict = Safe
	}
	return result
}

// Reachable calls visit on every configuration within the bounds, whatever the properties say, and
// reports whether there are no others. In an ended configuration every process has ended and every
// buffer is empty. visit must not change env.
func Reachable(p *program.Program, opts Options, visit func(env *program.Env, ended bool)) (complete bool) {
	s := newSearch(p, opts)
	s.run(func(env *program.Env, ended bool) bool { visit(env, ended); return true })
	return !s.cut
}

type search struct {
	Options
	program *program.Program
	seen    map[string]bool
	queue   []state
	key     []byte

	violated, escaped bool
	cut               bool // some run was left out
}

func newSearch(p *program.Program, opts Options) *search {
	opts.BufferBound, opts.MaxStates = cmp.Or(opts.BufferBound, 8), cmp.Or(opts.MaxStates, 100_000)
	return &search{Options: opts, program: p, seen: map[string]bool{}}
}

func (s *search) initial() state {
	initial := state{buffers: make([][]store, len(s.program.Processes))}
	for _, process := range s.program.Processes {
		initial.locals = append(initial.locals, program.Local{Regs: process.Init})
	}
	for _, cell := range s.program.Cells {
		initial.memory = append(initial.memory, cell.Init)
	}
	return initial
}

// run expands configurations for as long as visit returns true.
func (s *search) run(visit func(env *program.Env, ended bool) bool) {
	s.start(s.initial(), 0)
	for len(s.queue) > 0 {
		at := s.queue[0]
		s.queue = s.queue[1:]
		ended := true
		for process := range at.locals {
			ended = ended && len(s.edges(at, process)) == 0 && len(at.buffers[process]) == 0
		}
		if !visit(&program.Env{Locals: at.locals, Memory: at.memory}, ended) {
			return
		}
		for process := range at.locals {
			s.step(at, process, outside)
			s.flush(at, process)
		}
	}
}

// start tries every initial value of the cells from first on.
func (s *search) start(at state, first int) {
	for cell := first; cell < len(at.memory); cell++ {
		if s.program.Cells[cell].AnyInit {
			for _, v := range s.values(s.program.Cells[cell].Domain) {
				s.start(at.withCell(cell, v), cell+1)
			}
			return
		}
	}
	s.add(at)
}

// values lists a small domain in full, and of a large one the two ends and the values around zero.
func (s *search) values(d program.Domain) (values []program.Value) {
	const small = 64
	if span := uint64(d.Hi) - uint64(d.Lo); span < small {
		for i := range span + 1 {
			values = append(values, d.Lo+program.Value(i))
		}
		return values
	}
	s.cut = true
	for _, v := range []program.Value{0, 1, 2, -1, d.Lo, d.Hi} {
		if d.Contains(v) {
			values = append(values, v)
		}
	}
	return values
}

func (s *search) add(at state) {
	s.key = at.encode(s.key[:0])
	switch {
	case s.seen[string(s.key)]:
	case len(s.seen) == s.MaxStates:
		s.cut = true
	default:
		s.seen[string(s.key)] = true
		s.queue = append(s.queue, at)
	}
}

// proceeds records what a status means for the verdict, and reports whether the run goes on.
func (s *search) proceeds(status program.Status) bool {
	s.violated = s.violated || status.Violation()
	s.escaped = s.escaped || status == program.Escaped
	s.cut = s.cut || status == program.Overflow
	return status == program.OK
}
