package meter

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

// ErrMemory ends a search that has no room left.
var ErrMemory = errors.New("memory limit reached")

const (
	watchInterval    = 5 * time.Millisecond
	progressInterval = 200 * time.Millisecond
)

// Held returns the bytes that the process has in use, garbage included.
func Held() uint64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64()
}

// Watch cancels with ErrMemory when the process nears maxMemory bytes, and calls progress a few times
// a second. Either may be zero. Nothing is called once the returned function has returned.
func Watch(maxMemory uint64, cancel context.CancelCauseFunc, progress func()) (end func()) {
	if maxMemory == 0 && progress == nil {
		return func() {}
	}
	var mutex sync.Mutex
	var timer *time.Timer
	reported := time.Now()
	look := func() {
		mutex.Lock()
		defer mutex.Unlock()
		if timer == nil {
			return
		}
		// Past the first mark only garbage can be excused, and only if there is enough of it to go on.
		if maxMemory > 0 && Held() > maxMemory/10*9 {
			if runtime.GC(); Held() > maxMemory/10*8 {
				cancel(ErrMemory)
			}
		}
		if progress != nil && time.Since(reported) >= progressInterval {
			reported = time.Now()
			progress()
		}
		timer.Reset(watchInterval)
	}
	mutex.Lock()
	defer mutex.Unlock()
	timer = time.AfterFunc(watchInterval, look)
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		timer.Stop()
		timer = nil
	}
}
