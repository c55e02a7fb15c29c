package verify

import "github.com/dualtso/dualtso/program"

// storesStayInOrder reports whether a fence of either kind lies on every path between two stores to
// different cells. PSO then has the runs of TSO, where a proof does not need bounded buffers.
func storesStayInOrder(prog *program.Program) bool {
	for i, process := range prog.Processes {
		if (i == 0 || process.Code != prog.Processes[i-1].Code) && mayReorderStores(process.Code) {
			return false
		}
	}
	return true
}

func mayReorderStores(code *program.Code) (reorders bool) {
	// next holds, for each node, the cell of the store that may come before any fence does.
	const none, several = -1, -2
	next := make([]int, len(code.Nodes))
	for node := range next {
		next[node] = none
	}
	atomic := code.InsideBlock()
	code.Backward(func(node int) bool {
		before := next[node]
		for _, edge := range code.Nodes[node].Edges {
			cell := next[edge.To]
			switch {
			case edge.Op == program.Fence || edge.Op == program.StoreFence || edge.Op == program.Lock:
				continue
			case edge.Op == program.Store && !atomic[node]:
				own := edge.Cell.Base
				if edge.Cell.Index != nil {
					own = several
				}
				reorders = reorders || cell != none && (cell != own || own == several)
				cell = own
			}
			if next[node] == none {
				next[node] = cell
			} else if cell != none && cell != next[node] {
				next[node] = several
			}
		}
		return next[node] != before
	})
	return reorders
}
