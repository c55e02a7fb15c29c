package convert

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/parser"
)

// endOfFile is the anchor of the comments that nothing follows.
const endOfFile = ast.Pos(math.MaxInt32)

// writer collects lines and places the comments of the source among them. It leaves their
// indentation to the formatter.
type writer struct {
	source *ast.Source
	lines  []line
	size   int
	// above and beside hold the comments for each anchor, as lines. A comment in a macro is written
	// only for the first call.
	above, beside map[ast.Pos][]string
	pending       []string // to go beside the next line
}

type line struct {
	text string
	kind lineKind
}

type lineKind uint8

const (
	alone  lineKind = iota // it cannot share a line with others
	simple                 // one statement
	brace
)

func (w *writer) checkSize(more int) {
	if w.size+more > parser.MaxFileSize {
		panic(&ast.Error{Source: w.source, Message: fmt.Sprintf("as .tso, it is larger than the limit of %d MiB", parser.MaxFileSize>>20)})
	}
}

func (w *writer) add(text string, kind lineKind) {
	if w.pending != nil {
		text, kind, w.pending = text+" // "+strings.Join(w.pending, "; "), alone, nil
	}
	w.checkSize(len(text))
	w.lines, w.size = append(w.lines, line{text, kind}), w.size+len(text)+1
}

func (w *writer) statementLine(text string) { w.add(text, simple) }
func (w *writer) labelLine(name string)     { w.add(name+":", alone) }
func (w *writer) blank()                    { w.add("", alone) }
func (w *writer) reopen(head string)        { w.add("} "+head+" {", brace) }
func (w *writer) close()                    { w.add("}", brace) }

// open starts a block and returns the number of its line.
func (w *writer) open(head string) int {
	w.add(head+" {", brace)
	return len(w.lines) - 1
}

// joinIfShort puts the lines from start on into one, if they hold so few statements.
func (w *writer) joinIfShort(start, statements int) {
	lines := w.lines[start:]
	if len(lines) > 2*statements+1 {
		return
	}
	var b strings.Builder
	for i, l := range lines {
		if l.kind == simple {
			statements--
		}
		switch {
		case l.kind == alone || statements < 0:
			return
		case i > 0 && l.kind == simple && lines[i-1].kind == simple:
			b.WriteString("; ")
		case i > 0:
			b.WriteString(" ")
		}
		b.WriteString(l.text)
	}
	w.lines = append(w.lines[:start], line{b.String(), alone})
}

func (w *writer) text() string {
	var b strings.Builder
	for _, l := range w.lines {
		b.WriteString(l.text + "\n")
	}
	return b.String()
}

// attachComments gives a comment that ends the line of an anchor to that one, and any other to the
// next anchor.
func (w *writer) attachComments(comments []ast.Span, anchors []ast.Pos) {
	w.above, w.beside = map[ast.Pos][]string{}, map[ast.Pos][]string{}
	slices.Sort(anchors)
	anchors = append(anchors, endOfFile)
	for _, comment := range comments {
		lines, number := commentLines(w.source.Text[comment.Start-1:comment.End-1]), w.source.Line(comment.Start)
		onItsLine := func(i int) bool { return i >= 0 && anchors[i] != endOfFile && w.source.Line(anchors[i]) == number }
		if next, _ := slices.BinarySearch(anchors, comment.Start); !onItsLine(next-1) || onItsLine(next) {
			w.above[anchors[next]] = append(w.above[anchors[next]], lines...)
		} else if previous := anchors[next-1]; len(lines) == 1 {
			w.beside[previous] = append(w.beside[previous], lines[0])
		} else {
			w.above[previous] = append(w.above[previous], lines...)
		}
	}
}

// commentLines returns the words of a comment without its frame. No line holds a line break, which
// would turn the rest of it into code.
func commentLines(comment string) []string {
	body := comment[2:]
	if comment[1] == '*' {
		body = strings.Trim(strings.TrimSuffix(body, "*/"), "*")
	}
	lines := strings.Split(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(body), "\r\n", "\n"), "\r", "\n"), "\n")
	for i, l := range lines {
		if l = strings.TrimSpace(l); l == "*" {
			l = ""
		}
		lines[i] = strings.TrimPrefix(l, "* ")
	}
	return lines
}

// commentsAbove writes the comments above an anchor.
func (w *writer) commentsAbove(anchor ast.Pos) {
	for _, text := range w.above[anchor] {
		w.lines = append(w.lines, line{"// " + text, alone})
	}
	delete(w.above, anchor)
}

// commentsAt also keeps the comments beside the anchor for the next line.
func (w *writer) commentsAt(anchor ast.Pos) {
	w.commentsAbove(anchor)
	w.pending = append(w.pending, w.beside[anchor]...)
	delete(w.beside, anchor)
}

// remark puts a comment beside the next line.
func (w *writer) remark(text string) { w.pending = append(w.pending, text) }
