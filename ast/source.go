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
	Name string
	Text string
	// Lined is Lined(Text), in which "\n" marks every line break.
	Lined      string
	lineStarts []int
}

var loneReturns = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// Lined puts "\n" for each "\r" that ends a line by itself. All offsets stay as they are.
func Lined(text string) string {
	if !strings.Contains(text, "\r") {
		return text // Replace would copy it
	}
	return loneReturns.Replace(text)
}

// NewSource indexes the lines of text, which may end in LF, CRLF or CR.
func NewSource(name, text string) *Source {
	s := &Source{Name: name, Text: text, Lined: Lined(text)}
	s.lineStarts = make([]int, 1, 1+strings.Count(s.Lined, "\n"))
	for start := 0; len(s.lineStarts) < cap(s.lineStarts); {
		start += strings.IndexByte(s.Lined[start:], '\n') + 1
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
	text, _, _ := strings.Cut(s.Lined[s.lineStarts[line-1]:], "\n")
	return strings.TrimSuffix(text, "\r")
}
