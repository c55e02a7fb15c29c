package fencing

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// appraise gives each site its cost, and what decides between sets of equal cost.
func (t *template) appraise(prices []Price) {
	for i := range t.sites {
		site := &t.sites[i]
		site.cost = 1
		line := t.program.Source.Line(site.Pos)
		for _, price := range prices {
			if price.First <= line && line <= price.Last {
				site.cost = price.Cost
			}
		}
	}
	for _, o := range t.distinct {
		depths := loopDepths(o.code)
		for id, edge := range edgesOf(o.code) {
			if site := o.site(id); site != noSite {
				t.sites[site].depth = max(t.sites[site].depth, min(depths[id.Node], depths[edge.To]))
			} else if edge.Op == program.Store && o.passes(edge.To) {
				t.sites[o.sites[edge.To][0]].followsWrite = true
			}
		}
	}
}

// loopDepths counts the loops around each node. It looks at the graph, since a goto makes loops too.
func loopDepths(code *program.Code) []int {
	ranks := code.Ranks()
	sources := make([][]int, len(code.Nodes))
	for id, edge := range edgesOf(code) {
		sources[edge.To] = append(sources[edge.To], id.Node)
	}
	depths, latestLoop := make([]int, len(code.Nodes)), make([]int, len(code.Nodes))
	for head := range code.Nodes {
		// The loop of a head holds the later nodes that lead back to it.
		for open := slices.Clone(sources[head]); len(open) > 0; {
			node := open[len(open)-1]
			if open = open[:len(open)-1]; ranks[node] >= ranks[head] && latestLoop[node] != head+1 {
				latestLoop[node] = head + 1
				depths[node]++
				open = append(open, sources[node]...)
			}
		}
	}
	return depths
}

// weight orders sets by cost, then by the depth of their loops, then by how many of their fences
// stand apart from a write.
type weight = int64

const costUnit, depthUnit weight = 1 << 28, 1 << 12

// weights returns the weight of each element.
func (t *template) weights() []weight {
	weights := make([]weight, 2*len(t.sites))
	for i, site := range t.sites {
		w := weight(site.cost)*costUnit + weight(site.depth)*depthUnit
		if !site.followsWrite {
			w++
		}
		weights[ordering(i)], weights[draining(i)] = w, w
	}
	return weights
}

func (t *template) cost(s set) (total int) {
	for element := range s.EachSet() {
		total += t.sites[siteOf(element)].cost
	}
	return total
}

// fence describes what s has at a site.
func (t *template) fence(s set, site int) Fence {
	f := Fence{Place: t.sites[site].Place}
	if operation(s, site) == program.StoreFence {
		f.Kind = StoreStore
	}
	for _, element := range t.elements(site) {
		if s.Test(element) {
			f.Cost += t.sites[site].cost
		}
	}
	return f
}

// sitesOf returns the sites at which s has a fence, in source order.
func (t *template) sitesOf(s set) (sites []int) {
	for element := range s.EachSet() {
		sites = append(sites, siteOf(element))
	}
	sites = slices.Compact(sites)
	slices.SortStableFunc(sites, func(a, b int) int { return comparePlaces(t.sites[a].Place, t.sites[b].Place) })
	return sites
}

func (t *template) fences(s set) (fences []Fence) {
	for _, site := range t.sitesOf(s) {
		fences = append(fences, t.fence(s, site))
	}
	return fences
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(b.Side, a.Side), cmp.Compare(a.Processes[0], b.Processes[0]))
}
