package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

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

// tuneCollector trades memory for time while that is cheap: a run that allocates less than 16 MiB
// never collects. Near the limit the collector works harder, so that garbage alone does not end a search.
func tuneCollector(limit bytesize.Size) {
	paceCollector(struct{}{})
	if limit > 0 {
		debug.SetMemoryLimit(int64(limit - limit/8))
	}
}

// ampleGarbage is where more room for garbage costs as much in page faults as it saves in collections.
const ampleGarbage = 128 << 20

// paceCollector allows garbage of one to four times the live heap, and runs again after each collection.
func paceCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(400, max(100, 100*ampleGarbage/(live[0].Value.Uint64()+1)))))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}
