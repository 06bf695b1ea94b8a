package execute

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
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
	switch r, elem := m.reg(v.Var), v.Var.Elem; {
	case v.Var.Matrix:
		return library.As(uint8(elem), library.Matrix(r.cells, m.int(v.Rows), m.int(v.Cols)))
	case elem == tensor.String:
		return library.Scalar(r.text)
	case elem == tensor.Float32:
		return library.Scalar(rt.Scalar[float32](&r.word))
	default:
		return library.As(uint8(elem), lowBytes(r.word, elem.Size()))
	}
}

// lowBytes passes the part of a word that a cell of some size fills.
func lowBytes(word uint64, size int) library.Operand {
	switch size {
	case 1:
		return library.Scalar(uint8(word))
	case 2:
		return library.Scalar(uint16(word))
	case 4:
		return library.Scalar(uint32(word))
	}
	return library.Scalar(word)
}

// wordOf is the inverse of lowBytes. It extends an integer as a register does.
func wordOf(o library.Operand, elem tensor.Type) (word uint64) {
	switch elem.Size() {
	case 1:
		word = uint64(library.ValueOf[uint8](o))
	case 2:
		word = uint64(library.ValueOf[uint16](o))
	case 4:
		word = uint64(library.ValueOf[uint32](o))
	default:
		word = library.ValueOf[uint64](o)
	}
	return scalar.Choose(elem.IsInteger(), graph.Wrap(elem, word), word)
}

func (m *Machine) request(o host.Output) library.Operand {
	switch {
	case o.Var == nil:
		return library.WantSizes()
	case o.Var.Matrix:
		rows, cols := scalar.Choose(o.NewRows == nil, m.int(o.Rows), -1), scalar.Choose(o.NewCols == nil, m.int(o.Cols), -1)
		return library.As(uint8(o.Var.Elem), library.WantMatrix[byte](int(o.Slot), rows, cols))
	}
	return library.As(uint8(o.Var.Elem), library.WantScalar[uint64]())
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
	case o.Var.Elem != tensor.String:
		m.reg(o.Var).word = wordOf(result, o.Var.Elem)
	default:
		text := library.ValueOf[string](result)
		if err := m.reserveText(float64(len(text))); err != nil {
			return err
		}
		m.reg(o.Var).text = text
	}
	return nil
}
