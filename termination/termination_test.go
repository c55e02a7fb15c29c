package termination

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination/causal"
)

func build(t *testing.T, name, text string, defines map[string]string) *program.Program {
	t.Helper()
	p, err := compile.Text(name, text, compile.Options{Defines: defines, AllowNoProperty: true})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// check tests an expectation such as "diverges with --fair --model sc -D N=3".
func check(t *testing.T, name, text, expectation string) Result {
	t.Helper()
	words, defines := strings.Fields(expectation), map[string]string{}
	var opts Options
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok {
			defines[name] = value
		}
		if model, ok := map[string]program.Model{"sc": program.SC, "pso": program.PSO}[word]; ok {
			opts.Model = model
		}
		opts.Fair = opts.Fair || word == "--fair"
	}
	result, err := Check(t.Context(), build(t, name, text, defines), opts)
	if err != nil || result.Verdict.String() != words[0] {
		t.Errorf("%s: got %v %s (error %v), want %s", name, result.Verdict, result.Reason, err, expectation)
	}
	if result.Verdict == Unknown && !opts.Fair && len(result.Argument.Open) == 0 {
		t.Errorf("%s: no loop is named", name)
	}
	return result
}

// checkStated tests the expectations in the comments of a model.
func checkStated(t *testing.T, name, text string) {
	stated := regexp.MustCompile(`expect: ([^*\n]*)`).FindAllStringSubmatch(text, -1)
	if len(stated) == 0 {
		t.Errorf("%s states no expectation", name)
	}
	for _, match := range stated {
		t.Run(filepath.Base(name)+" "+match[1], func(t *testing.T) { check(t, name, text, match[1]) })
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestExamples(t *testing.T) {
	paths, _ := filepath.Glob("../examples/termination/*")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		checkStated(t, path, read(t, path))
	}
}

func TestCases(t *testing.T) {
	for _, archive := range []string{"proofs", "traps", "waiting"} {
		for _, file := range txtar.Parse([]byte(read(t, "testdata/"+archive+".txtar"))).Files {
			checkStated(t, file.Name, string(file.Data))
		}
	}
}

func TestLostWakeUp(t *testing.T) {
	const path = "../examples/lost_wakeup.tso"
	text := read(t, path)
	check(t, path, text, "terminates with --fair")
	check(t, path, text, "terminates with --fair --model sc -D FENCE=false")
	lasso := check(t, path, text, "diverges with --fair -D FENCE=false").Lasso
	if lasso == nil || len(lasso.Rounds[0]) == 0 || len(lasso.Rounds[1]) > 0 || len(lasso.Overtakes) == 0 || !lasso.Overtakes[0].Stale {
		t.Errorf("want a stale read and then only the consumer spinning, got %+v", lasso)
	}
}

// The .rmm example has three queues. This is the same model with a hundred.
func TestHundredQueuesInRMM(t *testing.T) {
	const n = 100
	var data, additions, consumers []string
	for j := range n {
		data = append(data, fmt.Sprintf("q%d = 0 : Z", j))
		additions, consumers = append(additions, fmt.Sprintf("add(q%d)", j)), append(consumers, fmt.Sprintf("consumer(q%d)", j))
	}
	macros, _, _ := strings.Cut(read(t, "../examples/termination/producer_consumer.rmm"), "forbidden")
	for step, expectation := range []string{"diverges", "terminates"} {
		text := fmt.Sprintf(`%s forbidden %s data %s
			process(%d) registers $budget = * : Z  $n = 0 : Z
			text while $budget > 0 do { either { %s }; $budget := $budget - %d }
			%s`, macros, strings.Repeat("* ", 2*n), strings.Join(data, " "), n, strings.Join(additions, " or "), step, strings.Join(consumers, " "))
		check(t, "queues.rmm", text, expectation)
	}
}

// The argument alone would labour over each pair of paths in each process.
func TestGlanceCutsTheArgumentShort(t *testing.T) {
	const text = `shared x[30]: bool
		process P[i in 0..29] { loop { var seen = exists j in 0..29: x[j]; xchg(x[i], !seen) } }`
	if result := check(t, "p.tso", text, "diverges"); len(result.Argument.Open) > 0 || result.Lasso == nil {
		t.Errorf("the argument ran to its end: %+v", result.Argument)
	}
}

// Only litmus tests have these operators. Each gives 4 here, so the loop never ends.
func TestMachineArithmeticIsNoTruthValue(t *testing.T) {
	for op, operands := range map[program.Operator][2]int{
		program.WrapAdd: {3, 1}, program.WrapSub: {5, 1}, program.ShiftLeft: {2, 1}, program.ShiftRight: {8, 1}, program.SignExtend: {4, 8},
	} {
		p := build(t, "p.tso", fmt.Sprintf("process P { loop { var x = %d; assume x + %d == 4 } }", operands[0], operands[1]), nil)
		for _, node := range p.Processes[0].Code.Nodes {
			for _, edge := range node.Edges {
				edge.Expr.Walk(func(e *program.Expr) {
					if e.Op == program.Add {
						e.Op = op
					}
				})
			}
		}
		if argument, err := causal.Prove(t.Context(), p); err != nil || len(argument.Open) != 1 {
			t.Errorf("operator %d: got %+v (error %v), want one open loop", op, argument, err)
		}
	}
}

func TestNotes(t *testing.T) {
	for _, c := range []struct{ text, expectation, note string }{
		{"shared x: bool; process P[i in 0..1] { if x || i == 1 { a: skip; b: } }; progress P@a -> b", "terminates --fair", "P[0] never reaches a"},
		{"shared x: 0..1; process P[2] { fetch_add(x, 1) }", "diverges --fair", "2 is outside the range 0..1 of x"},
	} {
		if notes := check(t, "p.tso", c.text, c.expectation).Notes; len(notes) != 1 || !strings.Contains(notes[0].Message, c.note) {
			t.Errorf("got %v, want the note %q", notes, c.note)
		}
	}
}

func TestLimitsGiveUnknown(t *testing.T) {
	stopped, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("stopped")
	cancel(cause)
	for _, c := range []struct {
		ctx  context.Context
		file string
		opts Options
		want error
	}{
		{stopped, "phases.tso", Options{}, cause},
		{stopped, "ticket_lock.tso", Options{Fair: true}, cause},
		{t.Context(), "ticket_lock.tso", Options{Fair: true, MaxMemory: 1 << 20}, meter.ErrMemory},
	} {
		p := build(t, c.file, read(t, "../examples/termination/"+c.file), map[string]string{"N": "30"})
		if result, err := Check(c.ctx, p, c.opts); err != nil || result.Verdict != Unknown || result.Reason != c.want.Error() {
			t.Errorf("%s: got %v %q (error %v), want unknown %q", c.file, result.Verdict, result.Reason, err, c.want)
		}
	}
}
