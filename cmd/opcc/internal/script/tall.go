package script

import (
	"errors"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/cmd/opcc/internal/transform"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// A tall matrix is a lazy value of package partition. A trace that takes one goes to that package, not to the JIT.

func (in *interpreter) tallEngine() *partition.Engine {
	if in.engine == nil {
		in.engine = partition.NewEngine(in.ctx, partition.Options{
			Memory: in.MemoryLimit, Held: func() int { return in.heap.liveBytes }, Threads: in.Threads, Log: in.Explain,
			Compiler: compiler.Options{HostFiles: true}, JIT: slices.Concat(in.JIT, []jit.Option{jit.HostFiles(), jit.Output(in.Output)}),
		})
	}
	return in.engine
}

func (in *interpreter) stores() blockfile.Stores {
	return in.Spark.Stores(in.MemoryLimit, in.Threads)
}

func tallValue(v *partition.Value) value {
	return value{kind: tall, object: &object{refCount: 1, rows: v.Shape()[0], cols: v.Shape()[1], lazy: v}}
}

// isStored reports whether a value is a tall matrix that depends on a table, and so is not merely generated.
func (v value) isStored() bool { return v.kind == tall && v.lazy.Table() != nil }

// source returns the one array of a table.
func (in *interpreter) source(name string, table partition.Table, a partition.Array) value {
	v := in.tallEngine().Source(name, partition.Window{Table: table}, 0, a)
	if !v.IsTall() {
		return in.newMatrix(0, a.Shape[1])
	}
	return tallValue(v)
}

func (in *interpreter) openTable(store blockfile.Store, sample *blockfile.Sample, read blockfile.Read) value {
	table, arrays, err := blockfile.Open(in.ctx, store, &blockfile.Spec{Sample: sample, Reads: []blockfile.Read{read}})
	in.must(err)
	return in.source(sample.Path, table, arrays[0])
}

// storedFrame returns a frame that stays in its file, if that can be read in blocks.
func (in *interpreter) storedFrame(path string, o datafile.Options, schema []frame.Type) (_ value, ok bool) {
	var store blockfile.Store = in.stores().Files(in.heap.liveBytes)
	if in.Spark != nil && spark.Writes(path, o) || spark.IsURL(path) {
		store = in.Spark
	}
	sample, err := store.Sample(in.ctx, path, o)
	if errors.Is(err, blockfile.ErrWhole) || err == nil && sample.Format == blockfile.Binary {
		return value{}, false
	}
	in.must(err)
	first, err := framefile.Read(path, framefile.Options{Options: sample.Reading(o)})
	in.must(err)
	return value{kind: storedFrame, object: &object{refCount: 1, rows: -1, cols: len(first.Columns), open: func(how *blockfile.FrameRead) value {
		how.Schema = schema
		return in.openTable(store, sample, blockfile.Read{Options: o, Frame: how})
	}}}, true
}

func (in *interpreter) countRows(f value) {
	if f.rows < 0 {
		counted := f.open(&blockfile.FrameRead{CountOnly: true})
		f.rows = counted.rows
		in.heap.release(counted)
	}
}

// isTall reports whether a trace takes a tall matrix, or makes one from small values, as matrix(1, nrow(X), 1) does.
func (in *interpreter) isTall(p *program, t *trace.Trace) bool {
	if takesOne := anyOf(tall, in.recorder.given); takesOne || in.engine == nil {
		return takesOne
	}
	isLarge := func(rows, cols int) bool { return in.engine.HasRowCount(rows) || in.engine.HasRowCount(cols) }
	return !slices.ContainsFunc(t.Inputs, func(input trace.Input) bool { return isLarge(input.Rows(), input.Cols()) }) &&
		slices.ContainsFunc(p.Func.Results, func(d graph.Decl) bool { return isLarge(p.Size(t, d.Type.Rows), p.Size(t, d.Type.Cols)) })
}

// lendTallInputs wraps the dense inputs with the most rows as tables, so that a trace that has run out of memory can run
// again in blocks. It reports false if that would repeat an effect, or if no input is tall enough.
func (in *interpreter) lendTallInputs(p *program) bool {
	const leastRows = 256
	isDense := func(v value) bool { return v.kind == matrix && v.sparse == nil && v.base == nil }
	rows := 0
	for _, v := range in.recorder.given {
		if isDense(v) {
			rows = max(rows, v.rows)
		}
	}
	if rows < leastRows || p.Func.Body.Contains(func(n *graph.Node) bool { return n.Op == graph.Library && n.Effect }) {
		return false
	}
	for _, v := range in.recorder.given {
		if isDense(v) && v.rows == rows && !v.lent {
			table := partition.Window{Table: partition.InMemory(v.tensor())}
			v.lent, v.lazy = true, in.tallEngine().Source("a matrix in memory", table, 0, partition.Array{Type: tensor.Float64, Shape: []int{v.rows, v.cols}})
		}
	}
	return true
}

// encodedInBlocks is [arguments.encoded] for a result that does not fit in memory.
func (a arguments) encodedInBlocks(e *transform.Encoder, f *frame.Frame) value {
	spill, rows, each := &partition.Spill{}, 0, max(1<<17/max(e.Width(), 1), 1)
	for from := 0; from < f.Rows; from += each {
		t, err := e.Apply(a.ctx, f.Slice(from, min(from+each, f.Rows), 0, len(f.Columns)))
		a.check(err)
		a.check(spill.Write([]tensor.Tensor{t}))
		rows += t.Rows()
	}
	return a.source("an encoded frame", spill, partition.Array{Type: tensor.Float64, Shape: []int{rows, e.Width()}})
}

func (in *interpreter) runTall(p *program, t *trace.Trace, results []*object) error {
	var args []*partition.Value
	for _, source := range p.Sources[len(p.Func.Sizes):] {
		if v := in.recorder.given[source.Input]; v.object != nil && v.lazy != nil {
			args = append(args, v.lazy)
		} else {
			args = append(args, partition.Local(t.Inputs[source.Input].Tensor))
		}
	}
	values, err := in.tallEngine().Call(p.Func, args)
	if err == nil {
		err = in.engine.Finish(values...)
	}
	for i := 0; i < len(values) && err == nil; i++ {
		if values[i], err = in.engine.Retain(values[i]); err != nil {
			break
		}
		switch v, cells, outcome := values[i], values[i].Cells(), &results[p.Results[i]].computed; {
		case v.IsTall():
			*outcome = tallValue(v)
		case !p.Func.Results[i].Matrix:
			*outcome = scalarValue(&cells)
		case cells.IsScalar():
			*outcome = in.copyOf([]float64{cells.Float64()}, 1, 1)
		default:
			*outcome = in.importMatrix(cells)
		}
	}
	return err
}

// collectTall brings a tall matrix into memory, for the operation in progress.
func (in *interpreter) collectTall(v *partition.Value) value {
	user := &graph.Node{Pos: in.pos, Opcode: "this"}
	if in.applying != nil && in.applying.pos == in.pos {
		if call, ok := in.applying.Expr.(*syntax.Call); ok {
			user.Opcode = call.Name
		}
	}
	cells, err := in.tallEngine().Collect(v, user)
	in.must(err)
	return in.adoptMatrix(cells.Reshape(v.Shape()...))
}

// overwriteTall is X[rows, cols] = v where either is tall, and so gives a new matrix.
func (in *interpreter) overwriteTall(target *expr, m *value, rows, cols span, v value) {
	args := []value{retain(*m), retain(v), intValue(rows.from + 1), intValue(rows.to), intValue(cols.from + 1), intValue(cols.to)}
	call := &syntax.Call{At: syntax.At{Pos: target.pos}, Name: "LEFT_INDEX"}
	for i := range args {
		call.Args = append(call.Args, syntax.Arg{Value: operandName(target, i)})
	}
	in.replace(m, in.recordOp(&expr{Expr: call, pos: target.pos, site: trace.Site{ID: target.site.ID, Expr: call, Results: 1}}, args))
	in.heap.releaseAll(args)
}

// writeTall writes a matrix as its blocks are made, and reports whether its layout and the format allow that.
func (in *interpreter) writeTall(v *partition.Value, path string, o datafile.Options) bool {
	out := &blockfile.Output{Path: path, Read: blockfile.Read{Options: o}, Rows: v.Shape()[0]}
	out.Arrays = []blockfile.OutputArray{{Type: tensor.Float64, Shape: v.Shape()[1:]}}
	if !partition.CanWrite(v) || !out.TakesBlocks() || o.Key != "" {
		return false
	}
	e := in.tallEngine()
	if folder := spark.FolderFor(v, out); folder != nil {
		e.Write(folder, v)
		in.must(e.Finish())
		in.must(in.Spark.Commit(in.ctx))
		return true
	}
	batch := atomicfile.Batch{Context: in.ctx}
	defer batch.Discard()
	w := out.Stage(&batch)
	defer w.Close()
	e.Write(w, v)
	in.must(e.Finish())
	in.must(w.Close())
	in.must(batch.Commit())
	return true
}
