package stateless

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/dualtso/dualtso/internal/meter"
)

// cacheBytes is how much a worker may add to its cache of local states before it starts afresh.
// That keeps memory bounded even if every execution computes new values.
const cacheBytes = 6 << 20

// pool shares the tree among workers. A busy worker splits its task when another has none.
type pool struct {
	plan   *plan
	hungry atomic.Bool // a worker waits, and no task does

	mutex   sync.Mutex
	changed sync.Cond
	tasks   []task
	idle    int
	over    bool
	err     error // that ended the search early
	tally   tally
}

func newPool(p *plan) *pool {
	pool := &pool{plan: p, tasks: []task{nil}}
	pool.changed.L = &pool.mutex
	return pool
}

// run explores the whole tree, or returns what stopped it.
func (p *pool) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var workers sync.WaitGroup
	work := func() {
		if err := p.work(ctx); err != nil {
			p.abandon(err)
			cancel()
		}
	}
	for range p.plan.Jobs - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return p.err
}

func (p *pool) work(ctx context.Context) (err error) {
	defer meter.Recover(&err)
	var x *explorer
	defer func() {
		if x != nil {
			p.collect(x)
		}
	}()
	for {
		next, ok := p.take()
		if !ok {
			return nil
		}
		if x == nil {
			x = newExplorer(p.plan, meter.New(ctx))
		}
		for limit := 0; !x.explore(next, func() bool { return p.poll(x, &limit) }); limit = 0 {
			next, x = x.remainder(), newExplorer(p.plan, x.meter)
		}
		if p.collect(x); x.held > 2*cacheBytes {
			x = nil
		}
	}
}

// poll shares work and counts. It returns false when the cache of x has outgrown the limit, which
// the first call sets, so that the states on the way to a task never count against it.
func (p *pool) poll(x *explorer, limit *int) bool {
	if p.hungry.Load() {
		if part := x.split(); part != nil {
			p.give(part)
		}
	}
	if *limit == 0 {
		*limit = x.held + p.plan.cacheBytes
	}
	// A path of spans ends at a branch, so only progress in branching outlasts a fresh start.
	full := x.held > *limit && x.tally.complete+x.tally.blocked > 0
	if full || x.tally.steps >= 64*pollSteps && x.held <= *limit {
		p.collect(x)
	}
	return !full
}

func (p *pool) take() (task, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.idle++; len(p.tasks) == 0 && !p.over; {
		if p.idle == p.plan.Jobs {
			p.over = true
			p.changed.Broadcast()
			break
		}
		p.hungry.Store(true)
		p.changed.Wait()
	}
	if p.over {
		return nil, false
	}
	next := p.tasks[len(p.tasks)-1]
	p.tasks, p.idle = p.tasks[:len(p.tasks)-1], p.idle-1
	return next, true
}

func (p *pool) give(t task) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.tasks = append(p.tasks, t)
	p.hungry.Store(p.idle > len(p.tasks))
	p.changed.Signal()
}

// abandon keeps the first error, except that a violation beats any other.
func (p *pool) abandon(err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, unsafe := err.(found); p.err == nil || unsafe {
		p.err = err
	}
	p.over = true
	p.changed.Broadcast()
}

// collect moves the counts of x to the pool.
func (p *pool) collect(x *explorer) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.tally.add(x.tally)
	x.tally = tally{}
}

func (p *pool) counts() tally {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.tally
}
