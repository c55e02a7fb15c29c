package verify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// TestRandomReachableStates forbids states that are known to be reachable, at any control point and
// the later found the likelier. Each question could thus expose a wrong "safe".
func TestRandomReachableStates(t *testing.T) {
	const programs, targets = 100, 8
	for _, n := range randprog.Seeds(programs) {
		random := rand.New(rand.NewPCG(0, n))
		source := randprog.Generate(n, randprog.Options{Format: parser.Format(n % 2), Features: randprog.AllFeatures, Properties: randprog.Locals})
		p := source.Compile()
		states := localStates(p)
		for range targets {
			target := states[len(states)-1-random.IntN(1+random.IntN(len(states)))]
			p.Properties = []program.Property{{Bad: matching(target, random), Text: "never there"}}
			for _, engine := range []verify.Engine{verify.Dual, verify.Store} {
				if result, err := run(p, verify.Options{Engine: engine, NoNotes: true}, ample); err != nil || result.Verdict != verify.Unsafe {
					t.Fatalf("%s, %v engine: got %v and %v for the state %v of\n%s", source.Name, engine, result.Verdict, err, target, source.Text)
				}
			}
		}
	}
}

// localStates lists reachable combinations of local states, nearest to the start first.
func localStates(p *program.Program) (states [][]program.Local) {
	seen := map[string]bool{}
	reference.Reachable(p, reference.Options{BufferBound: 4, MaxStates: 4000}, func(env *program.Env, _ bool) {
		if key := fmt.Sprint(env.Locals); !seen[key] {
			seen[key], states = true, append(states, slices.Clone(env.Locals))
		}
	})
	return states
}

// matching returns a condition on the nodes and some of the registers, which holds in the state.
func matching(state []program.Local, random *rand.Rand) *program.Expr {
	all := &program.Expr{Op: program.And}
	for process, local := range state {
		all.Args = append(all.Args, &program.Expr{Op: program.At, Process: process, Ref: program.Ref{Base: local.Node}})
		for reg, v := range local.Regs {
			if random.IntN(4) > 0 {
				operands := []*program.Expr{{Op: program.LocalOf, Process: process, Ref: program.Ref{Base: reg}}, {Op: program.Const, Value: v}}
				all.Args = append(all.Args, &program.Expr{Op: program.Eq, Args: operands})
			}
		}
	}
	return all
}
