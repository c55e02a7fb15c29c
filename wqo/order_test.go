package wqo_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dualtso/dualtso/wqo"
)

// embeds tries every order-preserving map from a to b, in which neighbours may share a letter.
func embeds[A, B any](a []A, b []B, fits func(A, B) bool) bool {
	if len(a) == 0 {
		return true
	}
	for j := range b {
		if fits(a[0], b[j]) && embeds(a[1:], b[j:], fits) {
			return true
		}
	}
	return false
}

// assigns tries every way to give each of the rows a column of its own.
func assigns(rows, columns int, taken uint64, fits func(row, column int) bool) bool {
	if rows == 0 {
		return true
	}
	for column := range columns {
		if taken>>column&1 == 0 && fits(rows-1, column) && assigns(rows-1, columns, taken|1<<column, fits) {
			return true
		}
	}
	return false
}

func TestSubword(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func() (w []int) {
		for range random.IntN(6) {
			w = append(w, random.IntN(8))
		}
		return w
	}
	includes := func(a, b int) bool { return b&^a == 0 }
	for range 5000 {
		a, b := word(), word()
		if got := wqo.Subword(a, b, includes); got != embeds(a, b, includes) {
			t.Fatalf("Subword(%v, %v) = %v", a, b, got)
		}
	}
}

func TestMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		rows, shift := make([]uint64, random.IntN(7)), 58*random.IntN(2)
		for i := range rows {
			rows[i] = random.Uint64N(64) & random.Uint64N(64) << shift
		}
		want := assigns(len(rows), 6, 0, func(row, column int) bool { return rows[row]>>(column+shift)&1 != 0 })
		if got := wqo.Match(rows); got != want {
			t.Fatalf("Match(%b) = %v", rows, got)
		}
	}
}

func TestMatchReassignsEveryRow(t *testing.T) {
	rows := make([]uint64, wqo.MaxCopies)
	for i := range rows {
		rows[i] = 3 << i
	}
	if rows[len(rows)-1] = 1; !wqo.Match(rows) {
		t.Error("the last row gets its bit if all others move up")
	}
	if rows[0] = 1; wqo.Match(rows) {
		t.Error("two rows need the same bit")
	}
}

func TestSetsAcrossWords(t *testing.T) {
	a, b := wqo.NewSet(130, 0, 63, 64, 129), wqo.NewSet(130, 64, 65, 129)
	if got := slices.Collect(a.And(b).Members()); !slices.Equal(got, []int32{64, 129}) {
		t.Errorf("And gives %v", got)
	}
	if got := slices.Collect(a.Minus(b).Members()); !slices.Equal(got, []int32{0, 63}) {
		t.Errorf("Minus gives %v", got)
	}
	if a.Includes(b) || !a.Includes(a.And(b)) || !a.Meets(b) || a.Minus(b).Meets(b) {
		t.Error("Includes or Meets is wrong")
	}
	for _, size := range []int{1, 63, 64, 65, 128} {
		if members := slices.Collect(wqo.FullSet(size).Members()); len(members) != size || int(members[size-1]) != size-1 {
			t.Errorf("FullSet(%d) holds %v", size, members)
		}
	}
}
