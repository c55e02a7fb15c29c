package termination

import (
	"cmp"
	"slices"

	"github.com/dualtso/dualtso/program"
)

// sampled is the number of values that a choice tries if it cannot try all.
const sampled = 12

// values says which values the state graph admits.
type values struct {
	landmarks []program.Value // nearest to zero first
	largest   program.Value   // magnitude among them and the bounds of the ranges
	endless   bool            // a choice has been met that no round tries in full
}

func magnitude(v program.Value) program.Value { return max(v, -(v + 1)) }

func newValues(p *program.Program) *values {
	v := &values{landmarks: p.Landmarks()}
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

// choices returns a function that lists a domain of at most whole values, and samples a larger one.
func (v *values) choices(whole uint64) func(program.Domain) ([]program.Value, bool) {
	listed := map[program.Domain][]program.Value{}
	return func(d program.Domain) ([]program.Value, bool) {
		span := d.Span()
		values, ok := listed[d]
		switch {
		case ok:
			return values, span < whole
		case span < whole:
			for offset := range d.Hi - d.Lo + 1 {
				values = append(values, d.Lo+offset)
			}
		default:
			values, v.endless = v.sample(d), v.endless || span >= maxWhole
		}
		listed[d] = values
		return values, span < whole
	}
}

// sample starts with 0, 1 and 2 where it can.
func (v *values) sample(d program.Domain) (values []program.Value) {
	for _, value := range slices.Concat([]program.Value{0, 1, 2}, v.landmarks) {
		if value = min(max(value, d.Lo), d.Hi); len(values) < sampled && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}
