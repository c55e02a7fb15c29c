package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// A check is slow if it takes longer than both checkFloor and checkFactor times the plain search.
const (
	checkFloor  = time.Second
	checkFactor = 10
)

// certifyComparison sets the cost of a certificate against that of the plain search. It has no peer.
func certifyComparison() comparison {
	return comparison{
		name:       "certify",
		summary:    "Make and check a certificate for each safe program",
		example:    "  go run ./bench certify examples\n  go run ./bench certify examples/param -- --param",
		table:      "verdicts.tsv",
		extensions: []string{".tso", ".rmm", ".litmus"},
		alone:      certifyAll,
	}
}

// certified is what the certificate of one safe program costs.
type certified struct {
	search, make, check measurement
	size                bytesize.Size
}

func certifyAll(ctx context.Context, s settings, cases []testCase, out io.Writer) error {
	folder, err := os.MkdirTemp("", "dualtso-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	const row = "%10v %10v %10v %10v  %s%s\n"
	fmt.Fprintf(out, row, "search", "make", "check", "size", "file", "")
	safe, slow, failures := 0, 0, 0
	for _, test := range cases {
		if test.expected != nil && !slices.Contains(test.expected, "safe") {
			continue
		}
		c, err := certifyOne(ctx, s, filepath.Join(s.folder, test.file), filepath.Join(folder, "proof"))
		if err != nil {
			return err
		}
		mark := ""
		switch {
		case c.search.answer != "safe" && !slices.Equal(test.expected, []string{"safe"}):
			continue
		case c.check.answer != "safe":
			mark, failures = "  FAILED", failures+1
		case c.check.elapsed > max(checkFloor, checkFactor*c.search.elapsed):
			mark, slow = "  SLOW", slow+1
		}
		safe++
		shown := func(m measurement) time.Duration { return m.elapsed.Round(100 * time.Microsecond) }
		fmt.Fprintf(out, row, shown(c.search), shown(c.make), shown(c.check), c.size, test.file, mark)
	}
	if fmt.Fprintf(out, "files: %d, failed: %d, slow: %d\n", safe, failures, slow); failures > 0 {
		return errors.New("not every safe program has a valid certificate")
	}
	return nil
}

// certifyOne stops at the first command that does not exit with 0.
func certifyOne(ctx context.Context, s settings, file, proof string) (c certified, err error) {
	call := func(into *measurement, command []string, files ...string) bool {
		arguments := slices.Concat(command, []string{"--timeout", s.timeout.String()}, s.extra, files)
		*into, err = measure(ctx, process{path: s.dualtso, arguments: arguments, timeout: s.timeout + grace}, mode{answer: dualtsoVerdict}, s.runs)
		return err == nil && into.answer == "safe"
	}
	if !call(&c.search, []string{"verify"}, file) || !call(&c.make, []string{"verify", "--certificate", proof}, file) ||
		!call(&c.check, []string{"certify"}, file, proof) {
		return c, err
	}
	info, err := os.Stat(proof)
	if err == nil {
		c.size = bytesize.Size(info.Size())
	}
	return c, err
}
