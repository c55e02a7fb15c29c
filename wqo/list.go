package wqo

import (
	"slices"

	"github.com/dualtso/dualtso/internal/meter"
)

// List is the plainest Basis: it compares a constraint with each stored one.
type List[C any] struct {
	meter       *meter.Meter
	covers      func(a, b C) bool
	constraints []C
	ids         []int
	signature   func(C) uint64
	signatures  []uint64
}

// NewList returns an empty list under the given order. A constraint covers another only if its
// signature has no bit that the other's lacks.
func NewList[C any](m *meter.Meter, covers func(a, b C) bool, signature func(C) uint64) *List[C] {
	return &List[C]{meter: m, covers: covers, signature: signature}
}

// Add stores c.
func (l *List[C]) Add(c C, id int) {
	l.constraints, l.ids = append(l.constraints, c), append(l.ids, id)
	l.signatures = append(l.signatures, l.signature(c))
}

// Remove takes out what Add stored.
func (l *List[C]) Remove(_ C, id int) {
	i := slices.Index(l.ids, id)
	l.constraints, l.ids = slices.Delete(l.constraints, i, i+1), slices.Delete(l.ids, i, i+1)
	l.signatures = slices.Delete(l.signatures, i, i+1)
}

// Subtract implements Basis.
func (l *List[C]) Subtract(c C) (rest C, used []int, covered bool) {
	l.meter.Spend(10 + len(l.ids)/8)
	own := l.signature(c)
	for i, signature := range l.signatures {
		if signature&^own != 0 {
			continue
		}
		if l.meter.Spend(2); l.covers(l.constraints[i], c) {
			return c, l.ids[i : i+1], true
		}
	}
	return c, nil, false
}
