package parser

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/ast"
)

// Class says what a Lexeme is to a reader.
type Class uint8

const (
	Plain Class = iota
	Keyword
	Literal
	Comment
)

// Lexeme is a token or a comment.
type Lexeme struct {
	ast.Span
	Class Class
}

// Lexemes splits a .tso or .rmm source for display, in order. It expands no macros, and stops
// without complaint where the text cannot be split. A litmus test has none.
func Lexemes(source *ast.Source, format Format) []Lexeme {
	s, isReserved := &scanner{source: source, isPair: isTSOPair}, IsTSOReserved
	switch format {
	case RMM:
		s.isPair, isReserved = isRMMPair, isRMMReserved
	case Litmus:
		return nil
	}
	lexemes, _ := s.classify(isReserved)
	for _, span := range s.comments {
		lexemes = append(lexemes, Lexeme{span, Comment})
	}
	slices.SortFunc(lexemes, func(a, b Lexeme) int { return cmp.Compare(a.Start, b.Start) })
	return lexemes
}

// classify returns the tokens before the first mistake.
func (s *scanner) classify(isReserved func(string) bool) (tokens []Lexeme, err error) {
	defer ast.Catch(&err)
	for t := s.scan(); t.kind != endOfFile; t = s.scan() {
		class := Plain
		switch {
		case t.kind == number, t.kind == quoted, t.text == "true", t.text == "false":
			class = Literal
		case isReserved(t.text):
			class = Keyword
		}
		tokens = append(tokens, Lexeme{t.span(), class})
	}
	return tokens, nil
}
