package trace

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Checked is a prefix of a trace as a graph. It can run any trace that has the same key and [Checked.Matches] it.
type Checked struct {
	Func    *graph.Func
	Steps   int      // the length of the prefix
	Sources []Source // of the function's sizes, and then of its parameters
	Results []Ref    // what the function's results are
	Guards  []Guard
	Exact   string // the key of [Trace.FirstStep], if that is what was checked
}

// Source is where a parameter comes from.
type Source struct {
	Input int
	Part  Part
}

// Part is an input, or one of its sizes.
type Part uint8

// The parts.
const (
	Whole Part = iota
	Rows
	Cols
)

// Guard is what the function assumes about a size that it computes: that it is 1, and so broadcasts, or that it is not.
type Guard struct {
	Size  *graph.Node
	IsOne bool
}

// Matches reports whether the function's assumptions hold for a trace.
func (c *Checked) Matches(t *Trace) bool {
	if c.Exact != "" {
		_, key := t.FirstStep()
		return key == c.Exact
	}
	for _, g := range c.Guards {
		if size, ok := c.EvalScalar(t, g.Size); !ok || size.Int() == 1 != g.IsOne {
			return false
		}
	}
	return true
}

// Size returns a size that does not depend on any cells, or -1 if it has no value.
func (c *Checked) Size(t *Trace, s graph.Size) int {
	if s.Known() {
		return s.N
	}
	if size, ok := c.EvalScalar(t, s.Node); ok {
		return size.Int()
	}
	return -1
}

// Precheck returns the error of the first check that the scalars and sizes of a trace are sure to fail.
// The caller can so report a bad index before it allocates a result of the size that the index implies.
func (c *Checked) Precheck(t *Trace) error {
	for _, n := range c.Func.Body.Nodes {
		if n.Op != graph.Check {
			continue
		}
		if holds, ok := c.EvalScalar(t, n.Args[0]); !ok || holds.Bool() {
			continue
		}
		values := make([]any, len(n.Args)-1)
		for i, arg := range n.Args[1:] {
			values[i] = "?"
			if v, ok := c.EvalScalar(t, arg); ok {
				values[i] = v
			}
		}
		err := status.Errorf(status.InvalidArguments, n.Text, values...)
		err.Primitive = n.Pos.Primitive(n.Opcode)
		return err
	}
	return nil
}

// EvalScalar computes a scalar before the call, if it takes only a little exact arithmetic on the scalars and sizes of a trace.
func (c *Checked) EvalScalar(t *Trace, n *graph.Node) (tensor.Tensor, bool) {
	budget := 400
	return c.evalScalar(t, n, &budget)
}

func (c *Checked) evalScalar(t *Trace, n *graph.Node, budget *int) (_ tensor.Tensor, ok bool) {
	switch *budget--; {
	case *budget < 0 || !n.Type.IsScalar():
		return tensor.Tensor{}, false
	case n.Op == graph.Const:
		return n.Value, true
	case n.Op == graph.Param:
		v := c.Sources[n.Index].Of(t)
		return v, v.IsScalar()
	case !n.Op.IsCellwise():
		return tensor.Tensor{}, false
	}
	var args [3]tensor.Tensor
	for i, arg := range n.Args {
		if args[i], ok = c.evalScalar(t, arg, budget); !ok {
			return tensor.Tensor{}, false
		}
	}
	if n.Op == graph.Convert {
		return args[0].Convert(n.Type.Elem), true
	}
	return graph.Eval(n.Op, args[:len(n.Args)]...)
}

// Of returns the value in a trace.
func (s Source) Of(t *Trace) tensor.Tensor {
	switch in := &t.Inputs[s.Input]; s.Part {
	case Rows:
		return tensor.Scalar(in.Rows())
	case Cols:
		return tensor.Scalar(in.Cols())
	default:
		return in.Tensor
	}
}
