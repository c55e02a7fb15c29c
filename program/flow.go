package program

import "github.com/bits-and-blooms/bitset"

// This file holds the static analyses of one control-flow graph.

// Backward solves a dataflow problem in which a node's fact depends on its successors. It calls
// update on nodes until no call reports a change; facts must only grow.
func (c *Code) Backward(update func(node int) bool) {
	order := c.postorder()
	for changed := true; changed; {
		changed = false
		for _, node := range order {
			changed = update(node) || changed
		}
	}
}

// Ranks numbers the nodes so that only edges that close a loop fail to lead to a higher rank.
func (c *Code) Ranks() []int { return Ranks(len(c.Nodes), 0, c.successor) }

func (c *Code) postorder() []int { return postorder(len(c.Nodes), 0, c.successor) }

func (c *Code) successor(node, i int) (int, bool) {
	if edges := c.Nodes[node].Edges; i < len(edges) {
		return edges[i].To, true
	}
	return 0, false
}

// Ranks ranks the nodes of any graph as Code.Ranks does. The graph gives the i-th successor of a node,
// if it has that many.
func Ranks(size, entry int, successor func(node, i int) (int, bool)) []int {
	ranks := make([]int, size)
	for i, node := range postorder(size, entry, successor) {
		ranks[node] = size - i
	}
	return ranks
}

// postorder lists the nodes that the entry reaches, each after its successors where loops allow.
func postorder(size, entry int, successor func(node, i int) (int, bool)) []int {
	order, seen := make([]int, 0, size), make([]bool, size)
	seen[entry] = true
	for stack := append(make([]EdgeID, 0, 32), EdgeID{Node: entry}); len(stack) > 0; {
		top := &stack[len(stack)-1]
		to, ok := successor(top.Node, top.Edge)
		if top.Edge++; !ok {
			order, stack = append(order, top.Node), stack[:len(stack)-1]
		} else if !seen[to] {
			seen[to], stack = true, append(stack, EdgeID{Node: to})
		}
	}
	return order
}

// InsideBlock marks the nodes between a Lock or Snapshot and its Commit.
func (c *Code) InsideBlock() []bool {
	inside := make([]bool, len(c.Nodes))
	order := c.postorder()
	for i := len(order) - 1; i >= 0; i-- {
		edges := c.Nodes[order[i]].Edges
		for k := range edges {
			op := edges[k].Op
			inside[edges[k].To] = op == Lock || op == Snapshot || inside[order[i]] && op != Commit
		}
	}
	return inside
}

// Live returns, for each node, the registers whose value may still be used. The registers in always
// count as used everywhere, and those in atEnd where the process ends.
func (c *Code) Live(always, atEnd []int) []bitset.BitSet {
	size := uint(len(c.Registers))
	words := int(size+63) / 64
	store := make([]uint64, words*len(c.Nodes))
	live := make([]bitset.BitSet, len(c.Nodes))
	for node := range live {
		live[node].SetBitsetFrom(store[node*words : (node+1)*words])
		for _, reg := range always {
			live[node].Set(uint(reg))
		}
		if len(c.Nodes[node].Edges) == 0 {
			for _, reg := range atEnd {
				live[node].Set(uint(reg))
			}
		}
	}
	before := bitset.New(uint(words * 64))
	use := func(e *Expr) {
		if e.Op == Register {
			for reg := range e.Ref.Span() {
				before.Set(uint(e.Ref.Base + reg))
			}
		}
	}
	c.Backward(func(node int) bool {
		count := live[node].Count()
		for i := range c.Nodes[node].Edges {
			edge := &c.Nodes[node].Edges[i]
			live[edge.To].Copy(before)
			if edge.Op == Load {
				edge.Expr.Walk(use) // a guard sees the loaded value
			}
			if edge.defines() {
				before.Clear(uint(edge.Reg.Base))
			}
			if edge.Op != Load {
				edge.Expr.Walk(use)
			}
			edge.Reg.Index.Walk(use)
			edge.Cell.Index.Walk(use)
			live[node].InPlaceUnion(before)
		}
		return live[node].Count() != count
	})
	return live
}

// defines reports whether e certainly overwrites register e.Reg.Base.
func (e *Edge) defines() bool {
	return (e.Op == Assign || e.Op == Choose || e.Op == Load) && e.Reg.Index == nil
}

// Span is the number of variables, from Base on, that r may name.
func (r *Ref) Span() int {
	if r.Index == nil {
		return 1
	}
	return r.Len
}
