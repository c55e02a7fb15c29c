package compile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/program"
)

// askForEverything builds the Question of a model. A state is all that a final property could see,
// and the claim is that the final properties hold.
func (c *compiler) askForEverything() {
	name := filepath.Base(c.prog.Source.Name)
	q := &program.Question{Name: strings.TrimSuffix(name, filepath.Ext(name))}
	show := func(name string, variable *program.Variable, leaf program.Expr) {
		c.grow(1, variable.Pos)
		q.Shown = append(q.Shown, program.Observed{Name: name, Values: []*program.Expr{&leaf}, Domain: variable.Domain})
	}
	for number, process := range c.prog.Processes {
		locals := slices.DeleteFunc(slices.Collect(maps.Values(c.interfaces[number].locals)), func(p *place) bool { return p == nil })
		slices.SortFunc(locals, func(a, b *place) int { return cmp.Compare(a.ref.Base, b.ref.Base) })
		for _, local := range locals {
			for i := range product(local.dims) {
				reg := program.Ref{Base: local.ref.Base + i}
				variable := &process.Code.Registers[reg.Base]
				show(process.Name+":"+variable.Name, variable, program.Expr{Op: program.LocalOf, Process: number, Ref: reg})
			}
		}
	}
	for number := range c.prog.Cells {
		variable := &c.prog.Cells[number].Variable
		show("["+variable.Name+"]", variable, program.Expr{Op: program.Memory, Ref: program.Ref{Base: number}})
	}
	var conditions []*program.Expr
	var texts []string
	for _, property := range c.prog.Properties {
		if property.Kind == program.Final {
			conditions = append(conditions, not(property.Bad, property.Pos))
			texts = append(texts, strings.TrimSpace(strings.TrimPrefix(property.Text, "final")))
		}
	}
	q.Condition, q.Text = junction(true, conditions, 0), cmp.Or(strings.Join(texts, `) /\ (`), "true")
	c.prog.Question = q
}
