package report

import (
	"fmt"
	"strings"

	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/program"
)

func (r *fenceReport) Text(style Style) string {
	details := count(r.Searches, "verification") + ", " + Duration(r.result.Elapsed)
	if r.Model != program.TSO.String() {
		details = r.Model + ", " + details
	}
	if r.opts.Verify.Param {
		details = "for any number of processes, " + details
	}
	tone := [...]tone{fencing.Unknown: warning, fencing.Safe: good, fencing.Fixed: good, fencing.Unfixable: bad}[r.result.Verdict]
	parts := []string{r.headline(style, tone, r.summary(), details) + noteLines(style, r.File, r.source(), r.result.Notes)}
	if r.result.Verdict == fencing.Unknown {
		parts[0] += style.paragraph(r.bounds()...)
	}
	if r.counterexample != nil {
		return parts[0] + "\n" + r.counterexample.text(style, r.File)
	}
	for i := range r.Fences {
		parts = append(parts, r.fenceText(style, i))
	}
	if r.Choices != nil {
		parts = append(parts, r.choicesText(style))
	}
	parts = append(parts, r.existingText(style, r.result.Removable, "can be removed")...)
	parts = append(parts, r.existingText(style, r.result.Unchecked, "may be removable; a limit ended the check")...)
	if r.Written {
		parts = append(parts, "Verified the edited program and wrote it to "+Escape(r.File)+".\n")
	}
	return strings.Join(parts, "\n")
}

func (r *fenceReport) summary() string {
	switch r.result.Verdict {
	case fencing.Safe:
		return "no fence is needed"
	case fencing.Fixed:
		return r.size() + ", proved minimum"
	}
	return r.Reason
}

func (r *fenceReport) size() string {
	size := count(len(r.Fences), "fence")
	if r.result.Cost != len(r.Fences) {
		size += fmt.Sprintf(" of cost %d", r.result.Cost)
	}
	return size
}

func (r *fenceReport) bounds() []string {
	upper := "No set of fences has been proved sufficient."
	if r.result.Proved {
		upper = "The best set proved sufficient has " + r.size() + "."
	}
	return []string{upper, fmt.Sprintf("Every sufficient set costs at least %d.", r.result.LowerBound)}
}

func (r *fenceReport) processName(process int) string {
	return r.result.Program.Processes[process].Name
}

func (r *fenceReport) fenceText(style Style, i int) string {
	f, pos := r.Fences[i], r.result.Fences[i].Pos
	names := make([]string, len(f.Processes))
	for k, process := range f.Processes {
		names[k] = r.processName(process)
	}
	text := place(r.File, r.source(), pos) + ": " + style.paint(strong, strings.TrimSpace(f.Kind+" fence "+f.Side+" this")) +
		", in " + Escape(sentenceList(names)) + "\n" + excerpt(style, r.source(), pos)
	if f.Keeps != nil {
		text += style.paragraph("It keeps "+r.processName(f.Keeps.Process)+"'s "+f.Keeps.Write.String(), "before its "+f.Keeps.Before.String()+".")
	}
	switch {
	case f.Without != nil && f.Kind == kindName(fencing.Full):
		text += "\nWith a store-store fence in its place:\n" + f.Without.text(style, r.File)
	case f.Without != nil:
		text += "\nWithout it:\n" + f.Without.text(style, r.File)
	case r.opts.Runs && r.result.Verdict == fencing.Fixed:
		text += "A limit ended the search for the run without it.\n"
	}
	return strings.TrimRight(text, "\n") + "\n"
}

func (a sourceAccess) String() string {
	return fmt.Sprintf("%s of %s (line %d)", a.Kind, a.Variable, a.Line)
}

func (r *fenceReport) choicesText(style Style) string {
	sets := r.Sets.count()
	if sets.BitLen() == 1 {
		return "This is the only inclusion-minimal set.\n"
	}
	text := sets.String() + " sets are inclusion-minimal. Each takes one alternative from every item:\n"
	for _, choice := range r.result.Choices {
		var alternatives []string
		for _, alternative := range choice {
			var fences []string
			for _, f := range alternative {
				fences = append(fences, r.brief(f))
			}
			alternatives = append(alternatives, strings.Join(fences, " + "))
		}
		text += "  - " + strings.Join(fill(alternatives, " | ", style.width()-len("  - ")), "\n  | ") + "\n"
	}
	return text
}

// brief names a fence by its process and line, or by its line and column.
func (r *fenceReport) brief(f fencing.Fence) string {
	line := r.source().Line(f.Pos)
	text := fmt.Sprintf("%s %d:%d", f.Side, line, r.source().Column(f.Pos))
	if r.opts.At == fencing.Writes {
		text = fmt.Sprintf("%s:%d", Escape(r.processName(f.Processes[0])), line)
	}
	if f.Kind == fencing.StoreStore {
		text += " (" + kindName(f.Kind) + ")"
	}
	return text
}

func (r *fenceReport) existingText(style Style, fences []fencing.Existing, finding string) (parts []string) {
	for _, f := range fences {
		subject := "this " + f.Word
		if strings.HasSuffix(f.Word, "write") {
			subject = "the lock on this write"
		}
		parts = append(parts, place(r.File, r.source(), f.Pos)+": "+style.paint(strong, subject+" "+finding)+"\n"+excerpt(style, r.source(), f.Pos))
	}
	return parts
}
