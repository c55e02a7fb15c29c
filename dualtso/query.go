package dualtso

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/dualtso/dualtso/wqo"
)

// This file finds the rows of the sample that are in a constraint, 64 rows at a time. Each part and
// each pending read has a column that marks the rows which satisfy it. The same few recur in most
// constraints, so their columns are kept, and extended as the sample grows.

// column marks the first rows rows.
type column struct {
	words []uint64
	rows  int
}

// maxColumnWords bounds the memory of the kept columns, which start afresh when it is used up.
const maxColumnWords = 1 << 24

func (p *sample) keptColumn(slot int32, sets ...wqo.Part) *column {
	p.key = binary.LittleEndian.AppendUint32(p.key[:0], uint32(slot))
	for _, part := range sets {
		p.key = binary.LittleEndian.AppendUint32(p.key, uint32(part.Slot))
		for _, word := range part.Set {
			p.key = binary.LittleEndian.AppendUint64(p.key, word)
		}
	}
	c := p.kept[string(p.key)]
	if c == nil {
		if p.keptWords += 16 + len(p.key)/8; p.keptWords > maxColumnWords {
			p.kept, p.keptWords = map[string]*column{}, 0
		}
		c = new(column)
		p.kept[string(p.key)] = c
	}
	if more := (len(p.origins)+63)/64 - len(c.words); more > 0 {
		c.words, p.keptWords = append(c.words, make([]uint64, more)...), p.keptWords+more
	}
	p.meter.Spend(5)
	return c
}

// partColumn marks the rows in which the cell of part, or some process of its role, is in its set.
func (p *sample) partColumn(part *wqo.Part) []uint64 {
	c := p.keptColumn(-1, *part)
	if c.rows == len(p.origins) {
		return c.words
	}
	first, work := c.rows/64, 0
	marks := c.words[first:]
	for member := range part.Set.Members() {
		if words := p.columns[part.Slot][member].Words(); len(words) > first {
			for w, word := range words[first:min(len(words), len(c.words))] {
				marks[w] |= word
			}
			work += 8 + len(words) - first
		}
	}
	p.meter.Spend(work / 16)
	c.rows = len(p.origins)
	return c.words
}

// readColumn marks the rows in which a process has a message that serves the read.
func (p *sample) readColumn(process int, read wqo.Cube) []uint64 {
	c := p.keptColumn(int32(process), read...)
	p.meter.Spend((len(p.origins) - c.rows) / 2)
	for ; c.rows < len(p.origins); c.rows++ {
		r, from := row(c.rows), &p.origins[c.rows]
		// A process's own step may consume or overwrite messages. Other steps only add one.
		served := from.parent != noRow && has(c.words, from.parent)
		if from.parent == noRow || served && int(from.process) == process {
			served = p.serves(r, process, []wqo.Cube{read})
		} else if !served && from.epoch == r {
			served = p.memoryIn(r, read) || int(from.process) == process && p.serves(r, process, []wqo.Cube{read})
		}
		if served {
			c.words[r/64] |= 1 << (r % 64)
		}
	}
	return c.words
}

func has(words []uint64, r row) bool { return words[r>>6]>>(r&63)&1 != 0 }

// filters returns columns whose common rows include those in c, leaving aside the set of part skip.
// They are exactly those rows, unless c has several reads for a process or a role with copies.
func (p *sample) filters(c constraint, skip int) (columns [][]uint64, exact bool) {
	columns, exact = p.filterList[:0], true
	for i := range c {
		part := &c[i]
		if i != skip {
			columns = append(columns, p.partColumn(part))
		}
		if !p.isRole(part.Slot) {
			continue
		}
		processes := p.roles[part.Slot].processes
		if len(processes) > 1 {
			exact = exact && len(part.Word) == 0 && (i == 0 || c[i-1].Slot != part.Slot)
			continue
		}
		for _, read := range part.Word {
			columns = append(columns, p.readColumn(processes[0], read))
		}
		exact = exact && len(part.Word) <= 1
	}
	p.filterList = columns
	return columns, exact
}

// common yields the number and the bits of each word in which the columns have common rows. It goes
// from the newest rows down to row since, or a few more.
func (p *sample) common(columns [][]uint64, since int) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		const blockWords = 64
		var block [blockWords]uint64
		rows := len(p.origins)
		for end := (rows + 63) / 64; end > since/64; end -= blockWords {
			start := max(end-blockWords, since/64)
			words := block[:end-start]
			for w := range words {
				words[w] = ^uint64(0)
			}
			if 64*end > rows {
				words[len(words)-1] = 1<<(rows%64) - 1
			}
			left := uint64(1)
			for k := 0; k < len(columns) && left != 0; k++ {
				left = 0
				for w, word := range columns[k][start:end] {
					words[w] &= word
					left |= words[w]
				}
			}
			p.meter.Spend(1 + len(words)*len(columns)/24)
			for w := len(words) - 1; w >= 0 && left != 0; w-- {
				if words[w] != 0 && !yield(start+w, words[w]) {
					return
				}
			}
		}
	}
}

// rowIn returns a row in c, or noRow if there is none from row since on.
func (p *sample) rowIn(c constraint, since int) row {
	columns, exact := p.filters(c, -1)
	for w, word := range p.common(columns, since) {
		for ; word != 0; word &= word - 1 {
			if r := row(64*w + bits.TrailingZeros64(word)); exact || p.holds(r, c) {
				return r
			}
		}
	}
	return noRow
}

// statesShown returns the states that the sample shows for the process of c[i], with its pending
// reads, while the other parts of c hold.
func (p *sample) statesShown(c constraint, i int) wqo.Set {
	slot := c[i].Slot
	shown, rest, processes := wqo.NewSet(p.sizes[slot]), slices.Concat(c[:i], c[i+1:]), p.roles[slot].processes
	columns, exact := p.filters(c, i)
	for w, word := range p.common(columns, 0) {
		for word != 0 {
			r := row(64*w + bits.TrailingZeros64(word))
			p.meter.Spend(1)
			if word &= word - 1; exact && len(processes) == 1 {
				shown.Add(p.values(r)[processes[0]])
			} else {
				p.addShown(shown, r, &c[i], rest)
			}
			if state := p.values(r)[processes[0]]; len(processes) == 1 && shown.Has(state) {
				word &^= p.columns[slot][state].Words()[w]
			}
		}
	}
	return shown
}

// addShown adds the states of the processes in row r that can serve the pending reads of part, while
// others satisfy the rest.
func (p *sample) addShown(shown wqo.Set, r row, part *wqo.Part, rest constraint) {
	var fresh uint64
	states, processes := p.values(r), p.roles[part.Slot].processes
	p.meter.Spend(len(processes) / 8)
	for k, process := range processes {
		if !shown.Has(states[process]) && (len(part.Word) == 0 || p.serves(r, process, part.Word)) {
			fresh |= 1 << k
		}
	}
	if fresh == 0 || !p.holds(r, rest) {
		return
	}
	var storage [wqo.MaxCopies]uint64
	rows := storage[:1]
	first, last := rest.Copies(part.Slot)
	for k := first; k < last; k++ {
		rows = append(rows, p.fitting(r, &rest[k]))
	}
	for ; fresh != 0; fresh &= fresh - 1 {
		if rows[0] = fresh & -fresh; wqo.Match(rows) {
			shown.Add(states[processes[bits.TrailingZeros64(fresh)]])
		}
	}
}
