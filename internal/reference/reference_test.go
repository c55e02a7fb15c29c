package reference_test

import (
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/program"
)

// pair builds two processes over x, y and z, each with the locals a and b.
func pair(t *testing.T, p, q, property string) *program.Program {
	t.Helper()
	text := "shared x, y, z: 0..2\nprocess P { var a, b: 0..2; " + p + " }\nprocess Q { var a, b: 0..2; " + q + " }\n" + property
	compiled, err := compile.Text("pair.tso", text, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestModels(t *testing.T) {
	const bothZero, stale = "final P.a + Q.a > 0", "final Q.a <= Q.b"
	for _, c := range []struct{ name, p, q, property, verdicts string }{
		{"store buffering", "x = 1; a = y", "y = 1; a = x", bothZero, "safe unsafe unsafe"},
		{"fences", "x = 1; fence; a = y", "y = 1; fence; a = x", bothZero, "safe safe safe"},
		{"store fences pass loads", "x = 1; sfence; a = y", "y = 1; sfence; a = x", bothZero, "safe unsafe unsafe"},
		{"failed cas is a fence", "x = 1; cas(z, 1, 2); a = y", "xchg(y, 1); a = x", bothZero, "safe safe safe"},
		{"message passing", "x = 1; y = 1", "a = y; b = x", stale, "safe safe unsafe"},
		{"ordered stores", "x = 1; sfence; y = 1", "a = y; b = x", stale, "safe safe safe"},
		{"fence outlives its store", "x = 1; z = 1; sfence; y = 1", "a = y; b = x", stale, "safe safe safe"},
		{"coherence", "x = 1; x = 2", "a = x; b = x", stale, "safe safe safe"},
		{"forwarding", "x = 1; x = 2; assert x == 2", "skip", "", "safe safe safe"},
		{"final waits for buffers", "x = 1", "y = 1", "final x + y == 2", "safe safe safe"},
		{"block is one step", "atomic { a = 1; x = 1; x = 0; a = 0 }", "a = x", "never P.a + Q.a > 0", "safe safe safe"},
		{"any value", "a = any; x = a", "assert x != 2", "", "unsafe unsafe unsafe"},
		{"endless stores", "loop { x = 1 }", "assert x != 2", "", "safe unknown unknown"},
		{"overflow", "var n = 2; loop { n = n * n }", "assert x == 0", "", "unknown unknown unknown"},
		{"huge choice", "var n: int = any; assert n != 77", "skip", "", "unknown unknown unknown"},
	} {
		p, got := pair(t, c.p, c.q, c.property), ""
		for _, model := range []program.Model{program.SC, program.TSO, program.PSO} {
			got += " " + reference.Explore(p, reference.Options{Model: model}).Verdict.String()
		}
		if got[1:] != c.verdicts {
			t.Errorf("%s under sc, tso and pso: got%s, want %s", c.name, got, c.verdicts)
		}
	}
}

func TestStateLimit(t *testing.T) {
	p := pair(t, "x = 1", "y = 1", "final x == y")
	if got := reference.Explore(p, reference.Options{MaxStates: 3}).Verdict; got != reference.Unknown {
		t.Errorf("got %v, want unknown", got)
	}
}

func TestReachableIgnoresProperties(t *testing.T) {
	outcomes := map[[2]program.Value]bool{}
	p := pair(t, "x = 1; z = y", "y = 1; y = x + 1", "never P.a == 0")
	complete := reference.Reachable(p, reference.Options{}, func(env *program.Env, ended bool) {
		if ended {
			outcomes[[2]program.Value(env.Memory[1:])] = true
		}
	})
	if !complete || len(outcomes) != 5 {
		t.Errorf("complete %v with final (y, z) in %v, want five outcomes", complete, outcomes)
	}
}
