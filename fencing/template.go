package fencing

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// template is a program with an optional fence at each site. A set picks those that are real.
type template struct {
	program  *program.Program
	model    program.Model
	monotone bool
	sites    []site
	outlines []*outline // by process
	distinct []*outline
}

// site is a place as the search sees it.
type site struct {
	Place
	cost         int
	depth        int // of the loops around it
	followsWrite bool
}

const noSite = -1

// outline is one control-flow graph of a template.
type outline struct {
	code      *program.Code
	processes []int
	sites     [][]int       // by node and edge
	elements  bitset.BitSet // of those sites
	atomic    []bool        // the nodes inside blocks
	watched   []bool        // the nodes that a property names
}

// set has two elements for each site. Under PSO the one for draining never comes without the one for
// ordering, so that a store-store fence is a subset of a full fence, at half its cost. Under TSO only
// draining is used.
type set = *bitset.BitSet

func ordering(site int) uint  { return uint(2 * site) }
func draining(site int) uint  { return uint(2*site + 1) }
func siteOf(element uint) int { return int(element / 2) }

// operation returns the instruction that s makes of a site.
func operation(s set, site int) program.Op {
	switch {
	case s.Test(draining(site)):
		return program.Fence
	case s.Test(ordering(site)):
		return program.StoreFence
	}
	return program.Skip
}

// elements returns those of a site that the model has a use for, weakest first.
func (t *template) elements(site int) []uint {
	switch {
	case t.sites[site].cost == RuledOut:
		return nil
	case t.model == program.PSO:
		return []uint{ordering(site), draining(site)}
	}
	return []uint{draining(site)}
}

// everything returns the set of all allowed fences.
func (t *template) everything() set {
	all := bitset.New(uint(2 * len(t.sites)))
	for site := range t.sites {
		for _, element := range t.elements(site) {
			all.Set(element)
		}
	}
	return all
}

func edgesOf(code *program.Code) iter.Seq2[program.EdgeID, *program.Edge] {
	return func(yield func(program.EdgeID, *program.Edge) bool) {
		for n, node := range code.Nodes {
			for e := range node.Edges {
				if !yield(program.EdgeID{Node: n, Edge: e}, &node.Edges[e]) {
					return
				}
			}
		}
	}
}

func cloneCode(code *program.Code) *program.Code {
	clone := *code
	clone.Nodes = slices.Clone(code.Nodes)
	for i := range clone.Nodes {
		clone.Nodes[i].Edges = slices.Clone(clone.Nodes[i].Edges)
	}
	return &clone
}

// recode returns prog with other code for its processes.
func recode(prog *program.Program, codeOf func(process int) *program.Code) *program.Program {
	p := *prog
	p.Processes, p.Groups = slices.Clone(p.Processes), slices.Clone(p.Groups)
	for i := range p.Processes {
		p.Processes[i].Code = codeOf(i)
	}
	for i, group := range p.Groups {
		copies := p.Processes[group.First : group.First+group.Count]
		if slices.ContainsFunc(copies, func(c program.Process) bool { return c.Code != copies[0].Code }) {
			p.Groups[i].Anonymous = false
		}
	}
	return &p
}

// newTemplate returns a template that has no sites yet.
func newTemplate(prog *program.Program, opts Options) *template {
	t := &template{program: prog, model: opts.Verify.Model, monotone: prog.Monotone()}
	for i, process := range prog.Processes {
		if i == 0 || process.Code != prog.Processes[i-1].Code {
			nodes := process.Code.Nodes
			o := &outline{code: process.Code, sites: make([][]int, len(nodes)), watched: make([]bool, len(nodes))}
			o.atomic = o.code.InsideBlock()
			for n, node := range nodes {
				o.sites[n] = slices.Repeat([]int{noSite}, len(node.Edges))
			}
			t.distinct = append(t.distinct, o)
		}
		o := t.distinct[len(t.distinct)-1]
		t.outlines, o.processes = append(t.outlines, o), append(o.processes, i)
	}
	for _, property := range prog.Properties {
		property.Bad.Walk(func(e *program.Expr) {
			if e.Op == program.At {
				t.outlines[e.Process].watched[e.Ref.Base] = true
			}
		})
	}
	return t
}

// attach makes an edge one of the fences of a site. Outlines must come in order.
func (t *template) attach(o *outline, id program.EdgeID, site int) {
	o.sites[id.Node][id.Edge] = site
	o.elements.Set(ordering(site)).Set(draining(site))
	if users := &t.sites[site].Processes; !slices.Contains(*users, o.processes[0]) {
		*users = append(*users, o.processes...)
	}
}

// afterWrites builds the template for Writes.
func afterWrites(prog *program.Program, opts Options) *template {
	var code *program.Code
	t := newTemplate(recode(prog, func(process int) *program.Code {
		if group := prog.Groups[prog.GroupOf(process)]; opts.Verify.Param && group.Anonymous && process > group.First {
			return code // any number of copies can only have their fences in common
		}
		original := prog.Processes[process].Code
		atomic := original.InsideBlock()
		code = cloneCode(original)
		for id, edge := range edgesOf(original) {
			if edge.Op == program.Store && !atomic[id.Node] {
				code.Nodes[id.Node].Edges[id.Edge].To = len(code.Nodes)
				code.Nodes = append(code.Nodes, program.Node{Edges: []program.Edge{{Op: program.Fence, To: edge.To, Pos: edge.Pos}}})
			}
		}
		return code
	}), opts)
	for _, o := range t.distinct {
		siteAt := map[ast.Pos]int{}
		for node := len(prog.Processes[o.processes[0]].Code.Nodes); node < len(o.code.Nodes); node++ {
			// The calls of a procedure share a site. The expansions of a macro do not, as in Memorax.
			pos := o.code.Nodes[node].Edges[0].Pos
			if _, known := siteAt[pos]; !known || prog.RangesBlock {
				siteAt[pos] = len(t.sites)
				t.sites = append(t.sites, site{Place: Place{Pos: pos, Side: After}})
			}
			t.attach(o, program.EdgeID{Node: node}, siteAt[pos])
		}
	}
	return t
}

func (o *outline) site(id program.EdgeID) int { return o.sites[id.Node][id.Edge] }

// passes reports whether a node exists only for the sake of a site.
func (o *outline) passes(node int) bool {
	return len(o.sites[node]) == 1 && o.sites[node][0] != noSite && !o.watched[node]
}

// addedText marks, in a trace, the fences that are not in the source.
const addedText = "added fence"

// instance returns the program that has the fences of s. It numbers nodes and edges as the template
// does, and its edges lead past the sites that s leaves empty.
func (t *template) instance(s set) *program.Program {
	codes := map[*outline]*program.Code{}
	for _, o := range t.distinct {
		code := cloneCode(o.code)
		for id, edge := range edgesOf(code) {
			if site := o.site(id); site != noSite {
				edge.Op, edge.Text = operation(s, site), addedText
			}
			// An empty loop is a cycle of such nodes.
			for range code.Nodes {
				if !o.passes(edge.To) || operation(s, o.sites[edge.To][0]) != program.Skip {
					break
				}
				edge.To = o.code.Nodes[edge.To].Edges[0].To
			}
		}
		codes[o] = code
	}
	return recode(t.program, func(process int) *program.Code { return codes[t.outlines[process]] })
}
