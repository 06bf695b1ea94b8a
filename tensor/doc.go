// Package tensor holds the values that plans take and return, and reads and writes them in data files.
//
// A [Tensor] is a view of your own memory. [Of] wraps a slice as a row-major matrix and [Shaped] as a tensor of any rank,
// [CSR] wraps the three slices of a sparse matrix, [FromMat] wraps a gonum matrix, and [Scalar] holds a single value.
// None of them copies cells, and neither does [Cells], which gives them back.
//
// [ReadFile] and [WriteFile] pick a format by the file's extension: NumPy's .npy and .npz, safetensors, CSV, Matrix
// Market, libsvm and ijv, and for reading also PyTorch's files and other pickles. [List] tells what a file holds. For a
// file that is not trusted, pass [MaxBytes] and [Context].
//
// Every error is a [*status.Error].
package tensor
