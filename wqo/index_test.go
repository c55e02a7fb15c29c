package wqo_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/wqo"
)

// The tests use a world that is small enough to list: three copies of slot 0, and one each of the
// slots 1 and 2. A copy has one of three members, and some have a word over one or two slots.
var (
	slots = []int32{0, 0, 0, 1, 2}
	// Members 7 and 64 share a bit when a set is folded into one word.
	members = []int32{0, 7, 64}
)

const setSize = 65

type (
	message       [2]int32 // by slot
	configuration [5]struct {
		member int32
		word   []message
	}
)

type world struct{ *rand.Rand }

func (w world) set(options int) wqo.Set {
	s, mask := wqo.NewSet(setSize), 1+w.IntN(1<<options-1)
	for i := range options {
		if mask>>i&1 != 0 {
			s.Add(members[i])
		}
	}
	return s
}

// cube keeps each copy with a chance of keep in 4.
func (w world) cube(keep int) (c wqo.Cube) {
	for _, slot := range slots {
		if w.IntN(4) >= keep {
			continue
		}
		part := wqo.Part{Slot: slot, Set: w.set(3)}
		for slot < 2 && len(part.Word) < 2 && w.IntN(8) < keep {
			letter := wqo.Cube{{Slot: 0, Set: w.set(2)}, {Slot: 1, Set: w.set(2)}}
			part.Word = append(part.Word, [][]wqo.Part{letter, letter[:1], letter[1:]}[w.IntN(3)])
		}
		c = append(c, part)
	}
	return c
}

// inside lists a configuration of c for every choice of members. Each has words that just serve c,
// as those are the hardest for another cube to hold.
func (w world) inside(c wqo.Cube) (all []configuration) {
	for choice := range 3 * 3 * 3 * 3 * 3 {
		var x configuration
		for i := range x {
			x[i].member, choice = members[choice%3], choice/3
		}
		at := 0
		for _, part := range c {
			at += slices.Index(slots[at:], part.Slot)
			for _, letter := range part.Word {
				m := message{members[w.IntN(2)], members[w.IntN(2)]}
				for _, cell := range letter {
					allowed := slices.Collect(cell.Set.Members())
					m[cell.Slot] = allowed[w.IntN(len(allowed))]
				}
				x[at].word = append(x[at].word, m)
			}
			at++
		}
		if holds(c, x) {
			all = append(all, x)
		}
	}
	return all
}

func holds(c wqo.Cube, x configuration) bool {
	serves := func(letter wqo.Cube, m message) bool {
		return !slices.ContainsFunc(letter, func(p wqo.Part) bool { return !p.Set.Has(m[p.Slot]) })
	}
	return assigns(len(c), len(x), 0, func(part, at int) bool {
		return c[part].Slot == slots[at] && c[part].Set.Has(x[at].member) && embeds(c[part].Word, x[at].word, serves)
	})
}

func coversAlone(a, b wqo.Cube) bool {
	return assigns(len(a), len(b), 0, func(i, j int) bool { return a[i].Slot == b[j].Slot && a[i].Covers(&b[j]) })
}

// fill stores some cubes, and takes a few of them out again.
func (w world) fill(index *wqo.Index) map[int]wqo.Cube {
	stored := map[int]wqo.Cube{}
	for id := range 14 {
		if c := w.cube(2); len(c) > 1 {
			stored[id] = c
			index.Add(c, id)
		}
		if old := w.IntN(30); stored[old] != nil {
			index.Remove(stored[old], old)
			delete(stored, old)
		}
	}
	return stored
}

func TestSubtractLosesNoConfiguration(t *testing.T) {
	w := world{rand.New(rand.NewPCG(3, 3))}
	var alone, together, trimmed int
	for round := range 3000 {
		union := round%4 > 0
		index := wqo.NewIndex(meter.New(context.Background()), union)
		stored, c := w.fill(index), w.cube(3)
		configurations := w.inside(c)
		rest, used, covered := index.Subtract(c)

		byOne := slices.ContainsFunc(slices.Collect(maps.Values(stored)), func(s wqo.Cube) bool { return coversAlone(s, c) })
		if byOne && !covered || !union && covered != byOne {
			t.Fatalf("union %v: %v covered by %v is %v", union, c, stored, covered)
		}
		if slices.ContainsFunc(used, func(id int) bool { return stored[id] == nil }) || !covered && !coversAlone(c, rest) {
			t.Fatalf("%v minus %v uses %v and leaves %v", c, stored, used, rest)
		}
		for _, x := range configurations {
			if (covered || !holds(rest, x)) && !slices.ContainsFunc(used, func(id int) bool { return holds(stored[id], x) }) {
				t.Fatalf("%v minus %v of %v loses %v", c, used, stored, x)
			}
		}
		switch {
		case byOne:
			alone++
		case covered:
			together++
		case len(used) > 0:
			trimmed++
		}
	}
	if min(alone, together, trimmed) < 20 {
		t.Errorf("only %d cubes were covered by one, %d by several, and %d trimmed", alone, together, trimmed)
	}
}
