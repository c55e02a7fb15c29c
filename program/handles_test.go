package program_test

import (
	"slices"
	"testing"

	"github.com/dualtso/dualtso/program"
)

func TestHandles(t *testing.T) {
	for _, c := range []struct {
		name, text string
		sorts      []int // by handle
	}{
		{"an index", "shared a[3]: bool\nprocess P { var r: 0..2 = any; assert !a[r] }", []int{0, 0, 0}},
		{"arbitrary contents", "shared a[3]: bool = any\nprocess P { var r: 0..2 = any; assert !a[r] }", nil},
		{"a constant", "shared x: 0..3\nprocess P { x = any; assert x != 0 }", []int{0, 0, 0}},
		{"an order", "shared x: 0..3\nprocess P { x = any; assert x < 3 }", nil},
		{"processes", "shared x: 0..2\nprocess P[i in 0..2] { x = i; assert x == i }", []int{0, 0, 0}},
		{"gaps between processes", "shared x: 0..4\nprocess P[i in 0..2] { x = any; assert x == 2 * i }", []int{0, 0, 0}},
		{"neighbours", "shared x: 0..2\nprocess P[i in 0..2] { x = i; assert x != (i + 1) % 3 }", nil},
		{"two sorts", "shared x, y: 0..1\nprocess P[i in 0..1] { x = any; y = i; assert y == i }", []int{0, 0, 1, 1}},
	} {
		p := build(t, c.text)
		var sorts []int
		if h := newMachine(p, program.MachineOptions{}).Handles(); h != nil {
			sorts = h.Sort
		}
		if !slices.Equal(sorts, c.sorts) {
			t.Errorf("%s: sorts %v, want %v", c.name, sorts, c.sorts)
		}
	}
}
