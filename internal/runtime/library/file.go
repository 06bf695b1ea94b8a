package library

import (
	"io/fs"
	"path/filepath"

	"github.com/opcc/opcc/tensor"
)

// fileOptions passes on the arguments from i on, which have the given names.
func fileOptions(c *Call, i int, names ...string) []tensor.FileOption {
	options := []tensor.FileOption{tensor.Context(c.work.Context), tensor.MaxBytes(int64(c.work.Limit))}
	for k, name := range names {
		options = append(options, tensor.Argument(name, plainValue(c, i+k)))
	}
	return options
}

// plainValue returns the scalar argument i as a Go value.
func plainValue(c *Call, i int) any {
	switch c.args[i].elem {
	case textElem:
		return c.args[i].text
	case boolElem:
		return c.flag(i)
	case intElem:
		return c.integer(i)
	}
	return c.real(i)
}

func readFile(c *Call) tensor.Tensor {
	path := c.scalarText(0)
	options := fileOptions(c, 1, "key", "format", "sep", "header", "rows", "cols", "default", "decimal",
		"data_type", "value_type", "nnz", "fill", "naStrings", "indSep")
	if !c.host.HostFiles {
		options = append(options, tensor.FS(allowedFiles(c, path)))
	}
	t, err := tensor.ReadFile(path, options...)
	c.check(err)
	return t
}

// Read maps a path, and the options that readFile names, to the array in a file.
func Read(c *Call) {
	t := readFile(c)
	switch t.Type() {
	case tensor.String:
		c.reserve(float64(len(t.Text())))
		c.wanted[0].text = t.Text()
		return
	case tensor.Int, tensor.Bool:
		result[int](c, 0, 1, 1).cells[0] = t.Int()
		return
	}
	c.reserve(float64(4*len(t.Float32s()) + 8*(len(t.Float64s())+len(t.Offsets())+len(t.Indices()))))
	out := zeroResult[float64](c, 0, t.Rows(), t.Cols())
	switch {
	case t.IsSparse() && t.Type() == tensor.Float32:
		spreadStored(out, t, t.Float32s())
	case t.IsSparse():
		spreadStored(out, t, t.Float64s())
	default:
		convertCells(out.cells, t.Float32s())
		copy(out.cells, t.Float64s())
	}
}

func spreadStored[T float](out dense[float64], t tensor.Tensor, values []T) {
	offsets, indices := t.Offsets(), t.Indices()
	for i := range out.rows {
		for k := offsets[i]; k < offsets[i+1]; k++ {
			out.row(i)[indices[k]] = float64(values[k])
		}
	}
}

func allowedFiles(c *Call, path string) fs.FS {
	if c.host.Files == nil {
		c.fail("cannot read %q: this plan has no access to files", path)
	}
	return c.host.Files
}

// Write saves (X, path, key, format, sep, header, description, sparse, indSep), and takes the sizes of a tensor after those.
// A path without an extension gets the format "text".
func Write(c *Call) {
	path := c.scalarText(1)
	if !c.host.HostFiles {
		c.fail("cannot write %q: this plan may write no files", path)
	}
	options := fileOptions(c, 2, "key", "format", "sep", "header", "description", "sparse", "indSep")
	if !c.has(3) && filepath.Ext(path) == "" {
		options = append(options, tensor.Format("text"))
	}
	t := tensorOf(c, 0)
	if sizes := stackSizes(c, 9); sizes != nil {
		t = t.Reshape(sizes...)
	}
	c.check(tensor.WriteFile(path, t, options...))
}

// tensorOf returns the argument i in its own type.
func tensorOf(c *Call, i int) tensor.Tensor {
	x := &c.args[i]
	if x.elem == textElem {
		return tensor.Scalar(x.text)
	}
	t := tensor.FromBytes(tensor.Type(x.elem), cellsIn[byte](x), x.Rows, x.Cols)
	if !x.isMatrix {
		return t.Reshape()
	}
	return t
}
