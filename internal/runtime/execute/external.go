package execute

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Strings and 4-bit integers have another type inside a function than at its ports.

// convertParams sets the inner variables of the parameters. Each call does, since the caller may change the cells.
func (m *Machine) convertParams() error {
	for _, i := range m.f.externalParams {
		if err := m.convertParam(&m.f.Params[i]); err != nil {
			return errorAt(nil, err)
		}
	}
	return nil
}

func (m *Machine) convertParam(p *host.Port) error {
	from, to := m.reg(p.Var), m.reg(p.Inner)
	switch {
	case !p.Matrix && p.External == tensor.String:
		to.word = uint64(m.work.Strings.Code(from.text))
	case !p.Matrix:
		to.word = from.word
	case p.External == tensor.String:
		codes, err := rt.Encode(m.work, int(p.Slot), rt.Cells[string](from.cells))
		to.setCells(bytesOf(codes))
		return err
	case p.External == tensor.Int4:
		cells, err := rt.Unpack[int8](m.work, int(p.Slot), from.cells, m.allCells(p.Value))
		to.setCells(bytesOf(cells))
		return err
	default:
		cells, err := rt.Unpack[uint8](m.work, int(p.Slot), from.cells, m.allCells(p.Value))
		to.setCells(cells)
		return err
	}
	return nil
}

// convertResults sets the results from their inner variables. Their memory has been found.
func (m *Machine) convertResults() (err error) {
	for _, i := range m.f.externalResults {
		p := &m.f.Results[i]
		from, to := m.reg(p.Inner), m.reg(p.Var)
		switch cells := scalar.Choose(p.IsOpen(), m.delivered[i], to.cells); {
		case !p.Matrix && p.External == tensor.String:
			to.text = m.work.Strings.Text(int32(from.word))
		case !p.Matrix:
			to.word = from.word
		case p.External == tensor.String:
			_, err = rt.DecodeInto(m.work, rt.Cells[string](cells), rt.Cells[int32](from.cells))
		default:
			_, err = rt.PackInto(cells, from.cells)
		}
		if err != nil {
			return errorAt(nil, err)
		}
	}
	return nil
}

// memoryOf returns the memory of a tensor's cells, even if they are strings. Those must be written only as strings.
func memoryOf(t *tensor.Tensor) []byte {
	if t.Type() == tensor.String {
		return bytesOf(tensor.Cells[string](*t))
	}
	return t.Bytes()
}

// take returns the memory of a slot for a matrix of any type.
func (m *Machine) take(slot int, t tensor.Type, rows, cols int) ([]byte, error) {
	switch {
	case rows < 0 || cols < 0: // which Bytes reports
	case t == tensor.String:
		return m.work.StringBytes(slot, scalar.MulInts(rows, cols))
	case elem.IsPacked(t):
		return m.work.Bytes(slot, rt.PackedLen(scalar.MulInts(rows, cols)), 1, 1)
	}
	return m.work.Bytes(slot, rows, cols, t.Size())
}
