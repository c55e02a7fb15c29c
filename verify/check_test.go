package verify_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
	"github.com/dualtso/dualtso/verify"
)

// ample is the time for a search that must end. Only a hang uses it up.
const ample = 2 * time.Minute

func build(t *testing.T, name, text string) *program.Program {
	t.Helper()
	p, err := compile.Text(name, text, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run verifies p within a time limit, and checks that the result is well formed.
func run(p *program.Program, opts verify.Options, limit time.Duration) (verify.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	result, err := verify.Verify(ctx, p, opts)
	switch {
	case err != nil:
	case (result.Reason != "") != (result.Verdict == verify.Unknown):
		err = fmt.Errorf("%v with the reason %q", result.Verdict, result.Reason)
	case (result.Trace != nil) != (result.Verdict == verify.Unsafe):
		err = fmt.Errorf("%v with the trace %v", result.Verdict, result.Trace)
	case result.Trace != nil:
		err = checkTrace(result.Program, opts.Model, result.Trace)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", describe(opts), err)
	}
	return result, err
}

func mustRun(t *testing.T, p *program.Program, opts verify.Options, limit time.Duration) verify.Result {
	t.Helper()
	result, err := run(p, opts, limit)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(opts verify.Options) string {
	return fmt.Sprintf("%v engine under %v with %d jobs and reductions %07b off", opts.Engine, opts.Model, opts.Jobs, opts.Disable)
}

// enginesFor lists the engines, other than Auto, that support a model.
func enginesFor(model program.Model) []verify.Engine {
	return map[program.Model][]verify.Engine{
		program.TSO: {verify.Dual, verify.Store, verify.Single},
		program.SC:  {verify.Dual, verify.Store},
		program.PSO: {verify.Store},
	}[model]
}

// reductionSets lists each reduction alone, and all of them.
func reductionSets() (sets []program.Reductions) {
	for r := program.Reductions(1); r&program.AllReductions != 0; r <<= 1 {
		sets = append(sets, r)
	}
	return append(sets, program.AllReductions)
}

// sameResult compares all but the measurements of time and memory.
func sameResult(a, b verify.Result) bool {
	a.Elapsed, a.Memory = b.Elapsed, b.Memory
	return reflect.DeepEqual(a, b)
}

// memorySystem follows the accesses of a trace, to confirm that the model allows them.
type memorySystem struct {
	model   program.Model
	memory  []program.Value
	buffers [][]tso.Buffered
}

func checkTrace(p *program.Program, model program.Model, trace *tso.Trace) error {
	for i, cell := range p.Cells {
		if v := trace.Initial[i]; !cell.Domain.Contains(v) || !cell.AnyInit && v != cell.Init {
			return fmt.Errorf("%s starts at %d", cell.Name, v)
		}
	}
	m := memorySystem{model, slices.Clone(trace.Initial), make([][]tso.Buffered, len(p.Processes))}
	for i, event := range trace.Events {
		if err := m.apply(i, event); err != nil {
			return fmt.Errorf("event %d: %w", i, err)
		}
		if !slices.Equal(m.memory, event.Memory) || !slices.EqualFunc(m.buffers, event.Buffers, slices.Equal) {
			return fmt.Errorf("event %d shows %v and %v, want %v and %v", i, event.Memory, event.Buffers, m.memory, m.buffers)
		}
	}
	for _, o := range trace.Overtakes {
		store, access := trace.Events[o.Store], trace.Events[o.Access]
		waiting := slices.ContainsFunc(access.Buffers[access.Process], func(b tso.Buffered) bool { return b.Issue == o.Store })
		if store.Kind != tso.Store || !waiting {
			return fmt.Errorf("event %d overtakes no buffered store %d", o.Access, o.Store)
		}
	}
	if trace.Violation.Message == "" || (trace.Violation.Property == nil) != (trace.Violation.Process >= 0) {
		return fmt.Errorf("the violation is %+v", trace.Violation)
	}
	if property := trace.Violation.Property; property != nil {
		env := program.Env{Locals: trace.Final, Memory: m.memory}
		if bad, status := env.Eval(property.Bad); bad == 0 && !status.Violation() {
			return errors.New("the last state keeps the property")
		}
		if property.Kind == program.Final && !(p.Ended(trace.Final) && len(slices.Concat(m.buffers...)) == 0) {
			return errors.New("a final property is broken before the end")
		}
	}
	return nil
}

func (m *memorySystem) apply(number int, event tso.Event) error {
	buffer := &m.buffers[event.Process]
	if event.Kind == tso.Flush {
		i := slices.IndexFunc(*buffer, func(b tso.Buffered) bool { return b.Issue == event.Issue })
		if i < 0 || slices.ContainsFunc((*buffer)[:i], func(b tso.Buffered) bool { return m.model != program.PSO || b.Cell == (*buffer)[i].Cell }) {
			return errors.New("a flush is out of order")
		}
		m.memory[(*buffer)[i].Cell] = (*buffer)[i].Value
		*buffer = slices.Delete(*buffer, i, i+1)
		return nil
	}
	if event.Kind == tso.Fence && event.Text == "fence" && len(*buffer) > 0 {
		return errors.New("a fence passes a store")
	}
	for _, access := range event.Accesses {
		visible := m.memory[access.Cell]
		for _, b := range *buffer {
			if b.Cell == access.Cell {
				visible = b.Value
			}
		}
		switch {
		case !access.Write:
			if access.Value != visible {
				return fmt.Errorf("a load sees %d instead of %d", access.Value, visible)
			}
		case event.Kind == tso.Store && m.model != program.SC:
			*buffer = append(*buffer, tso.Buffered{Cell: access.Cell, Value: access.Value, Issue: number})
		case len(*buffer) > 0:
			return errors.New("a locked write passes a store")
		default:
			m.memory[access.Cell] = access.Value
		}
	}
	return nil
}
