package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/internal/page"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// addCounterexample adds the violation as a finding, with the run that leads to it.
func (s *sheet) addCounterexample(c *counterexample, model program.Model) {
	broken := c.trace.Violation
	run := c.run(model, c.end())
	if len(c.delays(c.passed())) == 0 {
		run.Story = append(run.Story, page.Sentence{Text: noBufferNeeded, Step: len(run.Steps)})
	}
	s.point(broken.Pos, page.Finding{Tone: page.Bad, Title: broken.Message, Run: run})
}

// addLasso labels the source too, since a process that is held up may have no step to show for it.
func (s *sheet) addLasso(l *lasso, model program.Model) {
	s.point(l.pos, page.Finding{Tone: page.Bad, Title: l.Message, Run: l.run(model, l.ending()...)})
	fates := map[int][]string{}
	for _, f := range l.Processes {
		fates[f.Line] = append(fates[f.Line], Escape(f.ProcessName)+" "+f.deed())
	}
	for _, line := range slices.Sorted(maps.Keys(fates)) {
		s.Labels = append(s.Labels, page.Label{Tone: page.Bad, Line: line, Text: strings.Join(abridge(fates[line], mostInCell), ", ")})
	}
}

// run has one step for each row of the table, so the page and the text share their step numbers.
func (c *counterexample) run(model program.Model, end ...string) *page.Run {
	passed := c.passed()
	rows, numbers := c.rows(passed)
	run := &page.Run{Cells: []page.Cell{}, Buffered: model != program.SC, End: Escape(strings.Join(end, " "))}
	cellOf := map[string]int{}
	for i, b := range c.Initial {
		cellOf[b.Variable] = i
		run.Cells = append(run.Cells, page.Cell{Name: Escape(b.Variable), Value: b.domain.Format(b.Value)})
	}
	if len(c.Initial) > 0 {
		run.Start = c.start()
	}
	processes := participants(rows)
	for _, process := range processes {
		run.Lanes = append(run.Lanes, Escape(c.prog.Processes[process].Name))
	}
	for _, r := range rows {
		lane, _ := slices.BinarySearch(processes, r.process)
		run.Steps = append(run.Steps, page.Step{Lane: lane, Line: r.line, Action: strings.Join(r.action, " "), Marked: r.marked})
		if r.opensLoop {
			run.Loop = len(run.Steps)
		}
	}
	for i, s := range c.Steps {
		shown := &run.Steps[numbers[i]-1]
		switch kind := c.trace.Events[i].Kind; {
		case kind == tso.Store && len(s.Memory) == 0:
			shown.Buffers = s.Accesses[0].binding.String()
		case kind == tso.Flush && numbers[*s.Issue] == numbers[i]:
			shown.Buffers = ""
		case kind == tso.Flush:
			shown.Flushes = numbers[*s.Issue]
		}
		for _, a := range s.Accesses {
			if a.Kind == "read" && !a.Forwarded {
				shown.Reads = append(shown.Reads, cellOf[a.Variable])
			}
		}
		for _, b := range s.Memory {
			shown.Writes = append(shown.Writes, page.Write{Cell: cellOf[b.Variable], Value: b.domain.Format(b.Value)})
		}
		for _, store := range passed[i] {
			shown.Passes = append(shown.Passes, numbers[store])
		}
	}
	delays := c.delays(passed)
	for _, i := range delays[:min(len(delays), mostOvertakes)] {
		text := Escape(strings.Join(c.delay(i, passed[i], numbers), " "))
		run.Story = append(run.Story, page.Sentence{Text: text, Step: numbers[i]})
	}
	run.Story = append(run.Story, page.Sentence{Text: run.End, Step: len(rows)})
	return run
}
