// Package randprog writes small random programs, as .tso or .rmm text, for tests.
//
// Few uniformly random programs can tell a weak model from SC. So a program here starts as a cycle
// of stores and loads and is then disturbed with other statements. Its property forbids an outcome
// that only the weak model reaches, or a near miss of one, which the reference search finds.
package randprog

import (
	"fmt"
	"math/rand/v2"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

// Features is a set of language features.
type Features uint16

const (
	// Loops allows cycles, with unfenced stores in them too. Without it every run is finite.
	Loops Features = 1 << iota
	// Fences allows full fences.
	Fences
	// StoreFences allows store-store fences.
	StoreFences
	// Locked allows locked instructions and blocks, read-only ones too.
	Locked
	// Branches allows if, either, forward jumps and counted repetition.
	Branches
	// Blocking allows assume and, in .rmm, reads and cas that wait for a value. With Loops it allows await.
	Blocking
	// Pointers allows computed indices.
	Pointers
	// AnyValues allows arbitrary values in cells and locals.
	AnyValues
	// Faults allows statements that may leave a range or, in .tso, divide by zero or fail an assertion.
	Faults
	// Wide allows huge and unbounded domains. Only a few of their values occur.
	Wide
	// Copies allows processes that share a declaration: identical, or told apart by an index.
	Copies

	AllFeatures = Copies<<1 - 1
)

// Properties is a set of ways to state what is forbidden. All of them become tuples in .rmm.
type Properties uint8

const (
	// Labels is a never property that asks only for processes to be at labels.
	Labels Properties = 1 << iota
	// Locals is a never property over labels and locals.
	Locals
	// Counts is a never property that compares counts, in any direction, and may negate labels.
	Counts
	// Final is a final property over locals and memory.
	Final
	// Violations is an assertion, range, index or division that fails.
	Violations

	AllProperties = Violations<<1 - 1
)

// Options says what to generate. The zero value gives straight-line .tso programs of loads and stores.
type Options struct {
	Format parser.Format
	// Model is the model that the properties try to tell from SC.
	Model program.Model
	// Processes is the number of processes; 0 means two or three.
	Processes int
	// Features are the allowed ones. Each program uses a random part of them.
	Features Features
	// Properties are the allowed kinds; 0 means all.
	Properties Properties
	// Anonymous makes every declaration a template for identical copies, and the property a matter
	// of at least so many copies being at labels. The program then makes sense for any number of them.
	Anonymous bool
}

// Source is a generated program.
type Source struct {
	Name string // holds the seed, and has the extension of the format
	Text string // one statement of a process on each line, so that dropping lines shrinks it
}

// Compile builds the program. It panics if the generator has written an invalid one.
func (s Source) Compile() *program.Program {
	p, err := compile.Text(s.Name, s.Text, compile.Options{AllowNoProperty: true})
	if err != nil {
		panic(fmt.Sprintf("randprog: %v\n%s", err, s.Text))
	}
	return p
}

// Generate returns the program with the given seed. It depends on nothing but its arguments.
func Generate(seed uint64, opts Options) Source {
	const attempts = 3 // to find processes that the model affects
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(opts.Format))), opts: opts, rmm: opts.Format == parser.RMM}
	g.name = fmt.Sprintf(g.spell("seed%d.tso", "seed%d.rmm"), seed)
	g.chooseProperty()
	for attempt := 1; ; attempt++ {
		g.draft()
		if found := g.survey(); len(found.weak) > 0 || attempt == attempts {
			return g.render(g.forbid(g.aim(found)))
		}
	}
}

type generator struct {
	*rand.Rand
	opts     Options
	rmm      bool
	name     string
	property Properties // exactly one

	features Features
	cells    []string // their initial values
	top      int      // the values in use are 0..top
	domain   string
	groups   []*group
	labels   int // made so far
}

func (g *generator) has(feature Features) bool { return g.features&feature != 0 }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

// spell chooses between the two formats. Locals are written with a $ in both, until render.
func (g *generator) spell(tso, rmm string) string {
	if g.rmm {
		return rmm
	}
	return tso
}

// say spells a phrase, in which the capitals A, B, ... stand for the parts.
func (g *generator) say(tso, rmm string, parts ...string) string {
	text := []byte{}
	for _, c := range []byte(g.spell(tso, rmm)) {
		if i := int(c) - 'A'; 0 <= i && i < len(parts) {
			text = append(text, parts[i]...)
		} else {
			text = append(text, c)
		}
	}
	return string(text)
}
