package report

import (
	"fmt"
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/bytesize"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// search is what one verify.Result says besides its verdict.
type search struct {
	Engine         string  `json:"engine"`
	Reason         string  `json:"reason,omitempty"`
	Configurations int     `json:"configurations"`
	Seconds        float64 `json:"seconds"`
	MemoryBytes    uint64  `json:"memory_bytes"`
	Notes          []note  `json:"notes,omitempty"`
	*counterexample

	result verify.Result
}

type note struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func newNotes(source *ast.Source, notes []verify.Note) (described []note) {
	for _, n := range notes {
		described = append(described, note{source.Line(n.Pos), n.Message})
	}
	return described
}

func noteLines(style Style, file string, source *ast.Source, notes []verify.Note) (text string) {
	for _, n := range notes {
		text += place(file, source, n.Pos) + ": " + style.paint(warning, "note") + ": " + Escape(n.Message) + "\n"
	}
	return text
}

func newSearch(result verify.Result) search {
	prog := result.Program
	s := search{
		Engine:         result.Engine.String(),
		Reason:         result.Reason,
		Configurations: result.Configurations,
		Seconds:        result.Elapsed.Seconds(),
		MemoryBytes:    result.Memory,
		Notes:          newNotes(prog.Source, result.Notes),
		result:         result,
	}
	if result.Trace != nil {
		s.counterexample = newCounterexample(prog, result.Trace)
	}
	return s
}

var verdictTones = [...]tone{verify.Unknown: warning, verify.Safe: good, verify.Unsafe: bad}

func (s search) tone() tone { return verdictTones[s.result.Verdict] }

// effort mentions memory only where it may be the reason for the verdict.
func (s search) effort() string {
	if s.result.Verdict == verify.Unknown {
		return statistics(s.result.Statistics)
	}
	return count(s.Configurations, "configuration") + ", " + Duration(s.result.Elapsed)
}

type verification struct {
	header
	Model     string `json:"model"`
	Processes int    `json:"processes,omitempty"` // the fewest that show the bug, if their number was free
	search

	model program.Model
	param bool
}

// Verification reports the result of verify.Verify.
func Verification(file string, opts verify.Options, result verify.Result) Report {
	v := verification{header: header{file, result.Verdict.String()}, Model: opts.Model.String(), search: newSearch(result), model: opts.Model, param: opts.Param}
	if opts.Param && result.Verdict == verify.Unsafe {
		v.Processes = len(result.Program.Processes)
	}
	return v
}

func (v verification) details() string {
	details := v.Engine + " engine, " + v.effort()
	if v.model != program.TSO {
		details = v.Model + ", " + details
	}
	if v.Processes > 0 {
		details = fmt.Sprintf("with %d or more processes, %s", v.Processes, details)
	} else if v.param {
		details = "for any number of processes, " + details
	}
	return details
}

func (v verification) Text(style Style) string {
	text := v.headline(style, v.tone(), v.Reason, v.details()) + noteLines(style, v.File, v.result.Program.Source, v.result.Notes)
	if v.counterexample != nil {
		text += "\n" + v.counterexample.text(style, v.File)
	}
	return text
}

// Progress describes a run that is under way.
func Progress(style Style, file string, stats verify.Statistics) string {
	return statusLine(style, file, statistics(stats))
}

// statusLine leaves room for the terminal to echo Ctrl-C, since a line that wraps cannot be erased.
func statusLine(style Style, file, numbers string) string {
	numbers = ": " + numbers
	room := style.Width - len("^C ")
	return cropEnd(cropStart(Escape(file), max(room-len(numbers), len(ellipsis)))+numbers, room)
}

func statistics(stats verify.Statistics) string {
	return fmt.Sprintf("%s, %s, %s", count(stats.Configurations, "configuration"), Duration(stats.Elapsed), bytesize.Size(stats.Memory))
}

// Duration rounds d to what a reader can use.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
