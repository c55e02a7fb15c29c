package compile

import (
	"slices"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
)

// nowhere is the absence of a node.
const nowhere = -1

// graph is a control-flow graph under construction. Node 0 is the entry.
type graph struct {
	nodes []program.Node
	// at is the node from which the next edge leaves. It may have edges already, namely those of
	// earlier branches of an either.
	at int
	// point is the node that was made for the start of the current statement, or else nowhere.
	point int
}

func (g *graph) newNode() int {
	g.nodes = append(g.nodes, program.Node{})
	return len(g.nodes) - 1
}

// connect adds edge from the current node to the given one, and stays.
func (c *compiler) connect(edge program.Edge, to int) {
	c.grow(2, edge.Pos)
	edge.To = to
	c.nodes[c.at].Edges = append(c.nodes[c.at].Edges, edge)
	c.point = nowhere
}

// emit adds edge and moves to its end.
func (c *compiler) emit(edge program.Edge) {
	to := c.newNode()
	c.connect(edge, to)
	c.at = to
}

// jump goes to the given node. The caller must choose where to continue.
func (c *compiler) jump(to int, pos ast.Pos) { c.connect(program.Edge{Op: program.Skip, Pos: pos}, to) }

// leave jumps, and continues at a node that nothing leads to.
func (c *compiler) leave(to int, pos ast.Pos) {
	c.jump(to, pos)
	c.at = c.newNode()
}

// join jumps, and continues there.
func (c *compiler) join(to int, pos ast.Pos) {
	c.jump(to, pos)
	c.at = to
}

// controlPoint returns a node that stands for the start of the current statement and nothing else,
// so that it can be labelled or jumped to. The labels of one statement, and its head if it is a
// loop, all get the same node.
func (c *compiler) controlPoint(pos ast.Pos) int {
	if c.point != c.at {
		c.join(c.newNode(), pos)
		c.point = c.at
	}
	return c.at
}

// finish returns the nodes that the entry reaches, numbered in breadth-first order and without
// those that merely pass control on. Labelled nodes always stay; unreachable ones lose their edges.
// It also returns the new number of each old labelled node.
func (g *graph) finish() (nodes []program.Node, renumbered []int) {
	target, waits := g.skipTargets()
	renumbered = make([]int, len(g.nodes))
	for i := range renumbered {
		renumbered[i] = nowhere
	}
	visit := func(old int) int {
		if renumbered[old] == nowhere {
			renumbered[old] = len(nodes)
			nodes = append(nodes, g.nodes[old])
		}
		return renumbered[old]
	}
	visit(target[0])
	for n := 0; n < len(nodes); n++ {
		edges := nodes[n].Edges
		for i := range edges {
			edges[i].Waits = edges[i].Waits && waits[edges[i].To]
			edges[i].To = visit(target[edges[i].To])
		}
	}
	for old, node := range g.nodes {
		if node.Labels != nil && renumbered[old] == nowhere {
			g.nodes[old].Edges = nil
			visit(old)
		}
	}
	return nodes, renumbered
}

// skipTargets maps each node to the first one, from it on, that does more than pass control on.
// Of a cycle of such nodes one remains, and loops. It also tells whether every edge on the way Waits.
func (g *graph) skipTargets() (target []int, waits []bool) {
	target, waits = make([]int, len(g.nodes)), make([]bool, len(g.nodes))
	seen := make([]bool, len(g.nodes))
	var path []int
	for n := range g.nodes {
		for path = path[:0]; !seen[n]; {
			seen[n], target[n], waits[n] = true, n, true
			path = append(path, n)
			if node := &g.nodes[n]; node.Labels == nil && len(node.Edges) == 1 && node.Edges[0].Op == program.Skip {
				n = node.Edges[0].To
			}
		}
		allWait := waits[n]
		for _, passed := range slices.Backward(path) {
			if target[passed] = target[n]; target[passed] != passed {
				allWait = allWait && g.nodes[passed].Edges[0].Waits
				waits[passed] = allWait
			}
		}
	}
	return target, waits
}
