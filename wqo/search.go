// Package wqo searches backward over upward-closed sets of configurations, each given by a
// constraint. It knows nothing of memory models: it offers the subword order, an index for covering,
// and the fixpoint. The search ends if covering is a well-quasi-order on the constraints.
package wqo

import (
	"cmp"
	"iter"

	"github.com/emirpasic/gods/v2/queues/priorityqueue"

	"github.com/dualtso/dualtso/internal/meter"
)

// System is a transition system seen through constraints C. A step S leads from one constraint into
// another, and a witness W is a configuration that is known to be reachable.
type System[C, S, W any] interface {
	// Predecessors yields constraints that, together with c, hold every configuration with a step into
	// c. From each configuration of a yielded constraint, its step leads into c.
	Predecessors(c C) iter.Seq2[C, S]
	// Size orders the work: small constraints come first, as they tend to cover large ones.
	Size(c C) int
	// Known counts the witnesses that the system has seen.
	Known() int
	// Witness returns a witness in c. It must find one if c holds an initial configuration, and
	// otherwise need not look at the first since witnesses.
	Witness(c C, since int) (w W, found bool)
	// Advance takes a step from a witness, and returns a witness in the given constraint.
	Advance(w W, step S, into C) W
	// Widen guesses a constraint that covers c and holds no known witness; failures counts the wrong
	// guesses for c so far. A wrong guess costs only time, if there are finitely many possible ones.
	Widen(c C, failures int) (wide C, guessed bool)
}

// Basis is a set of constraints.
type Basis[C any] interface {
	Add(c C, id int)
	Remove(c C, id int)
	// Subtract takes out of c what it can of the stored constraints. It returns what is left, which
	// may be all of c, and the constraints that it used; that slice is valid until the next call.
	Subtract(c C) (rest C, used []int, covered bool)
}

// Search looks for a set of constraints that holds the targets and no initial configuration, and
// is closed under predecessors.
//
// Each target and each predecessor of a stored constraint is an obligation, which is either in the
// queue or covered by stored constraints that list it as a user. When a stored constraint turns out
// to be reachable it is retracted and its users are queued again. So an empty queue is a proof.
type Search[C, S, W any] struct {
	system              System[C, S, W]
	basis               Basis[C]
	meter               *meter.Meter
	nodes               []*node[C, S] // by id; nil once retracted
	queue               *priorityqueue.Queue[*obligation[C, S]]
	clock               int
	Pops, Retracts, Obs int
}

// node is a stored constraint.
type node[C, S any] struct {
	constraint C
	id         int
	origin     *obligation[C, S] // that it was made for
	guessed    bool              // it is not within its origin
	users      []*obligation[C, S]
}

type obligation[C, S any] struct {
	constraint C
	owner      *node[C, S] // which step leads into; nil for a target
	step       S
	size, age  int
	checked    int // none of this many witnesses is in it
	failures   int
	queued     bool
}

// NewSearch starts a search with an empty basis.
func NewSearch[C, S, W any](system System[C, S, W], basis Basis[C], m *meter.Meter) *Search[C, S, W] {
	return &Search[C, S, W]{system: system, basis: basis, meter: m,
		queue: priorityqueue.NewWith(func(a, b *obligation[C, S]) int {
			return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.age, b.age))
		}),
	}
}

// Reach returns a witness in one of the targets, if any is reachable. If none is, Reach may be called
// again with further targets, and builds on what it has proved.
func (s *Search[C, S, W]) Reach(targets iter.Seq[C]) (w W, found bool) {
	for target := range targets {
		if w, found := s.demand(&obligation[C, S]{constraint: target}); found {
			return w, true
		}
	}
	for {
		o, ok := s.queue.Dequeue()
		if !ok {
			return w, false
		}
		if o.queued = false; o.owner != nil && s.nodes[o.owner.id] == nil {
			continue
		}
		s.Pops++
		if o, w, reached := s.discharge(o); reached {
			if w, found := s.refute(o, w); found {
				return w, true
			}
		}
	}
}

// Proof yields the stored constraints.
func (s *Search[C, S, W]) Proof() iter.Seq[C] {
	return func(yield func(C) bool) {
		for _, n := range s.nodes {
			if n != nil && !yield(n.constraint) {
				return
			}
		}
	}
}

// demand takes on a new obligation, unless it holds a witness.
func (s *Search[C, S, W]) demand(o *obligation[C, S]) (w W, found bool) {
	s.Obs++
	if _, used, covered := s.basis.Subtract(o.constraint); covered {
		s.link(o, used)
		return w, false
	}
	if w, found = s.witness(o); !found {
		s.enqueue(o)
	}
	return w, found
}

func (s *Search[C, S, W]) witness(o *obligation[C, S]) (w W, found bool) {
	if w, found = s.system.Witness(o.constraint, o.checked); !found {
		o.checked = s.system.Known()
	}
	return w, found
}

func (s *Search[C, S, W]) enqueue(o *obligation[C, S]) {
	if !o.queued {
		s.clock++
		o.queued, o.size, o.age = true, s.system.Size(o.constraint), s.clock
		s.queue.Enqueue(o)
	}
}

func (s *Search[C, S, W]) link(o *obligation[C, S], used []int) {
	for _, id := range used {
		s.nodes[id].users = append(s.nodes[id].users, o)
	}
}

// discharge covers o, with a new constraint if need be. If o or a predecessor of that constraint
// holds a witness, it returns that obligation.
func (s *Search[C, S, W]) discharge(o *obligation[C, S]) (reached *obligation[C, S], w W, found bool) {
	s.meter.Spend(50)
	rest, used, covered := s.basis.Subtract(o.constraint)
	if s.link(o, used); covered {
		return nil, w, false
	}
	if w, found := s.witness(o); found {
		return o, w, true
	}
	n := &node[C, S]{id: len(s.nodes), origin: o, users: []*obligation[C, S]{o}}
	for wrong := true; wrong; {
		// A guess may take in initial configurations that were not among the witnesses.
		if n.constraint, n.guessed = s.system.Widen(rest, o.failures); !n.guessed {
			break
		}
		_, wrong = s.system.Witness(n.constraint, s.system.Known())
	}
	s.nodes = append(s.nodes, n)
	s.basis.Add(n.constraint, n.id)
	s.meter.Stored.Add(1)
	for predecessor, step := range s.system.Predecessors(n.constraint) {
		next := &obligation[C, S]{constraint: predecessor, owner: n, step: step}
		if w, found := s.demand(next); found {
			return next, w, true
		}
	}
	return nil, w, false
}

// refute follows a witness in o through the constraints that o was derived from, and retracts them.
// It stops at a guess, and reports whether it got to a target instead.
func (s *Search[C, S, W]) refute(o *obligation[C, S], w W) (W, bool) {
	for n := o.owner; n != nil; n = o.owner {
		w = s.system.Advance(w, o.step, n.constraint)
		o = n.origin
		s.retract(n)
		if n.guessed {
			o.failures++
			return w, false
		}
	}
	return w, true
}

func (s *Search[C, S, W]) retract(n *node[C, S]) {
	if s.nodes[n.id] == nil {
		return
	}
	s.Retracts++
	s.nodes[n.id] = nil
	s.basis.Remove(n.constraint, n.id)
	for _, user := range n.users {
		s.enqueue(user)
	}
	n.users = nil
}
