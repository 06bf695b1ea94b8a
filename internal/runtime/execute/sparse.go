package execute

import (
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// pattern is the sparsity pattern of a CSR matrix.
type pattern struct{ offsets, indices []int }

// checkSparse runs before every call, since the caller may have changed the slices in place.
func (m *Machine) checkSparse() error {
	for _, i := range m.f.sparse {
		p, arg := &m.f.Params[i], &m.args[i]
		if err := rt.CheckSparse(m.f.Fused.Name, p.Name, arg.offsets, arg.indices, len(arg.indices), arg.shape[0], arg.shape[1]); err != nil {
			return errorAt(nil, err)
		}
		m.reg(p.Offsets).setCells(bytesOf(arg.offsets))
		m.reg(p.Indices).setCells(bytesOf(arg.indices))
	}
	return nil
}

// deliverSparse copies the parts of a result, one after another, out of the slots that the next call will use again.
func (m *Machine) deliverSparse(i int) error {
	p := &m.f.Results[i]
	offsets, indices, values := m.reg(p.Offsets).cells, m.reg(p.Indices).cells, m.reg(p.Var).cells
	memory, err := m.ownMemory(i, len(values)+len(offsets)+len(indices)+wordBytes, 1, tensor.Uint8)
	if err != nil {
		return err
	}
	m.delivered[i] = memory[:copy(memory, values)]
	memory = memory[(len(values)+wordBytes-1)&-wordBytes:]
	copy(memory[copy(memory, offsets):], indices)
	return nil
}

// sparseResult returns what deliverSparse has laid out.
func (m *Machine) sparseResult(i int) tensor.Tensor {
	p, values := &m.f.Results[i], m.delivered[i]
	rows, cols, count := m.int(p.Rows), m.int(p.Cols), len(values)/p.Type.Elem.Size()
	ints := rt.Cells[int](values[(len(values)+wordBytes-1)&-wordBytes : cap(values)])
	offsets, indices := ints[:rows+1:rows+1], ints[rows+1:][:count:count]
	if p.Type.Elem == tensor.Float32 {
		return tensor.CSR(offsets, indices, rt.Cells[float32](values), rows, cols)
	}
	return tensor.CSR(offsets, indices, rt.Cells[float64](values), rows, cols)
}

func (m *Machine) sparseCall(s *host.SparseCall) {
	ints := func(i int) []int { return cells[int](m, s.Args[i]) }
	switch dst := m.reg(s.Dst); s.Node.Text {
	case "IntBytes":
		dst.word = uint64(csr.IntBytes())
	case "Stored":
		dst.word = uint64(csr.Stored(ints(0)))
	case "Room":
	case "StoredRows":
		csr.StoredRows(rt.Cells[int](dst.cells), ints(0))
	case "TransposedOffsets":
		csr.TransposedOffsets(rt.Cells[int](dst.cells), ints(0))
	case "TransposedOrder":
		csr.TransposedOrder(rt.Cells[int](dst.cells), ints(0), ints(1))
	case "Permuted":
		csr.Permuted(rt.Cells[int](dst.cells), ints(0), ints(1))
	case "MergedOffsets":
		csr.MergedOffsets(rt.Cells[int](dst.cells), ints(0), ints(1), ints(2), ints(3), m.bool(s.Args[4]))
	case "MergedIndices":
		csr.MergedIndices(rt.Cells[int](dst.cells), ints(0), ints(1), ints(2), ints(3), m.bool(s.Args[4]))
	case "ProductOffsets":
		csr.ProductOffsets(rt.Cells[int](dst.cells), ints(0), ints(1), ints(2), ints(3), ints(4))
	case "ProductIndices":
		csr.ProductIndices(rt.Cells[int](dst.cells), ints(0), ints(1), ints(2), ints(3), ints(4))
	default:
		if s.Dst.Elem == tensor.Float32 || s.Args[0].Elem == tensor.Float32 {
			sparseFloatCall[float32](m, s)
		} else {
			sparseFloatCall[float64](m, s)
		}
	}
}

// sparseFloatCall runs the routines that read floats.
func sparseFloatCall[T float32 | float64](m *Machine, s *host.SparseCall) {
	ints := func(i int) []int { return cells[int](m, s.Args[i]) }
	floats := func(i int) []T { return cells[T](m, s.Args[i]) }
	switch s.Node.Text {
	case "Realigned":
		csr.Realigned(cells[T](m, s.Dst), ints(0), ints(1), ints(2), ints(3), floats(4))
	case "NonzeroOffsets":
		csr.NonzeroOffsets(cells[int](m, s.Dst), floats(0), m.int(s.Args[1]))
	case "NonzeroIndices":
		csr.NonzeroIndices(cells[int](m, s.Dst), floats(0), m.int(s.Args[1]))
	case "NonzeroValues":
		csr.NonzeroValues(cells[T](m, s.Dst), floats(0))
	case "ProductValues":
		csr.ProductValues(cells[T](m, s.Dst), ints(0), ints(1), ints(2), ints(3), ints(4), ints(5), ints(6), floats(7), floats(8))
	default:
		panic("execute: there is no routine " + s.Node.Text)
	}
}
