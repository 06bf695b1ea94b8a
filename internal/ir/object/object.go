// Package object holds assembled kernels, the last stage of the pipeline. A back end makes a [Kernel] of machine code,
// which the JIT loads or the code generator prints.
//
// A kernel is a Go ABI0 leaf, func(block *uint64), and has the same bytes in a generated .s file and in
// the JIT. Package marks documents its prologue, its epilogue and the registers that it keeps.
package object

import (
	"fmt"
	"sort"

	"github.com/opcc/opcc/marks"
)

// Align is the alignment of a loaded kernel's first instruction and of its pool.
const Align = 64

// Kernel is one assembled kernel. Its image, which is the code and then the pool, is position independent.
type Kernel struct {
	ISA        string      // "avx512", "avx2" or "neon"
	Frame      marks.Frame // holds the architecture too
	Code       []byte      // ends at EPILOGUE_END
	Pool       []byte      // constants, to which the code refers relative to its pc
	PoolOffset int         // from the start of the code, a multiple of Align; unused if there is no pool
	Lines      []Line      // by ascending offset
	Listing    []Instr     // nil unless the back end was asked for it

	BlockBytes int // the size of the block, with all private memory
	UsedBytes  int // how much of the block the code touches if it never yields
}

// Line says that the code from Offset to the next entry comes from one line of the plan.
// The first entry also covers any code before it.
type Line struct {
	Offset int
	Line   int // from 1; 0 if unknown
}

// Instr is one instruction of a listing.
type Instr struct {
	Offset int
	Label  string // the name by which branches go here, if any do
	Text   string // in the syntax of Go's assembler
	Line   int
}

// Arch returns the architecture that runs the kernel.
func (k *Kernel) Arch() marks.Arch { return k.Frame.Arch }

// Size returns the size of the image.
func (k *Kernel) Size() int {
	if len(k.Pool) == 0 {
		return len(k.Code)
	}
	return k.PoolOffset + len(k.Pool)
}

// CopyTo lays out the image in dst, which has at least Size bytes.
func (k *Kernel) CopyTo(dst []byte) {
	copy(dst, k.Code)
	if len(k.Pool) > 0 {
		copy(dst[k.PoolOffset:], k.Pool)
	}
}

// LineAt returns the plan's line for the instruction at offset, or 0 if it is unknown.
func (k *Kernel) LineAt(offset int) int {
	if len(k.Lines) == 0 {
		return 0
	}
	next := sort.Search(len(k.Lines), func(i int) bool { return k.Lines[i].Offset > offset })
	return k.Lines[max(next-1, 0)].Line
}

// FirstLine returns the lowest of the kernel's lines. It serves as the function's start line, since pprof's listings
// omit the lines before that.
func (k *Kernel) FirstLine() int {
	first := 0
	for _, l := range k.Lines {
		if first == 0 || 0 < l.Line && l.Line < first {
			first = l.Line
		}
	}
	return first
}

// Validate checks that the parts of the kernel agree.
func (k *Kernel) Validate() error {
	if err := k.Frame.Validate(); err != nil {
		return err
	}
	if end := k.Frame.Offsets[marks.EpilogueEnd]; end != len(k.Code) {
		return fmt.Errorf("the code has %d bytes, but %s is at %d", len(k.Code), marks.EpilogueEnd, end)
	}
	if len(k.Pool) > 0 && (k.PoolOffset < len(k.Code) || k.PoolOffset%Align != 0) {
		return fmt.Errorf("the pool is at %d, not at a multiple of %d past the code", k.PoolOffset, Align)
	}
	previous := -1
	for _, l := range k.Lines {
		if l.Offset <= previous || l.Offset >= len(k.Code) || l.Offset%k.Arch().Quantum() != 0 || l.Line < 0 {
			return fmt.Errorf("line %d at offset %d is out of order or out of range", l.Line, l.Offset)
		}
		previous = l.Offset
	}
	return nil
}

// Symbol is a kernel with the names by which profilers and debuggers know it.
type Symbol struct {
	Name   string // Go's tracebacks show it only if it has a dot, as in "softmax.row1"
	File   string // the plan's
	Kernel *Kernel
}
