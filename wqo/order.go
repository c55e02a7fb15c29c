package wqo

import "math/bits"

// Subword reports whether the letters of a can be mapped, in order, to letters of b that they cover.
// Neighbours in a may share a letter of b.
func Subword[L any](a, b []L, covers func(a, b L) bool) bool {
	j := 0
	for _, letter := range a {
		for j < len(b) && !covers(letter, b[j]) {
			j++
		}
		if j == len(b) {
			return false
		}
	}
	return true
}

// Part confines one slot of a configuration to a set, and demands a word of it.
type Part struct {
	Slot int32
	Set  Set
	Word []Cube // each letter has at most one part for a slot, and no words of its own
}

// Covers reports whether p, of the same slot as q, allows all that q does.
func (p *Part) Covers(q *Part) bool { return p.Set.Includes(q.Set) && p.coversWord(q) }

func (p *Part) coversWord(q *Part) bool {
	return len(p.Word) == 0 || Subword(p.Word, q.Word, Cube.CoversLetter)
}

// Cube is a conjunction of parts, ordered by slot. Several parts with one slot stand for as many
// different copies of it, in any order, and there are at most MaxCopies of them.
type Cube []Part

// MaxCopies lets the copies of a slot be the bits of one word.
const MaxCopies = 64

// CoversLetter reports whether c allows all that d does, where both are letters.
func (c Cube) CoversLetter(d Cube) bool {
	j := 0
	for i := range c {
		for j < len(d) && d[j].Slot < c[i].Slot {
			j++
		}
		if j == len(d) || d[j].Slot != c[i].Slot || !c[i].Set.Includes(d[j].Set) {
			return false
		}
	}
	return true
}

// Copies returns the parts of c that have the given slot, as c[first:last].
func (c Cube) Copies(slot int32) (first, last int) {
	for first < len(c) && c[first].Slot < slot {
		first++
	}
	for last = first; last < len(c) && c[last].Slot == slot; {
		last++
	}
	return first, last
}

// Match reports whether each row can be given a bit of its own from among the bits it has set.
func Match(rows []uint64) bool {
	var m matching
	for row := range rows {
		if tried := uint64(0); !m.augment(rows, row, &tried) {
			return false
		}
	}
	return true
}

type matching struct {
	taken uint64
	owner [MaxCopies]uint8
}

func (m *matching) augment(rows []uint64, row int, tried *uint64) bool {
	if free := rows[row] &^ m.taken; free != 0 {
		bit := bits.TrailingZeros64(free)
		m.taken, m.owner[bit] = m.taken|1<<bit, uint8(row)
		return true
	}
	for rows[row]&^*tried != 0 {
		bit := bits.TrailingZeros64(rows[row] &^ *tried)
		if *tried |= 1 << bit; m.augment(rows, int(m.owner[bit]), tried) {
			m.owner[bit] = uint8(row)
			return true
		}
	}
	return false
}
