package certificate_test

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// brief is the time for a search that may never end. It need only answer for most programs.
const brief = 20 * time.Millisecond

func sources(count int, family randprog.Options) (all []randprog.Source) {
	for _, seed := range randprog.Seeds(count) {
		family.Format = parser.Format(seed % 2)
		all = append(all, randprog.Generate(seed, family))
	}
	return all
}

func proveBriefly(t *testing.T, p *program.Program, opts verify.Options) (verify.Verdict, string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), brief)
	defer cancel()
	return prove(ctx, t, p, opts)
}

var (
	pairs     = randprog.Options{Features: randprog.AllFeatures, Processes: 2}
	triples   = randprog.Options{Features: randprog.AllFeatures, Processes: 3}
	psoPairs  = randprog.Options{Features: randprog.AllFeatures, Processes: 2, Model: program.PSO}
	templates = randprog.Options{Features: randprog.AllFeatures &^ randprog.Wide, Processes: 2, Anonymous: true}
)

func TestRandomProofsAreAccepted(t *testing.T) {
	for _, c := range []struct {
		name     string
		programs []randprog.Source
		ways     []verify.Options
	}{
		{"pairs", sources(200, pairs), []verify.Options{
			{Engine: verify.Dual}, {Engine: verify.Dual, Model: program.SC},
			{Engine: verify.Dual, Disable: program.Widening}, {Engine: verify.Dual, Disable: program.AllReductions},
			{Engine: verify.Store}, {Engine: verify.Store, Model: program.SC},
			{Engine: verify.Store, Disable: program.PartialOrder}, {Engine: verify.Store, Disable: program.AllReductions},
			{Engine: verify.Single},
		}},
		{"triples", sources(30, triples), []verify.Options{{Engine: verify.Dual}, {Engine: verify.Store, Disable: program.PartialOrder}}},
		{"pso", sources(150, psoPairs), []verify.Options{{Model: program.PSO}}},
		{"templates", sources(150, templates), []verify.Options{{Param: true}, {Param: true, Model: program.SC}}},
	} {
		for _, opts := range c.ways {
			safe := 0
			for _, source := range c.programs {
				if verdict, _ := proveBriefly(t, source.Compile(), opts); verdict == verify.Safe {
					safe++
				}
			}
			if safe == 0 {
				t.Errorf("%s: no proof with %+v", c.name, opts)
			}
		}
	}
}

// mutants returns programs that differ from source in one digit, comparison or line. Most keep its
// states, so its proof fails for them only where it must.
func mutants(random *rand.Rand, source randprog.Source) (all []*program.Program) {
	places := regexp.MustCompile(`\b\d\b|[=!]=|(?m)^.*fence.*$`).FindAllStringIndex(source.Text, -1)
	for range min(8, len(places)) {
		place := places[random.IntN(len(places))]
		replacement := map[string]string{"0": "1", "1": "0", "2": "1", "==": "!=", "!=": "=="}[source.Text[place[0]:place[1]]]
		text := source.Text[:place[0]] + replacement + source.Text[place[1]:]
		if p, err := compile.Text(source.Name, text, compile.Options{}); err == nil {
			all = append(all, p)
		}
	}
	return all
}

// tamper removes a part of a proof, or adds a member to one of its sets or takes one out.
func tamper(t *testing.T, random *rand.Rand, text string) string {
	c := parse(t, text)
	if c.Size() == 0 {
		return text
	}
	i := random.IntN(c.Size())
	switch {
	case c.Kind == certificate.Forward:
		c.Configurations = slices.Delete(c.Configurations, i, i+1)
	case random.IntN(3) == 0:
		c.Constraints = slices.Delete(c.Constraints, i, i+1)
	case len(c.Constraints[i].Memory) > 0 && random.IntN(2) == 0:
		allowed := c.Constraints[i].Memory[0]
		allowed.Values.Flip(uint(random.IntN(len(c.Cells[allowed.Cell].Values))))
	case len(c.Constraints[i].Processes) > 0:
		part := c.Constraints[i].Processes[0]
		part.States.Flip(uint(random.IntN(certificate.FirstState + len(c.Roles[part.Role].States))))
	}
	return textOf(t, c)
}

// refuses demands that neither a proof nor its tampered copies pass for an unsafe program.
func refuses(t *testing.T, random *rand.Rand, unsafe *program.Program, text string, opts verify.Options) {
	t.Helper()
	for range 4 {
		if objection(t, unsafe, text, certificate.Options{Model: opts.Model, Param: opts.Param}) == "" {
			t.Fatalf("accepted for an unsafe program:\n%s\n%s", unsafe.Source.Text, text)
		}
		text = tamper(t, random, text)
	}
}

func TestRandomUnsafeMutantsAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 0))
	for _, c := range []struct {
		programs []randprog.Source
		opts     verify.Options
	}{
		{sources(200, pairs), verify.Options{Engine: verify.Dual}},
		{sources(200, pairs), verify.Options{Engine: verify.Store, Disable: program.PartialOrder}},
		{sources(100, psoPairs), verify.Options{Model: program.PSO}},
		{sources(100, templates), verify.Options{Param: true}},
	} {
		tried := 0
		for _, source := range c.programs {
			verdict, text := proveBriefly(t, source.Compile(), c.opts)
			if verdict != verify.Safe {
				continue
			}
			for _, mutant := range mutants(random, source) {
				if _, err := mutant.Lift(); c.opts.Param && err != nil {
					continue
				}
				if verdict, _ := proveBriefly(t, mutant, c.opts); verdict == verify.Unsafe {
					refuses(t, random, mutant, text, c.opts)
					tried++
				}
			}
		}
		if tried == 0 {
			t.Errorf("no unsafe mutant with %+v", c.opts)
		}
	}
}

// The proofs here fit their programs perfectly, and are wrong only in what they claim.
func TestRandomOverstatedProofsAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(0, 1))
	forward := verify.Options{Engine: verify.Store, Disable: program.PartialOrder}
	forwardSC := verify.Options{Engine: verify.Store, Disable: program.PartialOrder, Model: program.SC}
	for _, c := range []struct {
		programs        []randprog.Source
		proved, claimed verify.Options
		was, becomes    string
	}{
		{sources(200, pairs), verify.Options{Engine: verify.Dual, Model: program.SC}, verify.Options{}, "model sc", "model tso"},
		{sources(200, pairs), forwardSC, verify.Options{}, "model sc", "model tso"},
		{sources(150, psoPairs), forward, verify.Options{Model: program.PSO}, "model tso", "model pso"},
		{sources(150, templates), verify.Options{Engine: verify.Dual}, verify.Options{Param: true}, "processes fixed", "processes any"},
	} {
		tried := 0
		for _, source := range c.programs {
			p := source.Compile()
			verdict, text := proveBriefly(t, p, c.proved)
			if claim, _ := proveBriefly(t, p, c.claimed); verdict == verify.Safe && claim == verify.Unsafe {
				refuses(t, random, p, strings.Replace(text, c.was, c.becomes, 1), c.claimed)
				tried++
			}
		}
		if tried == 0 {
			t.Errorf("no program tells %q from %q", c.was, c.becomes)
		}
	}
}
