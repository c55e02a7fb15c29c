package randprog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

const programs = 200

func explore(p *program.Program, model program.Model) reference.Verdict {
	return reference.Explore(p, reference.Options{Model: model, BufferBound: 4, MaxStates: 20_000}).Verdict
}

func TestMix(t *testing.T) {
	for format, phrases := range map[parser.Format][]string{
		parser.TSO: {"loop {", "while any", "goto", "for ", "  fence", "sfence", "cas(", "xchg(", "atomic {", "= any", "either",
			"assume", "await", "assert", ": int", "i in", "[2] {", "[me", "count(", "never !", "final"},
		parser.RMM: {"while", "goto", "  fence", "ssfence", "cas(", "locked write", "locked {", "= *", "[$", "assume", ": Z", "process(2)"},
	} {
		var all strings.Builder
		var safe, weak, sequential int
		for seed := range uint64(programs) {
			source := randprog.Generate(seed, randprog.Options{Format: format, Features: randprog.AllFeatures})
			all.WriteString(source.Text)
			switch p := source.Compile(); explore(p, program.TSO) {
			case reference.Safe:
				safe++
			case reference.Unsafe:
				if explore(p, program.SC) == reference.Safe {
					weak++
				} else {
					sequential++
				}
			}
		}
		t.Logf("format %d: %d safe, %d unsafe only under TSO, %d unsafe under SC too, of %d", format, safe, weak, sequential, programs)
		if safe < programs/5 || weak < programs/5 || sequential < programs/20 {
			t.Error("the mix is lopsided")
		}
		for _, phrase := range phrases {
			if !strings.Contains(all.String(), phrase) {
				t.Errorf("format %d: no program holds %q", format, phrase)
			}
		}
	}
}

func TestSeedDecides(t *testing.T) {
	opts := randprog.Options{Features: randprog.AllFeatures}
	for seed := range uint64(20) {
		first, again, next := randprog.Generate(seed, opts), randprog.Generate(seed, opts), randprog.Generate(seed+1, opts)
		if first != again || first.Text == next.Text {
			t.Errorf("seed %d gives\n%s\nthen\n%s\nand the next seed\n%s", seed, first.Text, again.Text, next.Text)
		}
	}
}

func TestWithoutLoopsBuffersAreBounded(t *testing.T) {
	for seed := range uint64(60) {
		source := randprog.Generate(seed, randprog.Options{Format: parser.Format(seed % 2), Processes: 2, Features: randprog.AllFeatures &^ randprog.Loops})
		if !reference.Reachable(source.Compile(), reference.Options{BufferBound: 50}, func(*program.Env, bool) {}) {
			t.Errorf("the search does not end on\n%s", source.Text)
		}
	}
}

func TestAnonymous(t *testing.T) {
	for seed := range uint64(40) {
		source := randprog.Generate(seed, randprog.Options{Format: parser.Format(seed % 2), Processes: 3, Features: randprog.AllFeatures, Anonymous: true})
		p := source.Compile()
		if len(p.Processes) != 3 || slices.ContainsFunc(p.Groups, func(g program.Group) bool { return !g.Anonymous }) {
			t.Errorf("want three anonymous processes in\n%s", source.Text)
		}
	}
}
