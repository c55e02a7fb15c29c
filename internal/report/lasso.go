package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/termination"
)

// What becomes of a process in a lasso.
const (
	loops   = "loops"
	waits   = "waits"   // it spins in an await
	blocked = "blocked" // it cannot move, or never for long enough to be owed a turn
)

type lasso struct {
	*counterexample
	Loop      int    `json:"loop"`
	Message   string `json:"message"`
	Line      int    `json:"line"`
	Processes []fate `json:"processes"`

	pos ast.Pos
}

// fate is what a process does for ever. Its site is the first of its lines.
type fate struct {
	site
	State string `json:"state"`
	Lines []int  `json:"lines"`

	pos ast.Pos
}

func newLasso(prog *program.Program, result termination.Result, fair bool) *lasso {
	run := result.Lasso
	l := &lasso{counterexample: newCounterexample(prog, &run.Trace), Loop: run.Loop}
	l.loop = run.Loop
	for process, round := range run.Rounds {
		nodes := prog.Processes[process].Code.Nodes
		state := waits
		var places []ast.Pos
		for _, id := range round {
			edge := &nodes[id.Node].Edges[id.Edge]
			if places = append(places, edge.Pos); !edge.Waits || !fair {
				state = loops
			}
		}
		// Without fairness, a process that stands still may merely not be scheduled.
		if stuck := nodes[run.Final[process].Node].Edges; len(round) == 0 && len(stuck) > 0 && fair {
			state, places = blocked, []ast.Pos{stuck[0].Pos}
		}
		if len(places) == 0 {
			continue
		}
		slices.Sort(places)
		f := fate{site: newSite(prog, process, places[0]), State: state, pos: places[0]}
		for _, pos := range places {
			f.Lines = append(f.Lines, prog.Source.Line(pos))
		}
		f.Lines = slices.Compact(f.Lines)
		l.Processes = append(l.Processes, f)
	}
	if p := result.Broken; p != nil {
		l.pos, l.Message = p.Pos, fmt.Sprintf("%s gets to %s and then never to %s", prog.Processes[p.Process].Name, p.Labels[0], p.Labels[1])
	} else {
		first := l.Processes[0]
		l.pos, l.Message = first.pos, first.ProcessName+" "+first.deed()
	}
	l.Line = prog.Source.Line(l.pos)
	return l
}

func (f fate) deed() string {
	if f.State == blocked {
		return "is held up for ever"
	}
	return f.State + " for ever"
}

func (l *lasso) text(style Style, file string) string {
	text, _ := l.story(style, file, l.pos, l.Message, l.ending()...)
	return text
}

// ending has a sentence for each process that goes on for ever.
func (l *lasso) ending() (end []string) {
	for _, f := range l.Processes {
		where := "line "
		if len(f.Lines) > 1 {
			where = "lines "
		}
		var numbers []string
		for _, line := range f.Lines {
			numbers = append(numbers, strconv.Itoa(line))
		}
		end = append(end, f.ProcessName+" "+f.deed()+" at "+where+sentenceList(numbers)+".")
	}
	end = abridge(end, mostInCell)
	if !slices.ContainsFunc(l.Processes, func(f fate) bool { return f.State != blocked }) {
		end = append(end, "No process can move any more.")
	}
	return end
}
