package program

import "slices"

// Landmarks returns, in order, the values at which the behaviour of p is likely to change: zero,
// the constants and initial values that it spells out, and the neighbours of all these.
func (p *Program) Landmarks() []Value {
	values := []Value{0}
	collect := func(e *Expr) {
		if e.Op == Const {
			values = append(values, e.Value)
		}
	}
	for _, cell := range p.Cells {
		values = append(values, cell.Init)
	}
	var last *Code
	for _, process := range p.Processes {
		if values = append(values, process.Init...); process.Code == last {
			continue
		}
		last = process.Code
		for _, node := range last.Nodes {
			for i := range node.Edges {
				node.Edges[i].Expr.Walk(collect)
			}
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	for _, v := range values {
		values = append(values, max(v, Integers.Lo+1)-1, min(v, Integers.Hi-1)+1)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
