package tso

import (
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// GraphOptions configures a Graph.
type GraphOptions struct {
	Model program.Model
	// Bound is the room in each buffer, and Horizon the largest magnitude of a value.
	Bound   int
	Horizon program.Value
	// Choices returns the values to try for an arbitrary one, and whether these are all.
	Choices func(program.Domain) (values []program.Value, all bool)
	// Unfair says that a process may stand still for ever, so that it does not matter where it does.
	Unfair bool
}

// Cut is a set of reasons why moves were left out.
type Cut uint8

const (
	CutBuffer Cut = 1 << iota
	CutValue
	CutChoice
)

// Graph is the state graph of a program under store buffers, built on demand. Unlike Search it keeps
// every cycle, and tells exactly who can move. An instruction that would be a violation is blocked.
//
// Configurations are numbered as they are found, the initial one being 0. The methods speak of the
// one that was last passed to Visit. They report to a meter, so their caller must defer meter.Recover.
type Graph struct {
	// Work adds up the effort so far, in the units of the meter.
	Work int
	// Fault is the first violation that has blocked an instruction, if any. It names no process.
	Fault *Violation

	program *program.Program
	opts    GraphOptions
	meter   *meter.Meter
	layout  *layout
	buffers *buffers
	table   *table
	locals  []*locals // by process
	starts  []*hop    // by process

	current, next config
	key           []byte
	moves         []Move
	// A Move points into hops and accesses. The block that is running builds its own in the stacks.
	hops, hopStack        []*hop
	accesses, accessStack []program.Access
}

// Move is a step of a process or of its buffer.
type Move struct {
	Process int
	// Lane is 0 for the process itself. The flushes from one queue share a higher number: there is one
	// queue under TSO, and one for each cell under PSO.
	Lane int
	// Waits says that the move is part of a failing test of an await, and stores nothing new.
	Waits bool
	// Cut, if not zero, says why the move cannot be followed.
	Cut Cut

	thread
	hops     []*hop
	accesses []program.Access
	direct   bool // its stores go to memory
	reveals  bool // it only picks the initial value in accesses, for a load that is about to see it
}

// NewGraph starts the graph of p. Each node that p.Progress names is a stop of its own.
func NewGraph(p *program.Program, m *meter.Meter, opts GraphOptions) *Graph {
	g := &Graph{program: p, opts: opts, meter: m, buffers: newBuffers(opts.Model), table: newTable()}
	var roles [][]int
	for i, process := range p.Processes {
		if roles = append(roles, []int{i}); i > 0 && process.Code == p.Processes[i-1].Code {
			g.locals = append(g.locals, g.locals[i-1])
		} else {
			g.locals = append(g.locals, newLocals(g, process.Code))
		}
	}
	for _, progress := range p.Progress {
		for _, node := range slices.Concat(progress.From, progress.To) {
			g.locals[progress.Process].watched[node] = true
		}
	}
	g.layout = layoutOf(p.Cells, roles)
	g.current.memory = make([]program.Value, g.layout.size)
	for cell, c := range p.Cells {
		if !c.AnyInit {
			g.current.memory[cell] = c.Init
		}
	}
	// The start must not lie beyond the horizon, or there would be no graph at all.
	g.opts.Horizon = program.Integers.Hi
	for i, process := range p.Processes {
		g.starts = append(g.starts, g.locals[i].settle(new(hop), 0, slices.Clone(process.Init)))
		g.current.threads = append(g.current.threads, thread{state: g.starts[i].to})
	}
	g.opts = opts
	g.next = config{slices.Clone(g.current.threads), slices.Clone(g.current.memory)}
	g.store(&g.current)
	return g
}

// Size counts the configurations found so far.
func (g *Graph) Size() int { return g.table.count }

// Bytes bounds the memory that the configurations take.
func (g *Graph) Bytes() int { return g.table.peakBytes() + g.buffers.bytes }

// Visit turns to a configuration.
func (g *Graph) Visit(id int) { g.layout.unpack(g.table.get(id), &g.current) }

// Node returns the control point of a process.
func (g *Graph) Node(process int) int {
	return g.locals[process].states[g.current.threads[process].state].Node
}

// Follow returns the configuration that a move leads to.
func (g *Graph) Follow(m *Move) int {
	copy(g.next.threads, g.current.threads)
	copy(g.next.memory, g.current.memory)
	g.next.threads[m.Process] = m.thread
	for _, a := range m.accesses {
		if m.reveals || m.direct && a.Write {
			g.layout.set(&g.next, a.Cell, a.Value)
		}
	}
	return g.store(&g.next)
}

func (g *Graph) store(c *config) int {
	if g.table.count == maxConfigurations {
		meter.Stop(meter.ErrMemory)
	}
	g.key = g.layout.pack(g.key[:0], c)
	g.spend(15 + len(g.key)/2)
	return g.table.intern(g.key, -1)
}

func (g *Graph) spend(work int) {
	g.Work += work
	g.meter.Spend(work)
}

func (g *Graph) observe(effect program.Effect, edge *program.Edge) {
	if g.Fault == nil && effect.Status.Violation() {
		g.Fault = &Violation{Process: -1, Pos: edge.Pos, Message: effect.Explain(edge)}
	}
}

func (g *Graph) tooFar(v program.Value) bool { return v > g.opts.Horizon || v < -g.opts.Horizon-1 }

// Moves lists the moves of a process, and then those of its buffer. They are valid until the next call.
func (g *Graph) Moves(process int) []Move {
	g.moves, g.hops, g.accesses = g.moves[:0], g.hops[:0], g.accesses[:0]
	t := g.current.threads[process]
	g.run(&Move{Process: process, Waits: true, thread: t}, g.hopStack[:0], g.accessStack[:0])
	if t.buffer == 0 {
		return g.moves
	}
	for _, f := range g.buffers.flushes(t.buffer) {
		flush := Move{Process: process, Lane: 1, thread: thread{t.state, f.rest}, direct: true}
		if g.opts.Model == program.PSO {
			flush.Lane += f.cell
		}
		g.add(flush, nil, append(g.accessStack[:0], program.Access{Write: true, Cell: f.cell, Value: f.value}))
	}
	return g.moves
}

func (g *Graph) add(m Move, hops []*hop, accesses []program.Access) {
	g.hopStack, g.accessStack = hops, accesses
	g.hops, g.accesses = append(g.hops, hops...), append(g.accesses, accesses...)
	m.hops, m.accesses = g.hops[len(g.hops)-len(hops):], g.accesses[len(g.accesses)-len(accesses):]
	g.moves = append(g.moves, m)
}

// run adds the moves that complete so far, which is empty or has stopped inside a block.
func (g *Graph) run(sofar *Move, hops []*hop, accesses []program.Access) {
	l := g.locals[sofar.Process]
	options := l.options(sofar.state)
	g.spend(2 + 2*len(options))
	for i := range options {
		switch o, m := &options[i], *sofar; {
		case o.Status == program.Overflow:
			g.proceed(m, o.next, hops, accesses)
		case o.edge.Op == program.Load:
			g.load(m, o, hops, accesses)
		case o.edge.Op == program.Store:
			g.write(m, o, hops, accesses)
		case o.next == nil:
			for _, v := range g.choices(m, o.Target.Domain) {
				g.proceed(m, l.take(m.state, o, v), hops, accesses)
			}
		case o.edge.Op == program.StoreFence && g.opts.Model == program.PSO:
			m.buffer = g.buffers.push(m.buffer, barrier)
			g.proceed(m, o.next, hops, accesses)
		case m.buffer == 0 || o.edge.Op != program.Fence && o.edge.Op != program.Lock:
			g.proceed(m, o.next, hops, accesses)
		}
	}
}

func (g *Graph) proceed(m Move, next *hop, hops []*hop, accesses []program.Access) {
	if next == nil {
		return
	}
	if next.to == program.Beyond {
		g.cut(m, CutValue)
		return
	}
	m.state, m.Waits = next.to, m.Waits && next.waits
	if l := g.locals[m.Process]; l.inside[l.states[m.state].Node] {
		g.run(&m, append(hops, next), accesses)
	} else {
		g.add(m, append(hops, next), accesses)
	}
}

func (g *Graph) cut(m Move, reason Cut) {
	g.moves = append(g.moves, Move{Process: m.Process, Cut: reason})
}

func (g *Graph) choices(m Move, d program.Domain) []program.Value {
	values, all := g.opts.Choices(d)
	if !all {
		g.cut(m, CutChoice)
	}
	return values
}

// seen returns the value of a cell for a move that has made the accesses, unless it has none yet.
func (g *Graph) seen(m *Move, cell int, accesses []program.Access) (v program.Value, ok bool) {
	for _, a := range slices.Backward(accesses) {
		if a.Cell == cell {
			return a.Value, true
		}
	}
	if v, ok := g.buffers.newest(m.buffer, cell); ok {
		return v, true
	}
	return g.current.memory[cell], !g.layout.unset(&g.current, cell)
}

func (g *Graph) load(m Move, o *option, hops []*hop, accesses []program.Access) {
	v, ok := g.seen(&m, o.Cell, accesses)
	if !ok {
		// Picking the value is a move of its own, since the load may block on it.
		reveal := Move{Process: m.Process, thread: g.current.threads[m.Process], reveals: true}
		for _, v := range g.choices(m, g.program.Cells[o.Cell].Domain) {
			g.add(reveal, nil, []program.Access{{Cell: o.Cell, Value: v}})
		}
		return
	}
	l := g.locals[m.Process]
	next := l.take(m.state, o, v)
	if g.opts.Unfair && len(hops) == 0 && next != nil && next.to != program.Beyond && len(l.options(next.to)) == 0 {
		return // the process might as well stop before a load as after it
	}
	g.proceed(m, next, hops, append(accesses, program.Access{Cell: o.Cell, Value: v}))
}

func (g *Graph) write(m Move, o *option, hops []*hop, accesses []program.Access) {
	locked := len(hops) > 0
	old, known := g.seen(&m, o.Cell, accesses)
	m.Waits = m.Waits && locked && known && old == o.Value
	switch m.direct = locked || g.opts.Model == program.SC; {
	case g.tooFar(o.Value):
		g.cut(m, CutValue)
		return
	case m.direct:
	case len(g.buffers.all[m.buffer].entries) >= g.opts.Bound:
		g.cut(m, CutBuffer)
		return
	default:
		m.buffer = g.buffers.push(m.buffer, entry{o.Cell, o.Value})
	}
	g.proceed(m, o.next, hops, append(accesses, program.Access{Write: true, Cell: o.Cell, Value: o.Value}))
}
