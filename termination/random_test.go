package termination

import (
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination/causal"
	"github.com/dualtso/dualtso/verify"
)

const programs = 450

// eachRandom passes programs of both generators and formats, under each model in turn.
func eachRandom(progress bool, visit func(source randprog.Source, model program.Model)) {
	for _, seed := range randprog.Seeds(programs) {
		model := []program.Model{program.SC, program.TSO, program.PSO}[seed%3]
		if seed%5 > 0 {
			visit(counting(seed, progress && seed%2 == 0), model)
			continue
		}
		format := []parser.Format{parser.TSO, parser.RMM}[seed%2]
		visit(randprog.Generate(seed, randprog.Options{Format: format, Model: model, Processes: 2, Features: randprog.AllFeatures &^ randprog.Wide}), model)
	}
}

func plainGraph(p *program.Program, model program.Model) *reference.Graph {
	return reference.NewGraph(unchecked(p, true), reference.Options{Model: model, BufferBound: 3, MaxStates: 3000})
}

// The argument does not depend on the model, so a proof must hold under all three.
func TestCausalArgumentIsSound(t *testing.T) {
	var proved, finite, confirmed int
	eachRandom(false, func(source randprog.Source, _ program.Model) {
		p := source.Compile()
		argument, err := causal.Prove(t.Context(), unchecked(p, false))
		if err != nil {
			t.Fatal(err)
		}
		if len(argument.Open) > 0 {
			return
		}
		for _, model := range []program.Model{program.SC, program.TSO, program.PSO} {
			graph := plainGraph(p, model)
			if graph.Cyclic() {
				t.Errorf("%s is proved, but has a cycle under %v:\n%s", source.Name, model, source.Text)
			}
			if graph.Complete && model == program.SC {
				finite++
				confirmed += min(len(argument.Lemmas), 1)
			}
		}
		proved++
	})
	t.Logf("%d proved, %d of them with a complete graph, %d of those by lemmas", proved, finite, confirmed)
	if confirmed < len(randprog.Seeds(programs))/10 {
		t.Errorf("only %d proofs were put to the test", confirmed)
	}
}

func TestVerdictsEqualPlainSearch(t *testing.T) {
	for _, fair := range []bool{false, true} {
		verdicts := map[Verdict]int{}
		eachRandom(fair, func(source randprog.Source, model program.Model) {
			p := source.Compile()
			graph := plainGraph(p, model)
			if !graph.Complete {
				return
			}
			want := Terminates
			if fair && graph.Hangs() || !fair && graph.Cyclic() {
				want = Diverges
			}
			verdicts[want]++
			opts := Options{Model: model, Fair: fair}
			result, err := Check(t.Context(), p, opts)
			if err == nil && result.Verdict == want && !result.Searched {
				// The state graph must agree where the argument has spared it the work.
				result = Result{}
				err = result.search(t.Context(), unchecked(p, fair), opts)
			}
			mayFail := slices.ContainsFunc(result.Notes, func(n verify.Note) bool { return strings.Contains(n.Message, "may fail") })
			if fair && want == Terminates && mayFail {
				want = Unknown
			}
			if err != nil || result.Verdict != want {
				t.Errorf("%s, %+v: got %v %s (error %v), want %v:\n%s", source.Name, opts, result.Verdict, result.Reason, err, want, source.Text)
			}
		})
		t.Logf("fair %v: %v", fair, verdicts)
		if min(verdicts[Terminates], verdicts[Diverges]) < len(randprog.Seeds(programs))/30 {
			t.Errorf("fair %v: the verdicts are lopsided: %v", fair, verdicts)
		}
	}
}
