package dualtso

import (
	"github.com/dualtso/dualtso/program"
)

var (
	firstSteps    = knob("FIRST", 200)
	surroundSteps = knob("SURROUND", 20)
	randomSteps   = knob("RANDOM", 0)
)

// seed fills the sample with a few random runs.
func (p *sample) seed() {
	start := p.addInitial(make([]int32, len(p.Values)))
	for i := 0; i < firstSteps; i += 50 {
		p.walk(start, p.someProcesses(nil), 50)
	}
}

func (p *sample) someProcesses(active []int) []int {
	for range 1 + p.random.IntN(p.processes+1) {
		active = append(active, p.random.IntN(p.processes))
	}
	return active
}

// surround explores around a row that has refuted c.
func (p *sample) surround(r row, c constraint) {
	var active []int
	for i := range c {
		if p.isRole(c[i].Slot) {
			active = append(active, p.roles[c[i].Slot].processes...)
		}
	}
	if len(active) > 0 {
		p.walk(r, active, surroundSteps)
	}
	if randomSteps > 0 {
		p.walk(row(p.random.IntN(len(p.origins))), p.someProcesses(nil), randomSteps)
	}
}

func (p *sample) walk(r row, active []int, steps int) {
	process := active[0]
	for range steps {
		if p.random.IntN(3) == 0 {
			process = active[p.random.IntN(len(active))]
		}
		next := p.randomStep(r, process)
		if next == noRow {
			process = active[p.random.IntN(len(active))]
			continue
		}
		r = next
	}
}

func (p *sample) randomStep(r row, process int) row {
	rules := p.roles[p.Machine.RoleOf[process]].From(p.values(r)[process])
	p.meter.Spend(5 + len(rules))
	if len(rules) == 0 {
		return noRow
	}
	first := p.random.IntN(len(rules))
	for i := range rules {
		rule := &rules[(first+i)%len(rules)]
		if rule.To == int32(program.Beyond) || !p.successor(r, process, rule) {
			continue
		}
		var hash uint64
		for _, v := range p.scratch[:p.width-p.processes] {
			hash = (hash + uint64(v) + 1) * 0x9E3779B97F4A7C15
			hash ^= hash >> 29
		}
		next, ok := p.seen[hash]
		if !ok {
			next = p.addSuccessor(r, process, rule)
			p.seen[hash] = next
		}
		return next
	}
	return noRow
}
