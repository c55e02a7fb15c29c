package program

import (
	"slices"
	"strconv"

	"github.com/dualtso/dualtso/ast"
)

// This file treats the anonymous groups of a program as templates for any number of copies.

// Sizes gives the number of copies of each group of a program.
type Sizes []int

// Total returns the number of processes.
func (s Sizes) Total() (total int) {
	for _, size := range s {
		total += size
	}
	return total
}

// Lifting describes the sizes that a program makes sense for.
type Lifting struct {
	// Least has the fewest copies that the properties can speak of. An added copy can stay idle, so a
	// size that is unsafe stays so with more copies.
	Least Sizes
	// Telling has so many copies that each bad configuration of any size has a bad part of this size.
	Telling Sizes
}

const fixedSizeHint = "verify it at a fixed size instead"

// Lift checks that p can be asked about for all numbers of copies at once. If not, it returns an
// *ast.Error at the cause.
func (p *Program) Lift() (l Lifting, err error) {
	defer ast.Catch(&err)
	for _, g := range p.Groups {
		switch {
		case g.Rigid != nil:
			p.refuse(g.Rigid.Pos, g.Rigid.Reason)
		case g.Anonymous && !p.RangesBlock:
			l.Least = append(l.Least, 1)
		default:
			l.Least = append(l.Least, g.Count)
		}
	}
	if !slices.ContainsFunc(p.Groups, func(g Group) bool { return g.Anonymous }) {
		panic(&ast.Error{Source: p.Source, Pos: p.Groups[0].Pos, Message: "no process has anonymous copies, so there is no number to lift",
			Hint: "declare them as in 'process Worker[N]', or " + fixedSizeHint})
	}
	counted := make(Sizes, len(p.Groups))
	for _, property := range p.Properties {
		if property.Kind == Final {
			p.refuse(property.Pos, "a final property waits for every copy, so it cannot be decided for any number of them")
		}
		p.liftCondition(property.Bad, true, l.Least, counted)
	}
	for group, least := range l.Least {
		l.Telling = append(l.Telling, least+counted[group])
	}
	return l, nil
}

func (p *Program) refuse(pos ast.Pos, reason string) {
	panic(&ast.Error{Source: p.Source, Pos: pos, Message: reason, Hint: fixedSizeHint})
}

func (p *Program) countsCopies(e *Expr) bool { return e.Op == Count && p.Groups[e.Value].Anonymous }

// GroupOf returns the number of the group that a process belongs to.
func (p *Program) GroupOf(process int) int {
	return slices.IndexFunc(p.Groups, func(g Group) bool { return process < g.First+g.Count })
}

// liftCondition checks that e, if positive, or else its negation, can only gain from more copies. It
// raises least to the copies that e names, and adds to counted those that it may need to count.
func (p *Program) liftCondition(e *Expr, positive bool, least, counted Sizes) {
	if e.Op == And || e.Op == Or || e.Op == Not {
		for _, arg := range e.Args {
			p.liftCondition(arg, positive != (e.Op == Not), least, counted)
		}
		return
	}
	var counts []*Expr
	threshold, bounded := uint64(1), true
	var scan func(e *Expr)
	scan = func(e *Expr) {
		switch {
		case p.countsCopies(e):
			counts = append(counts, e)
			return
		case e.Op == Const:
			threshold += min(magnitude(e.Value), 1<<20)
		case e.Op == At || e.Op == LocalOf:
			group := p.GroupOf(e.Process)
			least[group] = max(least[group], e.Process-p.Groups[group].First+1)
			threshold, bounded = threshold+1, bounded && e.Op == At
		case e.Op == Mul || e.Op == Div || e.Op == Mod || e.Op == BitXor:
			bounded = false
		}
		for _, arg := range e.Args {
			scan(arg)
		}
	}
	if scan(e); len(counts) == 0 {
		return
	}
	want := falling
	if positive {
		want = rising
	}
	if !bounded || !follows(e, want, p.countsCopies) {
		p.refuse(counts[0].Pos, "for any number of copies, a property can only forbid that a count exceeds a constant")
	}
	for _, count := range counts {
		counted[count.Value] += int(threshold)
	}
}

// Resize returns p with the given numbers of copies, which are no less than Lifting.Least. Copies that
// a forbidden tuple has no column for may be anywhere.
func (p *Program) Resize(sizes Sizes) *Program {
	q := *p
	q.Groups, q.Processes, q.Properties = slices.Clone(p.Groups), nil, slices.Clone(p.Properties)
	for i, g := range p.Groups {
		q.Groups[i].First, q.Groups[i].Count = len(q.Processes), sizes[i]
		for k := range sizes[i] {
			process := p.Processes[g.First+min(k, g.Count-1)]
			if p.RangesBlock {
				process.Name = "P" + strconv.Itoa(len(q.Processes))
			} else if g.Anonymous {
				process.Name = g.Name + "[" + strconv.Itoa(k) + "]"
			}
			q.Processes = append(q.Processes, process)
		}
	}
	// Within a count, the first copy stands for the one that is being counted.
	var rewrite func(e *Expr, counting, member int) *Expr
	rewrite = func(e *Expr, counting, member int) *Expr {
		moved := *e
		moved.Args = nil
		if p.countsCopies(e) {
			for k := range sizes[e.Value] {
				moved.Args = append(moved.Args, rewrite(e.Args[0], int(e.Value), k))
			}
			return &moved
		}
		for _, arg := range e.Args {
			moved.Args = append(moved.Args, rewrite(arg, counting, member))
		}
		if e.Op == At || e.Op == LocalOf {
			group := p.GroupOf(e.Process)
			if moved.Process += q.Groups[group].First - p.Groups[group].First; group == counting {
				moved.Process += member
			}
		}
		return &moved
	}
	for i := range q.Properties {
		q.Properties[i].Bad = rewrite(q.Properties[i].Bad, -1, 0)
	}
	return &q
}

// Templates returns the classes of processes for any number of copies: one for each anonymous group,
// and one for each other process.
func (p *Program) Templates() (classes [][]int) {
	for _, g := range p.Groups {
		for process := g.First; process < g.First+g.Count; process++ {
			if !g.Anonymous || process == g.First {
				classes = append(classes, nil)
			}
			classes[len(classes)-1] = append(classes[len(classes)-1], process)
		}
	}
	return classes
}

// Unbounded returns a named variable without a range, a cell if there is one, or else nil.
func (p *Program) Unbounded() *Variable {
	unbounded := func(v Variable) bool { return v.Name != "" && v.Domain.Lo == Integers.Lo && v.Domain.Hi == Integers.Hi }
	if i := slices.IndexFunc(p.Cells, func(c Cell) bool { return unbounded(c.Variable) }); i >= 0 {
		return &p.Cells[i].Variable
	}
	for _, process := range p.Processes {
		if i := slices.IndexFunc(process.Code.Registers, unbounded); i >= 0 {
			return &process.Code.Registers[i]
		}
	}
	return nil
}
