package randprog

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/program"
)

// This file writes a second family of programs. Their processes keep no values. They store constants
// and wait for sets of values, so the sets that one cell is awaited with overlap, nest or exclude each
// other. Many cells start with an arbitrary value, and a property may leave processes out.

// Question is a program with one property, and the answer of the reference search.
type Question struct {
	Source
	Unsafe bool
}

// Questions returns one .tso program under several properties: some that the fewest configurations
// break, and some that none does.
func Questions(seed uint64, model program.Model) []Question {
	const candidates, unsafe, safe = 32, 4, 3
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), name: fmt.Sprintf("protocol%d.tso", seed)}
	w := &protocol{generator: g}
	text := w.write()
	properties := make([]string, candidates)
	for i := range properties {
		properties[i] = w.question() + "\n"
	}
	slices.Sort(properties)
	properties = slices.Compact(properties)
	g.Shuffle(len(properties), func(i, j int) { properties[i], properties[j] = properties[j], properties[i] })

	breaking, complete := countBreaking(Source{g.name, text + strings.Join(properties, "")}.Compile(), model)
	order := make([]int, len(properties))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(breaking[a], breaking[b]) })
	var questions []Question
	room := map[bool]int{true: unsafe, false: safe}
	for _, i := range order {
		if broken := breaking[i] > 0; room[broken] > 0 && (broken || complete) {
			room[broken]--
			questions = append(questions, Question{Source{g.name, text + properties[i]}, broken})
		}
	}
	return questions
}

// countBreaking counts, for each property, the configurations that break it. It reports whether it has
// seen them all.
func countBreaking(p *program.Program, model program.Model) (breaking []int, complete bool) {
	breaking = make([]int, len(p.Properties))
	return breaking, reference.Reachable(p, reference.Options{Model: model, BufferBound: 4, MaxStates: 3000}, func(env *program.Env, ended bool) {
		for i, property := range p.Properties {
			if property.Kind == program.Final && !ended {
				continue
			}
			if bad, _ := env.Eval(property.Bad); bad != 0 {
				breaking[i]++
			}
		}
	})
}

// protocol is a program of this family.
type protocol struct {
	*generator
	names   []string // of the cells
	common  string   // a value that several processes store
	parties []party
	// These are the cells that the party being written stores to, and those that it waits for.
	stored, awaited []string
}

// party is a process declaration, with the labels l1 to l<labels>.
type party struct {
	name           string
	copies, labels int
}

func (w *protocol) write() string {
	var text strings.Builder
	w.top = pick(w.generator, 2, 2, 3)
	processes, cells := pick(w.generator, 2, 3, 3), pick(w.generator, 1, 2, 2, 3)
	// With owners, each process has a cell to store to. Otherwise the first cell may be an input.
	owners := w.oneIn(2)
	if owners {
		processes, cells, w.top = 3, 3, 2
	}
	w.common = w.constant()
	input := !owners && cells > 1 && w.oneIn(2)
	for i := range cells {
		init := pick(w.generator, "0", w.constant(), w.constant(), w.constant(), "any")
		if input && i == 0 {
			init = "any"
		}
		w.names = append(w.names, string(rune('x'+i)))
		fmt.Fprintf(&text, "shared %s: 0..%d = %s\n", w.names[i], w.top, init)
		if i == 0 && w.oneIn(10) {
			text.WriteString("shared gap[63]: bool\n") // the first two cells then share a bit in a folded set
		}
	}
	if w.stored, w.awaited = w.names, w.names; input {
		w.stored = w.names[1:]
	}
	for left := processes; left > 0; {
		p := party{name: "P" + strconv.Itoa(len(w.parties)), copies: 1}
		if own := len(w.parties); owners {
			w.stored, w.awaited = w.names[own:own+1], slices.Concat(w.names[:own], w.names[own+1:])
		} else if left > 1 && w.oneIn(4) {
			p.copies = 2
		}
		fmt.Fprintf(&text, "process %s[%d] {\n", p.name, p.copies)
		for _, phase := range w.phases(owners, 5-processes) {
			p.labels++
			fmt.Fprintf(&text, "  %s\n  l%d:\n", phase, p.labels)
		}
		if w.oneIn(10) {
			text.WriteString("  fence; goto l1\n")
		}
		text.WriteString("}\n")
		w.parties, left = append(w.parties, p), left-p.copies
	}
	return text.String()
}

// phases returns the code of the next party, cut at its labels. Of three owners, the first waits for
// the cells of the others, the second runs through all values, and the third stores only one.
func (w *protocol) phases(owners bool, most int) (phases []string) {
	switch {
	case !owners || w.oneIn(8):
	case len(w.parties) == 0:
		phases = append(phases, w.staleWaits(w.awaited[0], w.awaited[1]))
	case len(w.parties) == 1:
		for _, v := range w.Perm(w.top + 1) {
			phases = append(phases, w.store(w.stored[0], strconv.Itoa(v)))
		}
	default:
		phases = append(phases, w.store(w.stored[0], w.common))
	}
	for len(phases) == 0 || len(phases) < most && w.oneIn(3) {
		phases = append(phases, w.phase())
	}
	return phases
}

// phase is the code between two labels.
func (w *protocol) phase() string {
	switch w.IntN(8) {
	case 0, 1:
		return w.either(w.step(), w.step())
	case 2:
		return w.step()
	case 3:
		return sequence(w.step(), w.step())
	case 4:
		return sequence(w.put(), w.step())
	case 5:
		return w.put()
	}
	return w.staleWaits(pick(w.generator, w.awaited...), pick(w.generator, w.awaited...))
}

// staleWaits follow a store, so old values may serve them. Two for one cell enclose one for another.
func (w *protocol) staleWaits(outer, inner string) string {
	values := w.Perm(w.top + 1)
	first, last := outer+" == "+strconv.Itoa(values[0]), outer+" != "+strconv.Itoa(values[1])
	if w.oneIn(4) {
		first, last = w.among(outer), w.among(outer)
	}
	start, middle := sequence(w.put(), w.assume(first)), w.among(inner)
	if !w.oneIn(3) {
		// A second way to the middle wait, which is mostly in vain, keeps a guess from ignoring it.
		start, middle = w.either(w.store(inner, w.common), start), inner+" != "+w.common
	}
	return sequence(start, w.assume(middle), w.assume(last))
}

func (w *protocol) step() string {
	switch w.IntN(16) {
	case 0:
		return pick(w.generator, "fence", "sfence")
	case 1:
		return "snapshot { " + sequence(w.assume(w.test()), w.assume(w.test())) + " }"
	case 2:
		return "atomic { " + sequence(w.assume(w.test()), w.put()) + " }"
	case 3, 4, 5, 6, 7, 8:
		return w.put()
	}
	return w.assume(w.test())
}

func (w *protocol) put() string  { return w.store(pick(w.generator, w.stored...), w.constant()) }
func (w *protocol) test() string { return w.among(pick(w.generator, w.awaited...)) }

// among holds for some of the values of a cell, but not for all.
func (w *protocol) among(cell string) string {
	return cell + pick(w.generator, " == "+w.constant(), " != "+w.constant(), " != "+w.constant(), " >= "+w.nonzero(), " < "+w.nonzero())
}

// question returns a property. It puts some processes at labels, or away from them.
func (w *protocol) question() string {
	if w.oneIn(8) {
		return "final " + w.among(pick(w.generator, w.names...)) + " || " + w.among(pick(w.generator, w.names...))
	}
	var terms []string
	for len(terms) == 0 {
		for _, p := range w.parties {
			at := "@l" + strconv.Itoa(1+w.IntN(p.labels))
			switch w.IntN(8) {
			case 0, 1, 2:
			case 3:
				terms = append(terms, fmt.Sprintf("count(%s%s) == %d", p.name, at, w.IntN(p.copies+1)))
			case 4:
				terms = append(terms, p.name+"[0]"+at)
			default:
				terms = append(terms, fmt.Sprintf("count(%s%s) > %d", p.name, at, w.IntN(p.copies)))
			}
		}
	}
	return "never " + strings.Join(terms, " && ")
}
