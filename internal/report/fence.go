package report

import (
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/fencing"
	"github.com/dualtso/dualtso/program"
)

// mostSets bounds the sets that JSON spells out. Their number is a product over the processes.
const mostSets = 100_000

// Edit says what became of the fences.
type Edit struct {
	Patch   string `json:"patch,omitempty"`
	Written bool   `json:"written,omitempty"`
}

type fenceReport struct {
	header
	Model      string     `json:"model"`
	At         string     `json:"at"`
	Reason     string     `json:"reason,omitempty"`
	Sets       product    `json:"sets"`
	Truncated  bool       `json:"truncated,omitempty"`
	Choices    [][][]spot `json:"choices,omitempty"`
	Fences     []fence    `json:"fences,omitempty"`
	Cost       *int       `json:"cost,omitempty"`
	LowerBound *int       `json:"lower_bound,omitempty"`
	Removable  []existing `json:"removable,omitempty"`
	Unchecked  []existing `json:"unchecked,omitempty"`
	Notes      []note     `json:"notes,omitempty"`
	Searches   int        `json:"searches"`
	Seconds    float64    `json:"seconds"`
	Edit
	*counterexample

	result fencing.Result
	opts   fencing.Options
}

// spot is all that a set says of a fence. Only PSO has more than one kind.
type spot struct {
	Process int    `json:"process"`
	Line    int    `json:"line"`
	Kind    string `json:"kind,omitempty"`
}

type fence struct {
	spot
	Column    int             `json:"column"`
	Side      string          `json:"side"`
	Processes []int           `json:"processes"`
	Cost      int             `json:"cost"`
	Keeps     *order          `json:"keeps,omitempty"`
	Without   *counterexample `json:"without,omitempty"`
}

type order struct {
	Process int          `json:"process"`
	Write   sourceAccess `json:"write"`
	Before  sourceAccess `json:"before"`
}

type sourceAccess struct {
	Kind     string `json:"kind"`
	Variable string `json:"variable"`
	Line     int    `json:"line"`
}

type existing struct {
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

// Fencing reports the result of fencing.Find.
func Fencing(file string, opts fencing.Options, result fencing.Result, edit Edit) Report {
	r := &fenceReport{
		header: header{file, result.Verdict.String()},
		Model:  opts.Verify.Model.String(), At: opts.At.String(), Reason: result.Reason, Sets: product{nil},
		Searches: result.Searches, Seconds: result.Elapsed.Seconds(), Edit: edit, result: result, opts: opts,
	}
	if !utf8.ValidString(edit.Patch) {
		r.Patch = "" // JSON would spoil it
	}
	r.Removable, r.Unchecked, r.Notes = r.existing(result.Removable), r.existing(result.Unchecked), newNotes(r.source(), result.Notes)
	if result.Verdict == fencing.Unfixable {
		r.counterexample = newCounterexample(result.Run.Program, result.Run.Trace)
		return r
	}
	if r.LowerBound = &result.LowerBound; result.Proved {
		r.Cost, r.Sets = &result.Cost, product{{r.spots(result.Fences)}}
	}
	for _, f := range result.Fences {
		r.Fences = append(r.Fences, r.fence(f))
	}
	for _, choice := range result.Choices {
		var alternatives [][]spot
		for _, alternative := range choice {
			alternatives = append(alternatives, r.spots(alternative))
		}
		r.Choices = append(r.Choices, alternatives)
		r.Sets = r.Choices
	}
	_, r.Truncated = r.Sets.listed()
	return r
}

func (r *fenceReport) source() *ast.Source { return r.result.Program.Source }

func kindName(kind fencing.Kind) string {
	return [...]string{fencing.Full: "full", fencing.StoreStore: "store-store"}[kind]
}

func (r *fenceReport) spot(f fencing.Fence) spot {
	s := spot{Process: f.Processes[0], Line: r.source().Line(f.Pos)}
	if r.opts.Verify.Model == program.PSO {
		s.Kind = kindName(f.Kind)
	}
	return s
}

func compareSpots(a, b spot) int {
	return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Line, b.Line))
}

func (r *fenceReport) spots(fences []fencing.Fence) []spot {
	var spots []spot
	for _, f := range fences {
		spots = append(spots, r.spot(f))
	}
	return spots
}

func (r *fenceReport) fence(f fencing.Fence) fence {
	described := fence{spot: r.spot(f), Column: r.source().Column(f.Pos), Side: f.Side.String(), Processes: f.Processes, Cost: f.Cost}
	if f.Keeps != nil {
		described.Keeps = &order{f.Keeps.Process, r.access(f.Keeps.Write), r.access(f.Keeps.Later)}
	}
	if f.Without != nil && r.opts.Runs {
		described.Without = newCounterexample(f.Without.Program, f.Without.Trace)
	}
	return described
}

func (r *fenceReport) access(a fencing.Access) sourceAccess {
	described := sourceAccess{"read", r.result.Program.Cells[a.Cell].Name, r.source().Line(a.Pos)}
	if a.Write {
		described.Kind = "write"
	}
	return described
}

func (r *fenceReport) existing(fences []fencing.Existing) (described []existing) {
	for _, f := range fences {
		described = append(described, existing{r.source().Line(f.Pos), r.source().Column(f.Pos), f.Word})
	}
	return described
}

// product stands for the sets that take one alternative from each of its choices.
type product [][][]spot

func (p product) count() *big.Int {
	n := big.NewInt(1)
	for _, choice := range p {
		n.Mul(n, big.NewInt(int64(len(choice))))
	}
	return n
}

// listed returns how many of the sets JSON has, and whether there are more.
func (p product) listed() (n int, truncated bool) {
	if count := p.count(); count.Cmp(big.NewInt(mostSets)) <= 0 {
		return int(count.Int64()), false
	}
	return mostSets, true
}

// MarshalJSON multiplies the choices out.
func (p product) MarshalJSON() ([]byte, error) {
	n, _ := p.listed()
	sets := make([][]spot, n)
	for i := range sets {
		set, digits := []spot{}, i
		for _, choice := range slices.Backward(p) {
			set, digits = append(set, choice[digits%len(choice)]...), digits/len(choice)
		}
		slices.SortStableFunc(set, compareSpots)
		sets[i] = set
	}
	return json.Marshal(sets)
}

// Patch is a report whose text is nothing but a patch, byte for byte.
type Patch struct {
	Diff string
	Of   Report // the answer that the patch stands in for
}

// Text returns the patch.
func (p Patch) Text(Style) string { return p.Diff }
