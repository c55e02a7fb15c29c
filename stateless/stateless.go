// Package stateless checks a program by enumerating its execution graphs, each once, in memory that
// does not grow with their number. It suits programs that end, or whose loops only wait.
//
// The search follows TruSt (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, POPL 2022). It adds
// one event at a time. A read tries each write that is there. A write tries each place in the
// coherence order, and also revisits earlier reads, which then read from it. A memory model only
// says which writes and places are consistent.
package stateless

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// Model is a memory model.
type Model uint8

const (
	TSO = Model(program.TSO)
	SC  = Model(program.SC)
	PSO = Model(program.PSO)
	RA  = PSO + 1 // release-acquire
)

func (m Model) String() string {
	if m == RA {
		return "ra"
	}
	return program.Model(m).String()
}

// Equivalence says when two executions count as one.
type Equivalence uint8

const (
	Coarsest  Equivalence = iota // ReadsFrom under RA, and Coherence otherwise
	ReadsFrom                    // each load reads from the same store
	Coherence                    // and the stores to each cell come in the same order
)

func (e Equivalence) String() string { return [...]string{"", "rf", "co"}[e] }

// BoundKind says what a Bound counts.
type BoundKind uint8

const (
	Unbounded   BoundKind = iota
	Preemptions           // switches away from a process that has neither ended nor come to wait
	Rounds                // in each of which the processes get one turn, in order
)

// Bound restricts a search under SC to the executions that a simple schedule can produce.
type Bound struct {
	Kind  BoundKind
	Limit int
}

// Options configures a run. The zero value explores TSO in full, with every reduction and every
// core. A time limit is a deadline on the context.
type Options struct {
	Model       Model
	Equivalence Equivalence
	// NoReductions switches off symmetry, commuting additions and helping steps. That changes no verdict.
	NoReductions bool
	// Unroll cuts a process off when it has reached the head of a loop this often and comes back
	// again; 0 means never. Rounds without an effect do not count.
	Unroll int
	Bound  Bound
	// EstimateOnly samples the executions instead of exploring them. The verdict is then never Safe.
	EstimateOnly bool
	// Jobs is the number of cores to use; 0 means all. With 1, every run gives the same result.
	Jobs int
	// MaxMemory ends the search with Unknown when the process holds this many bytes; 0 means never.
	MaxMemory uint64
	// Progress, if set, is called a few times a second from another goroutine, and never after the
	// run has returned.
	Progress func(Statistics)

	cacheBytes int
}

// Statistics measures a run.
type Statistics struct {
	Executions int64     // in which every process ended
	Blocked    int64     // in which some process waits for good, or was cut off
	Estimate   *Estimate // with EstimateOnly, and in the progress of a long run
	Elapsed    time.Duration
	Memory     uint64 // bytes that the process holds
}

// Result is the outcome of Explore.
type Result struct {
	Verdict     verify.Verdict
	Equivalence Equivalence   // that the counts refer to
	Reason      string        // why the verdict is Unknown
	Execution   *Execution    // if Unsafe
	Notes       []verify.Note // if Safe, why that may mean less than it seems
	Statistics
}

var (
	errUnrolled  = errors.New("the unroll bound cut off some executions")
	errEstimated = errors.New("the executions were only estimated")
)

// Check reports whether the options fit together.
func (o Options) Check() error {
	switch {
	case o.Equivalence == ReadsFrom && (o.Model == PSO || o.Bound.Kind != Unbounded):
		return errors.New("reads-from equivalence goes with neither the pso model nor a context or round bound")
	case o.Bound.Kind != Unbounded && o.Model != SC:
		return errors.New("context and round bounds need the sc model")
	case o.Unroll < 0 || o.Bound.Limit < 0 || o.Jobs < 0:
		return errors.New("bounds and the number of jobs must not be negative")
	}
	return nil
}

// Explore decides whether some execution of p breaks a property. A limit, a bound that cut
// something off, or the end of ctx gives Unknown. An error is that of opts.Check.
func Explore(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	if err := opts.Check(); err != nil {
		return Result{}, err
	}
	if opts.Equivalence == Coarsest {
		if opts.Equivalence = Coherence; opts.Model == RA {
			opts.Equivalence = ReadsFrom
		}
	}
	opts.Jobs = min(cmp.Or(opts.Jobs, runtime.GOMAXPROCS(0)), maxJobs)
	opts.cacheBytes = cmp.Or(opts.cacheBytes, cacheBytes)
	start := time.Now()
	result := decide(ctx, p, opts, start)
	if result.Verdict != verify.Safe {
		return result, nil
	}
	unreached, err := verify.UnreachedGoals(p, func(alone *program.Program) (verify.Result, error) {
		r := decide(ctx, alone, opts, start)
		return verify.Result{Verdict: r.Verdict, Reason: r.Reason}, nil
	})
	result.Notes, result.Elapsed = append(result.Notes, unreached...), time.Since(start)
	return result, err
}

func decide(ctx context.Context, p *program.Program, opts Options, start time.Time) Result {
	for plan := newPlan(p, opts); ; {
		stats, err := attempt(ctx, plan, start)
		result := Result{Verdict: verify.Safe, Equivalence: opts.Equivalence, Statistics: stats}
		switch err := err.(type) {
		case nil:
			result.Notes = verify.EscapeNotes(p, plan.escapes.sorted())
		case breach:
			plan.giveUp(err)
			continue
		case found:
			result.Verdict, result.Execution = verify.Unsafe, err.Execution
		default:
			result.Verdict, result.Reason = verify.Unknown, err.Error()
		}
		return result
	}
}

const (
	maxJobs = 1 << 10
	// estimateAfter is how long a search runs before its progress is worth an estimate.
	estimateAfter = 2 * time.Second
)

// attempt carries out one plan. Its error is nil if that proves the program safe.
func attempt(ctx context.Context, p *plan, start time.Time) (Statistics, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	pool := newPool(p)
	var guess atomic.Pointer[Estimate]
	statistics := func() Statistics {
		counts := pool.counts()
		return Statistics{counts.complete, counts.blocked, guess.Load(), time.Since(start), meter.Held()}
	}
	sample := func() error {
		e, err := estimate(ctx, p)
		if err == nil {
			guess.Store(&e)
		}
		return err
	}
	var progress func()
	if p.Progress != nil {
		progress = func() { p.Progress(statistics()) }
	}
	defer meter.Watch(p.MaxMemory, cancel, progress)()
	if p.EstimateOnly {
		err := cmp.Or(sample(), errEstimated)
		return statistics(), err
	}
	if p.Progress != nil {
		sampled := make(chan error, 1) // what a sample runs into, the search will find by itself
		timer := time.AfterFunc(estimateAfter, func() { sampled <- sample() })
		defer func() {
			if cancel(nil); !timer.Stop() {
				<-sampled
			}
		}()
	}
	err := pool.run(ctx)
	stats := statistics()
	stats.Estimate = nil
	return stats, cmp.Or(err, pool.counts().cut)
}
