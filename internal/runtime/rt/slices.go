package rt

import (
	"math/bits"
	"runtime"
	"unsafe"
)

// Copy is the built-in copy, a piece at a time. The built-in cannot be preempted, so the garbage collector would wait
// for the whole of a large matrix.
func Copy[T any](to, from []T) {
	var cell T
	piece := (256 << 10) / int(unsafe.Sizeof(cell))
	for min(len(to), len(from)) > piece && !Overlap(to, from) {
		copy(to[:piece], from)
		to, from = to[piece:], from[piece:]
		Poll()
	}
	copy(to, from)
}

// CopyInto is append(to[:0], from...), by way of [Copy]. It fails if that needs more memory than there is.
func CopyInto[T any](to, from []T) ([]T, error) {
	to, err := resize(to, len(from))
	Copy(to, from)
	return to, err
}

// resize returns s[:n], or a new slice if s is too small.
func resize[T any](s []T, n int) ([]T, error) {
	if n <= cap(s) {
		return s[:n], nil
	}
	var w Workspace
	if err := w.CheckLimit(float64(n) * float64(unsafe.Sizeof(s[0]))); err != nil {
		return nil, err
	}
	return make([]T, n), nil
}

// Cells returns aligned memory as cells.
func Cells[T any](memory []byte) []T {
	var cell T
	if len(memory) == 0 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), uintptr(len(memory))/unsafe.Sizeof(cell))
}

// Fits reports whether cells equals rows * cols, without overflow.
func Fits(cells, rows, cols int) bool {
	high, low := bits.Mul(uint(rows), uint(cols))
	return high == 0 && low == uint(cells) && rows|cols >= 0
}

// KeepAlive keeps a slice alive up to this point, for kernels that know it by its address alone.
func KeepAlive[T any](s []T) { runtime.KeepAlive(unsafe.SliceData(s)) }
