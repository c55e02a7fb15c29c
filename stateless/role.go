package stateless

import (
	"encoding/binary"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// role runs one script through program.Step, from each state to the next. It caches what it finds,
// so it belongs to one goroutine.
type role struct {
	*script
	program *program.Program
	model   Model
	unroll  int
	escapes *positions
	meter   *meter.Meter
	held    *int // about the bytes that the roles of this goroutine have cached

	states     map[string]*state
	identities map[string]int32
	sightIndex map[string]int32
	sights     []program.Local // one local state for each way that never properties see the process
	key        []byte
}

const (
	// maxLaps loop rounds without an access end in a pause, so that every step returns.
	maxLaps = 256
	// wholeChoice is the size up to which an arbitrary value takes all of its domain. Of a larger
	// one, narrowChoice values near zero are tried, in the hope of a violation.
	wholeChoice  = 1 << 12
	narrowChoice = 8
)

// candidates returns the values that an arbitrary choice from d takes, and whether these are all.
func candidates(d program.Domain) (first program.Value, count int, all bool) {
	if span := d.Span(); span < wholeChoice {
		return d.Lo, int(span) + 1, true
	}
	return min(max(d.Lo, -narrowChoice/2), d.Hi-narrowChoice+1), narrowChoice, false
}

func (r *role) start(init []program.Value) *state {
	at := cursor{Local: program.Local{Regs: slices.Clone(init)}, edge: undecided}
	if r.unroll > 0 {
		at.laps = make([]int32, len(r.heads))
	}
	return r.run(at, unseen)
}

func (at cursor) clone() cursor {
	at.Regs, at.accesses, at.laps = slices.Clone(at.Regs), slices.Clone(at.accesses), slices.Clone(at.laps)
	return at
}

// receive finishes the load or choice s with v.
func (r *role) receive(s *state, v program.Value) *state {
	at, edge := s.at.clone(), r.instruction(s)
	if edge.Op == program.Fence {
		at.accesses = []program.Access{{Cell: int(s.cell)}, {Write: true, Cell: int(s.cell)}}
		return r.commit(at)
	}
	if effect := r.program.Receive(r.code, edge, at.Regs, v); effect.Status != program.OK {
		return r.halt(at, edge, effect)
	}
	if at.opener != nil && edge.Op == program.Load {
		at.accesses = append(at.accesses, program.Access{Cell: int(s.cell), Value: v})
	}
	r.cross(&at, edge)
	return r.run(at, s.sight)
}

// proceed runs on from a store, a fence or a pause.
func (r *role) proceed(s *state) *state {
	at, shown := s.at.clone(), s.sight
	if s.action == store {
		shown = unseen // others may now get further while this process looks the same
	}
	if s.action != pause {
		at.opener, at.accesses = nil, nil
		r.cross(&at, r.instruction(s))
	}
	return r.run(at, shown)
}

// branch lists the states after a choice of instruction or of value.
func (r *role) branch(s *state) (choices []*state) {
	listed := map[*state]bool{}
	add := func(to *state) {
		if !listed[to] {
			listed[to], choices = true, append(choices, to)
		}
	}
	if s.at.edge == undecided {
		for _, edge := range r.enabled(s.at) {
			at := s.at.clone()
			at.edge = edge
			add(r.run(at, s.sight))
		}
		return choices
	}
	first, count, all := candidates(r.program.Step(r.code, r.instruction(s), s.at.Regs).Target.Domain)
	for i := range count {
		add(r.receive(s, first+program.Value(i)))
	}
	if !all {
		add(&state{action: cut, reason: program.ErrChoice, at: s.at, sight: s.sight})
	}
	return choices
}

// enabled lists the instructions at a node that do not block whatever memory holds.
func (r *role) enabled(at cursor) (ways []int) {
	edges := r.code.Nodes[at.Node].Edges
	for i := range edges {
		switch r.program.Step(r.code, &edges[i], slices.Clone(at.Regs)).Status {
		case program.Blocked:
		case program.Escaped:
			r.escapes.add(edges[i].Pos)
		default:
			ways = append(ways, i)
		}
	}
	return ways
}

// unseen is no sight.
const unseen = -1

// run takes local steps, and returns the state at which they end. Every sight on the way must be
// that of some state; the sight shown is taken care of already. run may change what at refers to.
func (r *role) run(at cursor, shown int32) *state {
	for laps := 0; ; {
		r.meter.Spend(10 + len(at.Regs)/8)
		edges := r.code.Nodes[at.Node].Edges
		switch {
		case len(edges) == 0:
			return r.stop(at, state{action: ended})
		case at.edge != undecided:
		case len(edges) == 1:
			at.edge = 0
		default:
			ways := r.enabled(at)
			if len(ways) > 1 {
				return r.stop(at, state{action: choose})
			} else if len(ways) == 0 {
				return r.stop(at, state{action: stuck})
			}
			at.edge = ways[0]
		}
		before, edge := at, &edges[at.edge]
		if r.watched() {
			before = at.clone()
		}
		if s := r.execute(&at, edge); s != nil {
			return s
		}
		if r.cross(&at, edge) {
			laps++
		}
		if sight := r.sight(before); sight != r.sight(at) {
			if sight != shown {
				return r.stop(before, state{action: pause})
			}
			shown = unseen
		}
		if laps == maxLaps {
			return r.stop(at, state{action: pause})
		}
	}
}

// execute runs an instruction that concerns no other process. For any other, it returns the state
// that stands before it.
func (r *role) execute(at *cursor, edge *program.Edge) *state {
	effect := r.program.Step(r.code, edge, at.Regs)
	if effect.Status != program.OK {
		return r.halt(*at, edge, effect)
	}
	switch edge.Op {
	case program.Choose:
		if edge.Reg.Index != nil || r.live[edge.To].Test(uint(edge.Reg.Base)) {
			return r.stop(*at, state{action: choose})
		}
	case program.Load:
		return r.load(at, edge, effect.Cell)
	case program.Store:
		if at.opener == nil {
			return r.stop(*at, state{action: store, cell: int32(effect.Cell), value: effect.Value})
		}
		at.accesses = slices.DeleteFunc(at.accesses, func(a program.Access) bool { return a.Write && a.Cell == effect.Cell })
		at.accesses = append(at.accesses, program.Access{Write: true, Cell: effect.Cell, Value: effect.Value})
	case program.Fence:
		if r.model == RA { // a read-modify-write of a cell past the program's own
			return r.stop(*at, state{action: load, cell: int32(len(r.program.Cells))})
		} else if r.model != SC {
			return r.stop(*at, state{action: fence, locked: true})
		}
	case program.StoreFence:
		if r.model == PSO {
			return r.stop(*at, state{action: storeFence})
		}
	case program.Lock, program.Snapshot:
		at.frozen, at.opener = r.sight(*at), edge
	case program.Commit:
		if s := r.commit(*at); s != nil {
			return s
		}
		at.opener, at.accesses = nil, nil
	}
	return nil
}

func (r *role) load(at *cursor, edge *program.Edge, cell int) *state {
	for _, known := range slices.Backward(at.accesses) {
		if known.Cell != cell {
			continue
		}
		if effect := r.program.Receive(r.code, edge, at.Regs, known.Value); effect.Status != program.OK {
			return r.halt(*at, edge, effect)
		}
		return nil
	}
	s := state{action: load, cell: int32(cell), blind: r.blind[edge]}
	if at.opener != nil {
		s.locked, s.helping = at.opener.Op == program.Lock, at.opener.Helping
	}
	return r.stop(*at, s)
}

// commit returns the first of the states that end a block, or nil if it needs none.
func (r *role) commit(at cursor) *state {
	if len(at.accesses) == 0 && at.opener.Op == program.Lock && (r.model == TSO || r.model == PSO) {
		return r.stop(at, state{action: fence, locked: true})
	}
	var stores []state
	for _, a := range at.accesses {
		if !a.Write {
			continue
		}
		s := state{action: store, locked: true, cell: int32(a.Cell), value: a.Value}
		if i := slices.IndexFunc(at.accesses, func(b program.Access) bool { return !b.Write && b.Cell == a.Cell }); i >= 0 {
			s.updates, s.silent = true, at.accesses[i].Value == a.Value
		}
		s.wide = len(at.accesses) > 2 || len(at.accesses) == 2 && !s.updates
		stores = append(stores, s)
	}
	if stores == nil {
		return nil
	}
	for i := range stores {
		stores[i].rest = int32(len(stores) - 1 - i)
		if i > 0 {
			stores[i].joined, stores[i].at, stores[i].sight = true, at, at.frozen
			stores[i-1].next = &stores[i]
		}
	}
	return r.stop(at, stores[0])
}

// halt returns the state of a process whose instruction did not run.
func (r *role) halt(at cursor, edge *program.Edge, effect program.Effect) *state {
	*r.held += stateBytes
	switch {
	case effect.Status.Violation():
		return &state{action: failed, at: at, sight: r.sight(at), fault: effect.Explain(edge)}
	case effect.Status == program.Overflow:
		return &state{action: cut, at: at, sight: r.sight(at), reason: program.ErrOverflow}
	case effect.Status == program.Escaped:
		r.escapes.add(edge.Pos)
	}
	return r.stop(at, state{action: stuck})
}

// cross moves at along edge, and reports whether that closes a loop outside a block.
func (r *role) cross(at *cursor, edge *program.Edge) bool {
	back := r.ranks[edge.To] <= r.ranks[at.Node] && at.opener == nil
	at.Node, at.edge = edge.To, undecided
	if loop, isHead := r.heads[at.Node]; isHead && at.laps != nil {
		if at.laps[loop]++; !back {
			at.laps[loop] = 0
		}
		at.overrun = at.overrun || int(at.laps[loop]) >= r.unroll
	}
	return back
}

// sight numbers what never properties see of the process. A block shows nothing until it ends.
func (r *role) sight(at cursor) int32 {
	if !r.watched() {
		return 0
	} else if at.opener != nil {
		return at.frozen
	}
	key := binary.AppendVarint(r.key[:0], int64(slices.Index(r.watch.nodes, at.Node)))
	for _, reg := range r.watch.regs {
		key = binary.AppendVarint(key, at.Regs[reg])
	}
	r.key = key
	sight, known := r.sightIndex[string(key)]
	if !known {
		sight = int32(len(r.sights))
		r.sightIndex[string(key)] = sight
		r.sights = append(r.sights, at.clone().Local)
		*r.held += stateBytes + 8*len(at.Regs)
	}
	return sight
}

// stateBytes is about the size of a state with its entries in the tables, but without registers.
const stateBytes = 400

// stop returns the one state that does s.action at the cursor. It is s, completed, if it is new.
func (r *role) stop(at cursor, s state) *state {
	s.sight = r.sight(at)
	key := append(r.key[:0], byte(s.action))
	number := func(n int64) { key = binary.AppendVarint(key, n) }
	for _, n := range [...]int{at.Node, at.edge, int(s.sight), len(at.accesses)} {
		number(int64(n))
	}
	for reg, v := range at.Regs {
		if r.live[at.Node].Test(uint(reg)) {
			number(v)
		}
	}
	for _, a := range at.accesses {
		number(int64(a.Cell))
		number(a.Value)
		if key = append(key, 0); a.Write {
			key[len(key)-1] = 1
		} else {
			s.joined = true
		}
	}
	essence := len(key)
	for _, laps := range at.laps {
		number(int64(laps))
	}
	if at.overrun {
		key = append(key, 1)
	}
	if r.key = key; r.states[string(key)] != nil {
		return r.states[string(key)]
	}

	s.at, s.wide = at, s.wide || s.joined && (s.action == load || s.action == choose)
	if !s.joined && r.onCycle[at.Node] {
		if r.identities[string(key[:essence])] == 0 {
			r.identities[string(key[:essence])] = int32(len(r.identities) + 1)
		}
		s.cyclic, s.identity = true, r.identities[string(key[:essence])]
	}
	if at.overrun {
		s.action, s.reason = cut, errUnrolled
	}
	s.mayIdle = s.cyclic || s.silent || s.action == stuck
	*r.held += stateBytes + 8*len(at.Regs) + 2*len(key) + 24*len(at.accesses)
	fresh := s
	r.states[string(key)] = &fresh
	return &fresh
}
