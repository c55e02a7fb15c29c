package convert

import (
	"strings"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/parser"
)

// longestStem leaves room for a suffix within the limit on the length of a name.
const longestStem = 240

// namespace hands out distinct names that .tso accepts.
type namespace struct {
	taken    map[string]bool
	suffixes map[string]int // the last one tried for each stem
}

func newNamespace() *namespace {
	return &namespace{taken: map[string]bool{}, suffixes: map[string]int{}}
}

// claim takes name if it is free.
func (n *namespace) claim(name string) bool {
	if n.taken[name] || parser.IsTSOReserved(name) || '0' <= name[0] && name[0] <= '9' {
		return false
	}
	n.taken[name] = true
	return true
}

// fresh takes the first free one of stem, stem_2, stem_3 and so on. The stem starts like a name.
func (n *namespace) fresh(stem string) string {
	stem = stem[:min(len(stem), longestStem)]
	for name := stem; ; name = stem + "_" + number(n.suffixes[stem]+1) {
		if n.claim(name) {
			return name
		}
		n.suffixes[stem]++
	}
}

// assign maps each .rmm name to itself, without a "$", wherever that is free. Only then do the
// others get the prefix.
func (n *namespace) assign(names []string, prefix string) map[string]string {
	chosen := map[string]string{}
	for _, name := range names {
		if bare := strings.TrimPrefix(name, "$"); chosen[name] == "" && n.claim(bare) {
			chosen[name] = bare
		}
	}
	for _, name := range names {
		if chosen[name] == "" {
			chosen[name] = n.fresh(prefix + strings.TrimPrefix(name, "$"))
		}
	}
	return chosen
}

// chooseNames settles clashes in favour of globals, then of the data of processes, then of registers.
func (c *converter) chooseNames() {
	var globals, data, registers, labels []string
	for _, spec := range c.globalSpecs() {
		globals = append(globals, declared(spec).Text)
	}
	for _, g := range c.groups {
		for _, spec := range specs(g.decl.Data) {
			data = append(data, declared(spec).Text)
		}
		for _, spec := range specs(g.decl.Registers) {
			registers = append(registers, declared(spec).Text)
		}
		walk(g.decl.Body, func(stmt ast.Stmt) {
			if s, ok := stmt.(*ast.Labeled); ok {
				labels = append(labels, s.Label.Text)
			}
		})
	}
	c.names = newNamespace()
	c.globalNames = c.names.assign(globals, "the_")
	c.dataNames = c.names.assign(data, "own_")
	c.registers = c.names.assign(registers, "r_")
	c.labels = newNamespace().assign(labels, "at_")
	c.index = c.names.fresh("i")
	for _, g := range c.groups {
		if g.name = g.Name; len(c.groups) == 1 {
			g.name = "P"
		}
		g.name = c.names.fresh(g.name)
	}
}

func (c *converter) globalSpecs() []ast.VarSpec {
	if len(c.file.Globals) == 0 {
		return nil
	}
	return c.file.Globals[0].(*ast.Var).Specs
}
