package format

import (
	"cmp"
	"io"
	"iter"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/numpy"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// Height returns the first size of an array that [File.ReadRows] can read, and otherwise 0.
func (f *File) Height(key string) (int, error) {
	entry, err := f.find(key)
	if err == nil {
		err = f.checkSize(entry.Info)
	}
	if err != nil {
		return 0, fileerr.At(f.name, err)
	}
	if entry.View == nil || !entry.View.HasRows() || f.options.Nonzeros != nil {
		return 0, nil
	}
	return entry.Shape[0], nil
}

// ReadRows is [File.Read] for a range of the first axis. See [array.View.LoadRows] for the buffer.
func (f *File) ReadRows(key string, first, count int, buffer *[]byte) (array.Array, error) {
	entry, _ := f.find(key) // Height has found it
	as := f.options.typeFor(entry.Info)
	a, err := entry.View.LoadRows(first, count, elem.Unpacked(as), buffer, f.limit())
	if err == nil {
		a, err = f.options.conform(a, as, f.limit())
	}
	if err != nil {
		return a, f.options.wrapError(f.name, err)
	}
	return a, nil
}

// WithText opens a text file for as long as read takes. It is unpacked and decoded as it is read.
func (o Options) WithText(name string, read func(io.Reader) error) error {
	handle, err := o.open(name)
	if err != nil {
		return err
	}
	defer handle.Close()
	info, err := handle.Stat()
	random, ok := handle.(io.ReaderAt)
	if err != nil || !ok || !info.Mode().IsRegular() {
		return cmp.Or(err, array.Invalid("it is no regular file, so it cannot be read in blocks"))
	}
	content := o.Limit().Watch(random, info.Size())
	r, err := decompressor(content, o.Limit())
	if err != nil {
		return decompressionError(err)
	}
	return read(text.AsUTF8(cmp.Or(r, io.Reader(content))))
}

// WritesBlocks reports whether [StageBlocks] can write cells of a type to a path.
func WritesBlocks(path string, o Options, t elem.Type) bool {
	f, _ := choose(o, path, func() string { return "" })
	return f == find("csv") || f == find("npy") && t != elem.String // whose header has the length of the longest
}

// StageBlocks is [Stage], or for a table [StageColumns], of arrays that come a block of rows at a time. The outline
// has their keys, types and whole shapes, but no cells.
func StageBlocks(b *atomicfile.Batch, path string, o Options, outline []array.Array, isTable bool, blocks iter.Seq[[]array.Array]) error {
	nonzeros := 0
	write := func(w io.Writer, _ array.Array, _ Text) (err error) {
		isFirst := true
		for block := range blocks {
			if !IsCSV(path, o) {
				err = numpy.WriteBlock(w, block[0], outline[0].Shape, isFirst)
			} else if err = WriteCSVBlock(w, path, o, block, isTable, isFirst); !isTable {
				nonzeros += block[0].Nonzeros()
			}
			if isFirst = false; err != nil {
				return err
			}
		}
		return nil
	}
	if isTable {
		return stageTable(b, path, o, outline, write)
	}
	f, err := chooseWritable(path, o, outline)
	if err != nil {
		return CannotWrite(path, err)
	}
	if err := (&format{write: write}).stage(b, path, o, outline); err != nil {
		return err
	}
	return f.stageMetadata(b, path, o.WithSeparator(path), outline[0], func() int { return nonzeros })
}

// WriteCSVBlock writes some rows of the CSV file at a path, under any header if they are its first.
func WriteCSVBlock(w io.Writer, path string, o Options, block []array.Array, isTable, isFirst bool) error {
	if o = o.WithSeparator(path); !isFirst {
		o.Header = new(false)
	}
	if isTable {
		return text.WriteColumns(w, block, o.Text)
	}
	return text.WriteCSV(w, block[0], o.Text)
}
