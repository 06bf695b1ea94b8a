// Package datafile reads and writes tensors in data files, for plans, scripts and the command line.
// docs/files.md describes the formats and the limits. Every error is a *status.Error that names the file.
package datafile

import (
	"io"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/tensor"
)

// Options say how to read or write a file. With a nil FS, reading uses the operating system's paths, as writing always does.
type Options = format.Options

// Info is the key, the stored type and the shape of an array. It marshals to the JSON of opcc inspect.
type Info = array.Info

// Array is a tensor in a file.
type Array struct {
	Key string
	// Name is the key to write it under if it has no Key and its file needs one.
	Name string
	// Tensor is as tensor.ReadFile gives it.
	Tensor tensor.Tensor
	// Shape is the shape in the file, which reading reports. Writing takes the tensor's.
	Shape []int
	// FromText says that it was read from a format that has no rank above 2.
	FromText bool
}

var tensors = array.Tensors[tensor.Tensor]{
	FromBytes: tensor.FromBytes, FromStrings: tensor.Shaped[string], Strings: tensor.Cells[string],
	Float32CSR: tensor.CSR[float32], Float64CSR: tensor.CSR[float64], IntCSR: tensor.CSR[int],
}

// Wrap returns the dense tensor of those cells and exactly that shape, without a copy.
func Wrap(cells elem.Slice, shape []int) tensor.Tensor {
	return tensors.Tensor(array.Array{Cells: cells, Shape: shape}, true)
}

// File is an open data file, from which several arrays can be read. Arrays lists them, and Close releases it.
type File struct {
	*format.File
	exact bool
}

// Open opens a file and lists its arrays, without reading their cells unless it is a text file.
func Open(path string, o Options) (File, error) {
	f, err := format.Open(path, o)
	return File{f, o.Exact}, err
}

// Read reads one array, and takes memory for it alone. The key may be empty if the file has only one.
func (f File) Read(key string) (Array, error) {
	a, err := f.File.Read(key)
	return built(a, f.exact, err)
}

// Cache reads like [Read], but keeps files of several arrays open, so that each is listed only once.
// The zero value is ready, and Close releases the files. Every Read must have the same FS and context.
type Cache struct{ format.Cache }

// Read reads the array o.Key of a file.
func (c *Cache) Read(path string, o Options) (Array, error) {
	a, err := c.Cache.Read(path, o)
	return built(a, o.Exact, err)
}

func built(a array.Array, exact bool, err error) (Array, error) {
	if err != nil {
		return Array{}, err
	}
	return Array{Key: a.Key, Tensor: tensors.Tensor(a, exact), Shape: a.Shape, FromText: a.FromText}, nil
}

// Read reads the array o.Key of a file.
func Read(path string, o Options) (Array, error) {
	f, err := Open(path, o)
	if err != nil {
		return Array{}, err
	}
	defer f.Close()
	return f.Read(o.Key)
}

// WritePickleListing lists the opcodes of a pickle, or of the pickle in a PyTorch file, one a line.
func WritePickleListing(w io.Writer, path string, o Options) error {
	return format.WritePickleListing(w, path, o)
}

// SplitKey splits a command line's "model.pt:fc1.weight". The key is empty if there is none.
func SplitKey(spec string) (path, key string) { return format.SplitKey(spec) }

// Write writes a tensor under o.Key, all or nothing.
func Write(path string, o Options, t tensor.Tensor) error {
	a, err := tensors.Array(o.Key, t)
	if err != nil {
		return format.CannotWrite(path, err)
	}
	return format.Write(path, o, a)
}

// Stage adds the file of the arrays to a batch. Only .npz and safetensors files hold several, and they keep their others.
func Stage(b *atomicfile.Batch, path string, o Options, arrays ...Array) error {
	checked, err := toWrite(path, arrays)
	if err != nil {
		return err
	}
	return format.Stage(b, path, o, checked)
}

func toWrite(path string, arrays []Array) (checked []array.Array, err error) {
	checked = make([]array.Array, len(arrays))
	for i, a := range arrays {
		if checked[i], err = tensors.Array(a.Key, a.Tensor); err != nil {
			return nil, format.CannotWrite(path, err)
		}
		checked[i].Name = a.Name
	}
	return checked, nil
}
