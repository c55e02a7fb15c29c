package parser

import "github.com/dualtso/dualtso/ast"

func isSum(op string) bool     { return op == "+" || op == "-" || op == "|" || op == "^" }
func isProduct(op string) bool { return op == "*" || op == "/" || op == "%" || op == "&" }

// The binary operators, loosest first. No statement starts with one, so an expression may break
// its line on either side of an operator.
func (r *tsoReader) expr() ast.Expr        { return r.logical("||", r.conjunction) }
func (r *tsoReader) conjunction() ast.Expr { return r.logical("&&", r.comparison) }
func (r *tsoReader) comparison() ast.Expr  { return r.chain(isComparison, r.sum) }
func (r *tsoReader) sum() ast.Expr         { return r.chain(isSum, r.product) }
func (r *tsoReader) product() ast.Expr     { return r.chain(isProduct, r.unary) }

// unary = ("!" | "-") unary | ("forall" | "exists") binding ":" expr | postfix
func (r *tsoReader) unary() ast.Expr {
	defer r.restore(r.descend())
	t := r.tok
	switch {
	case r.accept("!"), r.accept("-"):
		x := r.unary()
		return &ast.Unary{Span: r.since(t.pos), Op: ast.Operator(t.text), X: x}
	case r.accept("forall"), r.accept("exists"):
		binding := r.binding(r.name("the name of an index"))
		r.expect(":")
		body := r.expr()
		return &ast.Quantifier{Span: r.since(t.pos), All: t.text == "forall", Binding: binding, Body: body}
	}
	return r.postfix()
}

// postfix = primary {"[" expr "]" | "@" NAME | "." NAME}
func (r *tsoReader) postfix() ast.Expr {
	defer r.restore(r.depth)
	start := r.tok.pos
	for x := r.primary(); ; r.descend() {
		switch {
		case r.accept("["):
			index := r.expr()
			r.expect("]")
			x = &ast.Index{Span: r.since(start), X: x, Index: index}
		case r.accept("@"):
			label := r.name("a label")
			x = &ast.At{Span: r.since(start), Process: x, Label: label}
		case r.accept("."):
			name := r.name("the name of a local variable")
			x = &ast.Local{Span: r.since(start), Process: x, Name: name}
		default:
			return x
		}
	}
}

// primary = NUMBER | "true" | "false" | "any" | "(" expr ")" | NAME ["(" [expr {"," expr}] ")"]
func (r *tsoReader) primary() ast.Expr {
	t := r.tok
	switch {
	case t.kind == number:
		return r.number()
	case r.accept("true"), r.accept("false"):
		return &ast.Bool{Span: t.span(), Value: t.text == "true"}
	case r.accept("any"):
		return &ast.Any{Span: t.span()}
	case r.accept("("):
		x := r.expr()
		if r.is(",") {
			r.failExpecting("')'", `the message of an assertion goes outside the brackets: assert c, "message"`)
		}
		if !r.accept(")") {
			r.failExpecting("')'", r.operatorHint())
		}
		return x
	}
	if t.kind == symbol {
		r.failExpecting("an expression", r.operandHint())
	}
	name := r.name("an expression")
	if !r.accept("(") {
		return name
	}
	call := &ast.Call{Name: name}
	r.commaList(")", func() { call.Args = append(call.Args, r.expr()) })
	call.Span = r.since(t.pos)
	return call
}
