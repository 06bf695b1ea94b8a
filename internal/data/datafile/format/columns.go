package format

import (
	"io"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// HasExtension reports whether a path's extension names a format.
func HasExtension(path string) bool { return byExtension(path) != nil || IsCSV(path, Options{}) }

// IsCSV reports whether the options or the extension say that a file is CSV.
func IsCSV(path string, o Options) bool {
	f, _ := choose(o, path, func() string { return "" })
	return f == find("csv")
}

// ReadColumns reads the columns of a CSV file that pick selects by its names. The header is the line that has the most
// names which are wanted. See [text.Columns].
func ReadColumns(path string, o Options, wanted func(name string) bool, pick func(names []string) ([]text.Selection, error)) ([]array.Array, error) {
	columns, err := openColumns(path, o, wanted)
	if err != nil {
		return nil, o.wrapError(path, err)
	}
	selections, err := pick(columns.Names)
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	if len(selections) == 0 {
		return nil, nil
	}
	arrays, err := columns.Read(selections)
	if err != nil {
		return nil, o.wrapError(path, err)
	}
	return arrays, nil
}

func openColumns(path string, o Options, wanted func(string) bool) (*text.Columns, error) {
	var decoded string
	err := o.WithContent(path, func(content array.Section) (err error) {
		decoded, err = text.Decode(content, o.Limit())
		return err
	})
	if err != nil {
		return nil, err
	}
	return text.OpenColumns(decoded, o.Text, wanted, o.Limit().Holding(2*int64(len(decoded)))) // the rows copy it
}

// StageColumns adds to a batch a CSV file with the arrays side by side, as [text.WriteColumns] writes them.
func StageColumns(b *atomicfile.Batch, path string, o Options, arrays []array.Array) error {
	return stageTable(b, path, o, arrays, func(w io.Writer, _ array.Array, o Text) error { return text.WriteColumns(w, arrays, o) })
}

func stageTable(b *atomicfile.Batch, path string, o Options, arrays []array.Array, write func(io.Writer, array.Array, Text) error) error {
	if _, err := chooseWritable(path, o, arrays[:1]); err != nil {
		return CannotWrite(path, err)
	}
	if exists(path + MetadataSuffix) {
		return CannotWrite(path, array.Invalid("its .mtd file would misdescribe a table; delete that or pick another name"))
	}
	return (&format{write: write}).stage(b, path, o.WithSeparator(path), arrays)
}
