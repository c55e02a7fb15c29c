package tso

import (
	"encoding/binary"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
)

// certifiable returns the reductions to disable for a proof that the checker can follow: it takes two
// for granted, and understands symmetry.
func certifiable(disable program.Reductions) program.Reductions {
	const assumed = program.MergeLocal | program.WriteThrough
	return disable&^assumed | program.AllReductions&^(assumed|program.Symmetry)
}

// certificate lists the configurations of a search that has left nothing out.
func (s *search) certificate() *certificate.Certificate {
	c := certificate.Outline(s.machine, s.model, certificate.Forward)
	for _, b := range s.buffers.all {
		var stores []certificate.Store
		for _, e := range b.entries {
			if e == barrier {
				e.cell = certificate.Barrier
			}
			stores = append(stores, certificate.Store{Cell: e.cell, Value: e.value})
		}
		c.Buffers = append(c.Buffers, stores)
	}
	type roleState struct {
		role  int
		state program.State
	}
	states, memories := map[roleState]int32{}, map[string]int32{}
	c.Configurations = make([]certificate.Configuration, s.visited.count)
	for id := range c.Configurations {
		s.meter.Spend(10 + len(s.current.memory))
		s.layout.unpack(s.visited.get(id), &s.current)
		threads := make([]certificate.Thread, len(s.current.threads))
		for process, t := range s.current.threads {
			key := roleState{s.machine.RoleOf[process], t.state}
			number, listed := states[key]
			if !listed {
				number = c.AddState(s.machine, key.role, key.state)
				states[key] = number
			}
			threads[process] = certificate.Thread{State: number, Buffer: int32(t.buffer)}
		}
		c.Configurations[id] = certificate.Configuration{Threads: threads, Memory: s.listMemory(c, memories)}
	}
	return c
}

// listMemory returns the position in c of the memory of s.current.
func (s *search) listMemory(c *certificate.Certificate, positions map[string]int32) int32 {
	s.key = s.key[:0]
	for _, v := range s.current.memory {
		s.key = binary.AppendVarint(s.key, v)
	}
	position, listed := positions[string(s.key)]
	if !listed {
		contents := make([]certificate.Content, len(c.Cells))
		for cell := range contents {
			contents[cell] = certificate.Content{Value: s.current.memory[cell], Unseen: s.layout.unset(&s.current, cell)}
		}
		position, c.Memories = int32(len(c.Memories)), append(c.Memories, contents)
		positions[string(s.key)] = position
	}
	return position
}
