package fencing

import (
	"slices"
	"strings"

	"github.com/dualtso/dualtso/ast"
)

// gap is a point between two statements, with the edit that puts a fence there.
type gap struct {
	pos  ast.Pos
	side Side
	// follows is the start of the statement that comes directly before, if there is one.
	follows ast.Pos
	// rank is lower for a gap whose edit encloses that of another.
	rank int
	edit edit
}

// gapFinder walks a syntax tree from the outside in. In a macro it may propose an edit that suits
// one expansion and breaks another; fitting removes those.
type gapFinder struct {
	layout
	file        *ast.File
	gaps        []*gap
	seen        map[edit]bool
	callsByEdge map[ast.Pos][]ast.MacroCall // under both ends of their expansions
}

func findGaps(file *ast.File) []*gap {
	g := &gapFinder{layout: layoutOf(file), file: file, seen: map[edit]bool{}, callsByEdge: map[ast.Pos][]ast.MacroCall{}}
	indexed := map[ast.MacroCall]bool{}
	for _, call := range file.MacroCalls {
		if !indexed[call] {
			indexed[call] = true
			g.callsByEdge[call.Expansion.Start] = append(g.callsByEdge[call.Expansion.Start], call)
			g.callsByEdge[call.Expansion.End] = append(g.callsByEdge[call.Expansion.End], call)
		}
	}
	for _, proc := range file.Procs {
		g.block(proc.Body)
	}
	for _, process := range file.Processes {
		// A fence among the opening declarations would take the later ones out of the initial state.
		stmts := process.Body.Stmts
		if first := slices.IndexFunc(stmts, func(s ast.Stmt) bool { return !isDeclaration(s) }); first >= 0 {
			g.list(stmts[max(first-1, 0):])
		}
	}
	return g.gaps
}

func isDeclaration(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.Var, *ast.Const:
		return true
	}
	return false
}

// bodies returns the statements directly within stmt. Atomic blocks take no fence, and count as empty.
func bodies(stmt ast.Stmt) (inner []ast.Stmt) {
	switch s := stmt.(type) {
	case *ast.Block:
		return s.Stmts
	case *ast.Labeled:
		inner = []ast.Stmt{s.Stmt}
	case *ast.If:
		inner = []ast.Stmt{s.Then, s.Else}
	case *ast.While:
		inner = []ast.Stmt{s.Body}
	case *ast.For:
		inner = []ast.Stmt{s.Body}
	case *ast.Either:
		for _, branch := range s.Branches {
			inner = append(inner, branch)
		}
	}
	return slices.DeleteFunc(inner, func(s ast.Stmt) bool { return s == nil })
}

func (g *gapFinder) block(block *ast.Block) {
	if len(block.Stmts) == 0 {
		brace := block.End - 1
		g.add(gap{pos: brace, side: Before, edit: edit{{at: brace, text: placeholder + " "}}})
		return
	}
	if _, nested := block.Stmts[0].(*ast.Block); !nested {
		g.before(block.Stmts[0], true)
	}
	g.list(block.Stmts)
}

func (g *gapFinder) list(stmts []ast.Stmt) {
	for i, stmt := range stmts {
		if block, nested := stmt.(*ast.Block); nested {
			g.block(block)
			continue
		}
		// The start of a macro is another place than the end of what precedes its call.
		if own := g.written(stmt); i > 0 && len(g.calls(own, true, false)) > 0 {
			g.add(gap{pos: own.Start, side: Before, edit: g.prepend(own)})
		}
		g.after(stmt, true)
		g.inside(stmt, true)
	}
}

// inside finds the gaps within stmt, which is listed unless it is the bare body of an .rmm statement.
func (g *gapFinder) inside(stmt ast.Stmt, listed bool) {
	_, labeled := stmt.(*ast.Labeled)
	for _, body := range bodies(stmt) {
		switch block, braced := body.(*ast.Block); {
		case braced:
			g.block(block)
			continue
		case labeled:
			g.before(body, listed)
		case g.rmm:
			g.before(body, false)
			g.after(body, false)
		}
		g.inside(body, listed && labeled)
	}
}

func (g *gapFinder) before(stmt ast.Stmt, listed bool) {
	own := g.written(stmt)
	for _, span := range append(g.calls(own, true, !listed), own) {
		e := enclose(span, placeholder+"; ", "")
		if listed {
			e = g.prepend(span)
		}
		g.add(gap{pos: span.Start, side: Before, edit: e})
	}
}

func (g *gapFinder) after(stmt ast.Stmt, listed bool) {
	own, last := g.written(stmt), stmt
	for {
		labeled, ok := last.(*ast.Labeled)
		if !ok || labeled.Stmt == nil {
			break
		}
		last = labeled.Stmt
	}
	for _, span := range append(g.calls(own, !listed, true), own) {
		found := gap{pos: span.Start, side: After, edit: enclose(span, "", "; "+placeholder)}
		if listed {
			found.edit = g.append(span)
		}
		if span == own {
			found.pos, found.follows = g.written(last).Start, last.Extent().Start
		}
		if found.pos > span.End || strings.ContainsAny(g.text[found.pos-1:span.End-1], "\r\n") {
			found.pos = span.End - 1
		}
		g.add(found)
	}
}

func (g *gapFinder) written(stmt ast.Stmt) ast.Span {
	if span, ok := g.file.Written[stmt]; ok {
		return span
	}
	return stmt.Extent()
}

// calls returns the macro calls whose expansions start where span does, end where it does, or both.
func (g *gapFinder) calls(span ast.Span, sameStart, sameEnd bool) (calls []ast.Span) {
	edge := span.End
	if sameStart {
		edge = span.Start
	}
	for _, call := range g.callsByEdge[edge] {
		if (!sameStart || call.Expansion.Start == span.Start) && (!sameEnd || call.Expansion.End == span.End) {
			calls = append(calls, call.Span)
		}
	}
	return calls
}

func (g *gapFinder) add(found gap) {
	if !g.seen[found.edit] {
		g.seen[found.edit], found.rank = true, len(g.gaps)
		g.gaps = append(g.gaps, &found)
	}
}
