package verify

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	stop  context.CancelCauseFunc
	// lastTurn is the number of turns after which an entrant is given up on; 0 means never.
	lastTurn atomic.Int64
	mutex    sync.Mutex
	answered []*entrant
}

type entrant struct {
	engine  Engine
	gauge   meter.Gauge
	turns   int64
	resume  func() (struct{}, bool)
	free    bool // it has a goroutine of its own, and no longer takes turns
	outcome program.Outcome
	err     error
	elapsed time.Duration
}

const (
	// sharedTurns is how many turns, of about 0.2 ms, the engines take before they part.
	sharedTurns = 8
	// After an answer in a patient race, the others may work this many times as long, plus a minimum.
	patience, leastPatience = 100, 25_000
)

var (
	errOvertaken = errors.New("another engine answered")
	errGivenUp   = errors.New("no answer long after another engine had one")
)

func newRace(p *program.Program, opts Options, engines []Engine) *race {
	r := &race{program: p, opts: opts, start: time.Now()}
	for _, engine := range engines {
		r.entrants = append(r.entrants, &entrant{engine: engine})
	}
	return r
}

// run returns when every entrant has ended.
func (r *race) run(ctx context.Context) {
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	var progress func()
	if r.opts.Progress != nil {
		progress = func() { r.opts.Progress(r.statistics(nil)) }
	}
	defer meter.Watch(r.opts.MaxMemory, r.stop, progress)()

	for _, e := range r.entrants {
		e.resume, _ = iter.Pull(func(yield func(struct{}) bool) { r.enter(ctx, e, yield) })
	}
	running := slices.Clone(r.entrants)
	parallel := r.opts.Jobs != 1 && runtime.GOMAXPROCS(0) > 1
	for turn := 0; len(running) > 1 && (turn < sharedTurns || !parallel); turn++ {
		running = slices.DeleteFunc(running, func(e *entrant) bool { _, more := e.resume(); return !more })
	}
	var group sync.WaitGroup
	for i, e := range running {
		if e.free = true; i < len(running)-1 {
			group.Go(func() { e.resume() })
		} else {
			e.resume()
		}
	}
	group.Wait()
}

func (r *race) enter(ctx context.Context, e *entrant, yield func(struct{}) bool) {
	if e.err = context.Cause(ctx); e.err != nil {
		return
	}
	e.gauge.Turn = func() {
		if e.turns++; !e.free {
			yield(struct{}{})
		}
		if last := r.lastTurn.Load(); last > 0 && e.turns > last {
			meter.Stop(errGivenUp)
		}
	}
	e.outcome, e.err = e.engine.search(meter.Attach(ctx, &e.gauge), r.program, r.opts, len(r.entrants) == 1)
	if e.elapsed = time.Since(r.start); e.err != nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.answered = append(r.answered, e); !r.patient {
		r.stop(errOvertaken)
	} else if len(r.answered) == 1 {
		r.lastTurn.Store(leastPatience + patience*e.turns)
	}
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
