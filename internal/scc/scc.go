// Package scc finds the strongly connected components of a directed graph.
package scc

// Graph has the nodes 0 to Nodes-1.
type Graph struct {
	Nodes int
	// Degree counts the arcs that leave a node.
	Degree func(node int) int
	// Target follows one of them. A negative result leaves the arc out.
	Target func(node, arc int) int
}

// Components calls visit on each component, after those that it leads to. The slice is valid only
// during the call. The search is Gabow's, with its own stack, since a path may hold millions of nodes.
func (g Graph) Components(visit func(nodes []int32)) {
	const unseen, finished = 0, -1
	type frame struct{ node, arc int32 }
	var (
		path        []frame
		open, roots []int32                  // roots holds the depths in open at which components may start
		depth       = make([]int32, g.Nodes) // in open, from 1
	)
	enter := func(node int) {
		path, open = append(path, frame{node: int32(node)}), append(open, int32(node))
		depth[node] = int32(len(open))
		roots = append(roots, depth[node])
	}
	for start := range g.Nodes {
		if depth[start] == unseen {
			enter(start)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if int(top.arc) < g.Degree(int(top.node)) {
				next := g.Target(int(top.node), int(top.arc))
				top.arc++
				switch {
				case next < 0 || depth[next] == finished:
				case depth[next] == unseen:
					enter(next)
				default:
					for roots[len(roots)-1] > depth[next] {
						roots = roots[:len(roots)-1]
					}
				}
				continue
			}
			path = path[:len(path)-1]
			if root := depth[top.node]; root == roots[len(roots)-1] {
				for _, node := range open[root-1:] {
					depth[node] = finished
				}
				visit(open[root-1:])
				open, roots = open[:root-1], roots[:len(roots)-1]
			}
		}
	}
}
