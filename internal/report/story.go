package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// Past these lengths a list stops helping the reader. JSON is never abridged.
const (
	mostInSentence = 12
	mostInCell     = 6
	mostOvertakes  = 6
)

const noBufferNeeded = "This bug needs no store buffer: it also happens under sequential consistency."

// text tells the story of the run: what broke, the source lines involved, the steps, and why the
// store buffers made it possible. The explanation comes last, where it stays on the screen.
func (c *counterexample) text(style Style, file string) string {
	text, explained := c.story(style, file, c.trace.Violation.Pos, c.trace.Violation.Message, c.end())
	if !explained {
		text += "\n" + style.paragraph(noBufferNeeded)
	}
	return text + "\n"
}

func complain(style Style, file string, source *ast.Source, pos ast.Pos, complaint string) string {
	return place(file, source, pos) + ": " + style.paint(strong, cropEnd(Escape(complaint), longestMessage)) + "\n" + excerpt(style, source, pos)
}

// story tells a run between a complaint about a place and the sentences on how it ends. It reports
// whether it had delayed stores to explain.
func (c *counterexample) story(style Style, file string, pos ast.Pos, complaint string, end ...string) (text string, explained bool) {
	passed := c.passed()
	rows, numbers := c.rows(passed)
	parts := []string{complain(style, file, c.prog.Source, pos, complaint)}
	if lines := c.lines(); len(lines) > 0 {
		parts = append(parts, "The run uses these lines:\n"+listing(style, c.prog.Source, lines))
	}
	if len(c.Initial) > 0 {
		parts = append(parts, style.paragraph(c.start()))
	}
	if len(rows) > 0 {
		parts = append(parts, lanes(style, c.prog, rows))
	}
	parts = append(parts, style.paragraph(end...))
	explanation := c.explanation(style, numbers, passed)
	if explanation != "" {
		parts = append(parts, explanation)
	}
	return strings.Join(parts, "\n"), explanation != ""
}

func (c *counterexample) lines() []int {
	var lines []int
	for _, s := range c.Steps {
		if s.Line > 0 {
			lines = append(lines, s.Line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (c *counterexample) start() string {
	if len(c.Initial) <= mostInSentence {
		return "Memory starts with " + sentenceList(spell(c.Initial)) + "."
	}
	set := slices.DeleteFunc(slices.Clone(c.Initial), func(b binding) bool { return b.Value == 0 })
	if len(set) == 0 {
		return "Every variable in the run starts as 0 or false."
	}
	return "Memory starts with " + sentenceList(spell(set)) + "; the run's other variables are 0 or false."
}

// end describes the last state in the terms of the property that it breaks.
func (c *counterexample) end() string {
	broken := c.trace.Violation
	if broken.Property == nil {
		return fmt.Sprintf("%s fails at line %d: %s.", c.prog.Processes[broken.Process].Name, c.Violation.Line, broken.Message)
	}
	memory := c.trace.Initial
	if n := len(c.trace.Events); n > 0 {
		memory = c.trace.Events[n-1].Memory
	}
	var facts []string
	seen := map[string]bool{"": true}
	broken.Property.Bad.Walk(func(e *program.Expr) {
		if fact := c.fact(e, memory); !seen[fact] {
			seen[fact] = true
			facts = append(facts, fact)
		}
	})
	if len(facts) == 0 {
		return fmt.Sprintf("The last state breaks the property on line %d.", c.Violation.Line)
	}
	return fmt.Sprintf("The run ends with %s, which breaks the property on line %d.", sentenceList(facts), c.Violation.Line)
}

// fact returns what a leaf of a property sees in the last state, or "" if that is of no interest.
func (c *counterexample) fact(leaf *program.Expr, memory []program.Value) string {
	switch leaf.Op {
	case program.Memory:
		return c.cell(leaf.Ref.Base, memory[leaf.Ref.Base]).String()
	case program.LocalOf:
		process := c.prog.Processes[leaf.Process]
		return process.Name + "." + bind(process.Code.Registers[leaf.Ref.Base], c.trace.Final[leaf.Process].Regs[leaf.Ref.Base]).String()
	case program.At:
		process := c.prog.Processes[leaf.Process]
		if labels := process.Code.Nodes[leaf.Ref.Base].Labels; c.trace.Final[leaf.Process].Node == leaf.Ref.Base && len(labels) > 0 {
			return process.Name + " at " + strings.Join(labels, "/")
		}
	}
	return ""
}

// explanation has a sentence for each step that passed buffered writes to some effect.
func (c *counterexample) explanation(style Style, numbers []int, passed [][]int) string {
	told := c.delays(passed)
	text := ""
	for _, index := range told[:min(len(told), mostOvertakes)] {
		text += style.paragraph(c.delay(index, passed[index], numbers)...)
	}
	if len(told) > mostOvertakes {
		text += style.paragraph("The table marks " + count(len(told)-mostOvertakes, "more such step") + " with \"!\".")
	}
	return text
}

// delays returns the steps that passed buffered writes. Of those that a loop repeats, it has the first.
func (c *counterexample) delays(passed [][]int) (steps []int) {
	seen := map[string]bool{}
	for index, stores := range passed {
		lines := []int{c.Steps[index].Process, c.Steps[index].Line}
		for _, store := range stores {
			lines = append(lines, c.Steps[store].Line)
		}
		if key := fmt.Sprint(lines); len(stores) > 0 && !seen[key] {
			seen[key], steps = true, append(steps, index)
		}
	}
	return steps
}

// delay says in two clauses that a step passed the given stores.
func (c *counterexample) delay(index int, stores, numbers []int) []string {
	where := func(index int) string { return fmt.Sprintf(" (step %d, line %d)", numbers[index], c.Steps[index].Line) }
	var writes []string
	for _, store := range stores {
		writes = append(writes, c.Steps[store].Accesses[0].binding.String()+where(store))
	}
	delayed, pronoun := "%s's write %s was still in its store buffer", "it"
	if len(writes) > 1 {
		delayed, pronoun = "%s's writes %s were still in its store buffer", "them"
	}
	passer := c.Steps[index]
	deed := passer.Text + " block"
	if c.trace.Events[index].Kind != tso.Block {
		deed = passer.Accesses[0].Kind + " " + passer.Accesses[0].binding.String()
	}
	return []string{
		fmt.Sprintf(delayed, passer.ProcessName, sentenceList(abridge(writes, mostInCell))),
		"when its later " + deed + where(index) + " passed " + pronoun + ".",
	}
}

// passed returns, for each step, the buffered stores that it passed to some effect.
func (c *counterexample) passed() [][]int {
	stores := make([][]int, len(c.Steps))
	for _, o := range c.Overtakes {
		if o.Stale {
			stores[o.Access] = append(stores[o.Access], o.Store)
		}
	}
	return stores
}

// rows returns the table of the run, and for each step the number of its row. A store that reaches
// memory at once shares a row with its flush, so that only the delays stand out.
func (c *counterexample) rows(passed [][]int) (rows []row, numbers []int) {
	for i, s := range c.Steps {
		kind := c.trace.Events[i].Kind
		r := row{process: s.Process, line: s.Line, action: action(kind, s), memory: abridge(spell(s.Memory), mostInCell), marked: len(passed[i]) > 0}
		r.opensLoop = i == c.loop
		if kind == tso.Store || kind == tso.Flush || r.marked {
			r.buffer = abridge(spell(s.Buffer), mostInCell)
		}
		switch {
		case kind == tso.Flush && *s.Issue == i-1 && i != c.loop:
			r.action, r.opensLoop, rows = rows[len(rows)-1].action, rows[len(rows)-1].opensLoop, rows[:len(rows)-1]
		case kind == tso.Flush && len(s.Buffer) == 0:
			r.buffer = []string{emptyBuffer}
		}
		rows = append(rows, r)
		numbers = append(numbers, len(rows))
	}
	if p := c.Violation.Process; p != nil {
		rows = append(rows, row{process: *p, line: c.Violation.Line, action: []string{"fails"}, marked: true})
	}
	return rows, numbers
}

// action describes a step as phrases between which a line may break.
func action(kind tso.EventKind, s step) []string {
	switch kind {
	case tso.Flush:
		return []string{"flush " + s.Accesses[0].binding.String()}
	case tso.Choice:
		return []string{"pick " + Escape(strings.Replace(s.Text, " = ", "=", 1))}
	case tso.Arrive:
		return []string{"at " + Escape(s.Text)}
	}
	var phrases []string
	for _, a := range s.Accesses {
		phrase := a.Kind + " " + a.binding.String()
		if a.Forwarded {
			phrase += " (own)"
		}
		phrases = append(phrases, phrase)
	}
	phrases = commas(abridge(phrases, mostInCell))
	switch {
	case kind == tso.Fence, kind == tso.Block && len(phrases) == 0:
		return []string{Escape(s.Text)}
	case kind == tso.Block && len(phrases) == 1 && strings.HasSuffix(s.Text, s.Accesses[0].Kind):
		return []string{Escape(s.Text), s.Accesses[0].binding.String()} // "locked write x=1"
	case kind == tso.Block:
		return append([]string{Escape(s.Text) + ":"}, phrases...)
	}
	return phrases
}

func spell(bindings []binding) []string {
	items := make([]string, len(bindings))
	for i, b := range bindings {
		items[i] = b.String()
	}
	return items
}

// commas ends each item but the last with a comma.
func commas(items []string) []string {
	items = slices.Clone(items)
	for i := range len(items) - 1 {
		items[i] += ","
	}
	return items
}

func sentenceList(items []string) string {
	items = abridge(items, mostInSentence)
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
