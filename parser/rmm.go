package parser

import "github.com/dualtso/dualtso/ast"

// rmmReader reads Memorax's format.
type rmmReader struct {
	cursor
	written map[ast.Stmt]ast.Span
	locked  *ast.Locked // the innermost locked block around the current token
}

func isRMMPair(s string) bool {
	return s == ":=" || s == "&&" || s == "||" || isComparison(s)
}

func isRMMReserved(s string) bool {
	switch s {
	case "assume", "cas", "data", "do", "either", "else", "false", "fence", "forbidden", "goto", "if",
		"llfence", "locked", "me", "my", "nop", "not", "or", "other", "predicates", "process", "read",
		"registers", "slocked", "ssfence", "syncrd", "syncwr", "text", "then", "true", "while", "write":
		return true
	}
	return false
}

// file = forbidden ["predicates" cond {";" cond}] ["data" section] process {process}
func readRMM(source *ast.Source) *ast.File {
	s := &scanner{source: source, isPair: isRMMPair}
	macros := newExpander(s)
	r := &rmmReader{cursor: cursor{scanner: s, next: macros.next, isReserved: isRMMReserved}, written: map[ast.Stmt]ast.Span{}}
	r.advance()
	file := &ast.File{Source: source, Forbidden: r.forbidden()}
	if r.accept("predicates") {
		// They guide an abstraction of Memorax and have no bearing on the verdict.
		r.cond()
		for r.accept(";") && !r.is("data") && !r.is("process") {
			r.cond()
		}
	}
	if r.is("data") {
		file.Globals = []ast.Stmt{r.section()}
	}
	for len(file.Processes) == 0 || r.tok.kind != endOfFile {
		file.Processes = append(file.Processes, r.process())
	}
	file.Comments, file.Written, file.MacroCalls = s.comments, r.written, macros.calls
	return file
}

// forbidden = "forbidden" tuple {";" tuple}
func (r *rmmReader) forbidden() *ast.Forbidden {
	start := r.tok.pos
	if !r.accept("forbidden") {
		r.failExpecting("'forbidden'", "an .rmm file starts with its bad states, such as: forbidden CS CS")
	}
	tuples := []ast.Tuple{r.tuple()}
	for r.accept(";") && (r.is("*") || r.atName()) {
		tuples = append(tuples, r.tuple())
	}
	return &ast.Forbidden{Span: r.since(start), Tuples: tuples}
}

// tuple = (NAME | "*") {NAME | "*"}
func (r *rmmReader) tuple() ast.Tuple {
	start := r.tok.pos
	var tuple ast.Tuple
	for ; r.is("*") || r.atName(); tuple.Width++ {
		if t := r.advance(); t.kind == word {
			label := ast.Name{Span: t.span(), Text: t.text}
			tuple.Labels = append(tuple.Labels, ast.TupleLabel{Column: tuple.Width, Label: label})
		}
	}
	if tuple.Width == 0 {
		r.failExpecting("a label or '*'", "")
	}
	tuple.Span = r.since(start)
	return tuple
}

// section = ("data" | "registers") decl {[","] decl}
func (r *rmmReader) section() *ast.Var {
	keyword := r.advance()
	section := &ast.Var{}
	for len(section.Specs) == 0 || r.atName() || r.tok.kind == register {
		if keyword.text == "data" {
			section.Specs = append(section.Specs, r.declaration(r.name("the name of a variable")))
		} else {
			section.Specs = append(section.Specs, r.declaration(r.register()))
		}
		r.accept(",")
	}
	section.Span = r.since(keyword.pos)
	return section
}

// decl = name "=" (INT | "*") [":" ("[" INT ":" INT "]" | "Z")]
func (r *rmmReader) declaration(name *ast.Name) ast.VarSpec {
	spec := ast.VarSpec{Names: []ast.Declarator{{Name: name}}}
	if !r.accept("=") {
		r.failExpecting("'=' and an initial value", "declare it as "+name.Text+" = 0 : [0:1]")
	}
	if r.is("*") {
		spec.Init = &ast.Any{Span: r.advance().span()}
	} else {
		spec.Init = r.integer()
	}
	spec.Type = &ast.Type{}
	start := r.tok.pos
	if r.accept(":") && !r.accept("Z") {
		r.expect("[")
		lo := r.integer()
		r.expect(":")
		spec.Type.Range = &ast.Range{Lo: lo, Hi: r.integer()}
		r.expect("]")
		spec.Type.Span = r.since(start)
	}
	return spec
}

func (r *rmmReader) integer() *ast.Number {
	start := r.tok.pos
	negative := r.accept("-")
	n := r.number()
	if negative {
		n.Start, n.Value = start, -n.Value
	}
	return n
}

func (r *rmmReader) register() *ast.Name {
	if r.tok.kind != register {
		r.failExpecting("a register", "the name of a register starts with $")
	}
	return r.takeName()
}

// process = "process" ["(" NAT ")"] {section} "text" list
func (r *rmmReader) process() *ast.Process {
	start := r.tok.pos
	r.expect("process")
	process := &ast.Process{}
	if r.accept("(") {
		process.Copies = r.number()
		r.expect(")")
	}
	for r.is("data") || r.is("registers") {
		section := &process.Data
		if r.is("registers") {
			section = &process.Registers
		}
		if *section != nil {
			r.fail(r.tok.pos, "this process has a second "+r.tok.String()+" section", "merge the two")
		}
		*section = r.section()
	}
	r.expect("text")
	process.Body = r.list()
	process.Span = r.since(start)
	return process
}

// list = item {";" item} [";"]
func (r *rmmReader) list() *ast.Block {
	start := r.tok.pos
	stmts := []ast.Stmt{r.item()}
	for !r.atListEnd() {
		if !r.accept(";") {
			r.fail(r.lastEnd, "expected ';' before "+r.tok.String(), "statements are separated by ';', also after '}'")
		}
		if !r.atListEnd() {
			stmts = append(stmts, r.item())
		}
	}
	return &ast.Block{Span: r.since(start), Stmts: stmts}
}

func (r *rmmReader) atListEnd() bool {
	return r.tok.kind == endOfFile || r.is("}") || r.is("or") || r.is("process")
}

// item = [NAME ":"] stmt
func (r *rmmReader) item() (stmt ast.Stmt) {
	defer r.restore(r.descend())
	first := r.tok
	if r.atName() {
		stmt = r.labeled()
	} else {
		stmt = r.statement()
	}
	if start := first.written().Start; start != first.pos || r.writtenEnd != r.lastEnd {
		r.written[stmt] = ast.Span{Start: start, End: r.writtenEnd}
	}
	return stmt
}

func (r *rmmReader) labeled() ast.Stmt {
	label := r.takeName()
	switch {
	case r.is(":=") || r.is("=") || r.is("["):
		r.fail(label.Start, "'"+label.Text+"' is not a register", "store to a variable with write: "+label.Text+" := value")
	case r.is("("):
		r.fail(label.Start, "unknown macro '"+label.Text+"'", "define a macro before its first use")
	case !r.accept(":"):
		r.fail(label.Start, "unknown statement '"+label.Text+"'", "a label needs ':' after it, and a macro call needs '()'")
	}
	r.refuseInLocked(label.Start, "a label")
	stmt := r.item()
	return &ast.Labeled{Span: r.since(label.Start), Label: label, Stmt: stmt}
}

func (r *rmmReader) refuseInLocked(pos ast.Pos, what string) {
	if r.locked != nil {
		r.fail(pos, what+" cannot stand in a locked block", "choose between alternatives with locked { assume: ...; ... or ... }")
	}
}

func (r *rmmReader) statement() ast.Stmt {
	start := r.tok.pos
	switch r.tok.text {
	case "nop", "llfence":
		return &ast.Skip{Span: r.advance().span()}
	case "fence", "ssfence":
		r.refuseInLocked(start, "a fence")
		t := r.advance()
		return &ast.Fence{Span: t.span(), Word: t.text, StoresOnly: t.text == "ssfence"}
	case "assume":
		r.advance()
		r.expect(":")
		cond := r.cond()
		return &ast.Assume{Span: r.since(start), Cond: cond}
	case "read", "syncrd":
		return r.read()
	case "write", "syncwr":
		r.advance()
		return r.write(start)
	case "slocked":
		r.advance()
		r.expect("write")
		write := r.write(start)
		write.StoreLocked = true
		return write
	case "locked":
		return r.lockedStatement()
	case "cas":
		return r.swap()
	case "goto", "if", "while", "either":
		r.refuseInLocked(start, r.tok.String())
		return r.control()
	case "{":
		r.advance()
		block := r.list()
		r.closeBrace(start)
		return block
	}
	if r.tok.kind != register {
		r.failExpecting("a statement", "'nop' is the statement that does nothing")
	}
	target := r.takeName()
	value := r.assigned()
	return &ast.Assign{Span: r.since(start), Target: target, Value: value}
}

// control = "goto" NAME | "if" cond "then" item ["else" item] | "while" cond "do" item | "either" branches
func (r *rmmReader) control() ast.Stmt {
	keyword := r.advance()
	switch keyword.text {
	case "goto":
		label := r.name("a label")
		return &ast.Goto{Span: r.since(keyword.pos), Label: label}
	case "if":
		stmt := &ast.If{Cond: r.cond()}
		r.expect("then")
		stmt.Then = r.item()
		if r.accept("else") {
			stmt.Else = r.item()
		}
		stmt.Span = r.since(keyword.pos)
		return stmt
	case "while":
		cond := r.cond()
		r.expect("do")
		body := r.item()
		return &ast.While{Span: r.since(keyword.pos), Cond: cond, Body: body}
	}
	branches := r.branches()
	return &ast.Either{Span: r.since(keyword.pos), Branches: branches}
}

// branches = "{" list {"or" list} "}"
func (r *rmmReader) branches() []*ast.Block {
	open := r.tok.pos
	r.expect("{")
	branches := []*ast.Block{r.list()}
	for r.accept("or") {
		branches = append(branches, r.list())
	}
	r.closeBrace(open)
	return branches
}

// lockedStatement = "locked" ("write" write | branches)
func (r *rmmReader) lockedStatement() ast.Stmt {
	start := r.advance().pos
	if r.accept("write") {
		write := r.write(start)
		write.Locked = true
		return write
	}
	block, outer := &ast.Locked{}, r.locked
	r.locked = block
	block.Branches = r.branches()
	block.Span = r.since(start)
	r.locked = outer
	if block.Writes {
		r.noteWrite()
	}
	return block
}

func (r *rmmReader) noteWrite() {
	if r.locked != nil {
		r.locked.Writes = true
	}
}

// read = ("read" | "syncrd") ":" (REG ":=" loc | loc "=" sum)
func (r *rmmReader) read() *ast.Read {
	start := r.advance().pos
	r.expect(":")
	read := &ast.Read{}
	if r.tok.kind == register {
		read.Into = r.takeName()
		r.expect(":=")
		read.From = r.location()
	} else {
		read.From = r.location()
		if !r.accept("=") && !r.accept("==") {
			r.failExpecting("'='", "a read either waits, as in read: x = 1, or loads, as in read: $r := x")
		}
		read.Equals = r.sum()
	}
	read.Span = r.since(start)
	return read
}

// write = ":" loc ":=" sum
func (r *rmmReader) write(start ast.Pos) *ast.Write {
	r.noteWrite()
	r.expect(":")
	to := r.location()
	value := r.assigned()
	return &ast.Write{Span: r.since(start), To: to, Value: value}
}

func (r *rmmReader) assigned() ast.Expr {
	if !r.accept(":=") {
		r.failExpecting("':='", "':=' assigns and '=' compares")
	}
	return r.sum()
}

// swap = "cas" "(" loc "," sum "," sum ")"
func (r *rmmReader) swap() *ast.Swap {
	r.noteWrite()
	start := r.advance().pos
	r.expect("(")
	swap := &ast.Swap{At: r.location()}
	r.expect(",")
	swap.Old = r.sum()
	r.expect(",")
	swap.New = r.sum()
	r.expect(")")
	swap.Span = r.since(start)
	return swap
}
