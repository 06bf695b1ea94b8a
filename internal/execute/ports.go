package execute

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// binder is the first place where a size name stands alone.
type binder struct {
	param int
	rows  bool
}

func findBinders(s *schedule.Func) []binder {
	binders := make([]binder, len(s.Sizes))
	for i, size := range s.Sizes {
		param := slices.IndexFunc(s.Params, func(p schedule.Port) bool { return p.Rows == size || p.Cols == size })
		binders[i] = binder{param, s.Params[param].Rows == size}
	}
	return binders
}

// CheckType returns an error unless t is valid and of the port's type, whatever its sizes.
// The role says what t is to the port, such as "argument".
func (f *Func) CheckType(p *schedule.Port, role string, t *tensor.Tensor) error {
	if t.Type() == tensor.Invalid {
		return f.invalid("%s %s is not set", role, p.Name)
	}
	if err := t.Validate(); err != nil {
		return f.invalid("%s %s: %w", role, p.Name, err)
	}
	fits := !t.IsScalar()
	if !p.Matrix {
		fits = t.Rows() == 1 && t.Cols() == 1
	}
	if !fits || t.IsSparse() || t.Type() != p.Type.Elem {
		return f.invalid("%s %s must be %s, not %s", role, p.Name, p.Text, typeText(t))
	}
	return nil
}

func (f *Func) invalid(format string, args ...any) error {
	return status.Errorf(status.InvalidArguments, "%s: "+format, append([]any{f.Fused.Name}, args...)...)
}

func typeText(t *tensor.Tensor) string {
	if t.IsScalar() {
		return t.Type().String()
	}
	return fmt.Sprintf("%s%v[%d, %d]", rt.Choose(t.IsSparse(), "sparse ", ""), t.Type(), t.Rows(), t.Cols())
}

// bindArgs sets the parameters and the sizes, and checks the shapes.
func (m *Machine) bindArgs() error {
	f := m.f
	for i := range f.Params {
		p := &f.Params[i]
		if err := f.CheckType(p, "argument", &m.Args[i]); err != nil {
			return err
		}
		m.reg(p.Var).set(p.Var, &m.Args[i])
	}
	for i, b := range f.binders {
		arg := &m.Args[b.param]
		m.reg(f.Sizes[i]).word = uint64(rt.Choose(b.rows, arg.Rows(), arg.Cols()))
	}
	for _, s := range f.Shapes {
		if err := m.assign(s); err != nil {
			return err
		}
	}
	for i := range f.Params {
		if p := &f.Params[i]; p.Matrix && !m.hasShape(p.Value, &m.Args[i]) {
			return m.wrongShape(p, "argument", &m.Args[i])
		}
	}
	return nil
}

func (m *Machine) hasShape(v schedule.Value, t *tensor.Tensor) bool {
	return t.Rows() == m.int(v.Rows) && t.Cols() == m.int(v.Cols)
}

func (m *Machine) wrongShape(p *schedule.Port, role string, t *tensor.Tensor) error {
	wanted := fmt.Sprintf("%v[%d, %d]", p.Type.Elem, m.int(p.Rows), m.int(p.Cols))
	if !p.Type.Rows.Known() || !p.Type.Cols.Known() {
		wanted = p.Text + ", here " + wanted
	}
	return m.f.invalid("%s %s is %s, but must be %s", role, p.Name, typeText(t), wanted)
}

// bindBuffers finds memory for the results whose sizes are known.
func (m *Machine) bindBuffers() error {
	for i := range m.f.Results {
		switch p, buffer := &m.f.Results[i], &m.Buffers[i]; {
		case !p.IsBuffer():
		case buffer.Type() == tensor.Invalid:
			cells, err := m.ownBuffer(i)
			if err != nil {
				return err
			}
			m.reg(p.Var).setCells(cells)
		case m.hasShape(p.Value, buffer):
			m.reg(p.Var).set(p.Var, buffer)
		default:
			return m.wrongShape(p, "the buffer for", buffer)
		}
	}
	return nil
}

// resultSlot returns the slot of a result that has no buffer. The next one is its spare.
func (m *Machine) resultSlot(i int) int { return m.f.Slots + 2*i }

// ownBuffer returns the machine's memory for a result. When an earlier result has come back as an argument,
// the slot and its spare take turns.
func (m *Machine) ownBuffer(i int) ([]byte, error) {
	p, slot := &m.f.Results[i], m.resultSlot(i)
	if m.isLent(slot) {
		if m.work.Swap(slot, slot+1); m.isLent(slot) {
			m.work.Disown(slot)
		}
	}
	cells, err := m.work.Bytes(slot, m.int(p.Rows), m.int(p.Cols), cellBytes(p.Type.Elem))
	if err != nil {
		e := asStatus(rt.Locate("result "+p.Name, err))
		e.Primitive = p.Pos.Primitive("")
		return nil, e
	}
	return cells, nil
}

// isLent reports whether the caller has passed in some of a slot's memory.
func (m *Machine) isLent(slot int) bool {
	for i := range m.f.Params {
		if m.work.Holds(slot, m.reg(m.f.Params[i].Var).cells) {
			return true
		}
	}
	for i := range m.Buffers {
		if m.Buffers[i].Type() != tensor.Invalid && m.work.Holds(slot, cellsOf(&m.Buffers[i])) {
			return true
		}
	}
	return false
}

// collect sets the results.
func (m *Machine) collect() error {
	for i := range m.f.Results {
		p := &m.f.Results[i]
		if !p.IsOpen() {
			m.Results[i] = m.tensor(p.Value)
		} else if err := m.deliver(i); err != nil {
			return err
		}
	}
	return nil
}

// deliver copies an open result out of the slot that the next call will use again.
func (m *Machine) deliver(i int) (err error) {
	p := &m.f.Results[i]
	r := m.reg(p.Var)
	from, to := r.cells, cellsOf(&m.Buffers[i])
	if len(to) >= len(from) {
		to = to[:len(from)]
	} else if to, err = m.ownBuffer(i); err != nil {
		return err
	}
	for j := range m.f.Results {
		if other := &m.f.Results[j]; other.IsBuffer() && rt.Overlap(to, m.reg(other.Var).cells) ||
			other.IsOpen() && j < i && rt.Overlap(to, cellsOf(&m.Results[j])) {
			return m.f.invalid("%w", rt.Overlapping(p.Name, other.Name))
		}
	}
	copy(to, from)
	r.cells = to
	m.Results[i] = m.tensor(p.Value)
	r.cells = from
	return nil
}
