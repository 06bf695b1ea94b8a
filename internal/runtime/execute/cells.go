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
	switch dst, i := m.reg(s.Dst), m.offset(s.At); s.Matrix.Elem {
	case tensor.Float32:
		dst.word = rt.Word(cells[float32](m, s.Matrix)[i])
	case tensor.Float64:
		dst.word = rt.Word(cells[float64](m, s.Matrix)[i])
	default:
		dst.word = uint64(cells[int](m, s.Matrix)[i])
	}
}

func (m *Machine) store(s *host.Store) {
	switch i := m.offset(s.At); s.Matrix.Elem {
	case tensor.Float32:
		cells[float32](m, s.Matrix)[i] = rt.Scalar[float32](&m.reg(s.Src).word)
	case tensor.Float64:
		cells[float64](m, s.Matrix)[i] = m.float(s.Src)
	default:
		cells[int](m, s.Matrix)[i] = m.int(s.Src)
	}
}

func (m *Machine) view(s *host.View) {
	size := cellBytes(s.Src.Elem)
	m.reg(s.Dst.Var).setCells(rt.View(m.reg(s.Src).cells, m.offset(s.At)*size, m.int(s.Dst.Rows)*m.int(s.Dst.Cols)*size))
}

func updateSlice[T any](m *Machine, s *host.UpdateSlice) {
	rt.UpdateSlice(cells[T](m, s.Dst), m.offset(s.At), m.int(s.At.Stride), cells[T](m, s.Src.Var), m.int(s.Src.Cols))
}

func (m *Machine) updateSlice(s *host.UpdateSlice) {
	if s.Dst.Elem == tensor.Float32 {
		updateSlice[float32](m, s)
	} else {
		updateSlice[float64](m, s)
	}
}

func (m *Machine) fill(s *host.Fill) error {
	switch s.Dst.Elem {
	case tensor.Float32:
		return fill[float32](m, s)
	case tensor.Float64:
		return fill[float64](m, s)
	}
	if src := s.Args[0].Var; src.Elem == tensor.Float32 {
		rt.ToInts(cells[int](m, s.Dst), cells[float32](m, src))
	} else {
		rt.ToInts(cells[int](m, s.Dst), cells[float64](m, src))
	}
	return nil
}

func fill[T float32 | float64](m *Machine, s *host.Fill) error {
	switch dst := cells[T](m, s.Dst); s.Node.Op {
	case graph.Iota:
		rt.Iota(dst)
	case graph.Concat:
		if s.Kept != nil {
			dst = dst[len(cells[T](m, s.Kept)):]
		}
		for _, part := range s.Args {
			dst = dst[copy(dst, cells[T](m, part.Var)):]
		}
	case graph.Gather:
		return gather(m, dst, s.Args[0], s.Args[1].Var)
	case graph.Scatter:
		return scatter(m, dst, m.int(s.Rows), s.Args[0], s.Args[1].Var)
	default:
		return rt.FromInts(cells[float64](m, s.Dst), cells[int](m, s.Args[0].Var))
	}
	return nil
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
