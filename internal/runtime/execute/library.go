package execute

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

func (m *Machine) call(s *host.Call) error {
	operands := make([]library.Operand, 0, 12) // on the stack
	for _, a := range s.Args {
		operands = append(operands, m.argument(a))
	}
	for i := range s.NumOutputs() {
		operands = append(operands, m.request(s.Output(i)))
	}
	access := library.Host{Output: m.f.options.Output, Files: m.f.options.Files, HostFiles: m.f.options.HostFiles}
	results, err := library.Run(m.work, access, library.Routines[s.Node.Text], operands...)
	if err != nil {
		return err
	}
	for i := range s.NumOutputs() {
		if err := m.receive(s.Output(i), results[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) argument(v host.Value) library.Operand {
	switch x := v.Var; {
	case x.Matrix && x.Elem == tensor.Float32:
		return library.Matrix(rt.Cells[float32](m.reg(x).cells), m.int(v.Rows), m.int(v.Cols))
	case x.Matrix && x.Elem == tensor.Float64:
		return library.Matrix(rt.Cells[float64](m.reg(x).cells), m.int(v.Rows), m.int(v.Cols))
	case x.Matrix && x.Elem != tensor.Int:
		return library.SizedMatrix(m.reg(x).cells, uint8(x.Elem), m.int(v.Rows), m.int(v.Cols))
	case x.Matrix:
		return library.Matrix(rt.Cells[int](m.reg(x).cells), m.int(v.Rows), m.int(v.Cols))
	case x.Elem == tensor.Float32:
		return library.Scalar(float32(m.float(x)))
	case x.Elem == tensor.Float64:
		return library.Scalar(m.float(x))
	case x.Elem == tensor.Int:
		return library.Scalar(m.int(x))
	case x.Elem == tensor.Bool:
		return library.Scalar(m.bool(x))
	}
	return library.Scalar(m.reg(v.Var).text)
}

func (m *Machine) request(o host.Output) library.Operand {
	switch {
	case o.Var == nil:
		return library.WantSizes()
	case o.Var.Matrix:
		want := scalar.Choose(o.Var.Elem == tensor.Float32, library.WantMatrix[float32], library.WantMatrix[float64])
		return want(int(o.Slot), scalar.Choose(o.NewRows == nil, m.int(o.Rows), -1), scalar.Choose(o.NewCols == nil, m.int(o.Cols), -1))
	case o.Var.Elem == tensor.Float32:
		return library.WantScalar[float32]()
	case o.Var.Elem == tensor.Float64:
		return library.WantScalar[float64]()
	case o.Var.Elem == tensor.Int:
		return library.WantScalar[int]()
	}
	return library.WantScalar[string]()
}

func (m *Machine) receive(o host.Output, result library.Operand) error {
	if o.NewRows != nil {
		m.reg(o.NewRows).word = uint64(result.Rows)
	}
	if o.NewCols != nil {
		m.reg(o.NewCols).word = uint64(result.Cols)
	}
	switch {
	case o.Var == nil:
	case o.Var.Matrix:
		m.reg(o.Var).setCells(library.CellsOf[byte](result))
	case o.Var.Elem == tensor.Float32:
		m.reg(o.Var).word = rt.Word(library.ValueOf[float32](result))
	case o.Var.Elem == tensor.Float64:
		m.reg(o.Var).word = rt.Word(library.ValueOf[float64](result))
	case o.Var.Elem == tensor.Int:
		m.reg(o.Var).word = uint64(library.ValueOf[int](result))
	default:
		text := library.ValueOf[string](result)
		if err := m.reserveText(float64(len(text))); err != nil {
			return err
		}
		m.reg(o.Var).text = text
	}
	return nil
}
