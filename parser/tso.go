package parser

import "github.com/dualtso/dualtso/ast"

// tsoReader reads the .tso language.
type tsoReader struct {
	cursor
	// These describe the current token for Tokens.
	statementStart ast.Pos
	openRanges     int
}

func isTSOPair(s string) bool {
	switch s {
	case "&&", "||", "..", "->", "++", "--", ":=":
		return true
	}
	return isComparison(s) || isCompoundAssignment(s)
}

func isCompoundAssignment(s string) bool {
	return len(s) == 2 && s[1] == '=' && (isSum(s[:1]) || isProduct(s[:1]))
}

// IsTSOReserved reports whether s is a word that .tso does not accept as a name.
func IsTSOReserved(s string) bool {
	switch s {
	case "any", "assert", "assume", "atomic", "await", "bool", "break", "const", "continue", "either",
		"else", "exists", "false", "fence", "final", "for", "forall", "goto", "if", "in", "int", "loop",
		"never", "or", "proc", "process", "ref", "return", "sfence", "shared", "skip", "true", "var", "while":
		return true
	}
	return false
}

func newTSOReader(source *ast.Source) *tsoReader {
	s := &scanner{source: source, isPair: isTSOPair}
	return &tsoReader{cursor: cursor{scanner: s, next: s.scan, isReserved: IsTSOReserved}}
}

func readTSO(source *ast.Source) *ast.File { return newTSOReader(source).file() }

// file = {const | "shared" specs | proc | process | property | progress}
func (r *tsoReader) file() *ast.File {
	file := &ast.File{Source: r.source}
	for r.advance(); r.tok.kind != endOfFile; {
		r.statementStart = r.tok.pos
		switch r.tok.text {
		case ";":
			r.advance()
			continue
		case "const":
			file.Globals = append(file.Globals, r.constant())
		case "shared":
			file.Globals = append(file.Globals, r.variables())
		case "proc":
			file.Procs = append(file.Procs, r.proc())
		case "process":
			file.Processes = append(file.Processes, r.process())
		case "never", "final":
			keyword := r.advance()
			cond := r.expr()
			file.Properties = append(file.Properties, &ast.Property{Span: r.since(keyword.pos), Final: keyword.text == "final", Cond: cond})
		case "progress":
			file.Progress = append(file.Progress, r.progress())
		default:
			r.failExpecting("const, shared, proc, process, never, final or progress", topLevelHint(r.tok.text))
		}
		r.endStatement()
	}
	file.Comments = r.comments
	return file
}

// endStatement checks that a statement or declaration is set off from the next one.
func (r *tsoReader) endStatement() {
	afterBrace := r.source.Text[r.lastEnd-2] == '}'
	if !afterBrace && !r.atStatementEnd() {
		r.failExpecting("';' or a new line", r.operatorHint())
	}
}

func (r *tsoReader) atStatementEnd() bool {
	return r.tok.startsLine || r.tok.kind == endOfFile || r.is(";") || r.is("}")
}

// progress = "progress" process "@" NAME "->" NAME
func (r *tsoReader) progress() *ast.Progress {
	const example = "as in: progress P@trying -> critical"
	start := r.advance().pos
	e := r.expr()
	from, ok := e.(*ast.At)
	if !ok {
		r.fail(e.Extent().Start, "expected a process at a label", example)
	}
	if !r.accept("->") {
		r.failExpecting("'->'", example)
	}
	to := r.name("a label")
	if r.is("@") || r.is("[") {
		r.fail(to.Start, "expected only a label, of the same process", example)
	}
	return &ast.Progress{Span: r.since(start), From: from, To: to}
}

// const = "const" NAME "=" expr
func (r *tsoReader) constant() *ast.Const {
	start := r.advance().pos
	name := r.name("the name of a constant")
	r.expect("=")
	value := r.expr()
	if r.is(",") {
		r.failExpecting("';' or a new line", "give each constant its own 'const'")
	}
	return &ast.Const{Span: r.since(start), Name: name, Value: value}
}

// variables = ("shared" | "var") spec {"," spec}
// spec      = declarator {"," declarator} [":" type] ["=" initial]
func (r *tsoReader) variables() *ast.Var {
	start := r.advance().pos
	decl := &ast.Var{}
	for len(decl.Specs) == 0 || r.accept(",") {
		var spec ast.VarSpec
		for len(spec.Names) == 0 || r.accept(",") {
			spec.Names = append(spec.Names, r.declarator())
		}
		if r.accept(":") {
			spec.Type = r.typ()
		}
		if r.accept("=") {
			spec.Init = r.initial()
		}
		decl.Specs = append(decl.Specs, spec)
	}
	decl.Span = r.since(start)
	return decl
}

// declarator = NAME {"[" expr "]"}
func (r *tsoReader) declarator() ast.Declarator {
	defer r.restore(r.depth)
	d := ast.Declarator{Name: r.name("the name of a variable")}
	for r.accept("[") {
		r.descend()
		d.Dims = append(d.Dims, r.expr())
		r.expect("]")
	}
	return d
}

// initial = expr | "[" initial {"," initial} "]"
func (r *tsoReader) initial() ast.Expr {
	defer r.restore(r.descend())
	start := r.tok.pos
	if !r.accept("[") {
		return r.expr()
	}
	list := &ast.List{}
	r.commaList("]", func() { list.Elements = append(list.Elements, r.initial()) })
	list.Span = r.since(start)
	return list
}

// commaList = [element {"," element} [","]] closer
func (r *tsoReader) commaList(closer string, element func()) {
	for !r.accept(closer) {
		element()
		if !r.accept(",") && !r.is(closer) {
			r.failExpecting("',' or '"+closer+"'", r.operatorHint())
		}
	}
}

// type = "bool" | "int" | range
func (r *tsoReader) typ() *ast.Type {
	start := r.tok.pos
	t := &ast.Type{Bool: r.is("bool")}
	if !r.accept("bool") && !r.accept("int") {
		bounds := r.bounds("a type is bool, int or a range such as 0..3")
		t.Range = &bounds
	}
	if r.is("[") {
		r.fail(r.tok.pos, "the length of an array goes after its name", "as in: shared flag[2]: bool")
	}
	t.Span = r.since(start)
	return t
}

// range = sum ".." sum
func (r *tsoReader) bounds(hint string) ast.Range {
	r.openRanges++
	defer func() { r.openRanges-- }()
	lo := r.sum()
	if !r.accept("..") {
		r.fail(lo.Extent().Start, "expected a range", hint)
	}
	return ast.Range{Lo: lo, Hi: r.sum()}
}

// binding = NAME "in" range
func (r *tsoReader) binding(name *ast.Name) ast.Binding {
	r.expect("in")
	return ast.Binding{Name: name, Range: r.bounds("write " + name.Text + " in 0..N-1; both ends are included")}
}

// proc = "proc" NAME "(" [param {"," param}] ")" [(":" | "->") type] block
// param = "ref" NAME | NAME [":" type]
func (r *tsoReader) proc() *ast.Proc {
	start := r.advance().pos
	proc := &ast.Proc{Name: r.name("the name of a procedure")}
	r.expect("(")
	r.commaList(")", func() {
		param := ast.Param{Ref: r.accept("ref"), Name: r.name("the name of a parameter")}
		if !param.Ref && r.accept(":") {
			param.Type = r.typ()
		}
		proc.Params = append(proc.Params, param)
	})
	if r.accept(":") || r.accept("->") {
		proc.Result = r.typ()
	}
	proc.Body = r.block()
	proc.Span = r.since(start)
	return proc
}

// process = "process" NAME ["[" (expr | binding) "]"] block
func (r *tsoReader) process() *ast.Process {
	start := r.advance().pos
	process := &ast.Process{Name: r.name("the name of a process")}
	if r.accept("[") {
		first := r.expr()
		if name, ok := first.(*ast.Name); ok && r.is("in") {
			index := r.binding(name)
			process.Index = &index
		} else {
			process.Copies = first
		}
		if !r.accept("]") {
			r.failExpecting("']'", "write P[N] for copies, or P[i in 0..N-1] to give each an index")
		}
	}
	process.Body = r.block()
	process.Span = r.since(start)
	return process
}
