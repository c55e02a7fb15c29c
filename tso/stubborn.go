package tso

import (
	"math/bits"

	"github.com/dualtso/dualtso/program"
)

// This file holds the partial-order reduction, by stubborn sets (Valmari).
//
// Each process counts as two agents: a runner that executes instructions and a flusher that drains
// its buffer. A set of agents is stubborn if nothing that the others can ever do, without a step of
// the set, conflicts with the next steps of its members. Take a run to a violation. If a member
// moves in it, that step can be made first. If none does, any step of a member can be put in front,
// and the run still ends in a violation if the step hides nothing from the properties. So it is
// enough to follow the set, provided that it has such a step, and that such steps cannot go on for
// ever: they must drain a buffer or go forward in the code.

// agent describes the next steps of a runner or flusher.
type agent struct {
	reads, writes cellSet // of memory, by steps that are enabled or that wait for a value
	moves         int
	waits         bool // a step waits for the own buffer to drain
	advances      bool // an enabled step hides nothing and cannot be part of a cycle of such steps
}

func runner(process int) int  { return 2 * process }
func flusher(process int) int { return 2*process + 1 }

// agentSet has one bit for each agent.
type agentSet uint64

const (
	allAgents = ^agentSet(0)
	maxAgents = 64
)

// outlook is what a process may still do from a node on.
type outlook struct {
	reads, writes cellSet
	passes        bool // before its next fence, it may make an access that passes a buffered store
	rank          int
}

func outlooks(code *program.Code, model program.Model) []outlook {
	all := make([]outlook, len(code.Nodes))
	for node, rank := range code.Ranks() {
		all[node].rank = rank
	}
	code.Backward(func(node int) bool {
		o := all[node]
		for i := range code.Nodes[node].Edges {
			edge := &code.Nodes[node].Edges[i]
			next := all[edge.To]
			o.reads, o.writes = o.reads|next.reads, o.writes|next.writes
			switch edge.Op {
			case program.Load:
				o.reads, o.passes = o.reads|cellsOf(&edge.Cell), true
			case program.Store:
				o.writes, o.passes = o.writes|cellsOf(&edge.Cell), o.passes || model == program.PSO
			}
			o.passes = o.passes || next.passes && edge.Op != program.Fence && edge.Op != program.Lock
		}
		changed := o != all[node]
		all[node] = o
		return changed
	})
	return all
}

// reducing reports whether partial-order reduction is on. The argument above does not cover PSO.
func (s *system) reducing() bool {
	return s.reductions.Has(program.PartialOrder) && s.model != program.PSO
}

func (s *system) advances(from, to program.State) bool {
	return to == program.Failed ||
		s.outlook(s.process, to).rank > s.outlook(s.process, from).rank && s.machine.Automaton(s.process).Hides(from, to)
}

// hurry returns t after the steps that it should take at once. A runner whose only step puts a store
// in its buffer, or passes a fence with an empty one, is stubborn on its own. So the configuration
// before that step need not be kept.
func (s *system) hurry(t thread) thread {
	for {
		transitions := s.machine.Automaton(s.process).Transitions(t.state)
		if len(transitions) != 1 {
			return t
		}
		step := &transitions[0]
		buffers := step.Op == program.Store && !s.writesThrough(step.To) && !s.full(t.buffer)
		if !(buffers || step.Op == program.Fence && t.buffer == 0) || step.To <= program.Beyond || !s.advances(t.state, step.To) {
			return t
		}
		if t.state = step.To; buffers {
			t.buffer = s.buffers.push(t.buffer, entry{step.Cell, step.Value})
		}
	}
}

// stubborn returns the stubborn set with the fewest steps among those that one agent gives rise to.
func (s *system) stubborn() agentSet {
	if !s.reducing() || s.hitBound || len(s.agents) > maxAgents {
		return allAgents
	}
	s.meter.Spend(len(s.agents))
	var needs [maxAgents]agentSet
	var known agentSet
	best, fewest := allAgents, len(s.successors)
	for seed := range s.agents {
		if !s.agents[seed].advances {
			continue
		}
		set, moves := agentSet(1)<<seed, 0
		for open := set; open != 0 && moves < fewest; {
			member := bits.TrailingZeros64(uint64(open))
			if known&(1<<member) == 0 {
				needs[member], known = s.needs(member), known|1<<member
			}
			moves += s.agents[member].moves
			open = open&^(1<<member) | needs[member]&^set
			set |= needs[member]
		}
		if moves < fewest {
			best, fewest = set, moves
		}
	}
	return best
}

// needs returns the agents that must be in a stubborn set with member.
func (s *system) needs(member int) (set agentSet) {
	a := &s.agents[member]
	if a.waits {
		set = 1 << flusher(member/2)
	}
	touches := a.reads | a.writes&s.live
	for process, t := range s.from.threads {
		if process == member/2 {
			continue
		}
		if future := s.futures[process]; touches&future.writes != 0 || a.writes&future.reads != 0 {
			set |= 1 << runner(process)
		}
		if t.buffer != 0 && touches&s.buffers.all[t.buffer].cells != 0 {
			set |= 1 << flusher(process)
		}
	}
	return set
}

func (set agentSet) takes(next *successor) bool {
	if next.flushed >= 0 {
		return set == allAgents || set&(1<<flusher(next.process)) != 0
	}
	return set == allAgents || set&(1<<runner(next.process)) != 0
}
