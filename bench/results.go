package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dualtso/dualtso/internal/report"
)

// slowPeer is the time from which a ratio compares two searches, not two process starts.
const slowPeer = time.Second

// result is what both tools did with one program.
type result struct {
	testCase
	ours, peer measurement
}

func (r result) right() bool {
	if r.expected == nil {
		return r.ours.answered() || r.ours.answer == unknown
	}
	return slices.Contains(r.expected, r.ours.answer)
}

func (r result) disagreement() bool {
	return r.ours.answered() && r.peer.answered() && r.ours.answer != r.peer.answer
}

func (r result) comparable() bool {
	return r.right() && r.ours.answered() && (r.peer.answered() || r.peer.stopped())
}

func (r result) timeRatio() ratio {
	return ratio{r.peer.elapsed.Seconds() / r.ours.elapsed.Seconds(), r.peer.stopped()}
}

func (r result) memoryRatio() ratio {
	return ratio{float64(r.peer.peak) / float64(r.ours.peak), r.peer.stopped()}
}

func (r result) remarks() string {
	var remarks []string
	if !r.right() {
		remarks = append(remarks, "FAILED")
		if r.expected != nil {
			remarks = append(remarks, "expected "+strings.Join(r.expected, " or "))
		}
	}
	if r.disagreement() {
		remarks = append(remarks, "DISAGREE")
	}
	if r.peer.answered() && r.expected != nil && !slices.Contains(r.expected, r.peer.answer) {
		remarks = append(remarks, "peer contradicts the table")
	}
	return strings.Join(remarks, ", ")
}

// ratio is the peer's cost over ours. Its value is NaN where neither was measured.
type ratio struct {
	value   float64
	atLeast bool
}

func (r ratio) String() string {
	text := fmt.Sprintf("%.0fx", r.value)
	switch {
	case math.IsNaN(r.value):
		return "-"
	case r.value < 10:
		text = fmt.Sprintf("%.1fx", r.value)
	}
	if r.atLeast {
		return ">" + text
	}
	return text
}

// results prints a row as soon as it is known, and a summary at the end.
type results struct {
	out       io.Writer
	fileWidth int
	withPeer  bool
	all       []result
}

func newResults(out io.Writer, cases []testCase, withPeer bool) *results {
	t := &results{out: out, withPeer: withPeer}
	for _, c := range cases {
		t.fileWidth = max(t.fileWidth, len(report.Escape(c.file)))
	}
	t.row("file", columns("dualtso", "time", "memory"), columns("peer", "time", "memory"), "mode", "faster", "smaller", "")
	return t
}

func columns(answer, time, memory string) string {
	return fmt.Sprintf("%s %*s %10s", answer, 16-len(answer), time, memory)
}

func (m measurement) columns() string {
	if m.answer == "" {
		return columns("-", "-", "-")
	}
	memory := "-"
	if m.peak > 0 {
		memory = m.peak.String()
	}
	return columns(m.answer, report.Duration(m.elapsed), memory)
}

func (t *results) row(file, ours, peer, mode, faster, smaller, remarks string) {
	line := fmt.Sprintf("%-*s  %s", t.fileWidth, report.Escape(file), ours)
	if t.withPeer {
		line += fmt.Sprintf("  %s  %-5s %7s %7s", peer, mode, faster, smaller)
	}
	fmt.Fprintln(t.out, strings.TrimRight(line+"  "+remarks, " "))
}

func (t *results) add(r result) {
	t.all = append(t.all, r)
	faster, smaller := "-", "-"
	if r.comparable() {
		faster, smaller = r.timeRatio().String(), r.memoryRatio().String()
	}
	t.row(r.file, r.ours.columns(), r.peer.columns(), r.peer.mode, faster, smaller, r.remarks())
}

func (t *results) where(keep func(result) bool) []result {
	return slices.DeleteFunc(slices.Clone(t.all), func(r result) bool { return !keep(r) })
}

// finish returns an error if dualtso failed on any file. Nothing that the peer says is an error.
func (t *results) finish() error {
	failures := t.where(func(r result) bool { return !r.right() })
	unlisted := t.where(func(r result) bool { return r.expected == nil })
	fmt.Fprintf(t.out, "\nfiles: %d, failed: %d, without an expected verdict: %d\n", len(t.all), len(failures), len(unlisted))
	if t.withPeer {
		t.comparePeer()
	}
	if len(failures) == 0 {
		return nil
	}
	var files []string
	for _, r := range failures {
		files = append(files, report.Escape(r.file))
	}
	return fmt.Errorf("wrong or missing verdict for %s", strings.Join(files, ", "))
}

func (t *results) comparePeer() {
	fmt.Fprintf(t.out, "disagreements with the peer: %d\n", len(t.where(result.disagreement)))
	slow := t.where(func(r result) bool { return r.comparable() && r.peer.elapsed >= slowPeer })
	// Leaving these out in silence would flatter the ratios.
	lost := t.where(func(r result) bool { return r.peer.answered() && !r.ours.answered() })
	fmt.Fprintf(t.out, "answered only by the peer: %d\n", len(lost))
	fmt.Fprintf(t.out, "answered by dualtso where the peer needs %v or more: %d\n", slowPeer, len(slow))
	if len(slow) > 0 {
		fmt.Fprintln(t.out, "  faster: ", summarize(slow, result.timeRatio))
		fmt.Fprintln(t.out, "  smaller:", summarize(slow, result.memoryRatio))
	}
}

func summarize(all []result, of func(result) ratio) string {
	worst := all[0]
	var mean ratio
	logs := 0.0
	for _, r := range all {
		if of(r).value < of(worst).value {
			worst = r
		}
		logs += math.Log(of(r).value)
		mean.atLeast = mean.atLeast || of(r).atLeast
	}
	mean.value = math.Exp(logs / float64(len(all)))
	return fmt.Sprintf("minimum %v (%s), geometric mean %v", of(worst), report.Escape(worst.file), mean)
}
