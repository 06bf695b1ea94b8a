package blockfile

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"runtime"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/tensor"
)

// Files is the [Store] of this machine.
type Files struct {
	FS      fs.FS // nil for the operating system's paths
	Memory  int   // the most that reading a block may take; what the machine has if 0
	Threads int   // GOMAXPROCS if 0
	Budget  int   // the bytes of each table that may stay in memory
}

// leastMemory is what reading may take even under a lower limit, since a page must be decoded whole and the file's writer
// chose its size.
const leastMemory = 64 << 20

func (f Files) options(ctx context.Context, o datafile.Options) datafile.Options {
	if o.FS, o.Context, o.MaxBytes = f.FS, ctx, 0; f.Memory > 0 {
		o.MaxBytes = int64(max(f.Memory, leastMemory))
	}
	return o
}

// Sample implements [Store].
func (f Files) Sample(ctx context.Context, path string, o datafile.Options) (*Sample, error) {
	o = f.options(ctx, o)
	s, err := Outline(path, o)
	switch {
	case err != nil || s.Format == Binary:
		return s, err
	case s.Format != CSV:
		return s, f.sampleBatches(s, o)
	}
	err = o.WithText(s.PathOf(s.Parts[0]), func(r io.Reader) (err error) {
		s.Head, err = HeadOf(r)
		return err
	})
	if err != nil {
		return nil, fileerr.At(s.PathOf(s.Parts[0]), err)
	}
	return s, nil
}

// headRows is enough rows for a list to show its length, though some are null.
const headRows = 256

// sampleBatches takes the head from the first part that has rows, since only those show the length of a list.
func (Files) sampleBatches(s *Sample, o datafile.Options) (err error) {
	o.Format = s.Format
	var first *frame.Frame
	for i := 0; i < len(s.Parts) && err == nil && (first == nil || first.Rows == 0); i++ {
		err = framefile.ReadBatches(s.PathOf(s.Parts[i]), framefile.Options{Options: o}, 0, headRows, func(f *frame.Frame) bool {
			first = framefile.WithPartitions(f, s.Parts[i])
			return false
		})
	}
	if err != nil {
		return err
	}
	return s.SetHead(first)
}

// SetHead gives a sample of Parquet or Arrow its first rows.
func (s *Sample) SetHead(f *frame.Frame) error {
	var head bytes.Buffer
	err := framefile.WriteArrow(&head, f)
	s.Head = head.Bytes()
	return err
}

// Open implements [Store].
func (f Files) Open(ctx context.Context, spec *Spec) (partition.Table, int, error) {
	switch spec.Format {
	case CSV:
		return f.openText(ctx, spec)
	case Binary:
		return f.openBinary(spec)
	}
	return f.openBatches(ctx, spec)
}

// openText parses the whole table, since nothing less counts its rows, and spills the arrays so that no pass parses again.
func (f Files) openText(ctx context.Context, spec *Spec) (_ partition.Table, rows int, err error) {
	spill, d := &partition.Spill{Budget: f.Budget}, spec.Decoder(ctx)
	const parsingBytes = 24 << 20 // with its garbage
	threads := min(cmp.Or(f.Threads, runtime.GOMAXPROCS(0)), max(f.Memory, leastMemory)/parsingBytes)
	for _, part := range spec.Parts {
		opening := f.options(ctx, datafile.Options{}).WithText(spec.PathOf(part), func(r io.Reader) error {
			var writing error
			err = d.FromText(r, Place{Part: part}, threads, func(arrays []tensor.Tensor) bool {
				rows, writing = rows+arrays[0].Rows(), spill.Write(arrays)
				return writing == nil
			})
			err = cmp.Or(err, writing)
			return nil
		})
		if opening != nil {
			err = fileerr.At(spec.PathOf(part), opening)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return spill, rows, nil
}
