package termination

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// The graph is explored in rounds with ever wider limits. A round in which no move is cut off runs
// to the end, however large the graph. Once one is, the round can no longer prove anything, and looks
// for a lasso only a little longer. All amounts of work are in the units of the meter.
const (
	firstLook = 1 << 19 // before the first look for a lasso; later ones come at each lookFactor
	// lookFactor keeps the cost of all looks within a third of that of the last.
	lookFactor = 4
	afterCut   = 1 << 24
)

// limit confines one round.
type limit struct {
	buffer int
	margin program.Value // by which a value may exceed those that the program spells out
	whole  uint64        // the size up to which an arbitrary choice tries every value
	// hopeless holds the cuts that, met in an earlier round, make this one short from the start.
	hopeless tso.Cut
}

const (
	deepBuffer = 16
	maxWhole   = 1 << 20
)

func limits() []limit {
	return []limit{
		{buffer: 2, margin: 8, whole: 1 << 8},
		{buffer: 4, margin: 1 << 6, whole: 1 << 12},
		{buffer: deepBuffer, margin: 1 << 10, whole: maxWhole},
		{buffer: 1 << 8, margin: 1 << 17, whole: maxWhole, hopeless: tso.CutBuffer | tso.CutValue},
	}
}

// search sets the verdict from the state graph, or returns why there is none.
func (r *Result) search(ctx context.Context, p *program.Program, opts Options) (err error) {
	defer meter.Recover(&err)
	r.Searched = true
	m, values := meter.New(ctx), newValues(p)
	var cut tso.Cut
	for round, limit := range limits() {
		graphOptions := tso.GraphOptions{
			Model: opts.Model, Bound: limit.buffer, Horizon: values.horizon(limit.margin),
			Choices: values.choices(limit.whole), Unfair: !opts.Fair,
		}
		newGraph := func() *tso.Graph { return tso.NewGraph(p, m, graphOptions) }
		e := newExplorer(p, newGraph(), m, opts)
		if cut&limit.hopeless != 0 {
			e.deadline = afterCut
		}
		var found *witness
		for look := firstLook; found == nil && !e.finished(); look *= lookFactor {
			e.explore(look)
			if found = e.witness(); found == nil && look == firstLook && round == 0 && !opts.Fair && !e.finished() {
				found = probe(newGraph, len(p.Processes))
			}
		}
		r.Notes = nil
		if fault := e.graph.Fault; fault != nil {
			r.Notes = []verify.Note{{Pos: fault.Pos, Message: "a process may fail here, and so stop: " + fault.Message}}
		}
		switch {
		case found != nil:
			if r.Lasso, err = found.graph.Lasso(found.turns, found.loop); err == nil {
				r.Verdict, r.Broken = Diverges, found.broken
			}
			return err
		case e.cut == 0 && len(e.pending) == 0 && opts.Fair && e.graph.Fault != nil:
			// The graph lets a process try again where it has failed, so it lacks the runs in which it does not.
			return errors.New("no lasso found, but a process may fail and so never get on")
		case e.cut == 0 && len(e.pending) == 0:
			r.Verdict, r.Notes = Terminates, append(r.Notes, e.vacuous()...)
			return nil
		}
		// No round can cover an endless choice, and wider limits seldom help to find a lasso.
		if cut = cmp.Or(e.cut, cut); values.endless && (round > 0 || cut == tso.CutChoice) {
			break
		}
	}
	return explain(cut)
}

func explain(cut tso.Cut) error {
	switch {
	case cut&tso.CutChoice != 0:
		return errors.New("no lasso found, and an arbitrary value has too many possibilities to try")
	case cut&tso.CutValue != 0:
		return errors.New("no lasso found, and a value keeps growing")
	}
	return fmt.Errorf("no lasso found, and a store buffer grows past %d entries", deepBuffer)
}

// arc is a tso.Move between numbered configurations.
type arc struct {
	to int32 // negative if the move is cut off
	agent
	waits bool
}

// agent is a process or a queue of its buffer: something that is owed a turn.
type agent struct {
	lane    int32
	process int16
}

// span locates the arcs of a configuration.
type span struct {
	first    int
	count    int32
	expanded bool
}

// explorer records the graph: breadth first up to the first look, for the sake of short lassos, and
// then depth first, which meets deadlocks, long cycles and growth early.
type explorer struct {
	program  *program.Program
	graph    *tso.Graph
	meter    *meter.Meter
	opts     Options
	goals    []goal
	spans    []span // by configuration
	arcs     []arc
	pending  []int32
	cut      tso.Cut
	deadline int // for graph.Work
}

func newExplorer(p *program.Program, graph *tso.Graph, m *meter.Meter, opts Options) *explorer {
	m.Stored.Store(0)
	return &explorer{
		program: p, graph: graph, meter: m, opts: opts, goals: goals(p),
		spans: make([]span, 1), pending: []int32{0}, deadline: math.MaxInt,
	}
}

func (e *explorer) finished() bool { return len(e.pending) == 0 || e.graph.Work >= e.deadline }

func (e *explorer) from(id int) []arc {
	s := e.spans[id]
	return e.arcs[s.first : s.first+int(s.count)]
}

// explore goes on until the graph has taken that much work.
func (e *explorer) explore(work int) {
	for !e.finished() && e.graph.Work < work {
		var id int32
		if last := len(e.pending) - 1; work > firstLook {
			id, e.pending = e.pending[last], e.pending[:last]
		} else {
			id, e.pending = e.pending[0], e.pending[1:]
		}
		if !e.spans[id].expanded {
			e.expand(int(id))
		}
	}
}

func (e *explorer) expand(id int) {
	e.graph.Visit(id)
	for i := range e.goals {
		e.goals[i].observe(e, id)
	}
	first := len(e.arcs)
	for process := range e.program.Processes {
		moves := e.graph.Moves(process)
		for i := range moves {
			m := &moves[i]
			a := arc{-1, agent{int32(m.Lane), int16(process)}, m.Waits}
			if m.Cut == 0 {
				a.to = int32(e.graph.Follow(m))
			} else {
				e.cut, e.deadline = e.cut|m.Cut, min(e.deadline, e.graph.Work+afterCut)
			}
			e.arcs = append(e.arcs, a)
		}
	}
	e.meter.Stored.Add(int64(e.graph.Size()) - e.meter.Stored.Load())
	e.spans = append(e.spans, make([]span, e.graph.Size()-len(e.spans))...)
	e.spans[id] = span{first, int32(len(e.arcs) - first), true}
	for _, a := range slices.Backward(e.arcs[first:]) {
		if a.to >= 0 && !e.spans[a.to].expanded {
			e.pending = append(e.pending, a.to)
		}
	}
	// A slice that grows is held twice for a moment, and a look needs room for each configuration.
	const arcBytes, configurationBytes = 32, 80
	held := e.graph.Bytes() + arcBytes*len(e.arcs) + configurationBytes*len(e.spans)
	if e.opts.MaxMemory > 0 && uint64(held) > e.opts.MaxMemory {
		meter.Stop(meter.ErrMemory)
	}
}
