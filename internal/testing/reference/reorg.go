package reference

import (
	"slices"

	"github.com/opcc/opcc/tensor"
)

var reorgOps = []builtin{
	stacked(builtin{"TRANSPOSE t", "X", func(c *call) value { return c.arg("X").transposed() }}),
	stacked(builtin{"REV rev", "X", func(c *call) value {
		x := c.arg("X")
		return build(x.rows, x.cols, func(i, j int) cell { return x.at(x.rows-1-i, j) })
	}}),
	{"ROLL roll", "X shift", func(c *call) value {
		x, shift := c.arg("X"), c.integer("shift")
		return build(x.rows, x.cols, func(i, j int) cell { return x.at((i-shift%x.rows+x.rows)%x.rows, j) })
	}},
	{"DIAG diag", "X", func(c *call) value {
		x := c.arg("X")
		if x.cols != 1 {
			return c.diagonal(x)
		}
		return build(x.rows, x.rows, func(i, j int) cell { return choose(boolean(i == j), x.cells[i], cell{zero: unsigned}) })
	}},
	{"RESHAPE", "X rows cols byrow", func(c *call) value { return c.reshape(c.arg("X")) }},
	stacked(builtin{"RBIND rbind", "...", func(c *call) value { return c.stack(mapped(c.args, c.common)...) }}),
	stacked(builtin{"CBIND cbind", "...", func(c *call) value { return c.beside(mapped(c.args, c.common)...) }}),
	stacked(builtin{"APPEND append MAPPEND RAPPEND GAPPEND GALIGNEDAPPEND", "A B cbind", func(c *call) value {
		if c.flag("cbind", true) {
			return c.beside(c.arg("A"), c.arg("B"))
		}
		return c.stack(c.arg("A"), c.arg("B"))
	}}),
	triangle("LOWERTRI lower.tri", func(i, j int) bool { return j < i }),
	triangle("UPPERTRI upper.tri", func(i, j int) bool { return j > i }),
	{"RMEMPTY removeEmpty", "target margin select empty.return", removeEmpty},
	{"REXPAND", "target max dir cast ignore", oneHot},
	{"RIGHT_INDEX", "X rl ru cl cu", func(c *call) value {
		x := c.arg("X")
		return x.block(c.rectangle(x))
	}},
	{"LEFT_INDEX MAPLEFTINDEX", "X Y rl ru cl cu", leftIndex},
	{"SCATTER", "X I rows", scatter},
	{"gather", "X rows", func(c *call) value {
		x, rows := c.arg("X"), c.integers("rows")
		for _, i := range rows {
			c.require(1 <= i && i <= x.rows, "row %d is outside %s", i, x.shape())
		}
		return build(len(rows), x.cols, func(i, j int) cell { return x.at(rows[i]-1, j) })
	}},
}

func scatter(c *call) value {
	x, rows := c.arg("X"), c.size("rows")
	totals := make([]accumulator, rows*x.cols)
	for i, row := range c.integers("I") {
		c.require(1 <= row && row <= rows, "row %d is outside %d rows", row, rows)
		for j, cell := range x.row(i) {
			totals[(row-1)*x.cols+j].add(cell)
		}
	}
	return build(rows, x.cols, func(i, j int) cell { return totals[i*x.cols+j].running(c.arithmetic) })
}

func (c *call) diagonal(x value) value {
	c.require(x.rows == x.cols, "%s is not square", x.shape())
	return build(x.rows, 1, func(i, _ int) cell { return x.at(i, i) })
}

func (c *call) reshape(x value) value {
	rows, cols := c.size("rows"), c.size("cols")
	c.require(rows*cols == len(x.cells), "cannot reshape %s to %d x %d", x.shape(), rows, cols)
	if c.flag("byrow", true) {
		return value{rows: rows, cols: cols, cells: x.cells}
	}
	return value{rows: cols, cols: rows, cells: x.transposed().cells}.transposed()
}

func (c *call) stack(parts ...value) (x value) {
	for i, part := range parts {
		c.require(i == 0 || part.cols == x.cols, "cannot join %s to %s", part.shape(), x.shape())
		x.rows, x.cols, x.cells = x.rows+part.rows, part.cols, append(x.cells, part.cells...)
	}
	return x
}

func (c *call) beside(parts ...value) value {
	return c.stack(mapped(parts, value.transposed)...).transposed()
}

func triangle(names string, inside func(i, j int) bool) builtin {
	return stacked(builtin{names, "target diag values", func(c *call) value {
		x, diagonal, values := c.arg("target"), c.flag("diag", false), c.flag("values", false)
		return build(x.rows, x.cols, func(i, j int) cell {
			kept := inside(i, j) || diagonal && i == j
			if kept && values {
				return x.at(i, j)
			}
			return boolean(kept)
		})
	}})
}

func removeEmpty(c *call) value {
	x, byColumn := c.arg("target"), c.option("margin", "rows", "cols") == "cols"
	c.elem = x.elem
	if byColumn {
		x = x.transposed()
	}
	selector := x
	if c.has("select") {
		selector = column(c.raw("select").cells)
		c.require(selector.rows == x.rows, "select has %d cells, not %d", selector.rows, x.rows)
	}
	kept := value{cols: x.cols}
	for i := range x.rows {
		if decide(fold(or, exact(0), selector.row(i)), c.pos) != 0 {
			kept.rows, kept.cells = kept.rows+1, append(kept.cells, x.row(i)...)
		}
	}
	if kept.rows == 0 && c.flag("empty.return", true) {
		kept = zeros(1, x.cols)
	}
	if byColumn {
		return kept.transposed()
	}
	return kept
}

func oneHot(c *call) value {
	v := c.arg("target")
	if c.flag("cast", true) {
		v = v.each(truncate)
	}
	for _, x := range v.cells {
		c.require(x.v > 0 || x.isNaN() || c.flag("ignore", false), "the index %v is not positive", x.v)
	}
	out := build(len(v.cells), c.size("max"), func(i, j int) cell { return equal(v.cells[i], count(j+1)) })
	if c.option("dir", "cols", "rows") == "rows" {
		return out.transposed()
	}
	return out
}

// rectangle checks the bounds of an index. A range that ends just before its start is empty.
func (c *call) rectangle(x value) (top, left, rows, cols int) {
	top, left = c.integer("rl")-1, c.integer("cl")-1
	rows, cols = c.integer("ru")-top, c.integer("cu")-left
	c.require(min(top, left, rows, cols) >= 0 && top+rows <= x.rows && left+cols <= x.cols,
		"[%d:%d, %d:%d] is outside %s", top+1, top+rows, left+1, left+cols, x.shape())
	return top, left, rows, cols
}

// leftIndex keeps the type of a matrix that has one.
func leftIndex(c *call) value {
	if elem := c.raw("X").elem; elem == tensor.Float32 || elem == tensor.Float64 {
		c.elem = elem
	}
	x, y := c.arg("X"), c.arg("Y")
	top, left, rows, cols := c.rectangle(x)
	c.require(y.scalar || y.rows == rows && y.cols == cols, "cannot store %s in %d x %d", y.shape(), rows, cols)
	x.cells = slices.Clone(x.cells)
	for i := range rows {
		for j := range cols {
			x.row(top + i)[left+j] = y.at(min(i, y.rows-1), min(j, y.cols-1))
		}
	}
	return x
}
