package format

import (
	"strings"

	"github.com/dualtso/dualtso/parser"
)

const (
	indentation = "    "
	// lineWidth is the most that a statement may take and still keep its blocks on its line.
	lineWidth = 100
)

// line is a run of pieces.
type line struct {
	pieces      []piece
	indent      int
	blankBefore bool
	hasCode     bool
}

// arranger deals pieces into lines.
type arranger struct {
	pieces   []piece
	lines    []line
	depth    int // of blocks
	brackets int
	// declaration is the first line of the current top-level declaration, or of the comments on it.
	declaration int
	// afterBlock says that a top-level block of several lines has just ended.
	afterBlock bool
}

func arrange(pieces []piece) []line {
	a := &arranger{pieces: pieces}
	for i := 0; i < len(pieces); {
		end := i + 1
		switch p := pieces[i]; {
		case p.Comment:
			a.placeComment(i)
		case p.StartsStatement:
			a.placeStatement(i)
			end = max(end, a.endOfOneLiner(i))
		default:
			a.placeToken(i)
		}
		for ; i < end; i++ {
			a.add(i)
		}
	}
	return a.lines
}

func (a *arranger) current() *line { return &a.lines[len(a.lines)-1] }

func (a *arranger) add(i int) {
	l := a.current()
	l.pieces, l.hasCode = a.pieces[i-len(l.pieces):i+1], l.hasCode || !a.pieces[i].Comment
	switch a.pieces[i].Text {
	case "{":
		a.depth++
	case "}":
		a.depth--
	case "(", "[":
		a.brackets++
	case ")", "]":
		a.brackets--
	}
}

// breakBefore starts a line with piece i. A blank line stays, except at either end of a block.
func (a *arranger) breakBefore(i, indent int) {
	p := a.pieces[i]
	spaced := i > 0 && (a.afterBlock || p.breaks > 1 && p.Text != "}" && a.pieces[i-1].Text != "{")
	if a.depth == 0 && (spaced || i > 0 && a.current().hasCode) && (p.Comment || p.StartsStatement) {
		a.declaration = len(a.lines)
	}
	a.lines, a.afterBlock = append(a.lines, line{indent: indent, blankBefore: spaced}), false
}

func (a *arranger) placeComment(i int) {
	if i == 0 || a.pieces[i].breaks > 0 {
		a.breakBefore(i, a.depth+a.brackets)
	}
}

func (a *arranger) isLabel(i int) bool {
	if !a.pieces[i].StartsStatement {
		return false
	}
	for _, p := range a.pieces[i+1:] {
		if !p.Comment {
			return p.Text == ":"
		}
	}
	return false
}

func (a *arranger) placeStatement(i int) {
	switch {
	case a.isLabel(i):
		a.breakBefore(i, a.depth-1)
	case i == 0 || a.pieces[i].breaks > 0 || a.current().hasCode:
		a.breakBefore(i, a.depth)
	default:
		a.pieces[i].gap = blank // after a comment that opens the line
	}
}

// placeToken keeps the line breaks within a statement, apart from those around its braces.
func (a *arranger) placeToken(i int) {
	p, previous := a.pieces[i], a.pieces[i-1]
	switch {
	case p.Text == "}":
		if previous.Text == "{" {
			return
		}
		a.breakBefore(i, a.depth-1)
		if a.depth == 1 {
			a.lines[a.declaration].blankBefore, a.afterBlock = a.declaration > 0, true
		}
	case p.breaks == 0:
	case p.Text == "{" || previous.Text == "else" || p.Text == "else" || p.Text == "or":
		if previous.Comment {
			a.breakBefore(i, a.depth)
		}
	case p.Text == ")" || p.Text == "]":
		a.breakBefore(i, a.depth+a.brackets-1)
	default:
		a.breakBefore(i, a.depth+max(a.brackets, 1))
	}
}

// endOfOneLiner returns where the statement at start ends, if it was written on one line, fits there
// and has no label. Otherwise it returns start.
func (a *arranger) endOfOneLiner(start int) (end int) {
	width, depth, broken := a.depth*len(indentation), 0, false
	for i := start; i < len(a.pieces); i++ {
		p := a.pieces[i]
		if i > start {
			if depth == 0 && (p.StartsStatement || p.Text == "}") {
				break
			}
			width, broken = width+len(p.gap.text()), broken || p.breaks > 0
		}
		if width += len(p.Text); p.Comment {
			broken = broken || strings.Contains(p.Text, "\n")
			continue
		}
		if broken || width > lineWidth || a.isLabel(i) {
			return start
		}
		if end = i + 1; p.Text == "{" {
			depth++
		} else if p.Text == "}" {
			depth--
		}
	}
	return end
}

// parts returns the text of a line, and apart from it the "//" comment that follows its code.
func (l line) parts() (code, remark string) {
	pieces := l.pieces
	if last := pieces[len(pieces)-1].Text; l.hasCode && strings.HasPrefix(last, "//") {
		pieces, remark = pieces[:len(pieces)-1], last
	}
	var b strings.Builder
	b.WriteString(strings.Repeat(indentation, l.indent) + pieces[0].Text)
	for _, p := range pieces[1:] {
		b.WriteString(p.gap.text())
		b.WriteString(p.Text)
	}
	return b.String(), remark
}

// aligned returns how many lines, from the first on, have remarks that share a column, and that column.
func aligned(lines []line) (count, column int) {
	for i, l := range lines {
		code, remark := l.parts()
		if remark == "" || len(code) > lineWidth || i > 0 && (l.blankBefore || l.indent != lines[0].indent) {
			break
		}
		count, column = i+1, max(column, len(code))
	}
	return max(count, 1), column
}

// render gives up on a text that the parser would refuse for its size.
func render(lines []line, ending string) (text string, fits bool) {
	var b strings.Builder
	for len(lines) > 0 {
		count, column := aligned(lines)
		for _, l := range lines[:count] {
			if l.blankBefore {
				b.WriteString(ending)
			}
			code, remark := l.parts()
			if remark != "" {
				code += strings.Repeat(" ", max(column-len(code), 0)+1) + remark
			}
			if b.WriteString(strings.ReplaceAll(code+"\n", "\n", ending)); b.Len() > parser.MaxFileSize {
				return "", false
			}
		}
		lines = lines[count:]
	}
	return b.String(), true
}
