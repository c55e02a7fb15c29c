package compile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// sighting is a location that a condition or the "locations" line mentions.
type sighting struct {
	program.Observed
	typ wordType
	// A state lists registers by thread and number, and then memory by name and index.
	thread, number int
	variable       string
}

func (a *sighting) compare(b *sighting) int {
	return cmp.Or(a.thread-b.thread, strings.Compare(a.variable, b.variable), a.number-b.number)
}

// conditionCompiler translates a condition, and spells it as herd7 does.
type conditionCompiler struct {
	*litmusCompiler
	seen []*sighting
	text strings.Builder
}

// question builds the Question of the test, and the property that its bad outcome does not occur.
func (l *litmusCompiler) question() {
	q := &program.Question{Name: l.test.Name, Condition: literal(1, 0), Text: "true"}
	l.prog.Question = q
	if l.test.Filter != nil {
		q.Filter = (&conditionCompiler{litmusCompiler: l}).condition(l.test.Filter, alone)
	}
	c := conditionCompiler{litmusCompiler: l, seen: make([]*sighting, 0, 8)}
	if claim := l.test.Claim; claim != nil {
		c.text.Grow(int(claim.End - claim.Start + 16))
		q.Mode, q.Condition = claim.Mode, c.condition(claim.Cond, alone)
		q.Text = c.text.String()
		bad, kept := q.Condition, ast.NotExists
		if claim.Mode == ast.Forall {
			bad, kept = not(bad, claim.Start), ast.Forall
		}
		if q.Filter != nil {
			bad = junction(true, []*program.Expr{q.Filter, bad}, claim.Start)
		}
		l.prog.Properties = []program.Property{{Kind: program.Final, Bad: bad, Text: kept.String() + " (" + q.Text + ")", Pos: claim.Start}}
	}
	for _, at := range l.test.Locations {
		c.sight(at)
	}
	slices.SortFunc(c.seen, (*sighting).compare)
	c.seen = slices.CompactFunc(c.seen, func(a, b *sighting) bool { return a.compare(b) == 0 })
	q.Shown = make([]program.Observed, len(c.seen))
	for i, s := range c.seen {
		q.Shown[i] = s.Observed
	}
}

func (c *conditionCompiler) sight(at *ast.Location) *sighting {
	s := &sighting{thread: at.Thread}
	leaf, count := program.Expr{Op: program.Memory, Pos: at.Start}, 1
	if isRegister(at) {
		slot := c.slotAt(at, at.Thread)
		s.Name, s.typ, s.number = strconv.Itoa(at.Thread)+":"+c.registerName(slot.register), slot.typ, slot.register
		leaf.Op, leaf.Process, leaf.Ref.Base = program.LocalOf, at.Thread, slot.place
	} else {
		v := c.locationNamed(at.Name, at.Start)
		s.thread, s.variable, s.typ, leaf.Ref.Base = maxProcesses, v.name, v.typ, v.firstCell
		switch {
		case at.Index != nil:
			leaf.Ref.Base = c.elementCell(v, at.Index)
			s.Name, s.number = c.prog.Cells[leaf.Ref.Base].Name, 1+int(at.Index.Value)
		case v.array:
			s.Name, s.Array, count = v.name, true, v.length
		default:
			s.Name = "[" + v.name + "]"
		}
	}
	c.grow(4*count, at.Start)
	s.Values, s.Domain = make([]*program.Expr, count), c.memory.domain(s.typ)
	for i := range s.Values {
		element := leaf
		element.Ref.Base += i
		s.Values[i] = s.typ.view(&element)
	}
	c.seen = append(c.seen, s)
	return s
}

// position is where a part of a condition stands, which decides whether it needs brackets.
type position uint8

const (
	alone position = iota // the whole condition, or all that a "not" applies to
	disjunct
	conjunct
	premise
	conclusion
)

func (c *conditionCompiler) condition(e ast.Expr, at position) *program.Expr {
	pos := e.Extent().Start
	switch e := e.(type) {
	case *ast.Bool:
		c.text.WriteString(strconv.FormatBool(e.Value))
		return truthValue(e.Value, pos).Expr
	case *ast.Unary:
		c.text.WriteString("not (")
		defer c.text.WriteByte(')')
		return not(c.condition(e.X, alone), pos)
	case *ast.Logical:
		if e.All {
			return junction(true, c.operands(e.Operands, ` /\ `, conjunct, at > conjunct), pos)
		}
		return junction(false, c.operands(e.Operands, ` \/ `, disjunct, at > disjunct), pos)
	}
	binary := e.(*ast.Binary)
	if binary.Op == "=>" {
		if at != alone && at != conclusion {
			c.text.WriteByte('(')
			defer c.text.WriteByte(')')
		}
		fails := not(c.condition(binary.X, premise), pos)
		c.text.WriteString(" => ")
		return junction(false, []*program.Expr{fails, c.condition(binary.Y, conclusion)}, pos)
	}
	return c.equality(binary.X.(*ast.Location), binary.Y)
}

func (c *conditionCompiler) operands(parts []ast.Expr, separator string, at position, bracketed bool) []*program.Expr {
	if bracketed {
		c.text.WriteByte('(')
		defer c.text.WriteByte(')')
	}
	operands := make([]*program.Expr, len(parts))
	for i, part := range parts {
		if i > 0 {
			c.text.WriteString(separator)
		}
		operands[i] = c.condition(part, at)
	}
	return operands
}

func (c *conditionCompiler) equality(at *ast.Location, value ast.Expr) *program.Expr {
	left := c.sight(at)
	c.text.WriteString(left.Name)
	c.text.WriteByte('=')
	if other, ok := value.(*ast.Location); ok {
		right := c.sight(other)
		if left.Array || right.Array {
			c.fail(at.Start, "an array can be compared only with a list", "write it as {1,2}")
		}
		c.text.WriteString(right.Name)
		return apply(program.Eq, left.Values[0], right.Values[0], at.Start)
	}
	if !left.Array {
		return c.holds(left.Values[0], left.typ, value)
	}
	var equalities []*program.Expr
	for i, element := range c.elementValues(c.memory.byName[at.Name], value) {
		c.text.WriteByte("{,"[min(i, 1)])
		equalities = append(equalities, c.holds(left.Values[i], left.typ, element))
	}
	c.text.WriteByte('}')
	return junction(true, equalities, at.Start)
}

// holds compares a location with a value, which it converts to the location's type.
func (c *conditionCompiler) holds(seen *program.Expr, typ wordType, e ast.Expr) *program.Expr {
	value := c.scalar(e)
	if address, ok := e.(*ast.Address); ok {
		c.text.WriteString(spellAddress(address.Name, address.Offset))
	} else {
		c.text.WriteString(strconv.FormatInt(value, 10))
	}
	return apply(program.Eq, seen, typ.view(literal(value, seen.Pos)), seen.Pos)
}
