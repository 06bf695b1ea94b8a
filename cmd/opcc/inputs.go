package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// inputs are the arguments that --in gives, and how to read their files.
type inputs struct {
	texts        map[string]string // by the name of the parameter
	files        []string          // of a model, whose columns or arrays have the names
	reading      datafile.Options
	mayBePartial bool // the inputs of a model that are left over get made-up arguments
}

func (o *callOptions) inputs(ctx context.Context, c *callee) (given inputs, err error) {
	if given.reading, err = o.read.options(ctx); err != nil {
		return given, err
	}
	given.reading.MaxBytes = int64(o.memory)
	names, named := mapped(c.Params(), paramName), o.in
	if c.declared.IsModel {
		given.files, named = splitFiles(o.in, names)
	}
	given.texts, err = assign("in", named, names, c.title(), scalar.Choose(c.declared.IsModel, "input", "parameter"))
	return given, err
}

// require returns an error that lists the parameters with neither an argument nor a default.
func (c *callee) require(given inputs) error {
	var missing []string
	hasDefault := c.hasDefaults()
	for i, p := range c.Params() {
		if _, ok := given.texts[p.Name]; !ok && !hasDefault[i] {
			missing = append(missing, "--in "+p.Name+"=... ("+p.Decl+")")
		}
	}
	if missing != nil && given.files == nil {
		return usagef("%s needs %s", c.title(), strings.Join(missing, ", "))
	}
	return nil
}

// arguments returns a tensor for each parameter: the given one, else its default if that is constant, else the zero Tensor.
func (c *callee) arguments(given inputs, files *inputFiles) (args []tensor.Tensor, err error) {
	params := c.Params()
	args = make([]tensor.Tensor, len(params))
	defer files.cache.Close()
	if c.declared.IsModel {
		return args, bindModel(&binder{params: params, args: args, files: files, reading: given.reading, known: c.declared.Dictionary}, given)
	}
	for i, p := range params {
		args[i] = p.Default
		if text, ok := given.texts[p.Name]; ok {
			if args[i], err = readArgument(p, text, files, given.reading); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}

// bindModel binds the inputs that are named first, and then the others to the files in turn.
func bindModel(b *binder, given inputs) error {
	for i, p := range b.params {
		if text, ok := given.texts[p.Name]; ok {
			if err := b.bindValue(i, text); err != nil {
				return err
			}
		}
	}
	for _, path := range given.files {
		if err := b.bindFile(path); err != nil {
			return err
		}
	}
	if given.mayBePartial {
		return nil
	}
	return b.errMissing()
}

func readArgument(p jit.Param, text string, files *inputFiles, reading datafile.Options) (tensor.Tensor, error) {
	if p.Type == tensor.String && !p.Matrix {
		return tensor.Scalar(text), nil
	}
	if scalar, ok := parseScalar(text); ok && p.Type != tensor.String {
		if p.Type.IsInteger() && scalar.Type() != tensor.Bool {
			if scalar, ok = datafile.ParseInteger(text, p.Type); !ok {
				return scalar, usagef("--in %s=%s: %[2]s is no %[3]v, but %[1]s is %[4]s", p.Name, text, p.Type, p.Decl)
			}
		}
		return convertToParam(p, scalar)
	}
	if text == "" {
		return tensor.Tensor{}, usagef("--in %s= needs a file or a scalar", p.Name)
	}
	defer showProgress("reading " + text)()
	path, key := datafile.SplitKey(text)
	reading.Key, reading.As = cmp.Or(key, reading.Key), p.Type
	array, err := files.array(p, path, reading)
	if errors.Is(err, fs.ErrNotExist) && !p.Matrix {
		return tensor.Tensor{}, status.Errorf(status.InvalidArguments, "--in %s=%s: it is neither a scalar nor a file", p.Name, text)
	} else if err != nil {
		return tensor.Tensor{}, asReadFlags(path, err)
	}
	t := array.Tensor
	if p.Rows == 1 && len(array.Shape) == 1 {
		t = t.Reshape(1, t.Rows())
	}
	t, err = convertToParam(p, t)
	if shape := shapeForParam(p, array); err == nil && shape != nil {
		t = t.Reshape(shape...)
		err = t.Validate()
	}
	if err != nil {
		return t, status.Errorf(status.InvalidArguments, "--in %s=%s: %w", p.Name, text, err)
	}
	return t, nil
}

// shapeForParam returns the sizes under which an array is passed, or nil if it goes as the matrix that it was read as.
func shapeForParam(p jit.Param, a datafile.Array) []int {
	t := a.Tensor
	switch {
	case len(p.Shape) <= 2:
		return nil
	case len(a.Shape) > 2:
		return a.Shape
	case !a.FromText || slices.Min(p.Shape[1:]) < 0:
		return nil
	}
	// Text holds a tensor as a x (b*c*...).
	cols := 1
	for _, size := range p.Shape[1:] {
		cols = scalar.MulInts(cols, size)
	}
	if cols == t.Cols() {
		return slices.Concat([]int{t.Rows()}, p.Shape[1:])
	}
	return nil
}

// parseScalar reads a number or a truth value. Integers keep all their digits.
func parseScalar(text string) (tensor.Tensor, bool) {
	if n, err := strconv.Atoi(text); err == nil && n != 0 { // only a float keeps the sign of -0
		return tensor.Scalar(n), true
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return tensor.Scalar(x), true
	}
	truth := strings.EqualFold(text, "true")
	return tensor.Scalar(truth), truth || strings.EqualFold(text, "false")
}

// convertToParam converts a tensor to the type and the layout of a parameter. The call checks its sizes.
func convertToParam(p jit.Param, t tensor.Tensor) (tensor.Tensor, error) {
	if !p.Matrix && (t.Rows() != 1 || t.Cols() != 1) {
		return t, fmt.Errorf("it is %d x %d, but %s is a scalar", t.Rows(), t.Cols(), p.Name)
	}
	if t.IsSparse() && !p.Sparse {
		if err := rt.NewWorkspace().CheckLimit(float64(t.Type().Size()) * float64(t.Rows()) * float64(t.Cols())); err != nil {
			return t, fmt.Errorf("%s is dense, so %w", p.Name, err)
		}
		t = t.Dense()
	}
	if !p.Matrix {
		t = t.Reshape()
	} else if t.IsScalar() {
		t = t.Reshape(1, 1)
	}
	t = t.Convert(p.Type)
	if p.Sparse {
		t = t.Sparse()
	}
	return t, nil
}
