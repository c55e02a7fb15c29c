package randprog

import (
	"slices"
	"strings"

	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/program"
)

// outcome holds one digit for each of a and b of every process, when all of them are at "seen".
// For a final property they have ended instead, and a digit for each cell follows.
type outcome string

// outcomes is what a bounded search has seen. It only steers the choice of a property, so it need
// not be complete.
type outcomes struct {
	reached map[outcome]bool
	all     []outcome
	weak    []outcome // not reached under SC
}

func (g *generator) survey() outcomes {
	var anywhere []string
	for _, p := range g.groups {
		anywhere = append(anywhere, slices.Repeat([]string{"seen"}, p.count)...)
	}
	p := g.render(claim{property: g.spell("", strings.Join(anywhere, " "))}).Compile()
	found := g.observe(p, g.opts.Model)
	if len(found.all) > 0 {
		sequential := g.observe(p, program.SC)
		found.weak = slices.DeleteFunc(slices.Clone(found.all), func(o outcome) bool { return sequential.reached[o] })
	}
	return found
}

func (g *generator) observe(p *program.Program, model program.Model) outcomes {
	found := outcomes{reached: map[outcome]bool{}}
	reference.Reachable(p, reference.Options{Model: model, BufferBound: 3, MaxStates: 8000}, func(env *program.Env, ended bool) {
		if o, ok := g.outcomeOf(p, env, ended); ok && !found.reached[o] {
			found.reached[o], found.all = true, append(found.all, o)
		}
	})
	return found
}

func (g *generator) outcomeOf(p *program.Program, env *program.Env, ended bool) (o outcome, ok bool) {
	var digits []byte
	for process, local := range env.Locals {
		code := p.Processes[process].Code
		if g.property != Final && !slices.Contains(code.Nodes[local.Node].Labels, "seen") {
			return "", false
		}
		for reg, v := range local.Regs {
			if name := strings.TrimPrefix(code.Registers[reg].Name, "$"); name == "a" || name == "b" {
				digits = append(digits, '0'+byte(v))
			}
		}
	}
	if g.property != Final {
		return outcome(digits), true
	}
	for _, v := range env.Memory {
		digits = append(digits, '0'+byte(v))
	}
	return outcome(digits), ended
}

// aim chooses the outcome to forbid, and may add fences that rule it out.
func (g *generator) aim(found outcomes) outcome {
	if len(found.all) == 0 {
		last := g.groups[len(g.groups)-1]
		digits := 2 * (last.first + last.count)
		if g.property == Final {
			digits += len(g.cells)
		}
		return outcome(strings.Repeat("0", digits))
	}
	aim := pick(g, found.all...)
	if len(found.weak) > 0 && !g.oneIn(12) {
		if aim = pick(g, found.weak...); g.oneIn(4) {
			g.repair()
		}
		if !g.oneIn(4) {
			return aim
		}
	} else if g.oneIn(3) {
		return aim
	}
	for range 10 {
		miss := []byte(aim)
		if miss[g.IntN(len(miss))] = g.constant()[0]; !found.reached[outcome(miss)] {
			return outcome(miss)
		}
	}
	return aim
}
