package dualtso

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// A constraint is a cube with a slot for each role, followed by one for each cell. A role's part
// confines one of its processes to a set of states; its word lists that process's pending reads,
// oldest first, each a cube over cells. A cell's part confines memory. A constraint stands for every
// configuration whose load buffers can still serve those reads in that order.
type constraint = wqo.Cube

// system is the load-buffer semantics of an unfolded program.
type system struct {
	*program.Unfolding
	meter       *meter.Meter
	reductions  program.Reductions
	roles       []*role
	full        []wqo.Set   // by slot
	sizes       []int       // by slot
	writers     [][]writers // by cell
	lanes       [][]int     // by slot, where a row keeps its states or its value
	ownerStates map[program.Fact]wqo.Set
	sample      *sample
	explorer    *explorer

	search  *wqo.Search[constraint, step, row]
	style   style
	guessed map[string][]constraint // the latest guesses, by their slots
}

// role is a Graph, arranged for undoing its rules.
type role struct {
	*program.Graph
	processes []int
	unbounded bool  // the role has any number of further copies
	rank      []int // computed on first use
	// stale marks the states in which a load may see an old value. In the others the store buffer
	// of the classic semantics is empty, so a load sees memory as it is.
	stale []bool
	// rules is ordered so that rules of one shape are neighbours, and among them those with one source.
	rules []*program.Rule
	shape []int32   // by index into rules
	into  [][]int32 // by state, indices into rules
}

// writers lists the rules of one role that write some cell.
type writers struct {
	role  int32
	rules []int32
}

func newSystem(u *program.Unfolding, m *meter.Meter, opts Options) *system {
	s := &system{Unfolding: u, ownerStates: map[program.Fact]wqo.Set{}, meter: m, reductions: program.AllReductions &^ opts.Disable, writers: make([][]writers, len(u.Values))}
	for id, g := range u.Graphs {
		r := &role{Graph: g, processes: u.Machine.Roles[id].Processes, stale: make([]bool, len(g.States))}
		p := u.Machine.Program
		r.unbounded = opts.Param && p.Groups[p.GroupOf(r.processes[0])].Anonymous
		if opts.Model == program.TSO {
			r.markStale(s.reductions.Has(program.FreshReads))
		}
		m.Spend(30 * len(g.Rules))
		r.arrange()
		s.roles, s.sizes = append(s.roles, r), append(s.sizes, len(g.States))
		s.lanes = append(s.lanes, r.processes)
		s.addWriters(int32(id))
	}
	for cell, values := range u.Values {
		s.sizes, s.lanes = append(s.sizes, len(values)), append(s.lanes, []int{len(u.Start) + cell})
	}
	for _, size := range s.sizes {
		s.full = append(s.full, wqo.FullSet(size))
	}
	s.sample = newSample(s)
	s.explorer = newExplorer(s.sample, opts.starved || opts.Disable.Has(program.Widening))
	return s
}

func (s *system) cellSlot(cell int32) int32 { return int32(len(s.roles)) + cell }
func (s *system) isRole(slot int32) bool    { return int(slot) < len(s.roles) }

// hasOutsider reports whether a role has a process that c does not list.
func (s *system) hasOutsider(c constraint, role int32) bool {
	first, last := c.Copies(role)
	return s.roles[role].unbounded || last-first < len(s.roles[role].processes)
}

// markStale marks the states that a store reaches without a fence, or all states unless exact.
func (r *role) markStale(exact bool) {
	var open []int32
	mark := func(state int32) {
		if !r.stale[state] {
			r.stale[state], open = true, append(open, state)
		}
	}
	for i := range r.Rules {
		if rule := &r.Rules[i]; !exact {
			mark(rule.From)
		} else if rule.Op == program.Store {
			mark(rule.To)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		for _, rule := range r.From(open[0]) {
			if rule.Op != program.Fence && rule.Op != program.Lock {
				mark(rule.To)
			}
		}
	}
}

// ranks numbers the states so that only rules that close a loop fail to lead to a higher rank.
func (r *role) ranks() []int {
	if r.rank == nil && len(r.States) <= int(program.Beyond)+1 {
		r.rank = make([]int, len(r.States))
	} else if r.rank == nil {
		r.rank = program.Ranks(len(r.States), int(program.Beyond)+1, func(state, i int) (int, bool) {
			if rules := r.From(int32(state)); i < len(rules) {
				return int(rules[i].To), true
			}
			return 0, false
		})
	}
	return r.rank
}

// effect is how a rule acts on its process's load buffer.
type effect uint8

const (
	ignores effect = iota // a local step
	delays                // a load that may be served by any message
	stores                // a plain store
	drains                // a fence, a locked block or a fresh load: it needs an empty buffer
)

func (r *role) effect(rule *program.Rule) effect {
	switch {
	case rule.Op == program.Store:
		return stores
	case rule.Op == program.Fence || rule.Op == program.Lock:
		return drains
	case len(rule.Reads) == 0:
		return ignores
	case r.stale[rule.From]:
		return delays
	}
	return drains
}

// compareShapes orders rules by what undoing them does to a constraint, leaving aside the source
// state and the value of the last read. Rules of one shape can share a predecessor.
func (r *role) compareShapes(a, b *program.Rule) int {
	byCell := func(a, b program.Fact) int { return cmp.Compare(a.Cell, b.Cell) }
	if order := cmp.Compare(r.effect(a), r.effect(b)); order != 0 {
		return order
	}
	if order := cmp.Or(slices.CompareFunc(a.Writes, b.Writes, byCell), slices.CompareFunc(a.Reads, b.Reads, byCell)); order != 0 {
		return order
	}
	last := max(len(a.Reads)-1, 0)
	return slices.CompareFunc(a.Reads[:last], b.Reads[:last], func(a, b program.Fact) int { return cmp.Compare(a.Value, b.Value) })
}

func (r *role) arrange() {
	r.rules, r.shape, r.into = make([]*program.Rule, len(r.Rules)), make([]int32, len(r.Rules)), make([][]int32, len(r.States))
	for i := range r.Rules {
		r.rules[i] = &r.Rules[i]
	}
	slices.SortFunc(r.rules, func(a, b *program.Rule) int {
		if order := r.compareShapes(a, b); order != 0 {
			return order
		}
		return cmp.Compare(a.From, b.From)
	})
	for i, rule := range r.rules {
		if r.shape[i] = int32(i); i > 0 && r.compareShapes(r.rules[i-1], rule) == 0 {
			r.shape[i] = r.shape[i-1]
		}
		r.into[rule.To] = append(r.into[rule.To], int32(i))
	}
}

func (s *system) addWriters(id int32) {
	for i, rule := range s.roles[id].rules {
		for _, write := range rule.Writes {
			list := &s.writers[write.Cell]
			if len(*list) == 0 || (*list)[len(*list)-1].role != id {
				*list = append(*list, writers{role: id})
			}
			last := &(*list)[len(*list)-1]
			last.rules = append(last.rules, int32(i))
		}
	}
}

// constraint converts a target.
func (s *system) constraint(t program.Target) constraint {
	c := make(constraint, 0, len(t.States)+len(t.Memory))
	for _, r := range t.States {
		slot := s.Machine.RoleOf[r.Of]
		c = append(c, wqo.Part{Slot: int32(slot), Set: wqo.NewSet(s.sizes[slot], r.Options...)})
	}
	for _, r := range t.Memory {
		slot := s.cellSlot(int32(r.Of))
		c = append(c, wqo.Part{Slot: slot, Set: wqo.NewSet(s.sizes[slot], r.Options...)})
	}
	slices.SortStableFunc(c, func(a, b wqo.Part) int { return cmp.Compare(a.Slot, b.Slot) })
	return c
}

// Size counts the parts of c and its pending reads.
func (s *system) Size(c constraint) int { return len(c) + pending(c) }

func pending(c constraint) (reads int) {
	for i := range c {
		reads += len(c[i].Word)
	}
	return reads
}
