package program_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/dualtso/dualtso/compile"
	"github.com/dualtso/dualtso/internal/meter"
	"github.com/dualtso/dualtso/program"
)

func build(t *testing.T, text string) *program.Program {
	t.Helper()
	p, err := compile.Text("test.tso", text, compile.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func newMachine(p *program.Program, opts program.MachineOptions) *program.Machine {
	return program.NewMachine(p, meter.New(context.Background()), opts)
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		lo, hi program.Value
		round  int
		all    bool
		first  []program.Value
	}{
		{5, 5, 0, true, []program.Value{5}},
		{-1, 3, 0, true, []program.Value{0, 1, -1, 2, 3}},
		{-9, -7, 0, true, []program.Value{-7, -8, -9}},
		{1, 4096, 0, true, []program.Value{1, 2}},
		{0, 4096, 0, false, []program.Value{0, 1}},
		{0, 4096, 10, true, []program.Value{0, 1}},
		{math.MaxInt64 - 1, math.MaxInt64, 0, true, []program.Value{math.MaxInt64 - 1, math.MaxInt64}},
		{math.MinInt64, math.MinInt64 + 1, 0, true, []program.Value{math.MinInt64 + 1, math.MinInt64}},
		{math.MinInt64, math.MaxInt64, 3, false, []program.Value{0, 1, -1, 2, -2}},
	} {
		m := newMachine(&program.Program{}, program.MachineOptions{Round: c.round})
		choices, all := m.Choices(program.Domain{Lo: c.lo, Hi: c.hi})
		values := slices.Collect(choices)
		if all != c.all || !slices.Equal(values[:len(c.first)], c.first) {
			t.Errorf("%+v: got all %v, starting with %v", c, all, values[:len(c.first)])
		}
		slices.Sort(values)
		least, greatest := values[0], values[len(values)-1]
		gapless := len(slices.Compact(slices.Clone(values))) == len(values) && greatest-least == program.Value(len(values)-1)
		if !gapless || least < c.lo || greatest > c.hi || all != (least == c.lo && greatest == c.hi) {
			t.Errorf("%+v: got %d values from %d to %d", c, len(values), least, greatest)
		}
		if !all && m.Limit() != nil {
			t.Errorf("%+v: a later round would try more values, but the limit is %q", c, m.Limit())
		}
	}
}

func TestSymmetric(t *testing.T) {
	const (
		body   = " { var r: 0..2; r = x; here: x = 1; there: }\n"
		copies = "shared x: 0..2\nprocess W[3]" + body
	)
	for _, c := range []struct {
		text    string
		limit   int
		classes string
	}{
		{copies + "never count(W@here) > 1", 9, "[[0 1 2]]"},
		{copies + "never count(W@here) > 1", 2, "[[0 1] [2]]"},
		{copies + "never W[1]@here", 9, "[[0 2] [1]]"},
		{copies + "never W[0]@here && W[2]@here", 9, "[[0 2] [1]]"},
		{copies + "never W[0]@here && W[1]@there", 9, "[[0] [1] [2]]"},
		{copies + "never W[0]@here && W[1]@there\nnever W[0]@there && W[1]@here", 9, "[[0 1] [2]]"},
		{copies + "never W[0].r + W[1].r + W[2].r == 2", 9, "[[0 1 2]]"},
		{copies + "never W[0].r - W[1].r == 1", 9, "[[0] [1] [2]]"},
		{copies + "never W[0].r < W[1].r", 9, "[[0] [1] [2]]"},
		{copies + "never W[0].r == 1 || W[1].r == 2", 9, "[[0] [1] [2]]"},
		{copies + "never W[0].r == 1\nfinal W[1].r != 1", 9, "[[0] [1] [2]]"},
		{copies + "process V" + body + "never count(W@here) > 1", 9, "[[0 1 2] [3]]"},
		{copies + "process V" + body + "final x == 1", 9, "[[0 1 2 3]]"},
		{"shared x: 0..2\nprocess P[i in 0..2] { var me = i; x = me }\nfinal x < 3", 9, "[[0 1 2]]"},
		{"shared x: 0..2\nprocess P[i in 0..2] { x = i % 2 }\nfinal x < 3", 9, "[[0 2] [1]]"},
		{"shared x[2]: bool\nprocess P[i in 0..1] { x[i] = true }\nfinal x[0]", 9, "[[0] [1]]"},
		{"shared x: 0..2\nprocess P[i in 1..2] { var r: 0..i; r = x }\nfinal x == 0", 9, "[[0] [1]]"},
	} {
		if got := fmt.Sprint(build(t, c.text).Symmetric(c.limit)); got != c.classes {
			t.Errorf("got %s with limit %d, want %s for\n%s", got, c.limit, c.classes, c.text)
		}
	}
}
