// Package report turns results into text for people and JSON for scripts. It only builds strings;
// the caller prints them.
//
// Whatever comes from the user (file names, source text, messages that quote it) is escaped on its
// way out, so that no control character reaches a terminal.
package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Report is the answer for one file. Its exported fields are its JSON form.
type Report interface {
	// Text returns whole lines. Except in a Product, the first names the file.
	Text(Style) string
}

// header opens every Report.
type header struct {
	File    string `json:"file"`
	Verdict string `json:"verdict"`
}

// headline is the first line of a report. The reason and the details may be empty.
func (h header) headline(style Style, tone tone, reason, details string) string {
	line := Escape(h.File) + ": " + style.paint(tone, h.Verdict)
	if reason != "" {
		line += ": " + Escape(reason)
	}
	if details != "" {
		line += " " + style.paint(faint, "("+details+")")
	}
	return line + "\n"
}

// JSON returns r as one line.
func JSON(r Report) (string, error) {
	var encoded, line strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return "", err
	}
	// The encoder lets C1 controls and direction marks through.
	for _, c := range encoded.String() {
		if c == '\n' || unicode.IsGraphic(c) {
			line.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	return line.String(), nil
}

type unread struct {
	header
	Reason string `json:"reason"`
}

// Unread reports a file that was given up before its analysis began.
func Unread(file string, reason error) Report {
	return unread{header{file, "unknown"}, reason.Error()}
}

func (u unread) Text(style Style) string { return u.headline(style, warning, u.Reason, "") }
