package library

import (
	"io"
	"io/fs"
	"os"
	"sync"
	"unsafe"

	"github.com/opcc/opcc/internal/runtime/rt"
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
	host          Host
	work          *rt.Workspace
	args          []Operand
	wanted        Results
	written       Results // where the routine writes a result in another type than the wanted one
	reservedBytes float64 // the bytes that it has taken outside the workspace
	sincePoll     int     // the cells that it has gone through since the last poll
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
		c.convertResult(&c.wanted[i], &c.written[i])
		if i < len(operands)-len(c.args) && !c.wanted[i].isComplete() { // a plan can ask any routine for any results
			c.fail("the routine has no result %d of that type", i+1)
		}
	}
	return c.wanted, nil
}

func (c *Call) check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (c *Call) fail(format string, args ...any) { c.check(rt.Invalid(format, args...)) }

// poll ends a call that was cancelled.
func (c *Call) poll() {
	if c.sincePoll = 0; c.work.Context != nil {
		c.check(c.work.Context.Err())
	}
}

// advance counts work on so many cells, and polls now and then.
func (c *Call) advance(cells int) {
	if c.sincePoll += cells; c.sincePoll > 1<<12 {
		c.poll()
	}
}

// reserve charges bytes against the memory limit. A routine calls it before it, or what it calls, allocates them.
func (c *Call) reserve(bytes float64) {
	c.reservedBytes += bytes
	c.check(c.work.CheckLimit(c.reservedBytes))
}

// scratch returns zeros that last for the call.
func scratch[T any](c *Call, rows, cols int) []T {
	var cell T
	c.reserve(float64(rows) * float64(cols) * float64(unsafe.Sizeof(cell)))
	return make([]T, rows*cols)
}

// withRoom returns a list to which so many more items can be appended.
func withRoom[T any](c *Call, list []T, more int) []T {
	if len(list)+more <= cap(list) {
		return list
	}
	return append(scratch[T](c, 2*len(list)+32*more, 1)[:0], list...)
}

func scratchMatrix[T number](c *Call, rows, cols int) dense[T] {
	return dense[T]{scratch[T](c, rows, cols), rows, cols}
}
