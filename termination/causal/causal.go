// Package causal proves that every run of a program is finite, without listing states. It follows
// the idea of Kupriyanov and Finkbeiner (CAV 2014): a step can recur for ever only if the steps that
// undo its progress do too.
//
// The code of each process is cut into steps, and at first any of them may recur. A lemma strikes
// out steps of one process, given the steps that are left in the others. That may free a cell from
// interference and so allow the next lemma. The program terminates if no step is left. Read from
// the last lemma to the first, this is a chain of causes, and each lemma closes its case for all
// that lead to it.
//
// Every lemma speaks only of the late part of an infinite run, in which each step that is made
// recurs. It holds under SC, TSO and PSO alike, and assumes no fairness, not even that a buffered
// store ever reaches memory. Ranking functions, cases and invariants are guessed, and a bad guess
// costs only time: each claim about them is an inequality that package linear proves and re-checks.
package causal

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/internal/linear"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

// Argument is a proof of termination, or as much of one as was found.
type Argument struct {
	Lemmas []Lemma // each relies only on earlier ones
	Open   []Loop  // the loops that may still run for ever; none in a proof
}

// Loop names a loop by its first instruction.
type Loop struct {
	Process int
	Pos     ast.Pos
}

// Lemma says that some rounds of a loop happen only finitely often.
type Lemma struct {
	Loop
	// Rank is the quantity that the instruction at Step moves towards a bound, upwards if Rises. If it
	// is empty, the conditions of the rounds cannot go on holding.
	Rank  string
	Step  ast.Pos
	Rises bool
	// Case lists conditions on values that have stopped changing. Other lemmas cover the other cases.
	Case []string
	// Cause is one of the stores of other processes that could keep the rounds going, had earlier
	// lemmas not struck them out. Causes counts those processes.
	Cause  Cause
	Causes int
}

// Cause is a store.
type Cause struct {
	Process, Cell int
	Pos           ast.Pos
}

const (
	// stepWork is the meter's price for handling a step once.
	stepWork = 100
	// maxSplit bounds the steps of all processes after their indices are split into cases.
	maxSplit = 1 << 16
)

// prover holds what is known about the late part of an infinite run.
type prover struct {
	program   *program.Program
	meter     *meter.Meter
	processes []*process
	census    census
	lemmas    []Lemma
}

// process stands for copies that run the same code from the same start. What holds for one of them
// holds for all.
type process struct {
	*prover
	program.Process
	number      int // of the first copy
	copies      int
	live        []bitset.BitSet
	firstSymbol linear.Var
	steps       []*step // once the argument is under way, those that may recur
	// stores holds the paths that end in a store. A process may make that store and then block, so
	// they need not be part of any step.
	stores   []*step
	examined int // the census's clock at the last search for a lemma
}

// Prove looks for a proof that every run of p is finite. It takes an Assert for a Skip. A process
// that blocks, fails, or stays in an await without changing memory counts as ended. The error is the
// cause of the end of ctx.
func Prove(ctx context.Context, p *program.Program) (argument Argument, err error) {
	defer meter.Recover(&err)
	m := meter.New(ctx)
	// Most proofs need no invariant, and finding them is the larger part of the work.
	if argument = newProver(p, m).argue(false); len(argument.Open) > 0 {
		argument = newProver(p, m).argue(true)
	}
	return argument, nil
}

func newProver(p *program.Program, m *meter.Meter) *prover {
	v := &prover{program: p, meter: m, census: census{cells: make([]tally, len(p.Cells))}}
	for number, proc := range p.Processes {
		if number > 0 && proc.Code == p.Processes[number-1].Code && slices.Equal(proc.Init, p.Processes[number-1].Init) {
			v.processes[len(v.processes)-1].copies++
			continue
		}
		m.Spend(len(proc.Code.Nodes) * (10 + len(proc.Code.Registers)/64))
		v.processes = append(v.processes, &process{
			prover: v, Process: proc, number: number, copies: 1, live: proc.Code.Live(nil, nil),
			firstSymbol: linear.Var(len(proc.Code.Registers) + len(p.Cells)),
		})
	}
	return v
}

func (v *prover) argue(thorough bool) Argument {
	for _, p := range v.processes {
		if p.summarise(); len(p.steps) > maxSteps {
			return Argument{Open: []Loop{p.loop(p.steps)}}
		}
	}
	if thorough {
		v.applyInvariants()
	}
	for _, p := range v.processes {
		p.simplify()
		p.steps = slices.Concat(cycles(p.steps, nil)...)
		v.census.count(p, +1)
	}
	if v.strikeOut(); thorough && v.splitIndices() {
		v.strikeOut()
	}
	for thorough && v.balance() {
		v.strikeOut()
	}
	argument := Argument{Lemmas: v.lemmas}
	for _, p := range v.processes {
		for _, steps := range cycles(p.steps, nil) {
			for loop := p.loop(steps); loop.Process < p.number+p.copies; loop.Process++ {
				argument.Open = append(argument.Open, loop)
			}
		}
	}
	return argument
}

// strikeOut finds lemmas until there are no more. It sweeps in both directions in turn, so that a
// chain of processes takes few sweeps whichever way it runs.
func (v *prover) strikeOut() {
	order := slices.Clone(v.processes)
	for clock := -1; clock != v.census.clock; slices.Reverse(order) {
		clock = v.census.clock
		for _, p := range order {
			if v.census.affects(p) {
				p.examine()
			}
		}
	}
}

// splitIndices treats each element of an array on its own, and reports whether that changed a step.
func (v *prover) splitIndices() (changed bool) {
	total := 0
	for _, p := range v.processes {
		var finer []*step
		for _, s := range p.steps {
			if finer = append(finer, p.byIndex(s)...); total+len(finer) > maxSplit {
				return changed
			}
		}
		if total += len(finer); !slices.Equal(finer, p.steps) {
			v.census.replace(p, finer, nil)
			changed = true
		}
	}
	for _, p := range v.processes {
		p.examined = 0
	}
	return changed
}

// conclude records lemmas for every copy of p.
func (p *process) conclude(lemmas ...Lemma) {
	for _, lemma := range lemmas {
		for lemma.Process = p.number; lemma.Process < p.number+p.copies; lemma.Process++ {
			p.lemmas = append(p.lemmas, lemma)
		}
	}
}

// loop names the loop that steps form.
func (p *process) loop(steps []*step) Loop {
	l := Loop{Process: p.number}
	for _, s := range steps {
		if l.Pos == 0 || s.head != 0 && s.head < l.Pos {
			l.Pos = s.head
		}
	}
	return l
}
