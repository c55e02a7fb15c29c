package program

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// Target is a product of sets in which every configuration is bad. It says nothing of the processes
// and cells that it does not list.
type Target struct {
	States []Restriction // on processes, over the states of their role's Graph
	Memory []Restriction // on cells, over the indices of their Values, once all buffers have drained
}

// Restriction confines the process or cell numbered Of to some options.
type Restriction struct {
	Of      int
	Options []int32
}

// Targets yields targets that together hold every bad configuration, up to swapping processes of
// one role.
func (u *Unfolding) Targets() iter.Seq[Target] { return u.targets(Failed) }

// Frontier yields the targets about which the unfolding knows nothing.
func (u *Unfolding) Frontier() iter.Seq[Target] { return u.targets(Beyond) }

func (u *Unfolding) targets(goal State) iter.Seq[Target] {
	return func(yield func(Target) bool) {
		if goal == Beyond && u.Partial && !yield(Target{}) {
			return
		}
		for role, g := range u.Graphs {
			processes := u.Machine.Roles[role].Processes
			possible := slices.ContainsFunc(g.Rules, func(r Rule) bool { return r.To == int32(goal) }) ||
				slices.ContainsFunc(processes, func(p int) bool { return u.Start[p] == int32(goal) })
			if possible && !yield(Target{States: []Restriction{{processes[0], []int32{int32(goal)}}}}) {
				return
			}
		}
		p := u.Machine.Program
		s := &splitter{u: u, goal: goal, yield: yield, classes: map[string][]class{}}
		s.env = Env{Locals: make([]Local, len(p.Processes)), Memory: make([]Value, len(p.Cells))}
		s.chosen = make([]bool, len(p.Processes)+len(p.Cells))
		for _, property := range p.Properties {
			for _, part := range operands(property.Bad, Or, nil) {
				if (goal == Failed || computes(part)) && !s.split(part, property.Kind) {
					return
				}
			}
		}
	}
}

// computes reports whether e holds arithmetic that might overflow.
func computes(e *Expr) bool {
	return e.Op == Neg || Add <= e.Op && e.Op <= Div || slices.ContainsFunc(e.Args, computes)
}

// splitter turns a condition into targets. It fixes the processes and cells that the condition
// mentions one by one, each to a class of options that the condition cannot tell apart, and stops as
// soon as the outcome no longer depends on the rest.
type splitter struct {
	u       *Unfolding
	goal    State // Failed for where the condition is broken, Beyond for where it overflows
	yield   func(Target) bool
	classes map[string][]class

	condition *Expr
	kind      PropertyKind
	subjects  []subject
	env       Env
	chosen    []bool // by subject number
}

// subject is a process, or a cell if its number is past the processes.
type subject struct {
	number  int
	leaves  []*Expr
	classes []class
	// ordered says that it can be swapped with the subject before it, so one order of their classes
	// is enough.
	ordered bool
	choice  int
}

type class struct {
	options []int32
	// blank marks the class at none of the labels. A monotone condition holds for any state in its
	// place.
	blank bool
}

func (s *splitter) split(condition *Expr, kind PropertyKind) bool {
	processes := len(s.env.Locals)
	s.condition, s.kind, s.subjects = condition, kind, s.subjects[:0]
	mention := func(number int, leaf *Expr) {
		i := slices.IndexFunc(s.subjects, func(x subject) bool { return x.number == number })
		if i < 0 {
			i, s.subjects = len(s.subjects), append(s.subjects, subject{number: number})
		}
		if leaf != nil {
			s.subjects[i].leaves = append(s.subjects[i].leaves, leaf)
		}
	}
	condition.Walk(func(e *Expr) {
		switch e.Op {
		case At, LocalOf:
			mention(e.Process, e)
		case Memory:
			mention(processes+e.Ref.Base, e)
		}
	})
	if kind == Final {
		for process := range processes {
			mention(process, nil)
		}
	}
	for i := range s.subjects {
		x := &s.subjects[i]
		if x.classes = s.classesOf(x); len(x.classes) == 0 && kind == Final {
			return true // a process that cannot end
		}
		const worthOrdering = 5
		if i > 0 && len(s.subjects) >= worthOrdering {
			a, b, roles := s.subjects[i-1].number, x.number, s.u.Machine.RoleOf
			work := 0
			x.ordered = max(a, b) < processes && roles[a] == roles[b] && rotation{min(a, b), max(a, b)}.preserves(condition, &work)
			s.u.Machine.meter.Spend(-work)
		}
	}
	return s.descend(0)
}

func (s *splitter) classesOf(x *subject) (classes []class) {
	if cell := x.number - len(s.env.Locals); cell >= 0 {
		for id := range s.u.Values[cell] {
			classes = append(classes, class{options: []int32{int32(id)}})
		}
		return classes
	}
	role := s.u.Machine.RoleOf[x.number]
	key := appendInts(nil, role, int(s.kind))
	for _, leaf := range x.leaves {
		key = appendInts(key, int(leaf.Op), leaf.Ref.Base)
	}
	if classes, ok := s.classes[string(key)]; ok {
		return classes
	}
	automaton, byView := s.u.Machine.Roles[role], map[string]int{}
	var view []byte
	for id, state := range s.u.Graphs[role].States {
		local := automaton.Local(state)
		if state <= Beyond || s.kind == Final && len(automaton.Code.Nodes[local.Node].Edges) > 0 {
			continue
		}
		s.u.Machine.meter.Spend(3 + len(x.leaves))
		s.env.Locals[x.number], view = local, view[:0]
		blank := s.kind == Never && s.u.Machine.monotone
		for _, leaf := range x.leaves {
			v, _ := s.env.Eval(leaf)
			view, blank = binary.AppendVarint(view, v), blank && leaf.Op == At && v == 0
		}
		i, ok := byView[string(view)]
		if !ok {
			i, classes = len(classes), append(classes, class{blank: blank})
			byView[string(view)] = i
		}
		classes[i].options = append(classes[i].options, int32(id))
	}
	// With the blank class last, the first subjects are the ones at labels.
	slices.SortStableFunc(classes, func(a, b class) int { return int(truth(a.blank) - truth(b.blank)) })
	s.classes[string(key)] = classes
	return classes
}

// descend yields the targets that extend the choices for the first depth subjects.
func (s *splitter) descend(depth int) bool {
	s.u.Machine.meter.Spend(2 * len(s.subjects))
	if depth == len(s.subjects) {
		bad, status := s.env.Eval(s.condition)
		if s.goal == Beyond && status == Overflow || s.goal == Failed && (status.Violation() || status == OK && bad != 0) {
			return s.yield(s.target(depth))
		}
		return true
	}
	if r := s.bounds(s.condition); r.known && r.lo == r.hi {
		return s.goal == Beyond || r.lo == 0 || s.yield(s.target(depth))
	}
	x := &s.subjects[depth]
	s.chosen[x.number] = true
	defer func() { s.chosen[x.number] = false }()
	first := 0
	if x.ordered {
		first = s.subjects[depth-1].choice
	}
	for x.choice = first; x.choice < len(x.classes); x.choice++ {
		option := x.classes[x.choice].options[0]
		if cell := x.number - len(s.env.Locals); cell >= 0 {
			s.env.Memory[cell] = s.u.Values[cell][option]
		} else {
			role := s.u.Machine.RoleOf[x.number]
			s.env.Locals[x.number] = s.u.Machine.Roles[role].Local(s.u.Graphs[role].States[option])
		}
		if !s.descend(depth + 1) {
			return false
		}
	}
	return true
}

func (s *splitter) target(depth int) (t Target) {
	for i, x := range s.subjects {
		cell := x.number - len(s.env.Locals)
		switch {
		case i < depth && cell >= 0:
			t.Memory = append(t.Memory, Restriction{cell, x.classes[x.choice].options})
		case i < depth && !x.classes[x.choice].blank:
			t.States = append(t.States, Restriction{x.number, x.classes[x.choice].options})
		case i >= depth && cell < 0 && s.kind == Final:
			var ended []int32
			for _, c := range x.classes {
				ended = append(ended, c.options...)
			}
			t.States = append(t.States, Restriction{x.number, ended})
		}
	}
	return t
}

// interval bounds an expression. Unless known, the expression may have any value, or fail.
type interval struct {
	lo, hi Value
	known  bool
}

func exactly(v Value, status Status) interval { return interval{v, v, status == OK} }

// bounds evaluates e for all options of the subjects that are not yet chosen.
func (s *splitter) bounds(e *Expr) interval {
	switch e.Op {
	case At, LocalOf, Memory, Const:
		switch {
		case e.Op == At && !s.chosen[e.Process]:
			return interval{0, 1, true}
		case e.Op == LocalOf && !s.chosen[e.Process], e.Op == Memory && !s.chosen[len(s.env.Locals)+e.Ref.Base]:
			return interval{math.MinInt64, math.MaxInt64, true}
		}
		return exactly(s.env.Eval(e))
	case And, Or, Count:
		return s.listBounds(e)
	case Not:
		return combine(Eq, s.bounds(e.Args[0]), exactly(0, OK))
	case Neg:
		return combine(Sub, exactly(0, OK), s.bounds(e.Args[0]))
	}
	return combine(e.Op, s.bounds(e.Args[0]), s.bounds(e.Args[1]))
}

func (s *splitter) listBounds(e *Expr) interval {
	var surely, possibly Value
	for _, arg := range e.Args {
		holds := combine(Ne, s.bounds(arg), exactly(0, OK))
		if !holds.known || e.Op == And && holds.hi == 0 || e.Op == Or && holds.lo == 1 {
			return holds
		}
		surely, possibly = surely+holds.lo, possibly+holds.hi
	}
	switch e.Op {
	case And:
		return interval{truth(surely == possibly), 1, true}
	case Or:
		return interval{0, truth(possibly > 0), true}
	}
	return interval{surely, possibly, true}
}

func combine(op Operator, a, b interval) interval {
	switch {
	case !a.known || !b.known:
		return interval{}
	case a.lo == a.hi && b.lo == b.hi:
		return exactly(Apply(op, a.lo, b.lo))
	case op == BitAnd || op == SignExtend:
		return interval{math.MinInt64, math.MaxInt64, true}
	case op == Eq || op == Ne:
		if a.hi < b.lo || b.hi < a.lo {
			return exactly(truth(op == Ne), OK)
		}
		return interval{0, 1, true}
	case op == Sub || op == Gt || op == Ge:
		b.lo, b.hi = b.hi, b.lo
	case op == Lt || op == Le:
		a.lo, a.hi = a.hi, a.lo
	case op != Add:
		return interval{}
	}
	lo, loStatus := Apply(op, a.lo, b.lo)
	hi, hiStatus := Apply(op, a.hi, b.hi)
	return interval{lo, hi, loStatus == OK && hiStatus == OK}
}
