package spark

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

// job is what all tasks of a Spark job share. Without a step, they only decode their rows, for Spark to cache.
type job struct {
	Spec     *blockfile.Spec
	Step     *partition.PrintedStep
	Shared   []partition.PackedArg
	Returned []bool // by output, whether it goes back to the driver
	Written  int    // the output whose rows go to Spark's writer
	Output   *blockfile.Output
}

// task is the work on one partition.
type task struct {
	Place      blockfile.Place
	Skip, Rows int
	Start      int                   // the rows of the pass before those
	Args       []partition.PackedArg // those that are not shared
}

// The kinds of frames on an executor's pipes.
const (
	arrowFrame  = 'A' // record batches
	textFrame   = 'T' // lines of CSV
	blockFrame  = 'B' // a number of rows, and their arrays
	resultFrame = 'R'
	faultFrame  = 'F'
)

type frameHeader struct {
	Kind   byte
	Length uint64
}

// executor runs one task.
type executor struct {
	job
	task
	in  *bufio.Reader
	out io.Writer
}

// Execute runs a task for driver.py: it reads the job, the task and then the partition's rows. If the task fails, the
// error goes to out as a fault frame, so Execute itself returns only errors of the pipes.
func Execute(ctx context.Context, in io.Reader, out io.Writer) error {
	x := &executor{in: bufio.NewReaderSize(in, 64<<10), out: out}
	if err := x.run(ctx); err != nil {
		return x.send(faultFrame, encoded(partition.FaultOf(err)))
	}
	_, err := io.Copy(io.Discard, x.in)
	return err
}

func (x *executor) receive() (kind byte, data []byte, err error) {
	var h frameHeader
	if err := binary.Read(x.in, binary.LittleEndian, &h); err != nil {
		return 0, nil, err
	}
	data = make([]byte, h.Length)
	_, err = io.ReadFull(x.in, data)
	return h.Kind, data, err
}

func (x *executor) send(kind byte, data []byte) error {
	err := binary.Write(x.out, binary.LittleEndian, frameHeader{kind, uint64(len(data))})
	if err == nil {
		_, err = x.out.Write(data)
	}
	return err
}

func (x *executor) run(ctx context.Context) error {
	for _, message := range []any{&x.job, &x.task} {
		_, data, err := x.receive()
		if err == nil {
			err = partition.Decode(bytes.NewReader(data), message)
		}
		if err != nil {
			return err
		}
	}
	if x.Step != nil {
		return x.runStep(ctx)
	}
	for arrays, err := range x.chunks(ctx) {
		if err == nil {
			err = x.send(blockFrame, append(binary.LittleEndian.AppendUint64(nil, uint64(arrays[0].Rows())), encoded(partition.Pack(arrays))...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chunks yields the arrays of the partition's rows.
func (x *executor) chunks(ctx context.Context) iter.Seq2[[]tensor.Tensor, error] {
	return func(yield func([]tensor.Tensor, error) bool) {
		d := x.Spec.Decoder(ctx)
		if kind, _ := x.in.Peek(1); bytes.Equal(kind, []byte{textFrame}) {
			if err := d.FromText(&lines{executor: x}, x.Place, 1, func(arrays []tensor.Tensor) bool { return yield(arrays, nil) }); err != nil {
				yield(nil, err)
			}
			return
		}
		for row := x.Place.Line; ; {
			kind, data, err := x.receive()
			var arrays []tensor.Tensor
			if errors.Is(err, io.EOF) {
				return
			} else if err == nil {
				arrays, err = x.decode(d, row, kind, data)
			}
			if !yield(arrays, err) || err != nil {
				return
			}
			row += arrays[0].Rows()
		}
	}
}

func (x *executor) decode(d *blockfile.Decoder, row int, kind byte, data []byte) ([]tensor.Tensor, error) {
	if kind == arrowFrame {
		f, err := framefile.ReadArrow(data, framefile.Options{Keys: x.Spec.Keys()})
		if err != nil {
			return nil, err
		}
		return d.FromBatch(x.Place.Part, row, f)
	}
	var packed []partition.Packed
	if err := partition.Decode(bytes.NewReader(data[8:]), &packed); err != nil {
		return nil, err
	}
	return partition.Unpack(packed)
}

// lines reads the frames of text as one stream.
type lines struct {
	*executor
	rest []byte
}

func (l *lines) Read(p []byte) (n int, err error) {
	if len(l.rest) == 0 {
		_, l.rest, err = l.receive()
	}
	n = copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, err
}

// Open implements [partition.Reader]. It can be called only once, since the rows come from a pipe.
func (x *executor) Open(ctx context.Context, first int) (partition.Cursor, error) {
	cursor := blockfile.Pull(func(yield func(partition.Chunk, error) bool) {
		for arrays, err := range x.chunks(ctx) {
			if err != nil {
				yield(partition.Chunk{}, err)
			}
			if err != nil || !yield(partition.ChunkOf(arrays), nil) {
				return
			}
		}
	})
	cursor.Skip = first
	return cursor, nil
}

func (x *executor) runStep(ctx context.Context) (err error) {
	e := partition.NewEngine(ctx, partition.Options{Threads: 1}) // Spark gives a task one core
	p := &partition.Pass{Rows: x.Rows, Start: x.Start, Windows: []partition.Window{{Table: x, First: x.Skip}}}
	if p.Step, err = e.Check(x.Step); err != nil {
		return err
	}
	for i, arg := range x.Args {
		if arg.Kind != partition.Shared {
			x.Shared[i] = arg
		}
	}
	if p.Args, err = partition.UnpackArgs(x.Shared); err != nil {
		return err
	}
	p.Reset()
	var returned [][]partition.Packed
	for i := range p.Sinks {
		p.Sinks[i] = x.sink(p, i, &returned)
	}
	if err := e.Scan(p); err != nil {
		return err
	}
	if slices.Contains(x.Returned, true) {
		returned = append(returned, partition.Pack(p.Totals()))
	}
	return x.send(resultFrame, encoded(returned))
}

func (x *executor) sink(p *partition.Pass, output int, returned *[][]partition.Packed) partition.SinkFunc {
	isFirst := true
	return func(blocks []tensor.Tensor) (err error) {
		if x.Returned[output] {
			*returned = append(*returned, partition.Pack(p.Alone(output, blocks)))
		}
		if x.Output == nil || output != x.Written {
			return nil
		}
		var data bytes.Buffer
		o, arrays := x.Output, x.Output.Named(blocks)
		if framefile.IsColumnar(o.Path, o.Read.Options) {
			f, _ := framefile.FromArrays(arrays) // they have equally many rows
			err = framefile.WriteArrow(&data, f)
		} else {
			err = datafile.WriteCSVBlock(&data, o.Path, o.Read.Options, arrays, o.IsTable, isFirst)
		}
		if isFirst = false; err != nil {
			return err
		}
		return x.send(arrowFrame, data.Bytes())
	}
}
