package certificate

import (
	"slices"

	"github.com/dualtso/dualtso/program"
)

// find returns the position that a cell has in v, or would have.
func (v View) find(cell int) (position int, found bool) {
	for position < len(v) && v[position].Cell < cell {
		position++
	}
	return position, position < len(v) && v[position].Cell == cell
}

// includes reports whether w confines each cell that v does, and to no other values.
func (v View) includes(w View) bool {
	for _, allowed := range v {
		if i, found := w.find(allowed.Cell); !found || !allowed.Values.IsSuperSet(w[i].Values) {
			return false
		}
	}
	return true
}

// and returns what both views allow.
func (v View) and(w View) View {
	both := slices.Clone(v)
	for _, allowed := range w {
		if i, found := both.find(allowed.Cell); found {
			both[i].Values = both[i].Values.Intersection(allowed.Values)
		} else {
			both = slices.Insert(both, i, allowed)
		}
	}
	return both
}

// after reports whether v allows the written values, and whether it confines any of their cells.
func (v View) after(writes []program.Fact) (agrees, confined bool) {
	for _, write := range writes {
		if i, found := v.find(int(write.Cell)); found {
			if confined = true; !v[i].Values.Test(uint(write.Value)) {
				return false, true
			}
		}
	}
	return true, confined
}

// without leaves the written cells free.
func (v View) without(writes []program.Fact) View {
	for _, write := range writes {
		if i, found := v.find(int(write.Cell)); found {
			v = slices.Concat(v[:i], v[i+1:])
		}
	}
	return v
}

// implied reports whether views that serve the given reads also serve the wanted ones.
func implied(wanted, given []View) bool {
	for _, read := range wanted {
		for len(given) > 0 && !read.includes(given[0]) {
			given = given[1:]
		}
		if len(given) == 0 {
			return false
		}
	}
	return true
}
