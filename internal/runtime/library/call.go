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

// Call is one run of a routine. It can be used for another once it has been reset.
type Call struct {
	host          Host
	work          *rt.Workspace
	args          []Operand
	wanted        Results
	asked         int     // the results that the caller asked for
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
	for i := range operands {
		if o := &operands[i]; o.isResult {
			c.Want(*o)
		} else {
			*c.NextArg() = *o
		}
	}
	if err = c.Run(w, host, routine); err == nil {
		results = c.wanted
	}
	c.Reset()
	idleCalls.Put(c)
	return results, err
}

// NextArg adds an argument, for the caller to set in place. Copying operands would be most of the cost of a small call.
func (c *Call) NextArg() *Operand {
	c.args = append(c.args, Operand{})
	return &c.args[len(c.args)-1]
}

// Want asks for the next result.
func (c *Call) Want(o Operand) {
	c.wanted[c.asked] = o
	c.asked++
}

// Run calls a routine with the arguments that have been added.
func (c *Call) Run(w *rt.Workspace, host Host, routine func(*Call)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.err
		default:
			err = rt.Failed("the library failed: %v", cause)
		}
	}()
	c.host, c.work = host, w
	for i := c.asked; i < len(c.wanted); i++ {
		c.wanted[i] = WantSizes()
	}
	c.poll()
	routine(c)
	for i := range c.asked {
		if c.convertResult(&c.wanted[i], &c.written[i]); !c.wanted[i].isComplete() { // a plan can ask any routine for any results
			c.fail("the routine has no result %d of that type", i+1)
		}
	}
	return nil
}

// Result returns a result of the routine that has run.
func (c *Call) Result(i int) *Operand { return &c.wanted[i] }

// Reset drops the operands.
func (c *Call) Reset() {
	args := c.args
	clear(args)
	*c = Call{}
	c.args = args[:0]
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
