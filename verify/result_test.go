package verify_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// storeBuffering is unsafe under TSO, unless between is a fence.
func storeBuffering(between string) string {
	return strings.ReplaceAll(`shared x, y: bool
process P { x = true; BETWEEN; assume !y; done: }
process Q { y = true; fence; assume !x; done: }
never P@done && Q@done`, "BETWEEN", between)
}

func TestNotes(t *testing.T) {
	for _, c := range []struct {
		name, text string
		noNotes    bool
		want       []string // each a line number and the start of a message
	}{
		{"reached.tso", storeBuffering("fence"), false, nil},
		{"unreached.tso", storeBuffering("await !x"), false, []string{"4: P@done is never reached"}},
		{"unasked.tso", storeBuffering("await !x"), true, nil},
		{"outright.tso", "shared x: bool\nprocess P { await x; error: }\nnever P@error", false, nil},
		{"ending.tso", "shared x: bool\nprocess P { x = true }\nfinal x", false, nil},
		{"endless.tso", "shared x: bool\nprocess P { await x }\nfinal x", false, []string{"3: the end of the program is never reached"}},
		{"escape.rmm", "forbidden BAD data x = 0 : [0:1] process text\nwrite: x := 1;\nwrite: x := 2;\nBAD: nop", false, []string{"3: a value may leave its range"}},
		{"pointer.rmm", "forbidden BAD data x = 0 : [0:1] process registers $p = 1 : [0:1] text\nread: [$p] = 0;\nBAD: nop", false, []string{"2: a value may leave its range"}},
		{"blocked.rmm", "forbidden BAD data x = 0 : [0:1] process text read: x = 1; BAD: nop", false, nil},
	} {
		p := build(t, c.name, c.text)
		for _, engine := range everyEngine {
			result := mustRun(t, p, verify.Options{Engine: engine, NoNotes: c.noNotes}, ample)
			var got []string
			for _, note := range result.Notes {
				got = append(got, fmt.Sprintf("%d: %s", p.Source.Line(note.Pos), note.Message))
			}
			if result.Verdict != verify.Safe || !slices.EqualFunc(got, c.want, strings.HasPrefix) {
				t.Errorf("%s, %v engine: got %v with %q, want safe with %q", c.name, engine, result.Verdict, got, c.want)
			}
		}
	}
}

func TestTraceNamesTheOvertakenStore(t *testing.T) {
	p := build(t, "sb.tso", storeBuffering("skip"))
	for _, engine := range everyEngine {
		trace := mustRun(t, p, verify.Options{Engine: engine}, ample).Trace
		if trace == nil || len(trace.Overtakes) != 1 || trace.Violation.Property != &p.Properties[0] {
			t.Fatalf("%v engine: got %+v, want one overtake that breaks the property", engine, trace)
		}
		o := trace.Overtakes[0]
		store, load := trace.Events[o.Store], trace.Events[o.Access]
		if !o.Stale || store.Process != 0 || store.Accesses[0].Cell != 0 || load.Kind != tso.Load || load.Accesses[0].Cell != 1 {
			t.Errorf("%v engine: %+v overtakes %+v, want P's load of y to pass its store to x", engine, load, store)
		}
	}
}

func TestViolationMessages(t *testing.T) {
	for statement, want := range map[string]string{
		`assert x == 0, "moved"`: "assertion failed: moved",
		"x = x + 1":              "2 is outside the range 0..1 of x",
		"a[x + 1] = true":        "index 2 is out of bounds",
		"x = 1 / (x - 1) * 0":    "division by zero",
	} {
		p := build(t, "fault.tso", "shared x: 0..1\nshared a[2]: bool\nprocess P { x = 1 }\nprocess Q { "+statement+" }\nfinal true")
		for _, engine := range everyEngine {
			trace := mustRun(t, p, verify.Options{Engine: engine}, ample).Trace
			if trace == nil || trace.Violation.Message != want || trace.Violation.Process != 1 || p.Source.Line(trace.Violation.Pos) != 4 {
				t.Errorf("%s, %v engine: got %+v, want %q in Q", statement, engine, trace, want)
			}
		}
	}
}

func TestCrosscheck(t *testing.T) {
	for _, c := range []struct {
		name, text string
		model      program.Model
		agreement  verify.Agreement
		verdicts   string
	}{
		{"unsafe", storeBuffering("skip"), program.TSO, verify.Agree, "dual unsafe, store unsafe, single unsafe"},
		{"safe", storeBuffering("fence"), program.TSO, verify.Agree, "dual safe, store safe, single safe"},
		{"sc", storeBuffering("skip"), program.SC, verify.Agree, "dual safe, store safe"},
		{"overflow", "process P { var n = 2; loop { n = n * n; assert n > 0 } }", program.TSO, verify.Undecided, "dual unknown, store unknown, single unknown"},
	} {
		comparison, err := verify.Crosscheck(context.Background(), build(t, "cross.tso", c.text), verify.Options{Model: c.model})
		var got []string
		for _, result := range comparison.Results {
			got = append(got, result.Engine.String()+" "+result.Verdict.String())
		}
		if err != nil || comparison.Agreement != c.agreement || strings.Join(got, ", ") != c.verdicts {
			t.Errorf("%s: got %v, %q and %v, want %v and %q", c.name, comparison.Agreement, got, err, c.agreement, c.verdicts)
		}
	}
	if _, err := verify.Crosscheck(context.Background(), build(t, "cross.tso", endless), verify.Options{Model: program.PSO}); err == nil {
		t.Error("one engine alone was compared under PSO")
	}
}

func TestCrosscheckOutlastsAnEndlessEngine(t *testing.T) {
	// Without its reduction, the forward search fills its share of memory with ever longer buffers.
	p := build(t, "cross.tso", "shared x, y: bool\nprocess P { loop { x = !x; assert !y } }")
	comparison, err := verify.Crosscheck(context.Background(), p, verify.Options{Disable: program.PartialOrder, MaxMemory: meter.Held() + 64<<20})
	if err != nil || comparison.Agreement != verify.Agree || comparison.Results[0].Verdict != verify.Safe || comparison.Results[1].Verdict != verify.Unknown {
		t.Errorf("got %+v and %v, want safe from the backward engines alone", comparison, err)
	}
}
