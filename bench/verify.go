package main

import (
	"bytes"
	"regexp"
)

// verifyComparison sets dualtso verify against Memorax's Dual-TSO reachability.
func verifyComparison() comparison {
	return comparison{
		name:    "verify",
		summary: "Run dualtso verify, and with --peer also Memorax",
		example: `  go run ./bench verify examples
  go run ./bench verify --peer ./memorax --exclude '^scale/' models -- --engine dual`,
		table:      "verdicts.tsv",
		extensions: []string{".tso", ".rmm"},
		ours:       mode{arguments: []string{"verify"}, answer: dualtsoVerdict},
		peerReads:  ".rmm",
		peerModes: []mode{
			{name: "rff", arguments: []string{"-a", "dual", "--rff", "reach"}, answer: memoraxVerdict},
			{name: "plain", arguments: []string{"-a", "dual", "reach"}, answer: memoraxVerdict},
		},
	}
}

var memoraxReachable = regexp.MustCompile(`(?m)^\s*Reachable:\s+(Yes|No)\b`)

// memoraxVerdict reads the output, because Memorax exits with 0 whatever it finds.
func memoraxVerdict(r run) string {
	switch match := memoraxReachable.FindSubmatch(r.output); {
	case match != nil && string(match[1]) == "Yes":
		return "unsafe"
	case match != nil:
		return "safe"
	}
	return memoraxFailure(r)
}

func memoraxFailure(r run) string {
	if bytes.Contains(r.output, []byte("bad_alloc")) {
		return outOfMemory
	}
	return failed
}

func dualtsoVerdict(r run) string {
	switch r.exit {
	case 0:
		return "safe"
	case 1:
		return "unsafe"
	case 3:
		return unknown
	}
	return failed
}
