package causal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// This file words the lemmas. Nothing in it bears on the verdict.

const unnamed = "an intermediate value"

func (e *examination) record(round []*step, lemma Lemma) {
	lemma.Loop = e.loop(round)
	for _, c := range e.cases {
		lemma.Case = append(lemma.Case, e.spellCondition(c))
		for _, t := range c.Terms {
			e.blame(&lemma, e.cellOf(t.Var), anyStore)
		}
	}
	e.found = append(e.found, lemma)
}

// contradiction records that the conditions of steps cannot go on holding.
func (e *examination) contradiction(steps []*step) {
	var lemma Lemma
	for _, s := range steps {
		for _, a := range s.accesses {
			if !a.write && a.known() && e.census.private(e.number, a.first) {
				e.blame(&lemma, a.first, anyStore)
			}
		}
	}
	if len(steps) > 0 {
		e.record(steps, lemma)
	}
}

// ownLemma describes how s lowers f.
func (p *process) ownLemma(s *step, f linear.Form) (lemma Lemma) {
	var named linear.Form
	for _, t := range f.Terms {
		u := s.update(t.Var)
		if u != nil {
			lemma.Step = u.pos
		}
		if u != nil || p.variable(t.Var).Name != unnamed {
			named.Terms = append(named.Terms, t)
		}
		d := down
		if t.Coeff < 0 {
			d = up
		}
		p.blame(&lemma, p.cellOf(t.Var), against(d))
	}
	if lemma.Rises = !slices.ContainsFunc(named.Terms, func(t linear.Term) bool { return t.Coeff > 0 }); lemma.Rises {
		named = named.Times(-1)
	}
	lemma.Rank = p.spell(named)
	return lemma
}

// sharedLemma describes how a store moves its cell in direction d.
func (p *process) sharedLemma(store access, d direction) Lemma {
	lemma := Lemma{Step: store.pos, Rank: p.program.Cells[store.first].Name, Rises: d == up}
	if !store.known() {
		lemma.Rank = "one of " + lemma.Rank + " to " + p.program.Cells[store.last].Name
	}
	for cell := store.first; cell <= store.last; cell++ {
		p.blame(&lemma, cell, against(d))
	}
	return lemma
}

func anyStore(retiredStore) bool { return true }

// against tells the stores that may undo a move in direction d.
func against(d direction) func(retiredStore) bool {
	return func(store retiredStore) bool { return !store.drift[d].strict }
}

// blame gives a lemma that has no cause the harmful stores of other processes to a cell, if it is one.
func (p *process) blame(lemma *Lemma, cell int, harmful func(retiredStore) bool) {
	if lemma.Causes > 0 || cell < 0 {
		return
	}
	writers := map[int]bool{}
	for _, store := range slices.Backward(p.census.cells[cell].retired) {
		if store.Process != p.number && harmful(store) && !writers[store.Process] {
			lemma.Cause, lemma.Causes, writers[store.Process] = store.Cause, lemma.Causes+store.copies, true
		}
	}
}

// cellOf returns the cell that v stands for, or a negative number for a register.
func (p *process) cellOf(v linear.Var) int { return int(v) - len(p.Code.Registers) }

func (p *process) variable(v linear.Var) program.Variable {
	if cell := p.cellOf(v); cell >= 0 {
		return p.program.Cells[cell].Variable
	}
	register := p.Code.Registers[v]
	if register.Name == "" {
		register.Name = unnamed
	}
	return register
}

// spell writes the terms of f, the positive ones first.
func (p *process) spell(f linear.Form) string {
	var added, taken []string
	for _, t := range f.Terms {
		name := p.variable(t.Var).Name
		if size := max(t.Coeff, -t.Coeff); size > 1 {
			name = fmt.Sprintf("%d*%s", size, name)
		}
		if t.Coeff > 0 {
			added = append(added, name)
		} else {
			taken = append(taken, name)
		}
	}
	return strings.Join(slices.Insert(taken, 0, strings.Join(added, " + ")), " - ")
}

func (p *process) spellCondition(c linear.Form) string {
	first := p.variable(c.Terms[0].Var)
	switch positive := c.Terms[0].Coeff > 0; {
	case len(c.Terms) == 1 && first.Domain.Bool:
		return fmt.Sprintf("%s is %t", first.Name, positive)
	case positive:
		return fmt.Sprintf("%s >= %d", p.spell(c), -c.Const)
	}
	return fmt.Sprintf("%s <= %d", p.spell(c.Times(-1)), c.Const)
}
