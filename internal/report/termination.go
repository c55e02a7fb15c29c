package report

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination"
)

const (
	unfairAssumption = "No fairness is assumed. A process that waits for good, or that fails, counts as ended."
	fairAssumption   = "Fairness assumed: a process that stays able to run does run, and every store reaches memory."
)

type terminationReport struct {
	header
	Model          string   `json:"model"`
	Fair           bool     `json:"fair"`
	Assumption     string   `json:"assumption"`
	Method         string   `json:"method"`
	Reason         string   `json:"reason,omitempty"`
	Configurations int      `json:"configurations"`
	Seconds        float64  `json:"seconds"`
	MemoryBytes    uint64   `json:"memory_bytes"`
	Notes          []note   `json:"notes,omitempty"`
	Proof          []string `json:"proof,omitempty"`
	Lemmas         []lemma  `json:"lemmas,omitempty"`
	Loops          []site   `json:"loops,omitempty"` // that the argument leaves open
	Lasso          *lasso   `json:"lasso,omitempty"`

	prog   *program.Program
	result termination.Result
}

// site is a line as one process runs it.
type site struct {
	Process     int    `json:"process"`
	ProcessName string `json:"process_name"`
	Line        int    `json:"line"`
}

// Termination reports the result of termination.Check.
func Termination(file string, prog *program.Program, opts termination.Options, result termination.Result) Report {
	t := terminationReport{
		header: header{file, result.Verdict.String()}, Model: opts.Model.String(), Fair: opts.Fair,
		Assumption: unfairAssumption, Method: "causal argument", Reason: result.Reason,
		Configurations: result.Configurations, Seconds: result.Elapsed.Seconds(), MemoryBytes: result.Memory,
		prog: prog, result: result,
	}
	if opts.Fair {
		t.Assumption = fairAssumption
	} else if len(prog.Progress) > 0 {
		t.Notes = append(t.Notes, note{prog.Source.Line(prog.Progress[0].Pos), "'progress' is checked only with --fair"})
	}
	for _, p := range result.Vacuous {
		message := fmt.Sprintf("%s never reaches %s, so this says nothing about it", prog.Processes[p.Process].Name, p.Labels[0])
		t.Notes = append(t.Notes, note{prog.Source.Line(p.Pos), message})
	}
	if result.Searched {
		t.Method = "state graph"
	}
	switch {
	case result.Verdict == termination.Diverges:
		t.Lasso = newLasso(prog, result, opts.Fair)
	case result.Verdict == termination.Unknown:
		for _, loop := range result.Argument.Open {
			t.Loops = append(t.Loops, newSite(prog, loop.Process, loop.Pos))
		}
	case !result.Searched:
		t.Lemmas = newLemmas(prog, result.Argument.Lemmas)
		t.Proof = causalProof(t.Lemmas)
	default:
		t.Proof = t.graphProof()
	}
	return t
}

func (t terminationReport) graphProof() []string {
	proof := []string{"The state graph is complete, with " + count(t.Configurations, "configuration") + "."}
	switch {
	case !t.Fair:
		return append(proof, "It has no cycle in which a process does more than wait.")
	case len(t.prog.Progress) == 0:
		return append(proof, "It has no deadlock and no fair cycle, so every process reaches its end.")
	}
	for properties := t.prog.Progress; len(properties) > 0; {
		var names []string
		first := properties[0]
		for ; len(properties) > 0 && properties[0].Pos == first.Pos; properties = properties[1:] {
			names = append(names, t.prog.Processes[properties[0].Process].Name)
		}
		proof = append(proof, fmt.Sprintf("In every fair run, %s leads to %s for %s.", first.Labels[0], first.Labels[1], sentenceList(names)))
	}
	return proof
}

func (t terminationReport) Text(style Style) string {
	details := t.Method + ", "
	switch {
	case t.result.Verdict == termination.Unknown:
		details += statistics(t.result.Statistics)
	case t.result.Searched:
		details += count(t.Configurations, "configuration") + ", " + Duration(t.result.Elapsed)
	default:
		details += Duration(t.result.Elapsed)
	}
	if t.Model != program.TSO.String() {
		details = t.Model + ", " + details
	}
	tones := [...]tone{termination.Unknown: warning, termination.Terminates: good, termination.Diverges: bad}
	text := t.headline(style, tones[t.result.Verdict], t.Reason, details) + style.paragraph(t.Assumption)
	for _, n := range t.Notes {
		text += fmt.Sprintf("%s:%d: %s: %s\n", Escape(t.File), n.Line, style.paint(warning, "note"), Escape(n.Message))
	}
	if len(t.Proof) > 0 {
		text += "\n" + proofText(style, t.Proof) + "\n"
	}
	if t.Lasso != nil {
		text += "\n" + t.Lasso.text(style, t.File) + "\n"
	}
	return text + t.openLoops(style)
}

// openLoops names each loop once, with the processes that run it.
func (t terminationReport) openLoops(style Style) (text string) {
	var lines []int
	for i, loop := range t.Loops {
		if slices.Contains(lines, loop.Line) {
			continue
		}
		if lines = append(lines, loop.Line); len(lines) > mostInCell {
			return text + style.paragraph("--json lists the other loops.")
		}
		var names []string
		for _, other := range t.Loops[i:] {
			if other.Line == loop.Line {
				names = append(names, other.ProcessName)
			}
		}
		pos := t.result.Argument.Open[i].Pos
		text += place(t.File, t.prog.Source, pos) + ": no argument bounds this loop of " +
			Escape(sentenceList(abridge(slices.Compact(names), mostInCell))) + "\n" + excerpt(style, t.prog.Source, pos)
	}
	return text
}
