package execute

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// cells returns the cells of a matrix of T.
func cells[T any](m *Machine, v *host.Var) []T { return rt.Cells[T](m.reg(v).cells) }

// offset returns the row-major index of a cell.
func (m *Machine) offset(at host.CellIndex) int {
	if at.Row == nil {
		return 0
	}
	return m.int(at.Row)*m.int(at.Stride) + m.int(at.Col)
}

func (m *Machine) load(s *host.Load) {
	dst, i := m.reg(s.Dst), m.offset(s.At)
	switch t := s.Matrix.Elem; {
	case t == tensor.Float32:
		dst.word = rt.Word(cells[float32](m, s.Matrix)[i])
		return
	case t.Size() == 1:
		dst.word = uint64(cells[uint8](m, s.Matrix)[i])
	case t.Size() == 2:
		dst.word = uint64(cells[uint16](m, s.Matrix)[i])
	case t.Size() == 4:
		dst.word = uint64(cells[uint32](m, s.Matrix)[i])
	default:
		dst.word = cells[uint64](m, s.Matrix)[i]
	}
	if s.Matrix.Elem.IsInteger() {
		dst.word = graph.Wrap(s.Matrix.Elem, dst.word)
	}
}

func (m *Machine) store(s *host.Store) {
	switch t, word, i := s.Matrix.Elem, &m.reg(s.Src).word, m.offset(s.At); {
	case t == tensor.Float32:
		cells[float32](m, s.Matrix)[i] = rt.Scalar[float32](word)
	case t.Size() == 1:
		cells[uint8](m, s.Matrix)[i] = uint8(*word)
	case t.Size() == 2:
		cells[uint16](m, s.Matrix)[i] = uint16(*word)
	case t.Size() == 4:
		cells[uint32](m, s.Matrix)[i] = uint32(*word)
	default:
		cells[uint64](m, s.Matrix)[i] = *word
	}
}

func (m *Machine) view(s *host.View) {
	size := s.Src.Elem.Size()
	m.reg(s.Dst.Var).setCells(rt.View(m.reg(s.Src).cells, m.offset(s.At)*size, m.int(s.Dst.Rows)*m.int(s.Dst.Cols)*size))
}

func updateSlice[T any](m *Machine, s *host.UpdateSlice) {
	rt.UpdateSlice(cells[T](m, s.Dst), m.offset(s.At), m.int(s.At.Stride), cells[T](m, s.Src.Var), m.int(s.Src.Cols))
}

func (m *Machine) updateSlice(s *host.UpdateSlice) {
	switch s.Dst.Elem.Size() {
	case 1:
		updateSlice[uint8](m, s)
	case 2:
		updateSlice[uint16](m, s)
	case 4:
		updateSlice[uint32](m, s)
	default:
		updateSlice[uint64](m, s)
	}
}

func (m *Machine) fill(s *host.Fill) error {
	switch op := s.Node.Op; {
	case op == graph.Convert:
		return m.cast(s.Dst, s.Args[0].Var)
	case op == graph.RowIndices:
		return m.rowIndices(cells[int](m, s.Dst), s.Args[0], s.Args[1].Var)
	case op == graph.Concat:
		dst := m.reg(s.Dst).cells
		if s.Kept != nil {
			dst = dst[len(m.reg(s.Kept).cells):]
		}
		for _, part := range s.Args {
			dst = dst[copy(dst, m.reg(part.Var).cells):]
		}
		return nil
	case op != graph.Gather && s.Dst.Elem == tensor.Float32:
		return fillFloats[float32](m, s)
	case op != graph.Gather:
		return fillFloats[float64](m, s)
	}
	switch x, list := s.Args[0], s.Args[1].Var; s.Dst.Elem.Size() {
	case 1:
		return gather(m, cells[uint8](m, s.Dst), x, list)
	case 2:
		return gather(m, cells[uint16](m, s.Dst), x, list)
	case 4:
		return gather(m, cells[uint32](m, s.Dst), x, list)
	default:
		return gather(m, cells[uint64](m, s.Dst), x, list)
	}
}

// cast converts a matrix to or from Int.
func (m *Machine) cast(dst, src *host.Var) error {
	switch {
	case src.Elem == tensor.Float32:
		rt.ToInts(cells[int](m, dst), cells[float32](m, src))
	case src.Elem == tensor.Float64:
		rt.ToInts(cells[int](m, dst), cells[float64](m, src))
	case src.Elem == tensor.Int64:
		rt.ClampInts(cells[int](m, dst), cells[int64](m, src))
	case dst.Elem == tensor.Int64:
		rt.WidenInts(cells[int64](m, dst), cells[int](m, src))
	default:
		return rt.FromInts(cells[float64](m, dst), cells[int](m, src))
	}
	return nil
}

func fillFloats[T float32 | float64](m *Machine, s *host.Fill) error {
	if s.Node.Op == graph.Scatter {
		return scatter(m, cells[T](m, s.Dst), m.int(s.Rows), s.Args[0], s.Args[1].Var)
	}
	rt.Iota(cells[T](m, s.Dst))
	return nil
}

func (m *Machine) rowIndices(dst []int, x host.Value, list *host.Var) error {
	switch rows, cols := m.int(x.Rows), m.int(x.Cols); list.Elem {
	case tensor.Float32:
		return rt.RowIndices(dst, rows, cols, cells[float32](m, list))
	case tensor.Float64:
		return rt.RowIndices(dst, rows, cols, cells[float64](m, list))
	default:
		return rt.RowIndices(dst, rows, cols, cells[int](m, list))
	}
}

func gather[T any](m *Machine, dst []T, x host.Value, list *host.Var) error {
	src, rows, cols := cells[T](m, x.Var), m.int(x.Rows), m.int(x.Cols)
	switch list.Elem {
	case tensor.Float32:
		return rt.Gather(dst, src, rows, cols, cells[float32](m, list))
	case tensor.Float64:
		return rt.Gather(dst, src, rows, cols, cells[float64](m, list))
	}
	return rt.Gather(dst, src, rows, cols, cells[int](m, list))
}

func scatter[T float32 | float64](m *Machine, dst []T, rows int, x host.Value, list *host.Var) error {
	src, cols := cells[T](m, x.Var), m.int(x.Cols)
	switch list.Elem {
	case tensor.Float32:
		return rt.Scatter(dst, src, rows, cols, cells[float32](m, list))
	case tensor.Float64:
		return rt.Scatter(dst, src, rows, cols, cells[float64](m, list))
	}
	return rt.Scatter(dst, src, rows, cols, cells[int](m, list))
}
