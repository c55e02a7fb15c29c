package termination

import "github.com/dualtso/dualtso/tso"

// With hundreds of processes, a search that lists all moves of each configuration gets nowhere. A
// single run under a regular schedule often repeats itself soon. If none does, only time is lost.

// probeWork is the work for one such run.
const probeWork = 1 << 21

// schedule steers a run.
type schedule struct {
	// stride is added to the number of a process to get the next to ask. If rotates, each turn starts
	// after the process that last moved, and otherwise always at the same end.
	stride  int
	rotates bool
	// firstPick is the alternative taken at the first choice, and laterPick at the others.
	firstPick, laterPick int
}

// probe returns the shortest lasso that some schedules find with the first picks that find any.
func probe(newGraph func() *tso.Graph, processes int) (best *witness) {
	for _, picks := range [][2]int{{1, 0}, {1, 1}, {2, 2}} {
		for _, s := range []schedule{{stride: 1, rotates: true}, {stride: 1}, {stride: processes - 1}} {
			s.firstPick, s.laterPick = picks[0], picks[1]
			w := walk{schedule: s, graph: newGraph(), processes: processes, active: -1}
			if found := w.run(); found != nil && (best == nil || len(found.turns) < len(best.turns)) {
				best = found
			}
		}
		if best != nil {
			break
		}
	}
	return best
}

// walk is a run that has met no configuration twice, so turn number i leaves configuration i.
type walk struct {
	schedule
	graph     *tso.Graph
	processes int
	turns     []tso.Turn
	active    int // the last turn that was more than waiting
}

func (w *walk) run() *witness {
	last := w.processes - 1
	if w.stride > 1 {
		last = 0
	}
	for limit := w.graph.Work + probeWork; w.graph.Work < limit; {
		id := len(w.turns)
		w.graph.Visit(id)
		to, moved, process := 0, false, last
		for asked := 0; asked < w.processes && !moved; asked++ {
			process = (process + w.stride) % w.processes
			to, moved = w.move(process)
		}
		switch {
		case !moved:
			return nil
		case to <= id:
			return &witness{graph: w.graph, turns: w.turns, loop: to}
		case w.rotates:
			last = process
		}
	}
	return nil
}

// move lets a process drain its buffer or else move on, unless that only closes a cycle of waiting.
func (w *walk) move(process int) (to int, moved bool) {
	moves := w.graph.Moves(process)
	var open []int
	for i := range moves {
		if moves[i].Lane > 0 {
			open = []int{i}
			break
		}
		if moves[i].Cut == 0 {
			open = append(open, i)
		}
	}
	pick := w.firstPick
	if len(open) > 1 {
		w.firstPick = w.laterPick
	}
	for k := range open {
		index := open[(pick+k)%len(open)]
		if !moves[index].Waits {
			w.active = len(w.turns)
		}
		if to = w.graph.Follow(&moves[index]); to > len(w.turns) || to <= w.active {
			w.turns = append(w.turns, tso.Turn{Process: process, Index: index})
			return to, true
		}
	}
	return 0, false
}
