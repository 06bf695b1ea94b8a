package blockfile

import (
	"iter"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/tensor"
)

// Output describes a file of tall arrays, side by side.
type Output struct {
	Path    string
	Read    Read // holds the options for writing, since a Read can be sent to another process
	Arrays  []OutputArray
	Rows    int
	IsTable bool // a CSV file has a header of their names
}

// OutputArray is an array of an [Output].
type OutputArray struct {
	Key, Name string
	Type      tensor.Type
	Shape     []int // without the rows
}

// TakesBlocks reports whether the file's format can be written a block at a time.
func (o *Output) TakesBlocks() bool {
	return framefile.IsColumnar(o.Path, o.Read.Options) || format.WritesBlocks(o.Path, o.Read.Options, o.Arrays[0].Type)
}

// Named returns a block of each array under its name, and in its own rank.
func (o *Output) Named(blocks []tensor.Tensor) []datafile.Array {
	arrays := make([]datafile.Array, len(blocks))
	for i, a := range o.Arrays {
		arrays[i] = datafile.Array{Key: a.Key, Name: a.Name, Tensor: blocks[i].Convert(a.Type).Reshape(slices.Concat([]int{blocks[i].Rows()}, a.Shape)...)}
	}
	return arrays
}

// Outline returns the arrays without any rows.
func (o *Output) Outline() []datafile.Array {
	empty := make([]tensor.Tensor, len(o.Arrays))
	for i, a := range o.Arrays {
		if empty[i] = tensor.Shaped([]string{}, 0); a.Type != tensor.String {
			empty[i] = tensor.FromBytes(a.Type, nil, 0)
		}
	}
	return o.Named(empty)
}

// Writer is a sink that stages an output.
type Writer struct {
	block  []tensor.Tensor
	resume func() (struct{}, bool)
	stop   func()
	err    error
}

// Stage returns the writer of an output for which [Output.TakesBlocks] holds. The caller must close it, and may commit
// the batch only if it has given it all the rows.
func (o *Output) Stage(b *atomicfile.Batch) *Writer {
	w := &Writer{}
	// The formats' writers ask for blocks, while a pass hands them out, so they run as a coroutine.
	w.resume, w.stop = iter.Pull(func(wait func(struct{}) bool) {
		w.err = o.stage(b, func(yield func([]datafile.Array) bool) {
			for yield(o.Named(w.block)) && wait(struct{}{}) { //nolint:revive // the conditions do the work
			}
		})
	})
	return w
}

func (o *Output) stage(b *atomicfile.Batch, blocks iter.Seq[[]datafile.Array]) error {
	options := o.Read.Options
	if !framefile.IsColumnar(o.Path, options) {
		return datafile.StageBlocks(b, o.Path, options, o.Outline(), o.Rows, o.IsTable, blocks)
	}
	like, err := framefile.FromArrays(o.Outline())
	if err != nil {
		return format.CannotWrite(o.Path, err)
	}
	options.DataType = "matrix"
	return framefile.StageFrames(b, o.Path, framefile.Options{Options: options}, like, o.Rows, func(yield func(*frame.Frame) bool) {
		for block := range blocks {
			if f, _ := framefile.FromArrays(block); !yield(f) { // they have equally many rows
				return
			}
		}
	})
}

// Write implements partition.Sink.
func (w *Writer) Write(blocks []tensor.Tensor) error {
	w.block = blocks
	w.resume()
	return w.err
}

// Close ends the file.
func (w *Writer) Close() error {
	w.stop()
	return w.err
}
