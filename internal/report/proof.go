package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination/causal"
)

const (
	mostCases = 10 // that a proof spells out
	bullet    = "- "
)

// lemma is a causal.Lemma in the names and lines of the source. Its site is the loop.
type lemma struct {
	site
	Rank     string   `json:"rank,omitempty"`
	StepLine int      `json:"step_line,omitempty"`
	Rises    bool     `json:"rises,omitempty"`
	Case     []string `json:"case,omitempty"`
	Cause    *cause   `json:"cause,omitempty"`
}

type cause struct {
	site
	Variable string `json:"variable"`
	Others   int    `json:"others"`
}

func newSite(prog *program.Program, process int, pos ast.Pos) site {
	return site{process, prog.Processes[process].Name, prog.Source.Line(pos)}
}

func newLemmas(prog *program.Program, found []causal.Lemma) []lemma {
	lemmas := make([]lemma, len(found))
	for i, l := range found {
		lemmas[i] = lemma{newSite(prog, l.Process, l.Pos), l.Rank, prog.Source.Line(l.Step), l.Rises, l.Case, nil}
		if l.Causes > 0 {
			lemmas[i].Cause = &cause{newSite(prog, l.Cause.Process, l.Cause.Pos), prog.Cells[l.Cause.Cell].Name, l.Causes - 1}
		}
	}
	return lemmas
}

// causalProof tells the lemmas from effect to cause, and of those that differ only in numbers, one.
func causalProof(lemmas []lemma) []string {
	if len(lemmas) == 0 {
		return []string{"No process has a loop that can repeat for ever, other than to wait."}
	}
	type kind struct {
		shape string
		nth   int // tells apart the lines of one process that have the same shape
	}
	type owner struct {
		shape   string
		process int
	}
	var kinds []kind
	members, lines := map[kind][]lemma{}, map[owner][]int{}
	for _, l := range slices.Backward(lemmas) {
		shape := strings.Join(strings.FieldsFunc(fmt.Sprint(l.Rank, l.Rises, l.Case, l.Cause == nil), unicode.IsDigit), "")
		own := owner{shape, l.Process}
		if !slices.Contains(lines[own], l.StepLine) {
			lines[own] = append(lines[own], l.StepLine)
		}
		k := kind{shape, slices.Index(lines[own], l.StepLine)}
		if members[k] == nil {
			kinds = append(kinds, k)
		}
		members[k] = append(members[k], l)
	}
	proof := []string{"Suppose that a process runs for ever. Then it repeats a step of some loop for ever."}
	for _, k := range kinds[:min(len(kinds), mostCases)] {
		slices.SortStableFunc(members[k], func(a, b lemma) int { return a.Process - b.Process })
		proof = append(proof, bullet+members[k][0].sentence()+likewise(members[k]))
	}
	if len(kinds) > mostCases {
		proof = append(proof, bullet+"And so on: --json lists all "+count(len(lemmas), "case")+".")
	}
	return append(proof, "Each cause is a case of its own and none leads back to itself, so every run is finite.")
}

func (l lemma) sentence() string {
	text := fmt.Sprintf("In its loop at line %d, %s", l.Line, l.ProcessName)
	if len(l.Case) > 0 {
		text = fmt.Sprintf("If from some time on %s, then in its loop at line %d, %s", sentenceList(l.Case), l.Line, l.ProcessName)
	}
	switch {
	case l.Rank == "":
		text += " has steps whose conditions cannot hold round after round."
	case l.Rises:
		text += fmt.Sprintf(" raises %s (line %d) towards a bound.", l.Rank, l.StepLine)
	default:
		text += fmt.Sprintf(" lowers %s (line %d) towards a bound.", l.Rank, l.StepLine)
	}
	if l.Cause == nil {
		return text + " No step that can repeat undoes that, so it ends."
	}
	text += fmt.Sprintf(" That ends unless %s is changed for ever by %s (line %d)", l.Cause.Variable, l.Cause.ProcessName, l.Cause.Line)
	if l.Cause.Others > 0 {
		text += fmt.Sprintf(" or another of its %d writers", l.Cause.Others+1)
	}
	return text + "."
}

// likewise sums up the lemmas after the first. They are ordered by process.
func likewise(similar []lemma) string {
	processes := slices.CompactFunc(slices.Clone(similar), func(a, b lemma) bool { return a.Process == b.Process })
	switch {
	case len(similar) == 1:
		return ""
	case len(processes) == 1:
		return " Likewise in " + count(len(similar)-1, "more case") + "."
	case len(processes) == 2:
		return " Likewise for " + processes[1].ProcessName + "."
	}
	return fmt.Sprintf(" Likewise for %s and %s.", processes[1].ProcessName, count(len(processes)-2, "other"))
}

// proofText sets the sentences of a proof, with those of a list indented.
func proofText(style Style, proof []string) (text string) {
	for _, sentence := range proof {
		item, listed := strings.CutPrefix(sentence, bullet)
		if !listed {
			text += style.paragraph(sentence)
			continue
		}
		lines := fill(strings.Split(Escape(item), " "), " ", style.width()-len(bullet))
		text += bullet + strings.Join(lines, "\n"+strings.Repeat(" ", len(bullet))) + "\n"
	}
	return text
}
