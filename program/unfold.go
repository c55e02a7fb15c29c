package program

import (
	"cmp"
	"slices"
)

// Unfolding is a finite description of a program, for the backward searches: the values that each
// cell may hold, and each role's states and rules over them.
//
// It is found by letting every load read every value that any store may write, so its size follows
// the values that can occur and not the declared ranges. Where that would not end, a step to a value
// or state past the round's quota leads to Beyond. A proof must show that Beyond is unreachable.
type Unfolding struct {
	Machine *Machine
	Values  [][]Value // by cell; the initial ones come first
	Initial []int     // by cell, how many of its Values it may start with
	Graphs  []*Graph  // by role
	Start   []int32   // by process, its first state in its role's Graph
	// Partial says that initial values were left out, so that Beyond counts as reached.
	Partial bool

	overQuota bool
}

// Graph is the unfolded automaton of one role. Its states are numbered afresh, except that Failed
// and Beyond keep their numbers.
type Graph struct {
	States []State
	Rules  []Rule // ordered by From
	first  []int32
}

// From returns the rules that leave a state.
func (g *Graph) From(state int32) []Rule { return g.Rules[g.first[state]:g.first[state+1]] }

// Rule is a Move between two states of a Graph.
type Rule struct {
	From, To int32
	Op       Op
	// Reads is what the rule needs of memory, and Writes what it leaves there. Both are ordered by
	// cell and name a cell at most once.
	Reads, Writes []Fact
	accesses      []Access
}

// Fact says that a cell holds Values[Cell][Value].
type Fact struct{ Cell, Value int32 }

// Move returns the move that rule, of g, stands for.
func (g *Graph) Move(rule *Rule) Move { return Move{rule.Op, rule.accesses, g.States[rule.To]} }

// Limit explains why Beyond was reached, or returns nil if a later round may get further.
func (u *Unfolding) Limit() error {
	if u.overQuota {
		return nil
	}
	return u.Machine.Limit()
}

const (
	// smallDomain is the size up to which all values of a cell are admitted.
	smallDomain = 1 << 6
	// firstValues computed values of larger domains are admitted in round 0, and firstStates states
	// of each role. Both double with each round, as the width of a choice does.
	firstValues = 4
	firstStates = 1 << 13
)

// Unfold unfolds the automata of m.
func (m *Machine) Unfold() *Unfolding {
	p := m.Program
	u := &unfolder{
		Unfolding: &Unfolding{Machine: m, Values: make([][]Value, len(p.Cells)), Initial: make([]int, len(p.Cells))},
		valueIDs:  map[cellValue]int32{},
		waiting:   make([][]*waitingLoad, len(p.Cells)),
		stateIDs:  make([][]int32, len(m.Roles)),
		quota:     firstValues << min(m.round, 32),
	}
	for cell, c := range p.Cells {
		if c.AnyInit {
			values, all := m.Choices(c.Domain)
			u.Partial = u.Partial || !all
			for v := range values {
				u.addValue(cell, v)
			}
		} else {
			u.addValue(cell, c.Init)
		}
		u.Initial[cell] = len(u.Values[cell])
	}
	for role := range m.Roles {
		u.Graphs = append(u.Graphs, &Graph{States: []State{Failed, Beyond}})
		u.stateIDs[role] = []int32{int32(Failed), int32(Beyond)}
	}
	for process := range p.Processes {
		u.role = m.RoleOf[process]
		u.Start = append(u.Start, u.addState(m.Start(process)))
	}
	u.run()
	for _, g := range u.Graphs {
		g.index()
	}
	return u.Unfolding
}

// index orders the rules by their source state.
func (g *Graph) index() {
	g.first = make([]int32, len(g.States)+1)
	for i := range g.Rules {
		g.first[g.Rules[i].From+1]++
	}
	for state := range g.States {
		g.first[state+1] += g.first[state]
	}
	next, sorted := slices.Clone(g.first), make([]Rule, len(g.Rules))
	for _, rule := range g.Rules {
		sorted[next[rule.From]] = rule
		next[rule.From]++
	}
	g.Rules = sorted
}

// unfolder computes an Unfolding breadth first, so that the quotas go to what is nearest the start.
type unfolder struct {
	*Unfolding
	valueIDs map[cellValue]int32
	stateIDs [][]int32 // by role and State; 0 for one that has none yet
	waiting  [][]*waitingLoad
	admitted map[Value]bool
	quota    int
	tasks    []task
	place    // whose moves arrive

	facts    []Fact
	accesses []Access
}

type cellValue struct {
	cell  int
	value Value
}

// place is a state of a Graph.
type place struct {
	role  int
	state int32
}

// waitingLoad is a load that has been resumed with the first done values of its cell.
type waitingLoad struct {
	place
	pause  Pause
	done   int
	queued bool
}

// task is a load to bring up to date, or else a place to expand.
type task struct {
	place
	load *waitingLoad
}

func (u *unfolder) run() {
	scratch := make([]Access, 0, 8)
	for len(u.tasks) > 0 {
		next := u.tasks[0]
		u.tasks, u.place = u.tasks[1:], next.place
		if load := next.load; load != nil {
			load.queued = false
			for _, v := range u.Values[load.pause.Cell()][load.done:] {
				load.done++
				load.pause.Resume(v, u)
			}
			continue
		}
		automaton := u.Machine.Roles[u.role]
		transitions := automaton.Transitions(u.Graphs[u.role].States[u.state])
		for i := range transitions {
			automaton.Fire(&transitions[i], scratch, u)
		}
	}
}

// Load registers a load for the present and future values of its cell.
func (u *unfolder) Load(p Pause) {
	u.Machine.meter.Spend(20)
	load := &waitingLoad{place: u.place, pause: p.Keep(), queued: true}
	u.waiting[p.Cell()] = append(u.waiting[p.Cell()], load)
	u.tasks = append(u.tasks, task{u.place, load})
}

// Arrive turns a move into a rule.
func (u *unfolder) Arrive(move Move) {
	u.Machine.meter.Spend(20 + len(move.Accesses)*len(move.Accesses))
	rule := Rule{From: u.state, To: int32(Beyond), Op: move.Op}
	rule.Reads = u.summarise(move.Accesses, func(i int, a Access) bool {
		_, touched := lastValue(move.Accesses[:i], a.Cell)
		return !a.Write && !touched
	})
	if move.To != Beyond && u.admits(move) {
		rule.To = u.addState(move.To)
		rule.Writes = u.summarise(move.Accesses, func(i int, a Access) bool {
			return a.Write && !slices.ContainsFunc(move.Accesses[i+1:], func(b Access) bool { return b.Write && b.Cell == a.Cell })
		})
		rule.accesses = carve(&u.accesses, len(move.Accesses), 256)
		copy(rule.accesses, move.Accesses)
	} else if move.Op == Store {
		rule.Op = Skip
	}
	g := u.Graphs[u.role]
	g.Rules = append(g.Rules, rule)
}

func (u *unfolder) summarise(accesses []Access, keep func(int, Access) bool) []Fact {
	facts := carve(&u.facts, len(accesses), 256)[:0]
	for i, a := range accesses {
		if keep(i, a) {
			facts = append(facts, Fact{int32(a.Cell), u.addValue(a.Cell, a.Value)})
		}
	}
	slices.SortFunc(facts, func(a, b Fact) int { return cmp.Compare(a.Cell, b.Cell) })
	return facts
}

// carve cuts n elements off *pool, which grows by chunks, to spare many small slices an allocation each.
func carve[T Fact | Access | Value | stateInfo](pool *[]T, n, chunk int) []T {
	if len(*pool) < n {
		*pool = make([]T, max(n, chunk))
	}
	piece := (*pool)[:n:n]
	*pool = (*pool)[n:]
	return piece
}

// admits reports whether the quotas have room for the state and the values that move leads to.
func (u *unfolder) admits(move Move) bool {
	ids := u.stateIDs[u.role]
	isNew := move.To > Beyond && (int(move.To) >= len(ids) || ids[move.To] == 0)
	fits := !isNew || len(u.Graphs[u.role].States) < firstStates<<min(u.Machine.round, 17)
	for _, a := range move.Accesses {
		fits = fits && (!a.Write || u.admitsValue(a.Cell, a.Value))
	}
	u.overQuota = u.overQuota || !fits
	return fits
}

func (u *unfolder) admitsValue(cell int, v Value) bool {
	if d := u.Machine.Program.Cells[cell].Domain; d.Span() < smallDomain {
		return true
	}
	if u.admitted == nil {
		u.admitted = u.givenValues()
	}
	if !u.admitted[v] && u.quota > 0 {
		u.admitted[v] = true
		u.quota--
	}
	return u.admitted[v]
}

// givenValues returns the values that the program spells out. They are few, so they cost no quota.
func (u *unfolder) givenValues() map[Value]bool {
	given := map[Value]bool{0: true, 1: true}
	for cell, values := range u.Values {
		for _, v := range values[:u.Initial[cell]] {
			given[v] = true
		}
	}
	for _, process := range u.Machine.Program.Processes {
		for _, v := range process.Init {
			given[v] = true
		}
	}
	for _, role := range u.Machine.Roles {
		for _, node := range role.Code.Nodes {
			for i := range node.Edges {
				if e := node.Edges[i].Expr; e != nil && e.Op == Const {
					given[e.Value] = true
				}
			}
		}
	}
	return given
}

func (u *unfolder) addValue(cell int, v Value) int32 {
	id, ok := u.valueIDs[cellValue{cell, v}]
	if ok {
		return id
	}
	u.Machine.meter.Spend(10 + len(u.waiting[cell]))
	id = int32(len(u.Values[cell]))
	u.valueIDs[cellValue{cell, v}] = id
	u.Values[cell] = append(u.Values[cell], v)
	for _, load := range u.waiting[cell] {
		if !load.queued {
			load.queued = true
			u.tasks = append(u.tasks, task{load.place, load})
		}
	}
	return id
}

func (u *unfolder) addState(s State) int32 {
	ids := &u.stateIDs[u.role]
	for int(s) >= len(*ids) {
		*ids = append(*ids, 0)
	}
	if s > Beyond && (*ids)[s] == 0 {
		g := u.Graphs[u.role]
		(*ids)[s] = int32(len(g.States))
		g.States = append(g.States, s)
		u.tasks = append(u.tasks, task{place: place{u.role, (*ids)[s]}})
	}
	return (*ids)[s]
}
