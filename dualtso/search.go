// Package dualtso decides safety under TSO by backward search over load buffers (Abdulla, Atig,
// Bouajjani and Ngo, CONCUR 2016).
//
// Under that semantics a store writes memory at once, and it is loads that lag: memory sends its
// values to a queue in each process, and a load takes the oldest message there, unless the process
// has stored to that cell since. The same local states are reachable as with store buffers. But a
// longer queue can do all that a shorter one can, so the search ends without any bound on the queues.
package dualtso

import (
	"context"
	"errors"
	"iter"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// Strategy says how the search guesses. Both give the same verdicts, but each is far faster than the
// other on some programs.
type Strategy uint8

const (
	// Bold guesses as much as a small sample allows, and learns from each wrong guess.
	Bold Strategy = iota
	// Cautious makes guesses that follow the program's structure. When they go wrong, it starts over
	// with a larger sample.
	Cautious
)

// Options configures Search.
type Options struct {
	Model    program.Model // TSO or SC
	Strategy Strategy
	Disable  program.Reductions
	// Param adds any number of copies to each anonymous group. The program's own copies, from two to
	// MaxCopies, must be as many as program.Lifting.Telling; they make up the sample.
	Param bool
	// Proved, if set, is given the proof of a safe program. Disable yields to what the checker needs.
	Proved func(*certificate.Certificate)

	starved bool // the sample gets only what wrong guesses bring, which is how tests provoke those
}

// MaxCopies bounds the copies of one role that a constraint can speak of.
const MaxCopies = wqo.MaxCopies

// The ways in which a search with Options.Param fails to answer.
var (
	ErrCopies    = errors.New("a run needs more copies than the program has")
	ErrUnbounded = errors.New("a variable without a range keeps taking new values")
)

// paramRounds is how often a search with Options.Param admits more values of unbounded variables. More
// copies can always count further, so for most programs that would never end.
const paramRounds = 2

// Search decides whether p can reach a violation. It ends if finitely many values can occur, or if
// there is a violation.
func Search(ctx context.Context, p *program.Program, opts Options) (outcome program.Outcome, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	if opts.Proved != nil {
		opts.Disable = certifiable(opts.Disable)
	}
	machineOpts := program.MachineOptions{KeepLocalSteps: opts.Disable.Has(program.MergeLocal)}
	if opts.Param {
		machineOpts.Classes = p.Templates()
	} else if !opts.Disable.Has(program.Symmetry) {
		machineOpts.Classes = p.Symmetric(wqo.MaxCopies)
	}
	for ; ; machineOpts.Round++ {
		u := program.NewMachine(p, m, machineOpts).Unfold()
		s := newSystem(u, m, opts)
		reach := s.reachCautiously
		if opts.Strategy == Bold || opts.Disable.Has(program.Widening) {
			reach = s.reachBoldly
		}
		if r, found := reach(s.constraints(u.Targets())); found {
			return program.Outcome{Run: s.sample.run(r)}, nil
		}
		ofTargets := s.search // a cautious search may start over for the frontier
		if _, found := reach(s.constraints(u.Frontier())); !found {
			if opts.Proved != nil {
				opts.Proved(s.certificate(opts, ofTargets, s.search))
			}
			return program.Outcome{Escapes: u.Machine.Escapes()}, nil
		}
		if err := u.Limit(); err != nil {
			return program.Outcome{}, err
		}
		if opts.Param && machineOpts.Round >= paramRounds && p.Unbounded() != nil {
			return program.Outcome{}, ErrUnbounded
		}
	}
}

const (
	// firstSample is the work spent on the sample before any search.
	firstSample = 2_000
	// A bold search spends one part in exploreShare of its work on the sample.
	exploreShare = 8
	// firstBudget is the work that the first cautious attempts may do.
	firstBudget = 100_000
)

func (s *system) restart(style style) {
	s.style, s.guessed = style, map[string][]constraint{}
	s.search = wqo.NewSearch(s, wqo.NewIndex(s.meter, s.reductions.Has(program.UnionCover)), s.meter)
}

// reachBoldly returns a row in one of the targets, if there is one. It builds on earlier calls.
func (s *system) reachBoldly(targets iter.Seq[constraint]) (row, bool) {
	if s.search == nil {
		s.restart(bold)
		s.explorer.explore(firstSample)
	}
	start := s.meter.Spent()
	r, verdict := s.search.Reach(targets, func(wqo.Progress) bool {
		if work := s.meter.Spent() - start; work > exploreShare*firstSample {
			s.explorer.explore(work / exploreShare)
			start = s.meter.Spent()
		}
		return true
	})
	return r, verdict == wqo.Reached
}

// reachCautiously returns a row in one of the targets, if there is one. An attempt is given up when
// it runs out of budget or has made many wrong guesses. The budget grows, and so does the patience
// once the sample cannot, so that in the end one attempt goes through.
func (s *system) reachCautiously(targets iter.Seq[constraint]) (row, bool) {
	if s.search == nil {
		s.restart(local)
		s.explorer.explore(firstSample)
	}
	for budget, tolerated := firstBudget, 8; ; {
		end := s.meter.Spent() + budget
		r, verdict := s.search.Reach(targets, func(p wqo.Progress) bool {
			return s.meter.Spent() < end && p.Retracted <= tolerated+p.Stored/8
		})
		if verdict != wqo.GivenUp {
			return r, verdict == wqo.Reached
		}
		if s.style == spreading {
			s.restart(local)
			budget, tolerated = 2*budget, tolerated+tolerated/4
			continue
		}
		if s.restart(spreading); !s.explorer.explore(budget) {
			tolerated *= 2
		}
	}
}

func (s *system) constraints(targets iter.Seq[program.Target]) iter.Seq[constraint] {
	return func(yield func(constraint) bool) {
		for target := range targets {
			if !yield(s.constraint(target)) {
				return
			}
		}
	}
}
