// Package format gives .tso text its canonical layout.
//
// It works on tokens and changes only the white space and the ";" between them, so it needs to know
// no statement and cannot drop one. It then reads its own output, and returns it only if that has
// the same tokens, statements and comments.
package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/parser"
)

// Source returns the formatted text of a .tso file, with the line ending of its first line. The file
// must parse, but need not compile. An error is an *ast.Error.
func Source(source *ast.Source) (string, error) {
	var pieces []piece
	err := scan(source, func(p piece) {
		if len(pieces) == cap(pieces) {
			pieces = slices.Grow(pieces, len(pieces)) // append alone would copy a long list five times over
		}
		pieces = append(pieces, p)
	})
	if err != nil {
		return "", err
	}
	setGaps(pieces)
	text, fits := render(arrange(pieces), lineEnding(source.Text))
	if !fits {
		return "", &ast.Error{Source: source, Message: fmt.Sprintf("once formatted, the text is larger than the limit of %d MiB", parser.MaxFileSize>>20)}
	}
	if text == source.Text {
		return text, nil
	}
	if !consistsOf(ast.NewSource(source.Name, text), pieces) {
		return "", &ast.Error{Source: source, Message: "internal error: formatting would change the program"}
	}
	return text, nil
}

// piece is a comment, or a token other than ";".
type piece struct {
	parser.Token
	breaks uint8 // line breaks before it, up to the two of a blank line
	gap    gap   // before it, unless it starts a line
}

// scan visits the pieces of source, without their gaps.
func scan(source *ast.Source, visit func(piece)) error {
	end, breaks, previous := ast.Pos(1), 0, ""
	return parser.Tokens(source, func(t parser.Token) {
		space := source.Text[end-1 : t.Start-1]
		breaks = max(breaks, strings.Count(space, "\n")+strings.Count(space, "\r")-strings.Count(space, "\r\n"))
		switch end = t.End; {
		case t.Text == ";":
			return
		case t.Comment:
			t.Text = trimLines(t.Text)
		default:
			// The "if" of an "else if" is a statement to the grammar, but not to a reader.
			t.StartsStatement, previous = t.StartsStatement && previous != "else", t.Text
		}
		visit(piece{Token: t, breaks: uint8(min(breaks, 2))})
		breaks = 0
	})
}

func consistsOf(source *ast.Source, pieces []piece) bool {
	same, seen := true, 0
	err := scan(source, func(p piece) {
		same = same && seen < len(pieces) && p.Text == pieces[seen].Text && p.StartsStatement == pieces[seen].StartsStatement
		seen++
	})
	return err == nil && same && seen == len(pieces)
}

// trimLines drops the blanks that end the lines of a comment, and leaves "\n" between them.
func trimLines(comment string) string {
	lines := strings.Split(comment, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t\r")
	}
	return strings.Join(lines, "\n")
}

func lineEnding(text string) string {
	switch first, _, found := strings.Cut(text, "\n"); {
	case found && strings.HasSuffix(first, "\r"):
		return "\r\n"
	case !found && strings.Contains(text, "\r"):
		return "\r"
	}
	return "\n"
}
