package convert_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

var models = []program.Model{program.SC, program.TSO, program.PSO}

// tally compares the verdicts of the reference search, and counts them.
type tally map[reference.Verdict]int

func (n tally) compare(t *testing.T, text string, before, after *program.Program, model program.Model) {
	t.Helper()
	opts := reference.Options{Model: model, BufferBound: 3, MaxStates: 2000}
	want, got := reference.Explore(before, opts).Verdict, reference.Explore(after, opts).Verdict
	if want == reference.Unknown || got == reference.Unknown {
		return
	}
	if n[want]++; got != want {
		t.Fatalf("under %v with %d processes, got %v, want %v:\n%s\n%s", model, len(before.Processes), got, want, text, after.Source.Text)
	}
}

func (n tally) demand(t *testing.T, least int) {
	if t.Log(n); n[reference.Safe] < least || n[reference.Unsafe] < least {
		t.Errorf("only %d safe and %d unsafe verdicts were compared", n[reference.Safe], n[reference.Unsafe])
	}
}

// TestWeakPrograms uses programs whose verdicts hinge on the memory model.
func TestWeakPrograms(t *testing.T) {
	compared := tally{}
	for seed := range uint64(80) {
		source := randprog.Generate(seed, randprog.Options{Format: parser.RMM, Model: models[1+seed%2], Features: randprog.AllFeatures})
		before, after := bothForms(t, source.Text)
		for _, model := range models {
			compared.compare(t, source.Text, before, after, model)
		}
	}
	compared.demand(t, 40)
}

// TestAwkwardPrograms uses programs that dwell on where the two languages differ.
func TestAwkwardPrograms(t *testing.T) {
	compared := tally{}
	for seed := range uint64(1000) {
		text := (&awkward{Rand: rand.New(rand.NewPCG(seed, 0))}).file()
		if _, err := compile.Text("test.rmm", text, compile.Options{}); err != nil {
			continue
		}
		before, after := bothForms(t, text)
		compared.compare(t, text, before, after, models[seed%3])
		if lifting, err := before.Lift(); err == nil {
			if _, err := after.Lift(); err != nil {
				t.Fatalf("%v in\n%s", err, after.Source.Text)
			}
			lifting.Least[0]++
			compared.compare(t, text, before.Resize(lifting.Least), after.Resize(lifting.Least), program.SC)
		}
	}
	compared.demand(t, 300)
}

// awkward writes .rmm text with narrow and unequal domains, pointers, data, jumps, shared control
// points and names that clash. Some of it does not compile.
type awkward struct {
	*rand.Rand
	hasData   bool
	processes int
	unplaced  []string // labels of the current process
}

var awkwardLabels = []string{"A", "B", "loop"}

func (a *awkward) pick(options ...string) string { return options[a.IntN(len(options))] }

func (a *awkward) declarations(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf(" %s = %s : %s", name, a.pick("0", "0", "1", "*"), a.pick("[0:1]", "[0:2]", "[0:2]", "[-1:1]"))
	}
	return text
}

func (a *awkward) file() string {
	copies := [][]int{{1}, {1, 1}, {2}, {3}, {1, 2}, {2, 0, 1}, {1, 1, 1}}[a.IntN(7)]
	for _, n := range copies {
		a.processes += n
	}
	a.hasData = a.IntN(3) == 0
	text := "forbidden " + a.tuples() + "\ndata" + a.declarations("x", "in", "i")
	for _, n := range copies {
		text += fmt.Sprintf("\nprocess(%d)", n)
		if a.hasData {
			text += " data" + a.declarations("x")
		}
		a.unplaced = awkwardLabels
		text += " registers" + a.declarations("$x", "$0") + " text\n" + a.list(2, 8-2*a.processes, false)
		for _, label := range a.unplaced {
			text += ";\n" + label + ": " + a.pick("nop", a.simple())
		}
	}
	return text
}

// tuples lists most pairs for one label, or a few arbitrary tuples.
func (a *awkward) tuples() string {
	var tuples []string
	if label := a.pick(awkwardLabels...); a.IntN(2) == 0 {
		for p := range a.processes {
			for q := range p {
				if a.IntN(8) > 0 {
					tuples = append(tuples, strings.Repeat("* ", q)+label+strings.Repeat(" *", p-q-1)+" "+label+strings.Repeat(" *", a.processes-p-1))
				}
			}
		}
	}
	for len(tuples) == 0 || a.IntN(5) == 0 {
		tuple := ""
		for range a.processes {
			tuple += a.pick("A ", "B ", "loop ", "loop ", "* ")
		}
		tuples = append(tuples, tuple)
	}
	return strings.Join(tuples, ";\n")
}

func (a *awkward) number() string {
	return a.pick("0", "1", "1", "2", "$x", "$0", "$x + 1", "1 + $0", "$0 - 1", "1 - ($x - $0)", "- -$x")
}

func (a *awkward) condition() string {
	test := func() string { return a.pick("$x", "$0", "1") + a.pick("=", "!=", "<", "<=", ">", ">=") + a.number() }
	return a.pick(test(), test(), "not "+test(), test()+" && "+test(), "not ["+test()+" || "+test()+"] && "+test(), test()+" || "+test(), "true")
}

func (a *awkward) location() string {
	if a.hasData && a.IntN(2) == 0 {
		return "x[" + a.pick("my", fmt.Sprint(a.IntN(max(a.processes-1, 1)))) + "]"
	}
	return a.pick("x", "x", "in", "i", "["+a.number()+"]")
}

func (a *awkward) simple() string {
	register, at := a.pick("$x", "$0"), a.location()
	return a.pick(register+" := "+a.number(), register+" := "+a.number(), "assume: "+a.condition(), "read: "+register+" := "+at,
		"read: "+at+" = "+a.number(), a.pick("", "", "locked ", "slocked ")+"write: "+at+" := "+a.number(), "write: "+at+" := "+a.number(),
		"cas("+at+", "+a.number()+", "+a.number()+")")
}

func (a *awkward) list(depth, most int, locked bool) string {
	items := make([]string, 1+a.IntN(most))
	for i := range items {
		if locked {
			items[i] = a.simple()
		} else {
			items[i] = a.item(depth)
		}
	}
	return strings.Join(items, a.pick(";\n", "; /* one\rtwo */ ", "; // note\n"))
}

func (a *awkward) item(depth int) string {
	if len(a.unplaced) > 0 && a.IntN(4) == 0 {
		label := a.unplaced[0]
		a.unplaced = a.unplaced[1:]
		return label + ": " + a.item(depth)
	}
	switch choice := a.IntN(16); {
	case choice < 2 || choice == 8:
		return a.pick("", "if "+a.condition()+" then ") + "goto " + a.pick(awkwardLabels...)
	case depth == 0 || choice > 7:
		return a.simple()
	case choice == 2:
		return "if " + a.condition() + " then " + a.item(depth-1)
	case choice == 3:
		return "if " + a.condition() + " then " + a.item(depth-1) + " else " + a.item(depth-1)
	case choice == 4:
		return "while " + a.condition() + " do " + a.item(depth-1)
	case choice == 5:
		return "either { " + a.list(depth-1, 2, false) + " or " + a.list(depth-1, 2, false) + " }"
	case choice == 6:
		return "locked { " + a.list(0, 2, true) + a.pick("", " or "+a.list(0, 2, true)) + " }"
	}
	return "{ " + a.list(depth-1, 3, false) + " }"
}
