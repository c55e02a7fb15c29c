package program

import (
	"encoding/binary"
	"slices"
)

// Symmetric partitions the processes into classes of at most limit interchangeable ones: they run
// the same instructions, and swapping two of them leaves the properties as they are. They may start
// with different registers. Swapping them then maps runs to runs and bad states to bad states, so a
// search needs only one configuration of each orbit.
func (p *Program) Symmetric(limit int) (classes [][]int) {
	budget := symmetryBudget
	for _, alike := range p.sameCode() {
		for len(alike) > 0 {
			class, rest := alike, []int(nil)
			if !p.interchangeable(alike, &budget) {
				class = []int{alike[0]}
				for _, process := range alike[1:] {
					if p.interchangeable([]int{alike[0], process}, &budget) {
						class = append(class, process)
					} else {
						rest = append(rest, process)
					}
				}
			}
			classes, alike = slices.AppendSeq(classes, slices.Chunk(class, limit)), rest
		}
	}
	slices.SortFunc(classes, func(a, b []int) int { return a[0] - b[0] })
	return classes
}

// interchangeable reports whether the properties stay as they are however the processes, listed in
// rising order, are permuted.
func (p *Program) interchangeable(processes []int, budget *int) bool {
	if len(processes) == 1 || *budget <= 0 {
		return len(processes) == 1
	}
	bad := [Final + 1]Expr{{Op: Or}, {Op: Or}}
	for _, property := range p.Properties {
		bad[property.Kind].Args = append(bad[property.Kind].Args, property.Bad)
	}
	preserves := func(r rotation) bool { return r.preserves(&bad[Never], budget) && r.preserves(&bad[Final], budget) }
	// One swap and one full rotation generate every permutation.
	return preserves(processes[:2]) && (len(processes) == 2 || preserves(processes))
}

// symmetryBudget bounds the expressions that Symmetric visits, to about a tenth of a second. The
// processes that it has not got to by then count as different.
const symmetryBudget = 1 << 22

// sameCode partitions the processes by their instructions.
func (p *Program) sameCode() (classes [][]int) {
	byKey := map[string]int{}
	var last *Code
	var key []byte
	class := 0
	for process := range p.Processes {
		if code := p.Processes[process].Code; code != last {
			last, key = code, code.appendKey(key[:0], exact)
			known := false
			if class, known = byKey[string(key)]; !known {
				class, classes = len(classes), append(classes, nil)
				byKey[string(key)] = class
			}
		}
		classes[class] = append(classes[class], process)
	}
	return classes
}

// precision says what the key of some code holds.
type precision bool

const (
	exact   precision = true  // everything that decides how it behaves, and no name or position
	outline precision = false // the same without the values of constants and the numbers of cells
)

func (c *Code) appendKey(key []byte, with precision) []byte {
	key = appendInts(key, len(c.Registers))
	for _, reg := range c.Registers {
		key = binary.AppendVarint(binary.AppendVarint(key, reg.Domain.Lo), reg.Domain.Hi)
	}
	for _, node := range c.Nodes {
		key = appendInts(key, len(node.Edges))
		for i := range node.Edges {
			edge, cell := &node.Edges[i], node.Edges[i].Cell
			if with == outline {
				cell.Base = 0
			}
			key = appendInts(key, int(edge.Op), edge.To, int(truth(edge.Helping)))
			key = edge.Expr.appendKey(cell.appendKey(edge.Reg.appendKey(key, with), with), with)
		}
	}
	return key
}

func (r *Ref) appendKey(key []byte, with precision) []byte {
	return r.Index.appendKey(appendInts(key, r.Base, r.Span()), with)
}

func (e *Expr) appendKey(key []byte, with precision) []byte {
	if e == nil {
		return appendInts(key, -1)
	}
	if key = e.Ref.appendKey(appendInts(key, int(e.Op), len(e.Args)), with); with == exact {
		key = binary.AppendVarint(key, e.Value)
	}
	for _, arg := range e.Args {
		key = arg.appendKey(key, with)
	}
	return key
}

func appendInts(key []byte, numbers ...int) []byte {
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

// rotation is a permutation that moves each of the processes, listed in rising order, to the place of
// the next.
type rotation []int

// preserves compares normal forms, so it may miss a symmetry but never invents one. It takes what it
// visits off the budget.
func (r rotation) preserves(e *Expr, budget *int) bool {
	const formCost = 8
	var before, after []string
	for _, part := range operands(e, Or, nil) {
		size, touched := 0, false
		part.Walk(func(e *Expr) {
			size++
			touched = touched || (e.Op == At || e.Op == LocalOf) && r.apply(e.Process) != e.Process
		})
		if *budget -= size; !touched {
			continue
		}
		if *budget -= formCost * size; mayFail(part) {
			return false
		}
		before, after = append(before, rotation{}.normalForm(part)), append(after, r.normalForm(part))
	}
	slices.Sort(before)
	slices.Sort(after)
	return slices.Equal(slices.Compact(before), slices.Compact(after))
}

func (r rotation) apply(process int) int {
	if i, found := slices.BinarySearch(r, process); found {
		return r[(i+1)%len(r)]
	}
	return process
}

// normalForm encodes e after the rotation, with the operands of commutative operators sorted.
func (r rotation) normalForm(e *Expr) string {
	process, value, args := e.Process, e.Value, e.Args
	switch e.Op {
	case Count:
		value = 0
	case And, Or, Add:
		args = operands(e, e.Op, make([]*Expr, 0, len(args)))
	case At, LocalOf:
		process = r.apply(process)
	}
	var buffer [64]byte
	form := binary.AppendVarint(appendInts(buffer[:0], int(e.Op), process, e.Ref.Base, len(args)), value)
	forms := make([]string, 0, 8)
	for _, arg := range args {
		forms = append(forms, r.normalForm(arg))
	}
	switch e.Op {
	case And, Or, Count, Add, Mul, Eq, Ne, BitAnd, BitOr, BitXor:
		slices.Sort(forms)
	}
	for _, operand := range forms {
		form = append(form, operand...)
	}
	return string(form)
}

// operands appends to list the operands of e, looking through nested uses of the associative op.
func operands(e *Expr, op Operator, list []*Expr) []*Expr {
	if e.Op != op {
		return append(list, e)
	}
	for _, arg := range e.Args {
		list = operands(arg, op, list)
	}
	return list
}
