package fencing

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// placeholder stands in an insertion for the word of the fence.
const placeholder = "\x00"

// insertion is text that goes before a position.
type insertion struct {
	at   ast.Pos
	text string
	// closes attaches it to what precedes the position, and not to what follows.
	closes bool
}

// edit adds one fence, and takes nothing away. Its second insertion may be empty.
type edit [2]insertion

// enclose puts braces around span, and text inside each of them.
func enclose(span ast.Span, first, last string) edit {
	return edit{{at: span.Start, text: "{ " + first}, {at: span.End, text: last + " }", closes: true}}
}

// layout writes edits in the manner of their surroundings.
type layout struct {
	text        string
	rmm, litmus bool
}

func layoutOf(file *ast.File) layout {
	return layout{file.Source.Text, file.Forbidden != nil, file.Litmus != nil}
}

func (l layout) word(kind Kind) string {
	switch {
	case kind == Full && l.litmus:
		return "mfence"
	case kind == Full:
		return "fence"
	case l.rmm:
		return "ssfence"
	}
	return "sfence"
}

// prepend puts a fence before a statement, on a line of its own if the statement starts one.
func (l layout) prepend(span ast.Span) edit {
	indent, first := l.indentation(span.Start)
	_, lineBreak := l.restOfLine(span.Start)
	switch {
	case !first || lineBreak == "":
		return edit{{at: span.Start, text: placeholder + "; "}}
	case l.rmm:
		return edit{{at: span.Start, text: placeholder + ";" + lineBreak + indent}}
	}
	return edit{{at: span.Start, text: placeholder + lineBreak + indent}}
}

// append puts a fence after a statement, on a line of its own if the statement ends one.
func (l layout) append(span ast.Span) edit {
	rest, lineBreak := l.restOfLine(span.End)
	next, separated := strings.CutPrefix(strings.TrimLeft(rest, " \t"), ";")
	if next = strings.TrimSpace(next); lineBreak == "" || !isRemark(next) {
		text := "; " + placeholder
		if !l.rmm && !separated && !strings.HasPrefix(next, "}") {
			text += ";" // a statement may follow a closing brace without a separator
		}
		return edit{{at: span.End, text: text, closes: true}}
	}
	indent, _ := l.indentation(min(span.Start, span.End))
	if !l.rmm {
		// A label may stand further out than its statement.
		indent, _ = l.indentation(span.End)
	}
	line := insertion{at: span.End + ast.Pos(len(rest)), text: lineBreak + indent + placeholder, closes: true}
	switch {
	case l.rmm && separated:
		line.text += ";"
	case l.rmm:
		return edit{{at: span.End, text: ";", closes: true}, line}
	}
	return edit{line}
}

// isRemark reports whether the end of a line holds no code, and leaves no comment open.
func isRemark(text string) bool {
	if strings.HasPrefix(text, "/*") {
		_, after, closed := strings.Cut(text[2:], "*/")
		return closed && after == ""
	}
	return text == "" || strings.HasPrefix(text, "//")
}

// lookAround is how far a line is searched for its ends, so that a huge line takes linear time.
const lookAround = 1000

// indentation returns the blanks that open the line of pos, and whether pos comes right after them.
func (l layout) indentation(pos ast.Pos) (indent string, first bool) {
	before := l.text[max(int(pos)-1-lookAround, 0) : pos-1]
	line := before[strings.LastIndexAny(before, "\r\n")+1:]
	code := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(code)], code == ""
}

// restOfLine returns the text from pos to the next line break, and that break if there is one.
func (l layout) restOfLine(pos ast.Pos) (rest, lineBreak string) {
	rest = l.text[pos-1 : min(int(pos)-1+lookAround, len(l.text))]
	end := strings.IndexAny(rest, "\r\n")
	switch {
	case end < 0:
		return rest, ""
	case strings.HasPrefix(l.text[int(pos)-1+end:], "\r\n"):
		return rest[:end], "\r\n"
	}
	return rest[:end], rest[end : end+1]
}

// filling is a gap and the word that goes into it.
type filling struct {
	*gap
	word string
}

// edited is a text with fences added.
type edited struct {
	text   string
	gapAt  map[ast.Pos]*gap // by the position of its fence in text
	shifts []shift
}

// shift says that the text from a position on has moved by so many bytes.
type shift struct{ from, by ast.Pos }

func fill(text string, fillings []filling) edited {
	type piece struct {
		insertion
		filling
		nesting int
	}
	var pieces []piece
	for _, f := range fillings {
		for _, part := range f.edit {
			// At one position, edits close from the inside out and then open from the outside in.
			if part.closes {
				pieces = append(pieces, piece{part, f, -1 - f.rank})
			} else if part.text != "" {
				pieces = append(pieces, piece{part, f, f.rank})
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.nesting, b.nesting)) })

	e := edited{gapAt: make(map[ast.Pos]*gap, len(fillings))}
	var out strings.Builder
	done := ast.Pos(1)
	for _, p := range pieces {
		out.WriteString(text[done-1 : p.at-1])
		done = p.at
		if i := strings.Index(p.text, placeholder); i >= 0 {
			e.gapAt[ast.Pos(out.Len()+i+1)] = p.gap
		}
		out.WriteString(strings.Replace(p.text, placeholder, p.word, 1))
		e.shifts = append(e.shifts, shift{ast.Pos(out.Len() + 1), ast.Pos(out.Len()+1) - done})
	}
	e.text = out.String() + text[done-1:]
	return e
}

// original returns where a position of the edited text, outside the insertions, was before.
func (e *edited) original(pos ast.Pos) ast.Pos {
	if i := sort.Search(len(e.shifts), func(i int) bool { return e.shifts[i].from > pos }); i > 0 {
		return pos - e.shifts[i-1].by
	}
	return pos
}
