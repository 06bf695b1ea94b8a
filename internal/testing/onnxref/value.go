package onnxref

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// Value is a tensor whose cells have bounds on their errors.
type Value struct {
	Type  tensor.Type
	Shape []int
	cells []cell
}

// maxCells stops a model whose sizes run away.
const maxCells = 1 << 22

// Of returns the exact value of a tensor of numbers or bools.
func Of(t tensor.Tensor) *Value {
	v := &Value{Type: t.Type(), Shape: t.Shape()}
	if v.Type.IsFloat() {
		v.cells = mapped(t.Convert(tensor.Float64).Float64s(), func(f float64) cell { return number(v.Type, f) })
	} else {
		v.cells = mapped(tensor.Cells[int64](t.Convert(tensor.Int64)), func(n int64) cell { return integer(v.Type, n) })
	}
	return v
}

// OfAll is [Of] for a list.
func OfAll(list []tensor.Tensor) []*Value { return mapped(list, Of) }

// Len returns the number of cells.
func (v *Value) Len() int { return len(v.cells) }

// Unknown returns the number of cells for which any value passes.
func (v *Value) Unknown() int {
	return v.Len() - len(slices.DeleteFunc(slices.Clone(v.cells), cell.isUnknown))
}

// Check returns the first way in which a tensor differs from the value, if any. Zeros of either sign are equal.
func (v *Value) Check(t tensor.Tensor) error {
	if t.Type() != v.Type || !slices.Equal(t.Shape(), v.Shape) {
		return fmt.Errorf("got %v%v, want %v%v", t.Type(), t.Shape(), v.Type, v.Shape)
	}
	for k, got := range Of(t).cells {
		switch want := v.cells[k]; {
		case want.isUnknown():
		case got.n != want.n:
			return fmt.Errorf("cell %d of %v%v is %d, want %d", k, v.Type, v.Shape, got.n, want.n)
		case !same(got.f, want.f) && !(math.Abs(got.f-want.f) <= want.err):
			return fmt.Errorf("cell %d of %v%v is %g, want %g within %.2g", k, v.Type, v.Shape, got.f, want.f, want.err)
		}
	}
	return nil
}

func (v *Value) rank() int { return len(v.Shape) }

// indices yields each index of a shape in row-major order, in one slice that it reuses.
func indices(shape []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		at := make([]int, len(shape))
		for range count(shape) {
			if !yield(at) {
				return
			}
			for k := len(at) - 1; k >= 0; k-- {
				if at[k]++; at[k] < shape[k] {
					break
				}
				at[k] = 0
			}
		}
	}
}

// generate returns the value with f(at) at each index. f may change its argument.
func generate(typ tensor.Type, shape []int, f func(at []int) cell) *Value {
	cells := 1
	for _, size := range shape {
		cells *= max(size, 1)
		need(0 <= size && size <= maxCells && cells <= maxCells, "a size is negative or too large")
	}
	v, scratch := &Value{Type: typ, Shape: slices.Clone(shape)}, make([]int, len(shape))
	for at := range indices(shape) {
		copy(scratch, at)
		v.cells = append(v.cells, f(scratch))
	}
	return v
}

func vector(typ tensor.Type, cells []cell) *Value { return &Value{typ, []int{len(cells)}, cells} }

func scalar(x cell) *Value { return &Value{Type: x.typ, cells: []cell{x}} }

func (v *Value) offset(at []int) (offset int) {
	need(len(at) == v.rank(), "the rank is wrong")
	for k, i := range at {
		need(0 <= i && i < v.Shape[k], "an index is out of range")
		offset = offset*v.Shape[k] + i
	}
	return offset
}

func (v *Value) at(at ...int) cell { return v.cells[v.offset(at)] }

// stretched returns the cell at an index of a shape to which v broadcasts.
func (v *Value) stretched(at []int) cell {
	offset := 0
	for k, size := range v.Shape {
		offset = offset*size + min(at[len(at)-v.rank()+k], size-1)
	}
	return v.cells[offset]
}

// broadcast returns the shape to which all broadcast, by NumPy's rule.
func broadcast(shapes ...[]int) (out []int) {
	for _, shape := range shapes {
		out = append(ones(len(shape)-len(out)), out...)
		for k, size := range shape {
			if common := &out[len(out)-len(shape)+k]; *common == 1 {
				*common = size
			} else {
				need(size == 1 || size == *common, "the shapes do not broadcast")
			}
		}
	}
	return out
}

func (v *Value) reshaped(shape ...int) *Value {
	need(count(shape) == v.Len(), "the number of cells differs")
	return &Value{v.Type, shape, v.cells}
}

// each applies a function that keeps the type to each cell.
func (v *Value) each(f func(cell) cell) *Value { return v.eachTo(v.Type, f) }

func (v *Value) eachTo(typ tensor.Type, f func(cell) cell) *Value {
	return &Value{typ, v.Shape, mapped(v.cells, f)}
}

func (v *Value) cast(to tensor.Type) *Value {
	return v.eachTo(to, func(x cell) cell { return x.cast(to) })
}

// zip applies a function to the cells of two values, with broadcasting.
func zip(f func(x, y cell) cell, x, y *Value) *Value {
	typ := f(unknown(x.Type), unknown(y.Type)).typ
	return generate(typ, broadcast(x.Shape, y.Shape), func(at []int) cell { return f(x.stretched(at), y.stretched(at)) })
}

// onto is [zip] where y must broadcast to x.
func onto(f func(x, y cell) cell, x, y *Value) *Value {
	need(slices.Equal(broadcast(x.Shape, y.Shape), x.Shape), "an operand is too large to broadcast")
	return zip(f, x, y)
}

// Ints returns the cells as integers. It panics with [ErrUnknown] unless all are exact.
func (v *Value) Ints() []int { return mapped(v.cells, cell.int) }

func (x cell) int() int {
	if x = x.cast(tensor.Int64); x.isUnknown() {
		panic(ErrUnknown)
	}
	return int(min(max(x.n, math.MinInt), math.MaxInt))
}

func (v *Value) only() cell {
	need(v.Len() == 1, "one cell is needed")
	return v.cells[0]
}

// within returns an axis or an index that may count from the end.
func within(i, n int) int {
	need(-n <= i && i < n, "an axis or an index is out of range")
	return (i + n) % n
}

// withinAll is [within] for a set of axes.
func withinAll(axes []int, rank int) []int {
	axes = mapped(axes, func(axis int) int { return within(axis, rank) })
	need(len(slices.Compact(slices.Sorted(slices.Values(axes)))) == len(axes), "an axis is repeated")
	return axes
}

// with returns a copy of a list with one element replaced.
func with(list []int, k, n int) []int {
	list = slices.Clone(list)
	list[k] = n
	return list
}

func span(from, to int) (list []int) {
	for k := from; k < to; k++ {
		list = append(list, k)
	}
	return list
}

func ones(n int) []int { return slices.Repeat([]int{1}, max(n, 0)) }

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for k, x := range list {
		out[k] = f(x)
	}
	return out
}

func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}
