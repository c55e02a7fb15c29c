package wqo

import (
	"math/bits"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
)

// Index is a Basis of cubes. A trie over the slots that a cube restricts leads to the few stored
// cubes that could cover it, and one word for each part rules out most of those.
//
// A stored cube that covers all parts but one takes its own set out of that part. Repeating this
// lets several cubes together cover one that none of them covers alone.
type Index struct {
	meter       *meter.Meter
	trim, union bool
	root        branch

	// These belong to the running Subtract.
	rest    Cube
	folds   []uint64
	path    []span
	used    []int
	trimmed bool
	work    int
}

// branch holds the cubes whose slots spell the path to it.
type branch struct {
	slots    []int32 // ordered
	children []*branch
	ids      []int
	cubes    []Cube
	folds    []uint64 // of the sets of all cubes, in order
}

// span is a range of parts in Index.rest that have one slot.
type span struct{ first, last int }

// NewIndex returns an empty index. Unless union is set, a cube counts as covered only by one other.
func NewIndex(m *meter.Meter, union bool) *Index { return &Index{meter: m, union: union} }

func (x *Index) find(c Cube) *branch {
	b := &x.root
	for i := range c {
		k, found := slices.BinarySearch(b.slots, c[i].Slot)
		if !found {
			b.slots, b.children = slices.Insert(b.slots, k, c[i].Slot), slices.Insert(b.children, k, new(branch))
		}
		b = b.children[k]
	}
	return b
}

// Add stores c.
func (x *Index) Add(c Cube, id int) {
	b := x.find(c)
	b.ids, b.cubes = append(b.ids, id), append(b.cubes, c)
	for i := range c {
		b.folds = append(b.folds, c[i].Set.fold())
	}
}

// Remove takes out what Add stored.
func (x *Index) Remove(c Cube, id int) {
	b := x.find(c)
	k := slices.Index(b.ids, id)
	b.ids, b.cubes = slices.Delete(b.ids, k, k+1), slices.Delete(b.cubes, k, k+1)
	b.folds = slices.Delete(b.folds, k*len(c), (k+1)*len(c))
}

// Subtract implements Basis.
func (x *Index) Subtract(c Cube) (rest Cube, used []int, covered bool) {
	x.rest, x.folds, x.used, x.work = append(x.rest[:0], c...), x.folds[:0], x.used[:0], 10
	x.trim = false
	for i := range c {
		x.folds = append(x.folds, c[i].Set.fold())
	}
	x.path = x.path[:0]
	covered = x.walk(&x.root, 0)
	for x.trim, x.trimmed = true, x.union; x.trimmed && !covered; {
		x.trimmed, x.path = false, x.path[:0]
		covered = x.walk(&x.root, 0)
	}
	x.meter.Spend(x.work)
	if covered || len(x.used) == 0 {
		return c, x.used, covered
	}
	return slices.Clone(x.rest), x.used, false
}

// walk tries the cubes at b, and those below it whose further slots occur in x.rest[next:].
func (x *Index) walk(b *branch, next int) bool {
	if len(b.ids) > 0 && x.scan(b) {
		return true
	}
	for i := next; i < len(x.rest) && len(b.slots) > 0; i++ {
		slot := x.rest[i].Slot
		if i > next && x.rest[i-1].Slot == slot {
			continue
		}
		x.work++
		k, found := slices.BinarySearch(b.slots, slot)
		if !found {
			continue
		}
		copies := span{i, i + 1}
		for copies.first > 0 && x.rest[copies.first-1].Slot == slot {
			copies.first--
		}
		for copies.last < len(x.rest) && x.rest[copies.last].Slot == slot {
			copies.last++
		}
		x.path = append(x.path, copies)
		if x.walk(b.children[k], i+1) {
			return true
		}
		x.path = x.path[:len(x.path)-1]
	}
	return false
}

func (x *Index) scan(b *branch) bool {
	x.work += 1 + len(b.ids)/4
	width, allowed := len(x.path), 0
	if x.trim {
		allowed = 1
	}
	for k := len(b.ids) - 1; k >= 0; k-- {
		if x.mayApply(b.folds[k*width:(k+1)*width], allowed) && x.apply(b.cubes[k], b.ids[k]) {
			return true
		}
	}
	return false
}

// mayApply reports whether, going by the folds of a stored cube, it meets x.rest in every part and
// fails to cover it in at most the allowed number.
func (x *Index) mayApply(folds []uint64, allowed int) bool {
	for i, copies := range x.path {
		own, fold := x.folds[copies.first], folds[i]
		meets, includes := own&fold != 0, own&^fold == 0
		for j := copies.first + 1; j < copies.last && !includes; j++ {
			meets, includes = meets || x.folds[j]&fold != 0, x.folds[j]&^fold == 0
		}
		if !includes {
			if allowed--; allowed < 0 || !meets {
				return false
			}
		}
	}
	return true
}

// apply takes the stored cube out of x.rest if what remains is a cube, and reports whether nothing
// remains.
func (x *Index) apply(stored Cube, id int) bool {
	x.work += 2 * len(stored)
	var storage [MaxCopies]uint64
	lacking := -1
	for i := 0; i < len(stored); {
		rows := x.rows(stored, i, storage[:0])
		if len(rows) == 1 && rows[0] == 0 || len(rows) > 1 && !Match(rows) {
			if lacking >= 0 || !x.trim {
				return false
			}
			lacking = i
		}
		i += len(rows)
	}
	if lacking < 0 {
		x.used = append(x.used, id)
		return true
	}
	rows, copies := x.rows(stored, lacking, storage[:0]), x.path[lacking]
	for row := range rows {
		part := &stored[lacking+row]
		for j := copies.first; j < copies.last; j++ {
			own := &x.rest[j]
			if rows[row]>>(j-copies.first)&1 != 0 || !part.Set.Meets(own.Set) || !part.coversWord(own) {
				continue
			}
			// Were own within part, the stored cube would cover x.rest, so only the remainder is left.
			saved := rows[row]
			rows[row] = 1 << (j - copies.first)
			if len(rows) == 1 || Match(rows) {
				own.Set = own.Set.Minus(part.Set)
				x.folds[j], x.trimmed, x.used = own.Set.fold(), true, append(x.used, id)
				return false
			}
			rows[row] = saved
		}
	}
	return false
}

// rows lists, for each part of stored from first on that has the same slot, the copies in x.rest
// that it covers.
func (x *Index) rows(stored Cube, first int, rows []uint64) []uint64 {
	copies := x.path[first]
	for i := first; i < len(stored) && stored[i].Slot == stored[first].Slot; i++ {
		var row uint64
		for j := copies.first; j < copies.last; j++ {
			if stored[i].Covers(&x.rest[j]) {
				row |= 1 << (j - copies.first)
			}
		}
		x.work += bits.Len64(row)
		rows = append(rows, row)
	}
	return rows
}
