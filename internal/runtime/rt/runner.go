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
	// Guard, unless it is nil, wraps the work of each worker goroutine, and returns its panic as an error.
	Guard func(work func()) error
	// Allocate returns a buffer of the given size to replace old, or an error if that exceeds the memory limit.
	Allocate func(bytes float64, old []byte) ([]byte, error)

	kernel   *Kernel
	operands []uint64
	partition
	partials []byte
	workers  []*worker
	running  sync.WaitGroup

	launchBytes float64 // the most memory that one launch of the current call has needed
}

// worker is the state of one goroutine of the pool. The first worker is the calling goroutine.
type worker struct {
	runner *Runner
	memory []byte
	block  []uint64
	start  func() // made once, so that a go statement allocates nothing
	state  atomic.Int32
	err    error
	// Each worker owns the same range of chunks from call to call, so their data tends to be in its processor's cache.
	next  atomic.Int64 // the first chunk of the range that no worker has taken
	end   int
	index int
}

// Run runs a kernel on the operands in block, and leaves its scalar results there.
func (r *Runner) Run(k *Kernel, block []uint64) error {
	if !r.isReadyFor(k, block) {
		r.kernel = nil // until all is ready
		r.partition, r.operands = k.partition(block, r.Threads, r.isAwake()), append(r.operands[:0], block...)
		if k.ReducedWidth != nil && r.extent != 0 && k.ReducedWidth.of(block) == 0 && k.Extent.of(block) > maxEmptyRows {
			return Invalid("cannot aggregate each of %.0f rows that have no cells: the limit is %d", k.Extent.of(block), maxEmptyRows)
		}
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
		err = first.runChunk(0)
	} else if err = r.runParallel(); err == nil {
		err = r.combine()
	}
	if k.Batch == nil {
		copy(block, first.block)
	}
	return err
}

// combine finishes the aggregates of items that were split.
func (r *Runner) combine() (err error) {
	for item := 0; item < r.items && r.parts > 1 && r.kernel.PartialBytes != nil && err == nil; item++ {
		err = r.workers[0].call(item, workRange{}, r.partial(item*r.parts), r.parts)
	}
	return err
}

// partial returns the address of a chunk's partial aggregates, or 0 if it finishes them.
func (r *Runner) partial(chunk int) uint64 {
	if r.parts == 1 {
		return 0
	}
	return Address(aligned(r.partials)) + uint64(chunk)*uint64(r.partialBytes)
}

// isReadyFor reports whether the last run was a small one of the same kernel and sizes, whose partition can be reused.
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
		w.start = func() { w.serve(work) }
		r.workers = append(r.workers, w)
	}
	workerBytes, partialBytes := float64(k.BlockBytes+lineBytes)+r.scratchBytes, r.partialBytes*float64(r.chunks)
	if bytes := workerBytes*float64(r.threads) + partialBytes; bytes > r.launchBytes {
		r.launchBytes = bytes
	}
	for _, w := range r.workers[:r.threads] {
		if err := r.reserve(&w.memory, workerBytes); err != nil {
			return err
		}
		w.block = unsafe.Slice((*uint64)(unsafe.Pointer(&aligned(w.memory)[0])), len(r.operands))
	}
	if r.parts <= 1 {
		return nil
	}
	return r.reserve(&r.partials, partialBytes)
}

func (r *Runner) reserve(memory *[]byte, bytes float64) (err error) {
	if bytes += lineBytes; bytes > float64(len(*memory)) {
		*memory, err = r.Allocate(bytes, *memory)
	}
	return err
}

func aligned(memory []byte) []byte { return memory[-Address(memory)%lineBytes:] }

// takeChunks runs the worker's own chunks, and then steals those that the others have not started.
func (w *worker) takeChunks() error {
	r := w.runner
	for i := 0; i < r.threads; i++ {
		owner := r.workers[(w.index+i)%r.threads]
		for chunk := int(owner.next.Add(1) - 1); chunk < owner.end; chunk = int(owner.next.Add(1) - 1) {
			if err := w.runChunk(chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) runChunk(chunk int) (err error) {
	r := w.runner
	first := chunk / r.parts * r.perChunk
	for item := first; item < min(first+r.perChunk, r.items) && err == nil; item++ {
		err = w.call(item, r.part(chunk%r.parts), r.partial(chunk), 0)
	}
	return err
}

// call runs the kernel over one range of an item, resuming it until it is done.
func (w *worker) call(item int, p workRange, partial uint64, combine int) error {
	r, block := w.runner, w.block
	copy(block, r.operands)
	r.kernel.seek(block, item)
	block[ResumeWord], block[FromWord], block[ToWord], block[StreamStrideWord] = 0, uint64(p.from), uint64(p.to), uint64(p.streamStride)
	block[BlockRowsWord], block[PrefetchWord] = uint64(r.blockRows), scalar.Choose[uint64](r.prefetch, 1, 0)
	block[PartialWord], block[CombineWord] = partial, uint64(combine)
	if r.kernel.Columns != nil {
		block[FromColumnWord], block[ToColumnWord] = uint64(p.fromColumn), uint64(p.toColumn)
	}
	block[ScratchWord] = (Address(block) + uint64(r.kernel.BlockBytes) + lineBytes - 1) &^ (lineBytes - 1)
	for {
		if err := w.runTimeSlice(); err != nil || block[ResumeWord] == 0 {
			return err
		}
	}
}

// runTimeSlice runs the kernel until it ends or yields. The stack check on entry lets Go preempt the goroutine.
//
//go:noinline
func (w *worker) runTimeSlice() error {
	if ctx := w.runner.Context; ctx != nil {
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	w.block[FuelWord] = sliceCycles
	w.runner.kernel.Code(&w.block[0])
	return nil
}
