// Package termination decides whether a program can hang.
//
// By default it asks whether every run is finite. It tries the causal argument first, which needs no
// states, and then searches the state graph for a cycle. With Options.Fair it asks whether a process
// can fail to get on although all get their turn, which only the state graph can tell.
package termination

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination/causal"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// Options configures Check. The zero value asks whether every run under TSO is finite.
// A time limit is a deadline on the context.
type Options struct {
	Model program.Model
	// Fair considers only runs in which no process stays able to move without moving, and every store
	// reaches memory. In each, every process must end, or if the program states progress properties,
	// those must hold.
	Fair bool
	// MaxMemory ends the search with Unknown when the process holds this many bytes; 0 means never.
	MaxMemory uint64
	// Progress, if set, is called a few times a second from another goroutine, and never after Check
	// has returned.
	Progress func(verify.Statistics)
}

// Verdict is the answer of Check. The zero value claims nothing.
type Verdict uint8

const (
	Unknown Verdict = iota
	Terminates
	Diverges
)

func (v Verdict) String() string { return [...]string{"unknown", "terminates", "diverges"}[v] }

// Result is the outcome of Check.
type Result struct {
	Verdict Verdict
	Reason  string // why the verdict is Unknown
	// Argument is what the causal argument showed. It is the proof unless Searched.
	Argument causal.Argument
	Searched bool              // the state graph was explored
	Lasso    *tso.Lasso        // if Diverges
	Broken   *program.Progress // by Lasso, if the run was checked against progress properties
	// Notes say why a verdict from the state graph may mean less than it seems.
	Notes []verify.Note
	verify.Statistics
}

// Check decides whether p can hang. It ignores the safety properties and passes over assertions. A
// limit, or the end of ctx, gives Unknown. An error means a fault in dualtso itself.
func Check(ctx context.Context, p *program.Program, opts Options) (Result, error) {
	start := time.Now()
	var gauge meter.Gauge
	statistics := func() verify.Statistics {
		return verify.Statistics{Configurations: int(gauge.Stored.Load()), Elapsed: time.Since(start), Memory: meter.Held()}
	}
	var progress func()
	if opts.Progress != nil {
		progress = func() { opts.Progress(statistics()) }
	}
	ctx, cancel := context.WithCancelCause(meter.Attach(ctx, &gauge))
	defer cancel(nil)
	defer meter.Watch(opts.MaxMemory, cancel, progress)()

	var result Result
	err := result.decide(ctx, unchecked(p, opts.Fair), opts)
	if errors.Is(err, tso.ErrReplay) {
		return Result{}, err
	} else if err != nil {
		result.Reason = err.Error()
	}
	result.Statistics = statistics()
	return result, nil
}

// decide sets the verdict, or returns why there is none.
func (r *Result) decide(ctx context.Context, p *program.Program, opts Options) error {
	if !opts.Fair {
		if err := r.argue(ctx, p, opts); err != nil || r.Verdict != Unknown {
			return err
		}
	}
	return r.search(ctx, p, opts)
}

// headStart is the work, in slices of the meter, after which the argument is first held up.
const headStart = 1 << 9

var (
	errDecided   = errors.New("the state graph has decided")
	errOutOfWork = errors.New("the glance is over")
)

// argue runs the causal argument. That can take long to fail on a program with an obvious lasso, so it
// is held up now and then for a glance at the state graph, ever longer and ever more rarely.
func (r *Result) argue(ctx context.Context, p *program.Program, opts Options) error {
	spent, due := 0, headStart
	gauge := meter.Gauge{Turn: func() {
		if spent++; spent < due {
			return
		}
		due *= lookFactor
		switch glimpse, err := glance(ctx, p, opts, max(headStart, spent/4)); {
		case errors.Is(err, tso.ErrReplay):
			meter.Stop(err)
		case err == nil:
			*r = glimpse
			meter.Stop(errDecided)
		}
	}}
	argument, err := causal.Prove(meter.Attach(ctx, &gauge), p)
	if errors.Is(err, errDecided) {
		return nil
	}
	if r.Argument = argument; err == nil && len(argument.Open) == 0 {
		r.Verdict = Terminates
	}
	return err
}

// glance is a search that may spend only so many slices.
func glance(ctx context.Context, p *program.Program, opts Options, allowed int) (glimpse Result, err error) {
	gauge := meter.Gauge{Turn: func() {
		if allowed--; allowed < 0 {
			meter.Stop(errOutOfWork)
		}
	}}
	if err = glimpse.search(meter.Attach(ctx, &gauge), p, opts); err == nil {
		meter.New(ctx).Stored.Store(gauge.Stored.Load())
	}
	return glimpse, err
}

// unchecked returns p without its safety properties and with a Skip for each assertion. It keeps the
// progress properties only if fair.
func unchecked(p *program.Program, fair bool) *program.Program {
	plain := *p
	plain.Properties, plain.Processes = nil, slices.Clone(p.Processes)
	if !fair {
		plain.Progress = nil
	}
	for i, process := range p.Processes {
		if i > 0 && process.Code == p.Processes[i-1].Code {
			plain.Processes[i].Code = plain.Processes[i-1].Code
			continue
		}
		code := &program.Code{Registers: process.Code.Registers, Nodes: slices.Clone(process.Code.Nodes)}
		for n, node := range code.Nodes {
			code.Nodes[n].Edges = slices.Clone(node.Edges)
			for k, edge := range node.Edges {
				if edge.Op == program.Assert {
					code.Nodes[n].Edges[k] = program.Edge{Op: program.Skip, Waits: edge.Waits, To: edge.To, Pos: edge.Pos}
				}
			}
		}
		plain.Processes[i].Code = code
	}
	return &plain
}
