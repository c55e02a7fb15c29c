package dualtso

import (
	"iter"
	"math/bits"

	"github.com/dualtso/dualtso/wqo"
)

// query finds the rows of the sample that are in a constraint, while that constraint is being edited.
// It keeps a column for each part, which marks at least the rows that satisfy the part.
type query struct {
	*sample
	parts  constraint
	marks  [][]uint64
	offset int // of the first word in marks
	words  int
}

// query looks at the rows from since on, or a few more.
func (p *sample) query(c constraint, since int) *query {
	q := &query{sample: p, parts: c, offset: since / 64, marks: make([][]uint64, len(c))}
	q.words = (len(p.origins)+63)/64 - q.offset
	if need := len(c) * q.words; need > len(p.marks) {
		p.marks = make([]uint64, 2*need)
	}
	for i := range c {
		q.marks[i] = p.marks[i*q.words : (i+1)*q.words]
		q.mark(i)
	}
	return q
}

// mark computes the column of part i.
func (q *query) mark(i int) {
	part, marks := &q.parts[i], q.marks[i]
	members := part.Set
	exclusive := !q.isRole(part.Slot) || len(q.roles[part.Slot].processes) == 1
	invert := exclusive && 2*members.Count() > q.sizes[part.Slot]
	if invert {
		members = q.full[part.Slot].Minus(members)
	}
	clear(marks)
	work := 0
	for member := range members.Members() {
		if column := q.columns[part.Slot][member].Words(); len(column) > q.offset {
			column = column[q.offset:min(len(column), q.offset+len(marks))]
			for w, word := range column {
				marks[w] |= word
			}
			work += len(column)
		}
	}
	q.meter.Spend(5 + work/16)
	if invert {
		for w := range marks {
			marks[w] = ^marks[w]
		}
	}
}

// candidates yields the rows that all columns mark, except that of part skip.
func (q *query) candidates(skip int) iter.Seq[row] {
	return func(yield func(row) bool) {
		q.meter.Spend(2 + q.words/4)
		for w := range q.words {
			word := ^uint64(0)
			for i := 0; i < len(q.marks) && word != 0; i++ {
				if i != skip {
					word &= q.marks[i][w]
				}
			}
			for ; word != 0; word &= word - 1 {
				r := 64*(q.offset+w) + bits.TrailingZeros64(word)
				if r >= len(q.origins) || !yield(row(r)) {
					return
				}
			}
		}
	}
}

// first returns the first row in the constraint, or noRow.
func (q *query) first() row { return q.firstIn(q.parts, -1) }

// firstIn returns the first row in c, which differs from the constraint only in words and in lacking
// part skip.
func (q *query) firstIn(c wqo.Cube, skip int) row {
	for r := range q.candidates(skip) {
		if q.holds(r, c) {
			return r
		}
	}
	return noRow
}
