package fencing

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// The exact search comes from below, and has no sufficient set before its last step. This file finds
// one from above, to have something to report at a limit.

const (
	// fallbackAfter is when the fallback starts at the latest, since an interrupt gives no notice.
	fallbackAfter = 20 * time.Second
	// A search that the verdict does not depend on gets this many times as long as the proof took, plus
	// a minimum. With fewer fences it may never end.
	patience, leastPatience = 10, 2 * time.Second
)

var errTimeShort = limit("too little time is left for a proof of the minimum")

// withFallback runs exact. If that fails, fallback has run too when it returns: beside exact once time
// got short, or after it where no core is to spare.
func withFallback(ctx context.Context, jobs int, exact func(context.Context) error, fallback func(context.Context)) error {
	exactCtx, stopExact := context.WithCancelCause(ctx)
	defer stopExact(nil)
	fallbackCtx, stopFallback := context.WithCancel(ctx)
	defer stopFallback()
	finishFallback := sync.OnceFunc(func() {
		if fallbackCtx.Err() == nil {
			fallback(fallbackCtx)
		}
	})
	deadline, limited := ctx.Deadline()
	const enginesAtOnce = 2
	switch spareCore := jobs == 0 || jobs > enginesAtOnce; {
	case spareCore && limited:
		defer time.AfterFunc(min(time.Until(deadline)/2, fallbackAfter), finishFallback).Stop()
	case spareCore:
		defer time.AfterFunc(fallbackAfter, finishFallback).Stop()
	case limited:
		defer time.AfterFunc(time.Until(deadline)/5*4, func() { stopExact(errTimeShort) }).Stop()
	}
	err := exact(exactCtx)
	if err != nil && isLimit(exactCtx, err) {
		err = limit(err.Error())
	} else {
		stopFallback()
	}
	finishFallback()
	return err
}

// descend proves the set of all allowed fences, and drops from it what it can. It returns nil if it has
// no proof.
func (s *search) descend(ctx context.Context) set {
	fences := s.everything()
	elements := slices.Collect(fences.EachSet())
	start := time.Now()
	if ok, _ := s.sufficient(ctx, fences); !ok {
		return nil
	}
	allowance := leastPatience + patience*time.Since(start)
	// The dearest go first, and at one site the full fence is weakened before it goes.
	slices.SortStableFunc(elements, func(a, b uint) int {
		return cmp.Or(cmp.Compare(s.weights[b], s.weights[a]), cmp.Compare(siteOf(a), siteOf(b)), cmp.Compare(b, a))
	})
	drop := func(suffices func(trial set) bool) {
		for _, element := range elements {
			strongest := element == draining(siteOf(element)) || !fences.Test(draining(siteOf(element)))
			if trial := fences.Clone().Clear(element); ctx.Err() == nil && fences.Test(element) && strongest && suffices(trial) {
				fences = trial
			}
		}
	}
	drop(func(trial set) bool { return s.covers(trial, fences) })
	drop(func(trial set) bool {
		ctx, cancel := context.WithTimeout(ctx, allowance)
		defer cancel()
		ok, _ := s.sufficient(ctx, trial)
		return ok
	})
	return fences
}
