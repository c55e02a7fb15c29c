package tso

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// script is a run as the engines claim it: what each process does, and the order in which the
// writes reach memory. This file turns one into a schedule for store buffers that is easy to read.
type script struct {
	meter   *meter.Meter
	model   program.Model
	initial []program.Value
	steps   [][]*program.RunStep // by process
}

func writes(step *program.RunStep) bool {
	return slices.ContainsFunc(step.Accesses, func(a program.Access) bool { return a.Write })
}

// action is a step of a process, or the flush of one.
type action struct {
	process, index int
	flush          bool
}

// earliest schedules each step as soon as memory holds what it reads. Reading early harms no other
// step, so this succeeds if any schedule with the script's order of writes does.
func (s *script) earliest() (schedule []action, ok bool) {
	var order []action
	for process, steps := range s.steps {
		for index, step := range steps {
			if writes(step) {
				order = append(order, action{process, index, s.buffered(step)})
			}
		}
	}
	slices.SortFunc(order, func(a, b action) int { return cmp.Compare(s.step(a).Time, s.step(b).Time) })
	r := s.rehearse()
	for turn := 0; ; turn++ {
		for process, steps := range s.steps {
			for r.done[process] < len(steps) {
				next := action{process: process, index: r.done[process]}
				if step := s.step(next); writes(step) && !s.buffered(step) || !r.try(next) {
					break
				}
			}
		}
		if turn == len(order) {
			return r.schedule, r.finished()
		}
		if !r.try(order[turn]) {
			return nil, false
		}
	}
}

func (s *script) step(a action) *program.RunStep { return s.steps[a.process][a.index] }

func (s *script) buffered(step *program.RunStep) bool {
	return step.Op == program.Store && s.model != program.SC
}

// rehearsal tracks memory and buffers through part of a schedule.
type rehearsal struct {
	*script
	memory   []program.Value
	done     []int   // by process, the steps it has made
	waiting  [][]int // by process, the indices of its buffered steps
	schedule []action
}

func (s *script) rehearse() *rehearsal {
	return &rehearsal{script: s, memory: slices.Clone(s.initial), done: make([]int, len(s.steps)), waiting: make([][]int, len(s.steps))}
}

func (r *rehearsal) finished() bool {
	for process, steps := range r.steps {
		if r.done[process] < len(steps) {
			return false
		}
	}
	return true
}

// try appends a to the schedule if it can happen now.
func (r *rehearsal) try(a action) bool {
	if !r.possible(a) {
		return false
	}
	step, waiting := r.step(a), &r.waiting[a.process]
	if a.flush {
		*waiting = slices.DeleteFunc(*waiting, func(index int) bool { return index == a.index })
	} else {
		r.done[a.process]++
	}
	if !a.flush && r.buffered(step) {
		*waiting = append(*waiting, a.index)
	} else {
		for _, access := range step.Accesses {
			if access.Write {
				r.memory[access.Cell] = access.Value
			}
		}
	}
	r.schedule = append(r.schedule, a)
	return true
}

func (r *rehearsal) possible(a action) bool {
	step, waiting := r.step(a), r.waiting[a.process]
	r.meter.Spend(2 + len(waiting)/4)
	if a.flush {
		return slices.Contains(waiting, a.index) && !r.flushBlocked(a)
	}
	if r.done[a.process] != a.index || len(waiting) > 0 && (step.Op == program.Fence || step.Op == program.Lock) {
		return false
	}
	for i, access := range step.Accesses {
		touched := slices.ContainsFunc(step.Accesses[:i], func(b program.Access) bool { return b.Cell == access.Cell })
		if !access.Write && !touched && r.read(a.process, access.Cell) != access.Value {
			return false
		}
	}
	return true
}

// flushBlocked reports whether an older buffered store must reach memory before a does.
func (r *rehearsal) flushBlocked(a action) bool {
	steps := r.steps[a.process]
	return slices.ContainsFunc(r.waiting[a.process], func(index int) bool {
		return index < a.index && (r.model != program.PSO || steps[index].Accesses[0].Cell == steps[a.index].Accesses[0].Cell ||
			slices.ContainsFunc(steps[index:a.index], func(step *program.RunStep) bool { return step.Op == program.StoreFence }))
	})
}

// forwarder returns the buffered step of process that a load of cell would see, or -1.
func (r *rehearsal) forwarder(process, cell int) int {
	for _, index := range slices.Backward(r.waiting[process]) {
		if r.steps[process][index].Accesses[0].Cell == cell {
			return index
		}
	}
	return -1
}

func (r *rehearsal) read(process, cell int) program.Value {
	if index := r.forwarder(process, cell); index >= 0 {
		return r.steps[process][index].Accesses[0].Value
	}
	return r.memory[cell]
}

// shorten drops what the violation does not need: loops that a process makes, and the last steps of
// the processes for which keepsEnd is false.
func (s *script) shorten(start []program.State, keepsEnd func(process int) bool) {
	// Each trial is a whole rehearsal, so a very long run is only partly shortened.
	budget := 20_000_000
	drop := func(process, from, to int) bool {
		whole, cost := s.steps[process], 0
		for _, steps := range s.steps {
			cost += len(steps) * (len(s.steps) + 4)
		}
		if budget -= cost; budget < 0 {
			return false
		}
		s.steps[process] = slices.Concat(whole[:from], whole[to:])
		_, ok := s.earliest()
		if !ok {
			s.steps[process] = whole
		}
		return ok
	}
	for progress := true; progress && budget > 0; {
		progress = false
		for process := range s.steps {
			free := !keepsEnd(process)
			for from := 0; from < len(s.steps[process]) && budget > 0; from++ {
				budget -= (len(s.steps[process]) - from) / 4
				state := start[process]
				if from > 0 {
					state = s.steps[process][from-1].To
				}
				for to := len(s.steps[process]); to > from; to-- {
					if (s.steps[process][to-1].To == state || free && to == len(s.steps[process])) && drop(process, from, to) {
						progress = true
						break
					}
				}
			}
		}
	}
}
