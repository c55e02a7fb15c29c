package report

import (
	"errors"

	"github.com/dualtso/dualtso/ast"
)

type failure struct {
	header
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`

	source *ast.Source
	pos    ast.Pos
}

// Failure reports a file that could not be analysed. An *ast.Error is shown with its source line.
func Failure(file string, err error) Report {
	f := failure{header: header{file, "error"}, Message: err.Error()}
	if e, ok := errors.AsType[*ast.Error](err); ok {
		f.Message, f.Hint, f.source, f.pos = e.Message, e.Hint, e.Source, e.Pos
	}
	if f.pos != 0 {
		f.Line, f.Column = f.source.Line(f.pos), f.source.Column(f.pos)
	}
	return f
}

// longestMessage crops a message that quotes a huge token. Messages are not wrapped, because
// editors and grep expect them on the line of their position.
const longestMessage = 400

func (f failure) Text(style Style) string {
	text := place(f.File, f.source, f.pos) + ": " + style.paint(bad, "error") + ": " +
		style.paint(strong, cropEnd(Escape(f.Message), longestMessage)) + "\n" +
		excerpt(style, f.source, f.pos)
	if f.Hint != "" {
		text += "  " + style.paint(good, "hint") + ": " + cropEnd(Escape(f.Hint), longestMessage) + "\n"
	}
	return text
}
