package rt

import (
	"runtime"
	"time"
)

// linger is how long a goroutine spins before it gives up waiting. Waking a sleeping processor takes about as long,
// so calls that follow each other closely find their helpers still at hand, and no goroutine outlives the last by more.
const linger = 100 * time.Microsecond

// The states of a worker other than the first.
const (
	absent  = iota // it has no goroutine
	waiting        // its goroutine looks for work, or is about to
	invited        // there is work for it, which the caller may still take back
	busy           // only now may it touch the runner
)

// spread runs every chunk, on this goroutine and others.
func (r *Runner) spread() (err error) {
	for i, w := range r.workers[:r.threads] {
		w.next.Store(int64(i * r.chunks / r.threads))
		w.end = (i + 1) * r.chunks / r.threads
	}
	others := r.workers[1:r.threads]
	r.running.Add(len(others))
	for _, w := range others {
		if w.err = nil; w.state.Swap(invited) == absent {
			go w.start()
		}
	}
	defer func() { // even in a panic, since the others still use the operands
		for _, w := range others {
			if w.state.CompareAndSwap(invited, waiting) {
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

// help is the life of a worker's goroutine.
func (w *worker) help(work func()) {
	for r := w.runner; ; {
		if w.spinWhile(waiting); w.state.CompareAndSwap(waiting, absent) {
			return
		}
		if !w.state.CompareAndSwap(invited, busy) {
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
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for i := 0; i < looksPerYield; i++ {
			if w.state.Load() != state {
				return
			}
		}
	}
}
