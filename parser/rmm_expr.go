package parser

import "github.com/dualtso/dualtso/ast"

// loc = NAME | NAME "[" ("my" | NAT) "]" | "[" sum "]"
func (r *rmmReader) location() ast.Expr {
	start := r.tok.pos
	if r.accept("[") {
		index := r.sum()
		r.expect("]")
		return &ast.Pointer{Span: r.since(start), Index: index}
	}
	name := r.name("a shared variable")
	if !r.accept("[") {
		return name
	}
	owned := &ast.Owned{Name: name}
	if r.tok.kind == number {
		owned.Other = r.number()
	} else if !r.accept("my") {
		r.failExpecting("'my' or a number", "x[my] is the process's own x, and x[0] that of the first other process")
	}
	r.expect("]")
	owned.Span = r.since(start)
	return owned
}

// cond = conjunction {"||" conjunction}
//
// Round brackets may hold a condition or a number, so one grammar reads both and the compiler tells
// them apart by type.
func (r *rmmReader) cond() ast.Expr { return r.logical("||", r.conjunction) }

// conjunction = negation {"&&" negation}
func (r *rmmReader) conjunction() ast.Expr { return r.logical("&&", r.negation) }

// negation = "not" negation | "[" cond "]" | sum {comparison sum}
func (r *rmmReader) negation() ast.Expr {
	defer r.restore(r.descend())
	start := r.tok.pos
	switch {
	case r.accept("not"):
		x := r.negation()
		return &ast.Unary{Span: r.since(start), Op: "!", X: x}
	case r.accept("["):
		cond := r.cond()
		r.expect("]")
		return cond
	}
	return r.chain(func(op string) bool { return op == "=" || isComparison(op) }, r.sum)
}

// sum = unit {("+" | "-") unit}
func (r *rmmReader) sum() ast.Expr {
	return r.chain(func(op string) bool { return op == "+" || op == "-" }, r.unit)
}

// unit = REG | NAT | "true" | "false" | "-" unit | "(" cond ")"
func (r *rmmReader) unit() ast.Expr {
	t := r.tok
	switch {
	case t.kind == register:
		return r.takeName()
	case t.kind == number:
		return r.number()
	case r.accept("true"), r.accept("false"):
		return &ast.Bool{Span: t.span(), Value: t.text == "true"}
	case r.accept("-"):
		defer r.restore(r.descend())
		x := r.unit()
		return &ast.Unary{Span: r.since(t.pos), Op: "-", X: x}
	case r.accept("("):
		x := r.cond()
		r.expect(")")
		return x
	case r.is("me"), r.is("other"):
		r.fail(t.pos, t.String()+" is reserved and has no value", "write the number itself, or pass it to a macro")
	case r.atName():
		r.fail(t.pos, "an expression cannot mention the variable "+t.String(), "load it into a register first: read: $r := "+t.text)
	}
	r.failExpecting("a register or a number", "")
	return nil
}
