// Package format picks the format of a data file, and reads or writes it. It serves packages datafile and tensor.
package format

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/numpy"
	"github.com/opcc/opcc/internal/data/datafile/onnx"
	"github.com/opcc/opcc/internal/data/datafile/pickled"
	"github.com/opcc/opcc/internal/data/datafile/safetensors"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/status"
)

// Options say how to read or write a file. Each may be left zero.
type Options struct {
	FS       fs.FS           // where to read; nil for the operating system's paths
	Format   string          // by default the extension, the .mtd file or the first bytes tell
	Key      string          // the array to read, or the name of the one array to write
	MaxBytes int64           // the most memory that reading one array may take; by default, all that the machine has
	Context  context.Context // ends the work when it is done
	// DataType is "matrix" or "scalar", and ValueType "double", "int", "boolean" or "string", as in a plan's read.
	DataType, ValueType string
	Nonzeros            *int // a file that has another number of them is refused
	Exact               bool // keep the rank of an array, and its type unless As names one
	// Script gives the defaults of SystemDS: an empty cell is 0, a scalar has the type that its .mtd file gives,
	// all else is a matrix, and writing leaves a .mtd file.
	Script bool
	Text
}

// Text is the part of the options that describes a text file. Its Rows, Cols and As hold for any format.
type Text = text.Options

// Limit returns what reading may take.
func (o Options) Limit() array.Limit {
	limit := array.Limit{Bytes: o.MaxBytes, Context: cmp.Or(o.Context, context.Background())}
	if o.MaxBytes <= 0 {
		limit.Bytes = int64(sysmem.AvailableBytes())
	}
	return limit
}

// format is a row of the table. A binary format has list, or listBeside if its cells may be in other files, and a text
// format has parse. One that can be written has write, or open if a file can hold several arrays.
type format struct {
	name       string
	extensions []string // which serve as names too
	list       func(array.Section, array.Limit) ([]array.Entry, error)
	listBeside func(array.Section, onnx.Folder, array.Limit) ([]array.Entry, error)
	parse      func(content string, o Text, limit array.Limit) ([]array.Entry, error)
	write      func(io.Writer, array.Array, Text) error
	open       func(array.Section, array.Limit) (array.Container, error)
}

var numPy = numpy.Lister{Pickle: pickled.List}

var formats = [...]format{
	{name: "npy", list: numPy.NPY, write: writeNPY},
	{name: "npz", list: numPy.NPZ, open: numpy.OpenNPZ},
	{name: "binary", list: numPy.NPZ, open: numpy.OpenNPZ}, // stands in for SystemDS's format of that name
	{name: "safetensors", list: safetensors.List, open: safetensors.Open},
	{name: "pickle", extensions: []string{"pt", "pth", "ckpt", "pkl", "torch", "joblib"}, list: pickled.List},
	{name: shardIndex},
	{name: "pb", listBeside: onnx.ListTensor, write: writePB},
	{name: "onnx", listBeside: onnx.ListModel},
	{name: "csv", extensions: []string{"tsv"}, parse: text.ParseCSV, write: text.WriteCSV},
	{name: "mm", extensions: []string{"mtx"}, parse: text.ParseMarket, write: text.WriteMarket},
	{name: "libsvm", extensions: []string{"svm", "svmlight"}, parse: text.ParseLibSVM, write: text.WriteLibSVM},
	{name: "text", extensions: []string{"ijv"}, parse: text.ParseIJV, write: text.WriteIJV},
}

func writeNPY(w io.Writer, a array.Array, _ Text) error { return numpy.WriteNPY(w, a) }

func writePB(w io.Writer, a array.Array, _ Text) error { return onnx.WriteTensor(w, a) }

// find returns the format with a name or an extension, or nil.
func find(name string) *format {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	for i, f := range formats {
		if f.name == name || slices.Contains(f.extensions, name) {
			return &formats[i]
		}
	}
	return nil
}

func named(name string) (*format, error) {
	if f := find(name); f != nil {
		return f, nil
	}
	return nil, array.Unsupported("the format %.40q is unknown; the formats are %s", name, names())
}

// ExtensionOf returns the extension of a path in lower case, behind any that names a compression.
func ExtensionOf(path string) string {
	path = strings.ToLower(path)
	if slices.Contains(compressedExtensions, filepath.Ext(path)) {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if strings.HasSuffix("."+filepath.Base(path), "."+shardIndex) {
		return "." + shardIndex
	}
	if filepath.Ext(path) == ".binary" { // says no more of the format than .bin does
		return ""
	}
	return filepath.Ext(path)
}

// byExtension returns the format that a path's extension names, or nil.
func byExtension(path string) *format { return find(ExtensionOf(path)) }

// choose returns the format by the option, else the extension, else the signature, else CSV for plain text.
func choose(o Options, path string, signature func() string) (*format, error) {
	extension := ExtensionOf(path)
	if o.Format == "" && find(extension) != nil {
		return find(extension), nil
	}
	if name := cmp.Or(o.Format, signature()); name != "" {
		return named(name)
	}
	if extension == ".txt" || extension == ".dat" {
		return named("csv")
	}
	return nil, array.Invalid("its extension names no format; use one such as .csv or .npy, or pass one of %s as format=", names())
}

func names() string {
	var all []string
	for _, f := range formats {
		all = append(all, f.name)
	}
	return strings.Join(all, ", ")
}

// wrapError is [withPath], but reports a done context as the cause, whatever error the reader made of it.
func (o Options) wrapError(place string, err error) error {
	if done := o.Limit().Context.Err(); done != nil {
		err = status.Errorf(status.RuntimeError, "%w", done)
	}
	return fileerr.At(place, err)
}
