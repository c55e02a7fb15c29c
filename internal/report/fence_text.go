package report

import (
	"fmt"
	"strings"

	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/program"
)

// What may be said of a fence that the program has already.
const (
	removable = "can be removed"
	unchecked = "may be removable; a limit ended the check"
)

func (r *fenceReport) details() string {
	details := count(r.Searches, "verification") + ", " + Duration(r.result.Elapsed)
	if r.Model != program.TSO.String() {
		details = r.Model + ", " + details
	}
	if r.opts.Verify.Param {
		details = "for any number of processes, " + details
	}
	return details
}

func (r *fenceReport) tone() tone {
	return [...]tone{fencing.Unknown: warning, fencing.Safe: good, fencing.Fixed: good, fencing.Unfixable: bad}[r.result.Verdict]
}

func (r *fenceReport) Text(style Style) string {
	parts := []string{r.headline(style, r.tone(), r.summary(), r.details()) + noteLines(style, r.File, r.source(), r.result.Notes)}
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
	parts = append(parts, r.existingText(style, r.result.Removable, removable)...)
	parts = append(parts, r.existingText(style, r.result.Unchecked, unchecked)...)
	if r.Written {
		parts = append(parts, Escape(r.writtenTo())+"\n")
	}
	return strings.Join(parts, "\n")
}

func (r *fenceReport) writtenTo() string {
	return "Verified the edited program and wrote it to " + r.File + "."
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
	text := place(r.File, r.source(), pos) + ": " + style.paint(strong, f.proposal()) + ", " + Escape(r.scope(f)) + "\n" + excerpt(style, r.source(), pos)
	if f.Keeps != nil {
		text += style.paragraph(r.purpose(f)...)
	}
	switch {
	case f.Without != nil:
		text += "\n" + f.absence() + ":\n" + f.Without.text(style, r.File)
	case r.opts.Runs && r.result.Verdict == fencing.Fixed:
		text += "A limit ended the search for the run without it.\n"
	}
	return strings.TrimRight(text, "\n") + "\n"
}

func (f fence) name() string     { return strings.TrimSpace(f.Kind + " fence") }
func (f fence) proposal() string { return f.name() + " " + f.Side + " this" }

// absence names the program whose run shows that the fence is needed.
func (f fence) absence() string {
	if f.Kind == kindName(fencing.Full) {
		return "With a store-store fence in its place"
	}
	return "Without it"
}

func (r *fenceReport) scope(f fence) string {
	names := make([]string, len(f.Processes))
	for k, process := range f.Processes {
		names[k] = r.processName(process)
	}
	return "in " + sentenceList(names)
}

// purpose returns the clauses of a sentence, or none if the reason for the fence is not known.
func (r *fenceReport) purpose(f fence) []string {
	if f.Keeps == nil {
		return nil
	}
	return []string{"It keeps " + r.processName(f.Keeps.Process) + "'s " + f.Keeps.Write.String(), "before its " + f.Keeps.Before.String() + "."}
}

func (a sourceAccess) String() string {
	return fmt.Sprintf("%s of %s (line %d)", a.Kind, a.Variable, a.Line)
}

func (r *fenceReport) choicesText(style Style) string {
	opening, items := r.choices()
	text := opening + "\n"
	for _, alternatives := range items {
		text += "  - " + strings.Join(fill(alternatives, " | ", style.width()-len("  - ")), "\n  | ") + "\n"
	}
	return text
}

// choices describes the inclusion-minimal sets as a list whose items are alternatives.
func (r *fenceReport) choices() (opening string, items [][]string) {
	sets := r.Sets.count()
	if sets.BitLen() == 1 {
		return "This is the only inclusion-minimal set.", nil
	}
	for _, choice := range r.result.Choices {
		var alternatives []string
		for _, alternative := range choice {
			var fences []string
			for _, f := range alternative {
				fences = append(fences, r.brief(f))
			}
			alternatives = append(alternatives, strings.Join(fences, " + "))
		}
		items = append(items, alternatives)
	}
	return sets.String() + " sets are inclusion-minimal. Each takes one alternative from every item:", items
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
		parts = append(parts, place(r.File, r.source(), f.Pos)+": "+style.paint(strong, existingSubject(f)+" "+finding)+"\n"+excerpt(style, r.source(), f.Pos))
	}
	return parts
}

func existingSubject(f fencing.Existing) string {
	if strings.HasSuffix(f.Word, "write") {
		return "the lock on this write"
	}
	return "this " + f.Word
}
