// Package partition runs functions on arrays that are too tall for memory, or that lie on other machines.
//
// It walks a checked function with the sizes of one call, and builds a graph of lazy values. A value that depends on a
// [Table] is tall: one of its axes runs along the table's rows, and each block of those rows gives a part of it. An
// aggregate over that axis is a join: each block gives a small partial result, and those are combined in order.
// All other values are local. A tall value is stored if it depends on a table, and generated if, like seq(1, n), any
// block can compute its part from the row numbers alone.
//
// A tall value is not materialised. When a join is needed, all the joins that are ready share one [Pass], whose [Step]
// is the fused work on a block. The local work between two passes is compiled as one function. An operation that has no
// rule for dividing it takes its operands whole, if they fit in memory.
package partition

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// Options configure an [Engine].
type Options struct {
	Memory   int        // in bytes; what the machine has if 0
	Held     func() int // returns how much of that the caller holds; may be nil
	Threads  int        // GOMAXPROCS if 0
	Compiler compiler.Options
	JIT      []jit.Option
	Log      func(string) // takes a description of each pass; may be nil
	// AggregatesOnly refuses work that would give out single rows of a table.
	AggregatesOnly bool
}

// Engine evaluates values. It is not safe for concurrent use.
type Engine struct {
	Options
	ctx       context.Context
	programs  programs
	rowCounts []int // the rows of each table so far

	effects    []*Value // that have not run, in order
	joins      []*Value // likewise
	masks      []*Value // see [Engine.guardMasks]
	dictionary []string // of the function in progress
	hasText    bool     // that function has tensors of strings
	recomputes bool     // some float has been joined, so a later pass may compute the values before it again

	passes   int
	mostRows int  // of a block; tests lower it
	dry      bool // a dry run, which only lists the passes: nothing runs, and no value gets cells
}

// NewEngine returns an engine, which the caller must close.
func NewEngine(ctx context.Context, o Options) *Engine {
	o.Memory = cmp.Or(o.Memory, sysmem.AvailableBytes())
	return &Engine{Options: o, ctx: ctx, mostRows: math.MaxInt}
}

// Close frees the compiled code.
func (e *Engine) Close() { e.programs.clear() }

// Begin starts a new request: it drops any work that has not run, and puts later work under ctx.
func (e *Engine) Begin(ctx context.Context) { e.ctx, e.effects, e.joins, e.masks = ctx, nil, nil, nil }

// Available returns the bytes of memory that the caller does not hold.
func (e *Engine) Available() int {
	if e.Held == nil {
		return e.Memory
	}
	return max(e.Memory-e.Held(), 1)
}

// HasRowCount reports whether some table given to [Engine.Source] has exactly that many rows.
func (e *Engine) HasRowCount(rows int) bool { return slices.Contains(e.rowCounts, rows) }

// Call applies a function to values. It runs only what sizes and control flow need: [Engine.Finish] runs the rest.
func (e *Engine) Call(f *graph.Func, args []*Value) (results []*Value, err error) {
	defer catch(&err)
	e.dictionary, e.recomputes = f.Dictionary, e.recomputes || f.Recomputed
	e.hasText = slices.ContainsFunc(slices.Concat(f.Params, f.Results), func(d graph.Decl) bool { return d.External == tensor.String })
	return e.call(f, args), nil
}

// Finish runs the effects of a call, fills the sinks, and computes those of the values that are not tall.
func (e *Engine) Finish(values ...*Value) (err error) {
	defer catch(&err)
	needed := slices.Clone(e.joins)
	for _, v := range values {
		if v.IsTall() {
			needed = append(needed, localOperands(v)...)
		} else {
			needed = append(needed, v)
		}
	}
	e.compute(needed...)
	e.checkMasks()
	return nil
}

// Retain prepares a value that [Engine.Finish] has been given for use in later calls. The result refers to none of the
// caller's memory, and other engines may use it too.
func (e *Engine) Retain(v *Value) (_ *Value, err error) {
	defer catch(&err)
	v = e.checkpoint(v)
	detach(v)
	return v, nil
}

// Whole returns a value that is not tall, with the same cells. user is the operation that needs them, for an error.
func (e *Engine) Whole(v *Value, user *graph.Node) *Value {
	if v.isStored() {
		return e.collected(v, user)
	}
	return e.renamed(v, v.typ, false).asLocal()
}

// Collect returns all the cells of a value, if they fit in memory.
func (e *Engine) Collect(v *Value, user *graph.Node) (tensor.Tensor, error) {
	whole := e.Whole(v, user)
	err := e.Finish(whole)
	return whole.cells, err
}

// Sink takes the blocks of some tall values in order. Their memory is valid during the call alone.
type Sink interface {
	Write(blocks []tensor.Tensor) error
}

// SinkFunc is a function as a [Sink].
type SinkFunc func(blocks []tensor.Tensor) error

// Write implements [Sink].
func (f SinkFunc) Write(blocks []tensor.Tensor) error { return f(blocks) }

// CanWrite reports whether one pass can stream the values together, in the order of their rows.
func CanWrite(values ...*Value) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool {
		return !v.isStored() || v.Layout != byRows || !v.isColocated(values[0]) || v.typ.Shape()[0] != values[0].typ.Shape()[0]
	})
}

// Write has [Engine.Finish] give values to a sink. [CanWrite] must hold for them.
func (e *Engine) Write(sink Sink, values ...*Value) {
	w := &Value{node: values[0].node, extent: values[0].extent, join: Concat, sink: sink}
	for _, v := range values {
		w.args = append(w.args, operand{v, byRows, true})
	}
	e.joins = append(e.joins, w)
}

// failure carries an error up to the exported method that is running.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}
