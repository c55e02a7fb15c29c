package dualtso

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// certifiable returns the reductions to disable for a proof that the checker can follow: it takes two
// for granted, and understands three more.
func certifiable(disable program.Reductions) program.Reductions {
	const assumed = program.MergeLocal | program.FreshReads
	const understood = assumed | program.Symmetry | program.Widening | program.UnionCover
	return disable&^assumed | program.AllReductions&^understood
}

// certificate joins the proofs of the searches, which between them have found the targets and the
// frontier unreachable.
func (s *system) certificate(opts Options, searches ...*wqo.Search[constraint, step, row]) *certificate.Certificate {
	c := certificate.Outline(s.Machine, opts.Model, certificate.Backward)
	c.Param = opts.Param
	for cell, values := range s.Values {
		c.Cells[cell].Values = values
	}
	for role, g := range s.Graphs {
		for _, state := range g.States[certificate.FirstState:] {
			c.AddState(s.Machine, role, state)
		}
	}
	for _, search := range slices.Compact(searches) {
		for _, cube := range search.Proof() {
			c.Constraints = append(c.Constraints, s.exportConstraint(cube))
		}
	}
	return c
}

func (s *system) exportConstraint(c constraint) certificate.Constraint {
	exported := certificate.Constraint{Memory: s.exportCells(c)}
	for _, part := range c[:len(c)-len(exported.Memory)] {
		process := certificate.Process{Role: int(part.Slot), States: bitset.From(part.Set)}
		for _, read := range part.Word {
			process.Reads = append(process.Reads, s.exportCells(read))
		}
		exported.Processes = append(exported.Processes, process)
	}
	return exported
}

func (s *system) exportCells(c wqo.Cube) (view certificate.View) {
	for _, part := range c {
		if !s.isRole(part.Slot) {
			view = append(view, certificate.Allowed{Cell: int(part.Slot) - len(s.roles), Values: bitset.From(part.Set)})
		}
	}
	return view
}
