package parser

import "strings"

// This file says how .tso spells what people bring along from other languages. Each function
// returns "" if it has nothing to say.

const (
	commentHint     = "a comment starts with //"
	implicationHint = "write an implication as !a || b"
)

// topLevelHint is for a word that opens no declaration.
func topLevelHint(found string) string {
	switch found {
	case "var", "int", "bool", "global", "volatile":
		return "declare shared memory like this: shared x: 0..1"
	case "assert", "always", "invariant":
		return "outside a process, state a property with 'never' or 'final'"
	case "enum":
		return "name each value with a const, and give the variable their range"
	case "struct", "type":
		return "use one variable or array for each field"
	case "func", "fn", "def", "void", "inline":
		return "declare a procedure like this: proc f(a, ref b) { }"
	case "thread", "proctype", "active":
		return "declare a process like this: process P { }"
	case "forbidden":
		return "this looks like the .rmm format; give the file that extension"
	case "X86", "X86_64":
		return "this looks like the .litmus format; give the file that extension"
	case "#":
		return commentHint
	}
	return ""
}

// statementHint is for a word that opens no statement.
func statementHint(found string) string {
	switch found {
	case "do", "repeat":
		return "write loop { ... if c { break } }"
	case "let", "local", "int", "bool":
		return "declare a local like this: var r = x"
	case "mfence", "MFENCE":
		return "write 'fence'"
	case "wait":
		return "write 'await'"
	case "elif", "elsif":
		return "write 'else if'"
	case "#":
		return commentHint
	}
	return ""
}

// operatorHint is for a token that cannot follow the expression before it.
func (r *tsoReader) operatorHint() string {
	switch r.tok.text {
	case "=":
		return "compare with '=='"
	case ":=":
		return "assign with '='"
	case "and":
		return "write '&&'"
	case "or":
		return "write '||'"
	case "?":
		return "there is no conditional expression; use an 'if' statement"
	case "->":
		return implicationHint
	case "#":
		return commentHint
	}
	switch {
	case r.follows(" not"), r.follows("(not"):
		return "write '!' for 'not'"
	case r.follows(" any") && r.is("("):
		return "'any' takes its range from the variable, as in: var r: 0..2 = any"
	case r.follows("0") && r.tok.pos == r.lastEnd && r.tok.kind == word:
		return "numbers are decimal"
	}
	return ""
}

// operandHint is for a symbol that cannot open an expression.
func (r *tsoReader) operandHint() string {
	switch {
	case r.is("&"):
		return "pass the variable itself, without '&'"
	case r.is("<") && r.follows(".."):
		return "a range includes both ends, as in 0..N-1"
	case r.is("<") && r.follows("<"), r.is(">") && r.follows(">"):
		return "there are no shifts; multiply or divide"
	case r.is(">") && r.follows("="):
		return implicationHint
	}
	return ""
}

// follows reports whether the text up to the end of the previous token ends in suffix.
func (r *tsoReader) follows(suffix string) bool {
	return strings.HasSuffix(r.source.Text[:r.lastEnd-1], suffix)
}
