package execute

import (
	"errors"
	"time"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

func (m *Machine) stmts(list []host.Stmt) (err error) {
	for _, s := range list {
		var start time.Time
		if m.observeStep != nil {
			start = time.Now()
		}
		switch s := s.(type) {
		case *host.Assign:
			err = m.assign(s)
		case *host.Move:
			m.move(s)
		case *host.Load:
			m.load(s)
		case *host.Store:
			m.store(s)
		case *host.View:
			m.view(s)
		case *host.UpdateSlice:
			m.updateSlice(s)
		case *host.Fill:
			err = errorAt(s.Node, m.fill(s))
		case *host.Alloc:
			err = m.alloc(s)
		case *host.Extend:
			err = m.extend(s)
		case *host.Clone:
			err = errorAt(s.Node, m.clone(s.Dst, s.Slot, m.reg(s.Src).cells))
		case *host.Copy:
			rt.Copy(m.reg(s.Dst).cells, m.reg(s.Src).cells)
		case *host.SparseCall:
			m.sparseCall(s)
		case *host.Swap:
			m.work.Swap(int(s.A), int(s.B))
		case *host.CheckOverlap:
			err = m.checkOverlap(s)
		case *host.CheckAllOverlaps:
			err = m.checkAllOverlaps(s)
		case *host.Check:
			err = m.check(s)
		case *host.Launch:
			err = m.launch(s)
		case *host.Call:
			err = errorAt(s.Node, m.call(s))
		case *host.If:
			err = m.stmts(scalar.Choose(m.bool(s.Cond), s.Then, s.Else))
		case *host.While:
			for err == nil && m.bool(s.Cond) {
				err = m.iterate(s.Node, s.Body)
			}
		case *host.For:
			for i := 0; err == nil && i < m.int(s.Count); i++ {
				m.reg(s.Index).word = uint64(i)
				err = m.iterate(s.Node, s.Body)
			}
		}
		if err != nil {
			return err
		}
		if m.observeStep != nil {
			m.observeStep.report(s, start)
		}
	}
	return nil
}

func (m *Machine) iterate(loop *graph.Node, body []host.Stmt) error {
	if err := m.work.Context.Err(); err != nil {
		return errorAt(loop, err)
	}
	return m.stmts(body)
}

func (m *Machine) move(s *host.Move) {
	m.moving = m.moving[:0]
	for _, src := range s.Srcs {
		m.moving = append(m.moving, *m.reg(src))
	}
	for i, dst := range s.Dsts {
		*m.reg(dst) = m.moving[i]
	}
}

func (m *Machine) alloc(s *host.Alloc) error {
	rows, cols, size := m.allRows(s.Dst), m.int(s.Dst.Cols), s.Dst.Var.Elem.Size()
	if s.Prefer != nil && rt.Fits(len(m.reg(s.Prefer).cells)/size, rows, cols) {
		*m.reg(s.Dst.Var) = *m.reg(s.Prefer)
		return nil
	}
	cells, err := m.work.Bytes(int(s.Slot), rows, cols, size)
	m.reg(s.Dst.Var).setCells(cells)
	return errorAt(s.Node, err)
}

func (m *Machine) clone(dst *host.Var, slot host.Slot, from []byte) error {
	size := dst.Elem.Size()
	cells, err := m.work.Bytes(int(slot), len(from)/size, 1, size)
	rt.Copy(cells, from)
	m.reg(dst).setCells(cells)
	return err
}

func (m *Machine) extend(s *host.Extend) error {
	cells, err := m.work.Extend(int(s.Slot), m.reg(s.Head).cells, m.int(s.Dst.Rows), m.int(s.Dst.Cols), s.Head.Elem.Size())
	m.reg(s.Dst.Var).setCells(cells)
	return errorAt(s.Node, err)
}

func (m *Machine) check(s *host.Check) error {
	if m.bool(s.Holds) {
		return nil
	}
	values := make([]any, len(s.Values))
	for i, v := range s.Values {
		values[i] = m.native(v)
	}
	return errorAt(s.Node, rt.Invalid(s.Node.Text, values...))
}

// errorAt returns err, unless it is nil, as a status error. One without a position gets that of n, unless n is nil.
func errorAt(n *graph.Node, err error) error {
	if err == nil {
		return nil
	}
	e := asStatus(err)
	if n != nil && e.Primitive == nil {
		e.Primitive = n.Pos.Primitive(n.Opcode)
	}
	return e
}

func asStatus(err error) *status.Error {
	if e, ok := errors.AsType[*status.Error](err); ok {
		return e
	}
	for _, code := range []status.Status{status.InvalidArguments, status.OutOfMemory} {
		if errors.Is(err, code) {
			return status.Errorf(code, "%v", err)
		}
	}
	return status.Errorf(status.RuntimeError, "%w", err)
}
