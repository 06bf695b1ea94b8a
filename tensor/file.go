package tensor

import (
	"cmp"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
)

// ArrayInfo describes an array as its file stores it.
type ArrayInfo struct {
	Key    string // what [Key] takes; empty if the format has no names
	DType  string // as NumPy and PyTorch name it, such as "float32"
	Shape  []int  // empty for a scalar
	Sparse bool
}

// List describes the arrays in a file. It does not read their cells, unless the file is text.
func List(path string, options ...FileOption) ([]ArrayInfo, error) {
	o, err := fileOptions(options)
	if err != nil {
		return nil, err
	}
	o.As = cmp.Or(o.As, Float64) // listing text reads it, but rounds nothing that the caller sees
	f, err := format.Open(path, o)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var infos []ArrayInfo
	for _, a := range f.Arrays() {
		infos = append(infos, ArrayInfo{a.Key, string(a.DType), a.Shape, a.Sparse})
	}
	return infos, nil
}

// ReadFile reads an array from a PyTorch, NumPy, SciPy, joblib, safetensors, ONNX, CSV, Matrix Market, libsvm or ijv file.
// A file of several needs a [Key], and only that array is read. Nothing in a pickle is ever run.
//
// A 0-d array gives a scalar, a 1-d array a column, and an array of shape (a, b, c, ...) a matrix of a x (b*c*...).
// A sparse matrix stays sparse. Without [As], floats of up to 32 bits give Float32 and all other numbers Float64,
// and an integer that Float64 cannot hold is an error. [Exact] keeps the rank and the type instead.
func ReadFile(path string, options ...FileOption) (Tensor, error) {
	o, err := fileOptions(options)
	if err != nil {
		return Tensor{}, err
	}
	f, err := format.Open(path, o)
	if err != nil {
		return Tensor{}, err
	}
	defer f.Close()
	a, err := f.Read(o.Key)
	if err != nil {
		return Tensor{}, err
	}
	return tensors.Tensor(a, o.Exact), nil
}

var tensors = array.Tensors[Tensor]{
	FromBytes: FromBytes, FromStrings: Shaped[string], Strings: Cells[string],
	Float32CSR: CSR[float32], Float64CSR: CSR[float64], IntCSR: CSR[int],
}

// WriteFile writes t as a .npy, .npz, safetensors, .pb, CSV, Matrix Market, libsvm or ijv file. With a [Key], the
// other arrays of a .npz or safetensors file are kept. If it fails, an earlier file at path is left whole.
//
// The first four formats keep the rank and the type, except that NumPy gets Float32 for BFloat16, and only .pb has
// 4-bit integers, which are otherwise widened to 8. The others take a matrix of Rows() x Cols().
func WriteFile(path string, t Tensor, options ...FileOption) error {
	o, badOption := fileOptions(options)
	a, err := tensors.Array(o.Key, t)
	if err := cmp.Or(badOption, err); err != nil {
		return format.CannotWrite(path, err)
	}
	return format.Write(path, o, a)
}
