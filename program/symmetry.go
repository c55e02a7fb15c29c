package program

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Symmetric partitions the processes into classes of at most limit interchangeable ones: they run
// the same instructions, and swapping two of them leaves the properties as they are. They may start
// with different registers. Swapping them then maps runs to runs and bad states to bad states, so a
// search needs only one configuration of each orbit.
func (p *Program) Symmetric(limit int) [][]int {
	return p.partition(func(class []int, process int) bool {
		return len(class) < limit && p.interchangeable(class[0], process)
	})
}

// partition puts each process into the first class with the same instructions that admits it.
func (p *Program) partition(admits func(class []int, process int) bool) [][]int {
	var classes [][]int
	byCode := map[string][]int{}
	var last *Code
	var key []byte
	for process := range p.Processes {
		if code := p.Processes[process].Code; code != last {
			last, key = code, code.appendKey(key[:0])
		}
		candidates := byCode[string(key)]
		if i := slices.IndexFunc(candidates, func(c int) bool { return admits(classes[c], process) }); i >= 0 {
			classes[candidates[i]] = append(classes[candidates[i]], process)
			continue
		}
		byCode[string(key)] = append(candidates, len(classes))
		classes = append(classes, []int{process})
	}
	return classes
}

// appendKey encodes everything that decides how c behaves, and no name or position.
func (c *Code) appendKey(key []byte) []byte {
	key = appendInts(key, len(c.Registers))
	for _, reg := range c.Registers {
		key = binary.AppendVarint(binary.AppendVarint(key, reg.Domain.Lo), reg.Domain.Hi)
	}
	for _, node := range c.Nodes {
		key = appendInts(key, len(node.Edges))
		for i := range node.Edges {
			edge := &node.Edges[i]
			key = appendInts(key, int(edge.Op), edge.To)
			key = edge.Expr.appendKey(edge.Cell.appendKey(edge.Reg.appendKey(key)))
		}
	}
	return key
}

func (r *Ref) appendKey(key []byte) []byte {
	return r.Index.appendKey(appendInts(key, r.Base, r.Span()))
}

func (e *Expr) appendKey(key []byte) []byte {
	if e == nil {
		return appendInts(key, -1)
	}
	key = e.Ref.appendKey(binary.AppendVarint(appendInts(key, int(e.Op), len(e.Args)), e.Value))
	for _, arg := range e.Args {
		key = arg.appendKey(key)
	}
	return key
}

func appendInts(key []byte, numbers ...int) []byte {
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

// interchangeable reports whether swapping processes a and b leaves the set of properties unchanged.
func (p *Program) interchangeable(a, b int) bool {
	var parts [Final + 1][]*Expr
	for _, property := range p.Properties {
		parts[property.Kind] = append(parts[property.Kind], property.Bad)
	}
	return (swap{a, b}).preserves(&Expr{Op: Or, Args: parts[Never]}) &&
		(swap{a, b}).preserves(&Expr{Op: Or, Args: parts[Final]})
}

// swap exchanges two processes.
type swap struct{ a, b int }

// preserves compares normal forms, so it may miss a symmetry but never invents one.
func (s swap) preserves(e *Expr) bool {
	var before, after []string
	for _, part := range operands(e, Or, nil) {
		if !s.touches(part) {
			continue
		}
		if mayFail(part) {
			return false
		}
		before = append(before, swap{}.normalForm(part))
		after = append(after, s.normalForm(part))
	}
	slices.Sort(before)
	slices.Sort(after)
	return slices.Equal(slices.Compact(before), slices.Compact(after))
}

func (s swap) touches(e *Expr) bool {
	if e.Op == At || e.Op == LocalOf {
		return e.Process == s.a || e.Process == s.b
	}
	return slices.ContainsFunc(e.Args, s.touches)
}

// normalForm encodes e after the swap, with the operands of commutative operators sorted.
func (s swap) normalForm(e *Expr) string {
	process, value, args := e.Process, e.Value, e.Args
	switch {
	case e.Op == Count:
		value = 0
	case e.Op == And || e.Op == Or || e.Op == Add:
		args = operands(e, e.Op, nil)
	case e.Op != At && e.Op != LocalOf:
	case process == s.a:
		process = s.b
	case process == s.b:
		process = s.a
	}
	var buffer [40]byte
	head := string(binary.AppendVarint(appendInts(buffer[:0], int(e.Op), process, e.Ref.Base, len(args)), value))
	if len(args) == 0 {
		return head
	}
	forms := make([]string, len(args))
	for i, arg := range args {
		forms[i] = s.normalForm(arg)
	}
	switch e.Op {
	case And, Or, Count, Add, Mul, Eq, Ne, BitAnd, BitOr, BitXor:
		slices.Sort(forms)
	}
	return head + strings.Join(forms, "")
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
