package verify_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// brief is the time for a search that may not end: the forward one where buffers grow without bound,
// and the single-buffer one. Such a search need only answer for most programs.
const brief = 15 * time.Millisecond

// campaign compares engines on one family of programs.
type campaign struct {
	name     string
	programs int
	family   randprog.Options
	models   []program.Model
	// reductions switches each reduction off in turn, instead of trying every engine.
	reductions bool
}

func TestRandomPrograms(t *testing.T) {
	// The reference search makes much garbage and keeps little.
	usual := debug.SetGCPercent(800)
	t.Cleanup(func() { debug.SetGCPercent(usual) })
	all, onlyTSO := randprog.AllFeatures, []program.Model{program.TSO}
	for i, c := range []campaign{
		{"engines", 700, randprog.Options{Features: all, Processes: 2}, []program.Model{program.SC, program.TSO}, false},
		{"reductions", 600, randprog.Options{Features: all, Processes: 2}, onlyTSO, true},
		{"pso", 300, randprog.Options{Features: all, Processes: 2, Model: program.PSO}, []program.Model{program.SC, program.PSO}, true},
		{"sc", 350, randprog.Options{Features: all, Processes: 2}, []program.Model{program.SC}, true},
		{"three", 40, randprog.Options{Features: all, Processes: 3}, onlyTSO, true},
		{"templates", 10, randprog.Options{Features: all, Processes: 3, Anonymous: true}, onlyTSO, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, uint64(i)<<32)
		})
	}
}

// tally counts the questions that were put, and those that got an answer, by who was asked.
type tally struct{ asked, answered map[string]int }

func newTally() tally { return tally{map[string]int{}, map[string]int{}} }

func (y tally) count(who string, answered bool) {
	if y.asked[who]++; answered {
		y.answered[who]++
	}
}

func (c campaign) run(t *testing.T, first uint64) {
	counts := newTally()
	for _, n := range randprog.Seeds(c.programs) {
		c.family.Format = parser.Format(n % 2)
		source := randprog.Generate(first+n, c.family)
		if err := c.check(source.Compile(), counts); err != nil {
			t.Fatalf("%s: %v\n%s\nIt shrinks to:\n%s", source.Name, err, source.Text, c.shrink(source))
		}
	}
	t.Logf("asked %v, answered %v", counts.asked, counts.answered)
	for who, asked := range counts.asked {
		// Three processes are often too many for the reference, and then the engines judge each other.
		if counts.answered[who] <= asked/2 && (who != "reference" || c.family.Processes < 3) {
			t.Errorf("%s answered only %d of %d times", who, counts.answered[who], asked)
		}
	}
}

func (c campaign) settings(model program.Model) (all []verify.Options) {
	// Under SC, a campaign for another model only needs the yardstick.
	if c.reductions && model != c.models[len(c.models)-1] {
		return nil
	}
	for _, engine := range append(enginesFor(model), verify.Auto) {
		opts := verify.Options{Engine: engine, Model: model, NoNotes: true}
		switch {
		case !c.reductions && engine == verify.Auto:
			all = append(all, opts, verify.Options{Model: model, Jobs: 1, NoNotes: true})
		case !c.reductions:
			all = append(all, opts)
		case engine == verify.Dual || engine == verify.Store:
			for _, opts.Disable = range append(reductionSets(), 0) {
				all = append(all, opts)
			}
		}
	}
	return all
}

// check compares the engines with the reference search, or where that has no answer, with each other.
func (c campaign) check(p *program.Program, counts tally) error {
	needsBuffers := false
	for _, model := range c.models {
		yardstick := reference.Explore(p, reference.Options{Model: model, BufferBound: 4, MaxStates: 20_000})
		counts.count("reference", yardstick.Verdict != reference.Unknown)
		want, who := yardstick.Verdict.String(), "the reference"
		var stalled []verify.Engine
		for _, opts := range c.settings(model) {
			if slices.Contains(stalled, opts.Engine) {
				continue
			}
			result, err := answer(p, opts, yardstick)
			if err != nil {
				return err
			}
			counts.count(opts.Engine.String(), result.Verdict != verify.Unknown)
			switch got := result.Verdict.String(); {
			case result.Verdict == verify.Unknown:
				stalled = append(stalled, opts.Engine)
			case want == "unknown":
				want, who = got, describe(opts)
			case got != want:
				return fmt.Errorf("%s says %s, but %s says %s", describe(opts), got, who, want)
			}
			if result.Verdict == verify.Safe && yardstick.Escaped && len(result.Notes) == 0 {
				return fmt.Errorf("%s has no note on a range that blocks", describe(opts))
			}
			if needsBuffers && result.Trace != nil && !slices.ContainsFunc(result.Trace.Overtakes, func(o tso.Overtake) bool { return o.Stale }) {
				return fmt.Errorf("%s has no stale overtake, although the program is safe under SC", describe(opts))
			}
		}
		needsBuffers = needsBuffers || model == program.SC && want == "safe"
	}
	return nil
}

// answer runs one search, and demands a verdict if the search is certain to end.
func answer(p *program.Program, opts verify.Options, yardstick reference.Result) (verify.Result, error) {
	forwardOnly := opts.Engine == verify.Store || opts.Model == program.PSO
	if opts.Engine == verify.Single || forwardOnly && yardstick.Verdict == reference.Unknown {
		return run(p, opts, brief)
	}
	result, err := run(p, opts, ample)
	if err == nil && result.Verdict == verify.Unknown {
		err = fmt.Errorf("%s has no answer: %s", describe(opts), result.Reason)
	}
	if err == nil && opts.Jobs == 1 {
		if again, _ := run(p, opts, ample); !sameResult(result, again) {
			err = fmt.Errorf("%s gives %+v, and then %+v", describe(opts), result, again)
		}
	}
	return result, err
}

// shrink drops lines for as long as the program still fails the check.
func (c campaign) shrink(source randprog.Source) string {
	lines := strings.SplitAfter(source.Text, "\n")
	for i, end := len(lines)-1, time.Now().Add(ample); i >= 0 && time.Now().Before(end); i-- {
		shorter := slices.Concat(lines[:i], lines[i+1:])
		p, err := compile.Text(source.Name, strings.Join(shorter, ""), compile.Options{})
		if err == nil && c.check(p, newTally()) != nil {
			lines = shorter
		}
	}
	return strings.Join(lines, "")
}

func TestRandomProtocols(t *testing.T) {
	t.Parallel()
	asked := map[bool]int{}
	for _, n := range randprog.Seeds(300) {
		model := []program.Model{program.TSO, program.SC, program.TSO, program.PSO}[n%4]
		for _, question := range randprog.Questions(1<<32+n, model) {
			asked[question.Unsafe]++
			p := question.Compile()
			for _, engine := range enginesFor(model) {
				if engine == verify.Single {
					continue
				}
				result, err := run(p, verify.Options{Engine: engine, Model: model, NoNotes: true}, ample)
				if err != nil || result.Verdict == verify.Unknown || (result.Verdict == verify.Unsafe) != question.Unsafe {
					t.Fatalf("%s, %v engine under %v: got %v and %v\n%s", question.Name, engine, model, result.Verdict, err, question.Text)
				}
			}
		}
	}
	if asked[false] < asked[true]/4 {
		t.Errorf("%d questions are unsafe, and only %d safe", asked[true], asked[false])
	}
}
