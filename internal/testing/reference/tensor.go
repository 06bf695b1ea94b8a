package reference

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

const maxRank = 8

// tensorOps holds the built-ins that name axes.
var tensorOps = []builtin{
	{"dim", "X k", func(c *call) value {
		sizes := c.raw("X").sizes()
		c.elem = tensor.Int
		return integer(sizes[c.axes("k", len(sizes))[0]])
	}},
	{"reshape", "X sizes", func(c *call) value {
		x, sizes := c.raw("X"), c.integers("sizes")
		c.require(len(sizes) > 0 && len(sizes) <= maxRank && slices.Min(sizes) >= 0 && cellCount(sizes) == len(x.cells),
			"cannot reshape %s to %v", x.shape(), sizes)
		c.elem = x.elem
		return shaped(x.cells, sizes)
	}},
	{"permute", "X axes", func(c *call) value {
		x := c.raw("X")
		axes := c.axes("axes", x.rank())
		c.require(len(axes) == x.rank(), "%s has %d axes, not %d", x.shape(), x.rank(), len(axes))
		c.elem = x.elem
		return x.permuted(axes)
	}},
}

// rowAggregates names, for each aggregate that takes axis=, the one that does its work on rows.
var rowAggregates = map[string]string{
	"sum": "rowSums", "mean": "rowMeans", "var": "rowVars", "sd": "rowSds", "min": "rowMins", "max": "rowMaxs", "prod": "rowProds",
}

// alongAxes returns an aggregate that takes axis=. It makes a row of the cells that go into each result.
func alongAxes(rowAggregate string) builtin {
	return builtin{params: "X axis", run: func(c *call) value {
		x := c.raw("X")
		sizes, reduced := x.sizes(), c.axes("axis", x.rank())
		slices.Sort(reduced)
		var kept []int
		width := 1
		for axis, size := range sizes {
			if slices.Contains(reduced, axis) {
				sizes[axis], width = 1, width*size
			} else {
				kept = append(kept, axis)
			}
		}
		rows := shaped(x.permuted(append(kept, reduced...)).cells, []int{cellCount(sizes), width})
		return shaped(c.delegate(rowAggregate, rows.as(x.elem)).cells, sizes)
	}}
}

// axes returns an argument that lists different axes of a tensor, counted from 0.
func (c *call) axes(param string, rank int) (axes []int) {
	for _, k := range c.integers(param) {
		c.require(1 <= k && k <= rank && !slices.Contains(axes, k-1), "axis %d of %d is absent or repeated", k, rank)
		axes = append(axes, k-1)
	}
	c.require(len(axes) > 0, "%s is empty", param)
	return axes
}

// stacked makes a built-in for matrices act on each matrix of a stack.
func stacked(b builtin) builtin {
	return builtin{b.names, b.params, func(c *call) value {
		elem := c.elem
		return c.eachMatrix(c.args, func(matrices []value) value {
			c.elem = elem
			c.setArgs(matrices)
			return b.run(c)
		})
	}}
}

// eachMatrix applies f to the matching matrices of the operands, repeating those whose leading size is 1 or absent.
func (c *call) eachMatrix(operands []value, f func([]value) value) value {
	var leading []int
	for _, x := range operands {
		leading = padded(leading, len(x.leading))
		for axis, size := range padded(x.leading, len(leading)) {
			c.require(size == 1 || leading[axis] == 1 || size == leading[axis], "%s does not fit a stack of %v", x.shape(), leading)
			if size != 1 {
				leading[axis] = size
			}
		}
	}
	if len(leading) == 0 {
		return f(operands)
	}
	var cells []cell
	var result value
	for i := range cellCount(leading) {
		place := placeOf(i, leading)
		result = f(mapped(operands, func(x value) value { return x.matrixAt(place[len(place)-len(x.leading):]) }))
		cells = append(cells, result.cells...)
	}
	if cellCount(leading) == 0 { // an empty stack still has the shape and type of its matrices
		result = f(mapped(operands, func(x value) value {
			if len(x.leading) == 0 {
				return x
			}
			return zeros(x.rows, x.cols).as(x.elem)
		}))
	}
	return value{leading: leading, rows: result.rows, cols: result.cols, cells: cells}
}

// matrixAt returns one matrix of a stack, as a dense one. Along an axis of size 1, every index gives the same.
func (x value) matrixAt(place []int) value {
	i := 0
	for axis, size := range x.leading {
		i = i*size + min(place[axis], size-1)
	}
	size := x.rows * x.cols
	x.leading, x.cells = nil, x.cells[i*size:(i+1)*size]
	if x.fromSparse {
		return x.each(stored)
	}
	return x
}

// shaped lays cells out in row-major order. One size makes a column.
func shaped(cells []cell, sizes []int) value {
	if len(sizes) == 1 {
		return column(cells)
	}
	last := len(sizes) - 1
	return value{leading: append([]int(nil), sizes[:last-1]...), rows: sizes[last-1], cols: sizes[last], cells: cells}
}

func (x value) rank() int { return len(x.leading) + 2 }

func (x value) sizes() []int { return slices.Concat(x.leading, []int{x.rows, x.cols}) }

// withRank adds or drops leading axes of size 1.
func (x value) withRank(rank int, pos source.Pos) value {
	for x.rank() > rank {
		if x.leading[0] != 1 {
			fail(pos, "%s has more than %d axes", x.shape(), rank)
		}
		x.leading = x.leading[1:]
	}
	x.leading = padded(x.leading, rank-2)
	return x
}

// permuted returns the tensor whose axis i is axes[i] of x.
func (x value) permuted(axes []int) value {
	from := x.sizes()
	sizes := mapped(axes, func(axis int) int { return from[axis] })
	cells, source := make([]cell, len(x.cells)), make([]int, len(axes))
	for i := range cells {
		for axis, index := range placeOf(i, sizes) {
			source[axes[axis]] = index
		}
		cells[i] = x.cells[offsetOf(source, from)]
	}
	return shaped(cells, sizes)
}

// padded returns a copy of sizes, with ones before them if there are fewer than n.
func padded(sizes []int, n int) []int {
	return append(append([]int(nil), slices.Repeat([]int{1}, max(0, n-len(sizes)))...), sizes...)
}

func cellCount(sizes []int) int {
	n := 1
	for _, size := range sizes {
		n *= size
	}
	return n
}

// placeOf returns the index on each axis of the cell at a row-major offset. All count from 0.
func placeOf(offset int, sizes []int) []int {
	place := make([]int, len(sizes))
	for axis, size := range slices.Backward(sizes) {
		offset, place[axis] = offset/size, offset%size
	}
	return place
}

// offsetOf is the inverse of placeOf.
func offsetOf(place, sizes []int) (offset int) {
	for axis, size := range sizes {
		offset = offset*size + place[axis]
	}
	return offset
}
