package randprog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// group is one process declaration. Each copy runs body, passes the label "seen", where properties
// look at its locals a and b, and runs tail. The local c is scratch, and me may hold its index.
type group struct {
	name         string
	first, count int
	indexed      bool
	anyLocal     bool // c starts with an arbitrary value
	body, tail   []string
	open, close  string // of a loop around all of it
}

// draft makes up the memory and the processes.
func (g *generator) draft() {
	g.features = g.opts.Features & Features(g.Uint32())
	processes := cmp.Or(g.opts.Processes, pick(g, 2, 2, 2, 2, 2, 3))
	g.top = pick(g, 1, 2, 2)
	g.domain = g.say("0..A", "[0:A]", strconv.Itoa(g.top))
	if g.has(Wide) && g.oneIn(2) {
		g.features &^= AnyValues | Faults
		g.domain = pick(g, g.spell("int", "Z"), g.spell("-5..100000", "[-5:100000]"))
	}
	g.cells = slices.Repeat([]string{"0"}, pick(g, 2, max(2, processes), 3))
	if g.has(AnyValues) {
		g.cells[g.IntN(len(g.cells))] = pick(g, g.spell("any", "*"), g.spell("any", "*"), "1")
	}
	g.groups = nil
	for first := 0; first < processes; {
		p := &group{name: "P" + strconv.Itoa(len(g.groups)), first: first, count: 1}
		if g.has(Copies) || g.opts.Anonymous {
			p.count = pick(g, processes-first, 1+g.IntN(processes-first))
			p.indexed = p.count > 1 && !g.rmm && !g.opts.Anonymous && g.oneIn(2)
		}
		p.anyLocal = g.has(AnyValues) && g.oneIn(processes*processes)
		g.fill(p, processes)
		g.groups, first = append(g.groups, p), first+p.count
	}
}

func (g *generator) fill(p *group, processes int) {
	ring := min(processes, len(g.cells))
	own, next := g.cell(p.first%ring), g.cell((p.first+1)%ring)
	noise := g.IntN(4)
	if processes > 2 {
		noise /= 3 // or the reference search would rarely end
	}
	switch {
	case p.indexed:
		index := pick(g, "i", "$me")
		own, next = fmt.Sprintf("m[%s %% %d]", index, ring), fmt.Sprintf("m[(%s + 1) %% %d]", index, ring)
		fallthrough
	case p.count == 1:
		p.body = g.shape(own, next)
	default:
		// Identical copies can only race with each other by taking different sides.
		other := append(g.shape(next, own), g.assign("$b", "1"))
		p.body, noise = []string{g.either(sequence(g.shape(own, next)...), sequence(other...))}, noise/2
	}
	for range noise {
		p.body = slices.Insert(p.body, g.IntN(len(p.body)+1), g.statement(1))
	}
	if i := g.IntN(len(p.body)); g.oneIn(3) {
		p.body[i] = g.wrap(p.body[i], 0)
	}
	if g.oneIn(4) {
		p.tail = append(p.tail, g.store(own, "0"))
	}
	if g.has(Loops) && g.property != Final && g.oneIn(3) {
		p.open, p.close = g.spell("loop {", "while true do {"), "}"
		if g.oneIn(3) {
			p.open, p.close = "again: "+g.skip()+";", "goto again"
		}
		if g.has(Fences) && g.oneIn(2) {
			p.tail = append(p.tail, "fence")
		}
	}
}

// shape is one side of a litmus test between the cells own and next.
func (g *generator) shape(own, next string) []string {
	raise, look := g.store(own, g.nonzero()), g.load("$a", next)
	switch g.IntN(12) {
	case 0:
		return []string{raise, g.store(next, g.nonzero())}
	case 1:
		return []string{g.load("$b", own), look}
	case 2:
		return []string{raise, g.load("$b", own), look}
	case 3:
		return []string{raise, g.store(own, g.constant()), look}
	case 4:
		return []string{raise, look, g.load("$b", g.place())}
	case 5:
		if g.has(Locked) && g.rmm {
			return []string{raise, "locked { " + sequence(look, g.load("$b", g.fixed())) + " }"}
		}
	}
	return []string{raise, look}
}

// repair puts a fence, or something that acts as one, after most of the lines that store.
func (g *generator) repair() {
	for _, p := range g.groups {
		for i, line := range slices.Backward(p.body) {
			if stores := strings.Contains(line, g.spell("] = ", "write:")); !stores || g.oneIn(6) {
				continue
			}
			if g.has(Fences) {
				p.body = slices.Insert(p.body, i+1, "fence")
			} else if g.has(Locked) {
				p.body = slices.Insert(p.body, i+1, g.say("atomic { $c = A }", "locked { read: $c := A; write: A := $c }", g.fixed()))
			}
		}
	}
}

// claim is what a property adds to the text.
type claim struct {
	property string              // a whole line, or the tuples of a forbidden section
	checks   map[*group][]string // statements after the label "seen"
	counter  bool                // they use the cell "hits"
}

func (g *generator) render(c claim) Source {
	var lines []string
	add := func(more ...string) { lines = append(lines, more...) }
	if g.rmm {
		add("forbidden "+c.property, "data")
		for i, init := range g.cells {
			add(fmt.Sprintf("  m%d = %s : %s", i, init, g.domain))
		}
	} else {
		add(fmt.Sprintf("shared m[%d]: %s = [%s]", len(g.cells), g.domain, strings.Join(g.cells, ", ")))
	}
	if c.counter {
		add("shared hits: int")
	}
	for _, p := range g.groups {
		add(g.heading(p)...)
		add(p.open)
		for _, statement := range slices.Concat(p.body, []string{"seen: " + g.skip()}, c.checks[p], p.tail) {
			add("  " + statement + g.spell("", ";"))
		}
		add(p.close, g.spell("}", ""))
	}
	add(g.spell(c.property, ""))
	text := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n") + "\n"
	return Source{g.name, strings.ReplaceAll(text, "$", g.spell("", "$"))}
}

func (g *generator) heading(p *group) []string {
	scratch, count := "0", strconv.Itoa(p.count)
	if p.anyLocal {
		scratch = g.spell("any", "*")
	}
	if g.rmm {
		return []string{"process(" + count + ")", g.say("", "registers $a = 0 : A $b = 0 : A $c = B : A", g.domain, scratch), "text"}
	}
	locals := g.say("  var $a, $b: A; var $c: A = B", "", g.domain, scratch)
	switch {
	case p.indexed:
		return []string{fmt.Sprintf("process %s[i in 0..%d] {", p.name, p.count-1), "  var $me = i", locals}
	case g.numbered(p):
		return []string{"process " + p.name + "[" + count + "] {", locals}
	}
	return []string{"process " + p.name + " {", locals}
}

// numbered reports whether the copies of p take an index in a property.
func (g *generator) numbered(p *group) bool { return p.count > 1 || g.opts.Anonymous }
