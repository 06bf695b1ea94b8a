package rt

import (
	"runtime"
	"time"
)

// spinTime is how long a goroutine spins before it stops waiting. Waking a sleeping processor can take a good part of
// that. So launches in quick succession find their workers still running, and an idle pool soon has no goroutines.
const spinTime = 500 * time.Microsecond

// The states of a worker other than the first.
const (
	stopped  = iota // it has no goroutine
	waiting         // its goroutine is spinning for work, or is about to
	assigned        // there is work for it, which the caller may still withdraw
	busy            // it is working; only in this state may it touch the runner
)

// runParallel runs every chunk, on this goroutine and the pool's.
func (r *Runner) runParallel() (err error) {
	for i, w := range r.workers[:r.threads] {
		w.next.Store(int64(i * r.chunks / r.threads))
		w.end = (i + 1) * r.chunks / r.threads
	}
	others := r.workers[1:r.threads]
	r.running.Add(len(others))
	for _, w := range others {
		if w.err = nil; w.state.Swap(assigned) == stopped {
			go w.start()
		}
	}
	defer func() { // even in a panic, since the others still use the operands
		for _, w := range others {
			if w.state.CompareAndSwap(assigned, waiting) {
				r.running.Done()
			}
			w.spinWhile(busy)
		}
		r.running.Wait()
		for _, w := range others {
			if err == nil {
				err = w.err
			}
		}
	}()
	return r.workers[0].takeChunks()
}

// isAwake reports whether another goroutine would take work at once.
func (r *Runner) isAwake() bool { return len(r.workers) > 1 && r.workers[1].state.Load() == waiting }

// serve is the body of a worker's goroutine. It returns when no work has come for spinTime.
func (w *worker) serve(work func()) {
	for r := w.runner; ; {
		if w.spinWhile(waiting); w.state.CompareAndSwap(waiting, stopped) {
			return
		}
		if !w.state.CompareAndSwap(assigned, busy) {
			continue
		}
		if r.Guard == nil {
			work()
		} else if err := r.Guard(work); err != nil {
			w.err = err
		}
		w.state.Store(waiting)
		r.running.Done()
	}
}

// spinWhile waits a short while for the worker to leave a state, and lets other goroutines run meanwhile.
func (w *worker) spinWhile(state int32) {
	const looksPerYield = 4096
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for i := 0; i < looksPerYield; i++ {
			if w.state.Load() != state {
				return
			}
		}
	}
}
