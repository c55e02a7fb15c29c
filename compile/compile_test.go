package compile_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
)

func mustCompile(t *testing.T, name, text string, defines map[string]string) *program.Program {
	t.Helper()
	prog, err := compile.Text(name, text, compile.Options{Defines: defines, AllowNoProperty: true})
	if err != nil {
		t.Fatal(err)
	}
	return prog
}

// accesses lists, in the order of the nodes, the edges of process 0 that a memory model cares about.
func accesses(prog *program.Program) string {
	var words []string
	for _, node := range prog.Processes[0].Code.Nodes {
		for _, edge := range node.Edges {
			switch edge.Op {
			case program.Load:
				words = append(words, "load:"+prog.Cells[edge.Cell.Base].Name)
			case program.Store:
				words = append(words, "store:"+prog.Cells[edge.Cell.Base].Name)
			case program.Fence, program.StoreFence, program.Lock, program.Snapshot, program.Commit:
				words = append(words, [...]string{"fence", "sfence", "lock", "snapshot", "commit"}[edge.Op-program.Fence])
			}
		}
	}
	return strings.Join(words, " ")
}

func TestAccesses(t *testing.T) {
	wrap := map[string]string{
		"a.tso": "shared x, y, a[2]; process P { %s }",
		"a.rmm": "forbidden * data x = 0 y = 0 process registers $r = 0 text %s",
	}
	for _, c := range []struct{ name, code, want string }{
		{"a.tso", "x = y + x + y", "load:y load:x load:y store:x"},
		{"a.tso", "a[x] += y", "load:x load:a[0] load:y store:a[0]"},
		{"a.tso", "a[2 - 1] = 0 * y", "load:y store:a[1]"},
		{"a.tso", "if false && x == 0 { x = 1 }; y = 1", "store:y"},
		{"a.tso", "if 1 > 2 { fence } else { sfence }", "sfence"},
		{"a.tso", "fetch_add(x, y)", "load:y lock load:x store:x commit"},
		{"a.tso", "atomic { var r = x }", "lock load:x commit"},
		{"a.tso", "atomic { xchg(x, 1); fence }", "lock load:x store:x commit"},
		{"a.rmm", "cas(x, 0, 1)", "lock load:x store:x commit"},
		{"a.rmm", "locked write: [1] := 1", "lock store:y commit"},
		{"a.rmm", "slocked write: x := 1; llfence; fence", "store:x sfence fence"},
		{"a.rmm", "locked { read: x = 0; read: $r := y }", "snapshot load:x load:y commit"},
		{"a.rmm", "locked { nop; locked { syncwr: x := 1 } }", "lock store:x commit"},
	} {
		if got := accesses(mustCompile(t, c.name, fmt.Sprintf(wrap[c.name], c.code), nil)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.code, got, c.want)
		}
	}
}

func TestGroups(t *testing.T) {
	prog := mustCompile(t, "a.tso", "process A {}\nprocess B[2] {}\nprocess C[i in 3..4] { var me = i }", nil)
	var got []string
	for _, group := range prog.Groups {
		for _, process := range prog.Processes[group.First : group.First+group.Count] {
			got = append(got, fmt.Sprintf("%s %v %v %d", process.Name, group.Anonymous, process.Init, len(process.Code.Nodes)))
		}
	}
	want := []string{"A false [] 1", "B[0] true [] 1", "B[1] true [] 1", "C[3] false [3] 1", "C[4] false [4] 1"}
	if !reflect.DeepEqual(got, want) || prog.Processes[1].Code != prog.Processes[2].Code {
		t.Errorf("got %q, want %q with one Code for B", got, want)
	}
}

func TestDefines(t *testing.T) {
	const text = "const SIZE = 1; const TWICE = 2*SIZE; const ON = true; shared x = TWICE, y = ON; process P {}"
	prog := mustCompile(t, "a.tso", text, map[string]string{"SIZE": "-4", "ON": "false"})
	if x, y := prog.Cells[0].Init, prog.Cells[1].Init; x != -8 || y != 0 {
		t.Errorf("got x = %d and y = %d, want -8 and 0", x, y)
	}
	for _, c := range []struct{ name, value, want string }{
		{"SIZ", "1", "no constant 'SIZ'"}, {"SIZE", "true", "must be a number"}, {"ON", "0", "must be true or false"},
	} {
		_, err := compile.Text("a.tso", text, compile.Options{Defines: map[string]string{c.name: c.value}})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("-D %s=%s: got %v, want %q", c.name, c.value, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	series := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i+1, i)
		}
		return text.String()
	}
	for _, c := range []struct{ name, text, want string }{
		{"size.tso", strings.Repeat(" ", 5<<20), "larger than"},
		{"name.tso", "shared " + strings.Repeat("x", 256), "characters"},
		{"unused.tso", "process P { assert forall i in 0..99999: forall j in 1..0: " + strings.Repeat("true && ", 1e4) + "true }", "too large"},
		{"brackets.tso", "const A = " + strings.Repeat("(", 1e5), "nested"},
		{"sum.tso", "const A = 1" + strings.Repeat("+1", 1e5), "nested"},
		{"blocks.rmm", "forbidden * process text " + strings.Repeat("{", 1e5), "nested"},
		{"macros.rmm", "macro m0() nop; endmacro " + series(40, "macro m%d() m%d() m%[2]d() endmacro ") + "m40()", "macros expand"},
		{"inlining.tso", "shared x; proc f0() { x = 1 }" + series(40, "proc f%d() { f%d(); f%[2]d() }") + "process P { f40() }", "too large"},
		{"calls.tso", "proc f0() {}" + series(100, "proc f%d() { f%d() }") + "process P { f100() }", "calls are nested"},
		{"cases.tso", "process P {} never forall i in 0..9223372036854775807: true", "too large"},
		{"loads.tso", "shared x: bool; process P { await exists i in 0..99999999: x }", "too large"},
		{"copies.tso", "process P[i in -9223372036854775807-1..9223372036854775807] {}", "processes"},
		{"copies.rmm", "forbidden * process(4000000000) text nop", "processes"},
		{"array.tso", "shared a[65536][9223372036854775807]", "elements"},
		{"arrays.tso", "process P[i in 1..1000] { var a[65536] }", "too large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err, _ := mistake(t, c.name, c.text); !strings.Contains(err.Message, c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
	many := "const N = 1024; shared a[N]: bool; process P[i in 0..N-1] { a[i] = true; cs: } never count(P@cs) > 1"
	if prog := mustCompile(t, "many.tso", many, nil); len(prog.Processes) != 1024 {
		t.Errorf("got %d processes, want 1024", len(prog.Processes))
	}
}
