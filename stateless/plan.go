package stateless

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// plan is what all workers know before they start.
//
// The reductions rest on assumptions that are hard to prove of a program text and easy to check in
// an execution. A worker that sees one fail stops with a breach, and the search starts again with a
// plan that does without it.
type plan struct {
	Options
	program *program.Program
	scripts []*script // by process
	// twinOf names for each process the previous one that is identical to it, or -1.
	twinOf   []int
	counters []bool // by cell: its additions commute
	helped   []bool // by cell: a helping cas may write it, and waits instead
	twinRead []bool // by cell: a process with a twin may read it
	anyCells []int  // that start with an arbitrary value
	final    []int  // the cells that final properties read
	watched  []int  // the processes that never properties look at

	causal  bool // steps are checked against RA, whatever the model
	filters bool // not every graph that passes that check counts

	hasFinal, hasNever, hasTwins bool
	breaches                     int
	escapes                      positions // of the instructions that a range has blocked
}

// positions is a set that all workers add to.
type positions struct {
	mutex sync.Mutex
	set   map[ast.Pos]bool
}

func (p *positions) add(pos ast.Pos) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.set == nil {
		p.set = map[ast.Pos]bool{}
	}
	p.set[pos] = true
}

func (p *positions) sorted() []ast.Pos { return slices.Sorted(maps.Keys(p.set)) }

// breach names the reduction whose assumption has failed.
type breach struct {
	of   reduction
	cell int32 // of commuting; -1 for all
}

type reduction uint8

const (
	symmetry reduction = iota
	commuting
	helping
)

func (breach) Error() string { return "a reduction does not apply" }

// maxBreaches bounds the restarts for single counters, after which none is left.
const maxBreaches = 4

// giveUp changes the plan so that b cannot happen again.
func (p *plan) giveUp(b breach) {
	switch p.breaches++; {
	case b.of == symmetry:
		p.hasTwins = false
	case b.of == helping:
		clear(p.helped)
	case b.cell < 0 || p.breaches >= maxBreaches:
		clear(p.counters)
	default:
		p.counters[b.cell] = false
	}
}

func newPlan(prog *program.Program, opts Options) *plan {
	cells := len(prog.Cells) + 1 // the last one carries the fences of RA
	p := &plan{Options: opts, program: prog, counters: make([]bool, cells), helped: make([]bool, cells), twinRead: make([]bool, cells)}
	for cell, c := range prog.Cells {
		if c.AnyInit {
			p.anyCells = append(p.anyCells, cell)
		}
	}
	type scriptKey struct {
		code  *program.Code
		watch string
	}
	shared := map[scriptKey]*script{}
	for process, w := range p.watches() {
		key := scriptKey{prog.Processes[process].Code, fmt.Sprint(w)}
		if shared[key] == nil {
			shared[key] = newScript(key.code, w)
		}
		if p.scripts = append(p.scripts, shared[key]); shared[key].watched() {
			p.watched = append(p.watched, process)
		}
	}
	p.causal = opts.Model == RA || opts.Equivalence == ReadsFrom
	p.filters = opts.Bound.Kind != Unbounded || p.causal && opts.Model != RA
	// Reductions change the number of switches that an execution needs.
	if !opts.NoReductions && opts.Bound.Kind == Unbounded {
		p.findTwins()
		p.classifyCells()
	}
	if p.filters { // a witness knows only plain accesses
		clear(p.counters)
		clear(p.helped)
	}
	return p
}

// watch is what the properties can see of one process.
type watch struct {
	nodes, regs []int // for never properties
	finalRegs   []int
}

func (p *plan) watches() []watch {
	watches := make([]watch, len(p.program.Processes))
	add := func(set *[]int, item int) {
		if i, found := slices.BinarySearch(*set, item); !found {
			*set = slices.Insert(*set, i, item)
		}
	}
	for _, property := range p.program.Properties {
		never := property.Kind == program.Never
		p.hasNever, p.hasFinal = p.hasNever || never, p.hasFinal || !never
		property.Bad.Walk(func(e *program.Expr) {
			switch {
			case e.Op == program.Memory:
				add(&p.final, e.Ref.Base)
			case e.Op == program.At && never:
				add(&watches[e.Process].nodes, e.Ref.Base)
			case e.Op == program.LocalOf && never:
				add(&watches[e.Process].regs, e.Ref.Base)
			case e.Op == program.LocalOf:
				add(&watches[e.Process].finalRegs, e.Ref.Base)
			}
		})
	}
	return watches
}

func (p *plan) findTwins() {
	processes := p.program.Processes
	p.twinOf = slices.Repeat([]int{-1}, len(processes))
	for _, class := range p.program.Symmetric(len(processes)) {
		latest := map[string]int{}
		for _, process := range class {
			key := fmt.Sprint(processes[process].Init, p.scripts[process].watch)
			if twin, found := latest[key]; found {
				p.twinOf[process], p.hasTwins = twin, true
			}
			latest[key] = process
		}
	}
	p.twinRead[len(p.program.Cells)] = true
}

// classifyCells finds the counters: cells that only blind additions write, and that no other block
// reads. It also marks the cells that helping steps write and that twins read.
func (p *plan) classifyCells() {
	spoiled := make([]bool, len(p.counters))
	for process, s := range p.scripts {
		inside := s.code.InsideBlock()
		for node := range s.code.Nodes {
			for i := range s.code.Nodes[node].Edges {
				edge := &s.code.Nodes[node].Edges[i]
				mark := func(cells []bool, ref program.Ref) {
					for k := range ref.Span() {
						cells[ref.Base+k] = true
					}
				}
				switch {
				case edge.Helping:
					mark(p.helped, s.code.Nodes[edge.To].Edges[0].Cell)
				case s.blind[edge]:
					mark(p.counters, edge.Cell)
				case edge.Op == program.Store, edge.Op == program.Load && inside[node]:
					mark(spoiled, edge.Cell)
				}
				if edge.Op == program.Load && p.twinOf[process] >= 0 {
					mark(p.twinRead, edge.Cell)
				}
			}
		}
	}
	for cell := range spoiled {
		p.counters[cell] = p.counters[cell] && !spoiled[cell]
	}
}

// script is the code of a process with its static analyses.
type script struct {
	code    *program.Code
	watch   watch
	live    []bitset.BitSet
	ranks   []int
	heads   map[int]int            // numbers the nodes at which loops start
	onCycle []bool                 // by node; true for all that are, and for some that are not
	blind   map[*program.Edge]bool // the loads and stores of fetch-and-adds whose results are unused
}

func (s *script) watched() bool { return len(s.watch.nodes)+len(s.watch.regs) > 0 }

func newScript(code *program.Code, w watch) *script {
	s := &script{code: code, watch: w, live: code.Live(w.regs, w.finalRegs), ranks: code.Ranks(),
		heads: map[int]int{}, onCycle: make([]bool, len(code.Nodes)), blind: map[*program.Edge]bool{}}
	// A cycle through a node has an edge that goes back across the node's rank.
	crossings := make([]int, len(code.Nodes)+2)
	for node := range code.Nodes {
		for _, edge := range code.Nodes[node].Edges {
			if s.ranks[edge.To] <= s.ranks[node] {
				crossings[s.ranks[edge.To]]++
				crossings[s.ranks[node]+1]--
				if _, known := s.heads[edge.To]; !known {
					s.heads[edge.To] = len(s.heads)
				}
			}
			if edge.Op == program.Lock {
				s.matchBlindAdd(edge.To)
			}
		}
	}
	for rank := 1; rank < len(crossings); rank++ {
		crossings[rank] += crossings[rank-1]
	}
	for node, rank := range s.ranks {
		s.onCycle[node] = crossings[rank] > 0
	}
	return s
}

// matchBlindAdd looks for "r = cell; cell = r + e; commit" from a node on, where nothing else uses r.
func (s *script) matchBlindAdd(node int) {
	var steps [3]*program.Edge
	for i, op := range [...]program.Op{program.Load, program.Store, program.Commit} {
		edges := s.code.Nodes[node].Edges
		if len(edges) != 1 || edges[0].Op != op {
			return
		}
		steps[i], node = &edges[0], edges[0].To
	}
	read, write := steps[0], steps[1]
	reg, sum := read.Reg.Base, write.Expr
	if read.Expr != nil || read.Reg.Index != nil || read.Cell != write.Cell || s.live[node].Test(uint(reg)) ||
		s.code.Registers[reg].Domain != program.Integers || sum.Op != program.Add && sum.Op != program.Sub {
		return
	}
	old := sum.Args[0]
	blind := old.Op == program.Register && old.Ref == read.Reg
	for _, other := range [...]*program.Expr{sum.Args[1], read.Cell.Index} {
		other.Walk(func(e *program.Expr) {
			blind = blind && !(e.Op == program.Register && e.Ref.Base <= reg && reg < e.Ref.Base+e.Ref.Span())
		})
	}
	s.blind[read], s.blind[write] = blind, blind
}
