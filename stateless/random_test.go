package stateless

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

var models = []Model{SC, TSO, PSO, RA}

func eachSeed(t *testing.T, count int, test func(seed uint64)) {
	for _, seed := range randprog.Seeds(count) {
		if test(seed); t.Failed() {
			return
		}
	}
}

func build(t testing.TB, text string) *program.Program {
	t.Helper()
	p, err := compile.Text("test.tso", text, compile.Options{AllowNoProperty: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func run(t testing.TB, p *program.Program, opts Options) Result {
	t.Helper()
	opts.Jobs = max(opts.Jobs, 1)
	result, err := Explore(t.Context(), p, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func equivalences(model Model) []Equivalence {
	if model != PSO {
		return []Equivalence{Coherence, ReadsFrom}
	}
	return []Equivalence{Coherence}
}

// shape says what a dense program may contain.
type shape struct{ waits, blocks, copies, adds bool }

// dense returns a short program whose processes all race on a few cells, and the relabelings that
// swap its copies. Each process keeps a digest of what it has read in its local a.
// The second text has an assume for each loop that waits.
func dense(seed uint64, s shape) (text, withoutLoops string, relabelings [][]int) {
	r := rand.New(rand.NewPCG(seed, 7))
	cells := 1 + r.IntN(3)
	cell := func() string { return string("xyz"[r.IntN(cells)]) }
	statement := func() (string, string) {
		c, d, v, w := cell(), cell(), r.IntN(3), 1+r.IntN(2)
		forms := []string{"C = W", "C = W", "C = a % 3", "a = 3*a + C", "a = 3*a + C", "if C == V { D = W }",
			"a = 3*a + xchg(C, W)", "if cas(C, V, W) { a++ }", "a = 3*a + fetch_add(C, 1)", "fence", "sfence"}
		if s.waits {
			forms = append(forms, "await C == V", "await C != V", "await C != V", "await C == V || C == W", "await cas(C, V, W)",
				"await C != V && D != W", "await xchg(C, 1) != 1", "atomic { await C != V; C = V }")
		}
		if s.blocks {
			forms = append(forms, "atomic { C = W; D = V }", "atomic { a = C + 3*D }", "atomic { C += 1; D += 1 }", "atomic { C = D + 1 }",
				"atomic { if C == V { a = D; D = W } }", "atomic { C = W }")
		}
		if s.adds {
			forms = append(forms, "fetch_add(n, 1)", "fetch_add(n, 1)", "fetch_add(n, W)", "fetch_add(n, 1)", "fetch_add(n, 1 - V)",
				"await n == V + W", "await n >= V + W", "if C == W { a = 3*a + n }", "fetch_add(C, 1)")
		}
		form := strings.NewReplacer("C", c, "D", d, "V", fmt.Sprint(v), "W", fmt.Sprint(w)).Replace(forms[r.IntN(len(forms))])
		return form + "\n", strings.ReplaceAll(form, "await", "assume") + "\n"
	}
	text = "shared x, y, z, n\n"
	withoutLoops, relabelings = text, [][]int{nil}
	for budget, group := 5+r.IntN(3), 0; budget > 0 && len(relabelings[0]) < 4; group++ {
		copies, length := 1, 1+r.IntN(3)
		if s.copies && r.IntN(3) > 0 {
			copies = 2 + r.IntN(2)/length
		}
		head := fmt.Sprintf("process P%d[%d] {\nvar a = 0\n", group, copies)
		text, withoutLoops = text+head, withoutLoops+head
		for range length {
			looping, straight := statement()
			text, withoutLoops = text+looping, withoutLoops+straight
		}
		text, withoutLoops, budget = text+"}\n", withoutLoops+"}\n", budget-copies*length
		for first := len(relabelings[0]); copies > 0; copies-- {
			var longer [][]int
			for _, order := range relabelings {
				for at := len(order); at >= first; at-- {
					longer = append(longer, slices.Insert(slices.Clone(order), at, len(order)))
				}
			}
			relabelings = longer
		}
	}
	return text, withoutLoops, relabelings
}

func TestCountsEqualBruteForce(t *testing.T) {
	for name, s := range map[string]shape{"plain": {}, "waits": {waits: true}, "blocks": {waits: true, blocks: true}} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, 120, func(seed uint64) {
				text, straight, relabelings := dense(seed, s)
				p, model := build(t, text), models[seed%4]
				want := enumerate(build(t, straight), model, relabelings[:1], true)
				if want == nil {
					return
				}
				for _, equivalence := range equivalences(model) {
					count := len(want.byCo)
					if equivalence == ReadsFrom {
						count = len(want.byRf)
					}
					got := run(t, p, Options{Model: model, Equivalence: equivalence, NoReductions: true, Jobs: 1 + int(seed/4%3)})
					if got.Verdict != verify.Safe || got.Executions != int64(count) {
						t.Errorf("seed %d, %v, %v: %v with %d executions, want %d\n%s", seed, model, equivalence, got.Verdict, got.Executions, count, text)
					}
				}
			})
		})
	}
}

func TestSymmetryKeepsOneExecutionOfEachOrbit(t *testing.T) {
	exact := 0
	eachSeed(t, 100, func(seed uint64) {
		text, straight, relabelings := dense(seed, shape{copies: true, waits: seed%8 < 4})
		p, model := build(t, text), models[seed%4]
		if len(p.Symmetric(len(p.Processes))) != len(p.Groups) {
			return // two declarations happen to be the same
		}
		want := enumerate(build(t, straight), model, relabelings, true)
		if want == nil {
			return
		}
		if slices.Contains(newPlan(p, Options{}).counters, true) {
			return
		}
		got, orbits := run(t, p, Options{Model: model, Equivalence: Coherence}).Executions, int64(len(want.byCo))
		if got < orbits || got > orbits && model != RA {
			t.Errorf("seed %d, %v: %d executions, want %d\n%s", seed, model, got, orbits, text)
		}
		exact++
	})
	if exact == 0 {
		t.Error("no program was compared")
	}
}

func TestReductionsKeepEveryOutcome(t *testing.T) {
	eachSeed(t, 80, func(seed uint64) {
		text, straight, relabelings := dense(seed, shape{copies: true, waits: seed%8 < 4, adds: seed%3 > 0, blocks: seed%7 == 0})
		model := models[seed%4]
		want := enumerate(build(t, straight), model, relabelings[:1], true)
		if want == nil {
			return
		}
		all := slices.Sorted(maps.Keys(want.outcomes))
		for _, equivalence := range equivalences(model) {
			opts := Options{Model: model, Equivalence: equivalence}
			if got := run(t, build(t, text+"final "+strings.Join(append(all, "false"), " || ")), opts); got.Verdict != verify.Safe {
				t.Errorf("seed %d, %v, %v: an outcome was invented\n%s", seed, model, equivalence, text)
			}
			for _, outcome := range all[:min(len(all), 60)] {
				if got := run(t, build(t, text+"final !("+outcome+")"), opts); got.Verdict != verify.Unsafe {
					t.Fatalf("seed %d, %v, %v: missed %s\n%s", seed, model, equivalence, outcome, text)
				}
			}
		}
	})
}

func generate(seed uint64, features randprog.Features, model Model) randprog.Source {
	opts := randprog.Options{Features: features, Format: []parser.Format{parser.TSO, parser.TSO, parser.RMM}[seed/4%3]}
	if model == PSO {
		opts.Model = program.PSO
	}
	return randprog.Generate(seed, opts)
}

func TestVerdictsEqualThoseOfVerify(t *testing.T) {
	decided := map[verify.Verdict]int{}
	eachSeed(t, 400, func(seed uint64) {
		model, features, unroll := []Model{SC, TSO, PSO, TSO}[seed%4], randprog.AllFeatures&^randprog.Loops, 0
		if seed%5 < 2 {
			features, unroll = randprog.AllFeatures, 2
		}
		if model == PSO {
			features &^= randprog.Loops // verify may not end on those
		}
		source := generate(seed, features, model)
		p := source.Compile()
		for _, off := range []bool{false, true} {
			choices := equivalences(model)
			got := run(t, p, Options{Model: model, NoReductions: off, Unroll: unroll, Equivalence: choices[int(seed/12)%len(choices)]})
			if decided[got.Verdict]++; got.Verdict == verify.Unknown {
				if unroll == 0 && got.Reason != program.ErrChoice.Error() {
					t.Errorf("%s, %v: %s\n%s", source.Name, model, got.Reason, source.Text)
				}
				continue
			}
			want, err := verify.Verify(t.Context(), p, verify.Options{Model: program.Model(model), Jobs: 1, NoNotes: true})
			if err != nil || got.Verdict != want.Verdict {
				t.Errorf("%s, %v, no reductions %t: %v, want %v (%v)\n%s", source.Name, model, off, got.Verdict, want.Verdict, err, source.Text)
			}
		}
	})
	if decided[verify.Safe] < decided[verify.Unknown] || decided[verify.Unsafe] < decided[verify.Unknown] {
		t.Errorf("too few verdicts: %v", decided)
	}
}

func TestReleaseAcquireVerdictsEqualBruteForce(t *testing.T) {
	eachSeed(t, 60, func(seed uint64) {
		source := generate(seed, randprog.AllFeatures&^(randprog.Loops|randprog.Wide|randprog.AnyValues), RA)
		p := source.Compile()
		order := make([]int, len(p.Processes))
		for i := range order {
			order[i] = i
		}
		want := enumerate(p, RA, [][]int{order}, false)
		if want == nil {
			return
		}
		for _, equivalence := range equivalences(RA) {
			got := run(t, p, Options{Model: RA, Equivalence: equivalence})
			if got.Verdict == verify.Unknown || want.unsafe != (got.Verdict == verify.Unsafe) {
				t.Errorf("%s, %v: %v\n%s", source.Name, equivalence, got.Verdict, source.Text)
			}
		}
	})
}

func TestBruteForceTellsWrittenValuesApart(t *testing.T) {
	p := build(t, "shared x = 5\nprocess P { either { x = 1 } or { x = 2 } }\nprocess Q { assume x != 5; assert x == 1 }")
	if !enumerate(p, RA, [][]int{{0, 1}}, false).unsafe {
		t.Error("it missed the second branch")
	}
}
