package fencing

import (
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// covers reports whether strong keeps in order every pair of accesses that weak does, along every
// path. It then allows no run that weak forbids, so a proof for weak is one for strong.
func (t *template) covers(strong, weak set) bool {
	if !t.monotone {
		// A property may see that a process waits at a fence, so more fences can do harm.
		return strong.Equal(weak)
	}
	missing := weak.Difference(strong)
	for _, o := range t.distinct {
		if missing.IntersectionCardinality(&o.elements) == 0 {
			continue
		}
		if o.leaks(strong, weak, program.Load) || t.model == program.PSO && o.leaks(strong, weak, program.Store) {
			return false
		}
	}
	return true
}

// leaks looks for a path from a store to a later access, a Load or a Store, on which weak has a fence
// that orders the two and strong has none.
func (o *outline) leaks(strong, weak set, later program.Op) bool {
	orders := func(op program.Op) bool {
		return op == program.Fence || op == program.Lock || op == program.StoreFence && later == program.Store
	}
	const clean, pending, fencedByWeak = 0, 1, 2
	states, reached := make([]uint8, len(o.code.Nodes)), make([]bool, len(o.code.Nodes))
	reached[0] = true
	for open := []int{0}; len(open) > 0; {
		node := open[len(open)-1]
		open = open[:len(open)-1]
		for i := range o.code.Nodes[node].Edges {
			edge, site, state := &o.code.Nodes[node].Edges[i], o.sites[node][i], states[node]
			switch {
			case site != noSite && orders(operation(strong, site)), site == noSite && orders(edge.Op):
				state = clean
			case site != noSite && state != clean && orders(operation(weak, site)):
				state = fencedByWeak
			case edge.Op == later && state == fencedByWeak:
				return true
			case edge.Op == program.Store && !o.atomic[node]:
				state = max(state, pending)
			}
			if !reached[edge.To] || state > states[edge.To] {
				reached[edge.To], states[edge.To], open = true, state, append(open, edge.To)
			}
		}
	}
	return false
}

// weakest returns some of the sets, such that each of the others covers one of them.
func (t *template) weakest(m *meter.Meter, sets []set) (kept []set) {
next:
	for _, s := range sets {
		m.Spend(500 * len(kept))
		var others []set
		for _, k := range kept {
			if t.covers(s, k) {
				continue next
			}
			if !t.covers(k, s) {
				others = append(others, k)
			}
		}
		kept = append(others, s)
	}
	return kept
}
