package compile

import (
	"fmt"
	"iter"
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// symbol is what a name stands for.
type symbol interface{ describe() string }

type constantSymbol struct {
	value program.Value
	typ   valueType
	// sources are the top-level constants that a top-level one is computed from, itself included.
	sources []*ast.Const
}

type procSymbol struct {
	decl     *ast.Proc
	inlining bool
}

type groupSymbol struct {
	sizeSources []*ast.Const // that the number of anonymous copies is computed from
	number      int
	array       bool          // its processes have indices
	lowest      program.Value // of those
}

func (*constantSymbol) describe() string { return "a constant" }
func (*procSymbol) describe() string     { return "a procedure" }
func (*groupSymbol) describe() string    { return "a process" }

func (p *place) describe() string {
	if p.shared {
		return "a shared variable"
	}
	return "a local variable"
}

type scope struct {
	outer   *scope
	entries map[string]entry
}

type entry struct {
	symbol symbol
	pos    ast.Pos
}

// find returns an entry with a nil symbol if name is not visible.
func (s *scope) find(name string) entry {
	for ; s != nil; s = s.outer {
		if e, ok := s.entries[name]; ok {
			return e
		}
	}
	return entry{}
}

func (s *scope) names(yield func(string) bool) {
	for ; s != nil; s = s.outer {
		for name := range s.entries {
			if !yield(name) {
				return
			}
		}
	}
}

// openScope starts a scope and returns the one to go back to.
func (c *compiler) openScope() *scope {
	c.scope = &scope{outer: c.scope}
	return c.scope.outer
}

func (c *compiler) useScope(s *scope) { c.scope = s }

func (c *compiler) declare(name *ast.Name, sym symbol) {
	if earlier, ok := c.scope.entries[name.Text]; ok {
		c.failRedeclared(name, earlier)
	}
	if c.scope.entries == nil {
		c.scope.entries = map[string]entry{}
	}
	c.scope.entries[name.Text] = entry{sym, name.Start}
}

func (c *compiler) failRedeclared(name *ast.Name, earlier entry) {
	c.fail(name.Start, fmt.Sprintf("'%s' is already declared, as %s on line %d",
		name.Text, earlier.symbol.describe(), c.prog.Source.Line(earlier.pos)), "rename one of them")
}

func (c *compiler) lookup(name *ast.Name) symbol {
	sym := c.scope.find(name.Text).symbol
	if sym != nil {
		return sym
	}
	hint := "declare it with 'var', 'shared' or 'const' before it is used"
	switch {
	case strings.HasPrefix(name.Text, "$"):
		hint = "declare it in the 'registers' section of this process"
	case c.context == inNever || c.context == inFinal:
		hint = "a local variable needs its process, as in P." + name.Text + " or P[0]." + name.Text
	}
	c.fail(name.Start, "'"+name.Text+"' is not declared", suggest(name.Text, c.scope.names, hint))
	return nil
}

// suggest returns a hint that offers the candidate spelled most like name, or else the fallback.
func suggest(name string, candidates iter.Seq[string], fallback string) string {
	const longest = 40 // comparing takes quadratic time
	if len(name) > longest {
		return fallback
	}
	best, least := "", (len(name)+1)/3+1
	for candidate := range candidates {
		if len(candidate) > longest {
			continue
		}
		d := editDistance(strings.ToLower(name), strings.ToLower(candidate))
		if d < least || d == least && candidate < best {
			best, least = candidate, d
		}
	}
	if best == "" {
		return fallback
	}
	return "did you mean '" + best + "'?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			replaced := previous[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
