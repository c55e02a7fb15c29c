package report

import (
	"fmt"
	"strings"

	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/internal/page"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

const noAnswer = "The search ended without an answer, so the program may or may not have a bug. " +
	"If --timeout or --max-memory ended it, a higher limit or fewer processes may settle it."

func (v verification) sheet() *sheet {
	s := v.newSheet(v.tone(), v.Reason, v.details(), v.result.Program.Source)
	switch v.result.Verdict {
	case verify.Unknown:
		s.say(noAnswer)
	case verify.Safe:
		s.addProperties(v.result.Program)
	case verify.Unsafe:
		s.addCounterexample(v.counterexample, v.model)
	}
	s.addNotes(v.Notes)
	return s
}

// addProperties says what "safe" covers.
func (s *sheet) addProperties(prog *program.Program) {
	s.say("No run breaks a property or an assertion, however long it is.")
	for _, property := range prog.Properties {
		if !s.marks[property.Pos] {
			s.point(property.Pos, page.Finding{Tone: page.Good, Title: "holds in every run"})
		}
	}
}

func (r *fenceReport) sheet() *sheet {
	s := r.newSheet(r.tone(), r.summary(), r.details(), r.source())
	switch r.result.Verdict {
	case fencing.Unknown:
		s.say(strings.Join(r.bounds(), " "))
	case fencing.Safe:
		s.addProperties(r.result.Program)
	case fencing.Unfixable:
		s.addCounterexample(r.counterexample, r.opts.Verify.Model)
	}
	for i, f := range r.result.Fences {
		s.point(f.Pos, r.finding(r.Fences[i], f.Without))
	}
	for _, f := range r.result.Removable {
		s.point(f.Pos, page.Finding{Tone: page.Warning, Title: existingSubject(f) + " " + removable})
	}
	for _, f := range r.result.Unchecked {
		s.point(f.Pos, page.Finding{Tone: page.Warning, Title: existingSubject(f) + " " + unchecked})
	}
	s.addNotes(r.Notes)
	if r.Choices != nil {
		opening, items := r.choices()
		s.say(opening)
		for _, alternatives := range items {
			s.say("- " + strings.Join(alternatives, " | "))
		}
	}
	if r.Written {
		s.say(r.writtenTo() + " This page shows the text as it was before.")
	}
	return s
}

func (r *fenceReport) finding(f fence, without *fencing.Run) page.Finding {
	finding := page.Finding{
		Tone: page.Good, Title: f.proposal() + ", " + r.scope(f), Text: strings.Join(r.purpose(f), " "),
		Insertion: &page.Insertion{Text: f.name(), Remark: Escape(r.scope(f)), Before: f.Side == fencing.Before.String()},
	}
	if without != nil {
		c := newCounterexample(without.Program, without.Trace)
		run := c.run(r.opts.Verify.Model, c.end())
		run.Title = fmt.Sprintf("Why the %s %s line %d is needed", f.name(), f.Side, f.Line)
		run.Subtitle = f.absence() + ": " + cropEnd(Escape(c.Violation.Message), longestMessage)
		finding.Run, run.Story = run, nil
	}
	return finding
}

func (p Patch) sheet() *sheet { return p.Of.(illustrated).sheet() }

func (t terminationReport) sheet() *sheet {
	s := t.newSheet(t.tone(), t.Reason, t.details(), t.prog.Source)
	s.say(t.Assumption)
	s.say(t.Proof...)
	bounded := map[int]bool{}
	for _, l := range t.Lemmas {
		if !bounded[l.Line] {
			bounded[l.Line] = true
			s.Labels = append(s.Labels, page.Label{Tone: page.Good, Line: l.Line, Text: "repeats finitely often"})
		}
	}
	if t.Lasso != nil {
		s.addLasso(t.Lasso, t.model)
	}
	for _, c := range t.openLoops() {
		s.point(c.pos, page.Finding{Tone: page.Warning, Title: c.text})
	}
	s.addNotes(t.Notes)
	return s
}
