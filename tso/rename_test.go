package tso

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/internal/reference"
	"github.com/dualtso/dualtso/program"
)

// linked returns a program that passes the values 0 to 2 around as handles, with 3 for none. Some have
// a statement or a property that tells those values apart.
func linked(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 11))
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	head, self := "P[i in 0..2]", "i"
	switch r.IntN(4) {
	case 0:
		head, self = "P[2]", "b"
	case 1:
		head, self = "P[i in 1..3]", "i - 1"
	}
	statement := func() string {
		form := pick("X = L", "X = S", "L = X", "L = X", "next[S] = L", "next[L] = S", "L = next[L]", "L = xchg(X, S)", "L = any",
			"if cas(X, L, S) { n = 1 }", "flag[S] = true", "flag[L] = true", "if flag[L] { n = 1 }", "await flag[L]", "await X != L",
			"if X == S { n = 1 }", "if a == b { n = 1 - n }", "fence", "sfence", "X = 3", "atomic { L = X; X = next[L] }",
			"shifted[L + 1] = true", "if shifted[S + 1] { n = 1 }", "assume L != 3")
		if r.IntN(12) == 0 {
			form = pick("X = V", "assume L != V", "if a < b { n = 1 }", "L = (L + 1) % 3", "flag[V] = true", "if flag[V] { n = 1 }",
				"if shifted[L] { n = 1 }", "L = next[V]", "var narrow: 0..1 = L; X = narrow", "own[L] = 1; n = own[V]", "own[0] = L; X = own[n]",
				"X = (S + 1) % 3", "flag[(S + 1) % 3] = true", "if flag[n] { n = 1 }", "L = n", "short[L] = true", "L = wild", "wild = L",
				"if S == V { n = 1 }", "shifted[L + S] = true")
		}
		return "{ " + strings.NewReplacer("X", pick("x", "y"), "L", pick("a", "b"), "S", self, "V", pick("0", "1", "2")).Replace(form) + " }"
	}
	var body strings.Builder
	for range 2 + r.IntN(3) {
		fmt.Fprintf(&body, "if true %s\n", statement())
	}
	start := pick("3", "0", "1", self)
	if self == "b" {
		start = "any"
	}
	return fmt.Sprintf(`shared x: 0..3 = %s
shared y, next[4]: 0..3 = 3
shared flag[4], shifted[6], short[2]: bool
shared wild: 0..%s
process %s {
var n: 0..1
var own[4]: 0..3
var b: 0..3 = %s
var a: 0..3 = %s
%s
%s
}
%s
`, pick("3", "3", "0", "2"), pick("3", "3", "2 = any"), head, start, pick("3", "b"), body.String(),
		pick("assume n == 1; done:", "assume a == b; done:", "assume a != b && a != 3; done:", "assume n == 0 && a != 3; done:"),
		pick("never count(P@done) > 1", "never count(P@done) > 1", "never count(P@done) > 1 && count(P.n == 0) > 0", "never count(P@done) > 0",
			"never P[1]@done && count(P@done) > 1", "never P[1]@done", "never count(P@done && P.a == 1) > 0", "final x != 1", "final !flag[2]", "final x != y"))
}

func eachLinked(t *testing.T, test func(seed uint64, p *program.Program)) {
	for _, seed := range randprog.Seeds(600) {
		p, err := compile.Text("linked.tso", linked(seed), compile.Options{})
		if err != nil {
			t.Error(err)
		} else {
			test(seed, p)
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, linked(seed))
		}
	}
}

// allMoves collects the moves from one state under every memory, each after a renaming.
type allMoves struct {
	machine *program.Machine
	handles *program.Handles
	process int
	by      program.Renaming
	moves   map[string]program.State
}

func (v allMoves) from(state program.State) map[string]program.State {
	v.moves = map[string]program.State{}
	automaton := v.machine.Automaton(v.process)
	for i := range automaton.Transitions(state) {
		automaton.Fire(&automaton.Transitions(state)[i], nil, v)
	}
	return v.moves
}

func (v allMoves) Load(p program.Pause) {
	values, _ := v.machine.Choices(v.machine.Program.Cells[p.Cell()].Domain)
	for value := range values {
		p.Keep().Resume(value, v)
	}
}

func (v allMoves) Arrive(move program.Move) {
	key := fmt.Sprint(move.Op, v.handles.RenameState(v.process, move.To, v.by))
	for _, a := range move.Accesses {
		a.Cell, a.Value = v.handles.RenameCell(a.Cell, a.Value, v.by)
		key += fmt.Sprint(a)
	}
	v.moves[key] = move.To
}

// compareMoves checks that swapping two handles maps the moves of each local state to those of its
// image. It returns how many states it has compared.
func compareMoves(t *testing.T, m *program.Machine) (compared int) {
	t.Helper()
	h := m.Handles()
	for i := 1; h != nil && i < len(h.Sort); i++ {
		if h.Sort[i-1] != h.Sort[i] {
			continue
		}
		same, swap := identity(len(h.Sort)), identity(len(h.Sort))
		swap[i-1], swap[i] = swap[i], swap[i-1]
		for process := range m.RoleOf {
			for k, states := 0, []program.State{m.Start(process)}; k < len(states); k++ {
				image := allMoves{machine: m, handles: h, process: h.RenameProcess(process, swap), by: same}.from(h.RenameState(process, states[k], swap))
				moves := allMoves{machine: m, handles: h, process: process, by: swap}.from(states[k])
				if !maps.EqualFunc(moves, image, func(_, _ program.State) bool { return true }) {
					t.Errorf("process %d at %v: its moves become %v, but its image has %v", process, m.Automaton(process).Local(states[k]), moves, image)
					return compared
				}
				for _, to := range moves {
					if !slices.Contains(states, to) {
						states = append(states, to)
					}
				}
				compared++
			}
		}
	}
	return compared
}

func TestRenamingMapsMovesToMoves(t *testing.T) {
	compared := 0
	eachLinked(t, func(_ uint64, p *program.Program) {
		compared += compareMoves(t, program.NewMachine(p, meter.New(t.Context()), program.MachineOptions{}))
	})
	if compared == 0 {
		t.Error("no program had handles")
	}
}

// slotLock is a .rmm program in which a process marks the global that it points to and publishes the
// pointer in its own data. After the given statement, it checks that the other has published none.
func slotLock(between string) string {
	return `forbidden CS CS
data a = 0 : [0:1]  b = 0 : [0:1]  c = 0 : [0:1]
process(2)
data mine = 3 : [0:3]
registers $p = * : [0:3]
text
read: [$p] = 0; write: [$p] := 1; write: mine[my] := $p; ` + between + `; read: mine[0] = 3; CS: nop`
}

func TestRenamedPrograms(t *testing.T) {
	for _, c := range []struct {
		name, text      string
		renamed, unsafe bool
		escapes         int
	}{
		{"pointers.rmm", slotLock("nop"), true, true, 0},
		{"fenced pointers.rmm", slotLock("fence"), true, false, 1},
		// The two branches of an if share one expression, so a constant stands in two places.
		{"an index in only one branch.tso", `shared x: 0..2 = 2
process A { var r: 0..2 = x; if r == 2 { fence } else { fence; assert r != 2 } }
process B { var r: 0..2 = x; either { assume r == 0; fence } or { assume !(r == 2); fence; assert r != 0 } }
process C { var r: 0..2 = x; either { assume r == 1; fence } or { assume !(r == 2); fence; assert r != 1 } }
process D { x = any }`, false, true, 0},
		{"a choice that is tried in part.tso", `shared x: 0..7 = 7
process P { var r: int = any; assume r == x; assert false }
process Q { x = any }`, false, true, 0},
		{"ranges that block a family.rmm", `forbidden E E E *
data turn = 3 : [0:3]
process registers $r = 0 : [0:1] text read: turn = 0; $r := 2; E: nop
process registers $r = 0 : [0:1] text read: turn = 1; $r := 2; E: nop
process registers $r = 0 : [0:1] text read: turn = 2; $r := 2; E: nop
process registers $t = * : [0:2] text write: turn := $t`, true, false, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := compile.Text(c.name, c.text, compile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var last *search
			run, m, err := explore(p, meter.New(t.Context()), Options{renameAtOnce: true}, func(s *search) { last = s })
			if err != nil || (run != nil) != c.unsafe {
				t.Fatalf("run %v, error %v", run, err)
			}
			if run != nil {
				if _, err := Replay(t.Context(), run, program.TSO); err != nil {
					t.Error(err)
				}
			} else if escapes := m.Escapes(); len(escapes) != c.escapes {
				t.Errorf("escapes at %v, want %d", escapes, c.escapes)
			}
			if renamed := last.renamer != nil; renamed != c.renamed {
				t.Errorf("renamed: %v", renamed)
			}
			compareMoves(t, m)
		})
	}
}

func TestRenamingKeepsVerdicts(t *testing.T) {
	renamed := map[reference.Verdict]int{}
	eachLinked(t, func(seed uint64, p *program.Program) {
		model := program.Model(seed % 3)
		opts := Options{Model: model, renameAtOnce: true, Disable: []program.Reductions{0, program.Symmetry, program.PartialOrder | program.DeadCells}[seed/3%3]}
		var last *search
		run, _, err := explore(p, meter.New(t.Context()), opts, func(s *search) { last = s })
		if err != nil {
			t.Error(err)
		}
		switch {
		case last.renamer == nil:
		case run != nil:
			if _, err := Replay(t.Context(), run, model); err != nil {
				t.Error(err)
			}
			renamed[reference.Unsafe]++
		case reference.Explore(p, reference.Options{Model: model, BufferBound: 4, MaxStates: 20_000}).Verdict == reference.Unsafe:
			t.Errorf("safe under %v, but the reference finds a bug", model)
		default:
			renamed[reference.Safe]++
		}
	})
	if min(renamed[reference.Safe], renamed[reference.Unsafe]) < 50 {
		t.Errorf("too few programs were renamed: %v", renamed)
	}
}

func TestQueueLockIsSmallWhenRenamed(t *testing.T) {
	text, err := os.ReadFile("../examples/mcs.tso")
	if err != nil {
		t.Fatal(err)
	}
	p, err := compile.Text("mcs.tso", string(text), compile.Options{Defines: map[string]string{"N": "6"}})
	if err != nil {
		t.Fatal(err)
	}
	var gauge meter.Gauge
	outcome, err := Search(meter.Attach(t.Context(), &gauge), p, Options{})
	// Without renaming there are millions.
	if stored := gauge.Stored.Load(); err != nil || outcome.Run != nil || stored > 20_000 {
		t.Errorf("%d configurations, run %v, error %v", stored, outcome.Run, err)
	}
}
