package parser

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dualtso/dualtso/ast"
)

type kind uint8

const (
	endOfFile kind = iota
	word           // a name or a reserved word
	register
	number
	quoted
	symbol
)

// token is a piece of the source. Its text alone tells reserved words and symbols apart from
// everything else, since a quoted token keeps its quotes.
type token struct {
	text       string
	pos        ast.Pos
	kind       kind
	startsLine bool
	// parameter has the Start of a macro's parameter if the token opens the argument that was pasted
	// for it, and its End if the token closes that argument.
	parameter ast.Span
}

// written is the text that an edit must treat as t.
func (t token) written() ast.Span {
	return ast.Span{Start: cmp.Or(t.parameter.Start, t.pos), End: cmp.Or(t.parameter.End, t.span().End)}
}

func (t token) span() ast.Span { return ast.Span{Start: t.pos, End: t.pos + ast.Pos(len(t.text))} }

func (t token) String() string {
	if t.kind == endOfFile {
		return "the end of the file"
	}
	return "'" + t.text + "'"
}

// scanner splits a source into tokens, on demand.
type scanner struct {
	source   *ast.Source
	isPair   func(string) bool // whether two characters form one symbol
	offset   int
	comments []ast.Span
}

func (s *scanner) fail(pos ast.Pos, message, hint string) {
	panic(&ast.Error{Source: s.source, Pos: pos, Message: message, Hint: hint})
}

func (s *scanner) scan() token {
	startsLine := s.skipLayout()
	rest := s.source.Text[s.offset:]
	t := token{pos: ast.Pos(s.offset + 1), startsLine: startsLine}
	if rest == "" {
		return t
	}
	length := 1
	switch c := rest[0]; {
	case isDigit(c):
		t.kind, length = number, runLength(rest, isDigit)
	case isWordByte(c):
		t.kind, length = word, runLength(rest, isWordByte)
	case c == '$' && len(rest) > 1 && isWordByte(rest[1]):
		t.kind, length = register, 1+runLength(rest[1:], isWordByte)
	case c == '"':
		t.kind, length = quoted, s.quotedLength(rest, t.pos)
	case c < ' ' || c > '~':
		s.failOnCharacter(rest, t.pos)
	case len(rest) > 1 && rest[1] != ' ' && s.isPair(rest[:2]):
		t.kind, length = symbol, 2
	default:
		t.kind = symbol
	}
	if length > maxNameLength && t.kind != quoted {
		s.failOnLength(t.pos)
	}
	t.text = rest[:length]
	s.offset += length
	return t
}

func (s *scanner) failOnLength(pos ast.Pos) {
	s.fail(pos, fmt.Sprintf("this word has more than %d characters", maxNameLength), "")
}

func (s *scanner) failOnCharacter(rest string, pos ast.Pos) {
	r, size := utf8.DecodeRuneInString(rest)
	if r == 0 || r == utf8.RuneError && size == 1 {
		s.fail(pos, fmt.Sprintf("unexpected byte 0x%02x", rest[0]), "save the file as UTF-8")
	}
	s.fail(pos, fmt.Sprintf("unexpected character %q", r), "outside comments and messages, use only ASCII")
}

func (s *scanner) quotedLength(rest string, pos ast.Pos) int {
	for i := 1; i < len(rest) && rest[i] != '\n' && rest[i] != '\r'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	s.fail(pos, "this message is not closed", `end it with " on the same line`)
	return 0
}

// skipLayout passes white space and comments, and reports whether they held a line break.
func (s *scanner) skipLayout() (lineBreak bool) {
	text := s.source.Text
	for s.offset < len(text) {
		switch text[s.offset] {
		case '\n', '\r':
			lineBreak = true
			s.offset++
		case ' ', '\t', '\f', '\v':
			s.offset++
		case '/':
			comment := s.comment()
			if comment == "" {
				return lineBreak
			}
			lineBreak = lineBreak || strings.ContainsAny(comment, "\r\n")
			s.comments = append(s.comments, token{text: comment, pos: ast.Pos(s.offset + 1)}.span())
			s.offset += len(comment)
		default:
			return lineBreak
		}
	}
	return lineBreak
}

// comment returns the comment that starts at the offset, if there is one.
func (s *scanner) comment() string {
	rest := s.source.Text[s.offset:]
	switch {
	case strings.HasPrefix(rest, "//"):
		// A lone carriage return ends it too, or the code that an editor shows below it would vanish.
		return rest[:runLength(rest, func(c byte) bool { return c != '\n' && c != '\r' })]
	case strings.HasPrefix(rest, "/*"):
		inside := strings.Index(rest[2:], "*/")
		if inside < 0 {
			s.fail(ast.Pos(s.offset+1), "this comment is not closed", "end it with */")
		}
		return rest[:inside+4]
	}
	return ""
}

func runLength(text string, belongs func(byte) bool) int {
	n := 0
	for n < len(text) && belongs(text[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) }
