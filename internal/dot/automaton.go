package dot

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
)

const (
	// mostSteps bounds the instructions on one arrow, and so what two arrows can repeat.
	mostSteps = 8
	// mostLiveBits bounds the memory for liveness. Past it, all temporaries are shown.
	mostLiveBits = 1 << 28
)

// automaton is a control-flow graph with its trivial steps merged. An arrow makes at most one memory
// access, or runs one block, so each point at which another process can interfere keeps its node.
type automaton struct {
	speller
	entries []int // for each node, the edges into it, counting the start
	inside  []bool
	live    []bitset.BitSet
	shown   []bool
	due     []int // the shown nodes, in the order of their discovery
	arrows  []arrow
}

type arrow struct {
	from, to int
	lines    []string
	steps    int
	accesses bool
}

func newAutomaton(p *program.Program, code *program.Code) *automaton {
	size := len(code.Nodes)
	a := &automaton{speller: newSpeller(p, code), entries: make([]int, size), inside: code.InsideBlock(), shown: make([]bool, size)}
	if size <= mostLiveBits/(len(code.Registers)+1) {
		a.live = code.Live(nil, nil)
	}
	a.entries[0]++
	for _, node := range code.Nodes {
		for _, edge := range node.Edges {
			a.entries[edge.To]++
		}
	}
	a.show(0)
	for i := 0; i < len(a.due); i++ {
		for _, edge := range code.Nodes[a.due[i]].Edges {
			a.follow(arrow{from: a.due[i], to: a.due[i]}, edge, held{})
		}
	}
	return a
}

func (a *automaton) show(node int) {
	if !a.shown[node] {
		a.shown[node], a.due = true, append(a.due, node)
	}
}

// passable reports whether an arrow may run through a node.
func (a *automaton) passable(node int) bool {
	return a.entries[node] == 1 && a.code.Nodes[node].Labels == nil && len(a.code.Nodes[node].Edges) > 0
}

func isAccess(op program.Op) bool {
	return op != program.Skip && op != program.Assume && op != program.Assert && op != program.Assign && op != program.Choose
}

// follow extends r by edge, and as far beyond as it can. The edge uses the held value, if there is one.
func (a *automaton) follow(r arrow, edge program.Edge, value held) {
	a.held, r.accesses = value, r.accesses || isAccess(edge.Op)
	r.steps++
	step := a.instruction(edge)
	if result, ok := a.compareAndSwap(edge); ok {
		step = result
	}
	within := a.inside[r.to] && r.lines != nil
	r.to = step.to
	next := a.code.Nodes[r.to].Edges
	goesOn := a.passable(r.to) && r.steps < mostSteps
	if goesOn && step.defines.text != "" && a.usedOnce(step.defines.register, r.to) {
		for _, user := range next {
			a.follow(r, user, step.defines)
		}
		return
	}
	r.lines = extend(r.lines, step.text, within)
	if goesOn && len(next) == 1 && (!r.accesses || !isAccess(next[0].Op) || a.inside[r.to]) {
		a.follow(r, next[0], held{})
		return
	}
	a.show(r.to)
	a.arrows = append(a.arrows, r)
}

// extend returns a copy of lines with text added. The steps within a block share a line.
func extend(lines []string, text string, within bool) []string {
	if text == "" {
		return lines
	}
	lines = slices.Clone(lines)
	if !within {
		return append(lines, text)
	}
	last := &lines[len(lines)-1]
	if text != "}" && !strings.HasSuffix(*last, "{") {
		*last += ";"
	}
	*last += " " + text
	return lines
}

// usedOnce reports whether a temporary serves only the step from node, or the two outcomes of the test
// there. Its value can then stand in its place.
func (a *automaton) usedOnce(register, node int) bool {
	edges := a.code.Nodes[node].Edges
	return a.live != nil && len(edges) <= 2 && !slices.ContainsFunc(edges, func(edge program.Edge) bool {
		uses := 0
		edge.Expr.Walk(func(e *program.Expr) {
			if e.Op == program.Register && e.Ref.Base == register {
				uses++
			}
		})
		overwrites := edge.Op == program.Assign && edge.Reg.Base == register
		indexed := edge.Cell.Index != nil || edge.Reg.Index != nil
		ownStep := edge.Op == program.Load || isAccess(edge.Op) && !a.inside[node]
		return uses != 1 || indexed || ownStep || !overwrites && a.live[edge.To].Test(uint(register))
	})
}

// compareAndSwap takes the block that the compiler makes of a cas in .tso as one instruction: a load,
// a comparison, a test, the store and the commit.
func (a *automaton) compareAndSwap(lock program.Edge) (instruction, bool) {
	if lock.Op != program.Lock || lock.Text != "cas" || a.prog.RangesBlock {
		return instruction{}, false
	}
	var steps [5]program.Edge
	node := lock.To
	for i, op := range [...]program.Op{program.Load, program.Assign, program.Assume, program.Store, program.Commit} {
		if steps[i] = a.code.Nodes[node].Edges[0]; steps[i].Op != op {
			return instruction{}, false
		}
		node = steps[i].To
	}
	load, comparison, store := steps[0], steps[1], steps[3]
	cell := a.cell(load.Cell)
	call := "cas(" + cell.text + ", " + a.value(comparison.Expr.Args[1], cell.domain).text + ", " + a.value(store.Expr, cell.domain).text + ")"
	return a.assignment(load.Reg, term{text: call, binding: primary}, node), true
}
