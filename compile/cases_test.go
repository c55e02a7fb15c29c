package compile_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/compile"
)

// testCase is one program of a file in testdata, where lines of "---" separate them. Blank lines
// pad its text, so that its line numbers are those of the file.
type testCase struct{ name, text string }

func cases(t testing.TB, pattern string) []testCase {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatal("no file matches", pattern)
	}
	var all []testCase
	for _, path := range paths {
		lines := 0
		for text := range strings.SplitSeq(readFile(t, path), "\n---\n") {
			all = append(all, testCase{path, strings.Repeat("\n", lines) + text})
			lines += strings.Count(text, "\n") + 2
		}
	}
	return all
}

// marked returns the lines that hold the marker, and what follows it on the last of them.
func (c testCase) marked(marker string) (lines []int, rest string) {
	for i, line := range strings.Split(c.text, "\n") {
		if _, after, ok := strings.Cut(line, marker); ok {
			lines, rest = append(lines, i+1), after
		}
	}
	return lines, rest
}

// Each case marks its mistake with "// error: " and a part of "message; hint".
func TestMistakes(t *testing.T) {
	for _, c := range cases(t, "errors.*") {
		lines, want := c.marked("// error: ")
		err, line := mistake(t, c.name, c.text)
		if !slices.Equal(lines, []int{line}) || !strings.Contains(err.Message+"; "+err.Hint, want) {
			t.Errorf("got %v; %s\nwant %q on line %v", err, err.Hint, want, lines)
		}
	}
}

// Each case marks with "// violated" exactly the lines at which some run goes wrong. So that no
// case passes by blocking, one without a violation must be able to end, or say "// never ends".
func TestMeaning(t *testing.T) {
	for _, c := range cases(t, "meaning.*") {
		prog, err := compile.Text(c.name, c.text, compile.Options{AllowNoProperty: true})
		if err != nil {
			t.Error(err)
			continue
		}
		if problem := malformed(prog); problem != "" {
			t.Errorf("%s in\n%s", problem, strings.TrimSpace(c.text))
		}
		found := explore(prog)
		var got []int
		for _, pos := range found.violations {
			got = append(got, prog.Source.Line(pos))
		}
		slices.Sort(got)
		want, _ := c.marked("// violated")
		if got = slices.Compact(got); !slices.Equal(got, want) {
			t.Errorf("%s: violations on lines %v, want %v in\n%s", c.name, got, want, strings.TrimSpace(c.text))
		}
		if want == nil && found.ends == strings.Contains(c.text, "// never ends") {
			t.Errorf("%s: ends is %v in\n%s", c.name, found.ends, strings.TrimSpace(c.text))
		}
	}
}
