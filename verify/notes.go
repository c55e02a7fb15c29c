package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// This file finds the reasons why a "safe" may be emptier than its reader thinks.

// EscapeNotes notes the places, given in source order, at which a range has blocked a process.
func EscapeNotes(p *program.Program, escapes []ast.Pos) (notes []Note) {
	for _, pos := range slices.CompactFunc(escapes, func(a, b ast.Pos) bool { return p.Source.Line(a) == p.Source.Line(b) }) {
		notes = append(notes, Note{pos, "a value may leave its range here, which blocks the process; the verdict may rest on that"})
	}
	return notes
}

// label is a label of one process declaration, as the properties mention it.
type label struct {
	group  int
	name   string
	places []*program.Expr
}

// goal is a situation that must come about for a property to mean anything.
type goal struct {
	program.Property
	name, remark string
}

// UnreachedGoals notes each label in a never property that no process reaches, even on its own, and a
// final property of a program that cannot end. Memorax's files use such labels on purpose, and a
// litmus test asks only about the runs that end, so only .tso is looked at. decide supplies the
// Verdict and Reason for variants of p.
func UnreachedGoals(p *program.Program, decide func(*program.Program) (Result, error)) (notes []Note, err error) {
	if p.RangesBlock || p.Question != nil {
		return nil, nil
	}
	for _, g := range goals(p) {
		alone := *p
		alone.Properties = []program.Property{g.Property}
		result, err := decide(&alone)
		if err != nil {
			return nil, err
		}
		switch result.Verdict {
		case Safe:
			notes = append(notes, Note{g.Pos, g.name + " is never reached, " + g.remark})
		case Unknown:
			notes = append(notes, Note{g.Pos, fmt.Sprintf("%s was not seen to be reachable (%s)", g.name, result.Reason)})
		}
	}
	return notes, nil
}

func goals(p *program.Program) (goals []goal) {
	for _, l := range mentionedLabels(p) {
		at := program.Property{Bad: &program.Expr{Op: program.Or, Args: l.places}, Pos: l.places[0].Pos}
		goals = append(goals, goal{at, p.Groups[l.group].Name + "@" + l.name, "even on its own"})
	}
	if i := slices.IndexFunc(p.Properties, func(q program.Property) bool { return q.Kind == program.Final }); i >= 0 {
		ended := program.Property{Kind: program.Final, Bad: &program.Expr{Op: program.Const, Value: 1}, Pos: p.Properties[i].Pos}
		goals = append(goals, goal{ended, "the end of the program", "so no 'final' is ever checked"})
	}
	return goals
}

// mentionedLabels leaves out the labels that are forbidden outright, as in "never P@error".
func mentionedLabels(p *program.Program) (labels []*label) {
	mention := func(e *program.Expr) {
		if e.Op != program.At {
			return
		}
		group := p.GroupOf(e.Process)
		name := strings.Join(p.Processes[e.Process].Code.Nodes[e.Ref.Base].Labels, ", ")
		i := slices.IndexFunc(labels, func(l *label) bool { return l.group == group && l.name == name })
		if i < 0 {
			i, labels = len(labels), append(labels, &label{group: group, name: name})
		}
		labels[i].places = append(labels[i].places, e)
	}
	var visit func(e *program.Expr)
	visit = func(e *program.Expr) {
		anyCopy := e.Op == program.Gt && e.Args[0].Op == program.Count && e.Args[1].Op == program.Const && e.Args[1].Value == 0
		if e.Op == program.Or {
			for _, arg := range e.Args {
				visit(arg)
			}
		} else if e.Op != program.At && !anyCopy {
			e.Walk(mention)
		}
	}
	for _, property := range p.Properties {
		if property.Kind == program.Never {
			visit(property.Bad)
		}
	}
	return labels
}
