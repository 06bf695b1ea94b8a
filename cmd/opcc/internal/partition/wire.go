package partition

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Encode writes a message for another opcc process.
func Encode(w io.Writer, message any) error { return gob.NewEncoder(w).Encode(message) }

// Decode reads one.
func Decode(r io.Reader, message any) error { return gob.NewDecoder(r).Decode(message) }

// Marshal returns the bytes that [Encode] writes.
func Marshal(message any) ([]byte, error) {
	var b bytes.Buffer
	err := Encode(&b, message)
	return b.Bytes(), err
}

// Packed is a tensor in a message. Its bytes are in the machine's order.
type Packed struct {
	Type             tensor.Type
	Shape            []int
	Bytes            []byte
	Strings          []string
	Offsets, Indices []int
}

// Pack returns tensors for a message, without a copy. Some may be the zero Tensor.
func Pack(tensors []tensor.Tensor) []Packed {
	return mapped(tensors, func(t tensor.Tensor) Packed {
		return Packed{t.Type(), t.Shape(), t.Bytes(), tensor.Cells[string](t), t.Offsets(), t.Indices()}
	})
}

// Unpack checks the tensors of a message, and returns them.
func Unpack(packed []Packed) (tensors []tensor.Tensor, err error) {
	tensors = make([]tensor.Tensor, len(packed))
	for i, p := range packed {
		if tensors[i], err = p.tensor(); err != nil {
			return nil, fmt.Errorf("a message has a damaged tensor: %w", err)
		}
	}
	return tensors, nil
}

func (p Packed) tensor() (t tensor.Tensor, err error) {
	if p.Type == tensor.Invalid {
		return t, nil
	}
	if p.Type == tensor.String {
		t = tensor.Shaped(p.Strings, p.Shape...)
		return t, t.Validate()
	}
	if p.Type.Size() == 0 || len(p.Bytes)%p.Type.Size() != 0 {
		return t, errors.New("its bytes do not suit its type")
	}
	cells := elem.Make(p.Type, len(p.Bytes)/p.Type.Size()) // which is aligned
	switch copy(cells.Bytes(), p.Bytes); {
	case p.Offsets == nil:
		t = tensor.FromBytes(p.Type, cells.Bytes(), p.Shape...)
		return t, t.Validate()
	case len(p.Shape) != 2:
		return t, errors.New("it is sparse, but no matrix")
	}
	values := tensor.FromBytes(p.Type, cells.Bytes(), cells.Len).Convert(tensor.Float64).Float64s()
	t = tensor.CSR(p.Offsets, p.Indices, values, p.Shape[0], p.Shape[1]).Convert(p.Type)
	return t, cmp.Or(t.Validate(), csr.Validate(p.Offsets, p.Indices, len(values), p.Shape[0], p.Shape[1]))
}

// PrintedStep is a step in a message. Its function is the text of a plan, so the receiver checks it like any other.
type PrintedStep struct {
	Plan                 string
	Constants            []Packed
	Recomputed           bool
	WeightsAs            string
	Outputs              []Output
	RowBytes, FixedBytes int

	lines []*graph.Node
}

// stepFile is the name of that plan.
const stepFile = "<step>"

// Print returns the step for a message.
func (s *Step) Print() *PrintedStep {
	p := &PrintedStep{Recomputed: s.Func.Recomputed, WeightsAs: s.weightsAs, Outputs: s.Outputs, RowBytes: s.RowBytes, FixedBytes: s.FixedBytes}
	for _, n := range s.Func.Body.Nodes {
		if n.Op == graph.Const && !n.Type.IsScalar() {
			n.Text = fmt.Sprintf(`read("%d", exact=TRUE)`, len(p.Constants))
			p.Constants = append(p.Constants, Pack([]tensor.Tensor{n.Value})...)
		}
	}
	p.Plan, p.lines = check.PrintLines(&graph.Program{Funcs: []*graph.Func{s.Func}})
	p.lines[0] = &graph.Node{Pos: s.Func.Pos} // for a fault that blames no node
	return p
}

// Check returns the step of a message.
func (e *Engine) Check(p *PrintedStep) (*Step, error) {
	constants, err := Unpack(p.Constants)
	if err != nil {
		return nil, err
	}
	arrays := map[string]tensor.Tensor{}
	for i, t := range constants {
		arrays[strconv.Itoa(i)] = t
	}
	f, err := compiler.CheckFunc(stepFile, p.Plan, arrays, compiler.Options{Context: e.ctx, MemoryLimit: e.Memory})
	if err != nil {
		return nil, err
	}
	f.Recomputed, e.Compiler.WeightsAs = p.Recomputed, p.WeightsAs
	return &Step{Func: f, Outputs: p.Outputs, RowBytes: p.RowBytes, FixedBytes: p.FixedBytes}, nil
}

// PackedArg is an [Arg] in a message.
type PackedArg struct {
	Kind          ArgKind
	Cells         Packed
	Layout        Layout
	Window, Array int
}

// PackArgs returns arguments for a message.
func PackArgs(args []Arg) []PackedArg {
	return mapped(args, func(a Arg) PackedArg {
		return PackedArg{a.Kind, Pack([]tensor.Tensor{a.Cells})[0], a.Layout, a.Window, a.Array}
	})
}

// UnpackArgs returns the arguments of a message.
func UnpackArgs(packed []PackedArg) ([]Arg, error) {
	cells, err := Unpack(mapped(packed, func(a PackedArg) Packed { return a.Cells }))
	args := make([]Arg, len(cells))
	for i := range args {
		args[i] = Arg{packed[i].Kind, cells[i], packed[i].Layout, packed[i].Window, packed[i].Array}
	}
	return args, err
}

// Fault is an error in a message.
type Fault struct {
	Status  status.Status
	Message string
	Line    int // of the step's plan, or 0
}

// FaultOf returns an error for a message.
func FaultOf(err error) *Fault {
	e, ok := errors.AsType[*status.Error](err)
	switch {
	case !ok:
		return &Fault{Status: status.RuntimeError, Message: err.Error()}
	case e.Primitive != nil && e.Primitive.File == stepFile:
		return &Fault{e.Status, e.Message, e.Primitive.Line}
	}
	return &Fault{Status: e.Status, Message: e.Message}
}

// Err returns the error at the place in the user's source that its line was printed from. The step may be nil.
func (f *Fault) Err(step *PrintedStep) error {
	if step == nil {
		return status.Errorf(f.Status, "%s", f.Message)
	}
	// A line that gives a result comes after the node that it blames.
	for _, n := range slices.Backward(step.lines[:min(max(f.Line, 1), len(step.lines))]) {
		if n != nil && n.Pos.File != nil {
			return errorAt(n, f.Status, "%s", f.Message)
		}
	}
	return f.Err(nil)
}
