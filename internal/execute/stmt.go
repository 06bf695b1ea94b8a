package execute

import (
	"errors"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/status"
)

func (m *Machine) stmts(list []schedule.Stmt) (err error) {
	for _, s := range list {
		switch s := s.(type) {
		case *schedule.Assign:
			err = m.assign(s)
		case *schedule.Move:
			m.move(s)
		case *schedule.Load:
			m.load(s)
		case *schedule.Store:
			m.store(s)
		case *schedule.View:
			m.view(s)
		case *schedule.Paste:
			m.paste(s)
		case *schedule.Fill:
			err = blame(s.Node, m.fill(s))
		case *schedule.Alloc:
			err = m.alloc(s)
		case *schedule.Extend:
			err = m.extend(s)
		case *schedule.Clone:
			err = blame(s.Node, m.clone(s.Dst, s.Slot, m.reg(s.Src).cells))
		case *schedule.Copy:
			rt.Copy(m.reg(s.Dst).cells, m.reg(s.Src).cells)
		case *schedule.Arrange:
			m.arrange(s)
		case *schedule.Swap:
			m.work.Swap(int(s.A), int(s.B))
		case *schedule.Separate:
			err = m.separate(s)
		case *schedule.SeparateAll:
			err = m.separateAll(s)
		case *schedule.Check:
			err = m.check(s)
		case *schedule.Launch:
			err = m.launch(s)
		case *schedule.Call:
			err = blame(s.Node, m.call(s))
		case *schedule.If:
			err = m.stmts(rt.Choose(m.bool(s.Cond), s.Then, s.Else))
		case *schedule.While:
			for err == nil && m.bool(s.Cond) {
				err = m.iterate(s.Node, s.Body)
			}
		case *schedule.For:
			for i := 0; err == nil && i < m.int(s.Count); i++ {
				m.reg(s.Index).word = uint64(i)
				err = m.iterate(s.Node, s.Body)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) iterate(loop *graph.Node, body []schedule.Stmt) error {
	if err := m.work.Context.Err(); err != nil {
		return blame(loop, err)
	}
	return m.stmts(body)
}

func (m *Machine) move(s *schedule.Move) {
	m.moving = m.moving[:0]
	for _, src := range s.Srcs {
		m.moving = append(m.moving, *m.reg(src))
	}
	for i, dst := range s.Dsts {
		*m.reg(dst) = m.moving[i]
	}
}

func (m *Machine) alloc(s *schedule.Alloc) error {
	rows, cols, size := m.int(s.Dst.Rows), m.int(s.Dst.Cols), cellBytes(s.Dst.Var.Elem)
	if s.Prefer != nil && rt.Fits(len(m.reg(s.Prefer).cells)/size, rows, cols) {
		*m.reg(s.Dst.Var) = *m.reg(s.Prefer)
		return nil
	}
	cells, err := m.work.Bytes(int(s.Slot), rows, cols, size)
	m.reg(s.Dst.Var).setCells(cells)
	return blame(s.Node, err)
}

func (m *Machine) clone(dst *schedule.Var, slot schedule.Slot, from []byte) error {
	size := cellBytes(dst.Elem)
	cells, err := m.work.Bytes(int(slot), len(from)/size, 1, size)
	rt.Copy(cells, from)
	m.reg(dst).setCells(cells)
	return err
}

func (m *Machine) extend(s *schedule.Extend) error {
	cells, err := m.work.Extend(int(s.Slot), m.reg(s.Head).cells, m.int(s.Dst.Rows), m.int(s.Dst.Cols), cellBytes(s.Head.Elem))
	m.reg(s.Dst.Var).setCells(cells)
	return blame(s.Node, err)
}

func (m *Machine) check(s *schedule.Check) error {
	if m.bool(s.Holds) {
		return nil
	}
	values := make([]any, len(s.Values))
	for i, v := range s.Values {
		values[i] = m.native(v)
	}
	return blame(s.Node, rt.Invalid(s.Node.Text, values...))
}

// blame returns err, unless it is nil, as a status error. One that has no place gets that of n, unless n is nil.
func blame(n *graph.Node, err error) error {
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
