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
	Rows, Cols int    // 1 for a scalar; -1 where a size is not a constant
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
		params[i] = Param{
			Name: p.Name, Type: p.Type.Elem, Matrix: p.Matrix, Sparse: p.IsSparse(),
			Rows: size(p.Type.Rows, p.Open[0]), Cols: size(p.Type.Cols, p.Open[1]), Decl: p.Text, Default: p.Default,
		}
	}
	return params
}
