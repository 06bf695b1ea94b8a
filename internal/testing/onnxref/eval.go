package onnxref

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/tensor"
)

var (
	// ErrUnsupported says that a model has an operator or a type that this package lacks.
	ErrUnsupported = errors.New("the evaluator does not support this")
	// ErrUnknown says that a size, an index or a branch depends on an unknown cell.
	ErrUnknown = errors.New("an unknown cell steers the evaluation")
)

// operators gives the first output of each operator. Any others go to [node.also].
var operators = map[string]func(n *node) *Value{}

func define(group map[string]func(n *node) *Value) { maps.Copy(operators, group) }

// need stops the evaluation of a model that breaks a rule.
func need(ok bool, otherwise string) {
	if !ok {
		panic(errors.New(otherwise))
	}
}

func supported(ok bool) {
	if !ok {
		panic(ErrUnsupported)
	}
}

// Eval returns the outputs of a model for the inputs that have no initializer. It ignores the declared types.
func Eval(m *onnxpb.Model, args ...*Value) (results []*Value, err error) {
	var current *onnxpb.Node
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s %v: %w", current.GetOpType(), current.GetOutput(), cause.(error))
		}
	}()
	s := &scope{model: m, opset: opsetOf(m.OpsetImport), values: map[string]*Value{}, current: &current}
	return s.graph(m.Graph, args), nil
}

func opsetOf(imports []*onnxpb.Opset) int {
	for _, o := range imports {
		if o.Domain == "" || o.Domain == "ai.onnx" {
			return int(o.Version)
		}
	}
	return 0
}

// scope is what the nodes of a graph or a function can see.
type scope struct {
	model      *onnxpb.Model
	opset      int
	values     map[string]*Value
	attributes []*onnxpb.Attribute // of the function's call, and then its defaults
	current    **onnxpb.Node
}

func (s scope) graph(g *onnxpb.Graph, args []*Value) []*Value {
	s.values = maps.Clone(s.values)
	for _, t := range g.Initializer {
		s.values[t.Name] = constant(t)
	}
	for _, input := range g.Input {
		if !slices.ContainsFunc(g.Initializer, func(t *onnxpb.Tensor) bool { return t.Name == input.Name }) {
			s.values[input.Name], args = args[0], args[1:]
		}
	}
	need(len(args) == 0, "there are too many arguments")
	return s.run(g.Node, mapped(g.Output, (*onnxpb.ValueInfo).GetName))
}

func (s *scope) run(nodes []*onnxpb.Node, outputs []string) []*Value {
	for _, source := range nodes {
		*s.current = source
		results := (&node{scope: s, Node: source, in: mapped(source.Input, s.lookup)}).evaluate()
		for k, name := range source.Output {
			if name != "" {
				supported(k < len(results))
				s.values[name] = results[k].each(cell.narrowed)
			}
		}
	}
	return mapped(outputs, s.lookup)
}

func (s *scope) lookup(name string) *Value {
	v, found := s.values[name]
	need(found || name == "", "a name is not defined")
	return v
}

func constant(t *onnxpb.Tensor) *Value {
	supported(Bits(t.DataType) != 0)
	cells, err := Decode(t)
	if err != nil {
		panic(err)
	}
	return Of(cells)
}

// node is a node with the values of its inputs.
type node struct {
	*scope
	*onnxpb.Node
	in   []*Value // nil where one is left out
	rest []*Value // the outputs after the first
}

func (n *node) evaluate() []*Value {
	for _, f := range n.model.Functions {
		if f.Domain == n.Domain && f.Name == n.OpType && f.Overload == n.Overload {
			return n.call(f)
		}
	}
	supported(operators[n.OpType] != nil && (n.Domain == "" || n.Domain == "ai.onnx"))
	first := operators[n.OpType](n)
	return append([]*Value{first}, n.rest...)
}

func (n *node) call(f *onnxpb.Function) []*Value {
	inner := &scope{model: n.model, opset: opsetOf(f.OpsetImport), values: map[string]*Value{}, current: n.current}
	for k, name := range f.Input {
		inner.values[name] = n.input(k)
	}
	for _, a := range n.Attribute {
		if v := n.attribute(a.Name); v != nil {
			inner.attributes = append(inner.attributes,
				&onnxpb.Attribute{Name: a.Name, F: v.F, I: v.I, S: v.S, T: v.T, G: v.G, Floats: v.Floats, Ints: v.Ints})
		}
	}
	inner.attributes = append(inner.attributes, f.AttributeProto...)
	return inner.run(f.Node, f.Output)
}

// also sets the outputs after the first, which it returns.
func (n *node) also(outputs ...*Value) *Value {
	n.rest = outputs[1:]
	return outputs[0]
}

func (n *node) input(k int) *Value {
	if k >= len(n.in) {
		return nil
	}
	return n.in[k]
}

func (n *node) attribute(name string) *onnxpb.Attribute {
	a := find(n.Attribute, name)
	if a.GetRefAttrName() != "" {
		return find(n.attributes, a.RefAttrName)
	}
	return a
}

func find(list []*onnxpb.Attribute, name string) *onnxpb.Attribute {
	if k := slices.IndexFunc(list, func(a *onnxpb.Attribute) bool { return a.Name == name }); k >= 0 {
		return list[k]
	}
	return nil
}

func (n *node) int(name string, otherwise int) int {
	if a := n.attribute(name); a != nil {
		return int(a.I)
	}
	return otherwise
}

func (n *node) flag(name string) bool { return n.int(name, 0) != 0 }

func (n *node) float(name string, otherwise float32) float64 {
	if a := n.attribute(name); a != nil {
		return float64(a.F)
	}
	return float64(otherwise)
}

func (n *node) text(name, otherwise string) string {
	if a := n.attribute(name); a != nil {
		return string(a.S)
	}
	return otherwise
}

func (n *node) ints(name string, otherwise []int) []int {
	if a := n.attribute(name); a != nil {
		return ints(a.Ints)
	}
	return otherwise
}

// list returns integers that are input k from some version on, and were an attribute before.
func (n *node) list(name string, k int, otherwise []int) []int {
	if v := n.input(k); v != nil {
		return v.Ints()
	}
	return n.ints(name, otherwise)
}

// axis returns the attribute of that name, as an axis of the first input.
func (n *node) axis(otherwise int) int { return within(n.int("axis", otherwise), n.in[0].rank()) }

func elemType(code int) tensor.Type {
	typ, found := elemTypes[onnxpb.DataType(code)]
	supported(found)
	return typ
}
