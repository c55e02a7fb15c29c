package dualtso

import (
	"encoding/binary"
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// This file guesses constraints that are more general than the search has asked for, as Cubicle's
// BRAB does (Conchon, Goel, Krstić, Mebsout and Zaïdi, FMCAD 2013). No guess holds a row of the
// sample. A guess is proved like any other constraint, so a wrong one costs only time.

// style is a way to guess. The widest guess is not the best: it is often wrong, or else true for
// reasons that are hard to prove and that the property does not need.
type style uint8

const (
	// local ignores what processes outside the constraint do, and nothing else. Where an algorithm
	// works pair by pair, such guesses are right with next to no sample.
	local style = iota
	// spreading also follows the processes forward, and merges constraints over the same processes
	// and cells. Counting arguments come out of that, given a good sample.
	spreading
	// bold drops all that the sample allows.
	bold
)

const (
	// Guesses have at most this many pending reads and copies of a role without bound. So there are
	// finitely many, each is refuted at most once, and the search ends.
	maxGuessedReads  = 4
	maxGuessedCopies = 8
	// mergeCandidates is how many of the latest guesses over the same slots a new one may absorb.
	mergeCandidates = 8
)

// guess is a constraint that is being widened.
type guess struct {
	*sample
	exact, parent constraint
	parts         constraint
	core          []wqo.Set // by part, the set that it had before it grew
	checked       int       // rows, none of which is in parts
}

// Widen starts guessing for c, a predecessor of parent.
func (s *system) Widen(c, parent constraint) wqo.Guess[constraint] {
	if !s.reductions.Has(program.Widening) {
		return nil
	}
	return &guess{sample: s.sample, exact: c, parent: parent}
}

// Next mends the previous guess if it can, and otherwise makes a new one.
func (g *guess) Next() (constraint, bool) {
	if g.parts != nil && g.repair() {
		return g.parts, true
	}
	if g.parts != nil && g.rowIn(g.exact, 0) != noRow {
		return nil, false
	}
	if conflict, found := g.ownerConflict(g.exact); found {
		return conflict, true
	}
	g.parts = slices.Clone(g.exact)
	if g.style == bold {
		g.dropAll()
	} else {
		g.dropForeign()
	}
	// Dropping can leave a last read that includes the one before it. Such a guess would cover its own
	// predecessor by propagation, and the earlier read would never be undone.
	if g.parts = simplify(g.parts); g.tooLarge() {
		g.parts = nil
		return nil, false
	}
	g.core = g.core[:0]
	for i := range g.parts {
		g.core = append(g.core, g.parts[i].Set)
	}
	g.grow()
	g.checked = g.Known()
	return g.parts, true
}

func (g *guess) tooLarge() bool {
	copies := 0
	for i := range g.parts {
		if slot := g.parts[i].Slot; g.isRole(slot) && g.roles[slot].unbounded {
			copies++
		}
	}
	return copies > maxGuessedCopies || pending(g.parts) > maxGuessedReads
}

// dropAll tries to drop each pending read and each part, first the parts that the last step brought.
func (g *guess) dropAll() {
	for i := range g.parts {
		if len(g.parts[i].Word) < 2 || !g.tryWord(i, nil) {
			g.dropReads(i, func(int32) bool { return true })
		}
	}
	isNew := func(slot int32) bool { first, last := g.parent.Copies(slot); return first == last }
	g.dropParts(isNew)
	g.dropParts(func(slot int32) bool { return !isNew(slot) })
}

// dropForeign tries to drop what the guess says about cells that other processes write.
func (g *guess) dropForeign() {
	foreign := func(slot int32) bool { return !g.isRole(slot) && g.foreign(g.parts, slot) }
	g.dropParts(foreign)
	for i := range g.parts {
		g.dropReads(i, foreign)
	}
}

func (g *guess) dropParts(droppable func(slot int32) bool) {
	for i := 0; i < len(g.parts); i++ {
		if !droppable(g.parts[i].Slot) {
			continue
		}
		if rest := slices.Concat(g.parts[:i], g.parts[i+1:]); g.rowIn(rest, 0) == noRow {
			g.parts = rest
			i--
		}
	}
}

// dropReads drops cells from the pending reads of part i, and reads that have none left.
func (g *guess) dropReads(i int, droppable func(slot int32) bool) {
	for k := len(g.parts[i].Word) - 1; k >= 0; k-- {
		for cell := len(g.parts[i].Word[k]) - 1; cell >= 0; cell-- {
			word := g.parts[i].Word
			if !droppable(word[k][cell].Slot) {
				continue
			}
			var shorter []wqo.Cube
			if len(word[k]) > 1 {
				shorter = append(shorter, slices.Concat(word[k][:cell], word[k][cell+1:]))
			}
			g.tryWord(i, slices.Concat(word[:k], shorter, word[k+1:]))
		}
	}
}

func (g *guess) tryWord(i int, word []wqo.Cube) bool {
	old := g.parts[i].Word
	if g.parts[i].Word = word; g.rowIn(g.parts, 0) != noRow {
		g.parts[i].Word = old
		return false
	}
	return true
}

// grow adds states to the processes of the guess.
func (g *guess) grow() {
	if g.style == spreading {
		g.merge()
		for i := 0; i < len(g.parts) && g.isRole(g.parts[i].Slot); i++ {
			g.growForward(i)
		}
	}
	for i := 0; i < len(g.parts) && g.isRole(g.parts[i].Slot); i++ {
		g.growBackward(i)
	}
	if g.style == spreading {
		g.merge()
		key := g.support()
		earlier := g.guessed[key]
		g.guessed[key] = append(earlier[max(0, len(earlier)+1-mergeCandidates):], g.parts)
	}
}

// support encodes the slots of the guess.
func (g *guess) support() string {
	var key []byte
	for i := range g.parts {
		key = append(binary.AppendUvarint(key, uint64(g.parts[i].Slot)), byte(len(g.parts[i].Word)))
	}
	return string(key)
}

// merge takes in the sets of earlier guesses over the same slots.
func (g *guess) merge() {
	for _, earlier := range slices.Backward(g.guessed[g.support()]) {
		hull, larger := slices.Clone(g.parts), false
		for i := range hull {
			if !hull[i].Set.Includes(earlier[i].Set) {
				hull[i].Set, larger = hull[i].Set.Or(earlier[i].Set), true
			}
		}
		if larger && g.rowIn(hull, 0) == noRow {
			g.parts = hull
		}
	}
}

// growBackward adds the states that lead into part i. Unless bold, it passes only the rules that the
// guess takes no notice of, whose predecessors it would otherwise widen to these states one by one.
func (g *guess) growBackward(i int) {
	part, r := &g.parts[i], g.roles[g.parts[i].Slot]
	ignored := func(rule *program.Rule) bool {
		return !g.frees(g.parts, part.Word, rule) &&
			!slices.ContainsFunc(rule.Reads, func(f program.Fact) bool { return !g.foreign(g.parts, g.cellSlot(f.Cell)) })
	}
	g.closeSet(i, func(state int32, wanted func(int32) bool, add func(int32)) {
		for _, k := range r.into[state] {
			if rule := r.rules[k]; wanted(rule.From) && (g.style == bold || ignored(rule)) {
				add(rule.From)
			}
		}
	})
}

// growForward adds the states that follow part i, up to where its process starts over.
func (g *guess) growForward(i int) {
	r := g.roles[g.parts[i].Slot]
	ranks := r.ranks()
	g.closeSet(i, func(state int32, wanted func(int32) bool, add func(int32)) {
		for _, rule := range r.From(state) {
			if rule.To > int32(program.Beyond) && ranks[rule.To] > ranks[state] && wanted(rule.To) {
				add(rule.To)
			}
		}
	})
}

// closeSet extends the set of part i by the neighbours of its members, for as long as the sample does
// not show them together with the other parts.
func (g *guess) closeSet(i int, neighbours func(state int32, wanted func(int32) bool, add func(int32))) {
	closed, open := slices.Clone(g.parts[i].Set), slices.Collect(g.parts[i].Set.Members())
	var shown wqo.Set
	wanted := func(state int32) bool { return !closed.Has(state) && (shown == nil || !shown.Has(state)) }
	add := func(state int32) {
		if shown == nil {
			shown = g.statesShown(g.parts, i)
		}
		if !shown.Has(state) {
			closed.Add(state)
			open = append(open, state)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		g.meter.Spend(2)
		neighbours(open[0], wanted, add)
	}
	g.parts[i].Set = closed
}

// repair shrinks the grown sets until the rows that have been added since are outside. It fails if a
// row shows that something should not have been dropped.
func (g *guess) repair() bool {
	g.parts = slices.Clone(g.parts)
	for {
		r := g.rowIn(g.parts, g.checked)
		if r == noRow {
			g.checked = g.Known()
			return true
		}
		if !g.exclude(r) {
			return false
		}
	}
}

// exclude takes out of one part the member that row r has there.
func (g *guess) exclude(r row) bool {
	for i := len(g.parts) - 1; i >= 0; i-- {
		part := &g.parts[i]
		lanes := g.lanes[part.Slot]
		for _, lane := range lanes {
			member := g.values(r)[lane]
			if !part.Set.Has(member) || g.core[i].Has(member) {
				continue
			}
			whole, only := part.Set, wqo.NewSet(g.sizes[part.Slot], member)
			if part.Set = only; len(lanes) > 1 && !g.holds(r, g.parts) {
				part.Set = whole // another copy is the one that matters
				continue
			}
			if part.Set = whole.Minus(only); g.isRole(part.Slot) {
				g.pursue(r, lane, part)
			}
			return true
		}
	}
	return false
}

// pursue lets a process that has just left the guess go on, since the states that follow are likely
// to be wrongly in it too.
func (g *guess) pursue(r row, process int, part *wqo.Part) {
	rules := g.roles[part.Slot].From(g.values(r)[process])
	for k := range rules {
		if rule := &rules[k]; part.Set.Has(rule.To) && g.successor(r, process, rule) {
			g.addSuccessorIn(r, process, rule, g.parts)
		}
	}
}
