package array

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// Triples lists the stored cells of a sparse matrix, in any order. Rows and columns count from 0.
type Triples[T Number] struct {
	Rows, Cols []int
	Values     []T
	// Merge gives the value of a cell that is listed again. If it is nil, the values are added up.
	Merge func(earlier, later T) T
}

// tripleSize is about the bytes that a triple takes on its way into a CSR matrix.
const tripleSize = 40

// Add appends a cell, and fails once the cells pass the limit.
func (t *Triples[T]) Add(row, col int, value T, limit Limit) error {
	t.Rows, t.Cols, t.Values = append(t.Rows, row), append(t.Cols, col), append(t.Values, value)
	return limit.Check(int64(len(t.Values)), tripleSize)
}

// CSR returns the matrix in SciPy's canonical form: each row sorted by column, with repeated cells merged.
func (t *Triples[T]) CSR(rows, cols int, limit Limit) (Array, error) {
	if rows < 0 || cols < 0 || len(t.Rows) != len(t.Values) || len(t.Cols) != len(t.Values) {
		return Array{}, Invalid("a sparse %d x %d matrix has %d rows and %d columns for %d values", rows, cols, len(t.Rows), len(t.Cols), len(t.Values))
	}
	stored := int64(len(t.Values))
	if err := limit.Holding(stored*tripleSize).checkUnbacked(int64(rows), stored, 8); err != nil {
		return Array{}, err
	}
	offsets := make([]int, rows+1)
	for k, i := range t.Rows {
		if j := t.Cols[k]; uint(i) >= uint(rows) || uint(j) >= uint(cols) {
			return Array{}, Invalid("the cell at (%d, %d), counted from 0, is outside the %d x %d matrix", i, j, rows, cols)
		}
		offsets[i]++
	}
	for i := range rows {
		offsets[i+1] += offsets[i]
	}
	// Filling each row from its end leaves offsets at the rows' starts, and cells in the file's order.
	order := make([]int, len(t.Values))
	for k, i := range slices.Backward(t.Rows) {
		offsets[i]--
		order[offsets[i]] = k
	}
	indices, values := t.merge(offsets, order)
	return Array{Shape: Shape{rows, cols}, Cells: elem.SliceOf(values), Offsets: offsets, Indices: indices}, nil
}

// merge sorts the triples of each row, merges those of one cell, and moves the offsets to match.
// The indices take the place of order.
func (t *Triples[T]) merge(offsets, order []int) (indices []int, values []T) {
	indices, values = order[:0], make([]T, 0, len(order))
	for i := range len(offsets) - 1 {
		row := order[offsets[i]:offsets[i+1]]
		slices.SortFunc(row, func(a, b int) int { return cmp.Or(t.Cols[a]-t.Cols[b], a-b) })
		offsets[i] = len(values)
		for _, k := range row {
			switch last := len(values) - 1; {
			case last < offsets[i] || indices[last] != t.Cols[k]:
				indices, values = append(indices, t.Cols[k]), append(values, t.Values[k])
			case t.Merge != nil:
				values[last] = t.Merge(values[last], t.Values[k])
			default:
				values[last] += t.Values[k]
			}
		}
	}
	offsets[len(offsets)-1] = len(values)
	return indices, values
}

// checkOffsets checks that offsets divide count stored values among so many rows.
func checkOffsets(offsets []int, rows, count int) error {
	if rows < 0 || len(offsets)-1 != rows || offsets[0] != 0 || offsets[rows] > count || !slices.IsSorted(offsets) {
		return Invalid("the offsets of a sparse matrix must be one more than its %d rows, and rise from 0 to its %d values", rows, count)
	}
	return nil
}

// SparseView is a sparse matrix stored as three arrays.
type SparseView struct {
	Shape              Shape
	Rows, Cols, Values View
	// RowOffsets or ColOffsets says that Rows or Cols holds offsets, as in CSR and CSC, not an index for each value.
	RowOffsets, ColOffsets bool
}

// Entry lists the matrix under key.
func (s SparseView) Entry(key string) Entry {
	return Entry{Info: Info{key, s.Values.DType, s.Shape, true}, Load: s.load}
}

func (s SparseView) load(as elem.Type, limit Limit) (Array, error) {
	switch stored := s.Values.DType.Type(); {
	case resultType(stored, Lossless) == elem.Float32:
		return loadSparse[float32](s, elem.Float32, limit)
	case as == Lossless:
		return loadSparse[float64](s, Lossless, limit)
	case stored == elem.Float64 || !as.IsInteger():
		return loadSparse[float64](s, elem.Float64, limit)
	case as == elem.Uint64:
		return loadSparse[uint64](s, elem.Uint64, limit)
	}
	return loadSparse[int](s, elem.Int, limit)
}

// loadSparse reads the values as a type that gives cells of type T.
func loadSparse[T Number](s SparseView, as elem.Type, limit Limit) (Array, error) {
	if len(s.Shape) != 2 || len(s.Values.Shape) != 1 {
		return Array{}, Unsupported("a sparse array must have two dimensions and one number in each cell")
	}
	count := s.Values.Shape[0]
	if err := limit.Check(int64(count), tripleSize); err != nil {
		return Array{}, err
	}
	var t Triples[T]
	var err error
	forPositions := limit.Holding(int64(count) * 8) // for those of the other axis
	if t.Rows, err = positions(s.Rows, s.RowOffsets, s.Shape[0], count, forPositions); err != nil {
		return Array{}, err
	}
	if t.Cols, err = positions(s.Cols, s.ColOffsets, s.Shape[1], count, forPositions); err != nil {
		return Array{}, err
	}
	values, err := s.Values.read(as, limit)
	if err != nil {
		return Array{}, err
	}
	if t.Values = elem.Cells[T](values); s.Values.DType.Type() == elem.Bool {
		t.Merge = func(earlier, later T) T { return max(earlier, later) }
	}
	return t.CSR(s.Shape[0], s.Shape[1], limit)
}

// positions returns the row, or the column, of each stored value.
func positions(v View, areOffsets bool, size, count int, limit Limit) ([]int, error) {
	if cells, err := v.Shape.Cells(); err == nil && !areOffsets && cells != count {
		return nil, Invalid("a sparse matrix has %d indices for %d values", cells, count)
	}
	stored, err := Read[int](v, limit)
	if err != nil || !areOffsets {
		return stored, err
	}
	if err := checkOffsets(stored, size, count); err != nil {
		return nil, err
	}
	expanded := make([]int, 0, count)
	for i, end := range stored[1:] {
		for len(expanded) < end {
			expanded = append(expanded, i)
		}
	}
	return expanded, nil
}
