package causal

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

const (
	// maxJoined is the number of paths from a join on at which it becomes a cut point, so that a
	// row of branches does not multiply.
	maxJoined = 16
	// maxSteps and maxLength bound the steps of one process and the instructions of one step.
	maxSteps  = 1 << 13
	maxLength = 1 << 8
	// maxTracked is the length of the longest local array with a computed index whose values are followed.
	maxTracked = 1 << 5
)

// walker turns the code of a process into steps, by running it on linear forms.
type walker struct {
	*process
	cut       []bool
	inside    []bool
	untracked bitset.BitSet // registers that hold an arbitrary value whenever they are read
	assigned  bitset.BitSet // the other registers keep their initial values
	forks     int           // left for the conditions of the current cut point
}

// path is a step under construction. It is passed by value, so that branches do not share it.
type path struct {
	step
	block     int
	divisions []division
}

// summarise fills in the steps and stores of p. It stops short once there are more than maxSteps.
func (p *process) summarise() {
	w := walker{process: p, cut: cutPoints(p.Code), inside: p.Code.InsideBlock(), forks: maxForks}
	w.sortRegisters()
	start := path{step: step{from: entry, next: p.firstSymbol}}
	for reg := range p.live[0].EachSet() {
		start.updates = append(start.updates, update{target: linear.Var(reg), value: linear.Constant(p.Init[reg])})
	}
	w.arrive(start, 0)
	for node, cut := range w.cut {
		if !cut {
			continue
		}
		start := path{step: step{from: node, head: p.Code.Nodes[node].Edges[0].Pos, next: p.firstSymbol, waits: true}}
		if w.inside[node] {
			start.block, start.blocks = 1, 1
		}
		w.forks = maxForks
		w.leave(start, node)
	}
}

// sortRegisters finds the registers that need no variable, and takes them out of the live ones.
func (w *walker) sortRegisters() {
	forget := func(ref program.Ref) {
		for reg := ref.Base; ref.Span() > maxTracked && reg < ref.Base+ref.Len; reg++ {
			w.untracked.Set(uint(reg))
		}
	}
	for _, node := range w.Code.Nodes {
		for _, edge := range node.Edges {
			if edge.Op == program.Assign || edge.Op == program.Choose || edge.Op == program.Load {
				for reg := range edge.Reg.Span() {
					w.assigned.Set(uint(edge.Reg.Base + reg))
				}
				w.meter.Spend(edge.Reg.Span())
			}
			forget(edge.Reg)
			edge.Expr.Walk(func(e *program.Expr) { forget(e.Ref) })
		}
	}
	for node := range w.live {
		w.live[node].InPlaceDifference(&w.untracked)
		w.live[node].InPlaceIntersection(&w.assigned)
	}
}

// cutPoints marks nodes so that every cycle holds one.
func cutPoints(code *program.Code) []bool {
	ranks := code.Ranks()
	cut, arrivals, order := make([]bool, len(ranks)), make([]int, len(ranks)), make([]int, len(ranks))
	for node := range code.Nodes {
		order[node] = node
		for _, edge := range code.Nodes[node].Edges {
			cut[edge.To] = cut[edge.To] || ranks[edge.To] <= ranks[node]
			arrivals[edge.To]++
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ranks[b], ranks[a]) })
	paths, length := make([]int, len(ranks)), make([]int, len(ranks))
	for _, node := range order {
		for _, edge := range code.Nodes[node].Edges {
			if cut[edge.To] {
				paths[node]++
			} else {
				paths[node] += max(paths[edge.To], 1)
				length[node] = max(length[node], length[edge.To]+1)
			}
		}
		cut[node] = cut[node] || arrivals[node] > 1 && paths[node] > maxJoined || length[node] > maxLength
	}
	return cut
}

func (w *walker) arrive(at path, node int) {
	if !w.cut[node] {
		w.leave(at, node)
		return
	}
	// A dead register keeps its old value here, which no instruction can tell.
	s, updates := at.step, at.updates
	s.to, s.updates = node, nil
	for _, u := range updates {
		if w.meter.Spend(1 + len(s.guard)); w.live[node].Test(uint(u.target)) {
			s.updates = append(s.updates, u)
			s.note(within(linear.Of(u.target), w.Code.Registers[u.target].Domain)...)
		}
	}
	w.steps = append(w.steps, &s)
}

func (w *walker) leave(from path, node int) {
	edges := w.Code.Nodes[node].Edges
	for i := 0; i < len(edges) && len(w.steps) <= maxSteps; i++ {
		w.meter.Spend(stepWork)
		at := from
		at.waits = at.waits && edges[i].Waits
		w.run(at, &edges[i], func(at path) { w.arrive(at, edges[i].To) })
	}
}

// run calls done for each way in which edge can succeed. An instruction that fails ends its path.
func (w *walker) run(at path, edge *program.Edge, done func(path)) {
	switch edge.Op {
	case program.Assume:
		w.assume(at, edge.Expr, true, done)
	case program.Assign:
		w.evaluate(at, edge.Expr, func(at path, v linear.Form) { w.assign(at, edge, v, done) })
	case program.Choose:
		v := at.symbol()
		w.assign(at, edge, v, done)
	case program.Load:
		w.locate(at, edge.Cell, func(at path, l location) { w.load(at, edge, l, done) })
	case program.Store:
		w.locate(at, edge.Cell, func(at path, l location) {
			w.evaluate(at, edge.Expr, func(at path, v linear.Form) { w.store(at, edge, l, v, done) })
		})
	case program.Lock, program.Snapshot:
		at.blocks++
		at.block = at.blocks
		done(at)
	case program.Commit:
		at.block = 0
		done(at)
	default:
		done(at)
	}
}

func (w *walker) load(at path, edge *program.Edge, l location, done func(path)) {
	v, fresh := at.symbol(), true
	if earlier := latest(at.accesses, l); earlier != nil && at.block != 0 && earlier.block == at.block {
		v, fresh = earlier.value, false
	}
	at.note(within(v, w.domain(l))...)
	at.accesses = append(slices.Clip(at.accesses), access{location: l, value: v, fresh: fresh, block: at.block, pos: edge.Pos})
	w.assign(at, edge, v, func(at path) {
		if edge.Expr == nil {
			done(at)
		} else {
			w.assume(at, edge.Expr, true, done)
		}
	})
}

func (w *walker) store(at path, edge *program.Edge, l location, v linear.Form, done func(path)) {
	w.require(at, within(v, w.domain(l)), func(at path) {
		at.accesses = append(slices.Clip(at.accesses), access{location: l, write: true, value: v, block: at.block, pos: edge.Pos})
		w.stores = append(w.stores, &at.step)
		done(at)
	})
}

func (w *walker) assign(at path, edge *program.Edge, v linear.Form, done func(path)) {
	w.locate(at, edge.Reg, func(at path, l location) {
		for reg := l.first; reg <= l.last; reg++ {
			switch w.meter.Spend(1 + len(at.updates)); {
			case w.untracked.Test(uint(reg)):
			case l.known():
				at.set(update{linear.Var(reg), v, edge.Pos})
			default:
				at.set(update{linear.Var(reg), at.symbol(), edge.Pos})
			}
		}
		w.require(at, within(v, w.Code.Registers[l.first].Domain), done)
	})
}

// locate resolves a reference to a cell or a register.
func (w *walker) locate(at path, ref program.Ref, done func(path, location)) {
	if ref.Index == nil {
		done(at, location{linear.Constant(int64(ref.Base)), ref.Base, ref.Base})
		return
	}
	w.evaluate(at, ref.Index, func(at path, index linear.Form) {
		w.require(at, within(index, program.Domain{Hi: int64(ref.Len - 1)}), func(at path) {
			done(at, location{index.Offset(int64(ref.Base)), ref.Base, ref.Base + ref.Len - 1}.narrowed(at.guard))
		})
	})
}

// domain includes the domains of all cells that l may name.
func (p *process) domain(l location) program.Domain {
	d := p.program.Cells[l.first].Domain
	for cell := l.first + 1; cell <= l.last; cell++ {
		d = hull(d, p.program.Cells[cell].Domain)
	}
	return d
}

func hull(a, b program.Domain) program.Domain {
	return program.Domain{Lo: min(a.Lo, b.Lo), Hi: max(a.Hi, b.Hi)}
}
