package reference

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Value is an argument or a result. Its matrices are dense and row-major.
type Value struct {
	Elem       tensor.Type // in an argument it may be left unset
	Scalar     bool        // if so, Rows and Cols are 1
	Leading    []int       // the sizes before Rows and Cols; nil for a matrix
	Rows, Cols int
	Cells      []float64
	Text       string // of a string
	// Bounds holds, for each cell of a result, how far from it a right answer may be.
	// 0 asks for the very same value, and +Inf means that the cell is unknown. nil means all 0.
	Bounds []float64
}

// Number is the type of a cell outside this package.
type Number interface {
	~float32 | ~float64 | ~int | ~int32 | ~int64
}

// Matrix returns a matrix with a copy of the cells.
func Matrix[T Number](rows, cols int, cells []T) Value {
	v := Value{Rows: rows, Cols: cols, Cells: make([]float64, len(cells))}
	for i, c := range cells {
		v.Cells[i] = float64(c)
	}
	return v
}

// Shaped is [Matrix] for two or more sizes.
func Shaped[T Number](cells []T, sizes ...int) Value {
	last := len(sizes) - 1
	v := Matrix(sizes[last-1], sizes[last], cells)
	v.Leading = append(v.Leading, sizes[:last-1]...)
	return v
}

// Shape returns the size of each axis.
func (v Value) Shape() []int { return slices.Concat(v.Leading, []int{v.Rows, v.Cols}) }

// Scalar returns a scalar, which serves for a parameter of any type but string.
func Scalar(v float64) Value { return Value{Scalar: true, Rows: 1, Cols: 1, Cells: []float64{v}} }

// Check returns an error that describes the first of the cells that want rules out, if there is one.
// NaN, infinities and the signs of exact zeros must match; unknown cells match anything.
func Check[T Number](want Value, got []T) error {
	if len(got) != len(want.Cells) {
		return fmt.Errorf("got %d cells, want %s", len(got), joined(want.Shape(), " x "))
	}
	for i, w := range want.Cells {
		g, bound := float64(got[i]), want.bound(i)
		if !identical(g, w) && !math.IsInf(bound, 1) && (bound == 0 || !finite(g) || math.Abs(g-w) > bound) {
			place := mapped(placeOf(i, want.Shape()), func(index int) int { return index + 1 })
			return fmt.Errorf("cell [%s] of %s is %v, want %v ± %.3g", joined(place, ", "), joined(want.Shape(), " x "), got[i], w, bound)
		}
	}
	return nil
}

func joined(numbers []int, separator string) string {
	return strings.Join(mapped(numbers, strconv.Itoa), separator)
}

// Decided counts the cells whose bound is within a thousandth of their size, or of 1 if they are smaller.
func (v Value) Decided() (count int) {
	for i, c := range v.Cells {
		if bound := v.bound(i); bound == 0 || finite(bound) && bound <= 1e-3*max(1, math.Abs(c)) {
			count++
		}
	}
	return count
}

// Unknown lists the cells, counted from 0, of which the evaluator can say nothing, and which [Check] therefore passes.
func (v Value) Unknown() (cells []int) {
	for i, bound := range v.Bounds {
		if math.IsInf(bound, 1) {
			cells = append(cells, i)
		}
	}
	return cells
}

func (v Value) bound(i int) float64 {
	if v.Bounds == nil {
		return 0
	}
	return v.Bounds[i]
}

func (v Value) internal(pos source.Pos) value {
	if v.Elem == tensor.String {
		return text(v.Text)
	}
	x := shaped(make([]cell, len(v.Cells)), v.Shape())
	if slices.Min(v.Shape()) < 0 || len(v.Cells) != cellCount(v.Shape()) {
		fail(pos, "a shape of %s cannot have %d cells", x.shape(), len(v.Cells))
	}
	for i, c := range v.Cells {
		x.cells[i] = cell{v: c, err: v.bound(i)}
	}
	x.elem, x.scalar = v.Elem, v.Scalar
	return x
}

// value is a scalar, a matrix or a stack of matrices during evaluation. It never changes once built.
type value struct {
	elem       tensor.Type // or untyped
	scalar     bool
	leading    []int // the sizes of the stack
	rows, cols int
	cells      []cell
	text       string
	// fromSparse says that it is or was computed from a sparse matrix, so any of its zeros may be absent.
	fromSparse bool
}

func (x value) external() Value {
	v := Value{Elem: x.elem, Scalar: x.scalar, Leading: x.leading, Rows: x.rows, Cols: x.cols, Text: x.text}
	for _, c := range x.cells {
		if c.zero != signed {
			c.err = max(c.err, math.SmallestNonzeroFloat64)
		}
		v.Cells, v.Bounds = append(v.Cells, c.v), append(v.Bounds, c.err)
	}
	return v
}

func scalar(c cell) value { return value{scalar: true, rows: 1, cols: 1, cells: []cell{c}} }

func integer(n int) value { return scalar(exact(float64(n))).as(tensor.Int) }

func text(s string) value {
	x := scalar(cell{}).as(tensor.String)
	x.text = s
	return x
}

// build makes a matrix from a function of the row and the column, which count from 0.
func build(rows, cols int, f func(i, j int) cell) value {
	x := value{rows: rows, cols: cols, cells: make([]cell, 0, rows*cols)}
	for i := range rows {
		for j := range cols {
			x.cells = append(x.cells, f(i, j))
		}
	}
	return x
}

func column(cells []cell) value { return value{rows: len(cells), cols: 1, cells: cells} }

// as relabels the type, and converts nothing.
func (x value) as(elem tensor.Type) value {
	x.elem = elem
	return x
}

func (x value) at(i, j int) cell { return x.row(i)[j] }

// row refuses a stack, so that a built-in for matrices cannot take one for its first matrix.
func (x value) row(i int) []cell {
	if len(x.leading) > 0 {
		fail(source.Pos{}, "want a matrix, got %s", x.shape())
	}
	return x.cells[i*x.cols : (i+1)*x.cols]
}

func (x value) shape() string { return joined(x.sizes(), " x ") }

func (x value) transposed() value {
	return build(x.cols, x.rows, func(i, j int) cell { return x.at(j, i) })
}

// block returns the rows x cols cells from (top, left).
func (x value) block(top, left, rows, cols int) value {
	return build(rows, cols, func(i, j int) cell { return x.at(top+i, left+j) })
}

// each applies f to every cell.
func (x value) each(f func(cell) cell) value {
	x.cells = mapped(x.cells, f)
	return x
}

// converted returns x in another type.
func (x value) converted(elem tensor.Type) value {
	switch {
	case x.elem == elem:
		return x
	case elem == tensor.Float32:
		x = x.each(narrow)
	case elem == tensor.Int:
		x = x.each(toInteger)
	case elem == tensor.Bool:
		x = x.each(truth)
	}
	return x.as(elem)
}

// commonElem returns the type in which an operation on the operands is computed.
func commonElem(operands []value) tensor.Type {
	var matrices, scalars [tensor.String + 1]bool
	hasMatrix := false
	for _, x := range operands {
		if x.scalar {
			scalars[x.elem] = true
		} else {
			matrices[x.elem], hasMatrix = true, true
		}
	}
	deciding := scalars
	if hasMatrix {
		deciding = matrices
	}
	switch {
	case deciding[tensor.Float64]:
		return tensor.Float64
	case deciding[tensor.Float32]:
		return tensor.Float32
	case deciding[untyped] || scalars[untyped] || scalars[tensor.Float32] || scalars[tensor.Float64]:
		return untyped
	}
	return tensor.Int
}

// untyped is the element type of a number that takes the type of what it is combined with, as a literal does.
const untyped = tensor.Invalid
