package dualtso

import (
	"iter"
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// step names the role that moves, or is propagation.
type step int32

const propagation step = -1

// Predecessors yields the constraints from which one step leads into c. It leaves out those that c
// itself covers.
func (s *system) Predecessors(c constraint) iter.Seq2[constraint, step] {
	return func(yield func(constraint, step) bool) {
		var rules []int32
		for i := 0; i < len(c) && s.isRole(c[i].Slot); i++ {
			if i > 0 && c[i-1].Slot == c[i].Slot && c[i-1].Covers(&c[i]) && c[i].Covers(&c[i-1]) {
				continue // its twin has the same predecessors
			}
			if before, ok := s.undoPropagation(c, i); ok && !yield(before, propagation) {
				return
			}
			if rules = s.rulesInto(c, &c[i], rules[:0]); !s.undoRules(c, i, rules, yield) {
				return
			}
		}
		s.undoOutsiders(c, yield)
	}
}

// undoOutsiders undoes the steps of processes that c does not list. Such a step matters only if it
// writes a cell that c confines.
func (s *system) undoOutsiders(c constraint, yield func(constraint, step) bool) {
	var all []writers
	for i := range c {
		if !s.isRole(c[i].Slot) {
			all = append(all, s.writers[int(c[i].Slot)-len(s.roles)]...)
		}
	}
	slices.SortFunc(all, func(a, b writers) int { return int(a.role - b.role) })
	var rules []int32
	for len(all) > 0 {
		id := all[0].role
		first, last := c.Copies(id)
		possible := s.hasOutsider(c, id)
		for rules = rules[:0]; len(all) > 0 && all[0].role == id; all = all[1:] {
			for _, i := range all[0].rules {
				if possible && s.agrees(c, nil, s.roles[id].rules[i]) {
					rules = append(rules, i)
				}
			}
		}
		if len(rules) == 0 {
			continue
		}
		if last-first == wqo.MaxCopies {
			meter.Stop(ErrCopies)
		}
		slices.Sort(rules)
		joined := slices.Concat(c[:last], constraint{{Slot: id, Set: s.full[id]}}, c[last:])
		if !s.undoRules(joined, last, slices.Compact(rules), yield) {
			return
		}
	}
}

// rulesInto appends, in order, the rules by which the process of part can have entered c.
func (s *system) rulesInto(c constraint, part *wqo.Part, rules []int32) []int32 {
	r, work := s.roles[part.Slot], 0
	for state := range part.Set.Members() {
		work += len(r.into[state])
		for _, i := range r.into[state] {
			rule := r.rules[i]
			if (!part.Set.Has(rule.From) || s.frees(c, part.Word, rule)) &&
				(len(part.Word) == 0 || r.effect(rule) != drains) && s.agrees(c, part.Word, rule) {
				rules = append(rules, i)
			}
		}
	}
	s.meter.Spend(work)
	slices.Sort(rules)
	return rules
}

// find returns the set that a letter, or the memory of a constraint, gives a cell's slot, or nil.
func find(c wqo.Cube, slot int32) wqo.Set {
	for i := len(c) - 1; i >= 0 && c[i].Slot >= slot; i-- {
		if c[i].Slot == slot {
			return c[i].Set
		}
	}
	return nil
}

// frees reports whether rule writes a cell that memory or the pending reads confine.
func (s *system) frees(c constraint, reads []wqo.Cube, rule *program.Rule) bool {
	return s.anyWrite(c, reads, rule, func(wqo.Set, int32) bool { return true })
}

// agrees reports whether memory and the pending reads allow what rule writes. A read that is still
// pending when its process's store is undone was served by that store.
func (s *system) agrees(c constraint, reads []wqo.Cube, rule *program.Rule) bool {
	return !s.anyWrite(c, reads, rule, func(allowed wqo.Set, v int32) bool { return !allowed.Has(v) })
}

func (s *system) anyWrite(c constraint, reads []wqo.Cube, rule *program.Rule, test func(allowed wqo.Set, v int32) bool) bool {
	for _, write := range rule.Writes {
		slot := s.cellSlot(write.Cell)
		if set := find(c, slot); set != nil && test(set, write.Value) {
			return true
		}
		for _, read := range reads {
			if set := find(read, slot); set != nil && test(set, write.Value) {
				return true
			}
		}
	}
	return false
}

// bundle is a set of rules of one shape: from each source, with each value for the last read.
type bundle struct{ sources, values wqo.Set }

// undoRules yields the predecessors by the given rules of the process of c[i].
func (s *system) undoRules(c constraint, i int, rules []int32, yield func(constraint, step) bool) bool {
	slot := c[i].Slot
	r := s.roles[slot]
	var bundles []bundle
	for len(rules) > 0 {
		shape, first := r.shape[rules[0]], r.rules[rules[0]]
		for bundles = bundles[:0]; len(rules) > 0 && r.shape[rules[0]] == shape; {
			source := r.rules[rules[0]].From
			var values wqo.Set
			if len(first.Reads) > 0 {
				values = wqo.NewSet(len(s.Values[first.Reads[len(first.Reads)-1].Cell]))
			}
			for ; len(rules) > 0 && r.shape[rules[0]] == shape && r.rules[rules[0]].From == source; rules = rules[1:] {
				if reads := r.rules[rules[0]].Reads; values != nil {
					values.Add(reads[len(reads)-1].Value)
				}
			}
			s.meter.Spend(10 + len(bundles)/2)
			k := slices.IndexFunc(bundles, func(b bundle) bool { return slices.Equal(b.values, values) })
			if k < 0 {
				k, bundles = len(bundles), append(bundles, bundle{wqo.NewSet(s.sizes[slot]), values})
			}
			bundles[k].sources.Add(source)
		}
		for _, b := range bundles {
			if before, ok := s.undo(c, i, first, b); ok && !yield(before, step(slot)) {
				return false
			}
		}
	}
	return true
}

// undo returns the constraint before the process of c[i] ran a bundle of rules shaped like rule.
func (s *system) undo(c constraint, i int, rule *program.Rule, b bundle) (before constraint, ok bool) {
	s.meter.Spend(20 + len(c))
	before = s.without(c, rule.Writes, len(rule.Reads))
	before[i].Set = b.sources
	switch s.roles[c[i].Slot].effect(rule) {
	case delays:
		before[i].Word = slices.Concat([]wqo.Cube{s.letter(rule.Reads, b.values)}, c[i].Word)
	case stores:
		before[i].Word = slices.Clone(c[i].Word)
		for k, read := range c[i].Word {
			before[i].Word[k] = s.without(read, rule.Writes, 0)
		}
	case drains:
		if before, ok = narrow(before, s.letter(rule.Reads, b.values)); !ok {
			return nil, false
		}
	}
	return simplify(before), true
}

// undoPropagation lets memory have just sent the message that serves the newest pending read of c[i].
func (s *system) undoPropagation(c constraint, i int) (before constraint, ok bool) {
	reads := c[i].Word
	if len(reads) == 0 {
		return nil, false
	}
	before = s.without(c, nil, len(reads[len(reads)-1]))
	before[i].Word = reads[:len(reads)-1]
	before, ok = narrow(before, reads[len(reads)-1])
	return simplify(before), ok
}

// letter returns what a rule reads, with the given values for its last read.
func (s *system) letter(reads []program.Fact, last wqo.Set) wqo.Cube {
	letter := make(wqo.Cube, 0, len(reads))
	for k, read := range reads {
		slot, values := s.cellSlot(read.Cell), last
		if k < len(reads)-1 {
			values = wqo.NewSet(s.sizes[slot], read.Value)
		}
		if !values.Includes(s.full[slot]) {
			letter = append(letter, wqo.Part{Slot: slot, Set: values})
		}
	}
	return letter
}

// without returns a copy of c that leaves the written cells free, with room for more parts.
func (s *system) without(c wqo.Cube, writes []program.Fact, room int) wqo.Cube {
	rest := make(wqo.Cube, 0, len(c)+room)
	for _, part := range c {
		if !slices.ContainsFunc(writes, func(w program.Fact) bool { return s.cellSlot(w.Cell) == part.Slot }) {
			rest = append(rest, part)
		}
	}
	return rest
}

// narrow confines the memory of c, in place, to a letter. It fails if no memory is left.
func narrow(c constraint, letter wqo.Cube) (constraint, bool) {
	for _, part := range letter {
		switch first, last := c.Copies(part.Slot); {
		case first == last:
			c = slices.Insert(c, first, part)
		case !c[first].Set.Meets(part.Set):
			return nil, false
		case !part.Set.Includes(c[first].Set):
			c[first].Set = c[first].Set.And(part.Set)
		}
	}
	return c, true
}

// simplify drops, in place, the pending reads that demand nothing more: those that a neighbour's
// message serves too, and a newest one that memory can serve at any moment.
func simplify(c constraint) constraint {
	for i := range c {
		if len(c[i].Word) == 0 {
			continue
		}
		kept := make([]wqo.Cube, 0, len(c[i].Word))
		for _, read := range c[i].Word {
			for len(kept) > 0 && kept[len(kept)-1].CoversLetter(read) {
				kept = kept[:len(kept)-1]
			}
			if len(kept) == 0 || !read.CoversLetter(kept[len(kept)-1]) {
				kept = append(kept, read)
			}
		}
		for len(kept) > 0 && kept[len(kept)-1].CoversLetter(c) {
			kept = kept[:len(kept)-1]
		}
		c[i].Word = kept
	}
	return c
}
