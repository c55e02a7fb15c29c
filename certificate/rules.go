package certificate

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
)

// This file lists the steps of a program within the states and values of a backward proof. A step
// that would leave them leads to beyond, which the proof must show to be unreachable.

// unfold returns the steps of each role from the states that it can reach if every load may see
// every listed value.
func (s *subject) unfold() *program.Unfolding {
	u := &program.Unfolding{Machine: s.machine}
	for _, cell := range s.Cells {
		u.Values = append(u.Values, cell.Values)
	}
	for process := range s.program.Processes {
		u.Start = append(u.Start, s.start(process))
	}
	index := valueIndex(s.Cells)
	for role := range s.Roles {
		g := &program.Graph{States: s.states[role]}
		open, seen := []int32(nil), map[int32]bool{failed: true, beyond: true}
		reach := func(state int32) {
			if !seen[state] {
				seen[state], open = true, append(open, state)
			}
		}
		for _, process := range s.Roles[role].Processes {
			reach(u.Start[process])
		}
		for ; len(open) > 0; open = open[1:] {
			s.moves(role, open[0], func(cell int) []program.Value { return u.Values[cell] }, func(move program.Move) {
				rule := program.Rule{From: open[0], To: beyond, Op: move.Op}
				reads, writes, listed := summarise(move.Accesses, index)
				if rule.Reads = reads; listed {
					rule.To = s.number(role, move.To)
				}
				if rule.To != beyond {
					rule.Writes = writes
				}
				reach(rule.To)
				g.Rules = append(g.Rules, rule)
			})
		}
		u.Graphs = append(u.Graphs, g)
	}
	return u
}

// valueIndex maps the values of each cell to their positions.
func valueIndex(cells []Cell) []map[program.Value]int32 {
	index := make([]map[program.Value]int32, len(cells))
	for i, cell := range cells {
		index[i] = map[program.Value]int32{}
		for k, v := range cell.Values {
			index[i][v] = int32(k)
		}
	}
	return index
}

// summarise returns what the accesses need of memory and what they leave there, by rising cell, and
// whether all that they leave is listed.
func summarise(accesses []program.Access, index []map[program.Value]int32) (reads, writes []program.Fact, listed bool) {
	listed = true
	for i, a := range accesses {
		value, known := index[a.Cell][a.Value]
		fact := program.Fact{Cell: int32(a.Cell), Value: value}
		if !a.Write && !slices.ContainsFunc(accesses[:i], func(b program.Access) bool { return b.Cell == a.Cell }) {
			reads = append(reads, fact)
		}
		if a.Write && !slices.ContainsFunc(accesses[i+1:], func(b program.Access) bool { return b.Write && b.Cell == a.Cell }) {
			writes, listed = append(writes, fact), listed && known
		}
	}
	byCell := func(a, b program.Fact) int { return cmp.Compare(a.Cell, b.Cell) }
	slices.SortFunc(reads, byCell)
	slices.SortFunc(writes, byCell)
	return reads, writes, listed
}

// action is what some rules of a role have in common: all but their states.
type action struct {
	op     program.Op
	reads  View
	writes []program.Fact
	// current says that it drops the process's old views and works on memory as it is. A read that is
	// not current takes an old view.
	current bool
	steps   []step
}

type step struct{ from, to uint }

// actions groups the rules of a graph.
func actions(g *program.Graph, model program.Model) (all []*action) {
	mayBuffer := map[int32]bool{}
	if model != program.SC {
		mayBuffer = afterStores(g)
	}
	byKey := map[string]*action{}
	var key []byte
	for _, rule := range g.Rules {
		current := fences(rule.Op) || len(rule.Reads) > 0 && !mayBuffer[rule.From]
		if key = append(key[:0], byte(rule.Op), 0); current {
			key[1] = 1
		}
		key = binary.AppendUvarint(key, uint64(len(rule.Reads)))
		for _, fact := range slices.Concat(rule.Reads, rule.Writes) {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(fact.Cell)), uint64(fact.Value))
		}
		a := byKey[string(key)]
		if a == nil {
			a = &action{op: rule.Op, writes: rule.Writes, current: current}
			for _, read := range rule.Reads {
				a.reads = append(a.reads, Allowed{int(read.Cell), setOf(read.Value)})
			}
			byKey[string(key)], all = a, append(all, a)
		}
		a.steps = append(a.steps, step{uint(rule.From), uint(rule.To)})
	}
	return all
}

func fences(op program.Op) bool { return op == program.Fence || op == program.Lock }

// afterStores returns the states that follow a store with no fence in between. In the others the
// store buffer is empty, so a read passes nothing and sees memory as it is.
func afterStores(g *program.Graph) map[int32]bool {
	next := make([][]int32, len(g.States))
	var open []int32
	for _, rule := range g.Rules {
		if rule.Op == program.Store {
			open = append(open, rule.To)
		} else if !fences(rule.Op) {
			next[rule.From] = append(next[rule.From], rule.To)
		}
	}
	marked := map[int32]bool{}
	for ; len(open) > 0; open = open[1:] {
		if !marked[open[0]] {
			marked[open[0]], open = true, append(open, next[open[0]]...)
		}
	}
	return marked
}

func setOf(members ...int32) *bitset.BitSet {
	set := new(bitset.BitSet)
	for _, member := range members {
		set.Set(uint(member))
	}
	return set
}
