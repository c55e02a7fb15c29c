package reference

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// Graph is the state graph of a program, as far as the bounds allow. A violation blocks its process.
type Graph struct {
	Complete bool

	program *program.Program
	states  []state
	into    [][]arc // by the state that they lead to
	able    []map[agent]bool
}

// agent is a process, or with a queue from 1 on, a part of its buffer that drains in order.
type agent struct{ process, queue int }

type arc struct {
	from int
	by   agent
	busy bool // it is more than a test of an await that fails and changes nothing
}

// NewGraph explores p.
func NewGraph(p *program.Program, opts Options) *Graph {
	s, g, numbers := newSearch(p, opts), &Graph{program: p}, map[string]int{}
	// collect returns the states that one action adds to the search.
	collect := func(action func()) []state {
		clear(s.seen)
		s.queue = nil
		action()
		return s.queue
	}
	number := func(at state) int {
		key := string(at.encode(nil))
		if _, ok := numbers[key]; !ok {
			numbers[key], g.states, g.into = len(g.states), append(g.states, at), append(g.into, nil)
		}
		return numbers[key]
	}
	for _, at := range collect(func() { s.start(s.initial(), 0) }) {
		number(at)
	}
	for from := 0; from < len(g.states) && len(g.states) < s.MaxStates; from++ {
		at := g.states[from]
		g.able = append(g.able, map[agent]bool{})
		connect := func(next state, by agent, busy bool) {
			to := number(next)
			g.into[to], g.able[from][by] = append(g.into[to], arc{from, by, busy}), true
		}
		for process, buffer := range at.buffers {
			for _, edge := range s.edges(at, process) {
				for _, next := range collect(func() { s.take(at, process, &edge, outside) }) {
					connect(next, agent{process, 0}, !edge.Waits || edge.Op == program.Store || !slices.Equal(at.memory, next.memory))
				}
			}
			for _, next := range collect(func() { s.flush(at, process) }) {
				flushed := 0
				for flushed < len(buffer)-1 && buffer[flushed].cell == next.buffers[process][flushed].cell {
					flushed++
				}
				by := agent{process, 1}
				if opts.Model == program.PSO {
					by.queue += buffer[flushed].cell
				}
				connect(next, by, true)
			}
		}
	}
	g.Complete = !s.cut && len(g.able) == len(g.states)
	return g
}

// Cyclic reports whether a run can go on for ever and do more than wait. A true answer holds even if
// g is not complete.
func (g *Graph) Cyclic() bool {
	all := g.where(func(state) bool { return true })
	return slices.Contains(g.staying(all, []duty{{by: func(a arc) bool { return a.busy }}}), true)
}

// Hangs reports whether a fair run breaks a progress property, or if there is none, fails to end. It
// needs a complete graph.
func (g *Graph) Hangs() bool {
	var duties []duty
	known := map[agent]bool{}
	for _, able := range g.able {
		for who := range able {
			if !known[who] {
				known[who] = true
				duties = append(duties, duty{func(a arc) bool { return a.by == who }, func(id int) bool { return !g.able[id][who] }})
			}
		}
	}
	if len(g.program.Progress) == 0 {
		return slices.Contains(g.staying(g.where(func(at state) bool { return !g.program.Ended(at.locals) }), duties), true)
	}
	for _, p := range g.program.Progress {
		short := g.where(func(at state) bool { return !slices.Contains(p.To, at.locals[p.Process].Node) })
		for id, stays := range g.staying(short, duties) {
			if stays && slices.Contains(p.From, g.states[id].locals[p.Process].Node) {
				return true
			}
		}
	}
	return false
}

func (g *Graph) where(test func(state) bool) (set []bool) {
	for _, at := range g.states {
		set = append(set, test(at))
	}
	return set
}

// duty is met by taking an arc or, if at is set, by being at a state.
type duty struct {
	by func(arc) bool
	at func(id int) bool
}

// staying shrinks set to the states from which a run within it can meet every duty again and again.
func (g *Graph) staying(set []bool, duties []duty) []bool {
	for changed := true; changed; {
		changed = false
		for _, d := range duties {
			meets := make([]bool, len(set))
			var open []int
			mark := func(id int) {
				if set[id] && !meets[id] {
					meets[id], open = true, append(open, id)
				}
			}
			for id, in := range set {
				if d.at != nil && d.at(id) {
					mark(id)
				}
				for _, a := range g.into[id] {
					if in && d.by(a) {
						mark(a.from)
					}
				}
			}
			for i := 0; i < len(open); i++ {
				for _, a := range g.into[open[i]] {
					mark(a.from)
				}
			}
			changed, set = changed || !slices.Equal(set, meets), meets
		}
	}
	return set
}
