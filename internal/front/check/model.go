package check

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// isModel reports whether a const is a model(path).
func (p *plan) isModel(decl *syntax.Const) bool {
	x, isCall := decl.Value.(*syntax.Call)
	return isCall && x.Namespace == "" && x.Name == "model" && p.funcs[x.Name] == nil
}

func (p *plan) callsModel(x *syntax.Call) bool {
	k := p.consts[x.Name]
	return k != nil && p.isModel(k.Const)
}

func (p *plan) modelNames() []string {
	return slices.DeleteFunc(names(p.consts), func(name string) bool { return !p.isModel(p.consts[name].Const) })
}

// loadModel evaluates model(path). Consts that name the same file share it.
func (c *checker) loadModel(x *syntax.Call) *onnx.Model {
	if c.at(x); len(x.Args) != 1 || x.Args[0].Name != "" {
		c.Fail("model takes one argument, the path of an ONNX file")
	}
	v := c.operand(x.Args[0].Value)
	c.at(x)
	c.Spelling = x.Name
	file := c.text(v)
	if c.Model == nil {
		c.Fail("cannot read %q: this plan has no access to files", file)
	}
	if c.models[path.Clean(file)] == nil {
		m, err := c.Model(file)
		if err != nil {
			c.failFrom(err)
		}
		c.models[path.Clean(file)], m.Path = m, file
	}
	return c.models[path.Clean(file)]
}

// callModel inlines a model.
func (c *checker) callModel(x *syntax.Call) value {
	k := c.consts[x.Name]
	c.evalConstant(k)
	args := make([]value, len(x.Args))
	for i, arg := range x.Args {
		args[i] = value{Value: c.operand(arg.Value), label: arg.Name}
	}
	c.at(x)
	c.b.Opcode, c.Spelling = "FCALL", x.Name
	if c.inliners[k.model] == nil {
		c.inliners[k.model] = k.model.Inliner(c.Builder)
	}
	inputs := c.inliners[k.model].Inputs()
	params := make([]*syntax.Param, len(inputs))
	for i, in := range inputs {
		params[i] = &syntax.Param{Name: in.Name}
	}
	c.Spend(bindingSteps(params, len(args)))
	bound, errMsg := bind(params, false, args)
	if errMsg != "" {
		c.Fail("%s %s", x.Name, errMsg)
	}
	nodes, sizes := make([]*graph.Node, len(inputs)), map[string]graph.Size{}
	for i, in := range inputs {
		nodes[i] = c.passInput(in, bound[i].Value, sizes)
	}
	var results []value
	for _, output := range c.inliners[k.model].Call(nodes) {
		results = append(results, c.fromArray(output))
	}
	return oneOrSeveral(results)
}

// passInput converts an argument to the type of a model's input. It binds the dynamic sizes that are not bound yet.
func (c *checker) passInput(in onnx.Input, v infer.Value, sizes map[string]graph.Size) *graph.Node {
	what, rank := fmt.Sprintf("the input %s of %s", syntax.QuoteName(in.Name), c.Subject()), len(in.Sizes)
	if v.IsString() != (in.Elem == tensor.String) {
		c.Fail("%s is %s, but is given %s", what, inputType(in), v)
	}
	if rank == 1 && v.Rank() == 2 && v.Rows() == graph.One {
		v = v.With(c.b.Transpose(v.Node)) // a row, as read gives a file's vector
	}
	if rank > 1 && rankOf(v) < 2 && !v.Node.Type.IsScalar() && in.Sizes[rank-1] != (onnx.Dimension{Size: 1}) {
		c.Fail("%s is %s, but is given a vector; t(x) makes that a row, and reshape(x, [-1, 1]) a column", what, inputType(in))
	}
	shape, have := []graph.Size{graph.One, graph.One}[min(rank, 2):], v.Node.Type.Aligned(max(rank, 2))
	for axis, d := range slices.Backward(in.Sizes) {
		size := graph.Size{N: d.Size}
		if _, isBound := sizes[d.Name]; d.Name != "" && !isBound {
			sizes[d.Name] = have[axis]
		}
		if d.Name != "" {
			size = sizes[d.Name]
		}
		shape = slices.Insert(shape, 0, size)
	}
	m := infer.Messagef("%s is %s, here %s, but is given %s", what, inputType(in), infer.Shape(graph.Shaped(in.Elem, shape...)), v)
	if !slices.ContainsFunc(in.Sizes, func(d onnx.Dimension) bool { return d.Name != "" }) {
		m = infer.Messagef("%s is %s, but is given %s", what, inputType(in), v)
	}
	v.Node = c.cellsAs(v, in.Elem)
	return c.ConformShape(v, shape, m).Node
}

func inputType(in onnx.Input) string {
	if len(in.Sizes) == 0 {
		return in.Elem.String()
	}
	sizes := mapped(in.Sizes, func(d onnx.Dimension) string {
		if d.Name != "" {
			return syntax.QuoteName(d.Name)
		}
		return strconv.Itoa(d.Size)
	})
	return in.Elem.String() + "[" + strings.Join(sizes, ", ") + "]"
}
