package tso

import (
	"encoding/binary"
	"math/bits"

	"github.com/dualtso/dualtso/program"
)

// thread is a process within a configuration.
type thread struct {
	state  program.State
	buffer bufferID
}

func (t thread) less(u thread) bool {
	return t.state < u.state || t.state == u.state && t.buffer < u.buffer
}

// config is an unpacked configuration. An arbitrary initial value is picked only by the first load
// that sees it, so memory is followed by a flag for each such cell that says whether it has a value.
type config struct {
	threads []thread
	memory  []program.Value
}

// layout says how the configurations of one program are packed.
type layout struct {
	roles   [][]int // the processes of each role
	flagOf  []int   // by cell, the index of its flag in memory, or 0
	size    int     // of memory with the flags
	scratch []thread
}

func newLayout(m *program.Machine) *layout {
	roles := make([][]int, 0, len(m.Roles))
	for _, role := range m.Roles {
		roles = append(roles, role.Processes)
	}
	return layoutOf(m.Program.Cells, roles)
}

func layoutOf(cells []program.Cell, roles [][]int) *layout {
	l := &layout{roles: roles, flagOf: make([]int, len(cells)), size: len(cells)}
	for cell := range cells {
		if cells[cell].AnyInit {
			l.flagOf[cell] = l.size
			l.size++
		}
	}
	return l
}

// unset reports whether cell still has an initial value that nobody has looked at.
func (l *layout) unset(c *config, cell int) bool {
	return l.flagOf[cell] != 0 && c.memory[l.flagOf[cell]] == 0
}

func (l *layout) set(c *config, cell int, v program.Value) {
	c.memory[cell] = v
	if flag := l.flagOf[cell]; flag != 0 {
		c.memory[flag] = 1
	}
}

// pack appends c to key, with the threads of each role sorted. Configurations that differ only by
// swapping such threads thus get one key.
func (l *layout) pack(key []byte, c *config) []byte {
	for _, processes := range l.roles {
		if len(processes) == 1 {
			key = appendThread(key, c.threads[processes[0]])
			continue
		}
		// All threads but one are in order already, which suits insertion.
		sorted := l.scratch[:0]
		for i, process := range processes {
			t := c.threads[process]
			for sorted = append(sorted, t); i > 0 && t.less(sorted[i-1]); i-- {
				sorted[i] = sorted[i-1]
			}
			sorted[i] = t
		}
		for _, t := range sorted {
			key = appendThread(key, t)
		}
		l.scratch = sorted
	}
	for _, v := range c.memory {
		key = binary.AppendUvarint(key, uint64(v))
	}
	return key
}

func appendThread(key []byte, t thread) []byte {
	if t.buffer == 0 {
		return binary.AppendUvarint(key, uint64(t.state)<<1)
	}
	return binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.state)<<1|1), uint64(t.buffer))
}

func (l *layout) unpack(key []byte, c *config) {
	next := func() uint64 {
		if b := key[0]; b < 0x80 {
			key = key[1:]
			return uint64(b)
		}
		v, n := binary.Uvarint(key)
		key = key[n:]
		return v
	}
	for _, processes := range l.roles {
		for _, process := range processes {
			head := next()
			c.threads[process] = thread{state: program.State(head >> 1)}
			if head&1 != 0 {
				c.threads[process].buffer = bufferID(next())
			}
		}
	}
	for i := range c.memory {
		c.memory[i] = program.Value(next())
	}
}

// cellSet is a set of cells folded into one word. It may hold more cells than were put in, which
// only makes steps seem dependent that are not.
type cellSet uint64

func cellBit(cell int) cellSet { return 1 << (uint(cell) % 64) }

func cellsOf(ref *program.Ref) cellSet {
	return cellSet(bits.RotateLeft64(1<<min(ref.Span(), 64)-1, ref.Base%64))
}
