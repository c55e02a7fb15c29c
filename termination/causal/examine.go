package causal

import (
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/internal/scc"
)

const (
	// maxPaired is the size of the largest loop whose steps are tried in pairs.
	maxPaired = 48
	// maxPairedGuard is the length of the longest guard that is checked against the step before it.
	maxPairedGuard = 64
	// maxCaseDepth bounds the nesting of case splits.
	maxCaseDepth = 4
)

// examination is one search for lemmas about a process.
type examination struct {
	*process
	found   []Lemma
	cases   []linear.Form
	follows map[[2]*step]bool
}

func (p *process) newExamination() *examination {
	return &examination{process: p, follows: map[[2]*step]bool{}}
}

// examine strikes out the steps of p that cannot recur, given those that are left in the others.
func (p *process) examine() {
	if p.peel() {
		return
	}
	p.examined = p.census.clock + 1
	e := p.newExamination()
	private := p.privateCells()
	var late, impossible []*step
	for _, s := range p.steps {
		if view := p.late(s, private); view != nil {
			late = append(late, view)
		} else {
			impossible = append(impossible, s)
		}
	}
	e.contradiction(impossible)
	if kept, gone := partition(p.steps, e.recurring(late, false)); len(gone) > 0 {
		p.conclude(e.found...)
		p.census.replace(p, kept, gone)
	}
}

// peel strikes out the steps that each move a drifting cell towards a bound which they test themselves,
// and reports whether there were any. The full search would find them too, but where each frees only
// the next, it would be run once for each step.
func (p *process) peel() bool {
	var kept, gone []*step
	e := p.newExamination()
	for _, s := range p.steps {
		p.meter.Spend(len(s.accesses))
		found := len(e.found)
		for r := range e.sharedRankings([]*step{s}, noConstant) {
			if r.bounds(s) {
				e.record([]*step{s}, r.lemma(s))
				break
			}
		}
		if len(e.found) > found {
			gone = append(gone, s)
		} else {
			kept = append(kept, s)
		}
	}
	if len(gone) > 0 {
		p.conclude(e.found...)
		p.census.replace(p, kept, gone)
		p.examined = 0
	}
	return len(gone) > 0
}

// partition sorts steps by whether one of survivors has the same origin.
func partition(steps, survivors []*step) (kept, gone []*step) {
	survives := map[*step]bool{}
	for _, s := range survivors {
		survives[s.origin] = true
	}
	for _, s := range steps {
		if survives[s] || survives[s.origin] {
			kept = append(kept, s)
		} else {
			gone = append(gone, s)
		}
	}
	return kept, gone
}

// privateCells lists the private cells that p accesses by name.
func (p *process) privateCells() (cells []int) {
	for _, s := range p.steps {
		for _, a := range s.accesses {
			if a.known() && p.census.private(p.number, a.first) {
				cells = append(cells, a.first)
			}
		}
	}
	slices.Sort(cells)
	return slices.Compact(cells)
}

func (p *process) cellVar(cell int) linear.Var { return linear.Var(len(p.Code.Registers) + cell) }

// late returns s as it acts once the private cells behave like registers, or nil if it then cannot.
func (p *process) late(s *step, private []int) *step {
	p.meter.Spend(stepWork * (1 + len(s.accesses)))
	view := *s
	view.origin = s
	loaded := map[linear.Var]linear.Form{}
	resolve := func(v linear.Var) (linear.Form, bool) { f, ok := loaded[v]; return f, ok }
	var stored step
	for _, a := range s.accesses {
		from, _ := slices.BinarySearch(private, a.first)
		to, _ := slices.BinarySearch(private, a.last+1)
		for _, cell := range private[from:to] {
			v := p.cellVar(cell)
			current, changed := stored.after(v)
			if !changed {
				current = linear.Of(v)
			}
			switch {
			case a.write && a.known():
				view.note(within(linear.Of(v), p.program.Cells[cell].Domain)...)
				stored.set(update{v, a.value.Substitute(resolve), a.pos})
			case a.write:
				stored.set(update{v, view.symbol(), a.pos})
			case a.known() && a.fresh:
				loaded[a.value.Terms[0].Var] = current
			}
		}
	}
	if len(loaded)+len(stored.updates) == 0 {
		return &view
	}
	result := view.rewritten(resolve)
	result.updates = append(result.updates, stored.updates...)
	if linear.Refute(nil, result.guard...) {
		return nil
	}
	return result
}

// recurring returns those of steps that may recur if no others of the process do. If paired, it
// takes into account which step can follow which.
func (e *examination) recurring(steps []*step, paired bool) (survivors []*step) {
	for _, round := range e.cycles(steps, paired) {
		if rest, ok := e.rank(round, paired); ok {
			survivors = append(survivors, e.recurring(rest, paired)...)
			continue
		}
		if !paired {
			if rest, ok := e.byCases(round); ok {
				survivors = append(survivors, rest...)
				continue
			}
		}
		if paired || len(round) > maxPaired {
			survivors = append(survivors, round...)
			continue
		}
		_, lone := partition(round, slices.Concat(e.cycles(round, true)...))
		e.contradiction(lone)
		survivors = append(survivors, e.recurring(round, true)...)
	}
	return survivors
}

// byCases tries cases of which one holds from some time on. It fails unless that strikes out a step.
func (e *examination) byCases(round []*step) (survivors []*step, ok bool) {
	if len(e.cases) == maxCaseDepth {
		return nil, false
	}
	var cases []linear.Form
	if condition, ok := e.undecided(round); ok {
		cases = []linear.Form{condition, condition.Negated()}
	} else if f, ok := e.sinking(round); ok {
		cases = []linear.Form{f.Negated()}
	} else {
		return nil, false
	}
	found := len(e.found)
	for _, holds := range cases {
		var narrow []*step
		for _, s := range round {
			e.meter.Spend(stepWork)
			if s = s.where(holds); s != nil {
				narrow = append(narrow, s)
			}
		}
		e.cases = append(e.cases, holds)
		survivors = append(survivors, e.recurring(narrow, false)...)
		e.cases = e.cases[:len(e.cases)-1]
	}
	kept, gone := partition(round, survivors)
	if len(gone) == 0 {
		e.found = e.found[:found]
	} else if len(e.found) == found {
		e.contradiction(gone)
	}
	return kept, len(gone) > 0
}

// undecided finds a condition on constant variables that some step of the round leaves open: one
// that another step tests, or else the sign of a variable that is added to others.
func (e *examination) undecided(round []*step) (linear.Form, bool) {
	constant := e.constantIn(round)
	var tests, signs []linear.Form
	for _, s := range round {
		for _, c := range s.guard {
			if c.Only(constant) && !slices.ContainsFunc(tests, c.Equal) {
				tests = append(tests, c)
			}
		}
		for _, u := range s.updates {
			for _, t := range u.value.Terms {
				if constant(t.Var) {
					signs = append(signs, linear.Of(t.Var).Offset(-1), linear.Of(t.Var))
				}
			}
		}
	}
	for _, c := range slices.Concat(tests, signs) {
		e.meter.Spend(stepWork * len(round))
		if slices.ContainsFunc(round, func(s *step) bool { return s.where(c) != nil }) &&
			slices.ContainsFunc(round, func(s *step) bool { return s.where(c.Negated()) != nil }) {
			// The range of a variable is a test too, but one that no step can fail.
			if !e.alwaysHolds(c) {
				return c, true
			}
		}
	}
	return linear.Form{}, false
}

func (p *process) alwaysHolds(c linear.Form) bool {
	var ranges []linear.Form
	for _, t := range c.Terms {
		ranges = append(ranges, within(linear.Of(t.Var), p.variable(t.Var).Domain)...)
	}
	return linear.Implies(ranges, c)
}

// constantIn tells the registers and private cells that no step of the round changes.
func (p *process) constantIn(round []*step) func(linear.Var) bool {
	changed := map[linear.Var]bool{}
	for _, s := range round {
		for _, u := range s.updates {
			changed[u.target] = true
		}
	}
	return func(v linear.Var) bool { return v < p.firstSymbol && !changed[v] }
}

func noConstant(linear.Var) bool { return false }

func (e *examination) cycles(steps []*step, paired bool) [][]*step {
	e.meter.Spend(10 * len(steps))
	if !paired {
		return cycles(steps, nil)
	}
	return cycles(steps, func(s, next *step) bool {
		follows, known := e.follows[[2]*step{s, next}]
		if !known {
			follows = s.to == next.from && (len(next.guard) > maxPairedGuard || !e.bearsOn(s, next) || e.then(s, next) != nil)
			e.follows[[2]*step{s, next}] = follows
		}
		return follows
	})
}

// bearsOn reports whether the guard of next mentions a variable that s changes or tests.
func (p *process) bearsOn(s, next *step) bool {
	unrelated := func(v linear.Var) bool {
		tests := func(c linear.Form) bool { return !c.Only(func(w linear.Var) bool { return w != v }) }
		return v >= p.firstSymbol || s.update(v) == nil && !slices.ContainsFunc(s.guard, tests)
	}
	return slices.ContainsFunc(next.guard, func(c linear.Form) bool { return !c.Only(unrelated) })
}

// cycles returns the largest sets of steps that can all recur together, leaving out those in which
// the process only waits. Without follows, a step can follow any that ends where it starts.
func cycles(steps []*step, follows func(s, next *step) bool) (rounds [][]*step) {
	// The nodes are the steps, and after them the cut points.
	arcs := make([][]int, len(steps))
	points := map[int]int{}
	point := func(node int) int {
		if points[node] == 0 {
			points[node], arcs = len(arcs), append(arcs, nil)
		}
		return points[node]
	}
	for i, s := range steps {
		if follows == nil {
			from, to := point(s.from), point(s.to)
			arcs[from], arcs[i] = append(arcs[from], i), []int{to}
			continue
		}
		for k, next := range steps {
			if follows(s, next) {
				arcs[i] = append(arcs[i], k)
			}
		}
	}
	scc.Graph{
		Nodes:  len(arcs),
		Degree: func(node int) int { return len(arcs[node]) },
		Target: func(node, arc int) int { return arcs[node][arc] },
	}.Components(func(nodes []int32) {
		var round []*step
		for _, node := range slices.Sorted(slices.Values(nodes)) {
			if int(node) < len(steps) {
				round = append(round, steps[node])
			}
		}
		cyclic := len(nodes) > 1 || slices.Contains(arcs[nodes[0]], int(nodes[0]))
		if cyclic && slices.ContainsFunc(round, func(s *step) bool { return !s.idle() }) {
			rounds = append(rounds, round)
		}
	})
	return rounds
}
