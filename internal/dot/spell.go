package dot

import (
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// speller writes instructions in the manner of .tso.
type speller struct {
	prog  *program.Program
	code  *program.Code
	names []string // of the registers
	held  held
}

// held is the value of a temporary. It is empty if there is none.
type held struct {
	register int
	term
}

// term is a spelled expression.
type term struct {
	text    string
	binding int
	domain  program.Domain // says how to spell a constant beside it
}

// How tightly the operators bind.
const (
	bitwise = iota // languages disagree on these, so they get brackets inside and out
	disjunction
	conjunction
	comparison
	sum
	product
	prefix
	primary
)

// operators has the symbols. Those that bind like a primary are written as calls.
var operators = [...]struct {
	symbol   string
	binding  int
	opposite program.Operator // of a comparison
}{
	program.Or: {symbol: "||", binding: disjunction}, program.And: {symbol: "&&", binding: conjunction},
	program.Eq: {"==", comparison, program.Ne}, program.Ne: {"!=", comparison, program.Eq},
	program.Lt: {"<", comparison, program.Ge}, program.Ge: {">=", comparison, program.Lt},
	program.Gt: {">", comparison, program.Le}, program.Le: {"<=", comparison, program.Gt},
	program.Add: {symbol: "+", binding: sum}, program.Sub: {symbol: "-", binding: sum},
	program.WrapAdd: {symbol: "+", binding: sum}, program.WrapSub: {symbol: "-", binding: sum},
	program.BitOr: {symbol: "|", binding: bitwise}, program.BitXor: {symbol: "^", binding: bitwise},
	program.Mul: {symbol: "*", binding: product}, program.Div: {symbol: "/", binding: product},
	program.Mod: {symbol: "%", binding: product}, program.BitAnd: {symbol: "&", binding: bitwise},
	program.ShiftLeft: {symbol: "<<", binding: bitwise}, program.ShiftRight: {symbol: ">>", binding: bitwise},
	program.Not: {symbol: "!", binding: prefix}, program.Neg: {symbol: "-", binding: prefix},
	program.SignExtend: {symbol: "signed", binding: primary},
}

// newSpeller calls the temporaries #1, #2 and so on, which no source can declare.
func newSpeller(p *program.Program, code *program.Code) speller {
	s, temporaries := speller{prog: p, code: code, names: make([]string, len(code.Registers))}, 0
	for i, register := range code.Registers {
		if s.names[i] = register.Name; register.Name == "" {
			temporaries++
			s.names[i] = "#" + strconv.Itoa(temporaries)
		}
	}
	return s
}

// instruction is a spelled step.
type instruction struct {
	text    string // empty if it does nothing
	defines held   // the temporary that it sets, if that is all it does
	to      int
}

func (s *speller) instruction(edge program.Edge) instruction {
	text := edge.Text
	switch edge.Op {
	case program.Assign:
		return s.assignment(edge.Reg, s.value(edge.Expr, s.code.Registers[edge.Reg.Base].Domain), edge.To)
	case program.Choose:
		return s.assignment(edge.Reg, term{text: "any", binding: primary}, edge.To)
	case program.Load:
		load := s.assignment(edge.Reg, s.cell(edge.Cell), edge.To)
		if edge.Expr == nil {
			return load
		}
		s.held = load.defines // a load that waits for a value goes to a temporary
		fallthrough
	case program.Assume:
		text = "[" + s.expression(edge.Expr).text + "]"
	case program.Assert:
		if text = "assert " + s.value(edge.Expr, program.Domain{Bool: true}).text; edge.Text != "" {
			text += `, "` + edge.Text + `"`
		}
	case program.Store:
		cell := s.cell(edge.Cell)
		text = cell.text + " = " + s.value(edge.Expr, cell.domain).text
	case program.Lock, program.Snapshot:
		text += " {"
	case program.Commit:
		text = "}"
	}
	return instruction{text: text, to: edge.To}
}

func (s *speller) assignment(register program.Ref, value term, to int) instruction {
	step := instruction{text: s.element(s.names[register.Base], register.Index) + " = " + value.text, to: to}
	if s.code.Registers[register.Base].Name == "" {
		step.defines = held{register.Base, value}
	}
	return step
}

func (s *speller) cell(ref program.Ref) term {
	cell := s.prog.Cells[ref.Base]
	return term{s.element(cell.Name, ref.Index), primary, cell.Domain}
}

// element spells the variable that lies index places after the named one.
func (s *speller) element(name string, index *program.Expr) string {
	if index == nil {
		return name
	}
	offset := s.expression(index).text
	if s.prog.RangesBlock {
		return "[" + offset + "]"
	}
	if array, first := strings.CutSuffix(name, "[0]"); first && !strings.HasSuffix(array, "]") {
		return array + "[" + offset + "]"
	}
	return "(&" + name + ")[" + offset + "]"
}

// value spells e, and a constant as a value of the domain.
func (s *speller) value(e *program.Expr, domain program.Domain) term {
	if e.Op == program.Const {
		return term{text: domain.Format(e.Value), binding: primary}
	}
	return s.expression(e)
}

func (s *speller) expression(e *program.Expr) term {
	switch {
	case e.Op == program.Const:
		return s.value(e, program.Integers)
	case e.Op == program.Register && s.held.text != "" && e.Ref.Base == s.held.register:
		return s.held.term
	case e.Op == program.Register:
		return term{s.element(s.names[e.Ref.Base], e.Ref.Index), primary, s.code.Registers[e.Ref.Base].Domain}
	case e.Op == program.Not && operators[e.Args[0].Op].binding == comparison:
		return s.expression(&program.Expr{Op: operators[e.Args[0].Op].opposite, Args: e.Args[0].Args})
	}
	operator, first := operators[e.Op], s.expression(e.Args[0])
	switch operator.binding {
	case prefix:
		return term{text: operator.symbol + first.within(primary), binding: prefix}
	case primary:
		return term{text: operator.symbol + "(" + crop(first.text) + ", " + s.expression(e.Args[1]).text + ")", binding: primary}
	}
	left, right := operator.binding, operator.binding+1
	if operator.binding == bitwise {
		left, right = prefix, prefix
	}
	parts, domain := []string{first.within(left)}, program.Integers
	if e.Op == program.Eq || e.Op == program.Ne {
		domain = first.domain
	}
	for _, arg := range e.Args[1:] {
		parts = append(parts, s.value(arg, domain).within(right))
	}
	return term{text: crop(strings.Join(parts, " "+operator.symbol+" ")), binding: operator.binding}
}

// within returns t for a place that demands the given binding.
func (t term) within(binding int) string {
	if t.binding < binding {
		return "(" + t.text + ")"
	}
	return t.text
}
