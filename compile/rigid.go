package compile

import (
	"fmt"
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// This file finds where a model depends on its number of anonymous copies. With "Worker[N]" and a
// barrier that counts to N, more copies under the same N would be another algorithm.

// constantUses records where the top-level constants are used.
type constantUses struct {
	first map[*ast.Const]ast.Pos
	// collected, if set, takes the uses instead, while a constant or a number of copies is computed.
	collected *[]*ast.Const
}

func (u *constantUses) note(sym *constantSymbol, pos ast.Pos) {
	for _, source := range sym.sources {
		switch {
		case u.collected != nil && !slices.Contains(*u.collected, source):
			*u.collected = append(*u.collected, source)
		case u.collected == nil && u.first[source] == 0:
			u.first[source] = pos
		}
	}
}

// sourcesOf returns the top-level constants that evaluate reads.
func (u *constantUses) sourcesOf(evaluate func()) (sources []*ast.Const) {
	u.collected = &sources
	evaluate()
	u.collected = nil
	return sources
}

func (c *compiler) markRigidGroups(file *ast.File) {
	for _, decl := range file.Processes {
		group := c.group(decl.Name)
		for _, source := range group.sizeSources {
			if pos := c.uses.first[source]; pos != 0 {
				c.makeRigid(group.number, pos, fmt.Sprintf("this depends on '%s', the number of copies of %s, so it has no meaning for all numbers at once",
					source.Name.Text, decl.Name.Text))
			}
		}
	}
}

func (c *compiler) makeRigid(group int, pos ast.Pos, reason string) {
	if g := &c.prog.Groups[group]; g.Rigid == nil {
		g.Rigid = &program.Rigidity{Pos: pos, Reason: reason}
	}
}
