package verify

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/dualtso"
	"github.com/dualtso/dualtso/program"
)

// firstCopies is the fewest copies of each template that the sample of the backward search starts with.
const firstCopies = 4

// decideForAll decides safety for every number of copies of the anonymous groups.
func decideForAll(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	if opts.Engine != Auto && opts.Engine != Dual || opts.Model == program.PSO {
		return Result{}, errors.New("only the dual engine decides any number of processes, under tso or sc")
	}
	lifting, err := p.Lift()
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	for copies := firstCopies; ; copies *= 2 {
		sizes := slices.Clone(lifting.Telling)
		for i, group := range p.Groups {
			if !group.Anonymous {
				continue
			}
			if sizes[i] = max(sizes[i], copies); sizes[i] > dualtso.MaxCopies {
				reason := fmt.Sprintf("the answer may depend on more than %d copies of %s", dualtso.MaxCopies, group.Name)
				return Result{Program: p, Engine: opts.Engine, Reason: reason, Statistics: Statistics{Elapsed: time.Since(start)}}, nil
			}
		}
		r := newRace(p.Resize(sizes), opts, []Engine{Dual})
		r.start = start
		r.run(ctx)
		switch winner := r.winner(); {
		case winner == nil && r.failedWith(dualtso.ErrCopies):
			continue
		case winner == nil && r.failedWith(dualtso.ErrUnbounded):
			return Result{}, unboundedError(p)
		case winner != nil && winner.outcome.Run != nil:
			return smallestUnsafe(ctx, p, lifting.Least, sizes, opts, start)
		}
		return r.result(ctx, r.winner(), opts.Engine)
	}
}

func unboundedError(p *program.Program) error {
	v := p.Unbounded()
	return &ast.Error{Source: p.Source, Pos: v.Pos,
		Message: fmt.Sprintf("values keep growing, and any number of processes is decidable only if they are finitely many; '%s' has no range", v.Name),
		Hint:    "give it a range, or verify the program at a fixed size"}
}

// smallestUnsafe tries the fixed sizes from least on, in order of their totals, given one that is unsafe.
func smallestUnsafe(ctx context.Context, p *program.Program, least, unsafe program.Sizes, opts Options, start time.Time) (Result, error) {
	opts.Param, opts.Certificate = false, false
	for extra := range unsafe.Total() - least.Total() + 1 {
		for sizes := range withExtra(p.Groups, least, extra) {
			result, err := decide(ctx, p.Resize(sizes), opts)
			if result.Elapsed = time.Since(start); result.Verdict == Unknown {
				result.Reason = fmt.Sprintf("%s; it is unsafe for some number of processes from %d to %d", result.Reason, sizes.Total(), unsafe.Total())
			}
			if err != nil || result.Verdict != Safe {
				return result, err
			}
		}
	}
	return Result{}, errors.New("internal error: a bug for some number of processes shows at no fixed size")
}

// withExtra yields each way to add extra copies to the anonymous groups.
func withExtra(groups []program.Group, least program.Sizes, extra int) iter.Seq[program.Sizes] {
	return func(yield func(program.Sizes) bool) {
		sizes := slices.Clone(least)
		var deal func(from, left int) bool
		deal = func(from, left int) bool {
			if left == 0 {
				return yield(sizes)
			}
			for i := from; i < len(groups); i++ {
				if sizes[i]++; groups[i].Anonymous && !deal(i, left-1) {
					return false
				}
				sizes[i]--
			}
			return true
		}
		deal(0, extra)
	}
}
