package jit

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// Param describes a parameter or a result.
type Param struct {
	Name       string
	Type       tensor.Type // of the scalar, or of the cells
	Matrix     bool
	Sparse     bool   // the matrix is in CSR form
	Shape      []int  // the declared sizes, none for a scalar; -1 where a size is not a constant
	Rows, Cols int    // the last two sizes of a matrix or a tensor, 1 where there is none
	Decl       string // the type as the plan writes it, such as "f32[n, 64]"
	// Default is the default of a parameter if that is a constant scalar, and else the zero Tensor.
	// A call needs the argument all the same.
	Default tensor.Tensor
}

// Params describes the parameters.
func (f *Func) Params() []Param { return describe(f.code.Params) }

// Results describes the results.
func (f *Func) Results() []Param { return describe(f.code.Results) }

func describe(ports []host.Port) []Param {
	size := func(s graph.Size, open bool) int {
		if open || !s.Known() {
			return -1
		}
		return s.N
	}
	params := make([]Param, len(ports))
	for i, p := range ports {
		var shape []int
		for axis, s := range p.Type.Sizes() {
			shape = append(shape, size(s, p.Open[axis]))
		}
		params[i] = Param{
			Name: p.Name, Type: p.Elem(), Matrix: p.Matrix, Sparse: p.IsSparse(),
			Shape: declaredShape(p.Decl, shape), Rows: shape[len(shape)-2], Cols: shape[len(shape)-1], Decl: p.Text, Default: p.Default,
		}
	}
	return params
}

// declaredShape returns as many of the sizes as the declaration has.
func declaredShape(d *graph.Decl, shape []int) []int {
	switch {
	case !d.Matrix:
		return nil
	case d.Vector:
		return shape[:1]
	}
	return shape
}
