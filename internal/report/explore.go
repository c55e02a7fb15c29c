package report

import (
	"fmt"
	"math"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/stateless"
	"github.com/dualtso/dualtso/verify"
)

type exploration struct {
	header
	Model       string    `json:"model"`
	Equivalence string    `json:"equivalence"`
	Reason      string    `json:"reason,omitempty"`
	Executions  int64     `json:"executions"`
	Blocked     int64     `json:"blocked"`
	Estimate    *estimate `json:"estimate,omitempty"`
	Seconds     float64   `json:"seconds"`
	MemoryBytes uint64    `json:"memory_bytes"`
	Notes       []note    `json:"notes,omitempty"`
	*executionGraph

	result stateless.Result
	prog   *program.Program
}

type estimate struct {
	Executions float64 `json:"executions"`
	Seconds    float64 `json:"seconds"`
}

// Exploration reports the result of stateless.Explore.
func Exploration(file string, prog *program.Program, model stateless.Model, result stateless.Result) Report {
	e := exploration{header: header{file, result.Verdict.String()}, Model: model.String(), Equivalence: result.Equivalence.String(),
		Reason: result.Reason, Executions: result.Executions, Blocked: result.Blocked, Seconds: result.Elapsed.Seconds(),
		MemoryBytes: result.Memory, Notes: newNotes(prog.Source, result.Notes), result: result, prog: prog}
	if guess := result.Estimate; guess != nil {
		e.Estimate = &estimate{math.Round(guess.Executions), guess.Seconds}
	}
	if result.Execution != nil {
		e.executionGraph = newExecutionGraph(prog, result.Execution)
	}
	return e
}

func (e exploration) Text(style Style) string {
	details := executions(e.result.Statistics)
	if guess := e.result.Estimate; guess != nil {
		details = fmt.Sprintf("about %s in %s; sampled for %s", roughCount(guess.Executions), roughTime(guess.Seconds), Duration(e.result.Elapsed))
	} else if e.result.Verdict == verify.Unknown {
		details += ", " + bytesize.Size(e.MemoryBytes).String()
	}
	text := e.headline(style, verdictTones[e.result.Verdict], e.Reason, e.Model+", "+details) +
		noteLines(style, e.File, e.prog.Source, e.result.Notes)
	if e.executionGraph != nil {
		text += "\n" + e.executionGraph.text(style, e.File)
	}
	return text
}

func executions(stats stateless.Statistics) string {
	text := count(int(stats.Executions), "execution")
	if stats.Blocked > 0 {
		text += fmt.Sprintf(" and %s", count(int(stats.Blocked), "blocked one"))
	}
	return text + ", " + Duration(stats.Elapsed)
}

func roughCount(n float64) string {
	if n < 1e12 {
		return count(int(math.Round(n)), "execution")
	}
	return fmt.Sprintf("%.1e executions", n)
}

func roughTime(seconds float64) string {
	const day = 24 * 60 * 60
	if seconds < 2*day {
		return Duration(time.Duration(seconds * float64(time.Second)))
	}
	return fmt.Sprintf("%.3g days", seconds/day)
}

// ExplorationProgress is Progress for stateless.Explore.
func ExplorationProgress(style Style, file string, stats stateless.Statistics) string {
	numbers := executions(stats)
	if guess := stats.Estimate; guess != nil && stats.Executions > 0 && float64(stats.Executions) < guess.Executions {
		share := float64(stats.Executions) / guess.Executions
		numbers += fmt.Sprintf(", about %.0f%%, %s left", 100*share, roughTime(stats.Elapsed.Seconds()*(1-share)/share))
	}
	return statusLine(style, file, numbers)
}
