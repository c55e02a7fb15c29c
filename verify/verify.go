package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dualtso/dualtso/dualtso"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/single"
	"github.com/dualtso/dualtso/tso"
)

// Verify decides whether p can break one of its properties. A limit, or the end of ctx, gives
// Unknown. An error means that the options do not fit together, or a fault in dualtso itself.
func Verify(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	result, err := decide(ctx, p, opts)
	if err == nil && result.Verdict == Safe && opts.Certificate && result.Certificate == nil {
		result, err = certify(ctx, p, opts, result)
	}
	if err == nil && result.Verdict == Safe && !opts.NoNotes {
		start := time.Now()
		opts.Engine, opts.Certificate = Auto, false
		unreached, err := UnreachedGoals(p, func(alone *program.Program) (Result, error) { return decide(ctx, alone, opts) })
		result.Notes, result.Elapsed = append(result.Notes, unreached...), result.Elapsed+time.Since(start)
		return result, err
	}
	return result, err
}

func decide(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	if opts.Param {
		return decideForAll(ctx, p, opts)
	}
	// A certificate must speak of the model that was asked for.
	if opts.Model == program.PSO && opts.Engine == Auto && !opts.Certificate && storesStayInOrder(p) {
		opts.Model = program.TSO
	}
	engines := []Engine{opts.Engine}
	if opts.Engine == Auto {
		engines = supporting(opts.Model, Store, Dual)
	} else if len(supporting(opts.Model, opts.Engine)) == 0 {
		return Result{}, fmt.Errorf("the %s engine does not support the %s model; use the store engine", opts.Engine, opts.Model)
	}
	r := newRace(p, opts, engines)
	r.run(ctx)
	return r.result(ctx, r.winner(), opts.Engine)
}

// supporting returns those of the engines that implement the model.
func supporting(model program.Model, engines ...Engine) (able []Engine) {
	for _, engine := range engines {
		if model == program.TSO || engine == Store || engine == Dual && model == program.SC {
			able = append(able, engine)
		}
	}
	return able
}

// entrants returns the searches that make up an engine.
func (e Engine) entrants(p *program.Program, opts Options, alone bool) []*entrant {
	backward := func(strategy dualtso.Strategy) *entrant {
		dual := &entrant{engine: Dual}
		dual.search = func(ctx context.Context) (program.Outcome, error) {
			return dualtso.Search(ctx, p, dualtso.Options{Model: opts.Model, Strategy: strategy, Disable: opts.Disable, Param: opts.Param,
				Proved: dual.proved(opts.Certificate)})
		}
		return dual
	}
	switch {
	case e == Dual && opts.Disable.Has(program.Widening):
		return []*entrant{backward(dualtso.Bold)}
	case e == Dual:
		return []*entrant{backward(dualtso.Cautious), backward(dualtso.Bold)}
	case e == Single:
		return []*entrant{{engine: e, search: func(ctx context.Context) (program.Outcome, error) { return single.Search(ctx, p) }}}
	}
	// The forward search fills memory fastest, so it gives up while the others still have room.
	share := opts.MaxMemory / 2
	if alone {
		share = opts.MaxMemory / 10 * 9
	}
	// A proof would cost the partial-order reduction, which finds bugs sooner. PSO has none to lose.
	proves := opts.Certificate && (opts.Model == program.PSO || opts.Disable.Has(program.PartialOrder))
	store := &entrant{engine: e}
	store.search = func(ctx context.Context) (program.Outcome, error) {
		return tso.Search(ctx, p, tso.Options{Model: opts.Model, Disable: opts.Disable, MaxBytes: share, Proved: store.proved(proves)})
	}
	return []*entrant{store}
}

// result turns what an entrant found into a Result. With a nil entrant, none had an answer.
func (r *race) result(ctx context.Context, e *entrant, asked Engine) (Result, error) {
	result := Result{Program: r.program, Engine: asked, Statistics: r.statistics(e)}
	switch {
	case e == nil:
		result.Reason = r.entrants[len(r.entrants)-1].err.Error()
	case e.err != nil:
		result.Reason = e.err.Error()
	case e.outcome.Run == nil:
		result.Verdict, result.Engine, result.Notes = Safe, e.engine, EscapeNotes(r.program, e.outcome.Escapes)
		result.Certificate = e.proof
	default:
		trace, err := tso.Replay(ctx, e.outcome.Run, r.opts.Model)
		if errors.Is(err, tso.ErrReplay) {
			return result, fmt.Errorf("%s engine: %w", e.engine, err)
		} else if err != nil {
			result.Reason = err.Error()
			break
		}
		result.Verdict, result.Engine, result.Trace = Unsafe, e.engine, trace
	}
	return result, nil
}

// Crosscheck runs every engine that supports the model, and compares their verdicts. The engines
// differ widely in reach, and the forward one may never end on a safe program, so once one has
// answered the others get a limited amount of further work.
func Crosscheck(ctx context.Context, p *program.Program, opts Options) (Comparison, error) {
	if opts.Param {
		return Comparison{}, errors.New("only the dual engine decides any number of processes, so there is nothing to compare")
	}
	engines := supporting(opts.Model, Dual, Store, Single)
	if len(engines) < 2 {
		return Comparison{}, fmt.Errorf("only the store engine supports the %s model, so there is nothing to compare", opts.Model)
	}
	r := newRace(p, opts, engines)
	r.patient = true
	r.run(ctx)
	var comparison Comparison
	verdicts := map[Verdict]int{}
	for _, engine := range engines {
		e := r.best(engine)
		// A trace is worth replaying even if another engine has used up the time.
		result, err := r.result(context.WithoutCancel(ctx), e, e.engine)
		if err != nil {
			return Comparison{}, err
		}
		comparison.Results = append(comparison.Results, result)
		verdicts[result.Verdict]++
	}
	if verdicts[Safe] > 0 && verdicts[Unsafe] > 0 {
		comparison.Agreement = Disagree
	} else if verdicts[Safe]+verdicts[Unsafe] >= 2 {
		comparison.Agreement = Agree
	}
	return comparison, nil
}
