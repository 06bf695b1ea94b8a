package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// blockRun is a call of a plan's function or a model, a block of rows at a time.
type blockRun struct {
	*runOptions
	*callee
	ctx     context.Context
	engine  *partition.Engine
	checked *graph.Func
	batch   *atomicfile.Batch
	writers []*blockfile.Writer
}

// checked returns the function as it was before any compiler pass. It compiles the source again, since the first
// compilation packed the weights in place.
func (o *runOptions) checked(ctx context.Context, c *callee) (*graph.Func, error) {
	options, file := o.compilerOptions(ctx), c.compiled.Graph.File
	options.CheckOnly = true
	var program *compiler.Program
	var err error
	if c.declared.IsModel {
		program, err = o.source.compile(file.Name, options)
	} else {
		program, err = compiler.Compile(file.Name, file.Text, options)
	}
	if err != nil {
		return nil, err
	}
	return program.Graph.Funcs[slices.IndexFunc(program.Graph.Funcs, func(f *graph.Func) bool { return f.Name == c.Name() })], nil
}

// mayFitInBlocks reports whether a call that has run out of memory can be made again in blocks, without repeating an effect.
func (c *callee) mayFitInBlocks(err error) bool {
	return errors.Is(err, status.OutOfMemory) && slices.ContainsFunc(c.Params(), isTall) &&
		!c.declared.Body.Contains(func(n *graph.Node) bool { return n.Op == graph.Library && n.Effect })
}

// runInBlocks calls the function a block of rows at a time. Tall results are streamed to their files, which are staged in
// the batch and removed from outputs. The other results are returned.
func (o *runOptions) runInBlocks(ctx context.Context, c *callee, args []tensor.Tensor, files *inputFiles, outputs *outputs, printed io.Writer) (_ []tensor.Tensor, err error) {
	r := &blockRun{runOptions: o, callee: c, ctx: ctx, batch: &outputs.batch}
	c.release()
	if r.checked, err = o.checked(ctx, c); err != nil {
		return nil, err
	}
	options := o.compilerOptions(ctx)
	options.WeightsAs = string(o.source.weightsAs)
	r.engine = partition.NewEngine(ctx, partition.Options{
		Memory: int(o.memory), Held: func() int { return files.held }, Threads: o.threads, Compiler: options, JIT: o.jitOptions(ctx, printed), Log: o.log(),
	})
	defer r.engine.Close()
	values, err := r.open(args, files.tables)
	if err == nil {
		values, err = r.engine.Call(r.checked, values)
	}
	if err != nil {
		return nil, err
	}
	return r.finish(values, outputs)
}

// open returns the arguments as values for the engine. If no file is read in blocks, the largest tall argument in memory
// is divided instead, along with every other that has as many rows.
func (r *blockRun) open(args []tensor.Tensor, tables []*inputTable) ([]*partition.Value, error) {
	params, values := r.Params(), mapped(args, partition.Local)
	tables = slices.DeleteFunc(tables, func(t *inputTable) bool { return t.params == nil })
	for _, t := range tables {
		done := showProgress("opening " + t.spec.Path)
		table, arrays, err := blockfile.Open(r.ctx, t.store, &t.spec)
		done()
		if err != nil {
			return nil, asReadFlags(t.spec.Path, err)
		}
		for k, name := range t.params {
			i := slices.Index(mapped(params, paramName), name)
			if args[i].Rows() != t.sampledRows[k] || !isTall(params[i]) {
				return nil, status.Errorf(status.InvalidArguments, "%s is read in blocks of rows, but %s is %s, whose first size is not those", t.spec.Path, name, params[i].Decl)
			}
			arrays[k].Shape = slices.Concat(arrays[k].Shape[:1], args[i].Shape()[1:])
			values[i] = r.engine.Source(name, partition.Window{Table: table}, k, arrays[k])
		}
	}
	if len(tables) > 0 {
		return values, nil
	}
	largest := -1
	for i, p := range params {
		if isTall(p) && (largest < 0 || args[i].Rows()*args[i].Cols() > args[largest].Rows()*args[largest].Cols()) {
			largest = i
		}
	}
	for i, p := range params {
		if isTall(p) && args[i].Rows() == args[largest].Rows() {
			values[i] = r.engine.Source(p.Name, partition.Window{Table: partition.InMemory(args[i])}, 0, partition.Array{Type: args[i].Type(), Shape: args[i].Shape()})
		}
	}
	return values, nil
}

func (r *blockRun) finish(values []*partition.Value, outputs *outputs) ([]tensor.Tensor, error) {
	var written []int
	outputs.files = slices.DeleteFunc(outputs.files, func(f outputFile) bool {
		ok := r.write(f, values, outputs)
		if ok {
			written = append(written, f.results...)
		}
		return ok
	})
	for i, v := range values {
		if d := r.checked.Results[i]; !slices.Contains(written, i) {
			values[i] = r.engine.Whole(v, &graph.Node{Pos: d.Pos, Opcode: "giving " + d.Name + " to anything but an --out file of .npy, CSV, Parquet or Arrow"})
		}
	}
	err := r.engine.Finish(values...)
	for _, w := range r.writers {
		if closing := w.Close(); err == nil {
			err = closing
		}
	}
	results := make([]tensor.Tensor, len(values))
	for i, p := range r.Results() {
		if err != nil || slices.Contains(written, i) {
			continue
		}
		switch results[i] = values[i].Cells().Dense().Convert(p.Type); {
		case r.checked.IsModel:
			results[i] = results[i].Reshape(values[i].Shape()[:len(p.Shape)]...)
		case p.Sparse:
			results[i] = results[i].Reshape(values[i].Shape()...).Sparse()
		case p.Matrix:
			results[i] = results[i].Reshape(values[i].Shape()...)
		}
	}
	return results, withoutFormatAdvice(err)
}

// write has the engine write a file as its blocks are made, and reports whether its results and its format allow that.
func (r *blockRun) write(f outputFile, all []*partition.Value, outputs *outputs) bool {
	values := mapped(f.results, func(i int) *partition.Value { return all[i] })
	out := &blockfile.Output{Path: f.path, Rows: values[0].Shape()[0], IsTable: f.isTable}
	out.Read.MaxBytes = int64(r.memory)
	for k, i := range f.results {
		p := r.Results()[i]
		if p.Sparse || !p.Matrix {
			return false
		}
		out.Arrays = append(out.Arrays, blockfile.OutputArray{Key: f.keys[k], Name: p.Name, Type: p.Type, Shape: values[k].Shape()[1:len(p.Shape)]})
	}
	if !partition.CanWrite(values...) || !out.TakesBlocks() {
		return false
	}
	if folder := spark.FolderFor(values[0], out); folder != nil {
		r.engine.Write(folder, values...)
		outputs.commitFolders = r.cluster.Commit
	} else {
		r.writers = append(r.writers, out.Stage(r.batch))
		r.engine.Write(r.writers[len(r.writers)-1], values...)
	}
	return true
}
