package report

import (
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// counterexample is a trace in the names and lines of the source. Text is rendered from the same
// steps as JSON, so the two cannot tell different stories.
type counterexample struct {
	Initial   []binding  `json:"initial"` // the cells that the run or the property uses
	Steps     []step     `json:"trace"`
	Violation violation  `json:"violation,omitzero"` // a lasso has none
	Overtakes []overtake `json:"overtakes"`

	prog  *program.Program
	trace *tso.Trace
	loop  int // the step at which a lasso's loop starts, or else -1
}

// binding is a variable with a value.
type binding struct {
	Variable string        `json:"variable"`
	Value    program.Value `json:"value"`

	domain program.Domain
}

func bind(v program.Variable, value program.Value) binding { return binding{v.Name, value, v.Domain} }

func (b binding) String() string { return Escape(b.Variable) + "=" + b.domain.Format(b.Value) }

type step struct {
	Process     int       `json:"process"`
	ProcessName string    `json:"process_name"`
	Line        int       `json:"line"`
	Kind        string    `json:"kind"`
	Text        string    `json:"text,omitempty"`
	Accesses    []access  `json:"accesses"`
	Issue       *int      `json:"issue,omitempty"`
	Memory      []binding `json:"memory"` // what the step wrote there
	Buffer      []binding `json:"buffer"` // of the process, after the step
}

type access struct {
	Kind string `json:"kind"`
	binding
	Forwarded bool `json:"forwarded,omitempty"`
}

type violation struct {
	Line     int    `json:"line"`
	Message  string `json:"message"`
	Property string `json:"property,omitempty"`
	Process  *int   `json:"process,omitempty"`
}

func newViolation(prog *program.Program, broken tso.Violation) violation {
	v := violation{Line: prog.Source.Line(broken.Pos), Message: broken.Message}
	if broken.Property != nil {
		v.Property = broken.Property.Text
	} else if broken.Message != "" {
		v.Process = &broken.Process
	}
	return v
}

type overtake struct {
	Store  int  `json:"store"`
	Access int  `json:"access"`
	Stale  bool `json:"stale"`
}

func newCounterexample(prog *program.Program, trace *tso.Trace) *counterexample {
	c := &counterexample{Initial: []binding{}, Steps: []step{}, Overtakes: []overtake{}, prog: prog, trace: trace, loop: -1}
	used := make([]bool, len(prog.Cells))
	for _, event := range trace.Events {
		c.Steps = append(c.Steps, c.newStep(event))
		for _, a := range event.Accesses {
			used[a.Cell] = true
		}
	}
	c.Violation = newViolation(prog, trace.Violation)
	if broken := trace.Violation; broken.Property != nil {
		broken.Property.Bad.Walk(func(e *program.Expr) {
			if e.Op == program.Memory {
				used[e.Ref.Base] = true
			}
		})
	}
	for cell, value := range trace.Initial {
		if used[cell] {
			c.Initial = append(c.Initial, c.cell(cell, value))
		}
	}
	for _, o := range trace.Overtakes {
		c.Overtakes = append(c.Overtakes, overtake(o))
	}
	return c
}

func (c *counterexample) cell(cell int, value program.Value) binding {
	return bind(c.prog.Cells[cell].Variable, value)
}

func (c *counterexample) newStep(event tso.Event) step {
	kinds := [...]string{
		tso.Load: "load", tso.Store: "store", tso.Flush: "flush", tso.Fence: "fence",
		tso.Block: "block", tso.Choice: "choice", tso.Arrive: "arrive",
	}
	s := step{
		Process:     event.Process,
		ProcessName: c.prog.Processes[event.Process].Name,
		Line:        c.prog.Source.Line(event.Pos),
		Kind:        kinds[event.Kind],
		Text:        event.Text,
		Accesses:    []access{},
		Memory:      []binding{},
		Buffer:      []binding{},
	}
	if event.Kind == tso.Flush {
		s.Issue, s.Line = &event.Issue, c.Steps[event.Issue].Line
	}
	buffered := event.Kind == tso.Store && len(event.Buffers[event.Process]) > 0
	written := map[int]bool{}
	for _, a := range event.Accesses {
		kind := "read"
		if a.Write {
			kind = "write"
		}
		if a.Write && !buffered && !written[a.Cell] {
			written[a.Cell] = true
			s.Memory = append(s.Memory, c.cell(a.Cell, event.Memory[a.Cell]))
		}
		s.Accesses = append(s.Accesses, access{kind, c.cell(a.Cell, a.Value), a.Forwarded})
	}
	for _, waiting := range event.Buffers[event.Process] {
		s.Buffer = append(s.Buffer, c.cell(waiting.Cell, waiting.Value))
	}
	return s
}
