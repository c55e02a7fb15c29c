package causal

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// This file handles counters that several processes both raise and lower, as in a Petri net.
//
// A cell is a stock if every store to it is locked and adds a constant, and every step that takes from
// it also reads it above a bound. Such a read comes from memory, because the step drains its buffer in
// each round. After the last one, each process takes only so much more, so the stock is bounded
// below. The number of processes at a cut point is a stock as well. If no mix of steps that includes a
// given one leaves all stocks as high as it found them, then by Farkas' lemma some weighted sum of the
// stocks falls with that step and rises with none, and the step cannot recur.

// maxRecipes bounds the unknowns of that question.
const maxRecipes = 256

// ledger has an unknown for each recipe: for each different effect that steps have on the stocks.
type ledger struct {
	recipes map[string]linear.Var
	stocks  map[stock]int // the index in balance
	// balance says that no recipe is used a negative number of times, and that no stock shrinks.
	balance []linear.Form
}

// stock is a cut point of a code, or with a nil code a cell.
type stock struct {
	code  *program.Code
	index int
}

// balance strikes out the steps that take more than any mix gives back, and reports whether there
// were any.
func (v *prover) balance() (struck bool) {
	spoilt := v.spoiltCells()
	book := ledger{recipes: map[string]linear.Var{}, stocks: map[stock]int{}}
	recipeOf := map[*step]linear.Var{}
	for _, p := range v.processes {
		for _, s := range p.steps {
			v.meter.Spend(stepWork)
			if recipeOf[s] = book.enter(p.effect(s, spoilt)); len(book.recipes) > maxRecipes {
				return false
			}
		}
	}
	unaffordable := map[linear.Var]bool{}
	for _, p := range v.processes {
		var kept, gone []*step
		for _, s := range p.steps {
			i := slices.IndexFunc(s.accesses, func(a access) bool { return a.drift[down].strict && !spoilt[a.first] })
			if _, known := unaffordable[recipeOf[s]]; !known && i >= 0 {
				v.meter.Spend(stepWork * len(book.balance))
				unaffordable[recipeOf[s]] = linear.Refute(book.balance, linear.Of(recipeOf[s]).Offset(-1))
			}
			if i < 0 || !unaffordable[recipeOf[s]] {
				kept = append(kept, s)
				continue
			}
			gone = append(gone, s)
			lemma := p.sharedLemma(s.accesses[i], down)
			lemma.Loop, lemma.Rank = p.loop(p.steps), "a weighted sum of counters, among them "+lemma.Rank+","
			p.conclude(lemma)
		}
		if len(gone) > 0 {
			v.census.replace(p, kept, gone)
			p.examined, struck = 0, true
		}
	}
	return struck
}

// addend returns the constant that the store with the given index adds to a known cell, under a lock.
func (s *step) addend(index int) (int64, bool) {
	a := &s.accesses[index]
	before := latest(s.accesses[:index], a.location)
	if !a.known() || a.block == 0 || before == nil || before.block != a.block {
		return 0, false
	}
	change := a.value.Minus(before.value)
	return change.Const, change.Fixed()
}

// spoiltCells marks the cells that are no stocks.
func (v *prover) spoiltCells() []bool {
	spoilt := make([]bool, len(v.program.Cells))
	for _, p := range v.processes {
		for _, s := range p.steps {
			for i, a := range s.accesses {
				if !a.write {
					continue
				}
				v.meter.Spend(stepWork)
				addend, ok := s.addend(i)
				ok = ok && (addend >= 0 || slices.ContainsFunc(s.accesses, func(read access) bool {
					return !read.write && read.same(a.location) && p.boundedBelow(s, read.value, noConstant)
				}))
				for cell := a.first; !ok && cell <= a.last; cell++ {
					spoilt[cell] = true
				}
			}
		}
	}
	return spoilt
}

type deposit struct {
	stock
	amount int64
}

func (p *process) effect(s *step, spoilt []bool) (deposits []deposit) {
	if s.from != s.to {
		deposits = []deposit{{stock{p.Code, s.from}, -1}, {stock{p.Code, s.to}, +1}}
	}
	for i, a := range s.accesses {
		if a.write && !spoilt[a.first] {
			amount, _ := s.addend(i)
			deposits = append(deposits, deposit{stock{nil, a.first}, amount})
		}
	}
	return deposits
}

func (l *ledger) enter(deposits []deposit) linear.Var {
	amounts := map[int]linear.Form{}
	for _, d := range deposits {
		if _, ok := l.stocks[d.stock]; !ok {
			l.stocks[d.stock], l.balance = len(l.balance), append(l.balance, linear.Form{})
		}
		amounts[l.stocks[d.stock]] = amounts[l.stocks[d.stock]].Offset(d.amount)
	}
	key := fmt.Sprint(amounts)
	recipe, ok := l.recipes[key]
	if ok {
		return recipe
	}
	recipe = linear.Var(len(l.recipes))
	l.recipes[key] = recipe
	for index, amount := range amounts {
		term := linear.Of(recipe).Times(amount.Const)
		term.Lost = term.Lost || amount.Lost
		l.balance[index] = l.balance[index].Plus(term)
	}
	l.balance = append(l.balance, linear.Of(recipe))
	return recipe
}
