package report

import (
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/litmus"
	"github.com/dualtso/dualtso/program"
)

type finalStates struct {
	header
	Name      string   `json:"name"`
	Model     string   `json:"model"`
	Reason    string   `json:"reason,omitempty"`
	Condition string   `json:"condition"`
	Holds     *bool    `json:"ok,omitempty"`
	States    []string `json:"states,omitzero"`
	Relaxed   []string `json:"not_sc,omitempty"`

	mode   ast.ClaimMode
	result litmus.Result
}

// FinalStates reports the result of litmus.Run. Its text has the layout of herd7, so its first line
// names the test and not the file.
func FinalStates(file string, q *program.Question, model program.Model, result litmus.Result) Report {
	f := &finalStates{
		header:    header{file, result.Observation.String()},
		Name:      q.Name,
		Model:     model.String(),
		Reason:    result.Reason,
		Condition: q.Mode.String() + " (" + q.Text + ")",
		mode:      q.Mode,
		result:    result,
	}
	if result.Observation == litmus.Unknown {
		return f
	}
	f.Holds, f.States = &f.result.Holds, make([]string, len(result.States))
	line := make([]byte, 0, 256)
	for i, state := range result.States {
		line = appendState(line[:0], q.Shown, state.Values)
		if f.States[i] = string(line); state.Relaxed {
			f.Relaxed = append(f.Relaxed, f.States[i])
		}
	}
	return f
}

// appendState needs no escaping, because the parsers allow only ASCII words as names.
func appendState(line []byte, shown []program.Observed, values []program.Value) []byte {
	for i := range shown {
		o := &shown[i]
		if i > 0 {
			line = append(line, ' ')
		}
		if line = append(append(line, o.Name...), '='); o.Array {
			line = append(line, '{')
		}
		for k, v := range values[:len(o.Values)] {
			if k > 0 {
				line = append(line, ',')
			}
			line = append(line, o.Domain.Format(v)...)
		}
		if values = values[len(o.Values):]; o.Array {
			line = append(line, '}')
		}
		line = append(line, ';')
	}
	return line
}

func (f *finalStates) Text(style Style) string {
	if f.result.Observation == litmus.Unknown {
		return f.headline(style, warning, f.Reason, "")
	}
	var text strings.Builder
	line := func(words ...string) {
		for i, word := range words {
			if i > 0 {
				text.WriteByte(' ')
			}
			text.WriteString(word)
		}
		text.WriteByte('\n')
	}
	size := 128 + 2*len(f.Name) + len(f.Condition)
	for _, state := range f.States {
		size += len(state) + 1
	}
	text.Grow(size)

	name := Escape(f.Name)
	line("Test", name, [...]string{ast.Forall: "Required", ast.Exists: "Allowed", ast.NotExists: "Forbidden"}[f.mode])
	line("States", strconv.Itoa(len(f.States)))
	for i, state := range f.States {
		if f.result.States[i].Relaxed {
			line(state, style.paint(warning, "(* not SC *)"))
		} else {
			line(state)
		}
	}
	if f.result.Holds {
		line("Ok")
	} else {
		line("No")
	}
	meeting, others := strconv.Itoa(f.result.Meeting), strconv.Itoa(len(f.States)-f.result.Meeting)
	line("Witnesses")
	if f.mode == ast.NotExists {
		line("Positive:", others, "Negative:", meeting)
	} else {
		line("Positive:", meeting, "Negative:", others)
	}
	line("Condition", Escape(f.Condition))
	line("Observation", name, f.Verdict, meeting, others)
	line()
	return text.String()
}
