package report

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination"
	"github.com/dualtso/dualtso/verify"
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

	model  program.Model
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
		model: opts.Model, prog: prog, result: result,
	}
	if opts.Fair {
		t.Assumption = fairAssumption
	} else if len(prog.Progress) > 0 {
		t.result.Notes = append(result.Notes, verify.Note{Pos: prog.Progress[0].Pos, Message: "'progress' is checked only with --fair"})
	}
	t.Notes = newNotes(prog.Source, t.result.Notes)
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

func (t terminationReport) details() string {
	details := t.Method + ", "
	switch {
	case t.result.Verdict == termination.Unknown:
		details += statistics(t.result.Statistics)
	case t.result.Searched:
		details += count(t.Configurations, "configuration") + ", " + Duration(t.result.Elapsed)
	default:
		details += Duration(t.result.Elapsed)
	}
	if t.model != program.TSO {
		details = t.Model + ", " + details
	}
	return details
}

func (t terminationReport) tone() tone {
	return [...]tone{termination.Unknown: warning, termination.Terminates: good, termination.Diverges: bad}[t.result.Verdict]
}

func (t terminationReport) Text(style Style) string {
	text := t.headline(style, t.tone(), t.Reason, t.details()) + style.paragraph(t.Assumption)
	text += noteLines(style, t.File, t.prog.Source, t.result.Notes)
	if len(t.Proof) > 0 {
		text += "\n" + proofText(style, t.Proof) + "\n"
	}
	if t.Lasso != nil {
		text += "\n" + t.Lasso.text(style, t.File) + "\n"
	}
	return text + t.openLoopsText(style)
}

// complaint is a sentence about a place.
type complaint struct {
	pos  ast.Pos
	text string
}

// openLoops names each loop once, with the processes that run it.
func (t terminationReport) openLoops() (complaints []complaint) {
	names := map[int][]string{}
	for _, loop := range t.Loops {
		names[loop.Line] = append(names[loop.Line], loop.ProcessName)
	}
	for i, loop := range t.Loops {
		if runners, first := names[loop.Line]; first {
			text := "no argument bounds this loop of " + sentenceList(abridge(slices.Compact(runners), mostInCell))
			complaints = append(complaints, complaint{t.result.Argument.Open[i].Pos, text})
			delete(names, loop.Line)
		}
	}
	return complaints
}

func (t terminationReport) openLoopsText(style Style) (text string) {
	for i, c := range t.openLoops() {
		if i == mostInCell {
			return text + style.paragraph("--json lists the other loops.")
		}
		text += place(t.File, t.prog.Source, c.pos) + ": " + Escape(c.text) + "\n" + excerpt(style, t.prog.Source, c.pos)
	}
	return text
}
