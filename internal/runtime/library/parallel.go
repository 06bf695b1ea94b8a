package library

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// chunkCells is the work, in cells visited, that a goroutine takes at a time. It lasts about 100 microseconds.
const chunkCells = 1 << 18

// parallelFor runs body on ranges that make up [0, count), on at most as many goroutines as the call may use. Each item
// visits about so many cells. Items must be independent, so that no bit depends on the threads, and must not use c.
//
// It polls between ranges, and leaves no goroutine running, even if it fails.
func parallelFor(c *Call, count, cellsEach int, body func(from, to int)) {
	size := max(1, chunkCells/max(1, cellsEach))
	threads := min(c.work.Threads, count/size/2)
	if c.work.Threads < 1 && count > size {
		threads = min(runtime.GOMAXPROCS(0), count/size/2)
	}
	if threads <= 1 {
		for from := 0; from < count; from += size {
			c.advance(min(size, count-from) * cellsEach)
			body(from, min(from+size, count))
		}
		return
	}
	var (
		taken   atomic.Int64
		running sync.WaitGroup
	)
	panics := make(chan any, threads)
	takeRanges := func() {
		defer running.Done()
		defer func() {
			if cause := recover(); cause != nil {
				panics <- cause
			}
		}()
		for ctx := c.work.Context; ctx == nil || ctx.Err() == nil; {
			from := int(taken.Add(int64(size))) - size
			if from >= count {
				return
			}
			body(from, min(from+size, count))
		}
	}
	running.Add(threads)
	for range threads - 1 {
		go takeRanges()
	}
	takeRanges()
	if running.Wait(); len(panics) > 0 {
		panic(<-panics)
	}
	c.poll()
}
