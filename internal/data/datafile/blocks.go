package datafile

import (
	"io"
	"iter"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/datafile/text"
)

// Gap is some lines of a CSV file that a piece of it leaves out.
type Gap = text.Gap

// ReadRows reads a range of the first axis of an array that has a Height. The cells may be in the buffer.
func (f File) ReadRows(key string, first, count int, buffer *[]byte) (Array, error) {
	a, err := f.File.ReadRows(key, first, count, buffer)
	return built(a, f.exact, err)
}

// StageBlocks is [Stage], or for a table [StageColumns], of dense arrays of so many rows that come a block at a time.
// The outline has the same arrays with any number of rows.
func StageBlocks(b *atomicfile.Batch, path string, o Options, outline []Array, rows int, isTable bool, blocks iter.Seq[[]Array]) error {
	whole, err := toWrite(path, outline)
	if err != nil {
		return err
	}
	for i := range whole {
		whole[i].Shape = append(array.Shape{rows}, whole[i].Shape[1:]...)
	}
	return format.StageBlocks(b, path, o, whole, isTable, func(yield func([]array.Array) bool) {
		for block := range blocks {
			if arrays, _ := toWrite(path, block); !yield(arrays) { // as valid as the outline
				return
			}
		}
	})
}

// WriteCSVBlock writes some rows of the CSV file at a path, under any header if they are its first.
func WriteCSVBlock(w io.Writer, path string, o Options, block []Array, isTable, isFirst bool) error {
	arrays, err := toWrite(path, block)
	if err != nil {
		return err
	}
	return format.WriteCSVBlock(w, path, o, arrays, isTable, isFirst)
}
