package tso

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/dualtso/dualtso/program"
)

// renamer turns configurations that differ only by a renaming of handles into one of them.
//
// It colours each handle by the facts that mention it, and again by the colours of the other handles
// in those facts, until the colours are distinct or stop splitting. Then it sorts the handles by colour.
// Any renaming is sound, so a tie or a collision costs only a duplicate in the table.
type renamer struct {
	*program.Handles
	buffers  *buffers
	cells    []int
	patterns map[placedThread]*fact
	shapes   map[string]int
	threads  map[string]thread // by shape and handles
	bytes    int

	facts           []*fact // by process
	links           []fact  // the facts with several handles
	pairs           []program.Handle
	colours, mixed  []uint64
	order, renaming program.Renaming
	tied            []bool
	key             []byte
}

type placedThread struct {
	process int32
	thread
}

// fact is a thread or a cell, split into its handles and the rest.
type fact struct {
	shape   int
	seed    uint64
	handles []program.Handle
}

func newRenamer(h *program.Handles, m *program.Machine, b *buffers) *renamer {
	n := len(h.Sort)
	r := &renamer{Handles: h, buffers: b, cells: h.Cells(), patterns: map[placedThread]*fact{}, shapes: map[string]int{}, threads: map[string]thread{},
		facts: make([]*fact, len(m.RoleOf)), colours: make([]uint64, n), mixed: make([]uint64, n),
		order: identity(n), renaming: identity(n), tied: make([]bool, n)}
	r.pairs = make([]program.Handle, 2*len(r.cells))
	return r
}

// held returns about the bytes that r, which may be nil, has cached.
func (r *renamer) held() int {
	if r == nil {
		return 0
	}
	return r.bytes
}

func identity(handles int) program.Renaming {
	r := make(program.Renaming, handles)
	for i := range r {
		r[i] = program.Handle(i)
	}
	return r
}

func mix(a, b uint64) uint64 {
	x := (a + b + 1) * 0x9E3779B97F4A7C15
	return (x ^ x>>29) * 0xD6E8FEB86659FD93 >> 1
}

func (r *renamer) pattern(process int, t thread) *fact {
	if f := r.patterns[placedThread{int32(process), t}]; f != nil {
		return f
	}
	shape, handles := r.Process(process, t.state, nil, nil)
	for _, e := range r.buffers.all[t.buffer].entries {
		kind, index, value := -1, program.NoHandle, program.NoHandle
		if e != barrier {
			kind, index, value = r.Cell(e.cell, e.value)
		}
		if shape = binary.AppendVarint(shape, int64(kind)); index != program.NoHandle {
			handles = append(handles, index)
		}
		if value != program.NoHandle {
			shape, handles = append(shape, 0), append(handles, value)
		} else {
			shape = binary.AppendVarint(append(shape, 1), e.value)
		}
	}
	if _, known := r.shapes[string(shape)]; !known {
		r.shapes[string(shape)] = len(r.shapes)
	}
	f := &fact{r.shapes[string(shape)], xxhash.Sum64(shape), handles}
	r.patterns[placedThread{int32(process), t}] = f
	r.bytes += 200 + len(shape)
	return f
}

// normalise builds in to the configuration that stands for c. It leaves the renaming in r.renaming,
// and returns the work done.
func (r *renamer) normalise(c, to *config) (work int) {
	r.gather(c)
	for distinct, before := r.sort(), 0; distinct < len(r.order) && (distinct > before || r.breakTie()); {
		work += 4 * len(r.links)
		r.refine()
		distinct, before = r.sort(), distinct
	}
	for rank, handle := range r.order {
		r.renaming[handle] = program.Handle(rank)
	}
	copy(to.memory, c.memory)
	for _, cell := range r.cells {
		moved, v := r.RenameCell(cell, c.memory[cell], r.renaming)
		to.memory[moved] = v
	}
	for process, t := range c.threads {
		to.threads[r.RenameProcess(process, r.renaming)] = r.renameThread(process, t)
	}
	return work + 2*len(r.cells) + 8*len(c.threads)
}

// gather gives each handle its first colour, and lists the links.
func (r *renamer) gather(c *config) {
	clear(r.colours)
	r.links = r.links[:0]
	add := func(f fact) {
		for i, handle := range f.handles {
			r.colours[handle] += mix(f.seed, uint64(i))
		}
		if len(f.handles) > 1 {
			r.links = append(r.links, f)
		}
	}
	for process, t := range c.threads {
		r.facts[process] = r.pattern(process, t)
		add(*r.facts[process])
	}
	for i, cell := range r.cells {
		kind, index, value := r.Cell(cell, c.memory[cell])
		f := fact{seed: mix(uint64(kind), 0), handles: r.pairs[2*i : 2*i]}
		if index != program.NoHandle {
			f.handles = append(f.handles, index)
		}
		if value != program.NoHandle {
			f.handles = append(f.handles, value)
		} else {
			f.seed = mix(f.seed, uint64(c.memory[cell]))
		}
		add(f)
	}
}

func (r *renamer) refine() {
	clear(r.mixed)
	for i := range r.links {
		f := &r.links[i]
		whole := f.seed
		for _, handle := range f.handles {
			whole = mix(whole, r.colours[handle])
		}
		for i, handle := range f.handles {
			r.mixed[handle] += mix(whole, uint64(i))
		}
	}
	for handle, mixed := range r.mixed {
		r.colours[handle] = mix(r.colours[handle], mixed)
	}
}

// sort orders the handles of each sort by colour and then by number. It marks the ties, and returns
// how many colours there are.
func (r *renamer) sort() (distinct int) {
	order := r.order
	for i := range order {
		handle := program.Handle(i)
		for ; i > 0 && r.Sort[i-1] == r.Sort[handle] && r.colours[order[i-1]] > r.colours[handle]; i-- {
			order[i] = order[i-1]
		}
		order[i] = handle
	}
	clear(r.tied)
	for i, handle := range order {
		if i > 0 && r.Sort[i-1] == r.Sort[i] && r.colours[order[i-1]] == r.colours[handle] {
			r.tied[handle], r.tied[order[i-1]] = true, true
		} else {
			distinct++
		}
	}
	return distinct
}

// breakTie sets the lowest handle apart that is tied and linked to another tied one, if there is any.
// The remaining ties do not matter: swapping such handles changes nothing.
func (r *renamer) breakTie() bool {
	lowest := program.NoHandle
	for i := range r.links {
		first := program.NoHandle
		for _, handle := range r.links[i].handles {
			if !r.tied[handle] || handle == first {
				continue
			}
			if first != program.NoHandle {
				lowest = min(lowest, first, handle)
			}
			first = handle
		}
	}
	if lowest != program.NoHandle {
		r.colours[lowest] = mix(r.colours[lowest], 0)
	}
	return lowest != program.NoHandle
}

func (r *renamer) renameThread(process int, t thread) thread {
	f, same := r.facts[process], true
	key := binary.AppendUvarint(r.key[:0], uint64(f.shape))
	for _, handle := range f.handles {
		key, same = append(key, byte(r.renaming[handle])), same && r.renaming[handle] == handle
	}
	if r.key = key; same {
		return t
	}
	renamed, known := r.threads[string(key)]
	if !known {
		entries := slices.Clone(r.buffers.all[t.buffer].entries)
		for i, e := range entries {
			if e != barrier {
				entries[i].cell, entries[i].value = r.RenameCell(e.cell, e.value, r.renaming)
			}
		}
		renamed = thread{r.RenameState(process, t.state, r.renaming), r.buffers.intern(entries)}
		r.threads[string(key)] = renamed
		r.bytes += 64 + len(key)
	}
	return renamed
}
