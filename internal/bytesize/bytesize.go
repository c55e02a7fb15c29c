// Package bytesize reads and writes amounts of memory.
package bytesize

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Size is a number of bytes. Its pointer is a command-line flag.
type Size uint64

const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// String rounds s to one decimal of the largest unit that fits.
func (s Size) String() string {
	amount, units := float64(s), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for amount >= 1024 && len(units) > 1 {
		amount, units = amount/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + units[0]
}

// Set parses a number and a unit, such as "512MiB", "1.5 GB" or "4g". The result fits in an int64.
func (s *Size) Set(text string) error {
	text = strings.ToLower(text)
	number := strings.TrimRight(text, "kmgtib")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	bytes := math.Ceil(amount * float64(unit(text[len(number):])))
	// The test is phrased positively so that NaN fails it.
	if err != nil || !(amount == 0 || 0 < bytes && bytes < math.MaxInt64) {
		return errors.New("expected a size such as 512MiB or 4GiB")
	}
	*s = Size(bytes)
	return nil
}

// Type names the flag's value in help.
func (*Size) Type() string { return "size" }

// unit returns 0 for an unknown name.
func unit(name string) Size {
	return map[string]Size{
		"": 1, "b": 1,
		"k": KiB, "kib": KiB, "kb": 1e3,
		"m": MiB, "mib": MiB, "mb": 1e6,
		"g": GiB, "gib": GiB, "gb": 1e9,
		"t": TiB, "tib": TiB, "tb": 1e12,
	}[name]
}
