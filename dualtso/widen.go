package dualtso

import (
	"math/bits"
	"os"
	"slices"
	"strconv"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

func knob(name string, v int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return v
}

var (
	maxGuessedReads = knob("READS", 4)
	maxDrops        = knob("DROPS", 1000)
	order           = knob("ORDER", 0)
	growOrder       = knob("GORDER", 0)
	grow            = knob("GROW", 1)
)

// Widen drops pending reads and parts of c, and then grows its sets, for as long as the sample stays
// outside.
func (s *system) Widen(c constraint, failures int) (wide constraint, guessed bool) {
	if !s.reductions.Has(program.Widening) {
		return c, false
	}
	q := s.sample.query(slices.Clone(c), 0)
	if failures < maxDrops {
		for i := range q.parts {
			guessed = q.dropReads(i) || guessed
		}
		if order == 0 {
			for i := len(q.parts) - 1; i >= 0; i-- {
				guessed = q.dropPart(i) || guessed
			}
		} else {
			for i := 0; i < len(q.parts); i++ {
				if q.dropPart(i) {
					guessed = true
					i--
				}
			}
		}
	}
	if pending(q.parts) > maxGuessedReads {
		return c, false
	}
	for i := range q.parts {
		if growOrder == 1 {
			i = len(q.parts) - 1 - i
		}
		guessed = grow > 0 && q.grow(i) || guessed
	}
	return q.parts, guessed
}

func (q *query) dropPart(i int) bool {
	rest := slices.Concat(q.parts[:i], q.parts[i+1:])
	if q.firstIn(rest, i) != noRow {
		return false
	}
	q.parts, q.marks = rest, slices.Delete(q.marks, i, i+1)
	return true
}

// dropReads drops pending reads of part i, and cells of those that have several.
func (q *query) dropReads(i int) (dropped bool) {
	part := &q.parts[i]
	try := func(word []wqo.Cube) bool {
		old := part.Word
		if part.Word = word; q.first() != noRow {
			part.Word = old
			return false
		}
		dropped = true
		return true
	}
	if len(part.Word) > 1 && try(nil) {
		return true
	}
	for k := len(part.Word) - 1; k >= 0; k-- {
		if try(slices.Concat(part.Word[:k], part.Word[k+1:])) {
			continue
		}
		for cell := len(part.Word[k]) - 1; cell >= 0 && len(part.Word[k]) > 1; cell-- {
			word := slices.Clone(part.Word)
			word[k] = slices.Concat(word[k][:cell], word[k][cell+1:])
			try(word)
		}
	}
	return dropped
}

// grow gives part i every member that no row shows together with the other parts.
func (q *query) grow(i int) bool {
	part := &q.parts[i]
	seen, rest := wqo.NewSet(q.sizes[part.Slot]), slices.Concat(q.parts[:i], q.parts[i+1:])
	for r := range q.candidates(i) {
		if q.isRole(part.Slot) {
			q.addStates(seen, r, part, rest)
		} else if v := q.memory(r)[int(part.Slot)-len(q.roles)]; !seen.Has(v) && q.holds(r, rest) {
			seen.Add(v)
		}
	}
	grown := q.full[part.Slot].Minus(seen)
	if part.Set.Includes(grown) {
		return false
	}
	part.Set = grown
	q.mark(i)
	return true
}

// addStates adds to seen the states of the processes in row r that can serve the pending reads of
// part, while others satisfy the rest.
func (q *query) addStates(seen wqo.Set, r row, part *wqo.Part, rest constraint) {
	var fresh uint64
	states, processes := q.values(r), q.roles[part.Slot].processes
	q.meter.Spend(1 + len(processes)/8)
	for k, process := range processes {
		if !seen.Has(states[process]) && (len(part.Word) == 0 || q.serves(r, process, part.Word)) {
			fresh |= 1 << k
		}
	}
	if fresh == 0 || !q.holds(r, rest) {
		return
	}
	var storage [wqo.MaxCopies]uint64
	rows := storage[:1]
	first, last := rest.Copies(part.Slot)
	for k := first; k < last; k++ {
		rows = append(rows, q.fitting(r, &rest[k]))
	}
	for ; fresh != 0; fresh &= fresh - 1 {
		if rows[0] = fresh & -fresh; wqo.Match(rows) {
			seen.Add(states[processes[bits.TrailingZeros64(fresh)]])
		}
	}
}
