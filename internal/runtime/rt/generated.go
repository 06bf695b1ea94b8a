package rt

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

var (
	workspaces  = sync.Pool{New: func() any { return NewWorkspace() }}
	threadLimit atomic.Int64
)

// SetThreads sets the threads of the workspaces that are acquired from now on.
func SetThreads(n int) { threadLimit.Store(int64(n)) }

// Acquire lends a workspace to one call.
func Acquire(slots int) *Workspace {
	w := workspaces.Get().(*Workspace)
	w.Threads = int(threadLimit.Load())
	if w.IsLarge() {
		w.Trim()
	}
	w.Begin(slots)
	return w
}

// Release takes a workspace back.
func Release(w *Workspace) {
	w.Strings.Reset(nil)
	w.Context, w.claims = nil, claims{spans: w.claims.spans[:0]}
	workspaces.Put(w)
}

// Launch runs a kernel for a call that has no workspace.
func Launch(k *Kernel, block []uint64) error {
	w := Acquire(0)
	err := w.Run(k, block)
	Release(w)
	return err
}

// Poll is a preemption point, for a loop that may otherwise call only assembly. Go preempts at a function's stack
// check, which leaf functions lack, so Poll calls another.
//
//go:noinline
func Poll() { idle() }

//go:noinline
func idle() {}

// TakeUnless is [Take], unless the preferred slice has just the right length.
func TakeUnless[T any](preferred []T, w *Workspace, index, rows, cols int) ([]T, error) {
	if Fits(len(preferred), rows, cols) {
		return preferred, nil
	}
	return Take[T](w, index, rows, cols)
}

// LengthError returns the error for a slice that does not hold the matrix that it is declared as.
func LengthError(function, name string, length int, declared string, rows, cols int) error {
	return Invalid("%s: %s has length %d, but must be %s, here %d x %d", function, name, length, declared, rows, cols)
}

// maxRealignedBytes is the most embedded data that is worth copying to align it to a cache line. Go's linker aligns it
// only to half of one.
const maxRealignedBytes = 4 << 20

// Embedded returns count cells from an offset in data, where they are little-endian and an int takes 8 bytes. It avoids
// a copy if the layout and the alignment allow.
func Embedded[T any](data []byte, offset, count int) []T {
	var cell T
	_, isInt := any(cell).(int)
	size := int(unsafe.Sizeof(cell))
	stored := scalar.Choose(isInt, 8, size)
	alignment := scalar.Choose(len(data) > maxRealignedBytes, size, lineBytes)
	if len(data) < offset+count*stored { // the program was built wrongly, so it should not start
		panic("constants.bin was incomplete when this program was built: run git lfs pull or opcc compile, and build again")
	}
	data = data[offset : offset+count*stored]
	littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	if stored == size && littleEndian && Address(data)%uint64(alignment) == 0 {
		return Cells[T](data)
	}
	memory := aligned(make([]byte, count*size+lineBytes))[:count*size]
	switch {
	case isInt:
		for i := 0; i < count; i++ {
			Cells[int](memory)[i] = scalar.ClampInt(int64(binary.LittleEndian.Uint64(data[i*stored:])))
		}
	case littleEndian:
		copy(memory, data)
	default:
		for i, b := range data {
			memory[i^(size-1)] = b
		}
	}
	return Cells[T](memory)
}
