package parser

import (
	"fmt"

	"github.com/dualtso/dualtso/ast"
)

type macro struct {
	params    map[string]int
	body      []token
	expanding bool
}

// stream is a sequence of tokens with one of lookahead.
type stream struct {
	head    token
	more    func() token
	lastEnd ast.Pos // of the token before head
}

func (s *stream) take() token {
	t := s.head
	s.head, s.lastEnd = s.more(), t.written().End
	return t
}

func streamOf(tokens []token) *stream {
	s := &stream{more: func() (t token) {
		if len(tokens) > 0 {
			t, tokens = tokens[0], tokens[1:]
		}
		return t
	}}
	s.take()
	return s
}

// expander stands between the scanner and the .rmm reader. It removes macro definitions and
// replaces calls. Tokens keep the position at which they were written.
type expander struct {
	*scanner
	input   stream
	macros  map[string]*macro
	pending []token // the rest of the latest call
	calls   []ast.MacroCall
	copied  int
	depth   int
}

func newExpander(s *scanner) *expander {
	return &expander{scanner: s, input: stream{head: s.scan(), more: s.scan}, macros: map[string]*macro{}}
}

func (e *expander) next() token {
	for len(e.pending) == 0 {
		t := e.input.take()
		switch {
		case t.kind != word:
			return t
		case t.text == "macro":
			e.define(t.pos)
		case t.text == "endmacro":
			e.fail(t.pos, "'endmacro' without a macro", "")
		case e.isCall(t, &e.input):
			e.pending = e.call(nil, t, &e.input)
		default:
			return t
		}
	}
	t := e.pending[0]
	e.pending = e.pending[1:]
	return t
}

func (e *expander) isCall(t token, in *stream) bool {
	return in.head.text == "(" && e.macros[t.text] != nil
}

// define = "macro" NAME "(" [NAME {"," NAME}] ")" {token} "endmacro"
func (e *expander) define(start ast.Pos) {
	name := e.input.take()
	if name.kind != word || e.input.head.text != "(" {
		e.fail(start, "a macro needs a name and a list of parameters", "write macro name(a, b) ... endmacro")
	}
	if e.macros[name.text] != nil {
		e.fail(name.pos, "macro "+name.String()+" is defined twice", "rename one of them")
	}
	m := &macro{params: map[string]int{}}
	for i, param := range e.arguments(name, &e.input) {
		_, repeated := m.params[param[0].text]
		if repeated || len(param) > 1 || param[0].kind != word && param[0].kind != register {
			e.fail(param[0].pos, "the parameters of a macro must be distinct names", "separate them with commas")
		}
		m.params[param[0].text] = i
	}
	for t := e.input.take(); t.text != "endmacro"; t = e.input.take() {
		if t.kind == endOfFile || t.text == "macro" {
			e.fail(start, "macro "+name.String()+" is not closed before "+t.String(), "end it with 'endmacro'; definitions do not nest")
		}
		e.charge(1, start)
		m.body = append(m.body, t)
	}
	e.macros[name.text] = m
}

// arguments reads a list in parentheses. None of the results is empty.
func (e *expander) arguments(name token, in *stream) [][]token {
	in.take()
	if in.head.text == ")" {
		in.take()
		return nil
	}
	var args [][]token
	var arg []token
	for open := 0; ; {
		t := in.take()
		e.charge(1, name.pos)
		switch {
		case t.kind == endOfFile:
			e.fail(name.pos, "the arguments of macro "+name.String()+" are not closed", "add ')'")
		case open == 0 && (t.text == "," || t.text == ")"):
			if arg == nil {
				e.fail(t.pos, "macro "+name.String()+" has an empty argument", "")
			}
			args, arg = append(args, arg), nil
			if t.text == ")" {
				return args
			}
			continue
		case t.text == "(":
			open++
		case t.text == ")":
			open--
		}
		arg = append(arg, t)
	}
}

// call reads the arguments of the macro called name, and appends its full expansion to out.
// Arguments are expanded first, so that m(m(x)) is no recursion.
func (e *expander) call(out []token, name token, in *stream) []token {
	m := e.macros[name.text]
	if m.expanding {
		e.fail(name.pos, "macro "+name.String()+" calls itself", "repeat with 'while' or 'goto' instead")
	}
	if e.depth++; e.depth > maxNesting {
		e.fail(name.pos, fmt.Sprintf("macro calls are nested more than %d levels deep", maxNesting), "")
	}
	args := e.arguments(name, in)
	call := ast.Span{Start: name.written().Start, End: in.lastEnd}
	if len(args) != len(m.params) {
		e.fail(name.pos, fmt.Sprintf("macro %s takes %d argument(s), not %d", name, len(m.params), len(args)), "")
	}
	for i, arg := range args {
		args[i] = e.expand(nil, arg)
	}
	var pasted []token
	for at, t := range m.body {
		piece := m.body[at : at+1]
		if i, isParam := m.params[t.text]; isParam {
			piece = args[i]
		}
		e.charge(max(len(piece), 1), name.pos)
		if pasted = append(pasted, piece...); len(piece) > 0 {
			pasted[len(pasted)-len(piece)].parameter.Start, pasted[len(pasted)-1].parameter.End = t.pos, t.span().End
		}
	}
	m.expanding = true
	first := len(out)
	if out = e.expand(out, pasted); len(out) > first {
		expansion := ast.Span{Start: out[first].written().Start, End: out[len(out)-1].written().End}
		e.calls = append(e.calls, ast.MacroCall{Span: call, Expansion: expansion})
	}
	m.expanding = false
	e.depth--
	return out
}

func (e *expander) expand(out, tokens []token) []token {
	for in := streamOf(tokens); in.head.kind != endOfFile; {
		if t := in.take(); e.isCall(t, in) {
			out = e.call(out, t, in)
		} else {
			out = append(out, t)
		}
	}
	return out
}

func (e *expander) charge(tokens int, pos ast.Pos) {
	if e.copied += tokens; e.copied > maxExpansion {
		e.fail(pos, fmt.Sprintf("macros expand to more than %d tokens", maxExpansion), "")
	}
}
