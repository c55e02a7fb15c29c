package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dualtso/dualtso/internal/report"
)

// litmusComparison sets dualtso litmus against herd7.
func litmusComparison() comparison {
	c := comparison{
		name:    "litmus",
		summary: "Run dualtso litmus, and with --peer also herd7",
		example: `  go run ./bench litmus examples/litmus
  go run ./bench litmus --peer herd7 --together --timeout 5m tests -- --jobs 1`,
		table:      "outcomes.tsv",
		extensions: []string{".litmus"},
		ours:       mode{arguments: []string{"litmus"}, answer: observation},
		peerReads:  ".litmus",
		peerModes: []mode{
			{name: "ace", arguments: []string{"-optace", "true"}, answer: observation},
			{name: "plain", answer: observation},
		},
	}
	c.together = c.litmusSuite
	return c
}

// listing is what either tool prints for one test.
type listing struct {
	name, observation string
	states            string // sorted, one on each line
}

func listings(output []byte) (all []listing) {
	var states []string
	for line := range strings.Lines(string(output)) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "States":
			states = nil
		case words[0] == "Observation" && len(words) > 2:
			slices.Sort(states)
			all = append(all, listing{words[1], words[2], strings.Join(slices.Compact(states), "")})
		case strings.HasSuffix(line, ";\n"):
			states = append(states, line)
		}
	}
	return all
}

func observation(r run) string {
	switch all := listings(r.output); {
	case len(all) == 1:
		return all[0].observation
	case r.exit == 3:
		return unknown
	}
	return failed
}

// litmusSuite gives each tool all the files in one call, and compares their states line by line.
func (c comparison) litmusSuite(ctx context.Context, s settings, cases []testCase, out io.Writer) error {
	var files []string
	for _, test := range cases {
		files = append(files, filepath.Join(s.folder, test.file))
	}
	ours, err := process{path: s.dualtso, arguments: slices.Concat(c.ours.arguments, s.extra, files), timeout: s.timeout}.median(ctx, s.runs)
	if err != nil {
		return err
	}
	found := listings(ours.output)
	printSuite(out, "dualtso", ours, len(found))
	if len(found) != len(cases) {
		return fmt.Errorf("dualtso answered %d of %d tests; run them one by one to see which", len(found), len(cases))
	}
	var wrong error
	for i, test := range cases {
		if r := (result{testCase: test, ours: measurement{answer: found[i].observation}}); !r.right() {
			wrong = errors.Join(wrong, fmt.Errorf("wrong observation for %s", report.Escape(test.file)))
		}
	}
	if wrong != nil || s.peer == "" {
		return wrong
	}
	mode := c.peerModes[0]
	peer, err := process{path: s.peer, arguments: slices.Concat(mode.arguments, files), timeout: s.timeout, memory: s.peerMemory}.median(ctx, s.runs)
	if err != nil {
		return err
	}
	peerFound := listings(peer.output)
	printSuite(out, "peer", peer, len(peerFound))
	// The peer skips some files, so the two lists cannot be matched by position.
	different := slices.DeleteFunc(peerFound, func(l listing) bool { return slices.Contains(found, l) })
	for _, l := range different {
		fmt.Fprintln(out, "DISAGREE", report.Escape(l.name))
	}
	fmt.Fprintf(out, "tests with other states: %d\nfaster: %v by the clock, %v in CPU time\n",
		len(different), ratio{value: peer.elapsed.Seconds() / ours.elapsed.Seconds()}, ratio{value: peer.cpu.Seconds() / ours.cpu.Seconds()})
	return nil
}

func printSuite(out io.Writer, tool string, r run, answered int) {
	fmt.Fprintf(out, "%-7s  %d tests in %s, %s of CPU, %v\n", tool, answered, report.Duration(r.elapsed), report.Duration(r.cpu), r.peak)
}

// median returns the run with the median time, of at most so many.
func (p process) median(ctx context.Context, runs int) (run, error) {
	var all []run
	kept := mode{answer: func(r run) string { all = append(all, r); return "ended" }}
	m, err := measure(ctx, p, kept, runs)
	if i := slices.IndexFunc(all, func(r run) bool { return r.elapsed == m.elapsed }); i >= 0 {
		return all[i], nil
	}
	return run{}, cmp.Or(err, fmt.Errorf("%s did not end; raise --timeout", p.path))
}
