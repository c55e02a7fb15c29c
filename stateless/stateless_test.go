package stateless

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/verify"
)

// storeBuffering has a step between the store and the load of each process.
func storeBuffering(between string) string {
	return fmt.Sprintf(`shared x, y, z
process A { x = 1; %s; var r = y }
process B { y = 1; %[1]s; var r = x }
final A.r + B.r > 0`, between)
}

func TestModels(t *testing.T) {
	for _, c := range []struct {
		name, text string
		unsafe     string // the models under which it is
	}{
		{"store buffering", storeBuffering("skip"), "tso pso ra"},
		{"fences", storeBuffering("fence"), ""},
		{"additions to one cell", storeBuffering("fetch_add(z, 1)"), ""},
		{"failed cas", storeBuffering("cas(z, 1, 2)"), "ra"},
		{"message passing", "shared x, y\nprocess A { x = 1; y = 1 }\nprocess B { await y == 1; assert x == 1 }", "pso"},
		{"independent reads", `shared x, y
process A { x = 1 }
process B { y = 1 }
process C { var r = x - y }
process D { var r = y - x }
final C.r + D.r < 2`, "ra"},
		{"a block is one step", "shared x, y\nprocess A { atomic { x = 1; y = 1 } }\nprocess B { atomic { assert x == y } }", ""},
		{"violation in a blocked execution", "shared x\nprocess A { await x == 5 }\nprocess B { x = 1 / x }", "sc tso pso ra"},
		{"label in a round without effect", "shared x, y\nprocess A { while x == 0 { if y == 1 { bad: skip } } }\nprocess B { y = 1 }\nnever A@bad", "sc tso pso ra"},
		{"partial sum", "shared n\nprocess P[i in 1..3] { fetch_add(n, i) }\nprocess W { await n == 2; assert false }", "sc tso pso ra"},
		{"one order of additions leaves the range", "shared n: 0..5\nprocess A { fetch_add(n, 1) }\nprocess B { fetch_add(n, -1) }\nfinal n == 0", "sc tso pso ra"},
		{"helping nobody", "shared x\nprocess A { helping cas(x, 0, 1); assert x == 0 }", "sc tso pso ra"},
	} {
		for _, model := range models {
			want := verify.Safe
			if strings.Contains(c.unsafe, model.String()) {
				want = verify.Unsafe
			}
			got := run(t, build(t, c.text), Options{Model: model})
			if got.Verdict != want || (got.Execution != nil) != (want == verify.Unsafe) {
				t.Errorf("%s, %v: %v, want %v", c.name, model, got.Verdict, want)
			}
		}
	}
}

func TestUnknown(t *testing.T) {
	const twoWriters = "shared x\nprocess P[i in 1..2] { x = i; x = i }\nfinal x > 0"
	for _, c := range []struct {
		text   string
		opts   Options
		reason string
	}{
		{"shared x\nprocess A { loop { x = 1 - x } }", Options{}, "--unroll"},
		{"shared x\nprocess A { loop { x += 1 } }", Options{}, "--unroll"},
		{"shared x\nprocess A { var n = 0; while x == 0 { n++ }; assert n >= 0 }", Options{}, "--unroll"},
		{"shared x\nprocess A { loop { x += 1 } }", Options{Unroll: 3}, "unroll bound"},
		{"shared x = 9223372036854775807\nprocess A { fetch_add(x, 1) }", Options{}, "64 bits"},
		{"shared x: int = any\nprocess A { assert x != 1000 }", Options{}, "too many possibilities"},
		{"process A { var n: int = any; assert n != 1000 }", Options{}, "too many possibilities"},
		{twoWriters, Options{Model: SC, Bound: Bound{Preemptions, 1}}, "context bound"},
		{twoWriters, Options{Model: SC, Bound: Bound{Rounds, 2}}, "round bound"},
	} {
		if got := run(t, build(t, c.text), c.opts); got.Verdict != verify.Unknown || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%v (%s), want unknown (%s)\n%s", got.Verdict, got.Reason, c.reason, c.text)
		}
	}
}

func TestBoundsThatCutNothing(t *testing.T) {
	p := build(t, "shared x, go\nprocess A { await go == 1; for i in 1..3 { x += 1 } }\nprocess B { go = 1; await x == 3 }\nfinal x == 3")
	for _, opts := range []Options{{Unroll: 3}, {Model: SC, Bound: Bound{Preemptions, 0}}, {Model: SC, Bound: Bound{Rounds, 2}}} {
		if got := run(t, p, opts); got.Verdict != verify.Safe {
			t.Errorf("%+v: %v (%s)", opts, got.Verdict, got.Reason)
		}
	}
}

// A search that prunes must find the executions that fit the bound among those of a full search.
func TestBoundsPruneNothingWithin(t *testing.T) {
	eachSeed(t, 200, func(seed uint64) {
		text, _, _ := dense(seed, shape{waits: seed%3 == 0, blocks: seed%5 == 0, copies: true})
		opts := Options{Model: SC, Equivalence: Coherence, Bound: Bound{Preemptions + BoundKind(seed%2), int(seed / 2 % 3)}}
		p := build(t, text)
		x := newExplorer(newPlan(p, opts), meter.New(t.Context()))
		var walk func()
		walk = func() {
			base, height := len(x.options), x.height
			x.expand()
			for i, top := base, len(x.options); i < top; i++ {
				if x.apply(&x.options[i]) {
					walk()
				}
				x.popTo(height)
				x.options = x.options[:top]
			}
		}
		walk()
		if got := run(t, p, opts); got.Executions != x.tally.complete || x.tally.cut != nil && got.Verdict != verify.Unknown {
			t.Errorf("seed %d, %+v: %v with %d executions, want %d\n%s", seed, opts.Bound, got.Verdict, got.Executions, x.tally.complete, text)
		}
	})
}

func TestBoundDecidesWhetherABugIsFound(t *testing.T) {
	p := build(t, "shared x\nprocess P[2] { x += 1 }\nfinal x == 2")
	for bound, want := range map[Bound]verify.Verdict{
		{Preemptions, 0}: verify.Unknown, {Preemptions, 1}: verify.Unsafe, {Rounds, 1}: verify.Unknown, {Rounds, 2}: verify.Unsafe,
	} {
		if got := run(t, p, Options{Model: SC, Bound: bound}); got.Verdict != want {
			t.Errorf("%+v: %v, want %v", bound, got.Verdict, want)
		}
	}
}

func TestHelpingSavesExecutions(t *testing.T) {
	for _, model := range models {
		if got := run(t, benchmark(t, "queue", 4), Options{Model: model}); got.Verdict != verify.Safe || got.Executions != 24 {
			t.Errorf("%v: %v with %d executions, want one for each order of the four nodes", model, got.Verdict, got.Executions)
		}
	}
}

// Random steps around an owner and its helpers make the annotation right in some programs and wrong
// in others. Neither may hide an outcome.
func TestHelpingHidesNothing(t *testing.T) {
	saved := 0
	eachSeed(t, 300, func(seed uint64) {
		r := rand.New(rand.NewPCG(seed, 3))
		steps := []string{"skip", "skip", "skip", "skip", "x = 1", "x = 2", "a = 3*a + x", "a = 3*a + tail", "tail = 0", "cas(tail, 1, 2)", "cas(tail, 1, 0)"}
		step := func() string { return steps[r.IntN(len(steps))] }
		text := fmt.Sprintf(`shared tail, link, x
process Owner { var a = 0; %s; %s; %s; cas(tail, 0, 1); %s }
process Helper { var a = 0; %s; if link == 1 { %s; helping cas(tail, 0, 1) }; %s }
process Other { var a = 0; %s; %s }
`, step(), []string{"xchg(link, 1)", "link = 1"}[r.IntN(2)], step(), step(), step(), step(), step(), step(), step())
		opts := Options{Model: models[seed%4]}
		want := enumerate(build(t, text), opts.Model, [][]int{{0, 1, 2}}, true)
		if want == nil {
			return
		}
		for outcome := range want.outcomes {
			if got := run(t, build(t, text+"final !("+outcome+")"), opts); got.Verdict != verify.Unsafe {
				t.Fatalf("seed %d, %v: missed %s\n%s", seed, opts.Model, outcome, text)
			}
		}
		if run(t, build(t, text), opts).Executions < run(t, build(t, strings.ReplaceAll(text, "helping", "")), opts).Executions {
			saved++
		}
	})
	if saved == 0 {
		t.Error("the annotation never applied")
	}
}

func TestExecutionHoldsOnlyTheCauses(t *testing.T) {
	p := build(t, "shared x, y\nprocess Bystander { y = 1 }\nprocess A { x = 7 }\nprocess B { assert x == 0 }")
	got := run(t, p, Options{}).Execution
	if len(got.Events) != 3 || got.Violation.Process != 2 {
		t.Fatalf("got %+v", got)
	}
	read := got.Events[2]
	if source := got.Events[read.Sources[0]]; read.Kind != Read || read.Value != 7 || source.Process != 1 || source.Variable.Name != "x" {
		t.Errorf("got %+v from %+v", read, source)
	}
}

func TestEmptySafeHasNotes(t *testing.T) {
	got := run(t, build(t, "shared x\nprocess P[2] { await x == 1; inside: x = 0 }\nnever count(P@inside) > 1\nfinal x == 0"), Options{})
	if got.Verdict != verify.Safe || len(got.Notes) != 2 {
		t.Errorf("%v with notes %v, want one for the label and one for the final property", got.Verdict, got.Notes)
	}
}

func TestStopping(t *testing.T) {
	p, cause := benchmark(t, "nwriters", 30), errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	got, err := Explore(ctx, p, Options{NoReductions: true, Jobs: 2, Progress: func(s Statistics) {
		if s.Executions > 0 {
			cancel(cause)
		}
	}})
	if err != nil || got.Verdict != verify.Unknown || got.Reason != cause.Error() || got.Executions == 0 {
		t.Errorf("cancelled: %+v, %v", got, err)
	}
	if got := run(t, p, Options{NoReductions: true, MaxMemory: 1}); got.Reason != meter.ErrMemory.Error() {
		t.Errorf("without memory: %+v", got)
	}
}
