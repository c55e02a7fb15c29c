// Package verify decides whether a program is safe. It runs the engines, and returns the first
// exact answer, with a replayed trace if that answer is "unsafe".
package verify

import (
	"time"

	"github.com/dualtso/dualtso/ast"
	"github.com/dualtso/dualtso/certificate"
	"github.com/dualtso/dualtso/program"
	"github.com/dualtso/dualtso/tso"
)

// Engine names a search.
type Engine uint8

const (
	Auto   Engine = iota // Dual and Store side by side
	Dual                 // backward over load buffers; TSO and SC
	Store                // forward over store buffers; every model
	Single               // backward over the single buffer, as a second opinion; TSO
)

func (e Engine) String() string { return [...]string{"auto", "dual", "store", "single"}[e] }

// Options configures a run. The zero value checks TSO with every core and no memory limit.
// A time limit is a deadline on the context.
type Options struct {
	Engine Engine
	Model  program.Model
	// Param decides safety for every number of copies of the anonymous groups. If the program is
	// outside the class where that is decidable, the error is an *ast.Error at the cause.
	Param bool
	// Jobs is the number of cores to use; 0 means all. With 1, every run gives the same result.
	Jobs int
	// MaxMemory ends the search with Unknown when the process holds this many bytes; 0 means never.
	MaxMemory uint64
	// Disable switches optimisations off. That changes no verdict, only the time it takes.
	Disable program.Reductions
	// Certificate asks for the proof of a Safe verdict. That may take a second search, and if a limit
	// ends that one, the verdict is Unknown.
	Certificate bool
	// NoNotes skips the search for labels that cannot be reached.
	NoNotes bool
	// Progress, if set, is called a few times a second from another goroutine, and never after the
	// run has returned.
	Progress func(Statistics)
}

// Verdict is the answer of a run. The zero value claims nothing.
type Verdict uint8

const (
	Unknown Verdict = iota
	Safe
	Unsafe
)

func (v Verdict) String() string { return [...]string{"unknown", "safe", "unsafe"}[v] }

// Statistics measures a run.
type Statistics struct {
	Configurations int // states and constraints stored: by the engine that answered, or else by all
	Elapsed        time.Duration
	Memory         uint64 // bytes that the process holds
}

// Result is the outcome of Verify.
type Result struct {
	Verdict Verdict
	// Program is the one that was verified. With Options.Param it is resized: if Unsafe, to the fewest
	// processes that show the bug.
	Program *program.Program
	Engine  Engine     // that answered; for Unknown, the one asked for
	Reason  string     // why the verdict is Unknown
	Trace   *tso.Trace // if Unsafe
	Notes   []Note     // if Safe, why that may mean less than it seems
	// Certificate is the proof, if Safe and if Options.Certificate asked for it.
	Certificate *certificate.Certificate
	Statistics
}

// Note is a remark on a place in the source.
type Note struct {
	Pos     ast.Pos
	Message string
}

// Agreement is the verdict of Crosscheck.
type Agreement uint8

const (
	Undecided Agreement = iota // fewer than two engines answered
	Agree
	Disagree
)

func (a Agreement) String() string { return [...]string{"unknown", "agree", "disagree"}[a] }

// Comparison is the outcome of Crosscheck.
type Comparison struct {
	Agreement Agreement
	Results   []Result // one for each engine that supports the model
}
