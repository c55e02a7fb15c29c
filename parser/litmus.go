package parser

import (
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// litmusReader reads the format of the herd and diy tools.
type litmusReader struct {
	cursor
	test *ast.Litmus
	// Operands and terms are cut from these, because a suite has thousands of tiny files.
	operands []ast.Operand
	terms    []ast.Term
}

// file = header initial code {locations | filter} [claim]
func readLitmus(source *ast.Source) *ast.File {
	r := &litmusReader{test: &ast.Litmus{}}
	r.cursor = cursor{scanner: &scanner{source: source, isPair: isLitmusPair}, next: r.token, isReserved: func(string) bool { return false }}
	r.header()
	r.advance()
	r.initialState()
	r.code()
	r.questions()
	return &ast.File{Source: source, Litmus: r.test, Comments: r.comments}
}

func isLitmusPair(text string) bool {
	switch text {
	case "(*", `/\`, `\/`, "=>", "==", "!=", "<>", "<<":
		return true
	}
	return false
}

// token adds what the scanner does not know: nested comments, hexadecimal numbers, names that start
// with "%" or ".", and "$" as a symbol of its own.
func (r *litmusReader) token() token {
	t := r.scan()
	for t.text == "(*" {
		r.skipComment(int(t.pos) - 1)
		t = r.scan()
	}
	start, text := int(t.pos)-1, r.source.Text
	switch {
	case t.kind == register:
		t.kind, r.offset = symbol, start+1
	case t.kind == number:
		r.offset += runLength(text[r.offset:], isWordByte)
	case t.kind == word || t.text == "%" || t.text == ".":
		r.offset += runLength(text[r.offset:], func(c byte) bool { return isWordByte(c) || c == '.' })
		if r.offset > start+1 {
			t.kind = word
		}
	}
	if t.text = text[start:r.offset]; len(t.text) > maxNameLength && t.kind != quoted {
		r.failOnLength(t.pos)
	}
	return t
}

// skipComment passes the comment that opens at the given offset.
func (r *litmusReader) skipComment(start int) {
	text := r.source.Text
	for i, depth := start, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "(*":
			i, depth = i+1, depth+1
		case "*)":
			if i, depth = i+1, depth-1; depth == 0 {
				r.offset = i + 1
				r.comments = append(r.comments, ast.Span{Start: ast.Pos(start + 1), End: ast.Pos(i + 2)})
				return
			}
		}
	}
	r.fail(ast.Pos(start+1), "this comment is not closed", "end it with *)")
}

// header = architecture name, and free text up to the initial state
func (r *litmusReader) header() {
	architecture := r.token()
	r.test.Wide = strings.EqualFold(architecture.text, "X86_64")
	if architecture.kind != word {
		r.fail(1, "expected an architecture and a test name, found "+architecture.String(), "start with a line such as: X86_64 SB")
	} else if !r.test.Wide && !strings.EqualFold(architecture.text, "X86") {
		r.fail(architecture.pos, "the architecture "+architecture.String()+" is not supported", "dualtso reads X86 and X86_64 tests")
	}
	text := r.source.Text
	r.offset += runLength(text[r.offset:], func(c byte) bool { return c == ' ' || c == '\t' })
	name := text[r.offset:][:runLength(text[r.offset:], func(c byte) bool { return c > ' ' && c != '{' })]
	if name == "" || strings.HasPrefix(name, "//") || strings.HasPrefix(name, "(*") {
		r.fail(architecture.pos, "the test has no name", "put it after the architecture")
	}
	r.test.Name = strings.TrimSuffix(name, ".litmus")
	for r.offset += len(name); r.offset < len(text) && text[r.offset] != '{'; {
		rest := text[r.offset:]
		key := runLength(rest, isWordByte)
		switch {
		case strings.HasPrefix(rest, "(*"):
			r.skipComment(r.offset)
		case key > 0 && strings.HasPrefix(rest[key:], "="), strings.HasPrefix(rest, "//"):
			r.offset += runLength(rest, func(c byte) bool { return c != '\n' && c != '\r' })
		case rest[0] == '"':
			r.offset += min(2+runLength(rest[1:], func(c byte) bool { return c != '"' && c != '\n' && c != '\r' }), len(rest))
		default:
			r.offset += max(key, 1)
		}
	}
	if r.offset == len(text) {
		r.fail(architecture.pos, "the test has no initial state", "put it before the code; an empty one is { }")
	}
}

// initial = "{" {[[type ["*"]] location ["=" value]] ";"} "}" [";"], where the last ";" inside is optional
func (r *litmusReader) initialState() {
	open := r.advance().pos
	r.test.Initial = make([]ast.Initial, 0, 8)
	for !r.is("}") && r.tok.kind != endOfFile {
		if r.accept(";") {
			continue
		}
		r.test.Initial = append(r.test.Initial, r.initial())
		if !r.is("}") && r.tok.kind != endOfFile {
			r.expect(";")
		}
	}
	r.closeBrace(open)
	r.accept(";")
}

func (r *litmusReader) initial() (item ast.Initial) {
	first := r.advanceInLocation()
	if first.kind == word && (r.tok.kind == word || r.tok.kind == number || r.is("*")) {
		item.Type = &ast.Name{Span: first.span(), Text: first.text}
		for r.accept("*") {
			item.Pointer = true
		}
		first = r.advanceInLocation()
	}
	item.Location = r.locationFrom(first)
	if r.accept("=") {
		item.Value = r.value()
	}
	return item
}

// advanceInLocation passes the first token of a location.
func (r *litmusReader) advanceInLocation() token {
	if r.tok.kind != word && r.tok.kind != number && !r.is("[") {
		r.failExpecting("a location, such as x or 0:rax", "")
	}
	return r.advance()
}

func (r *litmusReader) location() *ast.Location {
	location := r.locationFrom(r.advanceInLocation())
	return &location
}

// location = (number | "P" number) ":" name | name ["[" number "]"] | "[" name "]"
func (r *litmusReader) locationFrom(first token) ast.Location {
	location := ast.Location{Thread: ast.NoThread, Name: first.text}
	switch {
	case first.text == "[":
		location.Name = r.word("a location").text
		r.expect("]")
	case first.kind == number || r.is(":"):
		thread, err := strconv.ParseUint(strings.TrimPrefix(first.text, "P"), 10, 16)
		if err != nil {
			r.fail(first.pos, "expected a thread number, found "+first.String(), "")
		}
		r.expect(":")
		location.Thread, location.Name = int(thread), r.word("a register").text
	case r.accept("["):
		location.Index = r.literal()
		r.expect("]")
	}
	location.Span = r.since(first.pos)
	return location
}

func (r *litmusReader) word(what string) token {
	if r.tok.kind != word {
		r.failExpecting(what, "")
	}
	return r.advance()
}

// value = scalar | "{" scalar {"," scalar} "}"
func (r *litmusReader) value() ast.Expr {
	start := r.tok.pos
	if !r.accept("{") {
		return r.scalar()
	}
	elements := []ast.Expr{r.scalar()}
	for r.accept(",") {
		elements = append(elements, r.scalar())
	}
	r.closeBrace(start)
	return &ast.List{Span: r.since(start), Elements: elements}
}

// scalar = integer | ["&"] name ["+" integer]
func (r *litmusReader) scalar() ast.Expr {
	start := r.tok.pos
	if r.accept("&") || r.tok.kind == word {
		return r.addressFrom(start, r.word("a location"))
	}
	return r.literal()
}

func (r *litmusReader) addressFrom(start ast.Pos, name token) *ast.Address {
	address := &ast.Address{Name: name.text}
	if r.accept("+") {
		address.Offset = r.integer()
	}
	address.Span = r.since(start)
	return address
}

func (r *litmusReader) literal() *ast.Number {
	start := r.tok.pos
	value := r.integer()
	return &ast.Number{Span: r.since(start), Value: value}
}

// integer = ["-"] (decimal | "0x" hexadecimal), taken modulo 2^64
func (r *litmusReader) integer() int64 {
	negative := r.accept("-")
	if r.tok.kind != number {
		r.failExpecting("a number", "")
	}
	t := r.advance()
	digits, base := t.text, 10
	if len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		digits, base = digits[2:], 16
	}
	magnitude, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		r.fail(t.pos, t.String()+" is not a number of at most 64 bits", "")
	}
	if negative {
		magnitude = -magnitude
	}
	return int64(magnitude)
}
