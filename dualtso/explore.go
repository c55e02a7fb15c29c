package dualtso

import (
	"math/rand/v2"

	"github.com/dualtso/dualtso/program"
)

// explorer fills the sample with configurations that differ from those in it.
//
// A row is kept if it shows a combination of a few facts, each a process's state or a cell's value,
// that no row has shown before, and the search goes on from the kept rows. When those run out, it
// turns to combinations of one more fact. This reaches rare interleavings that random runs miss.
// Combinations are remembered by hash alone, since a collision only costs the sample a row.
type explorer struct {
	*sample
	random  *rand.Rand
	idle    bool
	width   int
	watched []int // the places in a row that facts are taken from
	shown   []uint64
	marked  int   // combinations in shown
	open    []row // to go on from
	known   int   // rows that have been looked at under this width
	facts   []uint64
}

const (
	maxWidth = 6
	// The search goes on from one of the latest few rows. Going deep finds more new combinations for
	// each row than going broad does.
	latestRows = 10
)

// newExplorer adds an initial configuration to the sample. An idle explorer adds nothing more.
func newExplorer(p *sample, idle bool) *explorer {
	p.addInitial(make([]int32, len(p.Values)))
	return &explorer{sample: p, idle: idle, random: rand.New(rand.NewPCG(1, 2))}
}

// explore works for about the given amount, and reports whether it can do more.
func (e *explorer) explore(work int) bool {
	for end := e.meter.Spent() + work; e.meter.Spent() < end && !e.idle; {
		switch {
		case e.width > 0 && e.known < len(e.origins):
			e.note(e.values(row(e.known)), e.parentValues(row(e.known)))
			e.open = append(e.open, row(e.known))
			e.known++
		case len(e.open) > 0:
			last := len(e.open) - 1
			i := last - e.random.IntN(min(latestRows, len(e.open)))
			r := e.open[i]
			e.open[i], e.open = e.open[last], e.open[:last]
			e.expand(r)
		case e.width == maxWidth:
			e.idle = true
		default:
			e.widen()
		}
	}
	return !e.idle
}

func (e *explorer) widen() {
	e.width, e.known, e.watched = e.width+1, 0, e.watched[:0]
	for lane := range e.processes + len(e.Values) {
		// A cell with one writer mostly repeats what that writer's state says.
		if cell := lane - e.processes; cell < 0 || len(e.Values[cell]) > 1 && (e.width <= 2 || !e.owned(cell)) {
			e.watched = append(e.watched, lane)
		}
	}
	e.shown, e.marked = make([]uint64, max(len(e.shown), 1<<6)), 0
}

func (e *explorer) expand(r row) {
	for process := range e.processes {
		rules := e.roles[e.Machine.RoleOf[process]].From(e.values(r)[process])
		e.meter.Spend(1 + len(rules))
		for i := range rules {
			rule := &rules[i]
			if rule.To != int32(program.Beyond) && e.successor(r, process, rule) && e.note(e.scratch, e.values(r)) {
				e.open = append(e.open, e.addSuccessorIn(r, process, rule, nil))
				e.known++
			}
		}
	}
	if e.marked > 4*len(e.shown) {
		// A crowded table would hide new combinations, so all rows are noted again in a larger one.
		e.shown, e.marked = make([]uint64, 4*len(e.shown)), 0
		for r := range e.known {
			e.note(e.values(row(r)), e.parentValues(row(r)))
		}
	}
}

func (e *explorer) parentValues(r row) []int32 {
	if parent := e.origins[r].parent; parent != noRow {
		return e.values(parent)
	}
	return nil
}

// note remembers the combinations in values that hold a fact which before lacks, and reports whether
// one of them is new.
func (e *explorer) note(values, before []int32) (novel bool) {
	e.facts = e.facts[:0]
	changed := 0
	for _, lane := range e.watched {
		slot := lane - e.processes + len(e.roles)
		if lane < e.processes {
			slot = e.Machine.RoleOf[lane]
		}
		e.facts = append(e.facts, scramble(uint64(slot+1)<<32|uint64(values[lane])))
		if last := len(e.facts) - 1; before == nil || before[lane] != values[lane] {
			e.facts[changed], e.facts[last] = e.facts[last], e.facts[changed]
			changed++
		}
	}
	e.meter.Spend(2 + len(e.watched)/4)
	marked := e.marked
	for i := range changed {
		if width := min(e.width, len(e.facts)); width == 1 {
			e.mark(0, e.facts[i:i+1], 1)
		} else {
			e.mark(e.facts[i], e.facts[i+1:], width-1)
		}
	}
	return e.marked > marked
}

// mark remembers each way to extend a combination by more of the facts.
func (e *explorer) mark(sum uint64, facts []uint64, more int) {
	if more > 1 {
		for i := 0; i+more <= len(facts); i++ {
			e.mark(sum+facts[i], facts[i+1:], more-1)
		}
		return
	}
	e.meter.Spend(1 + len(facts)/4)
	shown, mask := e.shown, uint64(len(e.shown)-1)
	for _, fact := range facts {
		// Facts are scrambled already, so their sum is a good hash.
		hash := sum + fact
		if word, bit := &shown[hash>>6&mask], uint64(1)<<(hash&63); *word&bit == 0 {
			*word |= bit
			e.marked++
		}
	}
}

func scramble(x uint64) uint64 {
	x *= 0x9E3779B97F4A7C15
	x = (x ^ x>>32) * 0xD6E8FEB86659FD93
	return x ^ x>>32
}
