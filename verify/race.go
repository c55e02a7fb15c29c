package verify

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/dualtso"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// race runs engines side by side. They begin by taking turns on one goroutine, so a small program
// starts no threads and always gets the same answer. With one job they go on like that.
type race struct {
	program  *program.Program
	opts     Options
	entrants []*entrant
	// patient lets the others go on after the first answer.
	patient bool

	start time.Time
	// cores holds a token for each entrant that is running, once they have parted.
	cores chan struct{}
	// lastTurn is the number of turns after which an entrant is given up on; 0 means never.
	lastTurn atomic.Int64
	mutex    sync.Mutex
	answered []*entrant
}

type entrant struct {
	engine  Engine
	search  func(context.Context) (program.Outcome, error)
	cancel  context.CancelCauseFunc
	gauge   meter.Gauge
	turns   int64
	resume  func() (struct{}, bool)
	free    bool // it has a goroutine of its own, and no longer takes turns
	outcome program.Outcome
	proof   *certificate.Certificate
	err     error
	elapsed time.Duration
}

const (
	// sharedTurns is how many turns, of about 0.2 ms, the engines take before they part.
	sharedTurns = 8
	// coreTime is how long an entrant keeps a core that another one waits for. The clock is fairer
	// than turns, whose real cost differs threefold between the engines.
	coreTime = 10 * time.Millisecond
	// After an answer in a patient race, the others may work this many times as long, plus a minimum.
	patience, leastPatience = 20, 5_000
)

var (
	errOvertaken = errors.New("another engine answered")
	errGivenUp   = errors.New("no answer long after another engine had one")
)

// proved returns the function that gives e its proof, or nil unless that is wanted.
func (e *entrant) proved(wanted bool) func(*certificate.Certificate) {
	if !wanted {
		return nil
	}
	return func(c *certificate.Certificate) { e.proof = c }
}

func newRace(p *program.Program, opts Options, engines []Engine) *race {
	r := &race{program: p, opts: opts, start: time.Now()}
	for _, engine := range engines {
		r.entrants = append(r.entrants, engine.entrants(p, opts, len(engines) == 1)...)
	}
	return r
}

// run returns when every entrant has ended.
func (r *race) run(ctx context.Context) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var progress func()
	if r.opts.Progress != nil {
		progress = func() { r.opts.Progress(r.statistics(nil)) }
	}
	defer meter.Watch(r.opts.MaxMemory, stop, progress)()

	for _, e := range r.entrants {
		ctx, cancel := context.WithCancelCause(ctx)
		e.cancel = cancel
		e.resume, _ = iter.Pull(func(yield func(struct{}) bool) { r.enter(ctx, e, yield) })
	}
	running := slices.Clone(r.entrants)
	parallel := r.opts.Jobs != 1 && runtime.GOMAXPROCS(0) > 1
	for turn := 0; len(running) > 1 && (turn < sharedTurns || !parallel); turn++ {
		running = slices.DeleteFunc(running, func(e *entrant) bool { _, more := e.resume(); return !more })
	}
	jobs := cmp.Or(r.opts.Jobs, runtime.GOMAXPROCS(0))
	r.cores = make(chan struct{}, jobs)
	var group sync.WaitGroup
	for i, e := range running {
		finish := func() {
			r.cores <- struct{}{}
			e.resume()
			<-r.cores
		}
		if e.free = true; i < len(running)-1 {
			group.Go(finish)
		} else {
			finish()
		}
	}
	group.Wait()
}

func (r *race) enter(ctx context.Context, e *entrant, yield func(struct{}) bool) {
	if e.err = context.Cause(ctx); e.err != nil {
		return
	}
	var handOver time.Time
	e.gauge.Turn = func() {
		if e.turns++; !e.free {
			yield(struct{}{})
		} else if time.Now().After(handOver) {
			<-r.cores
			r.cores <- struct{}{}
			handOver = time.Now().Add(coreTime)
		}
		if last := r.lastTurn.Load(); last > 0 && e.turns > last {
			meter.Stop(errGivenUp)
		}
	}
	e.outcome, e.err = e.search(meter.Attach(ctx, &e.gauge))
	e.elapsed = time.Since(r.start)
	// These are findings about the program, which the other entrants would only repeat.
	if errors.Is(e.err, dualtso.ErrCopies) || errors.Is(e.err, dualtso.ErrUnbounded) {
		for _, other := range r.entrants {
			other.cancel(e.err)
		}
	}
	if e.err != nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.answered = append(r.answered, e)
	for _, other := range r.entrants {
		if !r.patient || other.engine == e.engine {
			other.cancel(errOvertaken)
		}
	}
	r.lastTurn.CompareAndSwap(0, leastPatience+patience*e.turns)
}

func (r *race) failedWith(err error) bool {
	return slices.ContainsFunc(r.entrants, func(e *entrant) bool { return errors.Is(e.err, err) })
}

// best returns an entrant of the engine, one with an answer if there is any.
func (r *race) best(engine Engine) *entrant {
	all := slices.Concat(r.answered, r.entrants)
	return all[slices.IndexFunc(all, func(e *entrant) bool { return e.engine == engine })]
}

// winner returns the entrant that answered first, or nil.
func (r *race) winner() *entrant {
	if len(r.answered) == 0 {
		return nil
	}
	return r.answered[0]
}

// statistics measures one entrant that has ended, or all of them if e is nil.
func (r *race) statistics(e *entrant) Statistics {
	s := Statistics{Elapsed: time.Since(r.start), Memory: meter.Held()}
	for _, other := range r.entrants {
		if e == nil || other == e {
			s.Configurations += int(other.gauge.Stored.Load())
		}
	}
	if e != nil {
		s.Elapsed = e.elapsed
	}
	return s
}
