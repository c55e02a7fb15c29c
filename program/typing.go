package program

import (
	"maps"
	"math"
	"slices"
)

// This file infers which values are handles. Variables that exchange or compare values get one type.
// Any other use of a value makes its type plain, and a plain type has no handles. Of another type,
// the handles are the values that no instruction singles out.

// typeVar is the type of a cell, of a register at one node, or of an expression.
type typeVar int

const plain typeVar = 0

func cellVar(cell int) typeVar { return typeVar(1 + cell) }

type typing struct {
	machine  *Machine
	parent   []typeVar
	families []*family
	arrays   []array

	// A handle lies in all the ranges of its type, so that no range check tells two apart. It is no
	// constant, and it has a source: other values never occur.
	ranges, sources []typedRange
	constants       []typedValue

	*family
	node   int
	loaded typeVar // in the guard of a load, the type of loadedInto
	// loadedInto is the register that a guard sees with its new value, or -1.
	loadedInto int
}

type typedRange struct {
	of     typeVar
	lo, hi Value
}

type typedValue struct {
	of    typeVar
	value Value
}

// array lists the cells that one access may touch, by the value of its index.
type array struct {
	index   typeVar
	members []member
}

// maxTypeVars and maxTypedCells keep the inference to some milliseconds.
const (
	maxTypeVars   = 1 << 18
	maxTypedCells = 1 << 10
)

// inferTypes returns nil for a program that is too large.
func inferTypes(m *Machine) *typing {
	p, size := m.Program, 0
	for _, role := range m.Roles {
		size += len(role.Code.Nodes) * (1 + len(role.Code.Registers))
	}
	if size > maxTypeVars || len(p.Cells) > maxTypedCells {
		return nil
	}
	m.meter.Spend(10 * size)
	t := &typing{machine: m, families: m.families()}
	t.fresh(1 + len(p.Cells))
	for cell, c := range p.Cells {
		t.ranges = append(t.ranges, typedRange{cellVar(cell), c.Domain.Lo, c.Domain.Hi})
		if t.sources = append(t.sources, typedRange{cellVar(cell), c.Init, c.Init}); c.AnyInit {
			t.pin(cell)
		}
	}
	watches := p.watches()
	for _, t.family = range t.families {
		t.typeFamily(watches)
	}
	for _, property := range p.Properties {
		property.Bad.Walk(func(e *Expr) {
			if e.Op == Memory {
				t.pin(e.Ref.Base)
			}
		})
	}
	return t
}

// fresh returns the first of n new types.
func (t *typing) fresh(n int) typeVar {
	first := typeVar(len(t.parent))
	for range n {
		t.parent = append(t.parent, typeVar(len(t.parent)))
	}
	return first
}

func (t *typing) find(v typeVar) typeVar {
	for ; t.parent[v] != v; v = t.parent[v] {
		t.parent[v] = t.parent[t.parent[v]]
	}
	return v
}

// unify keeps plain a root.
func (t *typing) unify(a, b typeVar) {
	a, b = t.find(a), t.find(b)
	t.parent[max(a, b)] = min(a, b)
}

// pin keeps a cell and its value out of every renaming.
func (t *typing) pin(cell int) { t.unify(t.array(plain, []member{{number: cell}}), plain) }

func (t *typing) typeFamily(watches []watch) {
	t.self, t.registers = t.fresh(1), t.fresh(len(t.code.Nodes)*len(t.code.Registers))
	if len(t.members) > 1 {
		t.ranges = append(t.ranges, typedRange{t.self, t.members[0].index, t.members[len(t.members)-1].index})
	}
	for _, m := range t.members {
		if len(t.members) > 1 {
			t.sources = append(t.sources, typedRange{t.self, m.index, m.index})
		}
		for _, process := range t.machine.Automaton(m.number).Processes {
			for reg, v := range t.machine.Program.Processes[process].Init {
				t.sources = append(t.sources, typedRange{t.register(0, reg), v, v})
			}
			for _, reg := range slices.Concat(watches[process].regs, watches[process].finalRegs) {
				for node := range t.code.Nodes {
					t.unify(t.register(node, reg), plain)
				}
			}
		}
	}
	for t.node = range t.code.Nodes {
		for i := range t.code.Nodes[t.node].Edges {
			t.typeEdge(&t.code.Nodes[t.node].Edges[i])
		}
	}
}

func (t *typing) typeEdge(edge *Edge) {
	t.loadedInto = -1
	target, defined := plain, -1
	if edge.Op == Assign || edge.Op == Choose || edge.Op == Load {
		if edge.Reg.Index == nil {
			target, defined = t.fresh(1), edge.Reg.Base
			d := t.code.Registers[defined].Domain
			if t.ranges = append(t.ranges, typedRange{target, d.Lo, d.Hi}); edge.Op == Choose {
				t.sources = append(t.sources, typedRange{target, d.Lo, d.Hi})
				if d.Span() >= wholeChoice {
					t.unify(target, plain) // a round tries only some of the values
				}
			}
		} else {
			t.localArray(&edge.Reg)
		}
	}
	switch edge.Op {
	case Assign:
		t.unify(target, t.expr(edge.Expr))
	case Store:
		t.unify(t.access(&edge.Cell), t.expr(edge.Expr))
	case Load:
		t.unify(target, t.access(&edge.Cell))
		t.loaded, t.loadedInto = target, defined
		fallthrough
	default:
		if edge.Expr != nil {
			t.unify(t.expr(edge.Expr), plain)
		}
	}
	for reg := range t.live[edge.To].EachSet() {
		before := t.register(t.node, int(reg))
		if int(reg) == defined {
			before = target
		}
		t.unify(before, t.register(edge.To, int(reg)))
	}
}

// localArray makes the elements of a local array plain, and its index too.
func (t *typing) localArray(ref *Ref) {
	t.unify(t.expr(ref.Index), plain)
	for reg := ref.Base; reg < ref.Base+ref.Len; reg++ {
		t.unify(t.registerNow(reg), plain)
	}
}

func (t *typing) registerNow(reg int) typeVar {
	if reg == t.loadedInto {
		return t.loaded
	}
	return t.register(t.node, reg)
}

func (t *typing) expr(e *Expr) typeVar {
	switch {
	case t.isIndex[e]:
		return t.self
	case e.Op == Const:
		v := t.fresh(1)
		t.constants = append(t.constants, typedValue{v, e.Value})
		return v
	case e.Op == Register && e.Ref.Index == nil:
		return t.registerNow(e.Ref.Base)
	case e.Op == Register:
		t.localArray(&e.Ref)
	case e.Op == Eq || e.Op == Ne:
		t.unify(t.expr(e.Args[0]), t.expr(e.Args[1]))
	default:
		for _, arg := range e.Args {
			t.unify(t.expr(arg), plain)
		}
	}
	return plain
}

// access returns the type of the cells that ref may name.
func (t *typing) access(ref *Ref) typeVar {
	if own := t.ownCells[ref]; own != nil {
		return t.array(t.self, own)
	}
	if ref.Index == nil {
		return t.array(plain, []member{{number: ref.Base}})
	}
	index, offset := t.splitOffset(ref.Index)
	of, lo, hi := t.expr(index), -offset, Value(ref.Len)-1-offset
	if index.Op == Register && index.Ref.Index == nil {
		d := t.code.Registers[index.Ref.Base].Domain
		lo, hi = max(lo, d.Lo), min(hi, d.Hi)
	}
	t.ranges = append(t.ranges, typedRange{of, lo, hi})
	var cells []member
	for v := lo; v <= hi; v++ {
		cells = append(cells, member{ref.Base + int(v+offset), v})
	}
	return t.array(of, cells)
}

// splitOffset takes a constant summand off an index, as in a[node - 1].
func (t *typing) splitOffset(e *Expr) (index *Expr, offset Value) {
	small := func(e *Expr) bool { return e.Op == Const && !t.isIndex[e] && magnitude(e.Value) <= math.MaxInt32 }
	switch {
	case e.Op == Add && small(e.Args[0]):
		return e.Args[1], e.Args[0].Value
	case e.Op == Add && small(e.Args[1]):
		return e.Args[0], e.Args[1].Value
	case e.Op == Sub && small(e.Args[1]):
		return e.Args[0], -e.Args[1].Value
	}
	return e, 0
}

func (t *typing) array(index typeVar, cells []member) typeVar {
	t.machine.meter.Spend(len(cells))
	t.arrays = append(t.arrays, array{index, cells})
	content := t.fresh(1)
	for _, cell := range cells {
		t.unify(content, cellVar(cell.number))
	}
	return content
}

// inferredSort is a type with at least two handles, in rising order.
type inferredSort struct {
	root   typeVar
	values []Value
}

func (t *typing) sorts() (sorts []inferredSort) {
	bounds := map[typeVar]Domain{}
	for _, r := range t.ranges {
		d, known := bounds[t.find(r.of)]
		if !known {
			d = Integers
		}
		bounds[t.find(r.of)] = Domain{Lo: max(d.Lo, r.lo), Hi: min(d.Hi, r.hi)}
	}
	occurs := map[typeVar][]Value{}
	for _, r := range t.sources {
		root := t.find(r.of)
		d, known := bounds[root]
		if !known || root == plain || d.Lo > d.Hi || d.Span() >= wholeChoice {
			continue
		}
		for k := range d.Hi - d.Lo + 1 {
			if v := d.Lo + k; r.lo <= v && v <= r.hi {
				occurs[root] = append(occurs[root], v)
			}
		}
		t.machine.meter.Spend(int(d.Hi - d.Lo))
	}
	special := t.singledOut(bounds)
	for _, root := range slices.Sorted(maps.Keys(occurs)) {
		values := slices.DeleteFunc(occurs[root], func(v Value) bool { return special[typedValue{root, v}] })
		slices.Sort(values)
		if values = slices.Compact(values); len(values) > 1 {
			sorts = append(sorts, inferredSort{root, values})
		}
	}
	return sorts
}

// singledOut returns the constants, the indices that a family lacks, and those of the cells that can
// also be reached in some other way.
func (t *typing) singledOut(bounds map[typeVar]Domain) map[typedValue]bool {
	special := map[typedValue]bool{}
	for _, c := range t.constants {
		special[typedValue{t.find(c.of), c.value}] = true
	}
	for _, f := range t.families {
		root := t.find(f.self)
		if d := bounds[root]; d.Span() < wholeChoice {
			for k := range d.Hi - d.Lo + 1 {
				if _, found := slices.BinarySearchFunc(f.members, member{index: d.Lo + k}, byIndex); !found {
					special[typedValue{root, d.Lo + k}] = true
				}
			}
		}
	}
	firstWay := map[int]typedValue{}
	for _, a := range t.arrays {
		for _, cell := range a.members {
			way := typedValue{t.find(a.index), cell.index}
			if first, reached := firstWay[cell.number]; !reached {
				firstWay[cell.number] = way
			} else if first != way {
				special[first], special[way] = true, true
			}
		}
	}
	return special
}
