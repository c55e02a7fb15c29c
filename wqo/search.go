// Package wqo searches backward over upward-closed sets of configurations, each given by a
// constraint. It knows nothing of memory models: it offers the subword order, an index for covering,
// and the fixpoint. The search ends if covering is a well-quasi-order on the constraints.
package wqo

import (
	"cmp"
	"iter"
	"slices"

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
	// Widen returns guesses for c, or nil if it has none. No known witness is in c, which is a
	// predecessor of parent, or else parent itself.
	Widen(c, parent C) Guess[C]
}

// Guess offers constraints that cover a given one and may be unreachable too. A wrong guess costs only
// time, provided that there are finitely many possible ones.
type Guess[C any] interface {
	// Next returns a guess that holds no known witness, if it has one.
	Next() (C, bool)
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
// Each target and each predecessor of a stored constraint is an obligation. It is either open, or
// covered by stored constraints that list it as a user. When a stored constraint turns out to be
// reachable, it is retracted and its users are open again. Every open obligation is in the queue, so
// an empty queue means a proof. Wrong guesses leave behind constraints that no target depends on,
// which a sweep drops now and then.
type Search[C, S, W any] struct {
	system   System[C, S, W]
	basis    Basis[C]
	meter    *meter.Meter
	targets  []*obligation[C, S]
	nodes    []*node[C, S] // by id; nil once removed
	queue    *priorityqueue.Queue[*obligation[C, S]]
	clock    int
	progress Progress
	live     int // nodes
	swept    int // retractions at the last sweep
}

// Progress counts the constraints that a search has stored, and how many of them it has retracted.
type Progress struct{ Stored, Retracted int }

// Verdict is how Reach ends.
type Verdict uint8

const (
	GivenUp Verdict = iota
	Reached
	Unreachable
)

// node is a stored constraint.
type node[C, S any] struct {
	constraint  C
	id          int
	origin      *obligation[C, S] // that it was made for
	guessed     bool              // it is not within its origin
	needed      bool              // during a sweep
	users       []*obligation[C, S]
	obligations []*obligation[C, S]
}

type obligation[C, S any] struct {
	constraint C
	owner      *node[C, S] // which step leads into; nil for a target
	step       S
	open       bool
	coveredBy  []int
	queued     bool
	size, age  int
	checked    int      // none of this many witnesses is in it
	guess      Guess[C] // for what is left of it without the helpers
	helpers    []int
}

// NewSearch starts a search with an empty basis.
func NewSearch[C, S, W any](system System[C, S, W], basis Basis[C], m *meter.Meter) *Search[C, S, W] {
	return &Search[C, S, W]{system: system, basis: basis, meter: m,
		queue: priorityqueue.NewWith(func(a, b *obligation[C, S]) int {
			if a.size != b.size {
				return cmp.Compare(a.size, b.size)
			}
			return cmp.Compare(a.age, b.age)
		}),
	}
}

// Reach looks for a witness in one of the targets. It asks proceed, if not nil, between steps. Once it
// has found the targets unreachable, it may be called with further ones, and builds on its proof.
func (s *Search[C, S, W]) Reach(targets iter.Seq[C], proceed func(Progress) bool) (w W, verdict Verdict) {
	for target := range targets {
		o := &obligation[C, S]{constraint: target}
		s.targets = append(s.targets, o)
		if w, found := s.demand(o); found {
			return w, Reached
		}
	}
	for !s.queue.Empty() {
		o, _ := s.queue.Dequeue()
		o.queued = false
		for o.open && s.current(o) {
			if proceed != nil && !proceed(s.progress) {
				return w, GivenUp
			}
			if reached, w, found := s.discharge(o); found {
				if o, w = s.refute(reached, w); o == nil {
					return w, Reached
				}
			}
		}
		// A sweep visits every live constraint, so it waits until a share of them has been retracted.
		if s.progress.Retracted-s.swept > 8+s.live/16 {
			s.sweep()
		}
	}
	return w, Unreachable
}

// current reports whether the constraint that o is for is still stored.
func (s *Search[C, S, W]) current(o *obligation[C, S]) bool {
	return o.owner == nil || s.nodes[o.owner.id] != nil
}

// Proof returns the constraints that show the targets to be unreachable, once Reach has said so.
func (s *Search[C, S, W]) Proof() (proof []C) {
	s.sweep()
	for _, n := range s.nodes {
		if n != nil {
			proof = append(proof, n.constraint)
		}
	}
	return proof
}

// demand takes on a new obligation, unless it holds a witness.
func (s *Search[C, S, W]) demand(o *obligation[C, S]) (w W, found bool) {
	if _, used, covered := s.basis.Subtract(o.constraint); covered {
		s.cover(o, used)
		return w, false
	}
	if w, found = s.witness(o); !found {
		s.reopen(o)
	}
	return w, found
}

func (s *Search[C, S, W]) witness(o *obligation[C, S]) (w W, found bool) {
	if w, found = s.system.Witness(o.constraint, o.checked); !found {
		o.checked = s.system.Known()
	}
	return w, found
}

func (s *Search[C, S, W]) reopen(o *obligation[C, S]) {
	o.open, o.coveredBy = true, o.coveredBy[:0]
	if !o.queued && s.current(o) {
		s.clock++
		o.queued, o.size, o.age = true, s.system.Size(o.constraint), s.clock
		s.queue.Enqueue(o)
	}
}

func (s *Search[C, S, W]) cover(o *obligation[C, S], used []int) {
	o.open, o.coveredBy = false, append(o.coveredBy[:0], used...)
	for _, id := range used {
		s.nodes[id].users = append(s.nodes[id].users, o)
	}
}

// sweep drops the constraints that no target depends on.
func (s *Search[C, S, W]) sweep() {
	s.swept = s.progress.Retracted
	for open := slices.Clone(s.targets); len(open) > 0; {
		o := open[len(open)-1]
		open = open[:len(open)-1]
		s.meter.Spend(1)
		for _, id := range o.coveredBy {
			if n := s.nodes[id]; !n.needed {
				n.needed, open = true, append(open, n.obligations...)
			}
		}
	}
	s.meter.Spend(len(s.nodes) / 8)
	for _, n := range s.nodes {
		if n != nil && !n.needed {
			s.remove(n)
		} else if n != nil {
			n.needed = false
		}
	}
}

// discharge covers o, with a new constraint if need be. If o or a predecessor of that constraint
// holds a witness, it returns that obligation.
func (s *Search[C, S, W]) discharge(o *obligation[C, S]) (reached *obligation[C, S], w W, found bool) {
	s.meter.Spend(50)
	rest, used, covered := s.basis.Subtract(o.constraint)
	if covered {
		s.cover(o, used)
		return nil, w, false
	}
	if w, found := s.witness(o); found {
		return o, w, true
	}
	if o.guess == nil || slices.ContainsFunc(o.helpers, func(id int) bool { return s.nodes[id] == nil }) {
		parent := o.constraint
		if o.owner != nil {
			parent = o.owner.constraint
		}
		o.guess, o.helpers = s.system.Widen(rest, parent), slices.Clone(used)
	}
	n := &node[C, S]{id: len(s.nodes), origin: o}
	if n.constraint, n.guessed = s.nextGuess(o); n.guessed {
		used = o.helpers
	} else {
		n.constraint = rest
	}
	s.nodes = append(s.nodes, n)
	s.live++
	s.progress.Stored++
	s.basis.Add(n.constraint, n.id)
	s.meter.Stored.Add(1)
	s.cover(o, append(slices.Clip(used), n.id))
	for predecessor, step := range s.system.Predecessors(n.constraint) {
		next := &obligation[C, S]{constraint: predecessor, owner: n, step: step}
		n.obligations = append(n.obligations, next)
		if w, found := s.demand(next); found {
			return next, w, true
		}
	}
	return nil, w, false
}

func (s *Search[C, S, W]) nextGuess(o *obligation[C, S]) (wide C, ok bool) {
	for o.guess != nil {
		if wide, ok = o.guess.Next(); !ok {
			break
		}
		// A guess may take in initial configurations that were not among the witnesses.
		if _, wrong := s.system.Witness(wide, s.system.Known()); !wrong {
			return wide, true
		}
	}
	return wide, false
}

// refute follows a witness in o through the constraints that o was derived from, and retracts them.
// It stops at a guess and returns the obligation that needs a new one, or else nil at a target.
func (s *Search[C, S, W]) refute(o *obligation[C, S], w W) (*obligation[C, S], W) {
	for n := o.owner; n != nil; n = o.owner {
		w = s.system.Advance(w, o.step, n.constraint)
		o = n.origin
		if s.nodes[n.id] != nil {
			s.progress.Retracted++
			s.remove(n)
		}
		if n.guessed {
			return o, w
		}
	}
	return nil, w
}

func (s *Search[C, S, W]) remove(n *node[C, S]) {
	s.nodes[n.id] = nil
	s.live--
	s.basis.Remove(n.constraint, n.id)
	for _, user := range n.users {
		if slices.Contains(user.coveredBy, n.id) {
			s.reopen(user)
		}
	}
	n.users, n.obligations = nil, nil
}
