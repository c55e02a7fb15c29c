package reference

import (
	"encoding/binary"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// state is a configuration. States share their slices, so none is ever changed in place.
type state struct {
	locals  []program.Local
	memory  []program.Value
	buffers [][]store // by process, oldest first
}

type store struct {
	cell   int
	value  program.Value
	fenced bool // a store-store fence follows it
}

func replaced[T any](list []T, i int, item T) []T {
	list = slices.Clone(list)
	list[i] = item
	return list
}

func (s state) withLocal(process, node int, regs []program.Value) state {
	s.locals = replaced(s.locals, process, program.Local{Node: node, Regs: regs})
	return s
}

func (s state) withCell(cell int, v program.Value) state {
	s.memory = replaced(s.memory, cell, v)
	return s
}

func (s state) withBuffer(process int, buffer []store) state {
	s.buffers = replaced(s.buffers, process, buffer)
	return s
}

// read returns the newest buffered value of the process, or else that of memory.
func (s state) read(process, cell int) program.Value {
	for _, pending := range slices.Backward(s.buffers[process]) {
		if pending.cell == cell {
			return pending.value
		}
	}
	return s.memory[cell]
}

// encode appends bytes that no other state of the same program has.
func (s state) encode(key []byte) []byte {
	for _, v := range s.memory {
		key = binary.AppendVarint(key, v)
	}
	for process, local := range s.locals {
		key = binary.AppendUvarint(key, uint64(local.Node))
		for _, v := range local.Regs {
			key = binary.AppendVarint(key, v)
		}
		key = binary.AppendUvarint(key, uint64(len(s.buffers[process])))
		for _, pending := range s.buffers[process] {
			tag := 2 * uint64(pending.cell)
			if pending.fenced {
				tag++
			}
			key = binary.AppendVarint(binary.AppendUvarint(key, tag), pending.value)
		}
	}
	return key
}
