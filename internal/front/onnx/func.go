package onnx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Options say how to build a model's function.
type Options struct {
	Sizes    map[string]int         // the dynamic sizes to fix, by name
	MaxNodes int                    // of the graph; a default if 0
	Stopped  func(source.Pos) error // is asked now and then whether to give up; may be nil
}

// maxPasses bounds how often a model is built again with what the last pass found: see [ndarray.Hints].
const maxPasses = 3

// Func builds the function run, whose parameters and results are the graph's inputs and outputs.
func (m *Model) Func(o Options) (f *graph.Func, err error) {
	defer infer.Catch(&err)
	hints := ndarray.Hints{}
	for range maxPasses {
		known := len(hints)
		if f = m.build(o, hints); len(hints) == known {
			break
		}
	}
	return f, nil
}

func (m *Model) build(o Options, hints ndarray.Hints) *graph.Func {
	limits := &limits{Options: o}
	b := infer.NewBuilder(limits)
	limits.b = b
	t, g := m.newTranslation(b, hints), m.proto.GetGraph()
	f := &graph.Func{Name: "run", Pos: m.pos(m.proto), IsModel: true}
	outputs := t.mainGraph(t.declareParams(f, o.Sizes))
	var results []*graph.Node
	for i, v := range g.GetOutput() {
		x := t.result(v, outputs[i])
		results = append(results, x.Node())
		f.Results = append(f.Results, t.declare(v, x))
	}
	f.Dictionary = b.Dictionary()
	return b.Graph.Finish(f, results...)
}

func (t *translation) mainGraph(args []operator.Value) []operator.Value {
	return t.outermost(t.opsets).graph(t.proto.GetGraph(), args, func(outputs []operator.Value) []operator.Value {
		if t.b.IsConditional() {
			t.requireDeclaredRanks(outputs)
		}
		return outputs
	})
}

// tensorType returns the element type and the dimensions of an input.
func (t *translation) tensorType(v *onnxpb.ValueInfo) (tensor.Type, []*onnxpb.Dimension) {
	t.at(v)
	declared := v.GetType().GetTensorType()
	if declared == nil {
		t.b.FailWith(status.Unimplemented, "it must be a dense tensor")
	}
	elem, err := onnxfile.ElemType(declared.GetElemType())
	switch dims := declared.GetShape().GetDim(); {
	case err != nil:
		t.b.FailWith(statusOf(err), "%v", err)
	case declared.GetShape() == nil:
		t.b.FailWith(status.Unimplemented, "its rank must be declared, though its sizes may be dynamic")
	case len(dims) > graph.MaxRank:
		t.b.FailWith(status.Unimplemented, "a tensor has at most %v axes, not %v", graph.MaxRank, len(dims))
	}
	return elem, declared.GetShape().GetDim()
}

// isDynamic reports whether a dimension has no value. Some exporters write -1 for that.
func isDynamic(d *onnxpb.Dimension) bool { return d.DimValue == nil || d.GetDimValue() < 0 }

// sizeNames returns the name of each dynamic dimension of the inputs. One without a name gets that of its input and axis.
func sizeNames(params []*onnxpb.ValueInfo) map[*onnxpb.Dimension]string {
	dims := func(v *onnxpb.ValueInfo) []*onnxpb.Dimension { return v.GetType().GetTensorType().GetShape().GetDim() }
	names, taken := map[*onnxpb.Dimension]string{}, map[string]bool{}
	for _, v := range params {
		for _, d := range dims(v) {
			if isDynamic(d) && !slices.Contains([]string{"", "?", "*", "-1", "None"}, d.GetDimParam()) {
				names[d], taken[d.GetDimParam()] = d.GetDimParam(), true
			}
		}
	}
	for _, v := range params {
		for axis, d := range dims(v) {
			if isDynamic(d) && names[d] == "" {
				name := fmt.Sprintf("%s_%d", v.GetName(), axis)
				for taken[name] {
					name += "_"
				}
				names[d], taken[name] = name, true
			}
		}
	}
	return names
}

// declareParams makes the parameters of the body: the sizes that are not fixed, and then the inputs.
func (t *translation) declareParams(f *graph.Func, fixed map[string]int) (args []operator.Value) {
	params := inputs(t.proto.GetGraph())
	names, sizes := sizeNames(params), map[string]graph.Size{}
	for _, v := range params {
		_, dims := t.tensorType(v)
		for _, d := range dims {
			name := names[d]
			if _, seen := sizes[name]; seen || name == "" {
				continue
			}
			if size, isFixed := fixed[name]; isFixed {
				sizes[name] = graph.Size{N: size}
				continue
			}
			n := t.g.Param(graph.Scalar(tensor.Int))
			n.Name, sizes[name], f.Sizes = name, graph.SizeOf(n), append(f.Sizes, name)
		}
	}
	t.checkFixed(fixed, slices.Sorted(maps.Keys(sizes)))
	seen := map[string]bool{"": true}
	for _, v := range params {
		elem, dims := t.tensorType(v)
		t.b.Require(t.b.Bool(!seen[v.GetName()]), "each input needs a name of its own")
		shape := make([]graph.Size, len(dims))
		for axis, d := range dims {
			if shape[axis] = sizes[names[d]]; !isDynamic(d) {
				shape[axis].N = tensor.Scalar(d.GetDimValue()).Int()
			}
		}
		x := t.b.Wrap(t.g.Param(graph.Shaped(ndarray.Stored(elem), shape...)), elem, len(shape))
		args, f.Params, seen[v.GetName()] = append(args, operator.Value{Array: x}), append(f.Params, t.declare(v, x)), true
	}
	return args
}

func (t *translation) checkFixed(fixed map[string]int, names []string) {
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		switch {
		case !slices.Contains(names, name):
			hint := cmp.Or(suggest.Hint(name, names), "; it has "+cmp.Or(spell(names...), "none"))
			panic(status.Errorf(status.InvalidArguments, "%s has no dynamic size %q%s", t.File.Name, name, hint))
		case fixed[name] < 0:
			panic(status.Errorf(status.InvalidArguments, "the size %q cannot be %d", name, fixed[name]))
		}
	}
}

// requireDeclaredRanks chooses among the branches of an If that is forked up to the outputs.
func (t *translation) requireDeclaredRanks(outputs []operator.Value) {
	for i, v := range t.proto.GetGraph().GetOutput() {
		if shape := v.GetType().GetTensorType().GetShape(); shape != nil {
			t.result(v, outputs[i]).RequireRank("it", len(shape.GetDim()), len(shape.GetDim()))
		}
	}
}

// result returns an output in its declared element type. Its declared shape is a hint, which may be stale.
func (t *translation) result(v *onnxpb.ValueInfo, value operator.Value) ndarray.Array {
	x := value.Array
	if t.at(v); !x.Exists() {
		t.b.FailWith(status.Unimplemented, "it must be a tensor, not a sequence or an empty optional")
	}
	switch declared, err := onnxfile.ElemType(v.GetType().GetTensorType().GetElemType()); {
	case err != nil || declared == x.Elem():
	case declared.IsFloat() && x.Elem().IsFloat():
		return x.Cast(declared)
	default:
		t.b.Fail("it is declared as %v, but is %v", declared, x)
	}
	return x
}

func (t *translation) declare(v *onnxpb.ValueInfo, x ndarray.Array) graph.Decl {
	d := graph.Decl{Name: v.GetName(), Pos: t.pos(v), Matrix: x.Rank() > 0, Vector: x.Rank() == 1, Type: x.Node().Type, Text: x.Elem().String()}
	if x.Elem() != d.Type.Elem {
		d.External = x.Elem()
	}
	var sizes []string
	for axis, size := range x.Shape() {
		text := size.String()
		if d.Open[axis] = infer.DependsOnData(graph.SizeOf(size.Node())); d.Open[axis] {
			text = "?"
		}
		sizes = append(sizes, text)
	}
	if d.Matrix {
		d.Text += "[" + strings.Join(sizes, ", ") + "]"
	}
	return d
}
