package tso

import (
	"context"
	"math"
	"slices"

	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Options configures Search.
type Options struct {
	Model   program.Model
	Disable program.Reductions
	// MaxBytes ends the search before its tables outgrow it; 0 means never.
	MaxBytes uint64
	// Proved, if set, is given the proof of a safe program. Disable yields to what the checker needs,
	// so there is no partial-order reduction.
	Proved func(*certificate.Certificate)

	renameAtOnce bool // which is how tests get small programs renamed
}

// Search explores the configurations of p breadth first.
//
// Buffers start with room for a few stores. A configuration in which a store did not fit is expanded
// again once the bound has been raised, and the program is safe only when none of those is left. So
// the search finds every bug in the end, but ends on a safe program only if its buffers stay bounded.
func Search(ctx context.Context, p *program.Program, opts Options) (outcome program.Outcome, err error) {
	defer meter.Recover(&err)
	run, machine, err := explore(p, meter.New(ctx), opts, func(*search) {})
	if run != nil || err != nil {
		return program.Outcome{Run: run}, err
	}
	return program.Outcome{Escapes: machine.Escapes()}, nil
}

// explore searches in rounds until one finds a violation or leaves nothing out, and returns the
// machine of that round. It lets adjust change each search before it starts.
func explore(p *program.Program, m *meter.Meter, opts Options, adjust func(*search)) (*program.Run, *program.Machine, error) {
	if opts.Proved != nil {
		opts.Disable = certifiable(opts.Disable)
	}
	for round := 0; ; round++ {
		s := newSearch(p, m, opts, round)
		if adjust(s); s.run() {
			return s.runTo(s.visited.count - 1), s.machine, nil
		}
		if !s.hitBeyond {
			if opts.Proved != nil {
				opts.Proved(s.certificate())
			}
			return nil, s.machine, nil
		}
		if err := s.machine.Limit(); err != nil {
			return nil, nil, err
		}
	}
}

const (
	firstBound = 2
	// The bound is also raised each time the table has grown by raiseFactor, since even a small bound
	// may leave infinitely many configurations.
	firstRaise  = 1 << 12
	raiseFactor = 4
	// Renaming starts at this many configurations, so that a small search does not pay for it.
	firstRenaming = 1 << 10
)

type search struct {
	system
	visited  *table
	maxBytes uint64
	heldBack []int // configurations that hit the bound
	// raisedAt lists how many configurations were stored at each raise of the bound.
	raisedAt      []int
	current, next config
	env           program.Env
	hasFinal      bool
	checkWork     int // of evaluating the properties once
	key           []byte
	initial       []program.Value // the unseen initial values under which a final property broke

	// Successors of the configurations from renameFrom on are stored as renamer, if set, makes them.
	renamer    *renamer
	renameFrom int
	renamed    config

	firstBound int
	mayRaise   func() bool        // if set, it is asked before each raise of the bound
	onFinal    func(*program.Env) // if set, it is shown the final configurations in place of the properties
}

func newSearch(p *program.Program, m *meter.Meter, opts Options, round int) *search {
	reductions := program.AllReductions &^ opts.Disable
	machineOpts := program.MachineOptions{KeepLocalSteps: !reductions.Has(program.MergeLocal), Round: round}
	if reductions.Has(program.Symmetry) {
		machineOpts.Classes = p.Symmetric(math.MaxInt)
	}
	machine := program.NewMachine(p, m, machineOpts)
	s := &search{
		system: system{
			machine:    machine,
			meter:      m,
			model:      opts.Model,
			reductions: reductions,
			layout:     newLayout(machine),
			buffers:    newBuffers(opts.Model),
			kept:       keptCells(p, reductions),
			futures:    make([]*outlook, len(p.Processes)),
			agents:     make([]agent, 2*len(p.Processes)),
			scratch:    make([]program.Access, 0, 32),
			successors: make([]successor, 0, 2*len(p.Processes)),
			accesses:   make([]program.Access, 0, 2*len(p.Processes)),
		},
		visited:    newTable(),
		firstBound: firstBound,
		key:        make([]byte, 0, 32),
		maxBytes:   opts.MaxBytes,
		env:        program.Env{Locals: make([]program.Local, len(p.Processes))},
		hasFinal:   slices.ContainsFunc(p.Properties, func(p program.Property) bool { return p.Kind == program.Final }),
	}
	for _, role := range machine.Roles {
		s.outlooks = append(s.outlooks, outlooks(role.Code, opts.Model))
	}
	size := 0
	for _, property := range p.Properties {
		property.Bad.Walk(func(*program.Expr) { size++ })
	}
	s.checkWork = len(p.Processes) + size/64
	s.current, s.next = s.start(), s.start()
	if !opts.renameAtOnce {
		s.renameFrom = firstRenaming
	}
	return s
}

func (s *search) start() config {
	p := s.machine.Program
	c := config{threads: make([]thread, len(p.Processes)), memory: make([]program.Value, s.layout.size)}
	for process := range c.threads {
		c.threads[process].state = s.machine.Start(process)
	}
	for cell := range p.Cells {
		if !p.Cells[cell].AnyInit {
			c.memory[cell] = p.Cells[cell].Init
		}
	}
	return c
}

// run reports whether it found a violation, which is then the last configuration stored.
func (s *search) run() bool {
	s.bound = s.firstBound
	s.visited.add(s.layout.pack(s.key, &s.current), -1)
	s.meter.Stored.Add(1)
	if slices.ContainsFunc(s.current.threads, func(t thread) bool { return t.state == program.Failed }) {
		return true
	}
	if s.broken(&s.current) {
		return true
	}
	for id, raiseAt := 0, firstRaise; id < s.visited.count || len(s.heldBack) > 0; {
		if id < s.visited.count && (id < raiseAt || len(s.heldBack) == 0) {
			if id == s.renameFrom {
				s.startRenaming()
			}
			if s.visit(id) {
				return true
			}
			id++
			continue
		}
		if s.mayRaise != nil && !s.mayRaise() {
			s.heldBack, raiseAt = nil, math.MaxInt
			continue
		}
		again := s.heldBack
		s.bound, s.heldBack, raiseAt = s.bound+1, nil, max(firstRaise, raiseFactor*s.visited.count)
		s.raisedAt = append(s.raisedAt, s.visited.count)
		if slices.ContainsFunc(again, s.visit) {
			return true
		}
	}
	return false
}

func (s *search) startRenaming() {
	if !s.reductions.Has(program.DataSymmetry) || s.onFinal != nil {
		return
	}
	// Two handles would at best halve the search, which is what renaming costs.
	if handles := s.machine.Handles(); handles != nil && len(handles.Sort) > 2 {
		s.renamer, s.renamed = newRenamer(handles, s.machine, s.buffers), s.start()
	}
}

// renamerAt returns the renamer for the successors of a configuration, or nil.
func (s *search) renamerAt(id int) *renamer {
	if id < s.renameFrom {
		return nil
	}
	return s.renamer
}

// visit stores the successors of a configuration, and reports whether one is a violation.
func (s *search) visit(id int) bool {
	s.layout.unpack(s.visited.get(id), &s.current)
	s.expand(&s.current)
	if s.hitBound {
		s.heldBack = append(s.heldBack, id)
	}
	chosen, before := s.stubborn(), s.visited.count
	defer func() { s.meter.Stored.Add(int64(s.visited.count - before)) }()
	for i := range s.successors {
		next := &s.successors[i]
		if !chosen.takes(next) {
			continue
		}
		s.meter.Spend(10 + len(s.key)/4)
		if s.visited.add(s.packSuccessor(next, s.renamerAt(id)), id) && s.violates(next) {
			return true
		}
	}
	if held := s.visited.peakBytes() + s.buffers.bytes + s.renamer.held() + 16*len(s.heldBack); s.maxBytes > 0 && uint64(held) > s.maxBytes || s.visited.count > maxConfigurations {
		meter.Stop(meter.ErrMemory)
	}
	return false
}

// packSuccessor builds in s.next the configuration that a step leads to, and returns its key. With a
// renamer, that is the key of s.renamed.
func (s *search) packSuccessor(next *successor, r *renamer) []byte {
	copy(s.next.threads, s.current.threads)
	copy(s.next.memory, s.current.memory)
	s.apply(&s.next, next)
	s.forget(&s.next, next)
	stored := &s.next
	if r != nil {
		stored = &s.renamed
		s.meter.Spend(r.normalise(&s.next, stored))
	}
	s.key = s.layout.pack(s.key[:0], stored)
	return s.key
}

// violates reports whether s.next is bad, given that s.current is not.
func (s *search) violates(step *successor) bool {
	if step.state == program.Failed {
		return true
	}
	automaton := s.machine.Automaton(step.process)
	return (s.hasFinal && s.mayBeFinal(&s.next, step.process) || !automaton.Hides(step.state, s.current.threads[step.process].state)) && s.broken(&s.next)
}

// mayBeFinal reports whether nothing can move in c. It looks first at the process that moved last.
func (s *search) mayBeFinal(c *config, last int) bool {
	rests := func(process int) bool {
		t := c.threads[process]
		return t.buffer == 0 && len(s.machine.Automaton(process).Transitions(t.state)) == 0
	}
	if !rests(last) {
		return false
	}
	for process := range c.threads {
		if !rests(process) {
			return false
		}
	}
	return true
}

func (s *search) broken(c *config) bool {
	p, drained := s.machine.Program, true
	s.meter.Spend(s.checkWork)
	for process, t := range c.threads {
		s.env.Locals[process] = s.machine.Automaton(process).Local(t.state)
		drained = drained && t.buffer == 0
	}
	s.env.Memory = c.memory
	if s.hasFinal && drained && p.Ended(s.env.Locals) {
		if cell := s.unsetInProperty(c); cell >= 0 {
			return s.brokenForSome(c, cell)
		}
		if s.onFinal != nil {
			s.onFinal(&s.env)
			return false
		}
	}
	property, status := p.Broken(&s.env, drained)
	s.hitBeyond = s.hitBeyond || status == program.Overflow
	if property != nil {
		s.initial = slices.Clone(c.memory)
	}
	return property != nil
}

// unsetInProperty returns a cell that a property reads although it has no value yet, or -1.
func (s *search) unsetInProperty(c *config) int {
	cell := -1
	if s.layout.size == len(s.layout.flagOf) {
		return cell
	}
	for _, property := range s.machine.Program.Properties {
		property.Bad.Walk(func(e *program.Expr) {
			if e.Op == program.Memory && s.layout.unset(c, e.Ref.Base) {
				cell = e.Ref.Base
			}
		})
	}
	return cell
}

// brokenForSome tries each value in a cell that has none yet, and leaves c as it was.
func (s *search) brokenForSome(c *config, cell int) bool {
	values, all := s.machine.Choices(s.machine.Program.Cells[cell].Domain)
	s.hitBeyond = s.hitBeyond || !all
	defer func() { c.memory[cell], c.memory[s.layout.flagOf[cell]] = 0, 0 }()
	for v := range values {
		if s.layout.set(c, cell, v); s.broken(c) {
			return true
		}
	}
	return false
}
