package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// row is one step of a run. Its text is escaped, and a line may break between any two items.
type row struct {
	process, line          int
	action, memory, buffer []string
	marked                 bool // the reader should look here
	opensLoop              bool // this row and the later ones repeat
}

const (
	gap           = 2  // between columns
	shortAction   = 30 // is not wrapped only to keep lanes apart
	memoryHeading = "memory"
	bufferHeading = "store buffer"
	foldedHeading = "memory [buffer]"
	emptyBuffer   = "(empty)"
	loopBanner    = "---- from here on, the steps repeat for ever ----"
	headingEvery  = 40 // rows, so that a heading is always on the screen
)

// layout places the columns of a run.
//
// Only one process acts in a row, so when the lanes do not fit side by side they move closer and an
// action runs over the lanes to its right. When even their headings no longer fit, each row names
// its process instead.
type layout struct {
	style         Style
	memoryHeading string
	lane          map[int]int // by process
	names         []string    // by lane

	numberWidth, lineWidth                int
	nameWidth                             int // 0 if the lanes have headings
	pitch                                 int // from one lane to the next
	actionWidth, memoryWidth, bufferWidth int
}

// lanes draws a run with one lane for each process that takes part.
func lanes(style Style, prog *program.Program, rows []row) string {
	l := newLayout(style, prog, rows, memoryHeading, style.width()/4)
	cramped := l.nameWidth > 0 || len(l.names) > 1 && l.pitch < l.actionWidth+gap
	if cramped && l.bufferWidth > 0 && l.memoryWidth+l.bufferWidth > style.width()/3 {
		rows = foldBuffers(rows)
		l = newLayout(style, prog, rows, foldedHeading, style.width()/3)
	}
	var b strings.Builder
	for i, r := range rows {
		if i%headingEvery == 0 && (i == 0 || len(rows)-i > headingEvery/4) {
			b.WriteString(l.heading())
		}
		if r.opensLoop {
			b.WriteString(style.paint(strong, loopBanner) + "\n")
		}
		b.WriteString(l.row(i+1, r))
	}
	return b.String()
}

// foldBuffers moves each buffer into the memory column, in brackets.
func foldBuffers(rows []row) []row {
	rows = slices.Clone(rows)
	for i, r := range rows {
		if len(r.buffer) == 0 {
			continue
		}
		items := slices.Concat(r.memory, r.buffer)
		items[len(r.memory)] = "[" + strings.TrimSuffix(r.buffer[0], emptyBuffer)
		items[len(items)-1] += "]"
		rows[i].memory, rows[i].buffer = items, nil
	}
	return rows
}

// newLayout gives the memory and the buffers at most stateRoom cells each.
func newLayout(style Style, prog *program.Program, rows []row, heading string, stateRoom int) *layout {
	l := &layout{style: style, memoryHeading: heading, lane: map[int]int{}, numberWidth: max(len("step"), len(strconv.Itoa(len(rows))))}
	for _, r := range rows {
		l.lineWidth = max(l.lineWidth, len(strconv.Itoa(r.line)))
	}
	longestName := len("process")
	headingWidth := 0
	for lane, p := range participants(rows) {
		name := cropStart(Escape(prog.Processes[p].Name), style.width()/6)
		l.lane[p], l.names = lane, append(l.names, name)
		longestName, headingWidth = max(longestName, cells(name)), max(headingWidth, cells(name)+1)
	}

	l.memoryWidth = columnWidth(rows, func(r row) []string { return r.memory }, heading, stateRoom)
	l.bufferWidth = columnWidth(rows, func(r row) []string { return r.buffer }, bufferHeading, stateRoom)
	room := style.width() - l.left() - l.memoryWidth - l.bufferWidth - 2*gap
	others := len(l.names) - 1

	// Lanes keep their headings if that leaves room for the longest phrase, which cannot wrap.
	longestPhrase := 0
	for _, r := range rows {
		for _, phrase := range r.action {
			longestPhrase = max(longestPhrase, l.indent()+cells(phrase))
		}
	}
	actionRoom := room - others*headingWidth
	if actionRoom < max(longestPhrase, headingWidth) {
		l.nameWidth = longestName + gap
		room -= l.nameWidth
		actionRoom = room
	}
	ownShare := (room - others*gap) / len(l.names)
	phraseRoom := min(actionRoom, max(ownShare, shortAction, longestPhrase)) - l.indent()
	l.actionWidth = max(headingWidth, l.indent()+columnWidth(rows, func(r row) []string { return r.action }, ellipsis, max(phraseRoom, len(ellipsis))))
	if others > 0 {
		l.pitch = max(0, min(l.actionWidth+gap, (room-l.actionWidth)/others))
	}
	return l
}

// participants returns the processes that have a row, in order.
func participants(rows []row) []int {
	processes := make([]int, len(rows))
	for i, r := range rows {
		processes[i] = r.process
	}
	slices.Sort(processes)
	return slices.Compact(processes)
}

// columnWidth returns the width of a column whose items wrap at room cells, or 0 if it has none.
func columnWidth(rows []row, items func(row) []string, heading string, room int) int {
	width := 0
	for _, r := range rows {
		for _, line := range fill(items(r), " ", room) {
			width = max(width, len(heading), min(cells(line), room))
		}
	}
	return width
}

// left returns the column of the first lane.
func (l *layout) left() int { return l.numberWidth + 1 + gap + l.nameWidth }

// indent returns the room for the line number in front of an action.
func (l *layout) indent() int { return l.lineWidth + len(": ") }

func (l *layout) memoryColumn() int {
	return l.left() + (len(l.names)-1)*l.pitch + l.actionWidth + gap
}

func (l *layout) bufferColumn() int {
	if l.memoryWidth == 0 {
		return l.memoryColumn()
	}
	return l.memoryColumn() + l.memoryWidth + gap
}

func (l *layout) heading() string {
	line := pen{style: l.style}
	line.put(0, strong, "step")
	if l.nameWidth > 0 {
		line.put(l.left()-l.nameWidth, strong, "process")
	} else {
		for lane, name := range l.names {
			line.put(l.left()+lane*l.pitch, strong, name)
		}
	}
	if l.memoryWidth > 0 {
		line.put(l.memoryColumn(), strong, l.memoryHeading)
	}
	if l.bufferWidth > 0 {
		line.put(l.bufferColumn(), strong, bufferHeading)
	}
	return line.text + "\n"
}

func (l *layout) row(number int, r row) string {
	tone, mark := plain, ""
	if r.marked {
		tone, mark = bad, "!"
	}
	own := l.lane[r.process]
	action := wrap(r.action, l.actionWidth-l.indent())
	memory, buffer := wrap(r.memory, l.memoryWidth), wrap(r.buffer, l.bufferWidth)
	text := ""
	for i := range max(len(action), len(memory), len(buffer)) {
		line := pen{style: l.style}
		lineNumber := ""
		if i == 0 {
			line.put(0, tone, fmt.Sprintf("%*d%s", l.numberWidth, number, mark))
			if r.line > 0 {
				lineNumber = fmt.Sprintf("%*d:", l.lineWidth, r.line)
			}
			if l.nameWidth > 0 {
				line.put(l.left()-l.nameWidth, plain, l.names[own])
			}
		}
		for lane := range l.names {
			switch column := l.left() + lane*l.pitch; {
			case lane == own && i < len(action):
				line.put(column, faint, lineNumber)
				line.put(column+l.indent(), tone, action[i])
			case l.nameWidth == 0 && column > line.column:
				line.put(column, faint, "|")
			}
		}
		if i < len(memory) {
			line.put(l.memoryColumn(), plain, memory[i])
		}
		if i < len(buffer) {
			line.put(l.bufferColumn(), warning, buffer[i])
		}
		text += line.text + "\n"
	}
	return text
}

// wrap fills lines of room cells. An item that is too long loses its middle, so that both the verb
// and the value stay.
func wrap(items []string, room int) []string {
	lines := fill(items, " ", room)
	for i, line := range lines {
		if cells(line) > room {
			head := strings.TrimSuffix(cropEnd(line, room/3+len(ellipsis)), ellipsis)
			lines[i] = head + cropStart(line[len(head):], room-cells(head))
		}
	}
	return lines
}

// pen writes one line from left to right.
type pen struct {
	style  Style
	text   string
	column int
}

func (p *pen) put(column int, t tone, text string) {
	padding := max(0, column-p.column)
	p.text += strings.Repeat(" ", padding) + p.style.paint(t, text)
	p.column += padding + cells(text)
}
