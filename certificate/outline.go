package certificate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// Outline returns a certificate with the cells and roles of m, for a search to fill in.
func Outline(m *program.Machine, model program.Model, kind Kind) *Certificate {
	p := m.Program
	c := &Certificate{Model: model, Kind: kind, Width: m.Width()}
	for _, cell := range p.Cells {
		c.Cells = append(c.Cells, Cell{Name: cell.Name})
	}
	for _, role := range m.Roles {
		c.Roles = append(c.Roles, Role{Name: roleName(p, role.Processes), Processes: role.Processes})
	}
	return c
}

// AddState lists a state of a role of m, and returns its number in the certificate.
func (c *Certificate) AddState(m *program.Machine, role int, state program.State) int32 {
	automaton, r := m.Roles[role], &c.Roles[role]
	local := automaton.Local(state)
	r.States = append(r.States, State{local, describe(m.Program, automaton.Code, local)})
	return int32(FirstState + len(r.States) - 1)
}

func roleName(p *program.Program, processes []int) string {
	if group := p.Groups[p.GroupOf(processes[0])]; len(processes) > 1 && len(processes) == group.Count && group.Name != "" {
		return group.Name
	}
	return p.Processes[processes[0]].Name
}

// describe says where in the source a local state is, and which named registers are not 0.
func describe(p *program.Program, code *program.Code, local program.Local) string {
	node, place := &code.Nodes[local.Node], "the end"
	if len(node.Edges) > 0 {
		place = fmt.Sprintf("line %d", p.Source.Line(node.Edges[0].Pos))
	}
	words := slices.Concat([]string{place}, node.Labels)
	for i, v := range local.Regs {
		if register := &code.Registers[i]; v != 0 && register.Name != "" {
			words = append(words, register.Name+"="+register.Domain.Format(v))
		}
	}
	return strings.Join(words, ", ")
}
