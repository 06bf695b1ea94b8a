package plantest

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
)

// Fence moves all that a kernel may touch against guard pages while it runs: its operands, constants and intermediates
// among them, its block, its scratch space, and its partial aggregates. Each has exactly the size that the kernel declares.
type Fence struct {
	Side guard.Side
	// LaterChunks counts the parts of divided work, but for the first of each launch.
	LaterChunks atomic.Int64
	// UsedStreams says that some launch read its input in several streams.
	UsedStreams atomic.Bool
}

// Context returns the context for the calls that are to be fenced.
func (f *Fence) Context() context.Context {
	return execute.WithInterceptor(context.Background(), f.launch)
}

func (f *Fence) launch(l *execute.Launch) error {
	k := l.Kernel
	l.Code = func(block *uint64) { f.enter(&k, unsafe.Slice(block, len(l.Block))) }
	moved := make([][]byte, len(l.Cells))
	for i, cells := range l.Cells {
		role := l.Group.Operands[i].Role
		if role != fused.MatrixIn && role != fused.MatrixOut || partlyOverlaps(cells, l.Cells) {
			continue
		}
		if first := slices.IndexFunc(l.Cells, func(other []byte) bool { return rt.Same(cells, other) }); moved[first] != nil {
			moved[i] = moved[first]
		} else {
			var release func()
			moved[i], release = guard.Borrow(len(cells), f.Side)
			defer release()
			copy(moved[i], cells)
		}
		l.Block[rt.FirstOperand+i] = rt.Address(moved[i])
	}
	if err := l.Run(); err != nil {
		return err
	}
	return copyBack(l, moved)
}

// partlyOverlaps reports whether cells overlap an operand that they are not the same as. Moving them would hide that.
func partlyOverlaps(cells []byte, operands [][]byte) bool {
	return slices.ContainsFunc(operands, func(other []byte) bool { return rt.Overlap(cells, other) && !rt.Same(cells, other) })
}

// copyBack copies the results to where they belong, after which any operand that differs was written by mistake.
func copyBack(l *execute.Launch, moved [][]byte) error {
	for i, o := range l.Group.Operands {
		if o.Role == fused.MatrixOut {
			copy(l.Cells[i], moved[i])
		}
	}
	for i := range moved {
		if moved[i] != nil && !bytes.Equal(l.Cells[i], moved[i]) {
			return fmt.Errorf("kernel %s wrote to its input %d", l.Group.Name(), i)
		}
	}
	return nil
}

// enter runs one chunk of a kernel, or the join of all, to its end.
func (f *Fence) enter(k *rt.Kernel, words []uint64) {
	if words[rt.FromWord] > 0 || k.Columns != nil && words[rt.FromColumnWord] > 0 {
		f.LaterChunks.Add(1)
	}
	blockRows := int(words[rt.BlockRowsWord])
	if words[rt.StreamStrideWord] != 0 {
		f.UsedStreams.Store(true)
		blockRows *= rt.Streams
	}
	memory, release := f.borrowLines(k.BlockBytes)
	defer release()
	block := rt.Cells[uint64](memory)
	copy(block, words)

	scratch, release := f.borrowLines(bytesOf(k.Scratch, words) + bytesOf(k.RowScratch, words)*blockRows)
	defer release()
	block[rt.ScratchWord] = rt.Address(scratch)

	if words[rt.PartialWord] != 0 && k.PartialBytes != nil {
		size := bytesOf(k.PartialBytes, words) * max(1, int(words[rt.CombineWord]))
		own := unsafe.Slice(*(**byte)(unsafe.Pointer(&words[rt.PartialWord])), size)
		partials, release := f.borrowLines(size)
		defer release()
		if block[rt.PartialWord] = rt.Address(partials); words[rt.CombineWord] != 0 {
			copy(partials, own)
		}
		defer copy(own, partials)
	}
	for k.Code(&block[0]); block[rt.ResumeWord] != 0; k.Code(&block[0]) {
		block[rt.FuelWord] = words[rt.FuelWord]
	}
	copy(words[rt.FirstOperand:], block[rt.FirstOperand:])
}

// borrowLines returns aligned memory. It is filled with NaN, so that a read of uninitialised memory shows in a result.
func (f *Fence) borrowLines(size int) ([]byte, func()) {
	memory, release := guard.Borrow((size+vir.BlockAlign-1)/vir.BlockAlign*vir.BlockAlign, f.Side)
	words := rt.Cells[uint64](memory)
	for i := range words {
		words[i] = ^uint64(0)
	}
	return memory, release
}

func bytesOf(f rt.Formula, block []uint64) int { return (&rt.LaunchConfig{Extent: f}).ExtentOf(block) }
