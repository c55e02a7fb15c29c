// Package ast holds the syntax tree of a model and the positions that tie it to its text.
package ast

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// Pos is a byte offset into Source.Text, plus one. Zero means no position.
type Pos int32

// Source is the decoded text of one input file.
type Source struct {
	Name       string
	Text       string
	lineStarts []int
}

// NewSource indexes the lines of text.
func NewSource(name, text string) *Source {
	s := &Source{Name: name, Text: text, lineStarts: make([]int, 1, 1+strings.Count(text, "\n"))}
	for start := 0; len(s.lineStarts) < cap(s.lineStarts); {
		start += strings.IndexByte(text[start:], '\n') + 1
		s.lineStarts = append(s.lineStarts, start)
	}
	return s
}

// Line returns the line of pos, counted from 1, or 0 for no position.
func (s *Source) Line(pos Pos) int {
	return sort.SearchInts(s.lineStarts, int(pos))
}

// Column returns the column of pos in characters, counted from 1, or 0 for no position.
func (s *Source) Column(pos Pos) int {
	if pos == 0 {
		return 0
	}
	return utf8.RuneCountInString(s.Text[s.lineStarts[s.Line(pos)-1]:pos-1]) + 1
}

// LineText returns the given line without its line ending.
func (s *Source) LineText(line int) string {
	text, _, _ := strings.Cut(s.Text[s.lineStarts[line-1]:], "\n")
	return strings.TrimSuffix(text, "\r")
}
