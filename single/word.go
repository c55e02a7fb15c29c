package single

import (
	"slices"

	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/wqo"
)

// constraint confines some processes to sets of states, and describes some of the messages.
type constraint struct {
	states []wqo.Set // by process; nil for any
	// Each letter describes a message, in order, and the last letter the last message. Neighbouring
	// letters may describe the same one.
	word []letter
}

// letter is a set of facts about one message.
type letter []fact

type fact struct {
	kind                 kind
	process, cell, value int32
}

type kind uint8

const (
	holds       kind = iota // the snapshot gives cell this value
	pointerUpTo             // the pointer of process is here or further left
	storeUpTo               // the last store of process to cell is here or further left
	storeHere               // it is here; the first message stands in for a store that was never made
)

func (l letter) covers(other letter) bool {
	return !slices.ContainsFunc(l, func(f fact) bool { return !slices.Contains(other, f) })
}

func (l letter) without(drop func(fact) bool) letter { return slices.DeleteFunc(slices.Clone(l), drop) }

func covers(a, b constraint) bool {
	for process, states := range a.states {
		if states != nil && (b.states[process] == nil || !states.Includes(b.states[process])) {
			return false
		}
	}
	last := len(a.word) - 1
	return a.word[last].covers(b.word[len(b.word)-1]) && wqo.Subword(a.word[:last], b.word, letter.covers)
}

// signature has a bit for each fact of c and for each process that it confines.
func signature(c constraint) (bits uint64) {
	for process, states := range c.states {
		if states != nil {
			bits |= 1 << (process % 64)
		}
	}
	for _, l := range c.word {
		for _, f := range l {
			bits |= 1 << ((uint64(f.kind) + 4*uint64(f.process) + 61*uint64(f.cell) + 1021*uint64(f.value)) * 0x9E3779B97F4A7C15 >> 58)
		}
	}
	return bits
}

// merge describes one message by all the letters. It fails if they give a cell two values.
func merge(letters ...letter) (all letter, ok bool) {
	for _, f := range slices.Concat(letters...) {
		if slices.ContainsFunc(all, func(g fact) bool { return f.kind == holds && g.kind == holds && g.cell == f.cell && g != f }) {
			return nil, false
		}
		if !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	return all, true
}

// position returns the letter that has f, or else the last one.
func position(word []letter, f fact) (at int, found bool) {
	at = slices.IndexFunc(word, func(l letter) bool { return slices.Contains(l, f) })
	if at < 0 {
		return len(word) - 1, false
	}
	return at, true
}

// erase returns word without the fact f, keeping the places of its letters.
func erase(word []letter, f fact) []letter {
	word = slices.Clone(word)
	if at, found := position(word, f); found {
		word[at] = word[at].without(func(g fact) bool { return g == f })
	}
	return word
}

// trim drops what says nothing: upper bounds on the last message, and empty letters before it.
func trim(word []letter) []letter {
	last := word[len(word)-1].without(func(f fact) bool { return f.kind == pointerUpTo || f.kind == storeUpTo })
	return append(slices.DeleteFunc(slices.Clone(word[:len(word)-1]), func(l letter) bool { return len(l) == 0 }), last)
}

// undo returns the words that can precede word when process runs rule.
func (s *system) undo(word []letter, process int32, rule *program.Rule) (words [][]letter) {
	switch rule.Op {
	case program.Load, program.Snapshot:
		words = s.undoLoads(word, process, rule.Reads)
	case program.Store, program.Lock, program.Fence:
		words = undoAtEnd(word, process, rule)
	default:
		words = [][]letter{word}
	}
	for i := range words {
		words[i] = trim(words[i])
	}
	return words
}

// undoAtEnd undoes a rule that acts on the last message. Any number of the last letters may describe
// that message.
func undoAtEnd(word []letter, process int32, rule *program.Rule) (words [][]letter) {
	// The word must leave room there for the pointer after a fence, and for the store just made.
	latest, _ := position(word, fact{kind: pointerUpTo, process: process})
	var own fact
	if rule.Op == program.Store {
		own = fact{kind: storeHere, process: process, cell: rule.Writes[0].Cell}
		here, _ := position(word, own)
		upTo, _ := position(word, fact{kind: storeUpTo, process: process, cell: own.cell})
		latest = min(here, upTo)
	}
	for first := latest; first >= 0; first-- {
		last, ok := merge(append(slices.Clone(word[first:]), values(rule.Writes))...)
		if ok && len(rule.Writes) > 0 {
			// The message goes. The one before it differs only in the written cells.
			ok = !slices.ContainsFunc(last, func(f fact) bool { return f.kind == storeHere && f != own })
			last = last.without(func(f fact) bool { return f.kind == storeHere || slices.Contains(values(rule.Writes), f) })
		}
		if !ok {
			break
		}
		if last, ok = merge(last, values(rule.Reads)); ok {
			words = append(words, append(slices.Clone(word[:first]), last))
		}
	}
	return words
}

func values(facts []program.Fact) (l letter) {
	for _, f := range facts {
		l = append(l, fact{kind: holds, cell: f.Cell, value: f.Value})
	}
	return l
}

// undoLoads puts the pointer on a new letter, anywhere up to where it is afterwards.
func (s *system) undoLoads(word []letter, process int32, reads []program.Fact) (words [][]letter) {
	pointer := fact{kind: pointerUpTo, process: process}
	latest, _ := position(word, pointer)
	for at := 0; at <= latest; at++ {
		placed := [][]letter{slices.Insert(erase(word, pointer), at, letter{pointer})}
		for _, read := range values(reads) {
			var next [][]letter
			for _, w := range placed {
				s.meter.Spend(20 * len(w)) // the words multiply with each load of a block
				next = append(next, s.undoLoad(w, at, process, read)...)
			}
			placed = next
		}
		words = append(words, placed...)
	}
	return words
}

// undoLoad makes a load see a value, with its process's pointer on word[at].
func (s *system) undoLoad(word []letter, at int, process int32, value fact) (words [][]letter) {
	here, upTo := fact{kind: storeHere, process: process, cell: value.cell}, fact{kind: storeUpTo, process: process, cell: value.cell}
	add := func(word []letter, at int, facts ...fact) {
		if l, ok := merge(word[at], facts); ok {
			words = append(words, slices.Replace(slices.Clone(word), at, at+1, l))
		}
	}
	if store, found := position(word, here); found {
		add(word, max(at, store), value)
		return words
	}
	latest, _ := position(word, upTo)
	if latest < at || !s.stores[upTo] {
		add(word, at, value)
		return words
	}
	word = erase(word, upTo)
	add(word, at, value, upTo)
	for store := at + 1; store <= latest && s.stores[fact{holds, process, value.cell, value.value}]; store++ {
		words = append(words, slices.Insert(slices.Clone(word), store, letter{value, here}))
	}
	return words
}
