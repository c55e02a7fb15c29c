package randprog

import "flag"

// Every test binary that uses this package takes these flags, for longer campaigns.
var (
	scale     = flag.Float64("scale", 1, "multiplies the number of random programs")
	firstSeed = flag.Uint64("seed", 0, "seed of the first random program")
)

// Seeds returns the seeds for a test that usually tries count programs.
func Seeds(count int) []uint64 {
	seeds := make([]uint64, int(float64(count)**scale))
	for i := range seeds {
		seeds[i] = *firstSeed + uint64(i)
	}
	return seeds
}
