package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// These stand in for an answer.
const (
	unknown     = "unknown"
	timedOut    = "timeout"
	outOfMemory = "memory"
	failed      = "error"
)

// repeatFor ends the repetition of a run: beyond it, noise is small against the time measured.
const repeatFor = time.Second

// process is a program to start.
type process struct {
	path      string
	arguments []string
	timeout   time.Duration
	memory    bytesize.Size // 0 for no limit
}

// run is a process that has ended.
type run struct {
	exit     int
	output   []byte // both streams
	timedOut bool
	elapsed  time.Duration
	cpu      time.Duration
	peak     bytesize.Size // resident; 0 where it is not measured
}

// measurement sums up the runs of one tool on one file. The zero value means that it was not run.
type measurement struct {
	answer, mode string
	elapsed      time.Duration
	peak         bytesize.Size
}

// stopped reports whether the tool hit a limit, which makes its time and memory lower bounds.
func (m measurement) stopped() bool { return m.answer == timedOut || m.answer == outOfMemory }

func (m measurement) answered() bool {
	return !m.stopped() && !slices.Contains([]string{"", unknown, failed}, m.answer)
}

// better prefers an answer to a limit and a limit to a failure, and then the shorter time. Of two
// lower bounds, only the smaller holds for the faster mode.
func (m measurement) better(other measurement) bool {
	switch {
	case m.answered() != other.answered():
		return m.answered()
	case m.stopped() != other.stopped():
		return m.stopped()
	}
	return m.elapsed < other.elapsed
}

// measure returns the run with the median time. An answer that changes between runs is a failure.
func measure(ctx context.Context, p process, mode mode, runs int) (measurement, error) {
	var all []measurement
	for total := time.Duration(0); len(all) < runs && total < repeatFor; {
		r, err := p.run(ctx)
		if err != nil {
			return measurement{}, err
		}
		m := measurement{timedOut, mode.name, r.elapsed, r.peak}
		if !r.timedOut {
			m.answer = mode.answer(r)
		}
		if len(all) > 0 && m.answer != all[0].answer && m.answered() {
			m.answer = failed
		}
		if m.answer == failed || len(all) == 0 && !m.answered() {
			return m, nil
		}
		if !m.answered() {
			break
		}
		all, total = append(all, m), total+r.elapsed
	}
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.elapsed, b.elapsed) })
	return all[len(all)/2], nil
}

func (p process) run(ctx context.Context) (r run, err error) {
	if p.path, err = exec.LookPath(p.path); err != nil {
		return r, err
	}
	// With a file instead of a pipe, the harness sleeps while the clock runs.
	output, err := os.CreateTemp("", "dualtso-bench")
	if err != nil {
		return r, err
	}
	defer os.Remove(output.Name())
	defer output.Close()

	child, started, err := p.start(output)
	if err != nil {
		return r, err
	}
	deadline, cancel := context.WithDeadline(ctx, started.Add(p.timeout))
	defer cancel()
	spare := context.AfterFunc(deadline, func() { child.Kill() })
	state, err := child.Wait()
	r.elapsed, r.timedOut = time.Since(started), !spare()
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return r, err
	}
	r.exit, r.peak, r.cpu = state.ExitCode(), peakMemory(state), state.UserTime()+state.SystemTime()
	r.output, err = os.ReadFile(output.Name())
	return r, err
}
