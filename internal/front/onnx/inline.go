package onnx

import (
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Inliner builds the calls of a model in one function of a plan. Its methods fail as the builder's do. Errors and nodes
// get the builder's position, with the part of the model that they come from.
type Inliner struct {
	model     *Model
	b         *infer.Builder
	constants map[any]ndarray.Array
}

// Inliner returns what inlines the model in a function.
func (m *Model) Inliner(b *infer.Builder) *Inliner { return &Inliner{m, b, map[any]ndarray.Array{}} }

// Input is an input as the model declares it.
type Input struct {
	Name  string
	Elem  tensor.Type
	Sizes []Dimension
}

// Dimension is a dynamic size if it has a name, and otherwise a fixed one.
type Dimension struct {
	Name string
	Size int
}

// translate runs build in a translation of its own, at the builder's position.
func (in *Inliner) translate(hints ndarray.Hints, build func(*translation)) {
	t := in.model.newTranslation(in.b, hints)
	t.constants, t.site = in.constants, in.b.Graph.Pos
	t.keepingPosition(func() { build(t) })
}

// Inputs returns those that a call must give.
func (in *Inliner) Inputs() (list []Input) {
	params := inputs(in.model.proto.GetGraph())
	names := sizeNames(params)
	in.translate(nil, func(t *translation) {
		for _, v := range params {
			elem, dims := t.tensorType(v)
			input := Input{Name: v.GetName(), Elem: elem}
			for _, d := range dims {
				input.Sizes = append(input.Sizes, Dimension{names[d], tensor.Scalar(d.GetDimValue()).Int()})
			}
			list = append(list, input)
		}
	})
	return list
}

// Call builds the model on nodes that have the types of its inputs, and returns its outputs.
func (in *Inliner) Call(args []*graph.Node) []ndarray.Array {
	hints := ndarray.Hints{}
	for pass := 1; pass < maxPasses && canHint(args); pass++ {
		known := len(hints)
		in.b.Open() // a block that is thrown away
		in.build(args, hints)
		if in.b.Close(); len(hints) == known {
			break
		}
	}
	if len(hints) == 0 {
		hints = nil
	}
	return in.build(args, hints)
}

// canHint reports whether the arguments have dynamic sizes that hints can tell apart. Hints know a size by its spelling.
func canHint(args []*graph.Node) bool {
	spelled := map[string]graph.Size{}
	for _, n := range args {
		for _, size := range n.Type.Sizes() {
			if size.Known() {
				continue
			}
			text := infer.SpellSize(size, infer.SearchDepth)
			if other, found := spelled[text]; found && other != size {
				return false
			}
			spelled[text] = size
		}
	}
	return len(spelled) > 0
}

func (in *Inliner) build(args []*graph.Node, hints ndarray.Hints) (results []ndarray.Array) {
	declared := in.Inputs()
	in.translate(hints, func(t *translation) {
		values := make([]operator.Value, len(args))
		for i, n := range args {
			values[i].Array = t.b.Wrap(n, declared[i].Elem, len(declared[i].Sizes))
		}
		outputs := t.mainGraph(values)
		for i, v := range t.proto.GetGraph().GetOutput() {
			results = append(results, t.result(v, outputs[i]))
		}
	})
	return results
}
