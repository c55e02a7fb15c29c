package compile

import (
	"fmt"
	"math/bits"
	"sort"
	"strconv"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

const (
	// firstAddress is far from the numbers that tests use, and leaves every address within 31 bits.
	firstAddress = 0x5ad0_0000
	// addressGap keeps an access that misses one location from hitting the next.
	addressGap = 256
)

// location is a named part of the memory of a litmus test, with one cell for each element.
type location struct {
	name      string
	pos       ast.Pos
	typ       wordType
	array     bool
	length    int
	firstCell int
	address   program.Value
	given     bool // it has an initial value
	exposed   bool // its address may get into a register
	// accessSize is that of all its accesses, the first of which is at accessPos.
	accessSize int
	accessPos  ast.Pos
}

func (v *location) bytes() program.Value { return program.Value(v.length * v.typ.size) }

// addressSpace lays out the locations of a test.
type addressSpace struct {
	locations []*location // in order of address
	byName    map[string]*location
	notations [8]notation // one for each wordType
}

func newAddressSpace() *addressSpace {
	return &addressSpace{locations: make([]*location, 0, 8), byName: map[string]*location{}}
}

// at returns the location that the address lies in or just after, or nil.
func (a *addressSpace) at(address program.Value) *location {
	after := sort.Search(len(a.locations), func(i int) bool { return a.locations[i].address > address })
	if after == 0 || address-a.locations[after-1].address >= a.locations[after-1].bytes()+addressGap {
		return nil
	}
	return a.locations[after-1]
}

// notation spells the bits of a register or cell as a value of its type, or as an address.
type notation struct {
	space *addressSpace
	typ   wordType
}

func (a *addressSpace) domain(t wordType) program.Domain {
	index := 2 * bits.TrailingZeros(uint(t.size))
	if t.unsigned {
		index++
	}
	a.notations[index] = notation{a, t}
	d := program.Integers
	d.Notation = &a.notations[index]
	return d
}

func (n *notation) Spell(v program.Value) string {
	if v >= firstAddress {
		if at := n.space.at(v); at != nil && at.exposed {
			return spellAddress(at.name, v-at.address)
		}
	}
	if n.typ.unsigned {
		return strconv.FormatUint(uint64(truncate(v, n.typ.size)), 10)
	}
	v, _ = program.Apply(program.SignExtend, v, program.Value(8*n.typ.size))
	return strconv.FormatInt(v, 10)
}

func spellAddress(name string, offset program.Value) string {
	if offset == 0 {
		return name
	}
	return fmt.Sprintf("%s%+d", name, offset)
}

// locationNamed returns the location of that name. Mentioning one is enough to make it an int.
func (l *litmusCompiler) locationNamed(name string, pos ast.Pos) *location {
	if v := l.memory.byName[name]; v != nil {
		return v
	}
	return l.addLocation(location{name: name, pos: pos, typ: plainInt, length: 1})
}

func (l *litmusCompiler) addLocation(v location) *location {
	if v.name[0] == '%' {
		l.fail(v.pos, "expected a location, found '"+v.name+"'", "")
	}
	v.firstCell, v.address = len(l.prog.Cells), firstAddress
	if n := len(l.memory.locations); n > 0 {
		last := l.memory.locations[n-1]
		v.address = last.address + (last.bytes()/addressGap+2)*addressGap
	} else {
		l.prog.Cells = make([]program.Cell, 0, 4)
	}
	l.grow(v.length, v.pos)
	for i := range v.length {
		name := v.name
		if v.array {
			name = element(name, program.Value(i))
		}
		l.prog.Cells = append(l.prog.Cells, program.Cell{Variable: program.Variable{Name: name, Pos: v.pos}})
	}
	l.memory.locations, l.memory.byName[v.name] = append(l.memory.locations, &v), &v
	return &v
}

func (l *litmusCompiler) addressOf(name string, pos ast.Pos) program.Value {
	v := l.locationNamed(name, pos)
	v.exposed = true
	return v.address
}

func (l *litmusCompiler) declareVariable(item *ast.Initial) {
	at := &item.Location
	if item.Type == nil {
		return
	}
	if l.memory.byName[at.Name] != nil {
		l.fail(at.Start, "'"+at.Name+"' is declared twice", "")
	}
	v := location{name: at.Name, pos: at.Start, typ: l.typeOf(item), length: 1}
	if v.array = at.Index != nil; v.array {
		if at.Index.Value < 1 || at.Index.Value > maxElements {
			l.fail(at.Index.Start, fmt.Sprintf("an array has 1 to %d elements", maxElements), "")
		}
		v.length = int(at.Index.Value)
	}
	l.addLocation(v)
}

func (l *litmusCompiler) initialiseVariable(item *ast.Initial) {
	v := l.locationNamed(item.Location.Name, item.Location.Start)
	if item.Value == nil {
		return
	}
	cell, values := v.firstCell, []ast.Expr{item.Value}
	if item.Type == nil && item.Location.Index != nil {
		cell = l.elementCell(v, item.Location.Index)
	} else {
		l.refuseSecondValue(v.given, &item.Location)
		v.given, values = true, l.elementValues(v, item.Value)
	}
	for i, e := range values {
		value := l.scalar(e) // which may add a cell
		l.prog.Cells[cell+i].Init = value
	}
}

// elementValues returns the one value of each cell of v.
func (l *litmusCompiler) elementValues(v *location, e ast.Expr) []ast.Expr {
	if !v.array {
		return []ast.Expr{e}
	}
	list, ok := e.(*ast.List)
	if !ok || len(list.Elements) != v.length {
		l.fail(e.Extent().Start, fmt.Sprintf("the array '%s' needs a list of %d values", v.name, v.length), "write them as {1,2}")
	}
	return list.Elements
}

func (l *litmusCompiler) elementCell(v *location, index *ast.Number) int {
	if !v.array || index.Value < 0 || index.Value >= program.Value(v.length) {
		l.fail(index.Start, fmt.Sprintf("'%s' has no element %d", v.name, index.Value), "declare an array as in: int t[2];")
	}
	return v.firstCell + int(index.Value)
}

// cellAt returns the cell that an access of the given size reaches at a fixed address.
func (l *litmusCompiler) cellAt(address program.Value, size int, pos ast.Pos) int {
	v := l.memory.at(address)
	if v == nil {
		l.fail(pos, "this address lies in no location", "give the register one in the initial state, as in 0:"+l.registerName(accumulator)+"=x")
	}
	offset := int(address - v.address)
	switch {
	case offset >= int(v.bytes()):
		l.fail(pos, fmt.Sprintf("%s lies outside '%s', which has %d bytes", spellAddress(v.name, address-v.address), v.name, v.bytes()),
			"a mixed-size access is not supported; to index a location, declare it as an array")
	case offset%v.typ.size != 0:
		l.failOnMixedSize(pos, fmt.Sprintf("%s lies inside a word of %d bytes", spellAddress(v.name, address-v.address), v.typ.size))
	case v.array && size > v.typ.size:
		l.failOnMixedSize(pos, fmt.Sprintf("%d bytes of '%s', whose elements have %d", size, v.name, v.typ.size))
	case v.accessSize == 0:
		v.accessSize, v.accessPos = size, pos
	case v.accessSize != size:
		l.failOnMixedSize(pos, fmt.Sprintf("'%s' has size %d here and size %d on line %d", v.name, size, v.accessSize, l.prog.Source.Line(v.accessPos)))
	}
	return v.firstCell + offset/v.typ.size
}

func (l *litmusCompiler) failOnMixedSize(pos ast.Pos, detail string) {
	l.fail(pos, "a mixed-size access is not supported: "+detail, "access each location as a whole, always with the same size")
}

// sizeIndirectAccesses gives a size to the locations that only computed addresses may reach. A run
// that then accesses one with another size fails, so a wrong guess cannot go unnoticed.
func (l *litmusCompiler) sizeIndirectAccesses() {
	var firstOfSize [9]ast.Pos
	largest := 0
	for i := range l.threads {
		for k := range l.threads[i].code {
			in := &l.threads[i].code[k]
			if o := in.accessed(); o != nil && o.computed() && firstOfSize[in.width] == 0 {
				firstOfSize[in.width], largest = in.pos, max(largest, in.width)
			}
		}
	}
	for _, v := range l.memory.locations {
		if !v.exposed || v.accessSize != 0 || largest == 0 {
			continue
		}
		size := v.typ.size
		if !v.array && firstOfSize[l.wordSize] != 0 && l.memory.at(l.prog.Cells[v.firstCell].Init) != nil {
			size = l.wordSize
		} else if !v.array && firstOfSize[size] == 0 {
			size = max(size, largest)
		}
		v.accessSize, v.accessPos = size, firstOfSize[size]
	}
}

// computedCell emits the steps that find the cell at an address, and returns a reference to it.
func (l *litmusCompiler) computedCell(address *program.Expr, size int, pos ast.Pos) program.Ref {
	address = l.keep(address, pos)
	index, found := l.temp().ref, l.newNode()
	ref := program.Ref{Index: &program.Expr{Op: program.Register, Ref: index, Pos: pos}}
	for _, v := range l.memory.locations {
		if l.grow(1, pos); !v.exposed || v.accessSize != size {
			continue
		}
		if ref.Len == 0 {
			ref.Base = v.firstCell
		}
		ref.Len = v.firstCell + v.length - ref.Base
		l.grow(20, pos)
		stride, offset := program.Value(v.typ.size), with(program.WrapSub, address, v.address)
		inside := junction(true, []*program.Expr{
			with(program.Ge, offset, 0), with(program.Lt, offset, v.bytes()), with(program.Eq, with(program.Mod, offset, stride), 0),
		}, pos)
		l.branch(inside, found, pos, func() {
			l.assign(index, with(program.Add, with(program.Div, offset, stride), program.Value(v.firstCell-ref.Base)), pos)
		})
	}
	if ref.Len == 0 {
		l.fail(pos, fmt.Sprintf("this address lies in no location of %d bytes", size), "a mixed-size access is not supported")
	}
	l.connect(program.Edge{Op: program.Assert, Expr: literal(0, pos), Text: "the address lies in no location, or the access is mixed-size", Pos: pos}, found)
	l.at = found
	return ref
}

// finishCells cuts each initial value to the size of the accesses.
func (l *litmusCompiler) finishCells() {
	for _, v := range l.memory.locations {
		size := v.accessSize
		if size == 0 {
			size = v.typ.size
		}
		for i := range v.length {
			cell := &l.prog.Cells[v.firstCell+i]
			if size < v.typ.size && truncate(cell.Init, size) != truncate(cell.Init, v.typ.size) {
				l.failOnMixedSize(v.accessPos, fmt.Sprintf("the initial value of '%s' is wider than this access", v.name))
			}
			cell.Init, cell.Domain = truncate(cell.Init, size), l.memory.domain(wordType{max(size, v.typ.size), v.typ.unsigned})
		}
	}
}
