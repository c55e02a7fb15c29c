package page_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/internal/report"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination"
	"github.com/dualtso/dualtso/verify"
)

// sb has only one failing run: A reads y, B runs to its end, and then x reaches memory.
const sb = `shared x, y: 0..1 // a comment
process A {
	x = 1
	var r = y
}
process B {
	y = 1
	fence
	var r = x
}
final A.r == 1 || B.r == 1
`

func verified(ctx context.Context, t *testing.T, file, text string, model program.Model) (report.Report, verify.Result) {
	t.Helper()
	prog, err := compile.Text("model.tso", text, compile.Options{})
	if err != nil {
		return report.Failure(file, err), verify.Result{}
	}
	options := verify.Options{Model: model, Jobs: 1}
	result, err := verify.Verify(ctx, prog, options)
	if err != nil {
		t.Fatal(err)
	}
	return report.Verification(file, options, result), result
}

func answer(t *testing.T, file, text string) report.Report {
	t.Helper()
	r, _ := verified(t.Context(), t, file, text, program.TSO)
	return r
}

func fenced(t *testing.T, file, text string) report.Report {
	t.Helper()
	tree, err := parser.Parse(file, []byte(text), parser.TSO)
	if err != nil {
		t.Fatal(err)
	}
	options := fencing.Options{Verify: verify.Options{Jobs: 1}, Runs: true, Removable: true}
	result, err := fencing.Find(t.Context(), tree, options)
	if err != nil {
		t.Fatal(err)
	}
	return report.Fencing(file, options, result, report.Edit{})
}

// ring has n processes that each write their own cell and find their neighbour's unset.
func ring(n int) string {
	return fmt.Sprintf("const N = %d\nshared x[N]: bool\nprocess P[i in 0..N-1] {\nx[i] = true\nassume !x[(i+1) %% N]\ndone: skip }\nnever count(P@done) == N", n)
}

func TestKeyboard(t *testing.T) {
	b := open(t, answer(t, "sb.tso", sb))
	b.expect("header > :not(.details)", "unsafe", "sb.tso", "-D FENCE=false")
	b.expect(".head .tag", "A", "B")
	b.expect(".action", "write x=1", "read y=0", "write y=1", "fence", "read x=0", "flush x=1")
	b.expect(".cell .name", "x", "y")
	b.expect(".counter", "step 2 of 6")
	b.expect(".buffer .store.bad", "x=1")
	for _, step := range []struct{ key, number, memory, buffer, line string }{
		{kb.Home, "0", "0 0", "", ""},
		{kb.ArrowLeft, "0", "0 0", "", ""},
		{kb.ArrowRight, "1", "0 0", "x=1", "3"},
		{"n", "2", "0 0", "x=1", "4"},
		{kb.ArrowRight, "3", "0 1", "x=1", "7"},
		{kb.End, "6", "1 1", "", "3"},
		{kb.ArrowRight, "6", "1 1", "", "3"},
		{kb.ArrowLeft, "5", "0 1", "x=1", "9"},
	} {
		b.press(step.key)
		b.expect(".counter", "step "+step.number+" of 6")
		b.expect(".cell .value", strings.Fields(step.memory)...)
		b.expect(".buffer .store", strings.Fields(step.buffer)...)
		b.expect(".line.current .number", strings.Fields(step.line)...)
	}
	b.press(kb.ArrowLeft + " ")
	b.do(chromedp.WaitReady(chromedp.CSS(".row:last-child[aria-current]")), chromedp.WaitReady(chromedp.CSS(".play[aria-pressed=false]")))
}

func TestMouse(t *testing.T) {
	b := open(t, answer(t, "sb.tso", sb))
	for _, click := range [][2]string{
		{".control.last", "6"}, {".control.back", "5"}, {".control.first", "0"}, {".control.forward", "1"},
		{".row:nth-of-type(4)", "4"}, {".line:nth-child(9)", "5"}, {".sentence", "2"}, {"input[type=range]", "3"},
		{".line:nth-child(3)", "6"}, {".line:nth-child(3)", "1"},
	} {
		b.click(click[0])
		b.expect(".counter", "step "+click[1]+" of 6")
	}
}

func TestArrowJoinsTheWriteAndTheRead(t *testing.T) {
	b := open(t, answer(t, "sb.tso", sb))
	middle := func(r box) float64 { return (r.Top + r.Bottom) / 2 }
	near := func(a, b float64) bool { return math.Abs(a-b) < 2 }
	for _, width := range []int64{1280, 360} {
		b.resize(width, 800)
		steps, arrows, tips, bars := b.boxes(".step"), b.boxes("path.arrow"), b.boxes("path.tip"), b.boxes("path.wait")
		if len(arrows) != 1 || len(tips) != 1 || len(bars) != 1 {
			t.Fatalf("arrows %v, tips %v, bars %v", arrows, tips, bars)
		}
		write, read, flush := steps[0], steps[1], steps[5]
		if !near(arrows[0].Left, write.Right) || !near(arrows[0].Top, middle(write)) || !near(tips[0].Left, read.Right) || !near(middle(tips[0]), middle(read)) {
			t.Errorf("width %d: arrow %v with tip %v does not lead from %v to %v", width, arrows[0], tips[0], write, read)
		}
		if !near(bars[0].Top, middle(write)) || !near(bars[0].Bottom, middle(flush)) {
			t.Errorf("width %d: bar %v does not last from %v to %v", width, bars[0], write, flush)
		}
		if evaluate[bool](b, all("html, .lanes")+".some(e => e.scrollWidth > e.clientWidth)") {
			t.Errorf("width %d: the page scrolls sideways", width)
		}
	}
}

// The page rebuilds each state from changes, so it is held against the interpreter's snapshots.
func TestStatesAreThoseOfTheInterpreter(t *testing.T) {
	const text = `shared data, flag, turn: 0..3
process A { data = 1; data = 2; var own = data; flag = 1; assume turn == 0; done: }
process B { xchg(turn, 1); assume data == 0; assume %s; done: }
never A@done && B@done`
	b := newTab(t)
	for model, condition := range map[program.Model]string{program.TSO: "data == 1", program.PSO: "flag == 1 && data == 0"} {
		r, result := verified(t.Context(), t, "f", fmt.Sprintf(text, condition), model)
		b.load(r)
		cells := b.texts(".cell .name")
		var want []string
		for _, event := range result.Trace.Events {
			var state []string
			for cell, c := range result.Program.Cells {
				if slices.Contains(cells, c.Name) {
					state = append(state, fmt.Sprint(event.Memory[cell]))
				}
			}
			for _, store := range slices.Concat(event.Buffers...) {
				state = append(state, fmt.Sprintf("%s=%d", result.Program.Cells[store.Cell].Name, store.Value))
			}
			want = append(want, strings.Join(state, " "))
		}
		b.press(kb.Home)
		// A store that is flushed at once is one step on the page, so some snapshots are passed over.
		for step := range b.texts(".row") {
			b.press(kb.ArrowRight)
			got := strings.Join(b.texts(".cell .value, .buffer .store"), " ")
			i := slices.Index(want, got)
			if i < 0 || i > 1 {
				t.Fatalf("%v, step %d: the page shows %q, and the interpreter goes on with %q", model, step+1, got, want)
			}
			want = want[i+1:]
		}
		if len(want) > 0 {
			t.Errorf("%v: the page ends before %q", model, want)
		}
	}
}

func TestLargeRunsKeepTheStepInSight(t *testing.T) {
	const long = "shared n: 0..500\nprocess P { for i in 1..500 { n = i }; assert n == 0 }"
	b := newTab(t)
	for _, text := range []string{long, ring(12)} {
		b.load(answer(t, "large.tso", text))
		for _, key := range []string{kb.End, kb.Home + kb.ArrowRight, "n"} {
			b.press(key)
			b.expectInSight("[aria-current] .step")
			b.expectInSight(".line.current .number")
			b.expectInSight(".counter")
		}
	}
}

func TestLongRunIsDrawnInParts(t *testing.T) {
	b := open(t, answer(t, "long.tso", strings.Replace(sb, "var r = y", "var r = 0; for i in 1..900 { r = y; assume r == 0 }", 1)))
	b.press(kb.Home)
	b.expect(".beyond", "Later steps")
	b.click(".beyond")
	b.expect(".beyond, [aria-current] .number, .buffer .store", "x=1", "Earlier steps", "401", "Later steps")
	// The store is far above, but its bar still runs past these rows.
	bars, rows := b.boxes("path.wait"), b.boxes(".row")
	if len(bars) != 1 || bars[0].Top > rows[0].Top || bars[0].Bottom < rows[len(rows)-1].Bottom {
		t.Errorf("bars %v beside rows from %v to %v", bars, rows[0], rows[len(rows)-1])
	}
}

func TestAnswersWithoutARun(t *testing.T) {
	stopped, stop := context.WithCancelCause(t.Context())
	stop(errors.New("interrupted"))
	unknown, _ := verified(stopped, t, "ring.tso", ring(30), program.TSO)
	safe := strings.Replace(sb, "x = 1", "x = 1; fence", 1)
	b := open(t, answer(t, "safe.tso", safe), unknown, report.Unread("late.tso", context.Cause(stopped)),
		answer(t, "typo.tso", "shared flag: bool\nprocess P { flg = true }"), answer(t, "start.tso", "process P { here: }\nnever P@here"),
		report.Failure("gone.tso", errors.New("cannot read it")), answer(t, "cut.tso", "process P {\n"))
	b.expect("select :checked", "typo.tso: error")
	b.expect(".line.bad .marked", "flg")
	b.do(chromedp.Focus(chromedp.CSS("select")))
	b.press(kb.ArrowUp)
	b.expect(".verdict, .reason, .line", "unknown", "interrupted")
	b.press(kb.ArrowUp)
	b.expect(".verdict, .reason, .line:first-child code", "unknown", "interrupted", "const N = 30")
	b.press(kb.ArrowUp)
	b.expect(".verdict, .finding.good b, .line.good .number, .run", "safe", "holds in every run", "11")
	b.expect(".line:first-child code span", "shared", "0", "1", "// a comment")
	for _, want := range []string{"unknown", "unknown", "error", "unsafe", "error", "error"} {
		b.press(kb.ArrowDown)
		b.expect(".verdict", want)
	}
	b.expect(".line.bad .number", "1")
}

func TestProposedFences(t *testing.T) {
	b := open(t, fenced(t, "sb.tso", strings.NewReplacer("\tfence", "\tskip", "r = x", "r = x; fence").Replace(sb)))
	b.expect(".verdict, .reason", "fixed", "2 fences, proved minimum")
	b.expect(".line:has(+ .inserted) code, .inserted code, .remark", "    x = 1", "    fence", "in A", "    y = 1", "    fence", "in B")
	b.expect(".finding.good > p", "It keeps A's write of x (line 3) before its read of y (line 4).", "It keeps B's write of y (line 7) before its read of x (line 9).")
	b.expect(".finding.warning b, .line.warning .marked", "this fence can be removed", "fence")
	b.expect(".run h2, .buffer .store.bad, .absent .remark", "Why the fence after line 3 is needed", "x=1", "in A")
	b.click(".finding:nth-of-type(2) .offer")
	b.expect(".run h2, .buffer .store.bad, .absent .remark", "Why the fence after line 7 is needed", "y=1", "in B")
	b.expect(".line.current .number", "9")
}

func checked(t *testing.T, text string, fair bool) report.Report {
	t.Helper()
	prog, err := compile.Text("model.tso", text, compile.Options{AllowNoProperty: true})
	if err != nil {
		t.Fatal(err)
	}
	options := termination.Options{Fair: fair}
	result, err := termination.Check(t.Context(), prog, options)
	if err != nil {
		t.Fatal(err)
	}
	return report.Termination("model.tso", prog, options, result)
}

func TestLassoGoesRound(t *testing.T) {
	b := open(t, checked(t, "shared x, y: bool\nprocess P { y = true; fence\nloop { x = true; fence; x = false; fence } }\nprocess Q { assume false }", true))
	b.expect(".verdict, .remark", "diverges", "P loops for ever", "Q is held up for ever")
	rows, loop := len(b.texts(".row")), b.texts(".banner ~ .row .number")
	if len(loop) < 4 || len(loop) == rows {
		t.Fatalf("the loop is %q of %d rows", loop, rows)
	}
	b.expect("[aria-current] .number", loop[0])
	memory := b.texts(".cell .value")
	b.press(kb.End + kb.ArrowRight)
	b.expect("[aria-current] .number", loop[0])
	b.expect(".cell .value", memory...)
}

func TestTerminationProof(t *testing.T) {
	b := open(t, checked(t, "shared n: int = 9\nprocess P {\nwhile n > 0 { n = n - 1 } }", false))
	b.expect(".verdict, .line.good .number, .run", "terminates", "3")
	if items := b.texts(".item"); len(items) != 1 || !strings.Contains(items[0], "lowers n") {
		t.Errorf("the proof is %q", items)
	}
}

func TestTheUsersTextStaysText(t *testing.T) {
	const markup = `</script></pre></title><!--<script>alert(1)</script><img src=x onerror=alert(1)>&amp;{{script}}`
	const hidden, spelled = "\u202e\x1b\u2028", `\u202e\x1b\u2028`
	comment := "// " + markup + hidden
	text := comment + "\xff\r\nshared __proto__, constructor: bool\r\n" +
		"process innerHTML { __proto__ = true; assert constructor, \"" + markup + "\" }\r\n"
	b := newTab(t)
	for _, r := range []report.Report{answer(t, markup+hidden, text), fenced(t, markup+hidden, text)} {
		b.load(r)
		b.expect("h1", markup+spelled)
		b.expect(".comment", "// "+markup+spelled+`\xff`)
		b.expect(".head .tag, .finding b", "assertion failed: "+markup, "innerHTML")
		b.expect(".cell .name", "__proto__", "constructor")
		b.expect("img, script, pre")
		if title := b.texts("title"); !strings.HasPrefix(title[0], markup+spelled+": un") {
			t.Errorf("title %q", title)
		}
	}
}

func TestTextStandsInWithoutScripts(t *testing.T) {
	b := newTab(t)
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
	r := answer(t, "</pre><b>sb.tso", sb)
	b.load(r)
	got, err := chromedp.Run(b.ctx, chromedp.Text(chromedp.CSS("body")))
	if want := r.Text(report.Style{Width: 100}); err != nil || strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestColoursFollowTheSystem(t *testing.T) {
	b := open(t, answer(t, "sb.tso", sb))
	for scheme, wantLight := range map[string]bool{"light": true, "dark": false} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		b.must(err)
		red := func(property string) int {
			return evaluate[int](b, `Number(getComputedStyle(document.body).`+property+`.match(/\d+/))`)
		}
		if paper, ink := red("backgroundColor"), red("color"); paper > 200 != wantLight || ink < 55 != wantLight {
			t.Errorf("%s: paper %d, ink %d", scheme, paper, ink)
		}
	}
}
