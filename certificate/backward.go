package certificate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
)

// This file checks backward proofs. They speak of a machine that reaches the same local states and
// final memories as TSO does. In it, each process has a queue of old views of memory:
//
//   - At any time it may append a copy of memory, or drop its oldest view.
//   - A write changes memory, and that cell in each of the writer's views.
//   - A read takes its values from the oldest view, and leaves that in place.
//   - A fence, a locked block, or a read that no unfenced write can precede, drops all views and
//     works on memory.
//
// A process is in a Process if its views can serve the Reads in order. One view may serve several.

type backward struct {
	*subject
	unfolding *program.Unfolding
	actions   [][]*action // by role
	union     *union
}

func checkBackward(s *subject) {
	b := &backward{subject: s, unfolding: s.unfold(), union: newUnion(s.Certificate, s.meter)}
	for _, g := range b.unfolding.Graphs {
		b.actions = append(b.actions, actions(g, s.Model))
	}
	initial := b.initialValues()
	for i, c := range s.Constraints {
		if b.holdsInitial(c, initial) {
			reject("constraint %d holds an initial configuration", i+1)
		}
	}
	for target := range b.unfolding.Targets() {
		if gap, found := b.union.gap(b.constraint(target)); found {
			reject("no constraint holds the bad configuration %s", b.spell(gap))
		}
	}
	for target := range b.unfolding.Frontier() {
		if gap, found := b.union.gap(b.constraint(target)); found {
			reject("no constraint holds %s, %s", b.spell(gap), b.explainFrontier(gap))
		}
	}
	for i, c := range s.Constraints {
		b.confirmClosed(i+1, c)
	}
}

// initialValues returns, by cell, the values that it may start with.
func (b *backward) initialValues() (sets []*bitset.BitSet) {
	for cell, index := range valueIndex(b.Cells) {
		values, set := []program.Value{b.program.Cells[cell].Init}, setOf()
		if b.program.Cells[cell].AnyInit {
			values = b.anyValue(cell)
		}
		for _, v := range values {
			position, listed := index[v]
			if !listed {
				reject("%s may start as %d, which the proof does not list", b.program.Cells[cell].Name, v)
			}
			set.Set(uint(position))
		}
		sets = append(sets, set)
	}
	return sets
}

// unbounded reports whether a role has any number of processes, which all start alike.
func (b *backward) unbounded(role int) bool {
	return b.Param && b.program.Groups[b.program.GroupOf(b.Roles[role].Processes[0])].Anonymous
}

func (b *backward) holdsInitial(c Constraint, initial []*bitset.BitSet) bool {
	b.meter.Spend(len(b.unfolding.Start))
	for _, allowed := range c.Memory {
		if allowed.Values.IntersectionCardinality(initial[allowed.Cell]) == 0 {
			return false
		}
	}
	// Each part may need a further copy of its own.
	var present []int
	for process := range b.unfolding.Start {
		present = append(present, process)
	}
	for _, part := range c.Processes {
		if b.unbounded(part.Role) {
			present = append(present, b.Roles[part.Role].Processes[0])
		}
	}
	var m matching
	m.reset(len(c.Processes), len(present))
	return m.complete(func(row, column int) bool {
		part, process := &c.Processes[row], present[column]
		// No process starts with a view.
		return part.Role == b.machine.RoleOf[process] && len(part.Reads) == 0 && part.States.Test(uint(b.unfolding.Start[process]))
	})
}

func (b *backward) constraint(target program.Target) (c Constraint) {
	for _, r := range target.States {
		c.Processes = append(c.Processes, Process{Role: b.machine.RoleOf[r.Of], States: setOf(r.Options...)})
	}
	for _, r := range target.Memory {
		c.Memory = append(c.Memory, Allowed{r.Of, setOf(r.Options...)})
	}
	slices.SortFunc(c.Memory, func(a, b Allowed) int { return cmp.Compare(a.Cell, b.Cell) })
	return c
}

func (b *backward) spell(c Constraint) string {
	return "'" + newSpelling(b.Certificate).constraint(c) + "'"
}

func (b *backward) explainFrontier(gap Constraint) string {
	for _, part := range gap.Processes {
		for _, rule := range b.unfolding.Graphs[part.Role].Rules {
			if rule.To == beyond && part.States.Test(uint(beyond)) {
				return fmt.Sprintf("although %s from %s leaves the listed states and values", describeOp(rule.Op), b.describeState(part.Role, rule.From))
			}
		}
	}
	return "where a property overflows"
}

// confirmClosed confirms that the constraints hold every configuration with a step into c.
func (b *backward) confirmClosed(number int, c Constraint) {
	listed := make([]int, len(b.Roles))
	for i, part := range c.Processes {
		listed[part.Role]++
		b.confirmAppends(number, c, i)
		b.confirmActions(number, c, i)
	}
	for role := range b.Roles {
		if listed[role] < len(b.Roles[role].Processes) || b.unbounded(role) {
			size := uint(len(b.states[role]))
			outsider := Process{Role: role, States: bitset.New(size).SetAll()}
			b.confirmActions(number, Constraint{append(slices.Clip(c.Processes), outsider), c.Memory}, len(c.Processes))
		}
	}
}

// confirmAppends undoes the step in which process i of c got its newest view.
//
// That view may serve several of the last reads, yet only one is undone here. The others follow by
// induction: a constraint that holds the result needs the view for fewer reads, or has put strictly
// wider reads in the place of one. "Strictly" is why no read may include its neighbour.
func (b *backward) confirmAppends(number int, c Constraint, i int) {
	reads := c.Processes[i].Reads
	if len(reads) == 0 {
		return
	}
	last := len(reads) - 1
	for k := range last {
		if reads[k].includes(reads[k+1]) || reads[k+1].includes(reads[k]) {
			reject("constraint %d has a read that includes its neighbour", number)
		}
	}
	before := Constraint{slices.Clone(c.Processes), c.Memory.and(reads[last])}
	before.Processes[i].Reads = reads[:last]
	if gap, found := b.union.gap(before); found {
		reject("constraint %d is not closed: no constraint holds %s, from which %s enters it by taking a view of memory",
			number, b.spell(gap), roleName(b.program, b.Roles[c.Processes[i].Role].Processes))
	}
}

// confirmActions undoes each instruction by which process i of c can have come there.
func (b *backward) confirmActions(number int, c Constraint, i int) {
	part := c.Processes[i]
	for _, a := range b.actions[part.Role] {
		b.meter.Spend(1 + len(a.steps)/4)
		agrees, confined := c.Memory.after(a.writes)
		for _, read := range part.Reads {
			readAgrees, readConfined := read.after(a.writes)
			agrees, confined = agrees && readAgrees, confined || readConfined
		}
		if !agrees || a.current && len(part.Reads) > 0 {
			continue
		}
		var sources bitset.BitSet
		for _, s := range a.steps {
			// A step within the set that writes nothing which c looks at starts in c.
			if part.States.Test(s.to) && (confined || !part.States.Test(s.from)) {
				sources.Set(s.from)
			}
		}
		if sources.None() {
			continue
		}
		if gap, found := b.union.gap(undo(c, i, a, sources.Clone())); found {
			reject("constraint %d is not closed: no constraint holds %s, from which %s enters it by %s in %s",
				number, b.spell(gap), roleName(b.program, b.Roles[part.Role].Processes), describeOp(a.op), b.describeState(part.Role, int32(first(gap.Processes[i].States))))
		}
	}
}

// undo returns the configurations from which process i enters c by an action from one of the sources.
func undo(c Constraint, i int, a *action, sources *bitset.BitSet) Constraint {
	before := Constraint{slices.Clone(c.Processes), c.Memory.without(a.writes)}
	var reads []View
	if a.current {
		before.Memory = before.Memory.and(a.reads)
	} else if len(a.reads) > 0 {
		reads = append(reads, a.reads)
	}
	for _, read := range c.Processes[i].Reads {
		reads = append(reads, read.without(a.writes))
	}
	before.Processes[i].States, before.Processes[i].Reads = sources, reads
	return before
}
