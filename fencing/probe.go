package fencing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

// This file builds the template for Anywhere. It puts a fence into every gap of the text and compiles
// that, so a place means just what the edit that it stands for will mean, in every call, copy and
// expansion.

func probe(ctx context.Context, file *ast.File, opts Options) (*template, error) {
	gaps, err := fittingGaps(ctx, file)
	for ; err == nil; err = context.Cause(ctx) {
		filled := fillAll(file, gaps)
		prog, err := compileText(file, filled.text, opts)
		var refused map[*gap]bool
		switch mistake, _ := errors.AsType[*ast.Error](err); {
		case err == nil:
			t := probed(prog, &filled, opts)
			if refused = t.disturbing(); len(refused) == 0 {
				relocate(prog, &filled, file.Source)
				return t, nil
			}
		case mistake == nil:
			return nil, err
		case filled.gapAt[mistake.Pos] != nil && strings.Contains(mistake.Message, "snapshot"):
			// A procedure that a snapshot calls can hold no fence.
			refused = map[*gap]bool{filled.gapAt[mistake.Pos]: true}
		default:
			// Its position is in a text that the user has never seen.
			return nil, fmt.Errorf("with a fence at every place, %s; try --at writes", mistake.Message)
		}
		gaps = slices.DeleteFunc(gaps, func(g *gap) bool { return refused[g] })
	}
	return nil, err
}

func fillAll(file *ast.File, gaps []*gap) edited {
	fillings := make([]filling, len(gaps))
	for i, g := range gaps {
		fillings[i] = filling{g, layoutOf(file).word(Full)}
	}
	return fill(file.Source.Text, fillings)
}

// parseText reads an edited form of file.
func parseText(file *ast.File, text string) (*ast.File, error) {
	format := parser.TSO
	if l := layoutOf(file); l.rmm {
		format = parser.RMM
	} else if l.litmus {
		format = parser.Litmus
	}
	return parser.Parse(file.Source.Name, []byte(text), format)
}

func compileText(file *ast.File, text string, opts Options) (*program.Program, error) {
	tree, err := parseText(file, text)
	if err != nil {
		return nil, err
	}
	return compile.Compile(tree, compile.Options{Defines: opts.Defines})
}

// fittingGaps returns the gaps whose edits add fences and change nothing else. Only macros can make
// an edit fail that test: they paste tokens, and so may hold half a statement or land in a locked block.
func fittingGaps(ctx context.Context, file *ast.File) ([]*gap, error) {
	if file.Litmus != nil {
		return rowGaps(file)
	}
	gaps := findGaps(file)
	if len(file.MacroCalls) == 0 {
		return gaps, nil
	}
	want := shape(file, nil)
	var fitting []*gap
	var try func(batch []*gap)
	try = func(batch []*gap) {
		trial := slices.Concat(fitting, batch)
		filled := fillAll(file, trial)
		if tree, err := parseText(file, filled.text); err == nil && shape(tree, filled.gapAt) == want {
			fitting = trial
		} else if len(batch) > 1 && ctx.Err() == nil {
			try(batch[:len(batch)/2])
			try(batch[len(batch)/2:])
		}
	}
	try(gaps)
	return fitting, context.Cause(ctx)
}

// shape spells out how the statements of a file nest, without the added fences and without braces.
func shape(file *ast.File, added map[ast.Pos]*gap) string {
	var b strings.Builder
	var visit func(stmt ast.Stmt)
	visit = func(stmt ast.Stmt) {
		if block, ok := stmt.(*ast.Block); ok {
			for _, inner := range block.Stmts {
				visit(inner)
			}
			return
		}
		if added[stmt.Extent().Start] != nil {
			return
		}
		fmt.Fprintf(&b, "%T", stmt)
		if labeled, ok := stmt.(*ast.Labeled); ok {
			visit(labeled.Stmt)
			return
		}
		for _, body := range bodies(stmt) {
			b.WriteByte('{')
			visit(body)
			b.WriteByte('}')
		}
	}
	for _, process := range file.Processes {
		visit(process.Body)
		b.WriteByte('\n')
	}
	return b.String()
}

// probed makes a site of each added fence that prog can reach.
func probed(prog *program.Program, filled *edited, opts Options) *template {
	t := newTemplate(prog, opts)
	numbers := map[*gap]int{}
	for _, o := range t.distinct {
		for id, edge := range edgesOf(o.code) {
			g := filled.gapAt[edge.Pos]
			if g == nil {
				continue
			}
			if _, known := numbers[g]; !known {
				numbers[g] = len(t.sites)
				t.sites = append(t.sites, site{Place: Place{Pos: g.pos, Side: g.side, gap: g}})
			}
			t.attach(o, id, numbers[g])
		}
	}
	return t
}

// disturbing returns the gaps in which a fence would change what a label in a property means. It
// might then "fix" a program by hiding its bad state. A label shares its control point with the loop
// or the label that follows it, and a fence between them splits that point. If a property can tell
// that a process is not at a label, no fence may directly follow one, nor open the process.
func (t *template) disturbing() map[*gap]bool {
	found := map[*gap]bool{}
	for _, o := range t.distinct {
		entries := make([]int, len(o.code.Nodes))
		for _, edge := range edgesOf(o.code) {
			entries[edge.To]++
		}
		splits := func(node int) bool {
			for entries[node] == 1 && o.passes(node) {
				node = o.code.Nodes[node].Edges[0].To
			}
			return entries[node] > 1 || o.watched[node] || len(o.code.Nodes[node].Edges) == 0
		}
		for id, edge := range edgesOf(o.code) {
			site, watched := o.site(id), o.watched[id.Node]
			if site != noSite && (watched && splits(edge.To) || !t.monotone && (watched || id.Node == 0)) {
				found[t.sites[site].gap] = true
			}
		}
	}
	return found
}

// relocate makes the positions that a trace or an error shows refer to the text without the fences.
func relocate(prog *program.Program, filled *edited, source *ast.Source) {
	prog.Source = source
	for i := range prog.Properties {
		prog.Properties[i].Pos = filled.original(prog.Properties[i].Pos)
	}
	for i := range prog.Cells {
		prog.Cells[i].Pos = filled.original(prog.Cells[i].Pos)
	}
	done := map[*program.Code]bool{}
	for _, process := range prog.Processes {
		if done[process.Code] {
			continue
		}
		done[process.Code] = true
		for i, register := range process.Code.Registers {
			process.Code.Registers[i].Pos = filled.original(register.Pos)
		}
		for _, edge := range edgesOf(process.Code) {
			if g := filled.gapAt[edge.Pos]; g != nil {
				edge.Pos = g.pos
			} else {
				edge.Pos = filled.original(edge.Pos)
			}
		}
	}
}
