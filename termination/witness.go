package termination

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/internal/scc"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// witness is a path from the start whose turns from loop on form a cycle.
type witness struct {
	graph  *tso.Graph
	turns  []tso.Turn
	loop   int
	broken *program.Progress
}

// goal asks that a run which visits a configuration in from goes on to one that is not in short.
// Without a progress property, it leads from the start to the end of all processes. The sets hold only
// configurations that have been expanded.
type goal struct {
	progress    *program.Progress
	from, short bitset.BitSet
}

// goals lists what p asks for. Identical copies of a process all keep a property or all break it, so
// one would do. The last is kept beside the first because the search favours them differently.
func goals(p *program.Program) (all []goal) {
	alike := func(i, k int) bool {
		if k < 0 || k == len(p.Progress) {
			return false
		}
		a, b := &p.Processes[p.Progress[i].Process], &p.Processes[p.Progress[k].Process]
		return p.Progress[i].Labels == p.Progress[k].Labels && a.Code == b.Code && slices.Equal(a.Init, b.Init)
	}
	for i := range p.Progress {
		if !alike(i, i-1) || !alike(i, i+1) {
			all = append(all, goal{progress: &p.Progress[i]})
		}
	}
	if all == nil {
		return make([]goal, 1)
	}
	return all
}

// observe sorts the configuration that e is visiting.
func (g *goal) observe(e *explorer, id int) {
	from, to := id == 0, true
	if g.progress != nil {
		node := e.graph.Node(g.progress.Process)
		from, to = slices.Contains(g.progress.From, node), slices.Contains(g.progress.To, node)
	}
	for process := 0; g.progress == nil && to && process < len(e.program.Processes); process++ {
		to = len(e.program.Processes[process].Code.Nodes[e.graph.Node(process)].Edges) == 0
	}
	g.from.SetTo(uint(id), from)
	g.short.SetTo(uint(id), !to)
}

// vacuous points out the progress properties whose first label is never reached.
func (e *explorer) vacuous() (notes []verify.Note) {
	for i := range e.goals {
		if g := &e.goals[i]; g.progress != nil && g.from.None() {
			name := e.program.Processes[g.progress.Process].Name
			message := name + " never reaches " + g.progress.Labels[0] + ", so this says nothing about it"
			notes = append(notes, verify.Note{Pos: g.progress.Pos, Message: message})
		}
	}
	return notes
}

// witness looks in the explored part of the graph for a run that misses a goal.
func (e *explorer) witness() *witness {
	for i := range e.goals {
		f := finder{explorer: e, goal: &e.goals[i], component: make([]int32, len(e.spans))}
		if !f.findTraps() {
			continue
		}
		f.links = make([]link, 2*len(e.spans))
		if entry, ok := f.stem(); ok {
			loop := len(f.turns)
			f.cycle(entry)
			return &witness{e.graph, f.turns, loop, f.goal.progress}
		}
	}
	return nil
}

// finder looks for a trap: a strongly connected set of configurations short of the goal, in which a
// run may stay for ever.
type finder struct {
	*explorer
	goal      *goal
	component []int32 // by configuration: the number of its trap, from 1; negative if it is in none
	links     []link
	turns     []tso.Turn
	visited   []int32 // by the cycle so far
	taken     []arc
}

// link says how a breadth-first search got to a node. The zero value means that it has not.
type link struct{ parent, arc int32 }

func (f *finder) open(id int32) bool { return id >= 0 && f.goal.short.Test(uint(id)) }

func (f *finder) findTraps() (found bool) {
	var number int32
	scc.Graph{
		Nodes:  len(f.spans),
		Degree: func(id int) int { return int(f.spans[id].count) },
		Target: func(id, i int) int {
			f.meter.Spend(3)
			if to := f.arcs[f.spans[id].first+i].to; f.open(to) {
				return int(to)
			}
			return -1
		},
	}.Components(func(members []int32) {
		number++
		for _, id := range members {
			f.component[id] = number
		}
		trap := f.open(members[0])
		for owed := range f.debts(members[0]) {
			if trap = trap && slices.ContainsFunc(members, func(id int32) bool { _, ok := f.pays(id, owed); return ok }); !trap {
				break
			}
		}
		for i := 0; !trap && i < len(members); i++ {
			f.component[members[i]] = -1
		}
		found = found || trap
	})
	return found
}

// debt is something that a cycle must do. A fair one owes each agent a turn, or a moment at which it
// cannot move. Any other must make a move that is more than waiting.
type debt struct {
	agent
	anyone bool
}

// debts lists what a cycle through a configuration owes.
func (f *finder) debts(id int32) iter.Seq[debt] {
	return func(yield func(debt) bool) {
		if !f.opts.Fair {
			yield(debt{anyone: true})
			return
		}
		arcs := f.from(int(id))
		for i, a := range arcs {
			if (i == 0 || a.agent != arcs[i-1].agent) && !yield(debt{agent: a.agent}) {
				return
			}
		}
	}
}

func (d debt) paidBy(a arc) bool { return d.anyone && !a.waits || !d.anyone && a.agent == d.agent }

// pays reports whether a cycle can settle a debt at a configuration: by the arc with the returned
// index, or if that is negative, just by being there.
func (f *finder) pays(id int32, d debt) (index int, ok bool) {
	able := d.anyone
	for i, a := range f.from(int(id)) {
		if d.paidBy(a) && a.to >= 0 && f.component[a.to] == f.component[id] {
			return i, true
		}
		able = able || d.paidBy(a)
	}
	return -1, !able
}

// stem takes a shortest path into a trap on which the goal is set and then not reached. Its search
// has two nodes for each configuration: the odd one stands for getting there with the goal pending.
func (f *finder) stem() (entry int32, ok bool) {
	enter := func(id int32, pending bool) int32 {
		if (pending || f.goal.from.Test(uint(id))) && f.open(id) {
			return 2*id + 1
		}
		return 2 * id
	}
	end, ok := f.travel(enter(0, false),
		func(node, to int32) int32 { return enter(to, node%2 == 1) },
		func(node int32) bool { return node%2 == 1 && f.component[node/2] > 0 })
	return end / 2, ok
}

// cycle goes round the trap of entry so as to settle every debt.
func (f *finder) cycle(entry int32) {
	f.visited, f.taken = nil, nil
	inside := func(_, to int32) int32 {
		if f.component[to] != f.component[entry] {
			return -1
		}
		return 2 * to
	}
	at := 2 * entry
	for owed := range f.debts(entry) {
		excused := func(id int32) bool { index, ok := f.pays(id, owed); return ok && index < 0 }
		if slices.ContainsFunc(f.taken, owed.paidBy) || slices.ContainsFunc(f.visited, excused) {
			continue
		}
		at, _ = f.travel(at, inside, func(node int32) bool { _, ok := f.pays(node/2, owed); return ok })
		if index, _ := f.pays(at/2, owed); index >= 0 {
			at = 2 * f.take(at/2, index)
		}
	}
	f.travel(at, inside, func(node int32) bool { return node == 2*entry })
}

// travel takes a shortest path from start to a node that has arrived. The function next gives the
// node that an arc to a configuration leads to, or -1.
func (f *finder) travel(start int32, next func(node, to int32) int32, arrived func(node int32) bool) (end int32, ok bool) {
	queue := []int32{start}
	f.links[start] = link{start + 1, 0}
	defer func() {
		for _, node := range queue {
			f.links[node] = link{}
		}
	}()
	for head := 0; head < len(queue); head++ {
		node := queue[head]
		if arrived(node) {
			var path []link
			for at := node; at != start; at = f.links[at].parent - 1 {
				path = append(path, f.links[at])
			}
			for _, l := range slices.Backward(path) {
				f.take((l.parent-1)/2, int(l.arc))
			}
			return node, true
		}
		for i, a := range f.from(int(node / 2)) {
			if f.meter.Spend(3); a.to < 0 {
				continue
			}
			if to := next(node, a.to); to >= 0 && f.links[to].parent == 0 {
				f.links[to], queue = link{node + 1, int32(i)}, append(queue, to)
			}
		}
	}
	return 0, false
}

// take adds an arc of a configuration to the path, and returns where it leads.
func (f *finder) take(id int32, index int) int32 {
	arcs := f.from(int(id))
	a := arcs[index]
	first := slices.IndexFunc(arcs, func(b arc) bool { return b.process == a.process })
	f.turns = append(f.turns, tso.Turn{Process: int(a.process), Index: index - first})
	f.visited, f.taken = append(f.visited, a.to), append(f.taken, a)
	return a.to
}
