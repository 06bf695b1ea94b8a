package tensor

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unique"

	"github.com/opcc/opcc/internal/data/elem"
)

// MaxRank is the most axes that a tensor can have.
const MaxRank = elem.MaxRank

func (t *Tensor) setShape(sizes []int) {
	t.sizes = unique.Handle[[MaxRank]int]{}
	if len(sizes) > MaxRank {
		t.rows, t.cols, t.rank, t.flaw = 0, 0, 2, tooManyAxes
		return
	}
	t.rows, t.cols, t.rank, t.flaw = 1, 1, uint8(len(sizes)), noFlaw
	for k, n := range sizes {
		if k == 0 {
			t.rows = n
			if n < 0 && len(sizes) != 2 {
				t.flaw = badSizes
			}
			continue
		}
		high, cols := bits.Mul(uint(t.cols), uint(n))
		if t.cols = int(cols); len(sizes) > 2 && (n < 0 || high != 0 || cols > math.MaxInt) {
			t.flaw = badSizes
		}
	}
	if len(sizes) > 2 {
		var all [MaxRank]int
		copy(all[:], sizes)
		t.sizes = unique.Make(all)
	}
}

// Reshape returns the cells of a dense tensor under other sizes, without a copy. [Tensor.Validate] reports sizes
// that do not fit. A sparse matrix is made dense first. With no sizes, the one cell is returned as by [Scalar].
func (t Tensor) Reshape(sizes ...int) Tensor {
	switch {
	case t.Validate() != nil:
		return t
	case len(sizes) == 0 && t.hasOneCell():
		return t.Dense().inlined()
	case t.layout != denseLayout:
		return wrap(t.Dense().shared(), sizes)
	}
	t.setShape(sizes)
	return t
}

// inlined returns the one cell of a dense tensor as [Scalar] does.
func (t Tensor) inlined() Tensor {
	if t.typ == String {
		return Scalar(t.stringAt(0))
	}
	out := Tensor{rows: 1, cols: 1, typ: t.typ, layout: inlineLayout}
	elem.Convert(out.cells(), t.cells())
	return out
}

// Rank returns the number of axes, which is 0 for a scalar.
func (t Tensor) Rank() int { return int(t.rank) }

// Dim returns the size of axis k, which counts from 0. Like a slice, it panics if k is out of range.
func (t Tensor) Dim(k int) int {
	switch {
	case uint(k) >= uint(t.rank):
		panic("tensor: axis out of range")
	case k == 0:
		return t.rows
	case t.rank == 2:
		return t.cols
	}
	return t.sizes.Value()[k]
}

// Shape returns the size of each axis, in a new slice.
func (t Tensor) Shape() []int {
	sizes := make([]int, t.rank)
	for k := range sizes {
		sizes[k] = t.Dim(k)
	}
	return sizes
}

// Rows returns the first size, or 1 for a scalar.
func (t Tensor) Rows() int { return t.rows }

// Cols returns the product of the sizes after the first, which is 1 if there are none.
func (t Tensor) Cols() int { return t.cols }

func (t Tensor) shapeText() string { return strings.ReplaceAll(fmt.Sprint(t.Shape()), " ", ", ") }
