package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/stateless"
)

// executionGraph is a failing execution in the names and lines of the source. Text, JSON and DOT
// are all made from its events.
type executionGraph struct {
	Events    []graphEvent `json:"events"`
	Coherence [][]int      `json:"coherence,omitempty"`
	Final     []binding    `json:"final,omitempty"`
	Violation violation    `json:"violation"`

	prog  *program.Program
	cause stateless.Violation
}

type graphEvent struct {
	Process  int            `json:"process"` // -1 for an initial value
	Line     int            `json:"line,omitempty"`
	Kind     string         `json:"kind"`
	Variable string         `json:"variable,omitempty"`
	Value    *program.Value `json:"value,omitempty"`
	Text     string         `json:"text,omitempty"`
	Joined   bool           `json:"joined,omitempty"`
	From     []int          `json:"from,omitempty"`

	name, label string // escaped
}

func newExecutionGraph(prog *program.Program, execution *stateless.Execution) *executionGraph {
	g := &executionGraph{Events: []graphEvent{}, Coherence: execution.Coherence, prog: prog, cause: execution.Violation,
		Violation: newViolation(prog, execution.Violation)}
	numbered := 0
	for _, e := range execution.Events {
		shown := graphEvent{Process: e.Process, Text: e.Text, Joined: e.Joined, From: e.Sources, name: "init",
			Kind: [...]string{stateless.Read: "read", stateless.Write: "write", stateless.Add: "add", stateless.Fence: "fence", stateless.Choice: "choice"}[e.Kind]}
		if e.Process >= 0 {
			numbered++
			shown.Line, shown.name = prog.Source.Line(e.Pos), fmt.Sprintf("e%d", numbered)
		}
		if shown.label = shown.Kind; e.Variable != nil {
			shown.Variable, shown.Value = e.Variable.Name, &e.Value
			shown.label += " " + strings.TrimPrefix(bind(*e.Variable, e.Value).String(), "=")
		}
		if e.Kind == stateless.Add {
			shown.label = fmt.Sprintf("add %d to %s", e.Value, Escape(shown.Variable))
		} else if e.Text != "" && e.Text != shown.Kind {
			shown.label += " (" + Escape(e.Text) + ")"
		}
		g.Events = append(g.Events, shown)
	}
	for _, a := range execution.Final {
		g.Final = append(g.Final, bind(prog.Cells[a.Cell].Variable, a.Value))
	}
	return g
}

func (g *executionGraph) names(events []int) (names []string) {
	for _, i := range events {
		names = append(names, g.Events[i].name)
	}
	return names
}

func (g *executionGraph) text(style Style, file string) string {
	var b strings.Builder
	var lines []int
	nameWidth, lineWidth, labelWidth := 0, 0, 0
	for _, e := range g.Events {
		if e.Process >= 0 {
			lines = append(lines, e.Line)
			nameWidth, lineWidth, labelWidth = max(nameWidth, len(e.name)), max(lineWidth, len(fmt.Sprint(e.Line))), max(labelWidth, cells(e.label))
		}
	}
	for i, e := range g.Events {
		if e.Process < 0 {
			continue
		}
		if i == 0 || g.Events[i-1].Process != e.Process {
			b.WriteString("  " + style.paint(strong, Escape(g.prog.Processes[e.Process].Name)) + "\n")
		}
		row := fmt.Sprintf("    %-*s  %s  %s", nameWidth, e.name, style.paint(faint, fmt.Sprintf("line %-*d", lineWidth, e.Line)), e.label)
		if e.From != nil {
			row += strings.Repeat(" ", labelWidth-cells(e.label)) + "  from " + strings.Join(abridge(g.names(e.From), 8), ", ")
		}
		b.WriteString(row + "\n")
	}
	b.WriteString("\n")
	for _, order := range g.Coherence {
		if len(order) > 2 {
			b.WriteString(style.paragraph("Order of the writes to " + g.Events[order[0]].Variable + ": " + strings.Join(g.names(order), ", ") + "."))
		}
	}
	for _, final := range g.Final {
		b.WriteString("At the end, " + final.String() + ".\n")
	}
	if p := g.Violation.Process; p != nil {
		fmt.Fprintf(&b, "Then %s fails at line %d.\n", Escape(g.prog.Processes[*p].Name), g.Violation.Line)
	}
	text := complain(style, file, g.prog.Source, g.cause.Pos, g.cause.Message) + "\n"
	if slices.Sort(lines); lines != nil {
		text += "The execution uses these lines:\n" + listing(style, g.prog.Source, slices.Compact(lines)) + "\n"
	}
	return strings.TrimRight(text+b.String(), "\n") + "\n\n"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// InDOT spells escaped text for a quoted label, where Graphviz gives a meaning to backslashes and
// to HTML entities.
func InDOT(escaped string) string { return dotEscapes.Replace(escaped) }

// DOT draws a failing execution for Graphviz: a column for each process, with reads-from in green
// and coherence in orange.
func DOT(prog *program.Program, execution *stateless.Execution) string {
	g := newExecutionGraph(prog, execution)
	quote := func(escaped string) string { return `"` + InDOT(cropEnd(escaped, longestMessage)) + `"` }
	var b strings.Builder
	fmt.Fprintf(&b, "digraph execution {\n  label=%s\n  node [shape=box]\n", quote(fmt.Sprintf("line %d: %s", g.Violation.Line, Escape(g.Violation.Message))))
	for i, e := range g.Events {
		if e.Process < 0 {
			fmt.Fprintf(&b, "  n%d [label=%s, style=dashed]\n", i, quote("init: "+e.label))
			continue
		}
		first := i == 0 || g.Events[i-1].Process != e.Process
		if first {
			fmt.Fprintf(&b, "  subgraph cluster_%d {\n    label=%s\n", e.Process, quote(Escape(prog.Processes[e.Process].Name)))
		}
		fmt.Fprintf(&b, "    n%d [label=%s]\n", i, quote(fmt.Sprintf("%s, line %d: %s", e.name, e.Line, e.label)))
		if e.Joined {
			fmt.Fprintf(&b, "    n%d -> n%d [style=bold, label=atomic]\n", i-1, i)
		} else if !first {
			fmt.Fprintf(&b, "    n%d -> n%d\n", i-1, i)
		}
		if i+1 == len(g.Events) || g.Events[i+1].Process != e.Process {
			b.WriteString("  }\n")
		}
	}
	edge := func(from, to int, label, color string) {
		fmt.Fprintf(&b, "  n%d -> n%d [label=%s, color=%s, fontcolor=%[4]s, constraint=%t]\n", from, to, label, color, g.Events[from].Process < 0)
	}
	for i, e := range g.Events {
		for _, source := range e.From {
			edge(source, i, "rf", "darkgreen")
		}
	}
	for _, order := range g.Coherence {
		for i := 1; i < len(order); i++ {
			edge(order[i-1], order[i], "co", "darkorange")
		}
	}
	return b.String() + "}\n"
}
