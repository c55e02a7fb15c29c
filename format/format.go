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
	pieces, err := split(source)
	if err != nil {
		return "", err
	}
	text, fits := render(arrange(pieces), lineEnding(source.Text))
	if !fits {
		return "", &ast.Error{Source: source, Message: fmt.Sprintf("once formatted, the text is larger than the limit of %d MiB", parser.MaxFileSize>>20)}
	}
	if text == source.Text {
		return text, nil
	}
	again, err := split(ast.NewSource(source.Name, text))
	if err != nil || !slices.EqualFunc(pieces, again, func(a, b piece) bool { return a.Text == b.Text && a.StartsStatement == b.StartsStatement }) {
		return "", &ast.Error{Source: source, Message: "internal error: formatting would change the program"}
	}
	return text, nil
}

// piece is a comment, or a token other than ";".
type piece struct {
	parser.Token
	comment bool
	breaks  int    // line breaks before it
	gap     string // what sets it off from the piece before it, if they share a line
}

func split(source *ast.Source) ([]piece, error) {
	tokens, comments, err := parser.Tokens(source)
	if err != nil {
		return nil, err
	}
	pieces := make([]piece, 0, len(tokens)+len(comments))
	end, breaks := ast.Pos(1), 0
	for len(tokens)+len(comments) > 0 {
		var p piece
		if len(tokens) == 0 || len(comments) > 0 && comments[0].Start < tokens[0].Start {
			p.Span, p.comment, comments = comments[0], true, comments[1:]
			p.Text = trimLines(source.Text[p.Start-1 : p.End-1])
		} else {
			p.Token, tokens = tokens[0], tokens[1:]
		}
		space := source.Text[end-1 : p.Start-1]
		breaks = max(breaks, strings.Count(space, "\n")+strings.Count(space, "\r")-strings.Count(space, "\r\n"))
		if end = p.End; p.Text != ";" {
			p.breaks, breaks = breaks, 0
			pieces = append(pieces, p)
		}
	}
	setGaps(pieces)
	return pieces, nil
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
