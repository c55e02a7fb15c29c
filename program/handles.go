package program

import (
	"encoding/binary"
	"maps"
	"slices"
)

// Handles describes a symmetry in the data of a program (the scalarsets of Ip and Dill, inferred).
//
// A handle is a value that the program only copies, compares for equality and uses as an index, such
// as the number of a list node or of a process. Handles that can meet form a sort. Permuting a sort
// everywhere at once, in registers, cells, array positions and process indices, maps steps to steps
// and bad configurations to bad ones. The initial configuration need not be symmetric.
type Handles struct {
	Sort []int // by handle; those of one sort are adjacent

	machine *Machine
	values  []Value // by handle
	cells   []cellUse
	roles   []roleUse
}

// Handle numbers a handle.
type Handle uint8

const (
	NoHandle Handle = 255
	// maxHandles is far past the sizes that a forward search can finish.
	maxHandles = 64
)

// Renaming permutes the handles of each sort.
type Renaming []Handle

// handleSort finds the handles among the values of a variable. It is nil for a variable that has none.
type handleSort struct {
	lowest  Value
	handles []Handle
}

func (s *handleSort) handle(v Value) Handle {
	if s == nil || uint64(v-s.lowest) >= uint64(len(s.handles)) {
		return NoHandle
	}
	return s.handles[v-s.lowest]
}

// position places a cell in an array, or a process in a family, that a sort indexes.
type position struct {
	index Handle
	kind  int   // equal for all that a renaming can exchange
	peers []int // by handle
}

func (p *position) renamed(self int, r Renaming) int {
	if p.index == NoHandle {
		return self
	}
	return p.peers[r[p.index]]
}

type cellUse struct {
	position
	holds *handleSort
}

type roleUse struct {
	position
	holds []*handleSort // by node and register; nil where the register is dead
}

// Cells lists the cells that a renaming can move or change.
func (h *Handles) Cells() (cells []int) {
	for cell, use := range h.cells {
		if use.index != NoHandle || use.holds != nil {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Cell describes a cell with value v. Its kind is what no renaming changes of its place.
func (h *Handles) Cell(cell int, v Value) (kind int, index, value Handle) {
	use := &h.cells[cell]
	return use.kind, use.index, use.holds.handle(v)
}

// Process describes a process in state s. It appends what no renaming changes to shape, and the rest
// to handles.
func (h *Handles) Process(process int, s State, shape []byte, handles []Handle) ([]byte, []Handle) {
	use := &h.roles[h.machine.RoleOf[process]]
	if use.index != NoHandle {
		handles = append(handles, use.index)
	}
	local := h.machine.Automaton(process).Local(s)
	shape = appendInts(shape, use.kind, int(min(s, Beyond+1)), local.Node)
	for reg, v := range local.Regs {
		if handle := use.holds[local.Node*len(local.Regs)+reg].handle(v); handle != NoHandle {
			shape, handles = append(shape, 0), append(handles, handle)
		} else {
			shape = binary.AppendVarint(append(shape, 1), v)
		}
	}
	return shape, handles
}

func (h *Handles) renameValue(s *handleSort, v Value, r Renaming) Value {
	if handle := s.handle(v); handle != NoHandle {
		return h.values[r[handle]]
	}
	return v
}

// RenameCell returns the cell and the value that r makes of the given ones.
func (h *Handles) RenameCell(cell int, v Value, r Renaming) (int, Value) {
	use := &h.cells[cell]
	return use.renamed(cell, r), h.renameValue(use.holds, v, r)
}

// RenameProcess returns the process that r makes of the given one.
func (h *Handles) RenameProcess(process int, r Renaming) int {
	return h.roles[h.machine.RoleOf[process]].renamed(process, r)
}

// RenameState returns the state of RenameProcess(process, r) that r makes of s.
func (h *Handles) RenameState(process int, s State, r Renaming) State {
	if s <= Beyond {
		return s
	}
	info, holds := h.machine.Automaton(process).states[s], h.roles[h.machine.RoleOf[process]].holds
	regs := slices.Clone(info.local.Regs)
	for reg, v := range regs {
		regs[reg] = h.renameValue(holds[info.local.Node*len(regs)+reg], v, r)
	}
	return h.machine.Automaton(h.RenameProcess(process, r)).intern(info.local.Node, regs, info.stuck)
}

// Handles infers the sorts of the program. It returns nil if there is none. From then on, processes
// that a renaming exchanges share their Escapes.
func (m *Machine) Handles() *Handles {
	t := inferTypes(m)
	if t == nil {
		return nil
	}
	h := &Handles{machine: m, cells: make([]cellUse, len(m.Program.Cells)), roles: make([]roleUse, len(m.Roles))}
	sorts := map[typeVar]*handleSort{}
	for _, found := range t.sorts() {
		if len(h.values)+len(found.values) > maxHandles {
			continue
		}
		lowest := found.values[0]
		s := &handleSort{lowest, slices.Repeat([]Handle{NoHandle}, int(found.values[len(found.values)-1]-lowest)+1)}
		for _, v := range found.values {
			s.handles[v-lowest] = Handle(len(h.values))
			h.values, h.Sort = append(h.values, v), append(h.Sort, len(sorts))
		}
		sorts[found.root] = s
	}
	if len(sorts) == 0 {
		return nil
	}
	for cell := range h.cells {
		h.cells[cell] = cellUse{position{index: NoHandle, kind: cell}, sorts[t.find(cellVar(cell))]}
	}
	for _, a := range t.arrays {
		if !h.placeCells(sorts[t.find(a.index)], a.members) {
			return nil
		}
	}
	for _, f := range t.families {
		h.placeRoles(t, f, sorts)
	}
	return h
}

// positions returns the places of those members whose index is a handle of s, keyed by member.
func (h *Handles) positions(s *handleSort, members []member) map[int]position {
	places, peers, kind := map[int]position{}, make([]int, len(h.values)), -1
	for _, m := range members {
		if index := s.handle(m.index); index != NoHandle {
			peers[index] = m.number
			if kind < 0 {
				kind = m.number
			}
			places[m.number] = position{index, kind, peers}
		}
	}
	return places
}

// placeCells records an array. It fails if its cells differ in range, or partly belong to another one.
func (h *Handles) placeCells(s *handleSort, cells []member) bool {
	declared := h.machine.Program.Cells
	for cell, place := range h.positions(s, cells) {
		use, own, first := &h.cells[cell], declared[cell].Domain, declared[place.kind].Domain
		if own.Lo != first.Lo || own.Hi != first.Hi || use.index != NoHandle && !slices.Equal(use.peers, place.peers) {
			return false
		}
		use.position = place
	}
	return true
}

func (h *Handles) placeRoles(t *typing, f *family, sorts map[typeVar]*handleSort) {
	holds := make([]*handleSort, len(f.code.Nodes)*len(f.code.Registers))
	for node, live := range f.live {
		for reg := range live.EachSet() {
			holds[node*len(f.code.Registers)+int(reg)] = sorts[t.find(f.register(node, int(reg)))]
		}
	}
	places := h.positions(sorts[t.find(f.self)], f.members)
	for _, m := range f.members {
		place, moves := places[m.number]
		if !moves {
			place = position{index: NoHandle, kind: m.number}
		}
		h.roles[h.machine.RoleOf[m.number]] = roleUse{place, holds}
		// A search may see a range block only one of the processes that a renaming exchanges.
		own, first := h.machine.Automaton(m.number), h.machine.Automaton(place.kind)
		maps.Copy(first.escapes, own.escapes)
		own.escapes = first.escapes
	}
}
