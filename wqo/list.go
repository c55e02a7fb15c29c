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
}

// NewList returns an empty list under the given order.
func NewList[C any](m *meter.Meter, covers func(a, b C) bool) *List[C] {
	return &List[C]{meter: m, covers: covers}
}

// Add stores c.
func (l *List[C]) Add(c C, id int) {
	l.constraints, l.ids = append(l.constraints, c), append(l.ids, id)
}

// Remove takes out what Add stored.
func (l *List[C]) Remove(_ C, id int) {
	i := slices.Index(l.ids, id)
	l.constraints, l.ids = slices.Delete(l.constraints, i, i+1), slices.Delete(l.ids, i, i+1)
}

// Subtract implements Basis.
func (l *List[C]) Subtract(c C) (rest C, used []int, covered bool) {
	l.meter.Spend(10 + len(l.ids))
	for i, stored := range l.constraints {
		if l.covers(stored, c) {
			return c, l.ids[i : i+1], true
		}
	}
	return c, nil, false
}
