package parser

import (
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// atQuestion reports whether the code has ended.
func (r *litmusReader) atQuestion() bool {
	switch r.tok.text {
	case "", "locations", "filter", "exists", "forall", "final", "~", "not", "<<":
		return true
	}
	return false
}

// questions = {"locations" "[" {location ["*"] ";"} "]" | "filter" condition} [claim]
func (r *litmusReader) questions() {
	for {
		switch {
		case r.accept("locations"):
			r.expect("[")
			for !r.accept("]") {
				r.test.Locations = append(r.test.Locations, r.location())
				if r.accept("*"); !r.is("]") {
					r.expect(";")
				}
			}
		case r.test.Filter == nil && r.accept("filter"):
			r.test.Filter = r.condition()
		case r.test.Claim == nil && r.tok.kind != endOfFile && !r.is("<<"):
			r.test.Claim = r.claim()
		default:
			r.trailer()
			return
		}
		r.accept(";")
	}
}

// claim = ("exists" | "final" | ("~" | "not") "exists" | "forall") condition
func (r *litmusReader) claim() *ast.Claim {
	start := r.tok.pos
	claim := &ast.Claim{}
	switch {
	case r.accept("exists") || r.accept("final"):
		claim.Mode = ast.Exists
	case r.accept("~") || r.accept("not"):
		claim.Mode = ast.NotExists
		r.expect("exists")
	case !r.accept("forall"):
		r.failExpecting("'exists', '~exists' or 'forall'", "")
	}
	claim.Cond = r.condition()
	claim.Span = r.since(start)
	return claim
}

// trailer passes what other tools keep at the end: expected results after "with", and text
// between "<<" and ">>".
func (r *litmusReader) trailer() {
	for r.is("<<") {
		length := strings.Index(r.source.Text[r.offset:], ">>")
		if length < 0 {
			r.fail(r.tok.pos, "this '<<' is not closed", "end it with >>")
		}
		r.offset += length + 2
		r.advance()
	}
	if r.tok.kind != endOfFile && !r.is("with") {
		r.failExpecting("the end of the test", "")
	}
}

// condition = conjunction {"\/" conjunction}
// conjunction = implication {"/\" implication}
func (r *litmusReader) condition() ast.Expr {
	return r.logical(`\/`, func() ast.Expr { return r.logical(`/\`, r.implication) })
}

// implication = atom ["=>" implication]
//
// It binds more tightly than "/\", as it does in herd7.
func (r *litmusReader) implication() ast.Expr {
	defer r.restore(r.descend())
	start := r.tok.pos
	x := r.atom()
	if !r.accept("=>") {
		return x
	}
	y := r.implication()
	return &ast.Binary{Span: r.since(start), Op: "=>", X: x, Y: y}
}

// atom = ("~" | "not") atom | "(" condition ")" | "true" | "false" | comparison
func (r *litmusReader) atom() ast.Expr {
	start := r.tok.pos
	switch {
	case r.accept("~") || r.accept("not"):
		defer r.restore(r.descend())
		x := r.atom()
		return &ast.Unary{Span: r.since(start), Op: "!", X: x}
	case r.accept("("):
		x := r.condition()
		r.expect(")")
		return x
	case r.is("true") || r.is("false"):
		t := r.advance()
		return &ast.Bool{Span: t.span(), Value: t.text == "true"}
	}
	return r.comparison()
}

// comparison = location ("=" | "==" | "!=" | "<>") (value | "[" name "]" | thread ":" name)
func (r *litmusReader) comparison() ast.Expr {
	x := r.location()
	differs := r.accept("!=") || r.accept("<>")
	if !differs && !r.accept("==") {
		r.expect("=")
	}
	y := r.compared()
	equal := &ast.Binary{Span: r.since(x.Start), Op: "==", X: x, Y: y}
	if differs {
		return &ast.Unary{Span: equal.Span, Op: "!", X: equal}
	}
	return equal
}

func (r *litmusReader) compared() ast.Expr {
	rest := r.source.Text[r.offset:]
	if r.is("[") || strings.HasPrefix(strings.TrimLeft(rest, " \t"), ":") {
		return r.location()
	}
	return r.value()
}
