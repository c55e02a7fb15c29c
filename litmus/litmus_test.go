package litmus_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/litmus"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func build(t testing.TB, name, text string) *program.Program {
	t.Helper()
	p, err := compile.Text(name, text, compile.Options{FinalStates: true})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return p
}

// run returns the result and its state lines, as the command prints them.
func run(t testing.TB, p *program.Program, opts litmus.Options) (litmus.Result, []string) {
	t.Helper()
	result, err := litmus.Run(t.Context(), p, opts)
	if err != nil || result.Observation == litmus.Unknown {
		t.Fatalf("%s: error %v, reason %q", p.Question.Name, err, result.Reason)
	}
	lines := strings.Split(report.FinalStates("", p.Question, opts.Model, result).Text(report.Style{}), "\n")
	return result, lines[2 : 2+len(result.States)]
}

// checkVerdict requires that the engine finds a bad outcome exactly if the list of states holds one.
func checkVerdict(t *testing.T, p *program.Program, result litmus.Result, engine verify.Engine) {
	t.Helper()
	want := verify.Unsafe
	if result.Holds != (p.Question.Mode == ast.Exists) {
		want = verify.Safe
	}
	if got, err := verify.Verify(t.Context(), p, verify.Options{Engine: engine, Jobs: 1}); err != nil || got.Verdict != want {
		t.Errorf("%s: the %v engine says %v (%v), want %v", p.Source.Name, engine, got.Verdict, err, want)
	}
}

// cases returns the tests of testdata/states.txt, each with what follows its "= ": the observation
// and the states.
func cases(t testing.TB) map[string]string {
	all := map[string]string{}
	for c := range strings.SplitSeq(strings.TrimSpace(readFile(t, "testdata/states.txt")), "\n\n") {
		text, want, _ := strings.Cut(c, "\n= ")
		all[text] = want
	}
	return all
}

func TestStates(t *testing.T) {
	for text, want := range cases(t) {
		p := build(t, "case.litmus", text)
		result, lines := run(t, p, litmus.Options{})
		if got := strings.Join(slices.Insert(lines, 0, result.Observation.String()), "\n"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", p.Question.Name, got, want)
		}
		checkVerdict(t, p, result, verify.Dual)
	}
}

func TestConditionIsSpeltAsByHerd(t *testing.T) {
	for _, want := range []string{
		`[x]=0 => [x]=1 => [x]=2`,
		`not ([x]=0 => [x]=1)`,
		`([x]=0 => [x]=1) \/ [x]=2 /\ ([x]=3 => [x]=4)`,
		`([x]=0 \/ [x]=1) => ([x]=2 /\ [x]=3)`,
	} {
		if got := build(t, "a.litmus", "X86 a {} P0; NOP; exists "+want).Question.Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExamples(t *testing.T) {
	for name, want := range map[string]litmus.Observation{
		"sb": litmus.Sometimes, "publish": litmus.Always, "spinlock": litmus.Always, "heartbeat": litmus.Never,
	} {
		path := "../examples/litmus/" + name + ".litmus"
		p := build(t, path, readFile(t, path))
		result, _ := run(t, p, litmus.Options{})
		if result.Observation != want {
			t.Errorf("%s: got %v, want %v", name, result.Observation, want)
		}
		checkVerdict(t, p, result, verify.Dual)
		checkVerdict(t, p, result, verify.Single)
	}
}

func TestEncodings(t *testing.T) {
	plain := readFile(t, "../examples/litmus/publish.litmus")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	_, want := run(t, build(t, "a.litmus", plain), litmus.Options{})
	for name, text := range map[string]string{
		"crlf.litmus":     strings.ReplaceAll(plain, "\n", "\r\n"),
		"cr.litmus":       strings.ReplaceAll(plain, "\n", "\r"),
		"tabs.LITMUS":     strings.ReplaceAll(plain, " ", "\t"),
		"bom.litmus":      "\ufeff" + plain,
		"utf16.litmus":    string(wide),
		"comments.litmus": "(* { *)" + strings.ReplaceAll(plain, "\n", " (* \x00\xff | ; { \" é *)\n"),
	} {
		if _, got := run(t, build(t, name, text), litmus.Options{}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestStrayAddress(t *testing.T) {
	p := build(t, "a.litmus", "X86_64 a\n{ p=x }\nP0 | P1;\nmovq $0,(p) | movq (p),%rax;\n | movl (%rax),%ebx;\n")
	_, err := litmus.Run(t.Context(), p, litmus.Options{})
	if e, ok := errors.AsType[*ast.Error](err); !ok || p.Source.Line(e.Pos) != 5 || !strings.Contains(e.Message, "no location") {
		t.Errorf("got %v, want an error on line 5", err)
	}
}

func TestUnknown(t *testing.T) {
	counter := build(t, "a.litmus", "X86_64 a {} P0 | P1; L: incq %rax | movl $1,(x); cmpl $0,(x) | ; je L | ; exists 0:rax=0")
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("enough"))
	for _, c := range []struct {
		ctx    context.Context
		prog   *program.Program
		opts   litmus.Options
		reason string
	}{
		{cancelled, counter, litmus.Options{}, "enough"},
		{t.Context(), counter, litmus.Options{MaxMemory: meter.Held() + 16<<20}, "memory"},
		{t.Context(), build(t, "b.litmus", readFile(t, "../examples/litmus/heartbeat.litmus")), litmus.Options{Model: program.PSO}, "PSO"},
	} {
		result, err := litmus.Run(c.ctx, c.prog, c.opts)
		if err != nil || result.Observation != litmus.Unknown || result.States != nil || !strings.Contains(result.Reason, c.reason) {
			t.Errorf("got %+v and %v, want unknown because of %q", result, err, c.reason)
		}
	}
}

// referenceStates returns the final states that the reference search finds, and whether those are all.
func referenceStates(p *program.Program, model program.Model) (map[string]bool, bool) {
	states := map[string]bool{}
	complete := reference.Reachable(p, reference.Options{Model: model, BufferBound: 4, MaxStates: 5000}, func(env *program.Env, ended bool) {
		if !ended {
			return
		}
		values := []program.Value{}
		for _, shown := range p.Question.Shown {
			v, _ := env.Eval(shown.Values[0])
			values = append(values, v)
		}
		states[fmt.Sprint(values)] = true
	})
	return states, complete
}

func TestRandomPrograms(t *testing.T) {
	relaxed := 0
	for seed := range uint64(240) {
		model := [...]program.Model{program.TSO, program.TSO, program.PSO}[seed%3]
		source := randprog.Generate(seed, randprog.Options{
			Model: model, Features: randprog.AllFeatures &^ (randprog.Faults | randprog.Wide), Properties: randprog.Final,
		})
		p := build(t, source.Name, source.Text)
		// Showing only a part lets cells die and processes be swapped.
		if seed%2 == 0 {
			p.Question.Shown, p.Question.Condition = p.Question.Shown[:len(p.Question.Shown)/2], &program.Expr{}
		}
		want, complete := referenceStates(p, model)
		underSC, _ := referenceStates(p, program.SC)
		if !complete || reference.Explore(&program.Program{Cells: p.Cells, Processes: p.Processes}, reference.Options{Model: model}).Verdict != reference.Safe {
			continue
		}
		result, _ := run(t, p, litmus.Options{Model: model, CompareSC: true})
		got := map[string]bool{}
		for _, state := range result.States {
			key := fmt.Sprint(state.Values)
			if got[key] = true; state.Relaxed == underSC[key] {
				t.Errorf("state %s is marked wrongly in\n%s", key, source.Text)
			}
			if state.Relaxed {
				relaxed++
			}
		}
		if !maps.Equal(got, want) || len(got) != len(result.States) {
			t.Fatalf("under %v got %v, want %v in\n%s", model, got, want, source.Text)
		}
	}
	if relaxed < 40 {
		t.Errorf("only %d states tell the models from SC", relaxed)
	}
}

func FuzzRun(f *testing.F) {
	for text := range cases(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := compile.Text("fuzz.litmus", text, compile.Options{FinalStates: true})
		if err != nil {
			return
		}
		// Counting work keeps the test independent of the clock.
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		turns := 0
		result, err := litmus.Run(meter.Attach(ctx, &meter.Gauge{Turn: func() {
			if turns++; turns > 20 {
				cancel()
			}
		}}), p, litmus.Options{MaxMemory: meter.Held() + 64<<20})
		if _, placed := errors.AsType[*ast.Error](err); err != nil && !placed {
			t.Fatal(err)
		}
		if report.FinalStates("", p.Question, program.TSO, result).Text(report.Style{}) == "" {
			t.Fatal("no report")
		}
	})
}
