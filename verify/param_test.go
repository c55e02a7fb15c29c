package verify_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/verify"
)

// sizesUpTo lists the sizes with at most extra copies more than least.
func sizesUpTo(least program.Sizes, groups []program.Group, extra int) []program.Sizes {
	all := []program.Sizes{least}
	for i, group := range groups {
		for _, sizes := range all {
			for more := 1; group.Anonymous && sizes.Total()+more <= least.Total()+extra; more++ {
				larger := slices.Clone(sizes)
				larger[i] += more
				all = append(all, larger)
			}
		}
	}
	return all
}

func TestRandomTemplatesAgreeWithFixedSizes(t *testing.T) {
	t.Parallel()
	safe, needMore := 0, 0
	seeds := randprog.Seeds(300)
	for _, n := range seeds {
		source := randprog.Generate(n, randprog.Options{
			Format: parser.Format(n % 2), Features: randprog.AllFeatures &^ randprog.Wide, Processes: 2, Anonymous: true,
		})
		p := source.Compile()
		lifting, err := p.Lift()
		if err != nil {
			t.Fatalf("%v\n%s", err, source.Text)
		}
		model := []program.Model{program.TSO, program.TSO, program.SC}[n%3]
		forAll := mustRun(t, p, verify.Options{Param: true, Model: model, NoNotes: true}, ample)
		if forAll.Verdict == verify.Unknown {
			t.Fatalf("%s: %s\n%s", source.Name, forAll.Reason, source.Text)
		}
		fewest := 0
		for _, sizes := range sizesUpTo(lifting.Least, p.Groups, 2) {
			fixed := mustRun(t, p.Resize(sizes), verify.Options{Model: model, NoNotes: true}, ample)
			if fixed.Verdict == verify.Unsafe && (fewest == 0 || sizes.Total() < fewest) {
				fewest = sizes.Total()
			}
		}
		reported := 0
		if forAll.Verdict == verify.Unsafe {
			reported = len(forAll.Program.Processes)
		}
		if reported != fewest && (fewest != 0 || reported <= lifting.Least.Total()+2) {
			t.Fatalf("%s: %v with %d processes, but the fixed sizes say %d\n%s", source.Name, forAll.Verdict, reported, fewest, source.Text)
		}
		if reported == 0 {
			safe++
		} else if reported > lifting.Least.Total() {
			needMore++
		}
	}
	if programs := len(seeds); safe < programs/10 || needMore < programs/50 {
		t.Errorf("of %d programs only %d are safe and %d need further copies", programs, safe, needMore)
	}
}

func TestParamFindsBugsThatNeedManyCopies(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		fewest int
	}{
		"an overflow":                       {"shared x: 0..11\nprocess W[2] { fetch_add(x, 1); assert true }", 12},
		"a count":                           {"process W[2] { done: }\nnever count(W@done) >= 9", 9},
		"two counts":                        {"process A[1] { a: }\nprocess B[5] { b: }\nnever count(A@a) > 2 && !(count(B@b) < 2)", 5},
		"two counts of one group":           {"process W[1] { skip; a: skip; b: }\nnever count(W@a) > 3 && count(W@b) > 3", 8},
		"a count against indexed processes": {"process P[i in 0..4] { b: }\nprocess W[1] { skip; a: }\nnever count(W@a) > count(P@b)", 11},
		"named copies":                      {"process W[9] { var x: bool = any; done: }\nnever W[2]@done && W[2].x && count(W@done && !W.x) > 2", 4},
		"beside an indexed process": {
			"shared x: 0..4\nprocess P[i in 0..1] { await x == 3 + i; done: }\nprocess W[1] { atomic { assume x < 4; x += 1 } }\nnever count(P@done) > 1", 6},
	} {
		result := mustRun(t, build(t, "p.tso", c.text), verify.Options{Param: true}, ample)
		if result.Verdict != verify.Unsafe || len(result.Program.Processes) != c.fewest {
			t.Errorf("%s: %v %s with %d processes, want unsafe with %d", name, result.Verdict, result.Reason, len(result.Program.Processes), c.fewest)
		}
	}
}

func TestParamGivesUpBeyondItsCopies(t *testing.T) {
	result := mustRun(t, build(t, "p.tso", "process W[2] { done: }\nnever count(W@done) > 100"), verify.Options{Param: true}, ample)
	if result.Verdict != verify.Unknown || !strings.Contains(result.Reason, "more than 64 copies of W") {
		t.Errorf("got %v %q", result.Verdict, result.Reason)
	}
}

func TestParamRefusesWhatIsUndecidable(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
		mentions   string
	}{
		{"p.tso", "const N = 2\nshared x: 0..9\nprocess W[N] {\n assert x < N }", 4, "'N', the number of copies of W"},
		{"p.tso", "const N = 2\nconst M = N + 1\nshared a[M]: bool\nprocess W[N] { assert !a[0] }", 3, "'N'"},
		{"p.tso", "const N = 2\nconst M = N\nshared a[N]: bool\nprocess W[M] { assert !a[0] }", 3, "'N'"},
		{"p.tso", "shared x: bool\nprocess W[2] { x = true }\nfinal x", 3, "final"},
		{"p.tso", "process W[2] { l: }\nnever count(W@l) == 2", 2, "exceeds a constant"},
		{"p.tso", "process W[2] { skip; l: }\nnever !W@l", 2, "exceeds a constant"},
		{"p.tso", "process A[2] { l: }\nprocess B[2] { l: }\nnever count(A@l) > count(B@l)", 3, "exceeds a constant"},
		{"p.tso", "process W[1] { l: }\nnever count(W@l && W[0]@l) > 1", 2, "singles out"},
		{"p.tso", "process P[i in 0..1] { assert true }", 1, "no process has anonymous copies"},
		{"p.tso", "shared next, serving: int\nprocess W[2] { var t = fetch_add(next, 1); await serving == t; l: serving = t + 1 }\nnever count(W@l) > 1", 1, "'next' has no range"},
		{"p.rmm", "forbidden L\nprocess\ndata x = 0 : [0:1]\ntext L: nop", 2, "data of its own"},
	} {
		_, err := run(build(t, c.name, c.text), verify.Options{Param: true}, ample)
		located, ok := errors.AsType[*ast.Error](err)
		if !ok || located.Source.Line(located.Pos) != c.line || !strings.Contains(located.Message, c.mentions) || !strings.Contains(located.Hint, "fixed size") {
			t.Errorf("%q: got %v, want line %d and %q", c.text, err, c.line, c.mentions)
		}
	}
}

func TestParamCorpus(t *testing.T) {
	folder := filepath.Join("..", "..", "shared", "corpus")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no corpus at", folder)
	}
	for _, row := range strings.Split(strings.TrimSpace(readFile(t, filepath.Join(folder, "param", "verdicts.tsv"))), "\n")[1:] {
		fields := strings.Split(row, "\t")
		result := mustRun(t, build(t, fields[0], readFile(t, filepath.Join(folder, fields[0]))), verify.Options{Param: true}, ample)
		if processes := strconv.Itoa(len(result.Program.Processes)); result.Verdict.String() != fields[1] || fields[2] != "-" && fields[2] != processes {
			t.Errorf("%s: %v with %s processes", row, result.Verdict, processes)
		}
	}
}
