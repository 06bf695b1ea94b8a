package library

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"unsafe"

	"github.com/opcc/opcc/internal/rt"
)

// Host is what routines may touch. The zero value is nothing.
type Host struct {
	Output io.Writer // takes what is printed
	Files  fs.FS     // may be read
	// HostFiles lets routines read and write at the operating system's paths instead.
	HostFiles bool
}

// Process returns the host of a generated package.
func Process() Host { return Host{Output: os.Stdout, HostFiles: true} }

// Results holds what a routine gives, in order.
type Results [3]Operand

// Call is one run of a routine.
type Call struct {
	host    Host
	work    *rt.Workspace
	args    []Operand
	wanted  Results
	written Results // where the routine writes a result in another type than the wanted one
	held    float64 // the bytes that it has taken outside the workspace
}

var idleCalls = sync.Pool{New: func() any { return new(Call) }}

// abort is the panic of a routine that fails.
type abort struct{ err error }

// Run calls a routine. The operands are its arguments, and then the results that are asked for.
func Run(w *rt.Workspace, host Host, routine func(*Call), operands ...Operand) (results Results, err error) {
	c := idleCalls.Get().(*Call)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			err = rt.Failed("the library failed: %v", cause)
		}
		clear(c.args)
		*c = Call{args: c.args[:0]}
		idleCalls.Put(c)
	}()
	c.host, c.work = host, w
	fillCells(c.wanted[:], WantSizes())
	for i, o := range operands {
		if o.isResult {
			c.wanted[i-len(c.args)] = o
		} else {
			c.args = append(c.args, o)
		}
	}
	c.poll()
	routine(c)
	for i := range c.written {
		c.deliver(&c.wanted[i], &c.written[i])
	}
	return c.wanted, nil
}

func (c *Call) deliver(to, from *Operand) {
	switch {
	case from.elem == anyElem:
	case to.elem == f32Elem:
		convertInto(claim[float32](c, to), from)
	case to.elem == f64Elem:
		convertInto(claim[float64](c, to), from)
	case to.elem == intElem || to.elem == boolElem:
		convertInto(claim[int](c, to), from)
	}
}

func (c *Call) check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (c *Call) fail(format string, args ...any) { c.check(rt.Invalid(format, args...)) }

// poll ends a call that was cancelled.
func (c *Call) poll() {
	if c.work.Context != nil {
		c.check(c.work.Context.Err())
	}
}

// pollAt is poll for the step i of a loop of cheap steps.
func (c *Call) pollAt(i int) {
	if i&0xffff == 0xffff {
		c.poll()
	}
}

// reserve comes before the routine, or what it calls, allocates so many bytes.
func (c *Call) reserve(bytes float64) {
	c.held += bytes
	c.check(c.work.Afford(c.held))
}

// scratch returns zeros that last for the call.
func scratch[T any](c *Call, rows, cols int) []T {
	var cell T
	c.reserve(float64(rows) * float64(cols) * float64(unsafe.Sizeof(cell)))
	return make([]T, rows*cols)
}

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
	m := dense[T]{scratch[T](c, o.Rows, o.Cols), o.Rows, o.Cols}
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

// spell returns a scalar as print shows it.
func (c *Call) spell(i int) string {
	switch c.args[i].elem {
	case textElem:
		return c.args[i].text
	case boolElem:
		return rt.Text(c.flag(i))
	case intElem:
		return rt.Text(c.integer(i))
	case f32Elem:
		return rt.Text(onlyCell[float32](c, i))
	}
	return rt.Text(c.real(i))
}

// option returns the argument i, which must be one of the choices.
func (c *Call) option(i int, name string, choices ...string) string {
	given := c.spell(i)
	for _, choice := range choices {
		if given == choice {
			return given
		}
	}
	c.fail("%s is %q, but must be one of %q", name, given, append([]string{}, choices...))
	return ""
}

// result returns the memory of the result i, in which the routine must set every cell.
func result[T number](c *Call, i, rows, cols int) dense[T] {
	o := &c.wanted[i]
	if rows < 0 || cols < 0 {
		c.fail("a matrix cannot be %d x %d", rows, cols)
	}
	if o.Rows >= 0 && o.Rows != rows || o.Cols >= 0 && o.Cols != cols { // kernels trust the sizes
		c.fail("the result is %d x %d, not %s x %s", rows, cols, sizeText(o.Rows), sizeText(o.Cols))
	}
	if o.Rows, o.Cols = rows, cols; o.elem == elemOf[T]() {
		return dense[T]{claim[T](c, o), rows, cols}
	}
	if other := &c.written[i]; o.isMatrix {
		*other = Matrix(scratch[T](c, rows, cols), rows, cols)
	} else {
		*other = WantScalar[T]()
	}
	return dense[T]{cellsIn[T](&c.written[i]), rows, cols}
}

func sizeText(size int) string { return rt.Choose(size < 0, "?", fmt.Sprint(size)) }

// zeroResult is result with every cell 0.
func zeroResult[T number](c *Call, i, rows, cols int) dense[T] {
	m := result[T](c, i, rows, cols)
	clear(m.cells)
	return m
}

func claim[T number](c *Call, o *Operand) []T {
	if o.isMatrix {
		cells, err := rt.Take[T](c.work, o.slot, o.Rows, o.Cols)
		c.check(err)
		c.reserve(0)
		o.memory = bytesOf(cells)
	}
	return cellsIn[T](o)
}

// dispatch runs the version of a routine that takes the argument i as it is.
func (c *Call) dispatch(i int, single, double func(*Call)) {
	rt.Choose(c.args[i].elem == f32Elem, single, double)(c)
}
