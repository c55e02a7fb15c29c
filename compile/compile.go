// Package compile turns a syntax tree into a program: it resolves names, checks types, inlines
// procedures, folds constants and builds a control-flow graph for each process.
//
// All of that happens in one walk over the tree for each distinct process. Code that a constant
// condition rules out is walked like any other, from a node that nothing leads to, and dropped
// when the graph is finished. The walk stops at the first mistake, an *ast.Error.
package compile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/parser"
	"github.com/dualtso/dualtso/program"
)

const (
	maxProcesses = 4096
	maxElements  = 1 << 16 // of one array
	maxCallDepth = 64      // together with the parser's limit on nesting, it bounds the stack
	// maxSize bounds the variables, nodes, edges and expressions of the whole program. Inlining and
	// quantifiers can multiply them; this many take less than 200 MiB.
	maxSize = 1 << 20
	// maxLookAhead bounds the expressions that are only inspected, which takes time but no memory.
	maxLookAhead = 16 * maxSize
)

// Options configures a compilation.
type Options struct {
	// Defines overrides top-level constants. A value is an integer, "true" or "false".
	Defines map[string]string
	// AllowNoProperty accepts a program that has nothing to verify.
	AllowNoProperty bool
	// FinalStates gives the program a Question, which a litmus test has anyway. It needs no property.
	FinalStates bool
}

// Text parses and compiles text, in the format that the extension of name stands for.
func Text(name, text string, opts Options) (*program.Program, error) {
	format, ok := parser.FormatOf(name)
	if !ok {
		return nil, &ast.Error{Source: ast.NewSource(name, ""), Message: "unknown format", Hint: "the name must end in .tso, .rmm or .litmus"}
	}
	file, err := parser.Parse(name, []byte(text), format)
	if err != nil {
		return nil, err
	}
	return Compile(file, opts)
}

// Compile builds the program that file describes. It does not change file.
func Compile(file *ast.File, opts Options) (prog *program.Program, err error) {
	defer ast.Catch(&err)
	c := &compiler{prog: &program.Program{Source: file.Source}, globals: &scope{}, uses: constantUses{first: map[*ast.Const]ast.Pos{}}}
	c.scope = c.globals
	c.checkDefines(file, opts.Defines)
	needsProperty := !opts.AllowNoProperty && !opts.FinalStates
	if file.Litmus != nil {
		c.litmusFile(file.Litmus, needsProperty)
		return c.prog, nil
	}
	for _, global := range file.Globals {
		switch decl := global.(type) {
		case *ast.Const:
			c.globalConstant(decl, opts.Defines)
		case *ast.Var:
			c.sharedVariables(decl, "")
		}
	}
	if file.Forbidden != nil {
		c.rmmFile(file)
	} else {
		c.tsoFile(file)
	}
	if len(c.prog.Properties) == 0 && !c.asserts && needsProperty {
		hint := "add an 'assert', a 'never' or a 'final'"
		if len(file.Progress) > 0 {
			hint += "; only 'dualtso terminates --fair' checks 'progress'"
		}
		c.fail(file.Processes[0].Start, "the program has no property to check", hint)
	}
	if opts.FinalStates {
		c.askForEverything()
	}
	return c.prog, nil
}

type compiler struct {
	prog    *program.Program
	globals *scope
	scope   *scope
	size    int
	looked  int
	asserts bool
	uses    constantUses
	// interfaces says, for each process, what a property can see of it.
	interfaces []*processInterface

	// context says what the current expression may mention.
	context  context
	counting *counting // the count(...) around it

	*body           // the process being compiled, if any
	rmm   rmmMemory // unused for .tso
}

type context uint8

const (
	inCode context = iota
	inConstant
	inNever
	inFinal
)

func (c *compiler) fail(pos ast.Pos, message, hint string) {
	panic(&ast.Error{Source: c.prog.Source, Pos: pos, Message: message, Hint: hint})
}

// grow counts n more parts of the program against maxSize.
func (c *compiler) grow(n int, pos ast.Pos) {
	if c.size += n; c.size > maxSize {
		c.fail(pos, fmt.Sprintf("the program is too large: it unfolds to more than %d parts", maxSize),
			"every call, every indexed process and every case of a quantifier is a copy")
	}
}

// lookAhead counts e against maxLookAhead.
func (c *compiler) lookAhead(e ast.Expr) {
	if c.looked++; c.looked > maxLookAhead {
		c.fail(e.Extent().Start, "the program is too large: its expressions are repeated too often", "")
	}
}

func (c *compiler) checkDefines(file *ast.File, defines map[string]string) {
	if len(defines) == 0 {
		return
	}
	var declared []string
	for _, global := range file.Globals {
		if decl, ok := global.(*ast.Const); ok {
			declared = append(declared, decl.Name.Text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		if !slices.Contains(declared, name) {
			c.fail(0, fmt.Sprintf("-D %s: the file has no constant '%s'", name, name),
				suggest(name, slices.Values(declared), "-D overrides a top-level 'const'"))
		}
	}
}

func (c *compiler) globalConstant(decl *ast.Const, defines map[string]string) {
	var v value
	sources := c.uses.sourcesOf(func() { v = c.constant(decl.Value) })
	if text, ok := defines[decl.Name.Text]; ok {
		n, err := strconv.ParseInt(text, 10, 64)
		switch {
		case v.typ == boolean && (text == "true" || text == "false"):
			v = truthValue(text == "true", decl.Name.Start)
		case v.typ == integer && err == nil:
			v = value{literal(n, decl.Name.Start), integer}
		default:
			c.fail(decl.Name.Start, fmt.Sprintf("-D %s=%s: the value must be %s", decl.Name.Text, text, v.typ), "")
		}
	}
	c.declare(decl.Name, &constantSymbol{v.Value, v.typ, append(sources, decl)})
}

func (c *compiler) tsoFile(file *ast.File) {
	if len(file.Processes) == 0 {
		end := ast.Pos(max(len(strings.TrimRight(file.Source.Text, " \t\r\n")), 1))
		c.fail(end, "the program has no process", "add one: process P { ... }")
	}
	for _, proc := range file.Procs {
		c.declare(proc.Name, &procSymbol{decl: proc})
	}
	for _, process := range file.Processes {
		c.tsoProcess(process)
	}
	for _, property := range file.Properties {
		c.property(property)
	}
	c.markRigidGroups(file)
	for _, progress := range file.Progress {
		c.progress(progress)
	}
}

func (c *compiler) tsoProcess(decl *ast.Process) {
	group := &groupSymbol{number: len(c.prog.Groups), array: decl.Copies != nil || decl.Index != nil}
	var last program.Value
	switch {
	case decl.Copies != nil:
		group.sizeSources = c.uses.sourcesOf(func() { last = max(c.constantInteger(decl.Copies), 0) - 1 })
	case decl.Index != nil:
		group.lowest, last = c.constantInteger(decl.Index.Lo), c.constantInteger(decl.Index.Hi)
	}
	if last < group.lowest {
		c.fail(decl.Name.Start, "'"+decl.Name.Text+"' has no processes", "a declaration needs at least one")
	}
	count := c.processCount(min(uint64(last-group.lowest), maxProcesses)+1, len(c.prog.Processes), decl.Start)
	c.declare(decl.Name, group)
	c.prog.Groups = append(c.prog.Groups, program.Group{
		Name: decl.Name.Text, Pos: decl.Start, First: len(c.prog.Processes), Count: count, Anonymous: decl.Copies != nil,
	})
	for i := range count {
		index := group.lowest + program.Value(i)
		name := decl.Name.Text
		if group.array {
			name = element(name, index)
		}
		if i > 0 && decl.Index == nil {
			c.addCopy(name)
			continue
		}
		c.addProcess(name, decl, func() {
			if decl.Index != nil {
				c.declare(decl.Index.Name, &constantSymbol{value: index, typ: integer})
			}
		})
	}
}

// processCount checks that count processes fit after the earlier ones.
func (c *compiler) processCount(count uint64, earlier int, pos ast.Pos) int {
	if count > uint64(maxProcesses-earlier) {
		c.fail(pos, fmt.Sprintf("the program has more than %d processes", maxProcesses), "")
	}
	return int(count)
}

func element(name string, index program.Value) string {
	return name + "[" + strconv.FormatInt(index, 10) + "]"
}
