package termination

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/dualtso/dualtso/internal/randprog"
)

// counting writes a program whose loops count, race and wait, so that it is often a close call whether
// it ends. If progress, its first process has a progress property.
func counting(seed uint64, progress bool) randprog.Source {
	g := writer{Rand: rand.New(rand.NewPCG(seed, 8))}
	domain := g.pick("0..2", "0..3", "-1..2", "int", "int")
	initial := func() string {
		if domain != "int" && g.IntN(5) == 0 {
			return "any"
		}
		return g.pick("0", "1", "2", "2")
	}
	text := fmt.Sprintf("shared a[2]: %s = [%s, %s]\nshared x: %s = %s\nshared f: bool = %s\n",
		domain, initial(), initial(), domain, initial(), g.pick("true", "false", "any"))
	processes, coupled := 1+g.IntN(3), g.IntN(3) == 0
	if coupled {
		processes = 2
	}
	for process := range processes {
		g.cell = g.pick("x", "x", "a[0]", "a[1]", "a[k]")
		body := g.loop(2)
		if coupled {
			body = g.relay(process)
		} else if g.IntN(3) == 0 {
			body = g.statement(1) + "\n" + body
		} else if g.IntN(3) == 0 {
			// Whether this ends depends only on which values can be read.
			body = g.block(1) + "\n" + g.fill("while V < 0 { }", "while V == 0 { }", "while V > 2 { }", "await V != 0; while V == 0 { }")
		}
		if progress && process == 0 {
			body = fmt.Sprintf("%s {\n%s\nfrom:\n%s\nto:\n%s\n}", g.pick("loop", "for n in 0..1"), g.statement(0), g.statement(2), g.statement(0))
		}
		text += fmt.Sprintf("process P%d%s {\nvar r: %s = %s\nvar k: 0..1\n%s\n}\n", process, g.pick("", "", "", "", "[2]"), domain, initial(), body)
	}
	if progress {
		text += "progress P0@from -> to\n"
	}
	return randprog.Source{Name: fmt.Sprintf("counting%d.tso", seed), Text: text}
}

type writer struct {
	*rand.Rand
	cell string // that the current process favours
}

func (g *writer) pick(options ...string) string { return options[g.IntN(len(options))] }

// fill picks a template, and puts one variable for each V, one cell for each C and anything for each W.
func (g *writer) fill(templates ...string) string {
	cell := g.pick(g.cell, g.cell, g.cell, g.cell, "x", "a[0]", "a[1]", "a[k]", "a[1-k]", "a[r % 2]")
	other := g.pick("r", "x", "a[0]", "a[1]", "a[k]", "k", "0", "1", "2")
	return strings.NewReplacer("V", g.pick(cell, cell, "r"), "C", cell, "W", other).Replace(g.pick(templates...))
}

func (g *writer) condition() string {
	return g.fill("V > 0", "V > 0", "V > 0", "V < 2", "V != 0", "V > W", "V <= W", "V == W", "V + W > 0", "f", "!f",
		"V > 0 && f", "V > 0 || W > 1", "(V > 0) ^ f", "V % 2 == 1", "fetch_add(C, -1) > 0", "!cas(C, W, 1)", "xchg(f, true)")
}

func (g *writer) loop(depth int) string {
	head := g.pick("while ", "while ", "loop {\nawait ") + g.condition()
	if strings.HasPrefix(head, "while") {
		head += " {"
	}
	return head + "\n" + g.block(depth-1) + "\n}"
}

// relay writes one of two loops that may keep each other going, although each would end on its own.
func (g *writer) relay(process int) string {
	round := g.pick("await A > 0; await A <= 0", "await A > 0; A--", "await A > 0; fetch_add(A, -1)", "await A > B", "await A != B")
	round += "\n" + g.pick("B++", "fetch_add(B, 1)", "B = 1", "B = A", "B = 1 - B", "B = 1; B = 0", "B--", "B = A - 1", "xchg(B, r); r = 1 - r")
	if g.IntN(3) == 0 {
		round += "\n" + g.statement(0)
	}
	return strings.NewReplacer("A", fmt.Sprintf("a[%d]", process), "B", fmt.Sprintf("a[%d]", 1-process)).Replace("loop {\n" + round + "\n}")
}

func (g *writer) block(depth int) string {
	text := g.statement(depth)
	for range g.IntN(3) {
		text += "\n" + g.statement(depth)
	}
	return text
}

func (g *writer) statement(depth int) string {
	if depth > 0 {
		switch g.IntN(12) {
		case 0, 1:
			return fmt.Sprintf("if %s {\n%s\n} else {\n%s\n}", g.condition(), g.block(depth-1), g.statement(depth-1))
		case 2:
			return fmt.Sprintf("either {\n%s\n} or {\n%s\n}", g.block(depth-1), g.statement(depth-1))
		case 3:
			return "atomic {\n" + g.block(0) + "\n}"
		case 4:
			return g.loop(depth)
		}
	}
	if g.IntN(8) == 0 {
		return g.pick("await ", "await ", "assume ") + g.condition()
	}
	return g.fill("V--", "V--", "V--", "V--", "V++", "V++", "V = W", "V = W - 1", "V -= W", "V = V / 2", "V = -V", "V = V * W", "V = (V + 1) % 3",
		"V = max(V - 1, 0)", "fetch_add(C, -1)", "fetch_add(C, -1)", "fetch_add(C, 1)", "cas(C, r, r - 1)", "r = C", "C = r - 1",
		"atomic { await C > 0; C-- }", "f = !f", "f = false", "f = true", "k = any", "k = 1 - k", "fence", "sfence")
}
