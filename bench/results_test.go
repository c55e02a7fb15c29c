package main

import (
	"strings"
	"testing"
	"time"

	"github.com/dualtso/dualtso/internal/bytesize"
)

func TestResults(t *testing.T) {
	ours := func(answer string) measurement {
		return measurement{answer, "", 10 * time.Millisecond, 4 * bytesize.MiB}
	}
	peer := func(answer string, elapsed time.Duration) measurement {
		return measurement{answer, "rff", elapsed, 400 * bytesize.MiB}
	}
	safe := []string{"safe"}
	all := []result{
		{testCase{"quick", safe}, ours("safe"), peer("safe", 20*time.Millisecond)},
		{testCase{"slow", safe}, ours("safe"), peer("unsafe", time.Second)},
		{testCase{"bound", nil}, ours("unsafe"), peer(timedOut, 16*time.Second)},
		{testCase{"crash", safe}, ours("safe"), peer(failed, 2*time.Second)},
		{testCase{"either", []string{"safe", unknown}}, ours(unknown), measurement{}},
		{testCase{"wrong", []string{"unsafe"}}, ours("safe"), peer("unsafe", 2*time.Second)},
		{testCase{"gaveup", safe}, ours(unknown), peer("safe", 2*time.Second)},
	}
	var out strings.Builder
	table := newResults(&out, []testCase{{file: "either"}}, true)
	for _, r := range all {
		table.add(r)
	}
	if err := table.finish(); err == nil || !strings.HasSuffix(err.Error(), "for wrong, gaveup") {
		t.Errorf("error = %v, want the two failures", err)
	}
	want := `file    dualtso      time     memory  peer         time     memory  mode   faster smaller
quick   safe      10.0 ms      4 MiB  safe      20.0 ms    400 MiB  rff      2.0x    100x
slow    safe      10.0 ms      4 MiB  unsafe      1.0 s    400 MiB  rff      100x    100x  DISAGREE, peer contradicts the table
bound   unsafe    10.0 ms      4 MiB  timeout    16.0 s    400 MiB  rff    >1600x   >100x
crash   safe      10.0 ms      4 MiB  error       2.0 s    400 MiB  rff         -       -
either  unknown   10.0 ms      4 MiB  -               -          -              -       -
wrong   safe      10.0 ms      4 MiB  unsafe      2.0 s    400 MiB  rff         -       -  FAILED, expected unsafe, DISAGREE
gaveup  unknown   10.0 ms      4 MiB  safe        2.0 s    400 MiB  rff         -       -  FAILED, expected safe

files: 7, failed: 2, without an expected verdict: 1
disagreements with the peer: 2
answered only by the peer: 1
answered by dualtso where the peer needs 1s or more: 2
  faster:  minimum 100x (slow), geometric mean >400x
  smaller: minimum 100x (slow), geometric mean >100x
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}

func TestBetter(t *testing.T) {
	bestFirst := []measurement{
		{answer: "safe", elapsed: 4}, {answer: "unsafe", elapsed: 5},
		{answer: outOfMemory, elapsed: 2}, {answer: timedOut, elapsed: 3},
		{answer: failed, elapsed: 1},
	}
	for i, a := range bestFirst {
		for j, b := range bestFirst {
			if a.better(b) != (i < j) {
				t.Errorf("%v better than %v = %v", a, b, a.better(b))
			}
		}
	}
}
