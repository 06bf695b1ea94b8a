package rt

import (
	"fmt"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/data/sysmem"
)

// Workspace is the memory of one call at a time: numbered slots for matrices, and what its runner needs.
// It keeps that memory for the next call, until [Workspace.Trim] frees it.
type Workspace struct {
	Runner
	// Limit bounds the bytes that it holds. Zero stands for the memory of the machine.
	Limit int
	// Strings gives the meaning of the codes in tensors of strings.
	Strings StringTable

	slots     []slot
	held      int
	call      uint64  // counts the calls
	unchecked float64 // see checkedBytes
	claims    claims
	usage     usage
}

type slot struct {
	memory []byte
	call   uint64  // the last call that used it
	used   float64 // the most bytes that that call asked for
}

// NewWorkspace returns an empty workspace.
func NewWorkspace() *Workspace {
	w := &Workspace{}
	w.Allocate = w.allocate
	return w
}

// Begin starts a call that uses the given number of slots.
func (w *Workspace) Begin(slots int) {
	w.call++
	w.usage.slotBytes, w.launchBytes = 0, 0
	if missing := slots - len(w.slots); missing > 0 {
		w.slots = append(w.slots, make([]slot, missing)...)
	}
}

// Bytes returns the memory of a slot, aligned and grown to hold a matrix. What it held before is lost.
func (w *Workspace) Bytes(index, rows, cols, cellBytes int) ([]byte, error) {
	if rows < 0 || cols < 0 {
		return nil, Invalid("a matrix cannot be %d x %d", rows, cols)
	}
	bytes := float64(rows) * float64(cols) * float64(cellBytes)
	s := w.use(index, bytes)
	if err := w.reserve(&s.memory, w.withHeadroom(bytes, len(s.memory))); err != nil {
		return nil, WithPosition(fmt.Sprintf("a %d x %d matrix does not fit", rows, cols), err)
	}
	return aligned(s.memory)[:int(bytes):int(bytes)], nil
}

// withHeadroom returns how much to reserve for the given bytes. A slot that is a little too small grows by half, so a
// matrix that grows in a loop seldom allocates. Under an explicit Limit there is no headroom.
func (w *Workspace) withHeadroom(bytes float64, had int) float64 {
	if grown := 1.5 * float64(had); bytes+lineBytes > float64(had) && bytes < grown && w.Limit == 0 {
		return bytes + w.Headroom(0, bytes+lineBytes, grown-bytes)
	}
	return bytes
}

// Headroom returns how many extra bytes, up to wanted, may be allocated beyond the needed ones: at most half of what
// would be left. The caller has allocated own bytes outside the workspace.
func (w *Workspace) Headroom(own, needed, wanted float64) float64 {
	if w.Limit == 0 && float64(w.held)+own+needed+wanted <= sysmem.AssuredBytes {
		return wanted
	}
	left := min(float64(w.limit()-w.held)-own, sysmem.Obtainable(needed+2*wanted)) - needed
	return max(0, min(wanted, left/2))
}

// Extend is [Workspace.Bytes] for a matrix that starts with the cells of head, which lie in the slot. It leaves them where
// they are if it can, and the slot grows by a factor, so appending rows in a loop takes linear time.
func (w *Workspace) Extend(index int, head []byte, rows, cols, cellBytes int) ([]byte, error) {
	bytes := float64(rows) * float64(cols) * float64(cellBytes)
	s := w.use(index, bytes)
	if bytes+lineBytes > float64(len(s.memory)) {
		if grown := scalar.Choose(w.Limit == 0, 1.5, 1.125) * float64(len(s.memory)); bytes < grown {
			bytes += w.Headroom(0, bytes+lineBytes, grown-bytes)
		}
		if err := w.CheckLimit(bytes + lineBytes); err != nil { // the old memory counts too, until it has been copied
			return nil, WithPosition(fmt.Sprintf("a %d x %d matrix does not fit", rows, cols), err)
		}
		w.held += int(bytes) + lineBytes - len(s.memory)
		s.memory = make([]byte, int(bytes)+lineBytes)
	}
	cells := aligned(s.memory)[: rows*cols*cellBytes : rows*cols*cellBytes]
	if Address(cells) != Address(head) {
		Copy(cells, head)
	}
	return cells, nil
}

// Swap exchanges the memory of two slots.
func (w *Workspace) Swap(a, b int) { w.slots[a], w.slots[b] = w.slots[b], w.slots[a] }

// Detach removes a slot's memory from the workspace, so that whoever still refers to it may keep it.
func (w *Workspace) Detach(index int) {
	w.held -= len(w.slots[index].memory)
	w.slots[index].memory = nil
}

// Memory returns all the memory of a slot.
func (w *Workspace) Memory(index int) []byte { return w.slots[index].memory }

// CheckLimit returns an error unless the given bytes fit within the limit, beside those already held.
func (w *Workspace) CheckLimit(bytes float64) error { return w.CheckLimitWith(0, bytes) }

// CheckLimitWith is [Workspace.CheckLimit] for a caller that has allocated own bytes outside the workspace. Before it
// fails, it frees the slots that the current call has not used.
func (w *Workspace) CheckLimitWith(own, bytes float64) error {
	if w.checkLimit(own, bytes) == nil {
		return nil
	}
	for i := range w.slots {
		if w.slots[i].call != w.call {
			w.Detach(i)
		}
	}
	return w.checkLimit(own, bytes)
}

// checkedBytes is how much a workspace allocates between two checks of ulimit, which are slow.
const checkedBytes = 4 << 20

func (w *Workspace) checkLimit(own, bytes float64) error {
	total := float64(w.held) + own + bytes
	if !w.fits(own + bytes) {
		return &Failure{"OutOfMemory", fmt.Sprintf("the call needs %.0f bytes, past the memory limit of %d", total, w.limit())}
	}
	if w.unchecked += bytes; w.unchecked < checkedBytes || total <= sysmem.AssuredBytes {
		return nil
	}
	if left := sysmem.Obtainable(bytes); bytes > left {
		return &Failure{"OutOfMemory", fmt.Sprintf("the call needs %.0f more bytes, but the process's memory limit (ulimit) leaves %.0f", bytes, left)}
	}
	w.unchecked = 0
	return nil
}

func (w *Workspace) fits(bytes float64) bool {
	total := float64(w.held) + bytes
	return w.Limit == 0 && total <= sysmem.AssuredBytes || total <= float64(w.limit())
}

func (w *Workspace) limit() int {
	if w.Limit > 0 {
		return min(w.Limit, sysmem.AddressableBytes)
	}
	return sysmem.InstalledBytes()
}

func (w *Workspace) allocate(bytes float64, old []byte) ([]byte, error) {
	w.held -= len(old)
	if err := w.CheckLimit(bytes); err != nil {
		return nil, err
	}
	w.held += int(bytes)
	return sysmem.Make(int(bytes)), nil
}

// Take returns the memory of a slot as the cells of a matrix.
func Take[T any](w *Workspace, index, rows, cols int) ([]T, error) {
	var cell T
	memory, err := w.Bytes(index, rows, cols, int(unsafe.Sizeof(cell)))
	return Cells[T](memory), err
}

// Grow is [Workspace.Extend] for cells.
func Grow[T any](w *Workspace, index int, head []T, rows, cols int) ([]T, error) {
	size := int(unsafe.Sizeof(head[0]))
	memory, err := w.Extend(index, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(head))), len(head)*size), rows, cols, size)
	return Cells[T](memory), err
}

// Clone copies cells into a slot.
func Clone[T any](w *Workspace, index int, cells []T) ([]T, error) {
	clone, err := Take[T](w, index, len(cells), 1)
	Copy(clone, cells)
	return clone, err
}
