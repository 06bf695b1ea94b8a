package rt

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

// lineBytes is the alignment of blocks and scratch memory: one cache line, and the widest vector.
const lineBytes = 64

// Runner runs kernels for one call at a time, and keeps their memory for the next.
type Runner struct {
	Context context.Context // nil if the call cannot be cancelled
	Threads int             // GOMAXPROCS if less than 1
	// Guard, unless it is nil, runs the work of each other goroutine, and returns its panic as an error.
	Guard func(work func()) error
	// Allocate returns so many bytes, of which it takes back old, or says why it cannot.
	Allocate func(bytes float64, old []byte) ([]byte, error)

	kernel   *Kernel
	operands []uint64
	division
	partials []byte
	workers  []*worker
	running  sync.WaitGroup
}

// worker is one goroutine's share of a run.
type worker struct {
	runner *Runner
	memory []byte
	block  []uint64
	start  func() // made once, so that a go statement allocates nothing
	state  atomic.Int32
	err    error
	// Its share of the chunks is the same from call to call, and so finds its memory in this processor's cache.
	next  atomic.Int64 // the first of them that no worker has taken
	end   int
	index int
}

// Run runs a kernel on the operands in block, and leaves its scalar results there.
func (r *Runner) Run(k *Kernel, block []uint64) error {
	if !r.isReadyFor(k, block) {
		r.kernel = nil // until all is ready
		r.division, r.operands = k.divide(block, r.Threads), append(r.operands[:0], block...)
		if err := r.prepare(k); err != nil {
			return err
		}
		r.kernel = k
	}
	copy(r.operands, block)
	if r.chunks == 0 {
		return nil
	}
	first := r.workers[0]
	var err error
	if r.chunks == 1 {
		err = first.call(r.chunk(0), 0, 0)
	} else if err = r.spread(); err == nil && k.PartialBytes != nil {
		err = first.call(part{}, Address(aligned(r.partials)), r.chunks)
	}
	copy(block, first.block)
	return err
}

// isReadyFor reports whether the last run was a small one of the same kernel and sizes, and so divides alike.
func (r *Runner) isReadyFor(k *Kernel, block []uint64) bool {
	if r.kernel != k || !r.small {
		return false
	}
	for _, word := range k.Sizes {
		if block[word] != r.operands[word] {
			return false
		}
	}
	return true
}

// prepare gives each worker its memory.
func (r *Runner) prepare(k *Kernel) error {
	for len(r.workers) < r.threads {
		w := &worker{runner: r, index: len(r.workers)}
		work := func() { w.err = w.takeChunks() }
		w.start = func() { w.help(work) }
		r.workers = append(r.workers, w)
	}
	for _, w := range r.workers[:r.threads] {
		if err := r.reserve(&w.memory, float64(k.BlockBytes+lineBytes)+r.scratchBytes); err != nil {
			return err
		}
		w.block = unsafe.Slice((*uint64)(unsafe.Pointer(&aligned(w.memory)[0])), len(r.operands))
	}
	if r.chunks <= 1 {
		return nil
	}
	return r.reserve(&r.partials, r.partialBytes*float64(r.chunks))
}

func (r *Runner) reserve(memory *[]byte, bytes float64) (err error) {
	if bytes += lineBytes; bytes > float64(len(*memory)) {
		*memory, err = r.Allocate(bytes, *memory)
	}
	return err
}

func aligned(memory []byte) []byte { return memory[-Address(memory)%lineBytes:] }

// takeChunks runs the worker's own share, and then what is left of the others'.
func (w *worker) takeChunks() error {
	r := w.runner
	for i := 0; i < r.threads; i++ {
		owner := r.workers[(w.index+i)%r.threads]
		for chunk := int(owner.next.Add(1) - 1); chunk < owner.end; chunk = int(owner.next.Add(1) - 1) {
			partial := Address(aligned(r.partials)) + uint64(chunk)*uint64(r.partialBytes)
			if err := w.call(r.chunk(chunk), partial, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// call runs the kernel over one part, to its end.
func (w *worker) call(p part, partial uint64, join int) error {
	r, block := w.runner, w.block
	copy(block, r.operands)
	block[ResumeWord], block[FromWord], block[ToWord], block[StreamStrideWord] = 0, uint64(p.from), uint64(p.to), uint64(p.apart)
	block[BlockRowsWord], block[PrefetchWord] = uint64(r.blockRows), scalar.Choose[uint64](r.far, 1, 0)
	block[PartialWord], block[CombineWord] = partial, uint64(join)
	block[ScratchWord] = (Address(block) + uint64(r.kernel.BlockBytes) + lineBytes - 1) &^ (lineBytes - 1)
	for {
		if err := w.slice(); err != nil || block[ResumeWord] == 0 {
			return err
		}
	}
}

// slice runs the kernel until it ends or yields. The stack check on entry is where the scheduler gets its turn.
//
//go:noinline
func (w *worker) slice() error {
	if ctx := w.runner.Context; ctx != nil {
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	w.block[FuelWord] = sliceCycles
	w.runner.kernel.Code(&w.block[0])
	return nil
}
