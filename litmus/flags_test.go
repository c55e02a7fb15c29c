package litmus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dualtso/dualtso/litmus"
	"github.com/dualtso/dualtso/program"
)

type outcome struct {
	result          uint64
	carry, overflow bool
}

// expected computes an instruction on operands of the given width from its definition.
func expected(mnemonic string, a, b uint64, bits int) outcome {
	mask := uint64(1)<<bits - 1
	signed := func(v uint64) int64 { return int64(v<<(64-bits)) >> (64 - bits) }
	sa, sb := signed(a), signed(b)
	switch mnemonic {
	case "add":
		r := (a + b) & mask
		return outcome{r, b > mask-a, (sa < 0) == (sb < 0) && (signed(r) < 0) != (sa < 0)}
	case "sub":
		r := (a - b) & mask
		return outcome{r, a < b, (signed(r) < 0) != (sa < sb)}
	case "shl":
		r, out := a<<1&mask, sa < 0
		return outcome{r, out, out != (signed(r) < 0)}
	case "shr":
		return outcome{a >> 1, a&1 == 1, sa < 0}
	case "sar":
		return outcome{uint64(sa>>1) & mask, a&1 == 1, false}
	}
	return outcome{result: a ^ b}
}

func TestFlags(t *testing.T) {
	endings := []string{"e", "ne", "s", "o", "b", "ae", "be", "a", "l", "ge", "le", "g", "nle"}
	for i, register := range []string{"al", "ax", "eax", "rax"} {
		bits := 8 << i
		top := uint64(1) << (bits - 1)
		edges := []uint64{0, 1, top - 1, top, top + 1, 2*top - 1}
		for _, mnemonic := range []string{"add", "sub", "xor", "shl", "shr", "sar"} {
			for k := range len(edges) * len(edges) {
				a, b := edges[k/len(edges)], edges[k%len(edges)]
				if shifts := mnemonic != "sub" && mnemonic[0] == 's'; shifts && b != 1 {
					continue
				}
				var text strings.Builder
				fmt.Fprintf(&text, "X86_64 f { uint64_t 0:rax=%d; int t[%d] } P0; %s $%d,%%%s;", a, len(endings), mnemonic, b, register)
				for n, ending := range endings {
					fmt.Fprintf(&text, "set%s %d(t);", ending, 4*n)
				}
				result, _ := run(t, build(t, "f.litmus", text.String()+"locations [0:rax; t]"), litmus.Options{})

				o := expected(mnemonic, a, b, bits)
				zero, sign := o.result == 0, o.result >= top
				less := sign != o.overflow
				want := []program.Value{program.Value(o.result)}
				for _, holds := range []bool{zero, !zero, sign, o.overflow, o.carry, !o.carry, o.carry || zero, !o.carry && !zero,
					less, !less, less || zero, !less && !zero, !less && !zero} {
					want = append(want, map[bool]program.Value{true: 1}[holds])
				}
				if len(result.States) != 1 || !slices.Equal(result.States[0].Values, want) {
					t.Errorf("%s $%d on %s=%d: got %v, want %v", mnemonic, b, register, a, result.States, want)
				}
			}
		}
	}
}
