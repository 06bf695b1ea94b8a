package library

import (
	"fmt"

	"github.com/opcc/opcc/internal/data/scalar"
)

// result returns the memory of the result i, in which the routine must set every cell.
func result[T number](c *Call, i, rows, cols int) dense[T] {
	o := c.sized(i, rows, cols)
	if o.elem == elemOf[T]() {
		return dense[T]{claim[T](c, o), rows, cols}
	}
	if other := &c.written[i]; o.isMatrix {
		*other = Matrix(scratch[T](c, rows, cols), rows, cols)
	} else {
		*other = WantScalar[T]()
	}
	return dense[T]{cellsIn[T](&c.written[i]), rows, cols}
}

// resultBytes is [result] for a routine that moves cells of the wanted type.
func resultBytes(c *Call, i, rows, cols int) []byte { return claim[byte](c, c.sized(i, rows, cols)) }

// sized gives the result i its sizes.
func (c *Call) sized(i, rows, cols int) *Operand {
	o := &c.wanted[i]
	if rows < 0 || cols < 0 {
		c.fail("a matrix cannot be %d x %d", rows, cols)
	}
	if o.Rows >= 0 && o.Rows != rows || o.Cols >= 0 && o.Cols != cols { // kernels trust the sizes
		c.fail("the result is %d x %d, not %s x %s", rows, cols, sizeText(o.Rows), sizeText(o.Cols))
	}
	o.Rows, o.Cols = rows, cols
	return o
}

// isComplete reports whether a result has its sizes, and the cells that were asked for.
func (o *Operand) isComplete() bool {
	return !o.isMatrix || o.Rows >= 0 && o.Cols >= 0 && (o.elem == anyElem || len(o.memory) >= o.Rows*o.Cols*o.elem.size())
}

func sizeText(size int) string { return scalar.Choose(size < 0, "?", fmt.Sprint(size)) }

// zeroResult is result with every cell 0.
func zeroResult[T number](c *Call, i, rows, cols int) dense[T] {
	m := result[T](c, i, rows, cols)
	clear(m.cells)
	return m
}

func claim[T number](c *Call, o *Operand) []T {
	if o.isMatrix {
		memory, err := c.work.Bytes(o.slot, o.Rows, o.Cols, o.elem.size())
		c.check(err)
		c.reserve(0)
		o.memory = memory
	}
	return cellsIn[T](o)
}

// convertResult converts a result that the routine wrote in another type than the wanted one.
func (c *Call) convertResult(to, from *Operand) {
	switch {
	case from.elem == anyElem || to.elem == anyElem:
	case to.elem == f32Elem:
		convertInto(claim[float32](c, to), from)
	case to.elem == f64Elem:
		convertInto(claim[float64](c, to), from)
	case to.elem.size() == 1: // the sign makes no difference to the bits of an integer
		convertInto(claim[uint8](c, to), from)
	case to.elem.size() == 2:
		convertInto(claim[uint16](c, to), from)
	case to.elem.size() == 4:
		convertInto(claim[uint32](c, to), from)
	default:
		convertInto(claim[uint64](c, to), from)
	}
}
