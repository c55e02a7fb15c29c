package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/page"
	"github.com/dualtso/dualtso/parser"
)

// fallbackWidth is that of the text which a page shows where scripts do not run.
const fallbackWidth = 100

// Invocation is what a page says of how its answers came about.
type Invocation struct {
	Generator string
	Defines   map[string]string
	FormatOf  func(file string) parser.Format
}

// illustrated is a Report that a page can show.
type illustrated interface{ sheet() *sheet }

// sheet is a document whose source is still to be laid out.
type sheet struct {
	page.Document
	file   string
	source *ast.Source // nil if the file was not read
	marks  map[ast.Pos]bool
}

// HTML returns one page for reports of verification, fencing and termination, or of their failure.
func HTML(reports []Report, invocation Invocation) (string, error) {
	var defines []string
	for _, name := range slices.Sorted(maps.Keys(invocation.Defines)) {
		defines = append(defines, Escape(name+"="+invocation.Defines[name]))
	}
	documents := make([]page.Document, len(reports))
	for i, r := range reports {
		s := r.(illustrated).sheet()
		s.Defines, s.Text = defines, r.Text(Style{Width: fallbackWidth})
		if s.source != nil {
			s.Source = s.lines(parser.Lexemes(s.source, invocation.FormatOf(s.file)))
		}
		documents[i] = s.Document
	}
	return page.Render(invocation.Generator, documents)
}

// newSheet takes what headline does.
func (h header) newSheet(t tone, reason, details string, source *ast.Source) *sheet {
	document := page.Document{File: Escape(h.File), Verdict: h.Verdict, Tone: pageTone(t), Reason: Escape(reason), Details: details}
	return &sheet{Document: document, file: h.File, source: source, marks: map[ast.Pos]bool{}}
}

func pageTone(t tone) page.Tone {
	switch t {
	case good:
		return page.Good
	case bad:
		return page.Bad
	}
	return page.Warning
}

func (s *sheet) say(paragraphs ...string) {
	for _, paragraph := range paragraphs {
		s.Paragraphs = append(s.Paragraphs, Escape(paragraph))
	}
}

// point adds a finding at pos.
func (s *sheet) point(pos ast.Pos, f page.Finding) {
	if pos != 0 {
		f.Line, s.marks[pos] = s.source.Line(pos), true
	}
	f.Title, f.Text = cropEnd(Escape(f.Title), longestMessage), Escape(f.Text)
	s.Findings = append(s.Findings, f)
}

func (s *sheet) addNotes(notes []note) {
	for _, n := range notes {
		s.point(0, page.Finding{Tone: page.Warning, Line: n.Line, Title: "note", Text: n.Message})
	}
}

// lines cuts the source at its line breaks, and around each lexeme that should stand out.
func (s *sheet) lines(lexemes []parser.Lexeme) [][]page.Piece {
	classes := [...]string{parser.Plain: "", parser.Keyword: "keyword", parser.Literal: "literal", parser.Comment: "comment"}
	lines, column, done := [][]page.Piece{{}}, 0, 0
	text := strings.TrimSuffix(s.source.Lined, "\n")
	take := func(end int, piece page.Piece) {
		for part := range strings.Lines(text[done:end]) {
			part, breaks := strings.CutSuffix(part, "\n")
			if breaks || end == len(text) {
				part = strings.TrimSuffix(part, "\r")
			}
			if piece.Text = expandTabs(part, column); part != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], piece)
			}
			if column += cells(piece.Text); breaks {
				lines, column = append(lines, []page.Piece{}), 0
			}
		}
		done = end
	}
	for _, l := range lexemes {
		if marked := s.marks[l.Start]; marked || l.Class != parser.Plain {
			take(int(l.Start)-1, page.Piece{})
			take(int(l.End)-1, page.Piece{Class: classes[l.Class], Marked: marked})
		}
	}
	take(len(text), page.Piece{})
	return lines
}

func (u unread) sheet() *sheet { return u.newSheet(warning, u.Reason, "", nil) }

func (f failure) sheet() *sheet {
	s := f.newSheet(bad, "", "", f.source)
	s.point(f.pos, page.Finding{Tone: page.Bad, Title: f.Message, Text: cropEnd(f.Hint, longestMessage)})
	return s
}
