package library

import (
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
)

// has reports whether there is an argument i, other than the empty string that stands for none.
func (c *Call) has(i int) bool { return c.args[i].elem != textElem || c.args[i].text != "" }

func (c *Call) numeric(i int) *Operand {
	if c.args[i].elem == textElem {
		c.fail("want a number, not the string %q", c.args[i].text)
	}
	return &c.args[i]
}

// argument returns the argument i, whose cells must not be changed.
func argument[T number](c *Call, i int) dense[T] {
	if o := c.numeric(i); o.elem == elemOf[T]() {
		return dense[T]{cellsIn[T](o), o.Rows, o.Cols}
	}
	return copyOf[T](c, i)
}

// copyOf returns the argument i in memory that the routine may change.
func copyOf[T number](c *Call, i int) dense[T] {
	o := c.numeric(i)
	m := scratchMatrix[T](c, o.Rows, o.Cols)
	convertInto(m.cells, o)
	return m
}

func onlyCell[T number](c *Call, i int) T {
	o := c.numeric(i)
	if o.Rows != 1 || o.Cols != 1 {
		c.fail("want a scalar, not a %d x %d matrix", o.Rows, o.Cols)
	}
	var x [1]T
	convertInto(x[:], o)
	return x[0]
}

func (c *Call) real(i int) float64 { return onlyCell[float64](c, i) }

func (c *Call) integer(i int) int { return onlyCell[int](c, i) }

func (c *Call) flag(i int) bool { return c.real(i) != 0 }

// scalarText returns a scalar as print shows it.
func (c *Call) scalarText(i int) string {
	switch c.args[i].elem {
	case textElem:
		return c.args[i].text
	case boolElem:
		return scalar.Text(c.flag(i))
	case intElem:
		return scalar.Text(c.integer(i))
	case f32Elem:
		return scalar.Text(onlyCell[float32](c, i))
	}
	return scalar.Text(c.real(i))
}

// option returns the choice that the argument i names, in any case.
func (c *Call) option(i int, name string, choices ...string) string {
	given := c.scalarText(i)
	for _, choice := range choices {
		if strings.EqualFold(given, choice) {
			return choice
		}
	}
	c.fail("%s is %q, but must be one of %q", name, given, append([]string{}, choices...))
	return ""
}

// requireDefault fails unless the argument i has its default, because the choice made for an option has no use for it.
func (c *Call) requireDefault(i int, name string, byDefault float64, option, choice string) {
	if c.real(i) != byDefault {
		c.fail("%s does not apply to %s=%q", name, option, choice)
	}
}

// dispatch runs the version of a routine that takes the argument i as it is.
func (c *Call) dispatch(i int, single, double func(*Call)) {
	scalar.Choose(c.args[i].elem == f32Elem, single, double)(c)
}

// dispatchExact is [Call.dispatch] on the first argument, for a routine that also takes sized integers, in 64 bits.
func (c *Call) dispatchExact(single, double, signed, unsigned func(*Call)) {
	switch elem := c.args[0].elem; {
	case elem == u64Elem:
		unsigned(c)
	case elem >= i8Elem:
		signed(c)
	default:
		c.dispatch(0, single, double)
	}
}

// sizeOr returns the argument i, unless that is -1.
func sizeOr(c *Call, i, otherwise int) int {
	size := c.integer(i)
	return scalar.Choose(size == -1, otherwise, size)
}

// stackSizes returns the arguments from i on, which are the sizes of the tensor whose rows the first argument holds.
// It returns nil if there are none.
func stackSizes(c *Call, i int) (sizes []int) {
	rows := 1
	for ; i < len(c.args); i++ {
		if sizes = append(sizes, c.integer(i)); i < len(c.args)-1 {
			rows = scalar.MulInts(rows, c.integer(i))
		}
		if c.integer(i) < 0 {
			c.fail("a size cannot be %d", c.integer(i))
		}
	}
	if x := &c.args[0]; sizes != nil && (len(sizes) < 3 || rows != x.Rows || sizes[len(sizes)-1] != x.Cols) {
		c.fail("a %d x %d matrix does not hold the rows of a tensor of the sizes %v", x.Rows, x.Cols, sizes)
	}
	return sizes
}

// commonShape returns the shape that the first count arguments broadcast to.
func commonShape(c *Call, count int) (rows, cols int) {
	rows, cols = 1, 1
	for _, o := range c.args[:count] {
		if o.Rows != 1 && rows != 1 && o.Rows != rows || o.Cols != 1 && cols != 1 && o.Cols != cols {
			c.fail("a %d x %d matrix does not match a %d x %d one", o.Rows, o.Cols, rows, cols)
		}
		rows, cols = scalar.Choose(o.Rows == 1, rows, o.Rows), scalar.Choose(o.Cols == 1, cols, o.Cols)
	}
	return rows, cols
}

// weightsOf returns the weight of each of n things, from an argument that has one for each or one for all.
func weightsOf(c *Call, i, n int) func(int) float64 {
	w := argument[float64](c, i).cells
	if len(w) != n && c.args[i].isMatrix {
		c.fail("there are %d weights for %d values", len(w), n)
	}
	return func(k int) float64 { return w[min(k, len(w)-1)] }
}
