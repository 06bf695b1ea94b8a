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
	// leastSpare is how many free bytes the heap may keep, however little the script has held.
	leastSpare = 16 << 20
)

// heap counts the memory of the matrices and lists in use, and keeps that of dead matrices for the next of their size.
type heap struct {
	limit             rt.Workspace // holds nothing, but knows what the host can afford
	held, most, spare int          // bytes
	free              map[int][]*object
	joiner            rt.Joiner
}

// afford returns an error unless so many more bytes fit, if need be without the memory that is kept for reuse.
func (in *interpreter) afford(bytes float64) error {
	h := &in.heap
	if h.limit.CheckLimitWith(float64(h.held+h.spare), bytes) == nil {
		return nil
	}
	h.free, h.spare = nil, 0
	for _, programs := range in.cache.byKey {
		for _, p := range programs {
			p.frame = nil
		}
	}
	return h.limit.CheckLimitWith(float64(h.held), bytes)
}

// reserve fails unless so many more bytes fit.
func (in *interpreter) reserve(bytes int, what string) {
	if err := in.afford(float64(bytes)); err != nil {
		in.failWith(status.OutOfMemory, "%s does not fit: %v", what, err)
	}
}

// allocate returns a matrix whose cells are yet to be set.
func (in *interpreter) allocate(rows, cols int) (value, error) {
	h, bytes := &in.heap, float64(rows)*float64(cols)*cellBytes
	var o *object
	if free := h.free[rows*cols]; len(free) > 0 && bytes <= float64(h.spare) {
		o, h.free[rows*cols], h.spare = free[len(free)-1], free[:len(free)-1], h.spare-int(bytes)
	} else if err := in.afford(bytes); err != nil {
		return value{}, fmt.Errorf("a %d x %d matrix does not fit: %w", rows, cols, err)
	} else {
		o = &object{cells: make([]float64, rows*cols)}
		in.stats.AllocatedBytes += int(bytes)
	}
	h.held += int(bytes)
	h.most = max(h.most, h.held)
	o.holders, o.rows, o.cols, o.extended = 1, rows, cols, false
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

// withRoom takes a dense matrix, and returns one with its cells, which may be appended to up to the given size. From
// the second time on it allocates half as much again as is needed, so that appending in a loop takes linear time.
func (in *interpreter) withRoom(m value, rows, cols int) value {
	var room value
	switch fits := m.base == nil && float64(rows)*float64(cols) <= float64(cap(m.cells)); {
	case fits && m.holders == 1:
		return m
	case fits: // the other holders see only the first cells, which do not change while they hold the new matrix
		room = value{kind: matrix, object: &object{holders: 2, cells: m.cells}}
		m.base = room.object
	default:
		if m.extended {
			needed := scalar.MulInts(rows, cols)
			spare := in.heap.limit.Headroom(float64(in.heap.held), float64(needed)*cellBytes, float64(len(m.cells)/2*cellBytes))
			room, _ = in.allocate(scalar.AddInts(needed, int(spare/cellBytes)), 1) // a failure is reported below, with the real sizes
		}
		if room.object == nil {
			room = in.newMatrix(rows, cols)
		}
		room.cells = append(room.cells[:0], m.cells...)
	}
	in.heap.release(m)
	room.extended = true
	return room
}

// retain returns another hold on a value.
func retain(v value) value {
	if v.object != nil {
		v.holders++
	}
	return v
}

// take moves a value out of its place.
func take(place *value) value {
	v := *place
	*place = value{kind: spent}
	return v
}

func (h *heap) release(v value) {
	if v.object == nil {
		return
	}
	if v.holders--; v.holders > 0 {
		return
	}
	switch v.kind {
	case pending:
		h.release(v.outcome)
	case list:
		h.held -= len(v.items) * itemBytes
		h.releaseAll(v.items)
	case matrix:
		if v.sparse != nil {
			h.held -= sparseBytes(v.sparse)
			return
		}
		if v.base != nil {
			h.release(value{kind: matrix, object: v.base})
			return
		}
		v.cells = v.cells[:cap(v.cells)]
		bytes := len(v.cells) * cellBytes
		if h.free == nil || h.spare+bytes > max(h.most, leastSpare) {
			h.free, h.spare = map[int][]*object{}, 0
		}
		h.free[len(v.cells)] = append(h.free[len(v.cells)], v.object)
		h.held, h.spare = h.held-bytes, h.spare+bytes
	}
}

func (h *heap) releaseAll(values []value) {
	for i := range values {
		h.release(take(&values[i]))
	}
}

// set puts a value in a place, and lets go of what was there.
func (h *heap) set(place *value, v value) {
	h.release(*place)
	*place = v
}
