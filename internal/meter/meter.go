// Package meter lets a search be stopped, watched and interleaved with another one, without error
// plumbing in its inner loops.
//
// A search reports its work to Spend. When its context has ended, Spend unwinds to the deferred
// Recover at the search's entry point, where the cause becomes an ordinary error.
package meter

import (
	"context"
	"sync/atomic"
)

// slice is the work between two looks at the context. A unit is meant to be about 10 ns, so that
// searches which take turns get similar shares of a core.
const slice = 20_000

// Gauge is the part of a Meter that the caller of a search holds.
type Gauge struct {
	// Stored counts the configurations that the search has stored.
	Stored atomic.Int64
	// Turn, if set, is called on the search's goroutine after each slice of work. Work is counted,
	// not timed, so these calls fall at the same points in every run.
	Turn func()
}

type gaugeKey struct{}

// Attach makes the searches that run under the returned context report to gauge.
func Attach(ctx context.Context, gauge *Gauge) context.Context {
	return context.WithValue(ctx, gaugeKey{}, gauge)
}

// Meter belongs to one goroutine of one search.
type Meter struct {
	*Gauge
	ctx    context.Context
	left   int // of the present slice
	slices int
}

// New returns the meter for a search that runs under ctx.
func New(ctx context.Context) *Meter {
	gauge, ok := ctx.Value(gaugeKey{}).(*Gauge)
	if !ok {
		gauge = new(Gauge)
	}
	return &Meter{Gauge: gauge, ctx: ctx, left: slice}
}

// Spend records work. It does not return if the context has ended.
func (m *Meter) Spend(work int) {
	if m.left -= work; m.left < 0 {
		m.endSlices()
	}
}

// Spent returns the work recorded so far.
func (m *Meter) Spent() int { return (m.slices+1)*slice - m.left }

func (m *Meter) endSlices() {
	for ; m.left < 0; m.left += slice {
		m.slices++
		if m.Turn != nil {
			m.Turn()
		}
		if m.ctx.Err() != nil {
			Stop(context.Cause(m.ctx))
		}
	}
}

type stop struct{ cause error }

// Stop ends the running search with the given error.
func Stop(cause error) { panic(stop{cause}) }

// Recover, when deferred, stores the cause of a Stop in *err. Other panics pass through.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case stop:
		*err = r.cause
	default:
		panic(r)
	}
}
