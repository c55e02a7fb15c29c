package randprog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (g *generator) chooseProperty() {
	if g.property = Labels; g.rmm || g.opts.Anonymous {
		return
	}
	allowed := cmp.Or(g.opts.Properties&AllProperties, AllProperties)
	for g.property = 0; g.property&allowed == 0; {
		g.property = pick(g, Labels, Locals, Counts, Final, Violations)
	}
}

// view is what some copies of a group hold in a and b.
type view struct {
	group  *group
	digits outcome
	copies []int
}

func (g *generator) views(o outcome) (views []view) {
	for _, p := range g.groups {
		for i := range p.count {
			digits := o[2*(p.first+i):][:2]
			at := slices.IndexFunc(views, func(v view) bool { return v.group == p && v.digits == digits })
			if at < 0 {
				at, views = len(views), append(views, view{group: p, digits: digits})
			}
			views[at].copies = append(views[at].copies, i)
		}
	}
	return views
}

func (v view) label() string { return "saw" + string(v.digits) }

// holds compares the locals, which are written with the given prefix.
func (g *generator) holds(v view, prefix string) string {
	return g.say("Aa == B && Ab == C", "Aa = B && Ab = C", prefix, string(v.digits[:1]), string(v.digits[1:]))
}

// forbid states that o must not happen.
func (g *generator) forbid(o outcome) claim {
	views := g.views(o)
	c := claim{checks: map[*group][]string{}}
	var terms []string
	symmetric := g.opts.Anonymous || g.property == Counts || g.oneIn(2)
	for _, v := range views {
		terms = append(terms, g.terms(v, symmetric)...)
		if g.property == Labels {
			c.checks[v.group] = append(c.checks[v.group], g.when(g.holds(v, "$"), v.label()+": "+g.skip()))
		}
	}
	switch {
	case g.rmm:
		c.property = g.tuples(views, symmetric)
	case g.property == Violations:
		return g.violation(views, len(o)/2)
	case g.property == Final:
		for cell, digit := range o[len(o)-len(g.cells):] {
			if !g.oneIn(3) {
				terms = append(terms, fmt.Sprintf("m[%d] == %c", cell, digit))
			}
		}
		c.property = "final !(" + strings.Join(terms, " && ") + ")"
	default:
		c.property = "never " + strings.Join(terms, " && ")
	}
	return c
}

// terms says that the copies of v, or if symmetric any so many copies, have its values.
func (g *generator) terms(v view, symmetric bool) (terms []string) {
	term := func(process string) string {
		switch g.property {
		case Labels:
			return process + "@" + v.label()
		case Final:
			return g.holds(v, process+".")
		case Counts:
			if g.oneIn(4) {
				// This holds away from the label, so a step towards it can make a bad state good.
				return "!" + process + "@seen && " + g.holds(v, process+".")
			}
		}
		return process + "@seen && " + g.holds(v, process+".")
	}
	name, n := v.group.name, len(v.copies)
	switch {
	case !g.numbered(v.group):
		return []string{term(name)}
	case !symmetric:
		for _, i := range v.copies {
			terms = append(terms, term(name+"["+strconv.Itoa(i)+"]"))
		}
		return terms
	case g.property != Counts:
		return []string{fmt.Sprintf("count(%s) > %d", term(name), n-1)}
	}
	return []string{pick(g,
		fmt.Sprintf("count(%s) == %d", term(name), n),
		fmt.Sprintf("count(%s) >= %d", term(name), n),
		fmt.Sprintf("!(count(%s) < %d)", term(name), n),
		fmt.Sprintf("count(!(%s)) < %d", term(name), v.group.count-n+1))}
}

// tuples lists the labels of the views, if symmetric in every order of the copies.
func (g *generator) tuples(views []view, symmetric bool) string {
	var tuple []string
	for _, v := range views {
		if len(tuple) == v.group.first {
			tuple = append(tuple, make([]string, v.group.count)...)
		}
		for _, i := range v.copies {
			tuple[v.group.first+i] = v.label()
		}
	}
	if len(tuple) > 2 && !g.opts.Anonymous && g.oneIn(4) {
		tuple[g.IntN(len(tuple))] = "*"
	}
	all := []string{strings.Join(tuple, " ")}
	for i := 0; symmetric && !g.opts.Anonymous && i < len(all); i++ {
		for _, p := range g.groups {
			for j := p.first + 1; j < p.first+p.count; j++ {
				swapped := strings.Fields(all[i])
				swapped[p.first], swapped[j] = swapped[j], swapped[p.first]
				if text := strings.Join(swapped, " "); !slices.Contains(all, text) {
					all = append(all, text)
				}
			}
		}
	}
	return strings.Join(all, "; ")
}

// violation lets each process that has the values of a view sign once. The last to sign fails.
func (g *generator) violation(views []view, processes int) claim {
	c := claim{checks: map[*group][]string{}, counter: true}
	fail := g.say(pick(g,
		"assert fetch_add(hits, 1) < A",
		"var rank: 0..A = fetch_add(hits, 1) + 1",
		"$c = m[fetch_add(hits, 1) / A * 9]",
		"$c = 0 / (A - fetch_add(hits, 1))",
		"atomic { assert hits < A; hits++ }"), "", strconv.Itoa(max(1, processes-1)))
	for _, v := range views {
		c.checks[v.group] = append(c.checks[v.group], g.when(g.holds(v, "$"), sequence(fail, "return")))
	}
	return c
}
