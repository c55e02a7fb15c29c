package certificate

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// This file checks forward proofs, on ordinary store buffers. It follows the steps of the program
// from its initial configuration, and demands that each configuration on the way is listed and good.

type forward struct {
	*subject
	// These find the position of what the certificate lists, by its encoding.
	buffers, memories, configurations map[string]int32
	mayPass                           [][]bool // by role and node
	inProperty                        []int    // the cells that properties read

	reached []bool // by configuration
	open    []int32

	key           []byte
	next, ordered []Thread
	memory        []Content
	env           program.Env
}

func checkForward(s *subject) {
	p := s.program
	f := &forward{subject: s, reached: make([]bool, len(s.Configurations))}
	f.buffers = positions(s, s.Buffers, f.encodeBuffer)
	f.memories = positions(s, s.Memories, f.encodeMemory)
	f.configurations = positions(s, s.Configurations, f.encodeConfiguration)
	f.env = program.Env{Locals: make([]program.Local, len(p.Processes)), Memory: make([]program.Value, len(p.Cells))}
	for _, role := range s.machine.Roles {
		f.mayPass = append(f.mayPass, mayPass(role.Code, s.Model))
	}
	for _, property := range p.Properties {
		property.Bad.Walk(func(e *program.Expr) {
			if e.Op == program.Memory && !slices.Contains(f.inProperty, e.Ref.Base) {
				f.inProperty = append(f.inProperty, e.Ref.Base)
			}
		})
	}
	if !f.reachInitial() {
		reject("the initial configuration is not listed")
	}
	for ; len(f.open) > 0; f.open = f.open[1:] {
		f.confirmGood(f.open[0])
		for process := range p.Processes {
			f.confirmMoves(f.open[0], process)
			f.confirmFlushes(f.open[0], process)
		}
	}
}

func positions[T []Store | []Content | Configuration](s *subject, items []T, encode func(T) []byte) map[string]int32 {
	byKey := make(map[string]int32, len(items))
	for i, item := range items {
		s.meter.Spend(10)
		byKey[string(encode(item))] = int32(i)
	}
	return byKey
}

func (f *forward) encodeBuffer(buffer []Store) []byte {
	f.key = f.key[:0]
	for _, store := range buffer {
		f.key = binary.AppendVarint(binary.AppendVarint(f.key, int64(store.Cell)), store.Value)
	}
	return f.key
}

func (f *forward) encodeMemory(memory []Content) []byte {
	f.key = f.key[:0]
	for _, content := range memory {
		if content.Unseen {
			f.key = append(f.key, 0)
		} else {
			f.key = binary.AppendVarint(append(f.key, 1), content.Value)
		}
	}
	return f.key
}

// encodeConfiguration orders the threads of each role, so that swapping them makes no difference.
func (f *forward) encodeConfiguration(c Configuration) []byte {
	f.key = binary.AppendUvarint(f.key[:0], uint64(c.Memory))
	for _, role := range f.Roles {
		f.ordered = f.ordered[:0]
		for _, process := range role.Processes {
			f.ordered = append(f.ordered, c.Threads[process])
		}
		slices.SortFunc(f.ordered, func(a, b Thread) int { return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Buffer, b.Buffer)) })
		for _, t := range f.ordered {
			f.key = binary.AppendUvarint(binary.AppendUvarint(f.key, uint64(t.State)), uint64(t.Buffer))
		}
	}
	return f.key
}

// reach reports whether c is listed, and sees to it that it gets checked.
func (f *forward) reach(c Configuration) bool {
	i, listed := f.configurations[string(f.encodeConfiguration(c))]
	if listed && !f.reached[i] {
		f.reached[i], f.open = true, append(f.open, i)
	}
	return listed
}

func (f *forward) reachInitial() bool {
	empty, bufferListed := f.buffers[""]
	var threads []Thread
	for process := range f.program.Processes {
		threads = append(threads, Thread{f.start(process), empty})
	}
	contents := make([]Content, len(f.Cells))
	for i, cell := range f.program.Cells {
		if contents[i].Unseen = cell.AnyInit; !cell.AnyInit {
			contents[i].Value = cell.Init
		}
	}
	memory, memoryListed := f.memories[string(f.encodeMemory(contents))]
	return bufferListed && memoryListed && f.reach(Configuration{threads, memory})
}

// reachAfter is reach for c with a new state and buffer for one process, and with f.memory.
func (f *forward) reachAfter(c Configuration, process int, state int32, stores []Store) bool {
	buffer, bufferListed := f.buffers[string(f.encodeBuffer(stores))]
	memory, memoryListed := c.Memory, true
	if !slices.Equal(f.memory, f.Memories[c.Memory]) {
		memory, memoryListed = f.memories[string(f.encodeMemory(f.memory))]
	}
	f.next = append(f.next[:0], c.Threads...)
	f.next[process] = Thread{state, buffer}
	return state != beyond && bufferListed && memoryListed && f.reach(Configuration{f.next, memory})
}

func (f *forward) confirmGood(i int32) {
	c, drained := f.Configurations[i], true
	for process, t := range c.Threads {
		f.env.Locals[process] = f.local(f.machine.RoleOf[process], t.State)
		drained = drained && len(f.Buffers[t.Buffer]) == 0
	}
	var unseen []int
	for _, cell := range f.inProperty {
		content := f.Memories[c.Memory][cell]
		if f.env.Memory[cell] = content.Value; content.Unseen && drained && f.program.Ended(f.env.Locals) {
			unseen = append(unseen, cell)
		}
	}
	f.confirmGoodForAll(i, unseen, drained)
}

// confirmGoodForAll evaluates the properties in f.env, with every value in each of the unseen cells.
func (f *forward) confirmGoodForAll(i int32, unseen []int, drained bool) {
	if f.meter.Spend(10); len(unseen) > 0 {
		for _, v := range f.anyValue(unseen[0]) {
			f.env.Memory[unseen[0]] = v
			f.confirmGoodForAll(i, unseen[1:], drained)
		}
	} else if property, status := f.program.Broken(&f.env, drained); property != nil {
		reject("configuration %d breaks '%s'", i+1, property.Text)
	} else if status != program.OK {
		reject("a property overflows in configuration %d", i+1)
	}
}

func (f *forward) confirmMoves(i int32, process int) {
	c, role := f.Configurations[i], f.machine.RoleOf[process]
	from, buffer, memory := c.Threads[process].State, f.Buffers[c.Threads[process].Buffer], f.Memories[c.Memory]
	visible := func(cell int) []program.Value {
		if v, buffered := newest(buffer, cell); buffered {
			return []program.Value{v}
		} else if memory[cell].Unseen {
			return f.anyValue(cell)
		}
		return []program.Value{memory[cell].Value}
	}
	f.moves(role, from, visible, func(move program.Move) {
		after, enabled := f.perform(role, move, buffer, memory)
		if !enabled {
			return
		}
		to := f.number(role, move.To)
		if to != failed && f.reachAfter(c, process, to, after) {
			return
		}
		step := fmt.Sprintf("%s by %s in %s", describeOp(move.Op), f.program.Processes[process].Name, f.describeState(role, from))
		if to == failed {
			reject("in configuration %d, %s leads to a violation", i+1, step)
		}
		reject("configuration %d is not closed: %s leads to one that is not listed", i+1, step)
	})
}

// perform returns the buffer after a move and leaves the memory after it in f.memory, unless the move
// has to wait for the buffer to drain.
//
// A store that nothing can pass loses no behaviour by being issued only when it reaches memory. Under
// TSO it may as well wait for that. Under PSO it could pass the buffered ones, so then it joins them.
func (f *forward) perform(role int, move program.Move, buffer []Store, memory []Content) (after []Store, enabled bool) {
	direct := move.Op == program.Lock
	if move.Op == program.Store {
		passable := move.To > program.Beyond && f.mayPass[role][f.machine.Roles[role].Local(move.To).Node]
		direct = f.Model == program.SC || !passable && (f.Model == program.TSO || len(buffer) == 0)
	}
	if (direct || move.Op == program.Fence) && len(buffer) > 0 {
		return nil, false
	}
	if move.Op == program.StoreFence && f.Model == program.PSO && len(buffer) > 0 && buffer[len(buffer)-1].Cell != Barrier {
		buffer = append(slices.Clip(buffer), Store{Cell: Barrier})
	}
	f.memory = append(f.memory[:0], memory...)
	for _, a := range move.Accesses {
		if _, buffered := newest(buffer, a.Cell); a.Write && !direct {
			buffer = append(slices.Clip(buffer), Store{a.Cell, a.Value})
		} else if a.Write || !buffered {
			f.memory[a.Cell] = Content{Value: a.Value} // a read settles an unseen value
		}
	}
	return buffer, true
}

// confirmFlushes lets the oldest store reach memory, or under PSO the oldest one to each cell that no
// barrier holds back.
func (f *forward) confirmFlushes(i int32, process int) {
	c := f.Configurations[i]
	buffer := f.Buffers[c.Threads[process].Buffer]
	for k, store := range buffer {
		if store.Cell == Barrier || k > 0 && f.Model != program.PSO {
			break
		}
		if _, waits := newest(buffer[:k], store.Cell); waits {
			continue
		}
		rest := slices.Concat(buffer[:k], buffer[k+1:])
		if len(rest) > 0 && rest[0].Cell == Barrier {
			rest = rest[1:]
		}
		f.memory = append(f.memory[:0], f.Memories[c.Memory]...)
		f.memory[store.Cell] = Content{Value: store.Value}
		if !f.reachAfter(c, process, c.Threads[process].State, rest) {
			reject("configuration %d is not closed: flushing %s=%d of %s leads to one that is not listed",
				i+1, f.program.Cells[store.Cell].Name, store.Value, f.program.Processes[process].Name)
		}
	}
}

func newest(buffer []Store, cell int) (v program.Value, found bool) {
	for _, store := range slices.Backward(buffer) {
		if store.Cell == cell {
			return store.Value, true
		}
	}
	return 0, false
}

// mayPass marks the nodes from which, before the next fence, an access may pass a buffered store.
func mayPass(code *program.Code, model program.Model) []bool {
	marked := make([]bool, len(code.Nodes))
	code.Backward(func(node int) bool {
		before := marked[node]
		for _, edge := range code.Nodes[node].Edges {
			passes := edge.Op == program.Load || edge.Op == program.Store && model == program.PSO
			marked[node] = marked[node] || passes || !fences(edge.Op) && marked[edge.To]
		}
		return marked[node] != before
	})
	return marked
}
