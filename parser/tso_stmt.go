package parser

import (
	"cmp"
	"strconv"

	"github.com/dualtso/dualtso/ast"
)

// block = "{" {statement | ";"} "}"
func (r *tsoReader) block() *ast.Block {
	start := r.tok.pos
	if !r.accept("{") {
		r.failExpecting("'{'", cmp.Or(r.operatorHint(), "a body always stands in braces, as in: if c { x = 1 }"))
	}
	block := &ast.Block{}
	for !r.is("}") && r.tok.kind != endOfFile {
		if !r.accept(";") {
			block.Stmts = append(block.Stmts, r.statement())
			r.endStatement()
		}
	}
	r.closeBrace(start)
	block.Span = r.since(start)
	return block
}

func (r *tsoReader) statement() ast.Stmt {
	defer r.restore(r.descend())
	r.statementStart = r.tok.pos
	switch r.tok.text {
	case "{":
		return r.block()
	case "const":
		return r.constant()
	case "var":
		return r.variables()
	case "skip":
		return &ast.Skip{Span: r.advance().span()}
	case "break":
		return &ast.Break{Span: r.advance().span()}
	case "continue":
		return &ast.Continue{Span: r.advance().span()}
	case "fence", "sfence", "goto", "return", "await", "assume", "assert":
		return r.simple()
	case "if", "while", "loop", "for", "either", "atomic":
		return r.compound()
	case "shared", "proc", "process", "never", "final":
		r.fail(r.tok.pos, r.tok.String()+" cannot stand inside a block", "move it to the top level, or add a missing '}' above")
	}
	if !r.atName() {
		r.failExpecting("a statement", statementHint(r.tok.text))
	}
	return r.startingWithName()
}

func (r *tsoReader) simple() ast.Stmt {
	keyword := r.advance()
	start := keyword.pos
	switch keyword.text {
	case "fence", "sfence":
		if r.accept("(") {
			r.expect(")")
		}
		return &ast.Fence{Span: r.since(start), Word: keyword.text, StoresOnly: keyword.text == "sfence"}
	case "goto":
		label := r.name("a label")
		return &ast.Goto{Span: r.since(start), Label: label}
	case "return":
		var value ast.Expr
		if !r.atStatementEnd() {
			value = r.expr()
		}
		return &ast.Return{Span: r.since(start), Value: value}
	}
	cond := r.expr()
	switch keyword.text {
	case "await":
		return &ast.Await{Span: r.since(start), Cond: cond}
	case "assume":
		return &ast.Assume{Span: r.since(start), Cond: cond}
	}
	message := ""
	if r.accept(",") {
		message = r.message()
	}
	return &ast.Assert{Span: r.since(start), Cond: cond, Message: message}
}

func (r *tsoReader) message() string {
	if r.tok.kind != quoted {
		r.failExpecting("a message in double quotes", "")
	}
	t := r.advance()
	message, err := strconv.Unquote(t.text)
	if err != nil {
		r.fail(t.pos, "this message has an unknown escape", `write \\ for a backslash`)
	}
	return message
}

func (r *tsoReader) compound() ast.Stmt {
	keyword := r.advance()
	start := keyword.pos
	switch keyword.text {
	case "if":
		stmt := &ast.If{Cond: r.expr(), Then: r.block()}
		if r.accept("else") {
			if r.is("if") {
				stmt.Else = r.statement()
			} else {
				stmt.Else = r.block()
			}
		}
		stmt.Span = r.since(start)
		return stmt
	case "while":
		cond, body := r.expr(), r.block()
		return &ast.While{Span: r.since(start), Cond: cond, Body: body}
	case "loop":
		body := r.block()
		return &ast.While{Span: r.since(start), Body: body}
	case "for":
		if r.is("(") {
			r.failExpecting("the name of a counter", "write for i in 0..N-1 { }; both ends are included")
		}
		binding, body := r.binding(r.name("the name of a counter")), r.block()
		return &ast.For{Span: r.since(start), Binding: binding, Body: body}
	case "atomic":
		body := r.block()
		return &ast.Atomic{Span: r.since(start), Body: body}
	}
	branches := []*ast.Block{r.block()}
	for r.accept("or") {
		branches = append(branches, r.block())
	}
	return &ast.Either{Span: r.since(start), Branches: branches}
}

// startingWithName = NAME ":" [statement] | "snapshot" block | call | postfix (("=" | op "=") expr | "++" | "--")
func (r *tsoReader) startingWithName() ast.Stmt {
	start, first := r.tok.pos, r.tok.text
	target := r.postfix()
	if call, ok := target.(*ast.Call); ok {
		return call
	}
	if word, ok := target.(*ast.Name); ok && word.Text == "helping" && r.atName() && !r.atStatementEnd() {
		call, ok := r.postfix().(*ast.Call)
		if !ok || call.Name.Text != "cas" {
			r.fail(start, "'helping' marks only a cas", "write helping cas(x, old, new)")
		}
		call.Helping = true
		return call
	}
	if label, ok := target.(*ast.Name); ok && r.accept(":") {
		return r.labeled(label)
	}
	if name, ok := target.(*ast.Name); ok && name.Text == "snapshot" && r.is("{") {
		body := r.block()
		return &ast.Atomic{Span: r.since(start), Body: body, Snapshot: true}
	}
	assign := &ast.Assign{Target: target}
	switch op := r.tok; {
	case r.accept("="):
		assign.Value = r.expr()
	case r.accept("++"), r.accept("--"):
		assign.Op, assign.Value = ast.Operator(op.text[:1]), &ast.Number{Span: op.span(), Value: 1}
	case isCompoundAssignment(op.text):
		r.advance()
		assign.Op, assign.Value = ast.Operator(op.text[:1]), r.expr()
	case r.is(":="), r.is("=="):
		r.failExpecting("'='", "assign with '='")
	default:
		r.fail(start, "this is not a statement", cmp.Or(statementHint(first),
			"assign with x = 1, call with f(), label with name:, or use a keyword such as fence or await"))
	}
	assign.Span = r.since(start)
	return assign
}

func (r *tsoReader) labeled(label *ast.Name) *ast.Labeled {
	stmt := &ast.Labeled{Label: label}
	for r.is(";") {
		r.advance()
	}
	if !r.is("}") {
		stmt.Stmt = r.statement()
	}
	stmt.Span = r.since(label.Start)
	return stmt
}
