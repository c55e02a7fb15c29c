package main

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
)

const unfixable = "unfixable"

// fenceComparison sets dualtso fence against Memorax's fence insertion, on Memorax's positions. An
// answer is the size of the smallest set that a tool lists.
func fenceComparison() comparison {
	return comparison{
		name:       "fence",
		summary:    "Run dualtso fence, and with --peer also Memorax",
		example:    `  go run ./bench fence --peer ./memorax --table models/fences.tsv models`,
		table:      "fences.tsv",
		extensions: []string{".tso", ".rmm"},
		ours:       mode{arguments: []string{"fence", "--json", "--at", "writes", "--all"}, answer: dualtsoFewest},
		peerReads:  ".rmm",
		peerModes: []mode{
			{name: "cheap", arguments: []string{"--rff", "fencins", "--fmin", "cheap"}, answer: memoraxFewest},
			{name: "all", arguments: []string{"--rff", "fencins", "--fmin", "subset"}, answer: memoraxFewest},
		},
	}
}

func dualtsoFewest(r run) string {
	var answer struct {
		Verdict string
		Cost    int
	}
	if err := json.Unmarshal(r.output, &answer); err != nil {
		return failed
	}
	if answer.Verdict == "safe" || answer.Verdict == "fixed" {
		return strconv.Itoa(answer.Cost)
	}
	return answer.Verdict
}

var (
	memoraxSet = regexp.MustCompile(`(?m)^#\d+: \{(.*)\}`)
	// A set lists its members between commas, each a letter or a choice such as (B|C).
	memoraxMember = regexp.MustCompile(`[^,]+`)
)

func memoraxFewest(r run) string {
	var sizes []int
	for _, set := range memoraxSet.FindAllSubmatch(r.output, -1) {
		sizes = append(sizes, len(memoraxMember.FindAll(set[1], -1)))
	}
	switch {
	case sizes != nil:
		return strconv.Itoa(slices.Min(sizes))
	case bytes.Contains(r.output, []byte("Found 0 synchronization sets")):
		return unfixable
	}
	return memoraxFailure(r)
}
