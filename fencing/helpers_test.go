package fencing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/parser"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, name, text string) *ast.File {
	t.Helper()
	format, _ := parser.FormatOf(name)
	file, err := parser.Parse(name, []byte(text), format)
	check(t, err)
	return file
}

func find(t *testing.T, file *ast.File, opts Options) Result {
	t.Helper()
	result, err := Find(t.Context(), file, opts)
	check(t, err)
	return result
}

func templateOf(t *testing.T, file *ast.File, opts Options) *template {
	t.Helper()
	prog, err := compile.Compile(file, compile.Options{})
	check(t, err)
	template, err := buildTemplate(t.Context(), file, prog, opts)
	check(t, err)
	return template
}

// spellLines returns a function that spells a set as {P0:15 P1:33}.
func spellLines(source *ast.Source) func([]Fence) string {
	return func(fences []Fence) string {
		var parts []string
		for _, f := range fences {
			parts = append(parts, fmt.Sprintf("P%d:%d", f.Processes[0], source.Line(f.Pos)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, " ") + "}"
	}
}

// spellSets multiplies the choices of a result out.
func spellSets(result Result, spell func([]Fence) string) (spelled []string) {
	var extend func(set []Fence, choices []Choice)
	extend = func(set []Fence, choices []Choice) {
		if len(choices) == 0 {
			spelled = append(spelled, spell(set))
			return
		}
		for _, alternative := range choices[0] {
			extend(slices.Concat(set, alternative), choices[1:])
		}
	}
	if result.Proved {
		extend(nil, result.Choices)
	}
	slices.Sort(spelled)
	return spelled
}
