package parser

import "github.com/dualtso/dualtso/ast"

// Token is a word, a number, a message or a symbol of a .tso file, with what its layout depends on.
type Token struct {
	ast.Span
	Text string
	// Operand is set for a name, a number or a message.
	Operand bool
	// StartsStatement is set on the first token of each statement and declaration, at every level.
	StartsStatement bool
	// InRange is set from the lower bound of a range to its upper bound.
	InRange bool
}

// Tokens parses a .tso source, and returns all its tokens and comments. Line breaks matter to the
// grammar only by ending statements, so the tokens other than ";" determine the tree.
func Tokens(source *ast.Source) (tokens []Token, comments []ast.Span, err error) {
	defer ast.Catch(&err)
	r := newTSOReader(source)
	r.next = func() token {
		if passed := r.tok; passed.kind != endOfFile {
			tokens = append(tokens, Token{
				Span: passed.span(), Text: passed.text, Operand: r.atName() || passed.kind == number || passed.kind == quoted,
				StartsStatement: passed.pos == r.statementStart, InRange: r.openRanges > 0,
			})
		}
		return r.scan()
	}
	comments = r.file().Comments
	return tokens, comments, nil
}
