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
	c := &m.routine
	defer c.Reset()
	for i := range s.Args {
		m.setArgument(c.NextArg(), &s.Args[i])
	}
	for i := range s.NumOutputs() {
		c.Want(m.request(s.Output(i)))
	}
	access := library.Host{Output: m.f.options.Output, Files: m.f.options.Files, HostFiles: m.f.options.HostFiles}
	if err := c.Run(m.work, access, library.Routines[s.Node.Text]); err != nil {
		return err
	}
	for i := range s.NumOutputs() {
		if err := m.receive(s.Output(i), c.Result(i)); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) setArgument(o *library.Operand, v *host.Value) {
	switch r, elem := m.reg(v.Var), v.Var.Elem; {
	case v.Var.Matrix:
		o.SetMatrix(uint8(elem), r.cells, m.int(v.Rows), m.int(v.Cols))
	case elem == tensor.String:
		*o = library.Scalar(r.text)
	case elem == tensor.Float32:
		library.SetScalar(o, uint8(elem), rt.Scalar[float32](&r.word))
	default:
		setLowBytes(o, elem, r.word)
	}
}

// setLowBytes passes the part of a word that a cell of some type fills.
func setLowBytes(o *library.Operand, elem tensor.Type, word uint64) {
	switch elem.Size() {
	case 1:
		library.SetScalar(o, uint8(elem), uint8(word))
	case 2:
		library.SetScalar(o, uint8(elem), uint16(word))
	case 4:
		library.SetScalar(o, uint8(elem), uint32(word))
	default:
		library.SetScalar(o, uint8(elem), word)
	}
}

// wordOf is the inverse of setLowBytes. It extends an integer as a register does.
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

func (m *Machine) receive(o host.Output, result *library.Operand) error {
	if o.NewRows != nil {
		m.reg(o.NewRows).word = uint64(result.Rows)
	}
	if o.NewCols != nil {
		m.reg(o.NewCols).word = uint64(result.Cols)
	}
	switch {
	case o.Var == nil:
	case o.Var.Matrix:
		m.reg(o.Var).setCells(library.CellsOf[byte](*result))
	case o.Var.Elem == tensor.Float32:
		m.reg(o.Var).word = rt.Word(library.ValueOf[float32](*result))
	case o.Var.Elem != tensor.String:
		m.reg(o.Var).word = wordOf(*result, o.Var.Elem)
	default:
		text := library.ValueOf[string](*result)
		if err := m.reserveText(float64(len(text))); err != nil {
			return err
		}
		m.reg(o.Var).text = text
	}
	return nil
}
