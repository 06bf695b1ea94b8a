package library

import (
	"context"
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
	splitWork(c, count, cellsEach).run(c, rangeFunc(body))
}

// A task is the body of a parallel loop. Unlike a closure, it can be kept from call to call, and so not be allocated.
type task interface{ run(thread, from, to int) }

type rangeFunc func(from, to int)

func (f rangeFunc) run(_, from, to int) { f(from, to) }

// split is the division of a loop's items into ranges of some size.
type split struct{ count, cellsEach, size, threads int }

func splitWork(c *Call, count, cellsEach int) split {
	size := max(1, chunkCells/max(1, cellsEach))
	threads := c.work.Threads
	if threads < 1 && count > size {
		threads = runtime.GOMAXPROCS(0)
	}
	return split{count, cellsEach, size, max(1, min(threads, count/size/2))}
}

// run is [parallelFor] for a task.
func (s split) run(c *Call, body task) {
	if s.threads == 1 {
		for from := 0; from < s.count; from += s.size {
			c.advance(min(s.size, s.count-from) * s.cellsEach)
			body.run(0, from, min(from+s.size, s.count))
		}
		return
	}
	l := idleLoops.Get().(*parallelLoop)
	l.ranges, l.body, l.ctx = s, body, c.work.Context
	l.taken.Store(0)
	l.started.Store(0)
	l.running.Add(s.threads)
	for range s.threads - 1 {
		go l.start()
	}
	l.start()
	l.running.Wait()
	cause := l.cause
	l.body, l.ctx, l.cause = nil, nil, nil
	if idleLoops.Put(l); cause != nil {
		panic(cause)
	}
	c.poll()
}

// parallelLoop is what the goroutines of a loop share.
type parallelLoop struct {
	ranges         split
	body           task
	ctx            context.Context // may be nil
	start          func()          // made once, so that a go statement allocates nothing
	taken, started atomic.Int64    // items, and goroutines
	running        sync.WaitGroup
	failing        sync.Mutex
	cause          any // of a panic
}

var idleLoops = sync.Pool{New: func() any {
	l := new(parallelLoop)
	l.start = l.takeRanges
	return l
}}

func (l *parallelLoop) takeRanges() {
	defer l.running.Done()
	defer func() {
		if cause := recover(); cause != nil {
			l.failing.Lock()
			defer l.failing.Unlock()
			l.cause = cause
		}
	}()
	for thread := int(l.started.Add(1)) - 1; l.ctx == nil || l.ctx.Err() == nil; {
		from := int(l.taken.Add(int64(l.ranges.size))) - l.ranges.size
		if from >= l.ranges.count {
			return
		}
		l.body.run(thread, from, min(from+l.ranges.size, l.ranges.count))
	}
}
