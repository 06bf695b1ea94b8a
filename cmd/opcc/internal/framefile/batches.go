package framefile

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// batches reads a file some rows at a time.
type batches interface {
	// count returns the rows of a file that has just been opened. Nothing may be read after it.
	count() (int, error)
	// skip passes over as many of so many first rows as it can without decoding them, and returns how many.
	skip(most int) int
	// next returns so many rows, or all that are left.
	next(rows int) (*frame.Frame, error)
}

func inOneBatch(open func(array.Section, Options) (batches, error)) func(array.Section, Options) (*frame.Frame, error) {
	return func(content array.Section, o Options) (*frame.Frame, error) {
		b, err := open(content, o)
		if err != nil {
			return nil, err
		}
		return b.next(math.MaxInt)
	}
}

// needs reports whether a column is to be read. The items of a list NAME have the keys NAME_0 and so on, and columns of
// those names have the key NAME.
func (o Options) needs(name string) bool {
	return o.Keys == nil || slices.ContainsFunc(o.Keys, func(key string) bool {
		return key == name || strings.HasPrefix(key, name+"_") || strings.HasPrefix(name, key+"_")
	})
}

func (o Options) withBatches(path string, read func(batches) error) error {
	return o.withFile(path, func(in *fileFormat, content array.Section) error {
		if in.open == nil {
			return array.Unsupported("the %s format cannot be read in blocks", in.names[0])
		}
		b, err := in.open(content, o)
		if err != nil {
			return err
		}
		return read(b)
	})
}

// CountRows returns the rows of a file of Parquet or Arrow.
func CountRows(path string, o Options) (rows int, err error) {
	err = o.withBatches(path, func(b batches) (err error) {
		rows, err = b.count()
		return err
	})
	return rows, err
}

// ReadBatches reads a file of Parquet or Arrow from row first on. It gives visit frames of the given number of rows, and
// stops after a shorter frame or when visit returns false.
func ReadBatches(path string, o Options, first, rows int, visit func(*frame.Frame) bool) error {
	return o.withBatches(path, func(b batches) error {
		for first -= b.skip(first); ; {
			wanted := rows
			if first > 0 {
				wanted = min(first, rows)
			}
			f, err := b.next(wanted)
			if err != nil || first == 0 && !visit(f) || f.Rows < wanted {
				return err
			}
			first -= min(first, wanted)
		}
	})
}

// ReadArrow returns the frame in the bytes of an Arrow file or stream.
func ReadArrow(data []byte, o Options) (*frame.Frame, error) {
	return arrowFormat.read(array.NewSection(bytes.NewReader(data), 0, int64(len(data))), o)
}
