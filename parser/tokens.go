package parser

import "github.com/dualtso/dualtso/ast"

// Token is a word, a number, a message, a symbol or a comment of a .tso file, with what its layout depends on.
type Token struct {
	ast.Span
	Text    string
	Comment bool
	// Operand is set for a name, a number or a message.
	Operand bool
	// StartsStatement is set on the first token of each statement and declaration, at every level.
	StartsStatement bool
	// InRange is set from the lower bound of a range to its upper bound.
	InRange bool
}

// Tokens parses a .tso source, and passes its tokens and comments to visit, in order. Line breaks
// matter to the grammar only by ending statements, so the tokens other than ";" determine the tree.
func Tokens(source *ast.Source, visit func(Token)) (err error) {
	defer ast.Catch(&err)
	r := newTSOReader(source)
	r.next = func() token {
		if passed := r.tok; passed.kind != endOfFile {
			visit(Token{
				Span: passed.span(), Text: passed.text, Operand: r.atName() || passed.kind == number || passed.kind == quoted,
				StartsStatement: passed.pos == r.statementStart, InRange: r.openRanges > 0,
			})
		}
		r.comments = r.comments[:0]
		next := r.scan()
		for _, span := range r.comments {
			visit(Token{Span: span, Text: source.Text[span.Start-1 : span.End-1], Comment: true})
		}
		return next
	}
	r.file()
	return nil
}
