package fencing

import (
	"errors"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// This file finds the gaps of a litmus test. Its threads are the columns of a table, so each fence
// brings a row whose other cells are empty.

const (
	// widestColumn bounds the padding of a cell.
	widestColumn = 40
	// mostCells bounds the cells of all new rows together, which grow with the square of the threads.
	mostCells = 1 << 18
)

// table writes rows that line up with the first one of a test.
type table struct {
	layout
	indent string
	blanks []string // by column, an empty cell
}

func rowGaps(file *ast.File) (gaps []*gap, err error) {
	threads := file.Litmus.Threads
	t := table{layout: layoutOf(file)}
	t.indent, _ = t.indentation(threads[0].Name.Start)
	cells := 0
	for _, thread := range threads {
		width := strings.IndexAny(t.text[thread.Name.Start-1:], "|;")
		t.blanks = append(t.blanks, strings.Repeat(" ", min(width, widestColumn)))
		if cells += len(thread.Code) * len(threads); cells > mostCells {
			return nil, errors.New("the test is too large to try a fence at every place")
		}
	}
	for column, thread := range threads {
		for i, in := range thread.Code {
			g := &gap{pos: in.Start, side: After, follows: in.Start, rank: len(gaps)}
			if i+1 < len(thread.Code) && thread.Code[i+1].RowEnd == in.RowEnd {
				g.edit = t.splitRow(column, thread.Code[i+1].Start)
			} else {
				g.edit = t.addRow(column, in.RowEnd)
			}
			gaps = append(gaps, g)
		}
	}
	return gaps, nil
}

// opening returns the start of a row, up to a column.
func (t table) opening(column int) string {
	return t.indent + strings.Join(append(t.blanks[:column:column], ""), "| ")
}

// closing returns a fence in a column, and the rest of its row.
func (t table) closing(column int) string {
	own := t.blanks[column]
	fence := placeholder + own[min(len(t.word(Full)), len(own)-1):]
	return strings.Join(append([]string{fence}, t.blanks[column+1:]...), "| ") + ";"
}

// addRow puts a row after the one that ends at pos, and after a comment that ends its line.
func (t table) addRow(column int, pos ast.Pos) edit {
	rest, lineBreak := t.restOfLine(pos)
	remark := strings.TrimSpace(rest)
	inside, opens := strings.CutPrefix(remark, "(*")
	inside, closes := strings.CutSuffix(inside, "*)")
	if lineBreak != "" && (isRemark(remark) || opens && closes && !strings.Contains(inside, "*")) {
		pos += ast.Pos(len(rest))
	}
	return edit{{at: pos, text: lineBreak + t.opening(column) + t.closing(column)}}
}

// splitRow puts a fence between a label and what follows it at pos, in the same cell.
func (t table) splitRow(column int, pos ast.Pos) edit {
	_, lineBreak := t.restOfLine(pos)
	return edit{{at: pos, text: t.closing(column) + lineBreak + t.opening(column)}}
}
