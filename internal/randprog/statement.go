package randprog

import (
	"strconv"
	"strings"
)

func sequence(statements ...string) string { return strings.Join(statements, "; ") }

func (g *generator) constant() string { return strconv.Itoa(g.IntN(g.top + 1)) }
func (g *generator) nonzero() string  { return strconv.Itoa(1 + g.IntN(g.top)) }
func (g *generator) local() string    { return pick(g, "$a", "$b", "$b", "$c", "$c") }
func (g *generator) skip() string     { return g.spell("skip", "nop") }

func (g *generator) cell(i int) string { return g.say("m[A]", "mA", strconv.Itoa(i)) }
func (g *generator) fixed() string     { return g.cell(g.IntN(len(g.cells))) }

// place is a cell whose index may be computed. It stays in bounds.
func (g *generator) place() string {
	if g.has(Pointers) && g.oneIn(2) && (!g.rmm || g.top < len(g.cells)) {
		return g.say("m[A % B]", "[A]", g.local(), strconv.Itoa(len(g.cells)))
	}
	return g.fixed()
}

// value stays within 0..top.
func (g *generator) value() string {
	top := strconv.Itoa(g.top)
	return pick(g, g.constant(), g.nonzero(), g.local(), g.say("(A + 1) % (B + 1)", "B - A", g.local(), top))
}

func (g *generator) comparison(left string) string {
	return left + " " + pick(g, g.spell("==", "="), g.spell("==", "="), "!=", "<=", ">=") + " " + pick(g, g.constant(), g.constant(), g.local())
}

// condition may load from memory in .tso.
func (g *generator) condition() string {
	first := g.comparison(g.spell(pick(g, g.local(), g.place()), g.local()))
	if g.oneIn(4) {
		return first + pick(g, " && ", " || ") + g.comparison(g.spell(g.place(), g.local()))
	}
	return first
}

func (g *generator) store(cell, v string) string  { return g.say("A = B", "write: A := B", cell, v) }
func (g *generator) load(reg, cell string) string { return g.say("A = B", "read: A := B", reg, cell) }
func (g *generator) assign(reg, v string) string  { return g.say("A = B", "A := B", reg, v) }
func (g *generator) assume(holds string) string   { return g.say("assume A", "assume: A", holds) }
func (g *generator) when(holds, run string) string {
	return g.say("if A { B }", "if A then { B }", holds, run)
}

func (g *generator) either(one, other string) string {
	return g.say("either { A } or { B }", "either { A or B }", one, other)
}

func (g *generator) label() string {
	g.labels++
	return "l" + strconv.Itoa(g.labels)
}

// statement nests at most depth compound statements.
func (g *generator) statement(depth int) string {
	for {
		switch n := g.IntN(16); {
		case n < 2:
			return g.store(g.place(), g.value())
		case n < 4:
			return g.load(g.local(), g.place())
		case n == 4:
			return g.assign(g.local(), g.value())
		case n == 5 && g.has(Fences):
			return "fence"
		case n == 6 && g.has(StoreFences):
			return g.say("sfence", pick(g, "ssfence", "slocked write: A := B"), g.fixed(), g.value())
		case n == 7 && g.has(Blocking):
			return g.wait()
		case n == 8 && g.has(AnyValues):
			return g.say("A = any", "either { A := 0 or A := 1 }", g.local())
		case n == 9 && g.has(Faults):
			return g.fault()
		case n >= 10 && n <= 12 && g.has(Locked):
			return g.locked()
		case n > 12 && depth > 0:
			return g.wrap(g.statement(depth-1), depth-1)
		}
	}
}

// wrap puts a statement under a branch or into a loop, if the features allow one.
func (g *generator) wrap(inner string, depth int) string {
	if g.has(Loops) && g.oneIn(2) {
		// A store in such a loop fills the buffer without bound.
		back := g.label()
		return pick(g,
			g.say("while any { A }", "B: either { nop or A; goto B }", inner, back),
			g.say("while A { B; C }", "while A do { B; C }", g.comparison("$c"), inner, g.load("$c", g.place())),
			sequence(back+": "+g.skip(), inner, g.when(g.condition(), sequence(g.skip(), "goto "+back))))
	}
	if !g.has(Branches) {
		return inner
	}
	switch g.IntN(5) {
	case 0:
		return g.either(inner, g.statement(depth))
	case 1:
		return g.when(g.condition(), inner) + " else { " + g.statement(depth) + " }"
	case 2:
		past := g.label()
		return sequence(g.when(g.condition(), sequence(g.skip(), "goto "+past)), inner, past+": "+g.skip())
	case 3:
		if !g.rmm && !strings.Contains(inner, ":") {
			return g.say("for A in 0..1 { B }", "", g.label(), inner)
		}
	}
	return g.when(g.condition(), inner)
}

func (g *generator) wait() string {
	if g.oneIn(3) || !g.rmm && !g.has(Loops) {
		return g.assume(g.condition())
	}
	return g.say("await A", "read: B = C", g.condition(), g.place(), g.value())
}

func (g *generator) fault() string {
	reg := g.local()
	return pick(g,
		g.store(g.place(), reg+" + 1"),
		g.assign(g.local(), reg+pick(g, " + 1", " - 1")),
		g.load(g.local(), g.say("m[A + 1]", "[A + 1]", reg)),
		g.say("A = 1 / (B - C)", "A := A + C", g.local(), strconv.Itoa(g.top), reg),
		g.say("assert A", "locked write: B := C + 1", g.condition(), g.place(), reg))
}

func (g *generator) locked() string {
	cell, reg := g.place(), g.local()
	switch g.IntN(6) {
	case 0:
		return g.say("A = xchg(B, C)", "locked write: B := C", reg, cell, g.value())
	case 1:
		if !g.rmm || g.has(Blocking) {
			return g.say("if cas(A, B, C) { D = 1 }", "cas(A, B, C)", cell, g.constant(), g.value(), reg)
		}
	case 2:
		if !g.rmm && g.has(Faults) {
			return g.say("A = fetch_add(B, 1)", "", reg, cell)
		}
	case 3:
		return g.say("atomic { A }", "locked { A }", sequence(g.load("$b", g.fixed()), g.load("$c", g.fixed())))
	case 4:
		return g.say("atomic { either { A } or { B } }", "locked { A or B }", g.block(), g.block())
	}
	return g.say("atomic { A }", "locked { A }", g.block())
}

// block is the inside of a locked block, where .rmm allows no pointers.
func (g *generator) block() string {
	var statements []string
	for range 1 + g.IntN(3) {
		cell := g.spell(g.place(), g.fixed())
		statement := pick(g, g.load(g.local(), cell), g.store(cell, g.value()))
		if g.has(Blocking) && g.oneIn(4) {
			statement = g.say("assume A == B", "read: A = B", cell, g.constant())
		}
		statements = append(statements, statement)
	}
	return sequence(statements...)
}
