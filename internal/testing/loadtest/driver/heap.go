package driver

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
)

// LiveHeap returns the bytes that are reachable, other than through a sync.Pool.
func LiveHeap() int {
	runtime.GC()
	runtime.GC()
	return markedHeap()
}

// markedHeap returns the bytes that the last collection found to be live.
func markedHeap() int {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64())
}

// Allocated returns the bytes that the process has ever allocated.
func Allocated() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.TotalAlloc)
}

// LongInput makes one long call among short ones, which must soon have freed its memory. A call follows every
// collection, as in a busy service, so a sync.Pool does not drop that memory by itself.
func LongInput(call Caller) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a sync.Pool keeps an item for each processor
	short := NewInput(1, 8)
	want, err := call(context.Background(), short)
	if err != nil {
		return err
	}
	want = slices.Clone(want)
	heapAfter := func(calls int) int {
		for i := 0; i < calls && err == nil; i++ {
			var got []float32
			if got, err = call(context.Background(), short); err == nil && !slices.Equal(got, want) {
				err = fmt.Errorf("a wrong result from short call %d", i+1)
			}
		}
		runtime.GC()
		return markedHeap()
	}
	LiveHeap()
	before, start := heapAfter(1), Allocated()
	if _, err := call(context.Background(), NewInput(100, 100)); err != nil {
		return err
	}
	needed := Allocated() - start
	if kept := heapAfter(20) - before; err == nil && kept > needed/20 {
		err = fmt.Errorf("%d bytes are still held of the %d that a long input took", kept, needed)
	}
	runtime.KeepAlive(call) // and its frame
	return err
}
