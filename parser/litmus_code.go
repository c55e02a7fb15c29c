package parser

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// code = "P0" {"|" "P" number} ";" {cell {"|" cell} ";"}
func (r *litmusReader) code() {
	threads := make([]ast.Thread, 0, 4)
	for more := true; more; more = r.accept("|") {
		if number := strconv.Itoa(len(threads)); r.tok.kind != word || r.tok.text[0]|0x20 != 'p' || r.tok.text[1:] != number {
			r.failExpecting("'P"+number+"'", "the first row of the code names the threads in order")
		}
		name := r.advance()
		threads = append(threads, ast.Thread{Name: ast.Name{Span: name.span(), Text: name.text}, Code: make([]ast.Instruction, 0, 4)})
	}
	r.expect(";")
	for !r.atQuestion() {
		start, cells := r.tok.pos, 0
		for more := true; more; more = r.accept("|") {
			if cells == len(threads) {
				r.fail(start, fmt.Sprintf("this row has more than %d columns", cells), "each row ends with ';'")
			}
			r.cell(&threads[cells])
			cells++
		}
		if !r.is(";") {
			r.fail(r.lastEnd, "expected '|' or ';' after the instruction, found "+r.tok.String(), "")
		}
		if r.advance(); cells < len(threads) {
			r.fail(start, fmt.Sprintf("this row has only %d of %d columns", cells, len(threads)), "an empty cell needs its '|' too")
		}
		for _, thread := range threads {
			for i := len(thread.Code) - 1; i >= 0 && thread.Code[i].RowEnd == 0; i-- {
				thread.Code[i].RowEnd = r.lastEnd
			}
		}
	}
	r.test.Threads = threads
}

func (r *litmusReader) atCellEnd() bool { return r.is("|") || r.is(";") }

// cell = {label ":"} [["lock" [";"]] mnemonic [operand {"," operand}]]
func (r *litmusReader) cell(thread *ast.Thread) {
	for !r.atCellEnd() {
		name := r.word("an instruction")
		in := ast.Instruction{IsLabel: r.accept(":")}
		start := name.pos
		if in.Locked = !in.IsLabel && strings.EqualFold(name.text, "lock"); in.Locked {
			r.accept(";")
			name = r.word("an instruction after 'lock'")
		}
		in.Name = ast.Name{Span: name.span(), Text: name.text}
		if !in.IsLabel && !r.atCellEnd() {
			in.Operands = r.operandList(name)
		}
		in.Span = r.since(start)
		if thread.Code = append(thread.Code, in); !in.IsLabel {
			return
		}
	}
}

func (r *litmusReader) operandList(mnemonic token) []ast.Operand {
	// An instruction of another kind has operands of another kind, and should still be named.
	defer func() {
		if caught := recover(); caught != nil {
			if mistake, ok := caught.(*ast.Error); ok {
				mistake.Message = "in " + mnemonic.String() + ": " + mistake.Message
			}
			panic(caught)
		}
	}()
	const most = 4
	if cap(r.operands) < most {
		r.operands = make([]ast.Operand, 0, 4*most)
	}
	operands := r.operands
	for more := true; more; more = r.accept(",") {
		if len(operands) == most {
			r.fail(r.tok.pos, "too many operands", "")
		}
		operands = append(operands, r.operand())
	}
	if last := len(operands) - 1; r.test.Wide {
		operands[0], operands[last] = operands[last], operands[0]
	}
	r.operands = operands[len(operands):]
	return operands
}

// operand = "$" sum | [size ["ptr"]] "[" sum "]" | [segment ":"] [sum] ["(" indexing ")"]
func (r *litmusReader) operand() (o ast.Operand) {
	start := r.tok.pos
	if cap(r.terms) < 3 {
		r.terms = make([]ast.Term, 0, 16)
	}
	o.Terms = r.terms
	switch {
	case r.accept("$"):
		o.Form = ast.Immediate
		r.sum(&o)
	case r.test.Wide:
		r.attOperand(&o)
	default:
		r.intelOperand(&o)
	}
	r.terms, o.Span = o.Terms[len(o.Terms):], r.since(start)
	return o
}

func (r *litmusReader) intelOperand(o *ast.Operand) {
	for i, size := range [...]string{"byte", "word", "dword", "qword"} {
		if strings.EqualFold(r.tok.text, size) {
			o.Size = 1 << i
		}
	}
	if o.Size > 0 {
		if r.advance(); strings.EqualFold(r.tok.text, "ptr") {
			r.advance()
		}
	} else if !r.is("[") {
		r.sum(o)
		return
	}
	o.Form = ast.Indirect
	r.expect("[")
	r.sum(o)
	r.expect("]")
}

// indexing = [name] ["," name ["," number]]
func (r *litmusReader) attOperand(o *ast.Operand) {
	if !r.is("(") {
		r.sum(o)
	}
	if len(o.Terms) == 1 && r.accept(":") {
		// The other segments start at 0.
		if segment := strings.ToLower(o.Terms[0].Text); segment != "%cs" && segment != "%ds" && segment != "%es" && segment != "%ss" {
			r.fail(o.Terms[0].Start, "the segment '"+segment+"' is not supported", "")
		}
		if o.Form, o.Terms = ast.Indirect, o.Terms[:0]; !r.is("(") {
			r.sum(o)
		}
	}
	if !r.accept("(") {
		return
	}
	if o.Form = ast.Indirect; !r.is(",") {
		r.sum(o)
	}
	if r.accept(",") {
		if r.term(o); r.accept(",") {
			o.Terms[len(o.Terms)-1].Factor = r.integer()
		}
	}
	r.expect(")")
}

// sum = (integer | term) {"+" (integer | term) | "-" number}
func (r *litmusReader) sum(o *ast.Operand) {
	for more := true; more; more = r.accept("+") || r.is("-") {
		switch {
		case r.tok.kind == word:
			r.term(o)
		case r.tok.kind == number || r.is("-"):
			o.Offset += r.integer()
		default:
			r.failExpecting("an operand", "")
		}
	}
}

// term = name ["*" number]
func (r *litmusReader) term(o *ast.Operand) {
	const most = 3 // a location, a base and an index
	name := r.word("a register")
	if len(o.Terms) == most {
		r.fail(name.pos, "this address has too many parts", "")
	}
	term := ast.Term{Name: ast.Name{Span: name.span(), Text: name.text}, Factor: 1}
	if r.accept("*") {
		term.Factor = r.integer()
	}
	o.Terms = append(o.Terms, term)
}
