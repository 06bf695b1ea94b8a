package execute

import (
	"fmt"

	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// routine is the work of a Library node. It must neither change its arguments nor keep them.
type routine func(m *Machine, args []tensor.Tensor) ([]tensor.Tensor, error)

var routines = map[string]routine{"print": printLine}

func printLine(m *Machine, args []tensor.Tensor) (_ []tensor.Tensor, err error) {
	if out := m.f.options.Output; out != nil {
		_, err = fmt.Fprintln(out, args[0])
	}
	return nil, err
}

func (m *Machine) call(s *schedule.Call) error {
	args := make([]tensor.Tensor, len(s.Args))
	for i, a := range s.Args {
		args[i] = m.tensor(a)
	}
	results, err := routines[s.Node.Text](m, args)
	if err != nil {
		return err
	}
	for i, r := range s.Results {
		switch t := &results[i]; {
		case r.Var == nil:
		case t.Type() != r.Var.Elem || r.Var.Matrix && !m.hasShape(r, t.Rows(), t.Cols()):
			// Kernels trust the sizes.
			return status.Errorf(status.RuntimeError, "the routine %s gave an unexpected %s", s.Node.Text, typeText(t))
		case !r.Var.Matrix:
			m.reg(r.Var).set(r.Var.Elem, false, t)
		default:
			if err := m.clone(r.Var, s.Slots[i], cellsOf(r.Var.Elem, t)); err != nil {
				return err
			}
		}
	}
	return nil
}
