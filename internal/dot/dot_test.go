package dot

import (
	"encoding/xml"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/randprog"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

func build(t *testing.T, name, text string) *program.Program {
	t.Helper()
	p, err := compile.Text(name, text, compile.Options{AllowNoProperty: true})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestArrows(t *testing.T) {
	for code, want := range map[string]string{
		"await !b":                         "[b] | [!b]",
		"x = x + 1":                        "#1 = x | x = #1 + 1",
		"if x < y { b = true }":            "#1 = x | [#1 < y] | [#1 >= y] | b = true",
		"var r = x; r = (r - 1) * -r":      "r = x, r = (r - 1) * (0 - r)",
		"assume (x + 1) & 2 == 0":          "[((x + 1) & 2) == 0]",
		"await cas(b, false, true)":        "[cas(b, false, true)] | [!cas(b, false, true)]",
		"var r = xchg(x, 1); fence":        "xchg { #1 = x; x = 1 }, r = #1 | fence",
		"snapshot { await x == 1 && b }":   "snapshot { [x == 1]; [b] }",
		"var i: 0..1 = any; a[i] = 2":      "i = any, a[i] = 2",
		`assert x != 1, "no"; l: skip; m:`: `assert x != 1, "no" | `,
	} {
		p := build(t, "test.tso", "shared x, y, a[2]: 0..3; shared b: bool; process P { "+code+" }")
		var labels []string
		for _, r := range newAutomaton(p, p.Processes[0].Code).arrows {
			labels = append(labels, strings.Join(r.lines, ", "))
		}
		if got := strings.Join(labels, " | "); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

// TestMergingLosesNothing demands a node for each label and end, and that each temporary that is shown
// in use is also shown being set.
func TestMergingLosesNothing(t *testing.T) {
	temporary := regexp.MustCompile(`#\d+`)
	for seed := range uint64(40) {
		source := randprog.Generate(seed, randprog.Options{Format: []parser.Format{parser.TSO, parser.RMM}[seed%2], Features: randprog.AllFeatures})
		p := source.Compile()
		for _, process := range p.Processes {
			a, text := newAutomaton(p, process.Code), ""
			for i, node := range process.Code.Nodes {
				if a.entries[i] > 0 && (node.Labels != nil || node.Edges == nil) && !a.shown[i] {
					t.Errorf("%s: node %d of %s is not shown", source.Name, i, process.Name)
				}
			}
			for _, r := range a.arrows {
				text += strings.Join(r.lines, "\n") + "\n"
			}
			for _, name := range temporary.FindAllString(text, -1) {
				if !strings.Contains(text, name+" = ") {
					t.Errorf("%s: %s is never set in\n%s", source.Name, name, text)
				}
			}
		}
	}
}

func TestGraphvizShowsTextAsText(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	const name = `"]; <b>\N &lt; é\.tso`
	p := build(t, name, `process P { assert false, "\\l &amp; \"}\x1b\n" }`)
	cmd := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	cmd.Stdin = strings.NewReader(Draw(p))
	svg, err := cmd.Output()
	var picture struct {
		Title []string `xml:"g>text"`
		Parts []string `xml:"g>g>text"`
	}
	if err == nil {
		err = xml.Unmarshal(svg, &picture)
	}
	if err != nil {
		t.Fatal(err)
	}
	shown := append(picture.Title, picture.Parts...)
	for _, want := range []string{name, `assert false, "\l &amp; "}\x1b\n"`} {
		if !slices.ContainsFunc(shown, func(text string) bool { return strings.TrimSpace(text) == want }) {
			t.Errorf("%q is not among %q", want, shown)
		}
	}
}
