package fencing

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// mostElements keeps the subsets few enough to try them all.
const mostElements = 6

// TestBruteForce compares Find with the reference search on every subset of the allowed fences.
func TestBruteForce(t *testing.T) {
	verdicts := map[Verdict]int{}
	seeds := randprog.Seeds(300)
	for _, seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		opts := Options{At: Positions(seed % 2), Verify: verify.Options{Jobs: 1}}
		generate := randprog.Options{Format: parser.Format(seed / 2 % 2), Features: randprog.AllFeatures &^ randprog.Wide}
		if seed%3 == 0 {
			// The forward search, the only one for PSO, may not end on a safe loop.
			opts.Verify.Model, generate.Model = program.PSO, program.PSO
			generate.Features &^= randprog.Loops
		}
		if seed%5 > 0 {
			generate.Processes = 2
		}
		source := randprog.Generate(seed, generate)
		file := parse(t, source.Name, source.Text)
		if _, err := compile.Compile(file, compile.Options{}); err != nil {
			continue // it has no property but its ranges
		}
		b := newBrute(t, file, opts, random)
		if !b.decideAll() {
			continue
		}
		verdicts[b.compare()]++
		if t.Failed() {
			t.Fatalf("%s, %+v:\n%s", source.Name, b.opts, source.Text)
		}
	}
	t.Log(verdicts)
	if verdicts[Fixed] < len(seeds)/10 || verdicts[Safe] == 0 || verdicts[Unfixable] == 0 {
		t.Errorf("the programs are too alike: %v", verdicts)
	}
}

// brute knows, for each subset of some elements, whether it is sufficient.
type brute struct {
	*testing.T
	*template
	file       *ast.File
	opts       Options
	candidates []uint
	sufficient map[uint]bool // by mask over candidates
}

// newBrute gives the lines random costs, and rules out enough of them. It favours those of writes.
func newBrute(t *testing.T, file *ast.File, opts Options, random *rand.Rand) *brute {
	b := &brute{T: t, template: templateOf(t, file, opts), file: file, opts: opts, sufficient: map[uint]bool{}}
	byLine := map[int][]uint{}
	var lines, others []int
	for i, site := range b.sites {
		line := file.Source.Line(site.Pos)
		if byLine[line] = append(byLine[line], b.elements(i)...); site.followsWrite && random.IntN(5) > 0 {
			lines = append(lines, line)
		} else {
			others = append(others, line)
		}
	}
	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	b.opts.Prices = []Price{{1, len(file.Source.Text), RuledOut}}
	for _, line := range append(lines, others...) {
		if len(byLine[line]) > 0 && len(b.candidates)+len(byLine[line]) <= mostElements {
			b.candidates, byLine[line] = append(b.candidates, byLine[line]...), nil
			b.opts.Prices = append(b.opts.Prices, Price{line, line, 1 + random.IntN(3)})
		}
	}
	b.appraise(b.opts.Prices)
	return b
}

func (b *brute) set(mask uint) set {
	s := bitset.New(uint(2 * len(b.sites)))
	for i, element := range b.candidates {
		s.SetTo(element, mask>>i&1 != 0)
	}
	return s
}

// decideAll fails if the bounded reference search cannot tell.
func (b *brute) decideAll() bool {
	for mask := range uint(1) << len(b.candidates) {
		s := b.set(mask)
		if slices.ContainsFunc(b.candidates, func(e uint) bool { return s.Test(e) && !s.Test(b.elements(siteOf(e))[0]) }) {
			continue // the upper half of a full fence
		}
		verdict := reference.Explore(b.fenced(s), reference.Options{Model: b.model, BufferBound: 5, MaxStates: 3000}).Verdict
		if verdict == reference.Unknown {
			return false
		}
		b.sufficient[mask] = verdict == reference.Safe
	}
	return true
}

// fenced compiles the edited text, unless it cannot tell the copies of a process apart.
func (b *brute) fenced(s set) *program.Program {
	if b.opts.At == Writes && slices.ContainsFunc(b.program.Groups, func(g program.Group) bool { return g.Count > 1 }) {
		return b.instance(s)
	}
	text, err := insert(b.Context(), b.file, b.fences(s), b.opts)
	check(b.T, err)
	prog, err := compileText(b.file, text, b.opts)
	check(b.T, err)
	return prog
}

func spellExactly(fences []Fence) string {
	var parts []string
	for _, f := range fences {
		parts = append(parts, fmt.Sprint(f.Pos, f.Side, f.Processes, f.Kind))
	}
	slices.Sort(parts)
	return fmt.Sprint(parts)
}

func (b *brute) compare() Verdict {
	var minimal []string
	want, least := Unfixable, 0
	for mask, sufficient := range b.sufficient {
		for part := mask; sufficient && part > 0; {
			part = (part - 1) & mask
			sufficient = !b.sufficient[part]
		}
		if !sufficient {
			continue
		}
		minimal = append(minimal, spellExactly(b.fences(b.set(mask))))
		if cost := b.cost(b.set(mask)); want == Unfixable || cost < least {
			want, least = [...]Verdict{Safe, Fixed}[min(bits.Len(mask), 1)], cost
		}
	}
	slices.Sort(minimal)
	for _, b.opts.All = range []bool{false, true} {
		b.opts.Runs = b.opts.All
		got, err := Find(b.Context(), b.file, b.opts)
		check(b.T, err)
		if got.Verdict != want || got.Cost != least || got.LowerBound != least {
			b.Errorf("got %v at cost %d, at least %d; want %v at cost %d", got.Verdict, got.Cost, got.LowerBound, want, least)
		}
		if want != Fixed {
			continue
		}
		if !slices.Contains(minimal, spellExactly(got.Fences)) {
			b.Errorf("%s is not among %v", spellExactly(got.Fences), minimal)
		}
		if sets := spellSets(got, spellExactly); b.opts.All && !slices.Equal(sets, minimal) {
			b.Errorf("got the sets %v, want %v", sets, minimal)
		}
		for _, f := range got.Fences {
			if f.Keeps == nil || !slices.Contains(f.Processes, f.Keeps.Process) || b.opts.Runs && f.Without == nil {
				b.Errorf("%+v is not explained", f)
			}
		}
	}
	return want
}
