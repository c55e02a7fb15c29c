package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

const tabWidth = 4

// place returns "file:line:column", or only the file if there is no position.
func place(file string, source *ast.Source, pos ast.Pos) string {
	if pos == 0 {
		return Escape(file)
	}
	return fmt.Sprintf("%s:%d:%d", Escape(file), source.Line(pos), source.Column(pos))
}

// excerpt shows the line of pos with a caret under pos. A long line is cropped around the caret.
func excerpt(style Style, source *ast.Source, pos ast.Pos) string {
	if pos == 0 {
		return ""
	}
	line := source.Line(pos)
	text := source.LineText(line)
	offset := int(pos) - 1
	split := min(offset-strings.LastIndexByte(source.Lined[:offset], '\n')-1, len(text))
	before := expandTabs(text[:split], 0)
	after := expandTabs(text[split:], cells(before))

	number := strconv.Itoa(line)
	room := style.width() - cells(gutter(number, len(number)))
	before = cropStart(before, max(room/2, room-cells(after)-1))
	after = cropEnd(after, room-cells(before))
	return style.paint(faint, gutter(number, len(number))) + before + after + "\n" +
		style.paint(faint, gutter("", len(number))) + strings.Repeat(" ", cells(before)) + style.paint(bad, "^") + "\n"
}

// listing shows the given lines, which are in ascending order, without their indentation.
func listing(style Style, source *ast.Source, lines []int) string {
	var b strings.Builder
	for _, line := range lines {
		margin := gutter(strconv.Itoa(line), len(strconv.Itoa(lines[len(lines)-1])))
		text := expandTabs(strings.TrimSpace(source.LineText(line)), 0)
		b.WriteString(style.paint(faint, margin) + cropEnd(text, style.width()-cells(margin)) + "\n")
	}
	return b.String()
}

func gutter(number string, digits int) string { return fmt.Sprintf("  %*s | ", digits, number) }

// expandTabs escapes text that starts in the given column, and turns its tabs into spaces.
func expandTabs(text string, column int) string {
	var b strings.Builder
	for i, piece := range strings.Split(text, "\t") {
		piece = Escape(piece)
		if i > 0 {
			piece = strings.Repeat(" ", tabWidth-column%tabWidth) + piece
		}
		column += cells(piece)
		b.WriteString(piece)
	}
	return b.String()
}
