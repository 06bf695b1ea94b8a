// Package framefile reads and writes frames: as CSV, JSON Lines, Parquet, Arrow IPC and SystemDS's text. It belongs to
// the command, so that programs which import jit or tensor do not link those libraries.
package framefile

import (
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
)

// Options say how to read or write a frame.
type Options struct {
	format.Options
	// Schema gives the types that are to be read: one for each column, or one for all. With none, they are the file's.
	Schema []frame.Type

	// Keys, unless it is nil, has the only columns of Parquet or Arrow that are needed.
	Keys []string

	exact  bool     // a program has stated the rows, so no line is a title, padding or a spare row
	header []string // of an earlier part of the same table
}

// fileFormat is a row of the table of formats.
type fileFormat struct {
	names  []string // which serve as extensions too
	magic  string
	isText bool
	read   func(array.Section, Options) (*frame.Frame, error)
	// write takes frames with the same columns, of which the first is like.
	write func(w io.Writer, like *frame.Frame, frames iter.Seq[*frame.Frame], o Options) error
	open  func(array.Section, Options) (batches, error) // nil unless a range of rows can be read
}

// inTurn adapts the writer of a format that has only rows, so that it writes several frames one after another.
func inTurn(write func(io.Writer, *frame.Frame, Options) error) func(io.Writer, *frame.Frame, iter.Seq[*frame.Frame], Options) error {
	return func(w io.Writer, _ *frame.Frame, frames iter.Seq[*frame.Frame], o Options) error {
		for f := range frames {
			if err := write(w, f, o); err != nil {
				return err
			}
		}
		return nil
	}
}

var (
	csvFormat     = &fileFormat{[]string{"csv", "tsv", "txt", "dat"}, "", true, readCSV, inTurn(writeCSV), nil}
	ijvFormat     = &fileFormat{[]string{"text", "ijv"}, "", true, readIJV, inTurn(writeIJV), nil}
	jsonlFormat   = &fileFormat{[]string{"jsonl", "ndjson"}, "", true, readJSONL, inTurn(writeJSONL), nil}
	parquetFormat = &fileFormat{[]string{"parquet", "pq"}, "PAR1", false, inOneBatch(openParquet), writeParquet, openParquet}
	// Arrow stands in for SystemDS's binary format too.
	arrowFormat = &fileFormat{[]string{"arrow", "feather", "ipc", "arrows", "binary"}, arrowMagic, false, inOneBatch(openArrow), writeArrow, openArrow}

	formats = []*fileFormat{csvFormat, ijvFormat, jsonlFormat, parquetFormat, arrowFormat}
)

// named returns the format with a name or an extension, or nil.
func named(name string) *fileFormat {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	if i := slices.IndexFunc(formats, func(f *fileFormat) bool { return slices.Contains(f.names, name) }); i >= 0 {
		return formats[i]
	}
	return nil
}

func errUnknownFormat(name string) error {
	const choices = "csv, parquet, arrow, jsonl, text or binary"
	if name == "" {
		return array.Invalid("its extension names no format of frames; use one such as .csv, or pass %s as format=", choices)
	}
	return array.Unsupported("a frame cannot be in the format %.40q; use %s", name, choices)
}
