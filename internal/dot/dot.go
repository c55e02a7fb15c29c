// Package dot draws the processes of a program as automata, in the DOT language of Graphviz.
package dot

import (
	"fmt"
	"strings"

	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/program"
)

// Draw returns one digraph with a cluster for each process. Anonymous copies share theirs.
func Draw(p *program.Program) string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph program {\n  label=%s\n  labelloc=t\n  fontname=monospace\n", quote(`\n`, p.Source.Name))
	b.WriteString("  node [fontname=monospace, shape=circle, width=0.2, label=\"\"]\n  edge [fontname=monospace, fontsize=10]\n")
	for _, class := range p.Templates() {
		drawProcess(&b, p, class[0], len(class))
	}
	b.WriteString("}\n")
	return b.String()
}

func drawProcess(b *strings.Builder, p *program.Program, number, copies int) {
	process := p.Processes[number]
	title := process.Name
	if copies > 1 {
		title = fmt.Sprintf("%s to %s", title, p.Processes[number+copies-1].Name)
	}
	fmt.Fprintf(b, "  subgraph cluster_%d {\n    label=%s\n", number, quote(`\n`, title))
	fmt.Fprintf(b, "    p%d [shape=none, height=0]\n    p%[1]d -> p%[1]d_0\n", number)
	a := newAutomaton(p, process.Code)
	for i, node := range process.Code.Nodes {
		var attributes []string
		if node.Labels != nil {
			attributes = append(attributes, "shape=box, height=0.3, label="+quote(`\n`, strings.Join(node.Labels, ", ")))
		}
		switch {
		case a.entries[i] == 0:
			attributes = append(attributes, "style=dashed")
		case len(node.Edges) == 0:
			attributes = append(attributes, "peripheries=2")
		case a.inside[i] && a.shown[i]:
			attributes = append(attributes, "shape=point, width=0.07")
		}
		if attributes != nil {
			fmt.Fprintf(b, "    p%d_%d [%s]\n", number, i, strings.Join(attributes, ", "))
		}
	}
	for _, arrow := range a.arrows {
		fmt.Fprintf(b, "    p%d_%d -> p%[1]d_%[3]d [label=%s]\n", number, arrow.from, arrow.to, quote(`\l`, arrow.lines...))
	}
	b.WriteString("  }\n")
}

// quote returns a DOT string that shows the lines as they are. Each is followed by the ending, which
// sets its alignment.
func quote(ending string, lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(" " + report.InDOT(report.Escape(crop(line))) + " " + ending)
	}
	return `"` + b.String() + `"`
}

// longestLine, in bytes, keeps a picture legible and a label within what Graphviz reads.
const longestLine = 160

func crop(text string) string {
	if len(text) <= longestLine {
		return text
	}
	return strings.ToValidUTF8(text[:longestLine-3], "") + "..."
}
