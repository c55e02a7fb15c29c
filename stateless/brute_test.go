package stateless

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// brute enumerates the execution graphs of a program without loops in the plainest way: it tries
// every order, source and place, checks the axioms from scratch, and remembers every graph.
type brute struct {
	p     *program.Program
	model Model
	// onlyComplete says that only complete executions matter.
	onlyComplete bool
	// relabelings are the permutations of processes under which two graphs count as one.
	relabelings [][]int

	locals  []program.Local
	threads [][]*node
	co      [][]*node // by cell; nil stands for the initial write
	initial []program.Value

	visited    map[string]bool
	byCo, byRf map[string]bool
	outcomes   map[string]bool // conditions that describe the end of some complete execution
	unsafe     bool
}

// node is an access, a fence or a whole block.
type node struct {
	thread, index int
	op            program.Op
	reads         map[int]*node
	writes        map[int]program.Value
}

// maxGraphs keeps the tests short.
const maxGraphs = 6000

// enumerate returns nil if p has too many graphs.
func enumerate(p *program.Program, model Model, relabelings [][]int, onlyComplete bool) *brute {
	b := &brute{p: p, model: model, relabelings: relabelings, onlyComplete: onlyComplete, threads: make([][]*node, len(p.Processes)),
		visited: map[string]bool{}, byCo: map[string]bool{}, byRf: map[string]bool{}, outcomes: map[string]bool{}}
	for _, process := range p.Processes {
		b.locals = append(b.locals, program.Local{Regs: process.Init})
	}
	for _, c := range append(slices.Clone(p.Cells), program.Cell{}) {
		b.co, b.initial = append(b.co, []*node{nil}), append(b.initial, c.Init)
	}
	if b.visit(); len(b.visited) == maxGraphs {
		return nil
	}
	return b
}

// key spells the graph with process i renamed to order[i].
func (b *brute) key(order []int, withCo bool) string {
	name := func(n *node) string {
		if n == nil {
			return "-"
		}
		return string([]byte{byte('A' + order[n.thread]), byte('a' + n.index)})
	}
	parts := make([]string, len(order))
	for t, nodes := range b.threads {
		for _, n := range nodes {
			for cell := range b.co {
				if source, ok := n.reads[cell]; ok {
					parts[order[t]] += name(source)
				}
			}
			parts[order[t]] += ","
		}
	}
	for _, writes := range b.co {
		for _, w := range writes {
			if withCo {
				parts = append(parts, name(w))
			}
		}
	}
	return strings.Join(parts, " ")
}

func (b *brute) value(w *node, cell int) program.Value {
	if w == nil {
		return b.initial[cell]
	}
	return w.writes[cell]
}

func shared(e program.Edge) bool { return e.Op >= program.Load }

func (b *brute) visit() {
	for t, local := range b.locals {
		if edges := b.p.Processes[t].Code.Nodes[local.Node].Edges; b.onlyComplete && len(edges) > 0 && !slices.ContainsFunc(edges, shared) {
			b.step(t, local, nil) // nobody can tell when a local step happens
			return
		}
	}
	key := b.key(b.relabelings[0], true)
	// After a choice, graphs of one shape may differ in what they write.
	for cell, writes := range b.co {
		for _, w := range writes {
			key += string(binary.AppendVarint(nil, b.value(w, cell)))
		}
	}
	for _, local := range b.locals {
		key += string(binary.AppendVarint(nil, int64(local.Node)))
		for _, v := range local.Regs {
			key += string(binary.AppendVarint(nil, v))
		}
	}
	if b.visited[key] || len(b.visited) == maxGraphs {
		return
	}
	b.visited[key] = true
	env := program.Env{Locals: b.locals}
	for cell, writes := range b.co {
		env.Memory = append(env.Memory, b.value(writes[len(writes)-1], cell))
	}
	if broken, _ := b.p.Broken(&env, true); broken != nil {
		b.unsafe = true
	}
	if b.p.Ended(b.locals) {
		var co, rf []string
		for _, order := range b.relabelings {
			co, rf = append(co, b.key(order, true)), append(rf, b.key(order, false))
		}
		b.byCo[slices.Min(co)], b.byRf[slices.Min(rf)], b.outcomes[b.outcome(env.Memory)] = true, true, true
	}
	for t, local := range b.locals {
		b.step(t, local, nil)
	}
}

// outcome describes memory, and how many copies of each process hold which value in their local a.
func (b *brute) outcome(memory []program.Value) string {
	var parts []string
	for cell, c := range b.p.Cells {
		parts = append(parts, fmt.Sprintf("%s == %d", c.Name, memory[cell]))
	}
	for _, g := range b.p.Groups {
		a := slices.IndexFunc(b.p.Processes[g.First].Code.Registers, func(v program.Variable) bool { return v.Name == "a" })
		holders := map[program.Value]int{}
		for _, local := range b.locals[g.First : g.First+g.Count] {
			if a >= 0 {
				holders[local.Regs[a]]++
			}
		}
		for v, count := range holders {
			parts = append(parts, fmt.Sprintf("count(%s.a == %d) == %d", g.Name, v, count))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " && ")
}

// step runs the instructions at local, as part of the block if there is one.
func (b *brute) step(t int, local program.Local, block *node) {
	code := b.p.Processes[t].Code
	for i := range code.Nodes[local.Node].Edges {
		edge := &code.Nodes[local.Node].Edges[i]
		next := program.Local{Node: edge.To, Regs: slices.Clone(local.Regs)}
		n := &node{thread: t, index: len(b.threads[t]), op: edge.Op, reads: map[int]*node{}, writes: map[int]program.Value{}}
		if block != nil {
			n.op = block.op
			maps.Copy(n.reads, block.reads)
			maps.Copy(n.writes, block.writes)
		}
		effect := b.p.Step(code, edge, next.Regs)
		if effect.Status != program.OK {
			b.halt(effect, block)
			continue
		}
		b.carryOut(edge, effect, next, n, block != nil)
	}
}

func (b *brute) carryOut(edge *program.Edge, effect program.Effect, next program.Local, n *node, inside bool) {
	t := n.thread
	proceed := func(next program.Local) {
		switch {
		case inside && edge.Op != program.Commit, edge.Op == program.Lock, edge.Op == program.Snapshot:
			b.step(t, next, n)
		case edge.Op >= program.Load:
			b.add(n, func() { b.move(t, next) })
		default:
			b.move(t, next)
		}
	}
	receive := func(v program.Value) {
		after := program.Local{Node: next.Node, Regs: slices.Clone(next.Regs)}
		if effect := b.p.Receive(b.p.Processes[t].Code, edge, after.Regs, v); effect.Status != program.OK {
			b.halt(effect, n)
		} else {
			proceed(after)
		}
	}
	cell := effect.Cell
	own, written := n.writes[cell]
	source, read := n.reads[cell]
	switch {
	case edge.Op == program.Choose:
		for v := effect.Target.Domain.Lo; v <= effect.Target.Domain.Hi; v++ {
			receive(v)
		}
	case edge.Op == program.Load && written:
		receive(own)
	case edge.Op == program.Load && read:
		receive(b.value(source, cell))
	case edge.Op == program.Load:
		for _, w := range slices.Clone(b.co[cell]) {
			n.reads[cell] = w
			receive(b.value(w, cell))
		}
	case edge.Op == program.Store:
		n.writes[cell] = effect.Value
		proceed(next)
	case edge.Op == program.Fence && b.model == RA:
		for _, w := range slices.Clone(b.co[len(b.p.Cells)]) {
			n.reads[len(b.p.Cells)], n.writes[len(b.p.Cells)] = w, 0
			proceed(next)
		}
	default:
		proceed(next)
	}
}

func (b *brute) halt(effect program.Effect, partial *node) {
	if effect.Status.Violation() && partial == nil {
		b.unsafe = true
	} else if effect.Status.Violation() {
		reads := *partial
		reads.writes = nil
		b.add(&reads, func() { b.unsafe = true })
	}
}

func (b *brute) move(t int, to program.Local) {
	from := b.locals[t]
	b.locals[t] = to
	b.visit()
	b.locals[t] = from
}

// add calls then for each consistent way to place the writes of n.
func (b *brute) add(n *node, then func()) {
	b.threads[n.thread] = append(b.threads[n.thread], n)
	var place func(cell int)
	place = func(cell int) {
		if cell == len(b.co) {
			if b.consistent() {
				then()
			}
			return
		}
		if _, written := n.writes[cell]; !written {
			place(cell + 1)
			return
		}
		old := b.co[cell]
		for i := 1; i <= len(old); i++ {
			b.co[cell] = slices.Insert(slices.Clone(old), i, n)
			place(cell + 1)
		}
		b.co[cell] = old
	}
	place(0)
	b.threads[n.thread] = b.threads[n.thread][:n.index]
}

func (n *node) touches(cell int) bool {
	_, reads := n.reads[cell]
	_, writes := n.writes[cell]
	return reads || writes
}

func (b *brute) consistent() bool {
	po := func(m, n *node) bool { return m.thread == n.thread && m.index < n.index }
	rf := func(m, n *node) bool {
		for _, source := range n.reads {
			if source == m {
				return true
			}
		}
		return false
	}
	coOrFr := func(m, n *node, cell int) bool {
		to, from := slices.Index(b.co[cell], n), slices.Index(b.co[cell], m)
		source, reads := m.reads[cell]
		return m != n && (from >= 0 && from < to || reads && slices.Index(b.co[cell], source) < to)
	}
	for cell := range b.co {
		if len(b.co[cell]) > 1 && !b.acyclic(func(m, n *node) bool {
			if b.model == RA {
				return po(m, n) || rf(m, n) || coOrFr(m, n, cell)
			}
			return po(m, n) && m.touches(cell) && n.touches(cell) || n.reads[cell] == m || coOrFr(m, n, cell)
		}) {
			return false
		}
	}
	return b.model == RA || b.acyclic(func(m, n *node) bool {
		for cell := range b.co {
			if coOrFr(m, n, cell) {
				return true
			}
		}
		return rf(m, n) && m.thread != n.thread || po(m, n) && b.preserves(m.op, n.op)
	})
}

func (b *brute) preserves(first, second program.Op) bool {
	loads := second == program.Load || second == program.Snapshot
	switch {
	case b.model == SC || first != program.Store && first != program.StoreFence:
		return true
	case b.model == PSO && first == program.Store:
		return !loads && second != program.Store
	}
	return !loads
}

func (b *brute) acyclic(edge func(m, n *node) bool) bool {
	left := slices.Concat(b.threads...)
	for len(left) > 0 {
		first := slices.IndexFunc(left, func(n *node) bool {
			return !slices.ContainsFunc(left, func(m *node) bool { return edge(m, n) })
		})
		if first < 0 {
			return false
		}
		left = slices.Delete(left, first, first+1)
	}
	return true
}
