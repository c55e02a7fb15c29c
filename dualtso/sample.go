package dualtso

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// row numbers a configuration of the sample.
type row int32

const noRow row = -1

// sample is a forest of reachable configurations. Each is one step from its parent, so the path to a
// row is a run.
//
// A row needs no load buffers of its own. The buffer of a process holds every memory on the path
// since that process's view, which is the row whose memory it last read, with the process's own later
// stores laid over it.
type sample struct {
	*system
	processes, width int
	// data holds, for each row, the state of each process, the value of each cell, and the view of
	// each process.
	data    []int32
	origins []origin
	// columns marks, by slot and member, the rows in which that cell has that value, or some process
	// of that role is in that state.
	columns [][]bitset.BitSet
	own     []program.Fact // for the one cursor in use, the newest own stores that are later than its epoch
	scratch []int32

	kept       map[string]*column
	keptWords  int
	key        []byte
	filterList [][]uint64
}

// origin is the step that made a row.
type origin struct {
	parent  row
	epoch   row // the first row on the path with the same memory, after the last write
	process int32
	rule    *program.Rule
}

func newSample(s *system) *sample {
	processes := len(s.Start)
	p := &sample{system: s, processes: processes, width: 2*processes + len(s.Values), kept: map[string]*column{}}
	for _, size := range s.sizes {
		p.columns = append(p.columns, make([]bitset.BitSet, size))
	}
	return p
}

func (p *sample) values(r row) []int32 { return p.data[int(r)*p.width : (int(r)+1)*p.width] }
func (p *sample) memory(r row) []int32 { return p.values(r)[p.processes : p.width-p.processes] }
func (p *sample) views(r row) []int32  { return p.values(r)[p.width-p.processes:] }

// stage appends a row that the columns do not know yet, so that it can still be taken back.
func (p *sample) stage(values []int32, from origin) row {
	p.meter.Spend(5 + p.width/8)
	r := row(len(p.origins))
	if from.epoch = r; from.parent != noRow && len(from.rule.Writes) == 0 {
		from.epoch = p.origins[from.parent].epoch
	}
	p.data, p.origins = append(p.data, values...), append(p.origins, from)
	return r
}

func (p *sample) commit(r row) row {
	p.meter.Spend(p.width / 2)
	for process, state := range p.values(r)[:p.processes] {
		p.columns[p.Machine.RoleOf[process]][state].Set(uint(r))
	}
	for cell, v := range p.memory(r) {
		p.columns[len(p.roles)+cell][v].Set(uint(r))
	}
	return r
}

func (p *sample) memoryIn(r row, letter wqo.Cube) bool {
	memory := p.memory(r)
	for i := range letter {
		if !letter[i].Set.Has(memory[int(letter[i].Slot)-len(p.roles)]) {
			return false
		}
	}
	return true
}

// addInitial adds the initial configuration with the given memory.
func (p *sample) addInitial(memory []int32) row {
	views := slices.Repeat([]int32{int32(len(p.origins))}, p.processes)
	return p.commit(p.stage(slices.Concat(p.Start, memory, views), origin{parent: noRow}))
}

// cursor walks through the load buffer of one process, from the newest message to the oldest.
type cursor struct {
	*sample
	process int32
	view    row
	epoch   row
}

func (p *sample) cursor(r row, process int) cursor {
	p.own = p.own[:0]
	return cursor{p, int32(process), row(p.views(r)[process]), p.origins[r].epoch}
}

func (c *cursor) read(cell int32) int32 {
	for _, store := range c.own {
		if store.Cell == cell {
			return store.Value
		}
	}
	return c.data[int(c.epoch)*c.width+c.processes+int(cell)]
}

func (c *cursor) shows(facts []program.Fact) bool {
	for _, f := range facts {
		if c.read(f.Cell) != f.Value {
			return false
		}
	}
	return true
}

func (c *cursor) satisfies(read wqo.Cube) bool {
	for i := range read {
		if !read[i].Set.Has(c.read(read[i].Slot - int32(len(c.roles)))) {
			return false
		}
	}
	return true
}

func (c *cursor) older() bool {
	if c.epoch <= c.view {
		return false
	}
	from := &c.origins[c.epoch]
	if from.process == c.process {
		for _, write := range from.rule.Writes {
			if !slices.ContainsFunc(c.own, func(f program.Fact) bool { return f.Cell == write.Cell }) {
				c.own = append(c.own, write)
			}
		}
	}
	c.epoch = c.origins[from.parent].epoch
	return true
}

// serves reports whether the load buffer of a process can serve the reads in order.
func (p *sample) serves(r row, process int, reads []wqo.Cube) bool {
	c := p.cursor(r, process)
	for k := len(reads) - 1; k >= 0; {
		if c.satisfies(reads[k]) {
			k--
		} else if p.meter.Spend(1); !c.older() {
			return false
		}
	}
	return true
}

// successor builds in p.scratch what follows r when a process runs rule, if it can. A load takes the
// oldest message that serves it, which keeps the most for later loads.
func (p *sample) successor(r row, process int, rule *program.Rule) bool {
	c, effect := p.cursor(r, process), p.roles[p.Machine.RoleOf[process]].effect(rule)
	view := noRow
	for {
		if c.shows(rule.Reads) {
			view = c.epoch
		}
		if effect != delays || !c.older() {
			break
		}
		p.meter.Spend(1)
	}
	if view == noRow {
		return false
	}
	p.scratch = append(p.scratch[:0], p.values(r)...)
	p.scratch[process] = rule.To
	for _, write := range rule.Writes {
		p.scratch[p.processes+int(write.Cell)] = write.Value
	}
	if effect == drains && len(rule.Writes) > 0 {
		view = row(len(p.origins))
	}
	if effect == drains || effect == delays {
		p.scratch[p.width-p.processes+process] = int32(view)
	}
	return true
}

// addSuccessorIn adds what successor has built if it is in c, and otherwise returns noRow.
func (p *sample) addSuccessorIn(r row, process int, rule *program.Rule, c constraint) row {
	next := p.stage(p.scratch, origin{parent: r, process: int32(process), rule: rule})
	if p.holds(next, c) {
		return p.commit(next)
	}
	p.data, p.origins = p.data[:int(next)*p.width], p.origins[:next]
	return noRow
}

// run returns the path to a row.
func (p *sample) run(r row) *program.Run {
	run := &program.Run{Machine: p.Machine}
	for ; p.origins[r].parent != noRow; r = p.origins[r].parent {
		from := p.origins[r]
		move := p.roles[p.Machine.RoleOf[from.process]].Move(from.rule)
		run.Steps = append(run.Steps, program.RunStep{Process: int(from.process), Move: move, Time: int(r)})
	}
	slices.Reverse(run.Steps)
	for cell, v := range p.memory(r) {
		run.Initial = append(run.Initial, p.Values[cell][v])
	}
	return run
}
