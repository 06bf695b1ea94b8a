package library

import (
	"github.com/opcc/opcc/internal/runtime/rt"
)

// ScatterRows maps (X, rows, updates, reduction) to X with row i of updates written to row rows[i], counting from 0, for
// each i in turn. The reduction is "none", or says how the old and the new row combine. The result may alias X.
func ScatterRows(c *Call) {
	x, rows, updates := &c.args[0], argument[int64](c, 1).cells, &c.args[2]
	if updates.Rows != len(rows) || updates.Cols != x.Cols || updates.elem != x.elem {
		c.fail("%d x %d updates do not fit %d rows of a %d x %d matrix", updates.Rows, updates.Cols, len(rows), x.Rows, x.Cols)
	}
	for _, row := range rows {
		if c.advance(1); row < 0 || row >= int64(x.Rows) {
			c.fail("the index %d is outside an axis of size %d", row, x.Rows)
		}
	}
	if c.args[3].text != "none" {
		c.dispatchExact(reduceRows[float32], reduceRows[float64], reduceRows[int64], reduceRows[uint64])
		return
	}
	out, from, width := resultBytes(c, 0, x.Rows, x.Cols), cellsIn[byte](updates), x.Cols*x.elem.size()
	rt.Copy(out, cellsIn[byte](x))
	for i, row := range rows {
		c.advance(1 + x.Cols)
		copy(out[int(row)*width:], from[i*width:][:width])
	}
}

func reduceRows[T number](c *Call) {
	rows, updates := argument[int64](c, 1).cells, argument[T](c, 2)
	out := result[T](c, 0, c.args[0].Rows, updates.cols)
	convertInto(out.cells, &c.args[0])
	reduction := c.option(3, "the reduction", "add", "mul", "min", "max")
	for i, row := range rows {
		c.advance(1 + out.cols)
		switch to, from := out.row(int(row)), updates.row(i); reduction {
		case "add":
			for j, x := range from {
				to[j] += x
			}
		case "mul":
			for j, x := range from {
				to[j] *= x
			}
		case "min":
			for j, x := range from {
				to[j] = min(to[j], x)
			}
		default:
			for j, x := range from {
				to[j] = max(to[j], x)
			}
		}
	}
}

// NonZero maps bools to a column of the places of those that are true, counting from 0.
func NonZero(c *Call) {
	truths, count := cellsIn[byte](&c.args[0]), 0
	for _, truth := range truths {
		c.advance(1)
		count += int(min(truth, 1))
	}
	out := result[int64](c, 0, count, 1).cells
	for i, next := 0, 0; next < count; i++ { // without a branch on the data
		c.advance(1)
		out[next] = int64(i)
		next += int(min(truths[i], 1))
	}
}
