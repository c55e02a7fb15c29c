package parser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/ast"
)

func TestLexemes(t *testing.T) {
	names := [...]string{Plain: "", Keyword: "keyword:", Literal: "literal:", Comment: "comment:"}
	for _, test := range []struct {
		format     Format
		text, want string
	}{
		{TSO, "assert/*1*/write>=1,\"//\"//2", `[keyword:assert comment:/*1*/ write >= literal:1 , literal:"//" comment://2]`},
		{RMM, "write: assert := true", "[keyword:write : assert := literal:true]"},
		{TSO, "loop /*1*/ é loop", "[keyword:loop comment:/*1*/]"},
		{Litmus, "X86 sb", "[]"},
	} {
		var got []string
		for _, l := range Lexemes(ast.NewSource("f", test.text), test.format) {
			got = append(got, names[l.Class]+test.text[l.Start-1:l.End-1])
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s: got [%s], want %s", test.text, strings.Join(got, " "), test.want)
		}
	}
}
