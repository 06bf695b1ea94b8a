// Package rt is the runtime around kernels. Given a kernel and its operands, it partitions the work, runs it on a pool
// of goroutines, and provides the memory. It also checks arguments and moves cells for host programs. The JIT imports
// it and generated packages bundle it, so it imports only the standard library and packages that are bundled too.
package rt

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

// A kernel's one argument is the address of a block of 64-bit words. These are the indices of the header, which
// [Runner.Run] fills in. The caller puts the operands after it.
const (
	FuelWord         = iota // the cycles that the kernel may spend before it yields
	ResumeWord              // not zero if the kernel yielded, and must be called again
	FromWord                // the first row or cell to work on
	ToWord                  // the end of that range
	StreamStrideWord        // if not zero, the range is that of the first stream, and this is the distance between streams
	BlockRowsWord           // how many rows of each stream to take at a time
	PrefetchWord            // not zero if the rows come from main memory, and should be prefetched
	ScratchWord             // the address of the scratch memory
	PartialWord             // where to store partial aggregates; zero to finish them instead
	CombineWord             // if not zero, combine this many sets of partial aggregates from that address, and finish
	FirstOperand
)

// A kernel that has [LaunchConfig.Columns] has no aggregates, and takes a range of columns in their words.
const (
	FromColumnWord = PartialWord
	ToColumnWord   = CombineWord
)

// Streams is how many distant parts of a large input a kernel may read side by side. One core gets more bandwidth from
// beyond its own caches with several sequential streams than with one.
const Streams = 4

// Kernel is compiled code with what it takes to run it.
type Kernel struct {
	// Code is called with the address of the block.
	Code func(block *uint64)
	// BlockBytes is the size of the block with the kernel's private memory.
	BlockBytes int
	LaunchConfig
}

// LaunchConfig says how a kernel's work and memory follow from its operands.
type LaunchConfig struct {
	Sizes  []int   // the words that the formulas read
	Extent Formula // the rows, or the cells, that the work divides along
	Step   int     // a part of the work starts at a multiple of this
	Serial bool    // each row needs the one before, so the work is never divided
	// OneBlock says that each block of rows repeats costly work, so a thread takes all its rows as one block.
	OneBlock bool
	// Width, unless it is nil, is zero when no row adds a cell to any result, however many rows there are.
	Width Formula
	// ReducedWidth, unless it is nil, is zero when each row is aggregated from no cells.
	ReducedWidth Formula
	Cycles       Formula // the rough cost of one row or cell

	RowBytes     Formula // the memory that one row touches; nil unless rows are taken in blocks
	StreamBytes  Formula // what the first loop reads of one row or cell; nil unless it can use [Streams]
	SharedBytes  Formula // the memory that every block reads again
	RowScratch   Formula // scratch bytes for each row of a block
	Scratch      Formula // scratch bytes besides
	PartialBytes Formula // the size of one set of partial aggregates; nil if none spans the extent

	// Columns, unless it is nil, is the width of all results, along which the work may be divided too.
	Columns    Formula
	ColumnStep int // a range of columns starts at a multiple of this
	// Batch lists the axes along which the kernel is repeated. All the above is for one item, a point on those axes.
	Batch []BatchAxis
}

// Formula is a sum of terms.
type Formula []Term

// Term is a constant times some words of the block.
type Term struct {
	Scale float64
	Words []int
}

// of evaluates in floating point, which cannot wrap, and is exact for any size that fits in memory.
func (f Formula) of(block []uint64) float64 {
	sum := 0.0
	for i := range f {
		product := f[i].Scale
		for _, word := range f[i].Words {
			product *= float64(int64(block[word]))
		}
		sum += float64(product) // the conversion forbids a fused multiply-add, so all machines divide work alike
	}
	return sum
}

// Constant returns the formula's value, if it is one term that reads no word.
func (f Formula) Constant() (value float64, ok bool) {
	if len(f) != 1 || f[0].Words != nil {
		return 0, false
	}
	return f[0].Scale, true
}

// DirectLimit returns the largest extent for which a caller may bypass [Runner.Run], or -1 if it never may. It then
// calls the code once, with a header of zeros but for the extent in ToWord and [UnlimitedFuel] in FuelWord. That block
// needs no alignment, and room only for the private memory that the code uses without yielding.
func (s *LaunchConfig) DirectLimit() int {
	cycles, known := s.Cycles.Constant()
	if s.RowBytes != nil || s.Scratch != nil || s.Batch != nil || !known {
		return -1
	}
	return int(sliceCycles / cycles)
}

// ExtentOf returns the extent of the work on the operands in block.
func (s *LaunchConfig) ExtentOf(block []uint64) int { return scalar.Truncate(s.Extent.of(block)) }

// UnlimitedFuel is more than any call spends.
const UnlimitedFuel = 1 << 62

// Word returns a scalar as an operand.
func Word[T scalar.Float](x T) (word uint64) {
	*(*T)(unsafe.Pointer(&word)) = x
	return word
}

// Scalar returns the scalar that a kernel left in a word. It reads no more than the kernel wrote, since a wider load
// would have to wait for that store to leave the processor.
func Scalar[T scalar.Float](word *uint64) T { return *(*T)(unsafe.Pointer(word)) }

// Address returns the address of a slice as an operand. The caller keeps the slice alive while kernels use it.
func Address[T any](s []T) uint64 {
	p := unsafe.Pointer(unsafe.SliceData(s))
	if len(s) < 0 { //nolint:staticcheck,gocritic // never runs, and costs nothing
		escaped = p // keeps the slice off the stack, which may move
	}
	return uint64(uintptr(p))
}

var escaped unsafe.Pointer //nolint:unused // only the compiler's escape analysis looks at it
