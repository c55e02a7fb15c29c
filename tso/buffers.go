package tso

import (
	"encoding/binary"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// bufferID numbers the content of a store buffer. The empty one is 0.
type bufferID int32

// entry is a buffered store, or under PSO the barrier that a store fence leaves.
type entry struct {
	cell  int
	value program.Value
}

var barrier = entry{cell: -1}

// buffer is the content of a store buffer, oldest entry first. It neither starts with a barrier nor
// has two in a row.
type buffer struct {
	entries []entry
	cells   cellSet
	flushes []flush // computed on first use
	pushed  map[entry]bufferID
}

// flush is a way to move one store to memory.
type flush struct {
	entry
	index int
	rest  bufferID
}

// buffers interns buffer contents, so that a configuration holds one number for each.
type buffers struct {
	model program.Model
	all   []*buffer
	index map[string]bufferID
	bytes int
}

func newBuffers(model program.Model) *buffers {
	b := &buffers{model: model, index: map[string]bufferID{}}
	b.intern(nil)
	return b
}

func (b *buffers) intern(entries []entry) bufferID {
	var key []byte
	var cells cellSet
	for _, e := range entries {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(e.cell)), e.value)
		cells |= cellBit(e.cell)
	}
	id, ok := b.index[string(key)]
	if !ok {
		id = bufferID(len(b.all))
		b.index[string(key)] = id
		b.all = append(b.all, &buffer{entries: entries, cells: cells})
		b.bytes += 400 + 20*len(entries)
	}
	return id
}

func (b *buffers) push(id bufferID, e entry) bufferID {
	from := b.all[id]
	if e == barrier && (id == 0 || from.entries[len(from.entries)-1] == barrier) {
		return id
	}
	to, ok := from.pushed[e]
	if !ok {
		if from.pushed == nil {
			from.pushed = map[entry]bufferID{}
		}
		to = b.intern(append(slices.Clip(from.entries), e))
		from.pushed[e] = to
	}
	return to
}

// flushes lists the stores that may reach memory next: under TSO the oldest, and under PSO the
// oldest to each cell before the first barrier.
func (b *buffers) flushes(id bufferID) []flush {
	from := b.all[id]
	if from.flushes != nil {
		return from.flushes
	}
	for i, e := range from.entries {
		if e == barrier || i > 0 && b.model != program.PSO {
			break
		}
		if slices.ContainsFunc(from.flushes, func(f flush) bool { return f.cell == e.cell }) {
			continue
		}
		rest := slices.Concat(from.entries[:i], from.entries[i+1:])
		if len(rest) > 0 && rest[0] == barrier {
			rest = rest[1:]
		}
		from.flushes = append(from.flushes, flush{e, i, b.intern(rest)})
	}
	return from.flushes
}

// newest returns the latest buffered store to cell.
func (b *buffers) newest(id bufferID, cell int) (program.Value, bool) {
	entries := b.all[id].entries
	for i := len(entries) - 1; i >= 0; i-- {
		if entries[i].cell == cell {
			return entries[i].value, true
		}
	}
	return 0, false
}
