package execute

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// operand is an argument or a buffer.
type operand struct {
	register
	pattern
	shape []int // at least two sizes
	isSet bool
}

// SetArg sets an argument, if it has the parameter's type. The call checks its shape.
func (m *Machine) SetArg(i int, t *tensor.Tensor) error {
	return m.setOperand(&m.args[i], &m.f.Params[i], "argument", t)
}

// SetBuffer gives a matrix result the memory to be written to, or takes it away if t is the zero Tensor. The buffer of
// an open result is used if it is large enough. A result without one is in the machine's memory until the next call.
func (m *Machine) SetBuffer(i int, t *tensor.Tensor) error {
	switch p := &m.f.Results[i]; {
	case t.Type() == tensor.Invalid:
		m.buffers[i], m.bound = operand{}, false
		return nil
	case !p.Matrix:
		return m.f.invalid("result %s is a scalar, so it takes no buffer", p.Name)
	case p.IsSparse():
		return m.f.invalid("result %s is sparse, so it takes no buffer", p.Name)
	default:
		return m.setOperand(&m.buffers[i], p, "the buffer for", t)
	}
}

// ShareBuffers gives the machine the buffers of another, if that runs the same function.
func (m *Machine) ShareBuffers(other *Machine) {
	if other.f == m.f {
		copy(m.buffers, other.buffers)
		m.bound = false
	}
}

func (m *Machine) setOperand(o *operand, p *host.Port, role string, t *tensor.Tensor) error {
	if err := m.f.CheckType(p, role, t); err != nil {
		return err
	}
	o.set(p.Elem(), p.Matrix, t)
	o.pattern = pattern{t.Offsets(), t.Indices()}
	o.shape, o.isSet, m.bound = appendShape(o.shape[:0], t, p.Type.Rank()), true, false
	return nil
}

// appendShape appends the sizes of t at a rank. Leading sizes of 1 come and go as that needs, and a vector is a column.
func appendShape(shape []int, t *tensor.Tensor, rank int) []int {
	if t.Rank() <= 2 {
		for range rank - 2 {
			shape = append(shape, 1)
		}
		return append(shape, t.Rows(), t.Cols())
	}
	for range rank - t.Rank() {
		shape = append(shape, 1)
	}
	for axis := range t.Rank() {
		if size := t.Dim(axis); size != 1 || len(shape) > 0 || t.Rank()-axis <= rank {
			shape = append(shape, size)
		}
	}
	return shape
}

// Result returns a result of the last call, which must have succeeded.
func (m *Machine) Result(i int) tensor.Tensor {
	p := &m.f.Results[i]
	if p.IsSparse() {
		return m.sparseResult(i)
	}
	var t tensor.Tensor
	if p.IsOpen() {
		t = m.matrix(p.Value, m.delivered[i])
	} else {
		t = m.tensor(p.Value)
	}
	if p.Vector && m.f.Fused.IsModel {
		return t.Reshape(t.Rows())
	}
	return t
}

// sizeSource is where a size name gets its value: the first dimension of a parameter that is declared as just that
// name.
type sizeSource struct{ param, axis int }

func findSizeSources(s *host.Func) []sizeSource {
	first := map[*host.Var]sizeSource{}
	for i, p := range slices.Backward(s.Params) {
		for axis, size := range slices.Backward(p.Shape()) {
			first[size] = sizeSource{i, axis}
		}
	}
	sizeSources := make([]sizeSource, len(s.Sizes))
	for i, size := range s.Sizes {
		sizeSources[i] = first[size]
	}
	return sizeSources
}

// CheckType returns an error unless t is valid and of the port's type, whatever its sizes.
// The role says what t is to the port, such as "argument".
func (f *Func) CheckType(p *host.Port, role string, t *tensor.Tensor) error {
	if err := t.Validate(); err != nil {
		return f.invalid("%s %s: %w", role, p.Name, err)
	}
	var sizes [graph.MaxRank]int
	fits := !t.IsScalar() && len(appendShape(sizes[:0], t, p.Type.Rank())) == p.Type.Rank()
	if !p.Matrix {
		fits = t.Rows() == 1 && t.Cols() == 1
	} else if f.Fused.IsModel && t.Rank() != p.Rank() { // a vector would pass for a column, where ONNX would mean a row
		return f.invalid("%s %s must be %s, of rank %d, not %s", role, p.Name, p.Text, p.Rank(), matrixText(t.Type(), t.Shape()))
	}
	if !fits || t.IsSparse() != p.IsSparse() || t.Type() != p.Elem() {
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
	return scalar.Choose(t.IsSparse(), "sparse ", "") + matrixText(t.Type(), appendShape(nil, t, max(t.Rank(), 2)))
}

func matrixText(t tensor.Type, shape []int) string {
	return t.String() + strings.ReplaceAll(fmt.Sprint(shape), " ", ", ")
}

// bind sets the ports and the sizes, and checks the shapes.
func (m *Machine) bind() error {
	f := m.f
	m.work.Begin(m.resultSlot(len(f.Results)))
	m.callerIndexed = false
	for i := range f.Params {
		if !m.args[i].isSet {
			return f.invalid("argument %s is not set", f.Params[i].Name)
		}
		*m.reg(f.Params[i].Var) = m.args[i].register
	}
	for i, b := range f.sizeSources {
		m.reg(f.Sizes[i]).word = uint64(m.args[b.param].shape[b.axis])
	}
	for _, s := range f.Shapes {
		if err := m.assign(s); err != nil {
			return err
		}
	}
	for i := range f.Params {
		if p, arg := &f.Params[i], &m.args[i]; p.Matrix && !m.hasShape(p.Value, arg.shape) {
			return m.wrongShape(p, "argument", arg)
		}
	}
	err := m.bindBuffers()
	m.bound = err == nil
	return err
}

func (m *Machine) hasShape(v host.Value, shape []int) bool {
	var sizes [graph.MaxRank]int
	return slices.Equal(m.appendShape(sizes[:0], v), shape)
}

func (m *Machine) wrongShape(p *host.Port, role string, o *operand) error {
	text := func(shape []int) string {
		if m.f.Fused.IsModel && p.Vector && shape[1] == 1 {
			shape = shape[:1]
		}
		return matrixText(p.Elem(), shape)
	}
	wanted := text(m.appendShape(nil, p.Value))
	if !p.Type.IsKnown() {
		wanted = p.Text + ", here " + wanted
	}
	return m.f.invalid("%s %s is %s, but must be %s", role, p.Name, text(o.shape), wanted)
}

// bindBuffers finds memory for the results whose sizes are known.
func (m *Machine) bindBuffers() error {
	for i := range m.f.Results {
		switch p, buffer := &m.f.Results[i], &m.buffers[i]; {
		case !p.IsBuffer():
		case !buffer.isSet:
			cells, err := m.ownBuffer(i)
			if err != nil {
				checks, _ := m.f.SizeChecks()
				return cmp.Or(m.stmts(checks), err)
			}
			m.reg(p.Var).setCells(cells)
		case m.hasShape(p.Value, buffer.shape):
			*m.reg(p.Var) = buffer.register
		default:
			return m.wrongShape(p, "the buffer for", buffer)
		}
	}
	return nil
}

// resultSlot returns the slot of a result that has no buffer. The next one is its spare.
func (m *Machine) resultSlot(i int) int { return m.f.Slots + 2*i }

func (m *Machine) ownBuffer(i int) ([]byte, error) {
	p := &m.f.Results[i]
	return m.ownMemory(i, m.allRows(p.Value), m.int(p.Cols), p.Elem())
}

// ownMemory returns the machine's memory for a result. When the caller passes an earlier result back as an argument,
// the slot and its spare are double-buffered.
func (m *Machine) ownMemory(i, rows, cols int, t tensor.Type) ([]byte, error) {
	p, slot := &m.f.Results[i], m.resultSlot(i)
	if m.isPassedIn(slot) {
		if m.work.Swap(slot, slot+1); m.isPassedIn(slot) {
			m.work.Detach(slot)
		}
	}
	cells, err := m.take(slot, t, rows, cols)
	if err != nil {
		e := asStatus(rt.WithPosition(scalar.Choose(p.Name == "result", "the result", "result "+p.Name), err))
		e.Primitive = p.Pos.Primitive("")
		return nil, e
	}
	return cells, nil
}

// deliver copies the open results out of the slots that the next call will use again, and converts the external ones.
func (m *Machine) deliver() error {
	for _, i := range m.f.open {
		if err := m.prepareDelivery(i); err != nil {
			return err
		}
	}
	if len(m.f.Results) > 1 && m.f.open != nil {
		if err := m.checkDeliveredOverlaps(); err != nil {
			return err
		}
	}
	for _, i := range m.f.open {
		if p := &m.f.Results[i]; !p.IsSparse() && !p.IsExternal() {
			rt.Copy(m.delivered[i], m.reg(p.Var).cells)
		}
	}
	return m.convertResults()
}

// prepareDelivery finds memory for an open result. A sparse one takes no buffer, and is delivered at once.
func (m *Machine) prepareDelivery(i int) (err error) {
	p := &m.f.Results[i]
	if p.IsSparse() {
		return m.deliverSparse(i)
	}
	if bytes, to := elem.ByteLen(p.Elem(), m.allCells(p.Value)), m.buffers[i].cells; len(to) >= bytes {
		m.delivered[i] = to[:bytes]
	} else {
		m.delivered[i], err = m.ownBuffer(i)
	}
	return err
}
