package program

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// family is a set of processes that run the same instructions but for their index, which stands in
// them as a constant or picks an array's element. Any other role is a family of one member.
type family struct {
	members []member // ordered by index; the code is that of one of them
	code    *Code
	live    []bitset.BitSet
	// isIndex and ownCells mark the places in code at which the members differ.
	isIndex  map[*Expr]bool
	ownCells map[*Ref][]member

	self, registers typeVar
}

// member is a process or a cell, with the value that stands for it.
type member struct {
	number int
	index  Value
}

func byIndex(a, b member) int { return cmp.Compare(a.index, b.index) }

func (f *family) register(node, reg int) typeVar {
	return f.registers + typeVar(node*len(f.code.Registers)+reg)
}

// families partitions the roles.
func (m *Machine) families() (families []*family) {
	var alike [][]int
	byOutline := map[string]int{}
	for _, role := range m.Roles {
		key := string(role.Code.appendKey(nil, outline))
		i, known := byOutline[key]
		if !known || len(role.Processes) > 1 {
			i, alike = len(alike), append(alike, nil)
		}
		if alike[i] = append(alike[i], role.Processes[0]); len(role.Processes) == 1 {
			byOutline[key] = i
		}
	}
	for _, processes := range alike {
		if f := m.newFamily(processes); f != nil {
			families = append(families, f)
			continue
		}
		for _, process := range processes {
			families = append(families, m.newFamily([]int{process}))
		}
	}
	return families
}

// newFamily returns nil if the processes, which have one outline, differ in more than an index, or if
// the properties tell them apart.
func (m *Machine) newFamily(processes []int) *family {
	if budget := symmetryBudget; !m.Program.interchangeable(processes, &budget) {
		return nil
	}
	first := m.Automaton(processes[0])
	f := &family{code: first.Code, live: first.live, isIndex: map[*Expr]bool{}, ownCells: map[*Ref][]member{}}
	var constants [][]*Expr
	var cells [][]*Ref
	for _, process := range processes {
		c, r := m.Automaton(process).Code.details()
		constants, cells = append(constants, c), append(cells, r)
	}
	var indices []member
	for k, e := range constants[0] {
		column, varies := across(processes, func(i int) Value { return constants[i][k].Value })
		// One expression may stand in several places, and must then be the index in all or none.
		if isIndex, seen := f.isIndex[e]; seen && isIndex != varies {
			return nil
		}
		if f.isIndex[e] = varies; !varies {
			continue
		}
		if indices != nil && !slices.Equal(column, indices) {
			return nil
		}
		indices = column
	}
	if indices == nil {
		indices, _ = across(processes, func(i int) Value { return Value(i) })
	}
	for k, ref := range cells[0] {
		column, varies := across(processes, func(i int) Value { return Value(cells[i][k].Base) })
		if !varies {
			continue
		}
		if ref.Index != nil {
			return nil
		}
		for i, cell := range column {
			f.ownCells[ref] = append(f.ownCells[ref], member{int(cell.index), indices[i].index})
		}
		slices.SortFunc(f.ownCells[ref], byIndex)
	}
	slices.SortFunc(indices, byIndex)
	if f.members = slices.CompactFunc(indices, func(a, b member) bool { return a.index == b.index }); len(f.members) < len(processes) {
		return nil
	}
	return f
}

// across pairs each process with a value, and reports whether those differ.
func across(processes []int, value func(i int) Value) (column []member, varies bool) {
	for i, process := range processes {
		column, varies = append(column, member{process, value(i)}), varies || value(i) != value(0)
	}
	return column, varies
}

// details lists what the outline of c leaves out.
func (c *Code) details() (constants []*Expr, cells []*Ref) {
	for _, node := range c.Nodes {
		for i := range node.Edges {
			edge := &node.Edges[i]
			cells = append(cells, &edge.Cell)
			for _, root := range [...]*Expr{edge.Reg.Index, edge.Cell.Index, edge.Expr} {
				root.Walk(func(e *Expr) {
					if e.Op == Const {
						constants = append(constants, e)
					}
				})
			}
		}
	}
	return constants, cells
}
