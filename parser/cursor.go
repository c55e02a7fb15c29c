package parser

import (
	"fmt"
	"strconv"

	"github.com/dualtso/dualtso/ast"
)

// cursor is what the readers of all formats share: one token of lookahead and the means to fail.
type cursor struct {
	*scanner
	next       func() token
	isReserved func(string) bool
	tok        token
	lastEnd    ast.Pos // of the token before tok
	writtenEnd ast.Pos // the same, as token.written has it
	depth      int
	passed     int // tokens
}

// advance returns the current token and moves past it.
func (c *cursor) advance() token {
	t := c.tok
	if c.passed++; c.passed > maxTokens {
		c.fail(t.pos, fmt.Sprintf("the file has more than %d tokens", maxTokens), "")
	}
	c.lastEnd, c.writtenEnd = t.span().End, t.written().End
	c.tok = c.next()
	return t
}

func (c *cursor) is(text string) bool { return c.tok.text == text }

func (c *cursor) accept(text string) bool {
	if !c.is(text) {
		return false
	}
	c.advance()
	return true
}

func (c *cursor) expect(text string) {
	if !c.accept(text) {
		c.failExpecting("'"+text+"'", "")
	}
}

func (c *cursor) failExpecting(what, hint string) {
	pos := c.tok.pos
	if c.tok.kind == endOfFile {
		pos = max(c.lastEnd, 1)
	}
	c.fail(pos, fmt.Sprintf("expected %s, found %s", what, c.tok), hint)
}

// closeBrace passes the "}" that matches the "{" at open.
func (c *cursor) closeBrace(open ast.Pos) {
	if c.tok.kind == endOfFile {
		c.fail(open, "this '{' is not closed", "add the matching '}'")
	}
	c.expect("}")
}

// since returns the span from start to the end of the last token passed.
func (c *cursor) since(start ast.Pos) ast.Span { return ast.Span{Start: start, End: c.lastEnd} }

// descend adds a level of nesting and returns the depth to restore afterwards.
func (c *cursor) descend() int {
	if c.depth == maxNesting {
		c.fail(c.tok.pos, fmt.Sprintf("nested more than %d levels deep", maxNesting), "split it into several statements")
	}
	c.depth++
	return c.depth - 1
}

func (c *cursor) restore(depth int) { c.depth = depth }

func (c *cursor) atName() bool { return c.tok.kind == word && !c.isReserved(c.tok.text) }

// name reads an identifier; what describes it for an error.
func (c *cursor) name(what string) *ast.Name {
	if !c.atName() {
		hint := ""
		if c.tok.kind == word {
			hint = c.tok.String() + " is a reserved word"
		}
		c.failExpecting(what, hint)
	}
	return c.takeName()
}

func (c *cursor) takeName() *ast.Name {
	t := c.advance()
	return &ast.Name{Span: t.span(), Text: t.text}
}

func (c *cursor) number() *ast.Number {
	if c.tok.kind != number {
		c.failExpecting("a number", "")
	}
	t := c.advance()
	value, err := strconv.ParseInt(t.text, 10, 64)
	if err != nil {
		c.fail(t.pos, "the number "+t.text+" is too large", "numbers must fit in 64 bits, with a sign")
	}
	return &ast.Number{Span: t.span(), Value: value}
}

// logical = operand {op operand}
func (c *cursor) logical(op string, operand func() ast.Expr) ast.Expr {
	start := c.tok.pos
	first := operand()
	if !c.is(op) {
		return first
	}
	operands := []ast.Expr{first}
	for c.accept(op) {
		operands = append(operands, operand())
	}
	return &ast.Logical{Span: c.since(start), All: op == "&&" || op == `/\`, Operands: operands}
}

// chain = operand {op operand}, grouped to the left, so that each operator deepens the tree.
func (c *cursor) chain(isOp func(string) bool, operand func() ast.Expr) ast.Expr {
	defer c.restore(c.depth)
	start := c.tok.pos
	x := operand()
	for isOp(c.tok.text) {
		c.descend()
		op := c.advance().text
		if op == "=" {
			op = "=="
		}
		y := operand()
		x = &ast.Binary{Span: c.since(start), Op: ast.Operator(op), X: x, Y: y}
	}
	return x
}

func isComparison(op string) bool {
	switch op {
	case "==", "!=", "<", "<=", ">", ">=":
		return true
	}
	return false
}
