package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
	"golang.org/x/text/width"
)

// Style describes where text will be shown.
type Style struct {
	Width int // in terminal cells
	Color bool
}

// narrowest is the least width for which text is laid out. A narrower terminal wraps it.
const narrowest = 60

func (s Style) width() int { return max(s.Width, narrowest) }

type tone = color.Attribute

const (
	plain   = color.Reset
	strong  = color.Bold
	faint   = color.Faint
	good    = color.FgGreen
	bad     = color.FgRed
	warning = color.FgYellow
)

func (s Style) paint(t tone, text string) string {
	if !s.Color || t == plain || text == "" {
		return text
	}
	c := color.New(t)
	c.EnableColor()
	return c.Sprint(text)
}

// paragraph escapes clauses and sets them as lines, breaking only between them if each fits.
func (s Style) paragraph(clauses ...string) string {
	var pieces []string
	for _, clause := range clauses {
		pieces = append(pieces, Escape(clause))
	}
	if slices.ContainsFunc(pieces, func(piece string) bool { return cells(piece) > s.width() }) {
		pieces = strings.Split(strings.Join(pieces, " "), " ")
	}
	return strings.Join(fill(pieces, " ", s.width()), "\n") + "\n"
}

// Escape spells out control characters, direction marks and invalid bytes as Go would.
func Escape(text string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		c, size := utf8.DecodeRuneInString(text)
		switch {
		case c == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case unicode.IsGraphic(c):
			b.WriteRune(c)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
		text = text[size:]
	}
	return b.String()
}

// cells returns the room that escaped text takes on a terminal.
func cells(text string) int {
	n := 0
	for _, c := range text {
		n += runeCells(c)
	}
	return n
}

func runeCells(c rune) int {
	if c < utf8.RuneSelf {
		return 1
	}
	if unicode.In(c, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

const ellipsis = "..."

// cropEnd shortens text to room cells by dropping its end.
func cropEnd(text string, room int) string {
	if cells(text) <= room {
		return text
	}
	used := len(ellipsis)
	for i, c := range text {
		if used += runeCells(c); used > room {
			return text[:i] + ellipsis
		}
	}
	return text
}

// cropStart shortens text to room cells by dropping its start.
func cropStart(text string, room int) string {
	excess := cells(text) - room
	if excess <= 0 {
		return text
	}
	excess += len(ellipsis)
	for i, c := range text {
		if excess <= 0 {
			return ellipsis + text[i:]
		}
		excess -= runeCells(c)
	}
	return ellipsis
}

// fill packs items into lines of room cells. An item that is too long gets a line of its own.
func fill(items []string, separator string, room int) []string {
	var lines []string
	for _, item := range items {
		last := len(lines) - 1
		if last >= 0 && cells(lines[last])+len(separator)+cells(item) <= room {
			lines[last] += separator + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// abridge keeps at most limit items, from both ends, and counts the others in their place.
func abridge(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	head := limit / 2
	tail := limit - head - 1
	short := append(items[:head:head], fmt.Sprintf("(%d more)", len(items)-head-tail))
	return append(short, items[len(items)-tail:]...)
}

// count spells a number of things, with the digits in groups of three.
func count(n int, thing string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		thing += "s"
	}
	return digits + " " + thing
}
