package script

import (
	"fmt"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

const (
	cellBytes = 8
	itemBytes = int(unsafe.Sizeof(value{}))
	// minFreeBytes is how many bytes the free lists may keep, however low the script's peak has been.
	minFreeBytes = 16 << 20
)

// heap counts the memory of the matrices and lists in use, and keeps dead matrices on free lists by size, for reuse.
type heap struct {
	limit                           rt.Workspace // allocates nothing; it only checks the memory limit
	liveBytes, peakBytes, freeBytes int
	free                            map[int][]*object
	joiner                          rt.Joiner
}

// checkMemory returns an error unless so many more bytes fit. If they do not, it first drops the free lists and frames.
func (in *interpreter) checkMemory(bytes float64) error {
	h := &in.heap
	if h.limit.CheckLimitWith(float64(h.liveBytes+h.freeBytes), bytes) == nil {
		return nil
	}
	h.free, h.freeBytes = nil, 0
	for _, programs := range in.cache.byKey {
		for _, p := range programs {
			p.frame = nil
		}
	}
	return h.limit.CheckLimitWith(float64(h.liveBytes), bytes)
}

// reserve fails unless so many more bytes fit.
func (in *interpreter) reserve(bytes int, what string) {
	if err := in.checkMemory(float64(bytes)); err != nil {
		in.failWith(status.OutOfMemory, "%s does not fit: %v", what, err)
	}
}

// allocate returns a matrix whose cells are yet to be set.
func (in *interpreter) allocate(rows, cols int) (value, error) {
	h, bytes := &in.heap, float64(rows)*float64(cols)*cellBytes
	var o *object
	if free := h.free[rows*cols]; len(free) > 0 && bytes <= float64(h.freeBytes) {
		o, h.free[rows*cols], h.freeBytes = free[len(free)-1], free[:len(free)-1], h.freeBytes-int(bytes)
	} else if err := in.checkMemory(bytes); err != nil {
		return value{}, fmt.Errorf("a %d x %d matrix does not fit: %w", rows, cols, err)
	} else {
		o = &object{cells: make([]float64, rows*cols)}
		in.stats.AllocatedBytes += int(bytes)
	}
	h.liveBytes += int(bytes)
	h.peakBytes = max(h.peakBytes, h.liveBytes)
	o.refCount, o.rows, o.cols, o.extended = 1, rows, cols, false
	return value{kind: matrix, object: o}, nil
}

func (in *interpreter) newMatrix(rows, cols int) value {
	m, err := in.allocate(rows, cols)
	if err != nil {
		in.failWith(status.OutOfMemory, "%w", err)
	}
	return m
}

func (in *interpreter) copyOf(cells []float64, rows, cols int) value {
	m := in.newMatrix(rows, cols)
	copy(m.cells, cells)
	return m
}

// adoptCells returns a matrix of cells that nothing else holds.
func (in *interpreter) adoptCells(cells []float64, rows, cols int) value {
	in.reserve(cap(cells)*cellBytes, "a matrix")
	in.heap.liveBytes += cap(cells) * cellBytes
	return value{kind: matrix, object: &object{refCount: 1, rows: rows, cols: cols, cells: cells}}
}

// replace stores another form of the same value.
func (in *interpreter) replace(place *value, v value) {
	v.origin = place.origin
	in.heap.set(place, v)
}

// grow takes a dense matrix, and returns one with its cells, which may be appended to up to the given size. From
// the second time on it allocates half as much again as is needed, so that appending in a loop takes linear time.
func (in *interpreter) grow(m value, rows, cols int) value {
	var grown value
	switch fits := m.base == nil && !m.lent && float64(rows)*float64(cols) <= float64(cap(m.cells)); {
	case fits && m.refCount == 1:
		return m
	case fits: // share the array: other references see only its first cells, which appending does not change
		grown = value{kind: matrix, object: &object{refCount: 2, cells: m.cells}}
		m.base = grown.object
	default:
		if m.extended {
			needed := scalar.MulInts(rows, cols)
			spare := in.heap.limit.Headroom(float64(in.heap.liveBytes), float64(needed)*cellBytes, float64(len(m.cells)/2*cellBytes))
			grown, _ = in.allocate(scalar.AddInts(needed, int(spare/cellBytes)), 1) // a failure is reported below, with the real sizes
		}
		if grown.object == nil {
			grown = in.newMatrix(rows, cols)
		}
		grown.cells = append(grown.cells[:0], m.cells...)
	}
	in.heap.release(m)
	grown.extended = true
	return grown
}

// retain returns a new reference to a value.
func retain(v value) value {
	if v.object != nil {
		v.refCount++
	}
	return v
}

// take moves a value out of a variable, which is then dead.
func take(place *value) value {
	v := *place
	*place = value{kind: dead}
	return v
}

func (h *heap) release(v value) {
	if v.object == nil {
		return
	}
	if v.refCount--; v.refCount > 0 {
		return
	}
	switch v.kind {
	case pending:
		h.release(v.computed)
	case dataFrame:
		h.liveBytes -= v.bytes
		v.table.Release()
	case compressed:
		if v.codes.users--; v.codes.users == 0 {
			h.liveBytes -= v.codes.Bytes()
		}
		h.releaseAll(v.items)
	case list:
		h.liveBytes -= len(v.items) * itemBytes
		h.releaseAll(v.items)
	case matrix:
		if v.sparse != nil {
			h.liveBytes -= sparseBytes(v.sparse)
			return
		}
		if v.base != nil {
			h.release(value{kind: matrix, object: v.base})
			return
		}
		v.cells = v.cells[:cap(v.cells)]
		bytes := len(v.cells) * cellBytes
		if v.lent {
			h.liveBytes -= bytes
			return
		}
		if h.free == nil || h.freeBytes+bytes > max(h.peakBytes, minFreeBytes) {
			h.free, h.freeBytes = map[int][]*object{}, 0
		}
		h.free[len(v.cells)] = append(h.free[len(v.cells)], v.object)
		h.liveBytes, h.freeBytes = h.liveBytes-bytes, h.freeBytes+bytes
	}
}

func (h *heap) releaseAll(values []value) {
	for i := range values {
		h.release(take(&values[i]))
	}
}

// set stores a value, and releases the one that it replaces.
func (h *heap) set(place *value, v value) {
	h.release(*place)
	*place = v
}
