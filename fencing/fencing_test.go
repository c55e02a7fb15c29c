package fencing

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

func TestEdits(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/edits.txtar")
	check(t, err)
	for pair := range slices.Chunk(archive.Files, 2) {
		name := pair[0].Name
		var opts Options
		if strings.Contains(name, ".writes.") {
			opts.At = Writes
		}
		if strings.Contains(name, ".pso.") {
			opts.Verify.Model = program.PSO
		}
		t.Run(name, func(t *testing.T) {
			for _, lineBreak := range []string{"\n", "\r\n"} {
				file := parse(t, name, strings.ReplaceAll(string(pair[0].Data), "\n", lineBreak))
				got, err := Apply(t.Context(), file, find(t, file, opts).Fences, opts)
				check(t, err)
				if want := strings.ReplaceAll(string(pair[1].Data), "\n", lineBreak); got != want {
					t.Fatalf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
}

const branches = `shared x, y: 0..2
process A {
    if any {
        x = 1
    } else {
        x = 2
    }
    var r = y
}
process B {
    y = 1
    var r = x
}
final A.r != 0 || B.r != 0`

func TestPlacesAndPrices(t *testing.T) {
	file := parse(t, "a.tso", branches)
	for _, test := range []struct {
		opts Options
		want string
		cost int
	}{
		{Options{}, "{P0:7 P1:11}", 2},
		{Options{At: Writes}, "{P0:4 P0:6 P1:11}", 3},
		{Options{Prices: []Price{{7, 7, RuledOut}}}, "{P0:4 P0:6 P1:11}", 3},
		{Options{Prices: []Price{{1, 20, 2}, {7, 7, 3}}}, "{P0:7 P1:11}", 5},
		{Options{Prices: []Price{{1, 20, 2}, {7, 7, 5}}}, "{P0:4 P0:6 P1:11}", 6},
	} {
		result := find(t, file, test.opts)
		if got := spellLines(file.Source)(result.Fences); result.Verdict != Fixed || got != test.want || result.Cost != test.cost {
			t.Errorf("%+v: got %v %s at cost %d, want %s at cost %d", test.opts, result.Verdict, got, result.Cost, test.want, test.cost)
		}
	}
}

func TestExplanation(t *testing.T) {
	file := parse(t, "a.tso", branches)
	result := find(t, file, Options{At: Writes, Runs: true})
	var got [][3]int
	for _, f := range result.Fences {
		got = append(got, [3]int{f.Keeps.Process, file.Source.Line(f.Keeps.Write.Pos), file.Source.Line(f.Keeps.Later.Pos)})
		trace := f.Without.Trace
		if passed := trace.Events[trace.Overtakes[0].Store]; passed.Pos != f.Keeps.Write.Pos {
			t.Errorf("the run without the fence on line %d passes another write", file.Source.Line(f.Pos))
		}
	}
	if want := [][3]int{{0, 4, 8}, {0, 6, 8}, {1, 11, 12}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnfixable(t *testing.T) {
	ruledOut := find(t, parse(t, "a.tso", branches), Options{Prices: []Price{{10, 13, RuledOut}}})
	if ruledOut.Verdict != Unfixable || ruledOut.Reason != noPlace || len(ruledOut.Run.Trace.Overtakes) == 0 {
		t.Errorf("with B ruled out: got %v: %s", ruledOut.Verdict, ruledOut.Reason)
	}
	wrong := parse(t, "a.tso", branches+"\nfinal A.r == 0 || B.r == 0")
	for _, model := range []program.Model{program.SC, program.TSO, program.PSO} {
		result := find(t, wrong, Options{Verify: verify.Options{Model: model}})
		if result.Verdict != Unfixable || result.Reason != wrongUnderSC || len(result.Run.Trace.Overtakes) > 0 {
			t.Errorf("%v: got %v: %s", model, result.Verdict, result.Reason)
		}
	}
}

// A fence between the label and its loop would hide the second round from the property.
func TestLabelKeepsItsLoop(t *testing.T) {
	file := parse(t, "a.tso", `shared x: bool
process A { var round = 0; x = true; head: while round == 0 { round = 1 } }
never A@head && A.round == 1`)
	if result := find(t, file, Options{}); result.Verdict != Unfixable {
		t.Errorf("got %v", result.Verdict)
	}
}

// Directly after its write, A's fence would be a state between the two labels.
func TestFenceMustNotBreakProperty(t *testing.T) {
	file := parse(t, "a.tso", `shared x, y: bool
process A {
    var r = true
    var late = false
    start: x = true
    written: late = true
    r = y
}
process B { y = true; fence; var r = x }
final A.r || B.r
never !A@start && !A@written && !A.late`)
	if got := spellSets(find(t, file, Options{All: true}), spellLines(file.Source)); !slices.Equal(got, []string{"{P0:6}"}) {
		t.Errorf("got %v", got)
	}
	if result := find(t, file, Options{At: Writes}); result.Verdict != Unfixable || result.Reason != noPlace {
		t.Errorf("at writes: got %v: %s", result.Verdict, result.Reason)
	}
}

// Only the second and the third worker compete.
func TestAnyNumberOfCopies(t *testing.T) {
	file := parse(t, "a.tso", `shared tickets: 0..3, x, y: bool
process Worker[2] {
    // Each takes a ticket.
    var mine: 0..3 = 0
    atomic { assume tickets < 3; mine = tickets; tickets = mine + 1 }
    if mine == 1 { x = true; assume !y } else { assume mine == 2
        y = true; assume !x }
critical:
}
never count(Worker@critical) > 1`)
	if result := find(t, file, Options{}); result.Verdict != Safe {
		t.Errorf("two workers: got %v", result.Verdict)
	}
	for _, at := range []Positions{Anywhere, Writes} {
		opts := Options{At: at, Runs: true, Verify: verify.Options{Param: true}}
		result := find(t, file, opts)
		if got := spellLines(file.Source)(result.Fences); result.Verdict != Fixed || got != "{P0:6 P0:7}" {
			t.Fatalf("%v: got %v with %s", at, result.Verdict, got)
		}
		if f := result.Fences[0]; len(f.Without.Program.Processes) != 3 || f.Keeps.Process > 1 {
			t.Errorf("%v: a run of %d processes, in which process %d matters", at, len(f.Without.Program.Processes), f.Keeps.Process)
		}
		_, err := Apply(t.Context(), file, result.Fences, opts)
		check(t, err)
	}
}

// The writer's buffer grows without bound, but the store-store fence makes its runs those of TSO.
func TestEndlessBufferUnderPSO(t *testing.T) {
	file := parse(t, "a.tso", `shared data, ready: bool
process Writer {
    data = true
    loop { ready = !ready }
}
process Reader { await ready; assert data }`)
	result := find(t, file, Options{Verify: verify.Options{Model: program.PSO}})
	if result.Verdict != Fixed || spellLines(file.Source)(result.Fences) != "{P0:3}" || result.Fences[0].Kind != StoreStore {
		t.Errorf("got %v with %+v", result.Verdict, result.Fences)
	}
}

func TestRemovable(t *testing.T) {
	for name, test := range map[string]struct {
		text  string
		lines []int
	}{
		"only one of two.tso": {`shared x, y: bool
			process A { x = true
				fence
				fence
				var r = y
				fence }
			process B { y = true; var r = x }
			final A.r || B.r`, []int{3, 6}},
		"locked.rmm": {`forbidden CS CS
			process(2) data f = 0 : [0:1] text
			locked write: f[my] := 1; read: f[0] = 0;
			CS: locked write: f[my] := 0`, []int{4}},
	} {
		file := parse(t, name, test.text)
		var got []int
		for _, f := range find(t, file, Options{Removable: true}).Removable {
			got = append(got, file.Source.Line(f.Pos))
		}
		if !slices.Equal(got, test.lines) {
			t.Errorf("%s: got lines %v, want %v", name, got, test.lines)
		}
	}
}

// Unless C has a fence too, D can get to a number beyond 64 bits, and the search ends without a verdict.
func TestLimit(t *testing.T) {
	file := parse(t, "a.tso", `shared x, y, u, v, w: bool
process A { x = true; assume !y; critical: }
process B { y = true; assume !x; critical: }
process C { u = true; assume !v; w = true }
process D { v = true; fence; assume !u; await w; var n = 4611686018427387904; n = n * 2; assert n > 0 }
never A@critical && B@critical`)
	result := find(t, file, Options{})
	got := spellLines(file.Source)(result.Fences)
	if result.Verdict != Unknown || !result.Proved || got != "{P0:2 P1:3 P2:4}" || result.LowerBound != 2 {
		t.Errorf("got %v (%s) with %s, and at least %d", result.Verdict, result.Reason, got, result.LowerBound)
	}
}

func TestFallbackStartsBeforeTheDeadline(t *testing.T) {
	for _, jobs := range []int{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			inTime := false
			endless := func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) }
			err := withFallback(ctx, jobs, endless, func(ctx context.Context) { inTime = ctx.Err() == nil })
			if _, limited := errors.AsType[limit](err); !limited || !inTime {
				t.Errorf("%d jobs: got %v; the fallback had time: %v", jobs, err, inTime)
			}
		})
	}
}

func TestApplyRefuses(t *testing.T) {
	file := parse(t, "a.tso", branches)
	fences := find(t, file, Options{}).Fences
	if _, err := Apply(t.Context(), file, fences[1:], Options{}); err == nil || !strings.Contains(err.Error(), "unsafe") {
		t.Errorf("too few fences: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Apply(ctx, file, fences, Options{}); !errors.Is(err, ErrUnproved) {
		t.Errorf("no time: got %v", err)
	}
	if result, err := Find(ctx, file, Options{}); err != nil || result.Verdict != Unknown || result.Proved {
		t.Errorf("no time: got %v, %v", result.Verdict, err)
	}
}
