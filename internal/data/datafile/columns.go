package datafile

import (
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/datafile/text"
)

// Selection is some columns of a table, to be read as one matrix of a type.
type Selection = text.Selection

// HasExtension reports whether a path's extension names a format.
func HasExtension(path string) bool { return format.HasExtension(path) }

// IsCSV reports whether the options or the extension say that a file is CSV.
func IsCSV(path string, o Options) bool { return format.IsCSV(path, o) }

// ReadColumns reads a CSV file with a header, whose columns may hold text and missing values. The header is the line
// that has the most names which are wanted. There is an array for each selection that pick makes from its names.
func ReadColumns(path string, o Options, wanted func(name string) bool, pick func(names []string) ([]Selection, error)) ([]Array, error) {
	read, err := format.ReadColumns(path, o, wanted, pick)
	arrays := make([]Array, len(read))
	for i, a := range read {
		arrays[i], _ = built(a, true, nil)
	}
	return arrays, err
}

// StageColumns adds to a batch a CSV file with one or more arrays side by side, under their names.
func StageColumns(b *atomicfile.Batch, path string, o Options, arrays ...Array) error {
	checked, err := toWrite(path, arrays)
	if err != nil {
		return err
	}
	return format.StageColumns(b, path, o, checked)
}
