// Package litmus lists the final states of a program, and says which of them meet its condition.
//
// The forward search finds the states. Where a loop fills a store buffer without end, that search
// cannot know that it has seen them all. Package verify is then asked for a final state outside the
// list, until it proves that there is none.
package litmus

import (
	"context"
	"errors"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// Options configures a run. The zero value lists the states under TSO, with no memory limit.
// A time limit is a deadline on the context.
type Options struct {
	Model program.Model
	// CompareSC fills in State.Relaxed.
	CompareSC bool
	// MaxMemory ends the run with Unknown when the process holds this many bytes; 0 means never.
	MaxMemory uint64
}

// Observation says how many final states meet the condition. The zero value claims nothing.
type Observation uint8

const (
	Unknown Observation = iota
	Never
	Sometimes
	Always
)

func (o Observation) String() string {
	return [...]string{"unknown", "Never", "Sometimes", "Always"}[o]
}

// State is one final state.
type State struct {
	Values  []program.Value // of everything that the Question shows, in its order
	Meets   bool            // the condition holds
	Relaxed bool            // sequential consistency does not allow it
}

// Result is the outcome of Run.
type Result struct {
	Observation Observation
	Reason      string  // why the observation is Unknown
	States      []State // all of them, ordered by their values; none if Unknown
	Meeting     int     // how many meet the condition
	Holds       bool    // the claim of the Question is true
}

// Run answers the Question of p. A limit, or the end of ctx, gives Unknown. If an instruction can
// fail, the error is an *ast.Error at its place.
func Run(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	if p.Question == nil {
		return Result{}, errors.New("the program was not compiled for its final states")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer meter.Watch(opts.MaxMemory, cancel, nil)()

	found, err := list(ctx, p, opts)
	allowed := found
	if err == nil && opts.CompareSC && opts.Model != program.SC {
		opts.Model = program.SC
		allowed, err = list(ctx, p, opts)
	}
	if _, fails := errors.AsType[*ast.Error](err); fails || errors.Is(err, tso.ErrReplay) {
		return Result{}, err
	} else if err != nil {
		return Result{Reason: err.Error()}, nil
	}
	states := found.sorted()
	for i := range states {
		states[i].Relaxed = allowed != found && !allowed.has(states[i].Values)
	}
	return judge(states, p.Question.Mode), nil
}

func judge(states []State, mode ast.ClaimMode) Result {
	r := Result{Observation: Sometimes, States: states}
	for _, state := range states {
		if state.Meets {
			r.Meeting++
		}
	}
	switch r.Meeting {
	case 0:
		r.Observation = Never
	case len(states):
		r.Observation = Always
	}
	r.Holds = [...]bool{ast.Forall: r.Meeting == len(states), ast.Exists: r.Meeting > 0, ast.NotExists: r.Meeting == 0}[mode]
	return r
}

// list returns every final state of p, or an error that says why it cannot.
func list(ctx context.Context, p *program.Program, opts Options) (found *stateSet, err error) {
	defer meter.Recover(&err)
	found = newStateSet(p.Question)
	observed := found.shown
	if p.Question.Filter != nil {
		observed = slices.Clone(observed)
		p.Question.Filter.Walk(func(e *program.Expr) {
			if e.Op == program.LocalOf || e.Op == program.Memory {
				observed = append(observed, e)
			}
		})
	}
	listing, err := tso.Finals(ctx, p, tso.Options{Model: opts.Model, MaxBytes: opts.MaxMemory / 4 * 3}, observed, found.add)
	switch {
	case err != nil:
		return nil, err
	case listing.Failure != nil:
		trace, err := tso.Replay(ctx, listing.Failure, opts.Model)
		if err != nil {
			return nil, err
		}
		return nil, failure(p, trace)
	case listing.Partial:
		return found, complete(ctx, p, opts, found)
	}
	return found, nil
}

// complete adds the states that found lacks, one counterexample at a time.
func complete(ctx context.Context, p *program.Program, opts Options, found *stateSet) error {
	if opts.Model == program.PSO {
		return errors.New("a loop may fill a store buffer without end, which under PSO no engine can follow")
	}
	for asked := *p; ; {
		asked.Properties = []program.Property{{Kind: program.Final, Bad: found.missing()}}
		result, err := verify.Verify(ctx, &asked, verify.Options{Model: opts.Model, Jobs: 1, MaxMemory: opts.MaxMemory, NoNotes: true})
		switch {
		case err != nil || result.Verdict == verify.Safe:
			return err
		case result.Verdict == verify.Unknown:
			return errors.New(result.Reason)
		case result.Trace.Violation.Property == nil:
			return failure(p, result.Trace)
		}
		end := program.Env{Locals: result.Trace.Final, Memory: result.Trace.Initial}
		if events := result.Trace.Events; len(events) > 0 {
			end.Memory = events[len(events)-1].Memory
		}
		found.add(&end)
	}
}

func failure(p *program.Program, trace *tso.Trace) error {
	return &ast.Error{
		Source:  p.Source,
		Pos:     trace.Violation.Pos,
		Message: "a run stops here, with no final state: " + trace.Violation.Message,
		Hint:    "'dualtso verify' shows a run that goes wrong",
	}
}
