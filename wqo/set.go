package wqo

import (
	"iter"
	"math/bits"
)

// Set is a set of small numbers. Sets that meet in an operation have the same length. Constraints
// share sets, so a set does not change once it is part of one.
type Set []uint64

// NewSet returns a set with room for 0..size-1 that holds the given members.
func NewSet(size int, members ...int32) Set {
	s := make(Set, (size+63)/64)
	for _, member := range members {
		s.Add(member)
	}
	return s
}

// FullSet returns the set of 0..size-1.
func FullSet(size int) Set {
	s := NewSet(size)
	for i := range s {
		s[i] = 1<<min(size-64*i, 64) - 1
	}
	return s
}

// Add puts member into s.
func (s Set) Add(member int32) { s[member>>6] |= 1 << (member & 63) }

// Has reports whether member is in s.
func (s Set) Has(member int32) bool { return s[member>>6]>>(member&63)&1 != 0 }

// Includes reports whether every member of t is in s.
func (s Set) Includes(t Set) bool {
	for i, word := range s {
		if t[i]&^word != 0 {
			return false
		}
	}
	return true
}

// Meets reports whether s and t have a member in common.
func (s Set) Meets(t Set) bool {
	for i, word := range s {
		if t[i]&word != 0 {
			return true
		}
	}
	return false
}

// And returns the members of s that are in t.
func (s Set) And(t Set) Set {
	both := make(Set, len(s))
	for i := range s {
		both[i] = s[i] & t[i]
	}
	return both
}

// Or returns the members of s and those of t.
func (s Set) Or(t Set) Set {
	either := make(Set, len(s))
	for i := range s {
		either[i] = s[i] | t[i]
	}
	return either
}

// Minus returns the members of s that are not in t.
func (s Set) Minus(t Set) Set {
	rest := make(Set, len(s))
	for i := range s {
		rest[i] = s[i] &^ t[i]
	}
	return rest
}

// Count returns the number of members.
func (s Set) Count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Members yields the members in rising order.
func (s Set) Members() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// fold packs s into one word, in a way that keeps inclusions and common members.
func (s Set) fold() (folded uint64) {
	for i, word := range s {
		folded |= bits.RotateLeft64(word, 7*i)
	}
	return folded
}
