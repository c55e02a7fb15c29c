// Package convert rewrites an .rmm model as .tso text that a person can go on working with.
//
// The two models reach the same labels together, under every memory model and for any number of
// copies. Where .rmm blocks, the text may wait or stop a few silent steps later. No property sees
// that, because a tuple only ever asks for processes to be at labels.
package convert

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/format"
	"github.com/dualtso/dualtso/program"
)

// ToTSO returns formatted .tso text for file, which must be in the .rmm format. An error is an
// *ast.Error.
func ToTSO(file *ast.File) (text string, err error) {
	if file.Forbidden == nil {
		return "", &ast.Error{Source: file.Source, Message: "only .rmm files can be converted"}
	}
	// From here on, names are known to be declared and expressions to be well typed.
	prog, err := compile.Compile(file, compile.Options{})
	if err != nil {
		return "", err
	}
	defer ast.Catch(&err)
	if text, err = format.Source(ast.NewSource(file.Source.Name, newConverter(file, prog).draft())); err == nil {
		_, err = compile.Text("converted.tso", text, compile.Options{})
	}
	if refusal, ok := errors.AsType[*ast.Error](err); ok {
		return "", &ast.Error{Source: file.Source, Message: "it has no .tso form: " + refusal.Message}
	}
	return text, err
}

type converter struct {
	writer
	memory
	file   *ast.File
	prog   *program.Program
	groups []*group
	names  *namespace        // of variables, constants and processes
	labels map[string]string // the .tso name of each label
	// registers has the .tso name of each register, which is the same in all processes.
	registers map[string]string
	index     string // the name of the index of a process

	// These describe the statement at hand.
	group  *group
	known  facts
	loop   *loop
	atomic bool
	// choosing says that it opens a branch of an either.
	choosing bool
}

// group is a process declaration with at least one copy.
type group struct {
	program.Group
	decl      *ast.Process
	name      string
	template  bool // it is written as anonymous copies, so that --param can lift it
	registers map[string]program.Domain
	// others has the constants for those k for which x[k] depends on the copy.
	others map[int]string
}

// indexed reports whether the copies differ. Their indices are then their process numbers.
func (g *group) indexed() bool { return !g.Anonymous && g.Count > 1 }

func newConverter(file *ast.File, prog *program.Program) *converter {
	c := &converter{file: file, prog: prog, writer: writer{source: file.Source}}
	liftable := true
	for _, decl := range file.Processes {
		if copies, ok := decl.Copies.(*ast.Number); ok && copies.Value == 0 {
			continue
		}
		g := &group{Group: prog.Groups[len(c.groups)], decl: decl, registers: map[string]program.Domain{}, others: map[int]string{}}
		for _, register := range prog.Processes[g.First].Code.Registers {
			g.registers[register.Name] = register.Domain
		}
		c.groups, liftable = append(c.groups, g), liftable && g.Anonymous
	}
	for _, g := range c.groups {
		// To --param, a plain "process" is a template too.
		g.template = g.Anonymous && (liftable || g.Count > 1)
	}
	c.chooseNames()
	c.layOutMemory()
	c.attachComments(file.Comments, c.anchors())
	return c
}

// anchors returns the positions of all that can carry a comment.
func (c *converter) anchors() []ast.Pos {
	anchors := []ast.Pos{c.file.Forbidden.Start}
	for _, tuple := range c.file.Forbidden.Tuples {
		anchors = append(anchors, tuple.Start)
	}
	for _, cell := range c.prog.Cells {
		anchors = append(anchors, cell.Pos)
	}
	for _, g := range c.groups {
		anchors = append(anchors, g.decl.Start)
		for _, spec := range specs(g.decl.Registers) {
			anchors = append(anchors, declared(spec).Start)
		}
		walk(g.decl.Body, func(stmt ast.Stmt) {
			if _, isBlock := stmt.(*ast.Block); !isBlock {
				anchors = append(anchors, stmt.Extent().Start)
			}
		})
	}
	return anchors
}

// draft returns the text, apart from its indentation.
func (c *converter) draft() string {
	c.commentsAbove(c.file.Forbidden.Start)
	c.blank()
	c.declareMemory()
	for _, g := range c.groups {
		c.blank()
		c.process(g)
	}
	c.blank()
	c.properties()
	c.blank()
	c.commentsAbove(endOfFile)
	return c.text()
}

func (c *converter) process(g *group) {
	c.group, c.known = g, nil
	c.commentsAt(g.decl.Start)
	switch {
	case g.template:
		c.open(fmt.Sprintf("process %s[%d]", g.name, g.Count))
	case g.indexed():
		c.open(fmt.Sprintf("process %s[%s in %d..%d]", g.name, c.index, g.First, g.First+g.Count-1))
	default:
		c.open("process " + g.name)
	}
	c.declareOthers(g)
	for _, spec := range specs(g.decl.Registers) {
		name := declared(spec)
		domain := g.registers[name.Text]
		c.commentsAt(name.Start)
		c.statementLine("var " + c.registers[name.Text] + typeAndValue(domain, initialValue(spec)))
	}
	c.blank()
	c.sequence(g.decl.Body)
	c.close()
}

func initialValue(spec ast.VarSpec) string {
	if n, ok := spec.Init.(*ast.Number); ok {
		return number(n.Value)
	}
	return "any"
}

// typeAndValue is the end of a declaration.
func typeAndValue(domain program.Domain, value string) string {
	text := ": int"
	if domain != program.Integers {
		text = ": " + number(domain.Lo) + ".." + number(domain.Hi)
	}
	if value != "0" {
		text += " = " + value
	}
	return text
}

func number[T int | program.Value](n T) string { return strconv.FormatInt(int64(n), 10) }

// specs lists the declarations of a section, which may be absent.
func specs(section *ast.Var) []ast.VarSpec {
	if section == nil {
		return nil
	}
	return section.Specs
}

func declared(spec ast.VarSpec) *ast.Name { return spec.Names[0].Name }

// walk visits stmt and the statements within it.
func walk(stmt ast.Stmt, visit func(ast.Stmt)) {
	if stmt == nil {
		return
	}
	visit(stmt)
	var branches []*ast.Block
	switch s := stmt.(type) {
	case *ast.Block:
		for _, inner := range s.Stmts {
			walk(inner, visit)
		}
	case *ast.Labeled:
		walk(s.Stmt, visit)
	case *ast.If:
		walk(s.Then, visit)
		walk(s.Else, visit)
	case *ast.While:
		walk(s.Body, visit)
	case *ast.Either:
		branches = s.Branches
	case *ast.Locked:
		branches = s.Branches
	}
	for _, branch := range branches {
		walk(branch, visit)
	}
}

// walkLocations visits each location that the code of g accesses.
func (g *group) walkLocations(visit func(ast.Expr)) {
	walk(g.decl.Body, func(stmt ast.Stmt) {
		switch s := stmt.(type) {
		case *ast.Read:
			visit(s.From)
		case *ast.Write:
			visit(s.To)
		case *ast.Swap:
			visit(s.At)
		}
	})
}
