package report

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("differs from %s (%v):\n%s", path, err, got)
	}
}

// ring returns n processes that each buffer a write and read their neighbour's cell. The trace is
// built here so that the golden files do not depend on which run an engine finds.
func ring(n int, variable string) verify.Result {
	text := "process P[i] {\n\tx[i] = 1\n\tassume x[(i+1) % N] == 0\ndone: }\nnever count(P@done) == N\n"
	at := func(part string) ast.Pos { return ast.Pos(strings.Index(text, part) + 1) }
	prog := &program.Program{Source: ast.NewSource("ring.tso", text)}
	code := &program.Code{Nodes: []program.Node{{Labels: []string{"done"}}}}
	property := &program.Property{Bad: &program.Expr{Op: program.And}, Text: "never count(P@done) == N", Pos: at("never")}
	trace := &tso.Trace{
		Initial:   make([]program.Value, n),
		Final:     make([]program.Local, n),
		Violation: tso.Violation{Property: property, Process: -1, Pos: property.Pos, Message: "the property is broken"},
	}
	buffers := make([][]tso.Buffered, n)
	for i := range n {
		prog.Cells = append(prog.Cells, program.Cell{Variable: program.Variable{Name: fmt.Sprintf("%s[%d]", variable, i)}})
		prog.Processes = append(prog.Processes, program.Process{Name: fmt.Sprintf("P[%d]", i), Code: code})
		property.Bad.Args = append(property.Bad.Args, &program.Expr{Op: program.At, Process: i})
		buffers = append([][]tso.Buffered{}, buffers...)
		buffers[i] = []tso.Buffered{{Cell: i, Value: 1, Issue: i}}
		write := tso.Access{Access: program.Access{Write: true, Cell: i, Value: 1}}
		trace.Events = append(trace.Events, tso.Event{Process: i, Kind: tso.Store, Pos: at("x[i]"), Accesses: []tso.Access{write}, Memory: trace.Initial, Buffers: buffers})
	}
	for i := range n {
		read := tso.Access{Access: program.Access{Cell: (i + 1) % n}}
		trace.Events = append(trace.Events, tso.Event{Process: i, Kind: tso.Load, Pos: at("assume"), Accesses: []tso.Access{read}, Memory: trace.Initial, Buffers: buffers})
		trace.Overtakes = append(trace.Overtakes, tso.Overtake{Store: i, Access: n + i, Stale: true})
	}
	flush := trace.Events[0]
	flush.Kind, flush.Memory = tso.Flush, append([]program.Value{1}, trace.Initial[1:]...)
	flush.Buffers = append([][]tso.Buffered{nil}, buffers[1:]...)
	trace.Events = append(trace.Events, flush)
	stats := verify.Statistics{Configurations: 1234, Elapsed: 1500 * time.Microsecond, Memory: 1 << 20}
	return verify.Result{Program: prog, Verdict: verify.Unsafe, Engine: verify.Store, Trace: trace, Statistics: stats}
}

func ringReport(n int, variable string) Report {
	result := ring(n, variable)
	return Verification("ring.tso", verify.Options{}, result)
}

func TestLayouts(t *testing.T) {
	golden(t, "side_by_side.txt", ringReport(2, "x").Text(Style{Width: 80}))
	golden(t, "overlapping.txt", ringReport(6, "x").Text(Style{Width: 80}))
	golden(t, "folded.txt", ringReport(2, "interested_in").Text(Style{Width: 80}))
	golden(t, "named_rows.txt", ringReport(13, "x").Text(Style{Width: 80}))
}

func TestTraceJSON(t *testing.T) {
	line, err := JSON(ringReport(2, "x"))
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "ring.json", line)
}

func TestRunFitsTheWidth(t *testing.T) {
	for _, variable := range []string{"x", "waiting_for_turn", "旗旗旗旗旗旗", strings.Repeat("long", 10)} {
		for n := 2; n <= 20; n++ {
			for width := narrowest; width <= 140; width += 10 {
				_, body, _ := strings.Cut(ringReport(n, variable).Text(Style{Width: width}), "\n")
				for line := range strings.SplitSeq(body, "\n") {
					if cells(line) > width {
						t.Fatalf("%d processes in %d cells:\n%s", n, width, line)
					}
				}
			}
		}
	}
}

func TestBugWithoutStaleOvertake(t *testing.T) {
	result := ring(2, "x")
	for i := range result.Trace.Overtakes {
		result.Trace.Overtakes[i].Stale = false
	}
	text := Verification("ring.tso", verify.Options{}, result).Text(Style{})
	if !strings.Contains(text, "needs no store buffer") || strings.Contains(text, "passed it") {
		t.Error(text)
	}
}

func TestDisagreementShowsTheRun(t *testing.T) {
	unsafe := ring(2, "x")
	r := Comparison("ring.tso", program.TSO, verify.Comparison{Agreement: verify.Disagree, Results: []verify.Result{
		{Program: unsafe.Program, Verdict: verify.Safe, Engine: verify.Dual},
		unsafe,
		{Program: unsafe.Program, Engine: verify.Single, Reason: "interrupted"},
	}})
	golden(t, "disagree.txt", r.Text(Style{Width: 80}))
	want := `"verdict":"disagree","model":"tso","dual":"safe","store":"unsafe","single":"unknown"`
	if line, err := JSON(r); err != nil || !strings.Contains(line, want) {
		t.Errorf("%s, %v; want %s", line, err, want)
	}
}

func TestCaret(t *testing.T) {
	long := strings.Repeat("a", 200)
	for _, test := range []struct{ before, after, line, caret string }{
		{"x = ", "y\r\nz", "x = y", "    ^"},
		{"\tx\t", "y\tz", "    x   y   z", "        ^"},
		{"旗 e\u0301 ", "y", "旗 e\u0301 y", "     ^"},
		{"\x1b[2J\xff", "y", `\x1b[2J\xffy`, "           ^"},
		{"x =", "", "x =", "   ^"},
		{"x\r", "\n", "x", " ^"},
		{long, "y", "..." + long[:49] + "y", strings.Repeat(" ", 52) + "^"},
		{long, "y" + long, "..." + long[:24] + "y" + long[:23] + "...", strings.Repeat(" ", 27) + "^"},
	} {
		source := ast.NewSource("f", "first\n"+test.before+test.after)
		got := excerpt(Style{Width: 60}, source, ast.Pos(len("first\n"+test.before)+1))
		if want := "  2 | " + test.line + "\n    | " + test.caret + "\n"; got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
}

func TestControlCharactersNeverLeave(t *testing.T) {
	const hostile = "a\x1b[2J\r\x7f\u009b\u202e\U000e0001"
	result := ring(2, hostile)
	prog := result.Program
	prog.Processes[0].Name, result.Trace.Violation.Message = hostile, hostile
	result.Notes = []verify.Note{{Pos: 1, Message: hostile}}
	for _, r := range []Report{
		Verification(hostile, verify.Options{}, result),
		Failure(hostile, &ast.Error{Source: ast.NewSource(hostile, hostile), Pos: 2, Message: hostile, Hint: hostile}),
		Unread(hostile, errors.New(hostile)),
	} {
		line, err := JSON(r)
		var decoded header
		if err != nil || json.Unmarshal([]byte(line), &decoded) != nil || decoded.File != hostile {
			t.Errorf("%q does not decode to the file's name: %v", line, err)
		}
		all := line + r.Text(Style{}) + Progress(Style{Width: 200}, hostile, verify.Statistics{})
		if strings.ContainsFunc(all, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) {
			t.Errorf("raw control character in %q", all)
		}
	}
}

func TestColorOnlyOnRequest(t *testing.T) {
	r := Unread("f", errors.New("interrupted"))
	if got, want := r.Text(Style{Color: true}), "f: \x1b[33munknown\x1b[0m: interrupted\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := r.Text(Style{}), "f: unknown: interrupted\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgressKeepsTheNumbers(t *testing.T) {
	stats := verify.Statistics{Configurations: 1234567, Elapsed: 61 * time.Second, Memory: 3 << 29}
	got := Progress(Style{Width: 62}, "some/very/long/path/to/bakery.tso", stats)
	if want := "...h/to/bakery.tso: 1,234,567 configurations, 1m1s, 1.5 GiB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
