package onnx

import (
	"cmp"
	"maps"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// translation builds the nodes of a model once.
type translation struct {
	*Model
	b           *ndarray.Builder
	g           *graph.Builder
	constants   map[any]ndarray.Array // by message
	site        source.Pos            // of the plan's call, if there is one
	forked      map[*onnxpb.Node]bool // see [translation.branch]
	speculating bool                  // see [scope.merge]
}

func (m *Model) newTranslation(b *infer.Builder, hints ndarray.Hints) *translation {
	return &translation{Model: m, b: ndarray.NewBuilder(b, hints), g: b.Graph, constants: map[any]ndarray.Array{}, forked: map[*onnxpb.Node]bool{}}
}

// scope holds the values of a graph, inside the scope of the graph around it. A function's has none around it.
type scope struct {
	*translation
	outer        *scope
	values       map[string]operator.Value
	initializers map[string]any
	opsets       opsets
	attributes   map[string]*onnxpb.Attribute // of the function's call
}

func (s *scope) inner() *scope {
	return &scope{translation: s.translation, outer: s, values: map[string]operator.Value{}, opsets: s.opsets, attributes: s.attributes}
}

// outermost returns a scope that sees no values.
func (t *translation) outermost(versions opsets) *scope {
	return &scope{translation: t, values: map[string]operator.Value{}, opsets: versions}
}

// at sets the position of new nodes and of errors.
func (t *translation) at(part any) {
	t.g.Pos = t.pos(part)
	node, listed := t.g.Pos.Node()
	if t.g.Opcode = node.Operator; t.site.File != nil && listed {
		t.g.Pos, t.g.Pos.Inlined = t.site, &t.File.Nodes[t.lines[part]-1]
	}
}

// keepingPosition calls a function that builds other parts of the model.
func (t *translation) keepingPosition(build func()) {
	pos, opcode := t.g.Pos, t.g.Opcode
	build()
	t.g.Pos, t.g.Opcode = pos, opcode
}

func (s *scope) bind(names []string, values []operator.Value) {
	for i, name := range names {
		if v := values[i]; name != "" {
			if v.Array.Exists() {
				v.Array = v.Array.Folded()
				v.Array.SetName(name)
			}
			s.values[name] = v
		}
	}
}

func (s *scope) lookup(names []string) []operator.Value {
	values := make([]operator.Value, len(names))
	for i, name := range names {
		if name != "" {
			values[i] = s.value(name)
		}
	}
	return values
}

func (s *scope) value(name string) operator.Value {
	for in := s; in != nil; in = in.outer {
		if v, found := in.values[name]; found {
			return v
		}
		if message := in.initializers[name]; message != nil {
			var v operator.Value
			s.keepingPosition(func() {
				s.at(message)
				v.Array = s.constant(name, message)
			})
			return v
		}
	}
	s.b.Fail("nothing gives the value %q", name)
	return operator.Value{}
}

func (t *translation) tensor(message any) tensor.Tensor {
	value, err := t.decode(message)
	if err != nil {
		t.b.FailWith(statusOf(err), "%v", err)
	}
	return value
}

// Decode implements [operator.Model].
func (t *translation) Decode(a *onnxpb.Attribute) tensor.Tensor {
	if a.GetType() == onnxpb.Attribute_SPARSE_TENSOR {
		return t.tensor(a.GetSparseTensor())
	}
	return t.tensor(a.GetT())
}

// continuation builds what follows some values, and returns the results of that.
type continuation func([]operator.Value) []operator.Value

func done(values []operator.Value) []operator.Value { return values }

// Run implements [operator.Model].
func (s *scope) Run(g *onnxpb.Graph, args []operator.Value) (outputs []operator.Value) {
	s.keepingPosition(func() { outputs = s.inner().graph(g, args, done) })
	return outputs
}

// graph builds a graph in its own scope.
func (s *scope) graph(g *onnxpb.Graph, args []operator.Value, rest continuation) []operator.Value {
	params := names(inputs(g))
	if len(params) != len(args) {
		s.b.Fail("the graph %q has %v inputs, but is given %v", g.GetName(), len(params), len(args))
	}
	s.b.Spend(len(g.GetInitializer()))
	s.initializers = maps.Collect(initializers(g))
	s.bind(params, args)
	return s.nodes(g.GetNode(), names(g.GetOutput()), rest)
}

// nodes builds some nodes, and then what follows the outputs that they give.
func (s *scope) nodes(nodes []*onnxpb.Node, outputs []string, rest continuation) []operator.Value {
	for i, n := range nodes {
		s.at(n)
		s.b.Spend(1 + len(n.GetInput()) + len(n.GetOutput()) + len(n.GetAttribute()))
		c := s.call(n)
		if f := s.function(n); f != nil {
			s.bind(n.GetOutput(), s.inline(f, c))
			continue
		}
		o := operator.Lookup(domainName(n.GetDomain()), n.GetOpType(), c.Version)
		if t := onnxfile.ConstantValue(n); t != nil && c.Attributes["value"].GetType() == onnxpb.Attribute_TENSOR {
			o.Check(c)
			s.bind(n.GetOutput(), []operator.Value{{Array: s.constant(n.GetOutput()[0], t)}})
			continue
		}
		if o.Domain != "" || o.Name != "If" {
			s.bind(n.GetOutput(), o.Apply(c))
			continue
		}
		o.Check(c)
		return s.branch(n, c, func(results []operator.Value) []operator.Value {
			if s.at(n); len(results) != len(n.GetOutput()) {
				s.b.Fail("it has %v outputs, but a branch gives %v", len(n.GetOutput()), len(results))
			}
			s.bind(n.GetOutput(), results) // a name is defined once, so each branch can overwrite what the other bound
			return s.nodes(nodes[i+1:], outputs, rest)
		})
	}
	return rest(s.lookup(outputs))
}

func (s *scope) call(n *onnxpb.Node) *operator.Call {
	c := &operator.Call{Builder: s.b, Model: s, Version: s.opsets[domainName(n.GetDomain())], Attributes: map[string]*onnxpb.Attribute{}}
	given := n.GetInput()
	for len(given) > 0 && given[len(given)-1] == "" {
		given = given[:len(given)-1]
	}
	c.Inputs = s.lookup(given)
	for _, name := range n.GetOutput() {
		c.Wanted = append(c.Wanted, name != "")
	}
	for _, a := range n.GetAttribute() {
		name := a.GetName()
		if c.Attributes[name] != nil {
			s.b.Fail("the attribute %q is given twice", name)
		}
		if a.GetRefAttrName() != "" {
			s.b.Require(s.b.Bool(s.attributes != nil), "the attribute %q refers to that of a function, but the node is in none", name)
			a = s.attributes[a.GetRefAttrName()]
		}
		if a != nil {
			c.Attributes[name] = a
		}
	}
	return c
}

// inline builds a call of a local function.
func (s *scope) inline(f *onnxpb.Function, c *operator.Call) (outputs []operator.Value) {
	if len(c.Inputs) > len(f.GetInput()) || len(c.Wanted) > len(f.GetOutput()) {
		s.b.Fail("the function has %v inputs and %v outputs, and cannot be called with more", len(f.GetInput()), len(f.GetOutput()))
	}
	s.b.Spend(len(f.GetInput()) + len(f.GetAttributeProto()) + len(f.GetOpsetImport()) + len(s.Model.opsets))
	for _, a := range f.GetAttributeProto() {
		c.Attributes[a.GetName()] = cmp.Or(c.Attributes[a.GetName()], a)
	}
	for name, a := range c.Attributes {
		if a.GetG() != nil {
			s.b.FailWith(status.Unimplemented, "a function cannot take a graph, as its attribute %q is", name)
		}
	}
	body := s.outermost(s.opsetsIn(f))
	body.attributes = c.Attributes
	body.bind(f.GetInput(), append(c.Inputs, make([]operator.Value, len(f.GetInput())-len(c.Inputs))...))
	s.keepingPosition(func() { outputs = body.nodes(f.GetNode(), f.GetOutput(), done) })
	return outputs
}
