package stateless

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/dualtso/dualtso/internal/meter"
)

// Estimate predicts the size of an exploration.
type Estimate struct {
	Executions float64 // complete ones
	Seconds    float64 // on the cores that the options allow
}

const (
	// trialSteps of the real search measure its speed, and finish a small one.
	trialSteps = 1 << 18
	// probeSteps are spent on random paths.
	probeSteps = 1 << 22
	// probeTime ends either phase early on a program whose steps are slow.
	probeTime = 450 * time.Millisecond
)

// estimate walks random paths from the root to a leaf. The inverse of the chance of a path is an
// unbiased estimate of the number of leaves, under any scheduler.
func estimate(ctx context.Context, p *plan) (guess Estimate, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	x, start := newExplorer(p, m), time.Now()
	finished := x.explore(nil, func() bool { return x.tally.steps < trialSteps && time.Since(start) < probeTime/3 })
	trial, trialTime := x.tally, time.Since(start).Seconds()
	if finished {
		return Estimate{float64(trial.complete), trialTime}, nil
	}

	random := rand.New(rand.NewPCG(1, 1))
	var executions, steps, probes float64
	start = time.Now()
	for spent := int64(0); probes == 0 || spent < probeSteps && time.Since(start) < probeTime; probes++ {
		if x.held > 2*cacheBytes {
			x = newExplorer(p, m)
		}
		x.random, x.tally = random, tally{}
		weight, nodes := x.probe()
		executions, steps, spent = executions+weight*float64(x.tally.complete), steps+nodes, spent+x.tally.steps
	}
	guess.Executions = max(executions/probes, float64(trial.complete))
	guess.Seconds = trialTime * max(1, steps/probes/float64(trial.steps*int64(p.Jobs)))
	return guess, nil
}

// leanings are the chances with which a probe takes the first option without a draw. That option
// is the canonical one, and all revisits of the event lie below it, so its subtree is often the
// largest by far. No single chance suits every program.
var leanings = [...]float64{0, 0.25, 0.5, 0.75}

// probe follows one random path, with a random leaning. It returns how many paths that one stands
// for, which is the inverse of its chance over all leanings, and how many nodes.
func (x *explorer) probe() (weight, nodes float64) {
	x.rewind()
	leaning := leanings[x.random.IntN(len(leanings))]
	var chances [len(leanings)]float64
	for i := range chances {
		chances[i] = 1 / float64(len(chances))
	}
	for weight = 1; ; x.options = x.options[:0] {
		x.meter.Spend(20)
		x.tally.steps++
		nodes += weight
		x.expand()
		count, pick := len(x.options), 0
		if count > 1 {
			if x.random.Float64() >= leaning {
				pick = x.random.IntN(count)
			}
			var total float64
			for i, l := range leanings {
				chance := (1 - l) / float64(count)
				if pick == 0 {
					chance += l
				}
				chances[i] *= chance
				total += chances[i]
			}
			weight = 1 / max(total, leastChance)
		}
		if count == 0 || !x.apply(&x.options[pick]) {
			return weight, nodes
		}
	}
}

// leastChance keeps the sums of weights finite.
const leastChance = 1e-280

// scheduleRandomly prefers threads that are not about to load. The more writes a load finds, the
// fewer revisits there are, and those are what makes the tree lopsided.
func (x *explorer) scheduleRandomly() *thread {
	var best *thread
	bestLoads, ties := true, 0
	for i := range x.threads {
		t := &x.threads[i]
		loads := t.state.action == load
		if loads && !bestLoads || !x.ready(t) {
			continue
		}
		if bestLoads && !loads {
			bestLoads, ties = false, 0
		}
		if ties++; x.random.IntN(ties) == 0 {
			best = t
		}
	}
	return best
}
