// Package fencing finds the cheapest fences that make a program safe, and proves them cheapest.
//
// Each counterexample yields clauses of the form "a sufficient set has a fence at one of these
// places". The cheapest set that satisfies the clauses so far is a lower bound. It goes to the
// verifier, which either returns another counterexample or proves it safe, and so optimal.
package fencing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
)

// Find returns the fences that file needs. A limit, or the end of ctx, gives Unknown. An error is a
// mistake in the file or the options, or a fault in dualtso itself.
func Find(ctx context.Context, file *ast.File, opts Options) (Result, error) {
	start := time.Now()
	for _, price := range opts.Prices {
		if price.Cost < RuledOut || price.Cost > MaxPrice {
			return Result{}, fmt.Errorf("the cost %d is outside 1..%d", price.Cost, MaxPrice)
		}
	}
	prog, err := compile.Compile(file, compile.Options{Defines: opts.Defines})
	if err != nil {
		return Result{}, err
	}
	f := &finder{opts: opts, prover: prover{opts: opts.Verify}, result: Result{Program: prog}}
	f.template = sync.OnceValues(func() (*template, error) { return buildTemplate(ctx, file, prog, opts) })
	err = withFallback(ctx, opts.Verify.Jobs, f.decide, f.fallBack)
	if reason, limited := errors.AsType[limit](err); limited {
		f.settleFor(string(reason))
	} else if err != nil {
		return Result{}, err
	}
	if err := f.describe(ctx, leastPatience+patience*time.Since(start)); err != nil {
		return Result{}, err
	}
	f.result.Searches, f.result.Elapsed = f.prover.searches+f.spare.searches, time.Since(start)
	return f.result, nil
}

func buildTemplate(ctx context.Context, file *ast.File, prog *program.Program, opts Options) (t *template, err error) {
	if opts.At == Writes {
		t = afterWrites(prog, opts)
	} else if t, err = probe(ctx, file, opts); err != nil {
		return nil, err
	}
	t.appraise(opts.Prices)
	return t, nil
}

// isLimit tells the end of a search's resources from a fault.
func isLimit(ctx context.Context, err error) bool {
	_, limited := errors.AsType[limit](err)
	return limited || ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
}

// finder is one call of Find.
type finder struct {
	opts     Options
	template func() (*template, error)
	prover   prover
	search   *search // nil until the program is known to be unsafe
	best     set     // proved sufficient
	result   Result

	// These belong to the fallback.
	spare    prover
	spareSet set
}

func (f *finder) decide(ctx context.Context) error {
	run, err := f.prover.counterexample(ctx, f.result.Program)
	switch {
	case err != nil:
		return err
	case run == nil:
		f.result.Verdict = Safe
		return nil
	case f.opts.Verify.Model == program.SC:
		f.result.Verdict, f.result.Reason, f.result.Run = Unfixable, wrongUnderSC, run
		return nil
	}
	t, err := f.template()
	if err != nil {
		return err
	}
	f.search = newSearch(t, &f.prover)
	var best set
	var choices [][]set
	if f.opts.All {
		best, choices, err = f.search.all(ctx)
	} else {
		best, err = f.search.cheapest(ctx)
	}
	switch {
	case err != nil:
		return err
	case best == nil:
		return f.giveUp(ctx)
	}
	f.result.Verdict, f.best, f.result.Choices = Fixed, best, t.describeChoices(choices)
	return nil
}

const (
	wrongUnderSC = "the program is unsafe even under SC"
	noPlace      = "no set of fences at the allowed places makes the program safe"
)

// giveUp explains why no set is sufficient. SC is looked at only now, since a proof under SC costs
// about as much as the one for the fenced program, which implies it.
func (f *finder) giveUp(ctx context.Context) error {
	last := f.search.executions[len(f.search.executions)-1]
	f.result.Verdict, f.result.Reason, f.result.Run = Unfixable, noPlace, &last.Run
	sc := prover{opts: f.opts.Verify}
	sc.opts.Model = program.SC
	run, err := sc.counterexample(ctx, f.result.Program)
	if f.prover.searches++; run != nil {
		f.result.Reason, f.result.Run = wrongUnderSC, run
	}
	if err != nil && !isLimit(ctx, err) {
		return err
	}
	return nil
}

func (f *finder) fallBack(ctx context.Context) {
	if t, err := f.template(); err == nil && t.model != program.SC {
		f.spare.opts = f.opts.Verify
		f.spare.opts.Progress = nil
		f.spareSet = newSearch(t, &f.spare).descend(ctx)
	}
}

// settleFor takes the best set that was proved before a limit. If that meets the lower bound, the
// limit has done no harm.
func (f *finder) settleFor(reason string) {
	f.best, f.prover.notes = f.spareSet, f.spare.notes
	if s := f.search; s != nil {
		for _, proved := range s.proved {
			if f.best == nil || s.cost(proved) < s.cost(f.best) {
				f.best = proved
			}
		}
		if f.best != nil && !f.opts.All && s.cost(f.best) == s.lowerBound {
			f.result.Verdict = Fixed
			return
		}
	}
	if f.best != nil && f.best.None() {
		f.result.Verdict, f.best = Safe, nil
		return
	}
	f.result.Reason = reason
}

// describe completes the result.
func (f *finder) describe(ctx context.Context, allowance time.Duration) (err error) {
	r, fenced := &f.result, f.result.Program
	if f.search != nil && r.Verdict != Unfixable {
		r.LowerBound = f.search.lowerBound
	}
	if r.Proved = r.Verdict == Safe || f.best != nil; r.Proved {
		r.Notes = f.prover.notes
	}
	if f.best != nil {
		t, _ := f.template()
		r.Fences, r.Cost, fenced = t.fences(f.best), t.cost(f.best), t.instance(f.best)
	}
	if r.Verdict == Fixed {
		if r.Fences, err = f.search.explain(ctx, f.best, f.opts.Runs); err != nil {
			return err
		}
	}
	if f.opts.Removable && (r.Verdict == Safe || r.Verdict == Fixed) {
		r.Removable, r.Unchecked, err = f.prover.removable(ctx, fenced, allowance)
	}
	return err
}

// describeChoices puts choices and their alternatives in source order.
func (t *template) describeChoices(choices [][]set) (described []Choice) {
	compare := func(a, b []Fence) int {
		return slices.CompareFunc(a, b, func(a, b Fence) int { return comparePlaces(a.Place, b.Place) })
	}
	for _, alternatives := range choices {
		var choice Choice
		for _, alternative := range alternatives {
			choice = append(choice, t.fences(alternative))
		}
		if slices.SortFunc(choice, compare); len(choice[0]) > 0 {
			described = append(described, choice)
		}
	}
	slices.SortFunc(described, func(a, b Choice) int { return compare(a[0], b[0]) })
	return described
}
