package main

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"

	"github.com/dualtso/dualtso/internal/bytesize"
)

// defaultMaxMemory is half of the machine or of the container, whichever is smaller. The other half
// is for other programs, and for a table that doubles between two checks of the limit.
func defaultMaxMemory() bytesize.Size {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return bytesize.Size(total / 2)
}

// tuneCollector trades memory for time: a run that allocates less than 16 MiB never collects. Near
// the limit the collector works harder, so that garbage alone does not end a search.
func tuneCollector(limit bytesize.Size) {
	debug.SetGCPercent(400)
	if limit > 0 {
		debug.SetMemoryLimit(int64(limit - limit/8))
	}
}
