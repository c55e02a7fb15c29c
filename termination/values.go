package termination

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/program"
)

const (
	// wholeDomain is the size up to which an arbitrary choice tries every value.
	wholeDomain = 1 << 20
	// sampled is the number of values that it tries of a larger domain.
	sampled = 12
)

// values says which values the state graph admits.
type values struct {
	landmarks []program.Value // nearest to zero first
	largest   program.Value   // magnitude among them and the bounds of the ranges
	tried     map[program.Domain][]program.Value
}

func magnitude(v program.Value) program.Value { return max(v, -(v + 1)) }

func newValues(p *program.Program) *values {
	v := &values{landmarks: p.Landmarks(), tried: map[program.Domain][]program.Value{}}
	slices.Reverse(v.landmarks)
	slices.SortStableFunc(v.landmarks, func(a, b program.Value) int { return cmp.Compare(magnitude(a), magnitude(b)) })
	v.largest = magnitude(v.landmarks[len(v.landmarks)-1])
	include := func(d program.Domain) {
		for _, bound := range []program.Value{d.Lo, d.Hi} {
			if size := magnitude(bound); size != program.Integers.Hi {
				v.largest = max(v.largest, size)
			}
		}
	}
	for _, cell := range p.Cells {
		include(cell.Domain)
	}
	for _, process := range p.Processes {
		for _, register := range process.Code.Registers {
			include(register.Domain)
		}
	}
	return v
}

func (v *values) horizon(margin program.Value) program.Value {
	return min(v.largest, program.Integers.Hi-margin) + margin
}

// choices returns all values of d, or a sample that starts 0, 1, 2 where it can.
func (v *values) choices(d program.Domain) (values []program.Value, all bool) {
	all = uint64(d.Hi)-uint64(d.Lo) < wholeDomain
	if values, ok := v.tried[d]; ok {
		return values, all
	}
	if all {
		for offset := range d.Hi - d.Lo + 1 {
			values = append(values, d.Lo+offset)
		}
	} else {
		for _, value := range slices.Concat([]program.Value{0, 1, 2}, v.landmarks) {
			if value = min(max(value, d.Lo), d.Hi); len(values) < sampled && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	v.tried[d] = values
	return values, all
}
