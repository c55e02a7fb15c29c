package program

import "slices"

// Broken returns the first property that the configuration in env breaks. Final properties count
// only if drained says that no store is buffered. A property that divides by zero is broken. With
// no broken property, the status is Overflow if one could not be computed.
func (p *Program) Broken(env *Env, drained bool) (*Property, Status) {
	outcome := OK
	for i := range p.Properties {
		property := &p.Properties[i]
		if property.Kind == Final && !(drained && p.Ended(env.Locals)) {
			continue
		}
		switch bad, status := env.Eval(property.Bad); {
		case status == Overflow:
			outcome = Overflow
		case status != OK || bad != 0:
			return property, status
		}
	}
	return nil, outcome
}

// Ended reports whether every process has run to its end.
func (p *Program) Ended(locals []Local) bool {
	for i, local := range locals {
		if len(p.Processes[i].Code.Nodes[local.Node].Edges) > 0 {
			return false
		}
	}
	return true
}

// watch is what the properties can see of one process.
type watch struct {
	nodes     []int // that a Never property asks about
	regs      []int // that a Never property reads
	finalRegs []int
}

func (p *Program) watches() []watch {
	watches := make([]watch, len(p.Processes))
	add := func(list *[]int, item int) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, property := range p.Properties {
		property.Bad.Walk(func(e *Expr) {
			switch {
			case e.Op == At && property.Kind == Never:
				add(&watches[e.Process].nodes, e.Ref.Base)
			case e.Op == LocalOf && property.Kind == Never:
				add(&watches[e.Process].regs, e.Ref.Base)
			case e.Op == LocalOf:
				add(&watches[e.Process].finalRegs, e.Ref.Base)
			}
		})
	}
	return watches
}

// Monotone reports whether a bad configuration stays bad when a process that is at no watched label
// moves to one. Most properties are like that: they forbid being somewhere.
func (p *Program) Monotone() bool {
	return !slices.ContainsFunc(p.Properties, func(property Property) bool {
		return property.Kind == Never && (mayFail(property.Bad) || !follows(property.Bad, rising, func(e *Expr) bool { return e.Op == At }))
	})
}

// trend is how a value may change when some of its parts rise.
type trend int8

const (
	falling trend = iota - 1
	constant
	rising
)

// follows reports whether e is certain to follow the trend, or to stay the same, when the parts of it
// that rises picks go up.
func follows(e *Expr, want trend, rises func(*Expr) bool) bool {
	if rises(e) {
		return want == rising
	}
	for i, arg := range e.Args {
		argWant := constant
		switch e.Op {
		case And, Or, Count, Add:
			argWant = want
		case Not, Neg:
			argWant = -want
		case Sub, Gt, Ge:
			argWant = want * trend(1-2*i)
		case Lt, Le:
			argWant = want * trend(2*i-1)
		}
		if !follows(arg, argWant, rises) {
			return false
		}
	}
	return true
}

// mayFail reports whether e may divide by zero, in which case the order of its operands matters.
func mayFail(e *Expr) bool {
	fails := false
	e.Walk(func(e *Expr) {
		if e.Op == Div || e.Op == Mod {
			fails = fails || e.Args[1].Op != Const || e.Args[1].Value == 0
		}
	})
	return fails
}

// Culprits returns, in order, the processes that make the configuration in env break the property:
// it stays broken whatever the others do.
func (p *Property) Culprits(env *Env) []int {
	var processes []int
	env.blame(p.Bad, !mayFail(p.Bad), &processes)
	slices.Sort(processes)
	return slices.Compact(processes)
}

// blame collects the processes that e owes its present value to. If selective, an operand that
// decides a conjunction or disjunction speaks for the rest.
func (env *Env) blame(e *Expr, selective bool, processes *[]int) {
	if e.Op == At || e.Op == LocalOf {
		*processes = append(*processes, e.Process)
	}
	args := e.Args
	is := func(e *Expr, want bool) bool { v, status := env.Eval(e); return status == OK && (v != 0) == want }
	switch {
	case !selective:
	case e.Op == And || e.Op == Or:
		if i := slices.IndexFunc(args, func(arg *Expr) bool { return is(arg, e.Op == Or) }); i >= 0 {
			args = args[i : i+1]
		}
	case (e.Op == Gt || e.Op == Ge) && args[0].Op == Count && is(e, true):
		// More holders would only raise the count.
		args = append(slices.DeleteFunc(slices.Clone(args[0].Args), func(arg *Expr) bool { return is(arg, false) }), args[1])
	}
	for _, arg := range args {
		env.blame(arg, selective, processes)
	}
}
