package causal

import (
	"slices"
	"sort"

	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/program"
)

// maxBypassed bounds the steps that replace those into and out of one cut point.
const maxBypassed = 32

// simplify joins the steps of p into whole rounds of its loops where it can, so that a test and the
// change that it guards meet in one step.
func (p *process) simplify() {
	var nodes []int
	for i, s := range p.steps {
		p.steps[i] = s.withoutEchoes()
		nodes = append(nodes, s.from)
	}
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool {
		return s.from == entry || s.from == s.to && s.idle() && len(s.updates) == 0
	})
	slices.Sort(nodes)
	for _, node := range slices.Backward(slices.Compact(nodes)) {
		p.bypass(node)
	}
	for i, s := range p.steps {
		p.steps[i] = s.classified()
	}
}

// withoutEchoes drops the locked stores of a failed await that put back what the cell held.
func (s *step) withoutEchoes() *step {
	if !s.waits {
		return s
	}
	quiet := *s
	quiet.accesses = nil
	for i, a := range s.accesses {
		if before := latest(s.accesses[:i], a.location); a.write && a.block != 0 && before != nil && before.block == a.block {
			change := a.value.Minus(before.value)
			if linear.Implies(s.guard, change) && linear.Implies(s.guard, change.Times(-1)) {
				continue
			}
		}
		quiet.accesses = append(quiet.accesses, a)
	}
	return &quiet
}

// bypass removes a cut point that no step leads from and to, other than a pause.
func (p *process) bypass(node int) {
	p.meter.Spend(len(p.steps))
	var in, out, loops, rest []*step
	for _, s := range p.steps {
		switch {
		case s.from == node && s.to == node:
			loops = append(loops, s)
		case s.to == node:
			in = append(in, s)
		case s.from == node:
			out = append(out, s)
		default:
			rest = append(rest, s)
		}
	}
	long := func(s *step) bool { return len(s.guard)+len(s.accesses) > maxLength }
	if len(in)*len(out) > max(maxBypassed, len(in)+len(out)) || slices.ContainsFunc(in, long) || slices.ContainsFunc(out, long) {
		return
	}
	if len(loops) > 0 && !p.pauses(loops, out) {
		return
	}
	for _, first := range in {
		first = first.afterAny(loops)
		for _, second := range out {
			if both := p.then(first, second); both != nil {
				rest = append(rest, both)
			}
		}
	}
	p.steps = rest
}

// pauses reports whether loops only pass time: they access no memory, end on their own, and change no
// register that matters after the steps out. If so, it records why they end.
func (p *process) pauses(loops, out []*step) bool {
	var round []*step
	for _, s := range loops {
		lasts := func(u update) bool {
			return slices.ContainsFunc(out, func(next *step) bool {
				return p.live[next.to].Test(uint(u.target)) && next.update(u.target) == nil
			})
		}
		if len(s.accesses) > 0 || slices.ContainsFunc(s.updates, lasts) {
			return false
		}
		if view := p.late(s, nil); view != nil {
			round = append(round, view)
		}
	}
	e := p.newExamination()
	if len(e.recurring(round, false)) > 0 {
		return false
	}
	p.conclude(e.found...)
	return true
}

// afterAny returns a step that makes s and then any number of loops, which access no memory.
func (s *step) afterAny(loops []*step) *step {
	longer := *s
	for _, loop := range loops {
		longer.waits = longer.waits && loop.waits
		for _, u := range loop.updates {
			longer.set(update{u.target, longer.symbol(), u.pos})
		}
	}
	return &longer
}

// narrowed returns l with the tightest range of cells that guard is found to imply.
func (l location) narrowed(guard []linear.Form) location {
	l.first += sort.Search(l.last-l.first, func(i int) bool {
		return !linear.Implies(guard, l.number.Offset(-int64(l.first+i+1)))
	})
	l.last -= sort.Search(l.last-l.first, func(i int) bool {
		return !linear.Implies(guard, l.number.Times(-1).Offset(int64(l.last-i-1)))
	})
	return l
}

// narrowed returns s with its locations as tight as its guard allows.
func (s *step) narrowed() *step {
	tight := *s
	tight.accesses = slices.Clone(s.accesses)
	for i := range tight.accesses {
		tight.accesses[i].location = tight.accesses[i].narrowed(s.guard)
	}
	return &tight
}

// byIndex splits s into one step for each cell that its first load with a computed index may read.
func (p *process) byIndex(s *step) []*step {
	i := slices.IndexFunc(s.accesses, func(a access) bool { return !a.write && !a.known() })
	if i < 0 {
		return []*step{s}
	}
	var cases []*step
	for cell := s.accesses[i].first; cell <= s.accesses[i].last; cell++ {
		p.meter.Spend(4 * stepWork)
		one := s.where(within(s.accesses[i].number, program.Domain{Lo: int64(cell), Hi: int64(cell)})...)
		if one == nil {
			continue
		}
		one.accesses = slices.Clone(s.accesses)
		for k := range one.accesses {
			a := &one.accesses[k]
			if distance := a.number.Minus(s.accesses[i].number).Offset(int64(cell)); distance.Fixed() {
				a.first = int(min(max(distance.Const, int64(a.first)), int64(a.last)))
				a.last = a.first
			}
		}
		cases = append(cases, one.classified())
	}
	return cases
}
