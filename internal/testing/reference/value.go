package reference

import (
	"fmt"
	"math"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Value is an argument or a result. Its matrices are dense and row-major.
type Value struct {
	Elem       tensor.Type // in an argument it may be left unset
	Scalar     bool        // if so, Rows and Cols are 1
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

// Scalar returns a scalar, which serves for a parameter of any type but string.
func Scalar(v float64) Value { return Value{Scalar: true, Rows: 1, Cols: 1, Cells: []float64{v}} }

// Check returns an error that describes the first of the cells that want rules out, if there is one.
// NaN, infinities and the signs of exact zeros must match; unknown cells match anything.
func Check[T Number](want Value, got []T) error {
	if len(got) != len(want.Cells) {
		return fmt.Errorf("got %d cells, want %d x %d", len(got), want.Rows, want.Cols)
	}
	for i, w := range want.Cells {
		g, bound := float64(got[i]), want.bound(i)
		if !identical(g, w) && !math.IsInf(bound, 1) && (bound == 0 || !finite(g) || math.Abs(g-w) > bound) {
			return fmt.Errorf("cell [%d, %d] of %d x %d is %v, want %v ± %.3g",
				i/want.Cols+1, i%want.Cols+1, want.Rows, want.Cols, got[i], w, bound)
		}
	}
	return nil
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
	if v.Rows < 0 || v.Cols < 0 || len(v.Cells) != v.Rows*v.Cols {
		fail(pos, "a %d x %d matrix cannot have %d cells", v.Rows, v.Cols, len(v.Cells))
	}
	x := build(v.Rows, v.Cols, func(i, j int) cell { return cell{v: v.Cells[i*v.Cols+j], err: v.bound(i*v.Cols + j)} })
	x.elem, x.scalar = v.Elem, v.Scalar
	return x
}

// value is a scalar or a matrix during evaluation. It never changes once built.
type value struct {
	elem       tensor.Type // or untyped
	scalar     bool
	rows, cols int
	cells      []cell
	text       string
	// fromSparse says that it is or was computed from a sparse matrix, so any of its zeros may be absent.
	fromSparse bool
}

func (x value) external() Value {
	v := Value{Elem: x.elem, Scalar: x.scalar, Rows: x.rows, Cols: x.cols, Text: x.text}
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

func (x value) at(i, j int) cell { return x.cells[i*x.cols+j] }

func (x value) row(i int) []cell { return x.cells[i*x.cols : (i+1)*x.cols] }

func (x value) shape() string { return fmt.Sprintf("%d x %d", x.rows, x.cols) }

func (x value) transposed() value {
	return build(x.cols, x.rows, func(i, j int) cell { return x.at(j, i) })
}

// block returns the rows x cols cells from (top, left).
func (x value) block(top, left, rows, cols int) value {
	return build(rows, cols, func(i, j int) cell { return x.at(top+i, left+j) })
}

// each applies f to every cell.
func (x value) each(f func(cell) cell) value {
	y := build(x.rows, x.cols, func(i, j int) cell { return f(x.at(i, j)) })
	y.elem, y.scalar, y.text, y.fromSparse = x.elem, x.scalar, x.text, x.fromSparse
	return y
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
