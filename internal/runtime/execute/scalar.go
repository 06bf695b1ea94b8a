package execute

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

func (m *Machine) assign(s *host.Assign) error {
	dst, x, y := m.reg(s.Dst), s.Args[0], s.Args[len(s.Args)-1]
	switch op := s.Node.Op; {
	case op == graph.Select:
		*dst = *m.reg(scalar.Choose(m.bool(x), s.Args[1], y))
	case op == graph.Convert:
		m.convert(s.Dst, x)
	case op.IsPredicate():
		dst.setBool(m.holds(op, x, y))
	case x.Elem == tensor.Int:
		result, ok := graph.EvalInts(op, m.int(x), m.int(y))
		if !ok {
			return errorAt(s.Node, rt.Invalid(host.DivisionByZero))
		}
		dst.word = uint64(result)
	case x.Elem.IsInteger():
		result, ok := graph.EvalSized(op, x.Elem, m.reg(x).word, m.reg(y).word)
		if !ok {
			return errorAt(s.Node, rt.Invalid(host.DivisionByZero))
		}
		dst.word = result
	case x.Elem == tensor.String:
		head, tail := m.reg(x).text, m.reg(y).text
		if err := m.reserveText(float64(len(head)) + float64(len(tail))); err != nil {
			return errorAt(s.Node, err)
		}
		dst.text = m.joiner.Join(head, tail)
	default:
		result, _ := graph.EvalFloats(op, x.Elem, m.float(x), m.float(y))
		dst.setFloat(s.Dst.Elem, result)
	}
	return nil
}

// reserveText returns an error unless a new string fits within the memory limit, beside those that variables hold. Dead
// strings are not tracked, so the live ones are recounted whenever the running total would not fit.
func (m *Machine) reserveText(bytes float64) error {
	if m.work.CheckLimitWith(m.textBytes, bytes) == nil {
		m.textBytes += bytes
		return nil
	}
	m.textBytes, m.joiner = 0, rt.Joiner{}
	counted := map[*byte]bool{} // variables share a string that is moved
	for i := range m.registers {
		if text := m.registers[i].text; !counted[unsafe.StringData(text)] {
			counted[unsafe.StringData(text)] = true
			m.textBytes += float64(len(text))
		}
	}
	err := m.work.CheckLimitWith(m.textBytes, bytes)
	m.textBytes += bytes
	return err
}

func (m *Machine) convert(dst, x *host.Var) {
	switch r := m.reg(dst); {
	case dst.Elem == tensor.String || x.Elem == tensor.String || elem.IsSizedInt(dst.Elem) || elem.IsSizedInt(x.Elem):
		converted := m.scalar(x).Convert(dst.Elem)
		r.set(dst.Elem, false, &converted)
	case dst.Elem == tensor.Int:
		r.word = uint64(scalar.Truncate(m.float(x)))
	default:
		r.setFloat(dst.Elem, m.float(x))
	}
}

func (m *Machine) holds(op graph.Op, x, y *host.Var) bool {
	switch {
	case op == graph.And:
		return m.bool(x) && m.bool(y)
	case op == graph.Or:
		return m.bool(x) || m.bool(y)
	case x.Elem == tensor.Int:
		return graph.Compare(op, m.int(x), m.int(y))
	case x.Elem.IsInteger():
		return graph.CompareSized(op, x.Elem, m.reg(x).word, m.reg(y).word)
	case x.Elem == tensor.String:
		return graph.Compare(op, m.reg(x).text, m.reg(y).text)
	}
	return graph.Compare(op, m.float(x), m.float(y))
}
