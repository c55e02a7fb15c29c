package stateless

import (
	"fmt"
	"os"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

func benchmark(t *testing.T, name string, n int) *program.Program {
	t.Helper()
	text, err := os.ReadFile("../bench/programs/" + name + ".tso")
	if err != nil {
		t.Fatal(err)
	}
	p, err := compile.Text(name+".tso", string(text), compile.Options{Defines: map[string]string{"N": fmt.Sprint(n)}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The counts are those that GenMC and Nidhugg find for the same programs in C.
func TestCountsWithoutReductions(t *testing.T) {
	for _, c := range []struct {
		name                string
		n                   int
		sc, tso, ra, raByRf int64 // 0 where the count is too large for a test
	}{
		{"nwriters", 6, 5040, 5040, 5040, 7},
		{"nwriters", 200, 0, 0, 0, 201},
		{"redundant_co", 5, 16632, 16632, 16632, 91},
		{"redundant_co", 10, 0, 0, 0, 331},
		{"redundant_co", 15, 0, 0, 0, 721},
		{"redundant_co", 20, 0, 0, 0, 1261},
		{"sigma", 6, 10395, 10395, 10395, 720},
		{"control_flow", 5, 5160, 5160, 5160, 43},
		{"control_flow", 12, 0, 0, 0, 4121},
		{"exponential_bug", 2, 9326, 0, 11444, 1934},
		{"fib_bench", 5, 218243, 525630, 525630, 525630},
		{"indexer", 15, 4096, 4096, 4096, 4096},
		{"filesystem", 18, 32, 32, 32, 32},
		{"ainc", 7, 5040, 5040, 5040, 5040},
		{"binc", 4, 576, 576, 576, 576},
		{"readers", 13, 8192, 8192, 8192, 8192},
		{"lastzero", 10, 3328, 3328, 3328, 3328},
		{"casrot", 9, 8597, 8597, 8597, 8597},
		{"ttas_xchg", 4, 576, 576, 576, 576},
		{"ttas_cas", 4, 576, 576, 576, 576},
		{"ticket", 6, 720, 720, 720, 720},
		{"sortnet", 8, 1, 1, 1, 1},
		{"safestack", 33, 6062, 6062, 6062, 6062},
		{"safestack", 211, 2558, 2558, 2558, 2558},
		{"sb_ring", 12, 4095, 4096, 4096, 4096},
	} {
		p := benchmark(t, c.name, c.n)
		for i, want := range []int64{c.sc, c.tso, c.ra, c.raByRf} {
			opts := []Options{{Model: SC}, {Model: TSO}, {Model: RA, Equivalence: Coherence}, {Model: RA}}[i]
			if opts.NoReductions, opts.Jobs = true, 1+i; want == 0 {
				continue
			}
			if got := run(t, p, opts); got.Verdict != verify.Safe || got.Executions != want {
				t.Errorf("%s(%d), %v, %v: %v with %d executions, want %d", c.name, c.n, opts.Model, got.Equivalence, got.Verdict, got.Executions, want)
			}
		}
	}
}

// The counts are those of Nidhugg's reads-from mode.
func TestReadsFromUnderSC(t *testing.T) {
	for _, c := range []struct {
		name string
		n    int
		want int64
	}{
		{"nwriters", 50, 51}, {"redundant_co", 10, 331}, {"sigma", 6, 720}, {"control_flow", 10, 1045}, {"exponential_bug", 2, 1909},
		{"fib_bench", 4, 19605}, {"indexer", 13, 64}, {"casrot", 8, 2048}, {"sb_ring", 8, 255},
	} {
		got := run(t, benchmark(t, c.name, c.n), Options{Model: SC, Equivalence: ReadsFrom, NoReductions: true})
		if got.Verdict != verify.Safe || got.Executions != c.want {
			t.Errorf("%s(%d): %v with %d executions, want %d", c.name, c.n, got.Verdict, got.Executions, c.want)
		}
	}
}

func TestCountsWithReductions(t *testing.T) {
	for _, c := range []struct {
		name string
		n    int
		want int64
	}{
		{"await_sum", 40, 1}, {"ainc", 100, 1}, {"binc", 12, 1}, {"slots", 20, 1}, {"sortnet", 16, 1}, {"readers", 50, 51}, {"ttas_cas", 4, 576},
	} {
		p := benchmark(t, c.name, c.n)
		for _, model := range []Model{SC, TSO, RA} {
			if got := run(t, p, Options{Model: model}); got.Verdict != verify.Safe || got.Executions != c.want || got.Blocked != 0 {
				t.Errorf("%s(%d), %v: %v with %d executions and %d blocked, want %d", c.name, c.n, model, got.Verdict, got.Executions, got.Blocked, c.want)
			}
		}
	}
}

func TestFreshCachesChangeNoCount(t *testing.T) {
	for jobs := 1; jobs <= 3; jobs++ {
		if got := run(t, benchmark(t, "fib_bench", 4), Options{Jobs: jobs, cacheBytes: 1}); got.Executions != 34205 {
			t.Errorf("%d jobs: %d executions, want 34205", jobs, got.Executions)
		}
	}
}

func TestEstimate(t *testing.T) {
	for _, c := range []struct {
		name string
		n    int
		want float64
	}{{"fib_bench", 3, 2258}, {"nwriters", 11, 479001600}, {"sb_ring", 24, 1 << 24}} {
		got := run(t, benchmark(t, c.name, c.n), Options{EstimateOnly: true, NoReductions: true})
		if got.Verdict != verify.Unknown || got.Estimate == nil || got.Estimate.Executions < c.want/3 || got.Estimate.Executions > c.want*3 {
			t.Errorf("%s(%d): %v with estimate %+v, want about %v", c.name, c.n, got.Verdict, got.Estimate, c.want)
		}
	}
}
