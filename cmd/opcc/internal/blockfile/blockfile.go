// Package blockfile reads and writes files a block of rows at a time.
//
// It has no parsers of its own. Each piece of a CSV file is appended to the file's first lines, its head, and parsed
// by the code that reads whole files, so that both find the same separator, header and cells.
package blockfile

import (
	"cmp"
	"context"
	"errors"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/status"
)

// Store is where tables are opened: [Files], or a cluster.
type Store interface {
	// Sample reads the start of a file, or of a folder of parts.
	Sample(ctx context.Context, path string, o datafile.Options) (*Sample, error)
	// Open returns a table, and its number of rows.
	Open(ctx context.Context, spec *Spec) (partition.Table, int, error)
}

// ErrWhole is the error of [Store.Sample] for a file that it cannot read in blocks.
var ErrWhole = errors.New("it cannot be read in blocks, as .npy, CSV, Parquet and Arrow can")

// Stores decides where the inputs of a run are read.
type Stores struct {
	Memory  int   // in bytes; what the machine has if 0
	Threads int   // GOMAXPROCS if 0
	Cluster Store // may be nil
}

// An input is held whole if it takes at most a third of the memory that is left, so that the work on it has room.
// A larger one is read in blocks, and may cache them in at most an eighth.
const wholeShare, tableShare = 3, 8

// Choose decides where an input is read. It prefers the cluster, if there is one that can read the file. Otherwise it
// calls whole to read the file into memory, and returns a nil sample. If the file is too large for that, it returns the
// local store and a sample, for reading in blocks. held is the memory that is already in use.
func (s Stores) Choose(ctx context.Context, path string, o datafile.Options, held int, whole func(datafile.Options) error) (Store, *Sample, error) {
	if s.Cluster != nil {
		if sample, err := s.Cluster.Sample(ctx, path, o); !errors.Is(err, ErrWhole) {
			return s.Cluster, sample, err
		}
	}
	if _, err := Outline(path, o); err != nil {
		return nil, nil, whole(o)
	}
	files, modest := s.Files(held), o
	modest.MaxBytes = int64(max(files.Memory/wholeShare, 1))
	if err := whole(modest); !errors.Is(err, status.OutOfMemory) {
		return nil, nil, err
	}
	sample, err := files.Sample(ctx, path, o)
	if err == nil && sample.Format == Binary {
		_, err = sample.Array(o)
	}
	if errors.Is(err, ErrWhole) {
		return nil, nil, whole(o)
	}
	return files, sample, err
}

// Files returns the store of this machine, while some memory is in use.
func (s Stores) Files(held int) Files {
	left := max(cmp.Or(s.Memory, sysmem.AvailableBytes())-held, 1)
	return Files{Memory: left, Threads: s.Threads, Budget: left / tableShare}
}

// Open opens a table, and describes its arrays.
func Open(ctx context.Context, store Store, spec *Spec) (partition.Table, []partition.Array, error) {
	first, err := spec.Decoder(ctx).Sampled()
	if err != nil {
		return nil, nil, err
	}
	table, rows, err := store.Open(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	if spec.Rows > 0 && spec.Rows != rows {
		return nil, nil, fileerr.At(spec.Path, array.Invalid("it has %d rows, not the %d that rows= or the .mtd file gives", rows, spec.Rows))
	}
	arrays := make([]partition.Array, len(first))
	for i, t := range first {
		arrays[i] = partition.Array{Type: t.Type(), Shape: append([]int{rows}, t.Shape()[1:]...)}
	}
	return table, arrays, nil
}
