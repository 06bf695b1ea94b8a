package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// constant is a const declaration, which is evaluated once, on first use.
type constant struct {
	*syntax.Const
	started, done bool
	kind          infer.Value // without a node
	data          tensor.Tensor
	origin        string      // the call that read it, if it is a file's array unchanged
	model         *onnx.Model // if it is one, and so has no data
}

func (p *plan) evalConstant(k *constant) {
	if k.done {
		return
	}
	c := p.newChecker()
	if c.at(k); k.started {
		c.Fail("const %s depends on itself", k.Name)
	}
	if p.constDepth++; p.constDepth > maxCallDepth {
		c.FailWith(status.OutOfMemory, "constants nest more than %d deep; declare each before its use", maxCallDepth)
	}
	defer func() { p.constDepth-- }()
	k.started = true
	p.attempt(func(c *checker) { c.computeConstant(k) })
}

func (c *checker) computeConstant(k *constant) {
	if c.inConst = true; c.isModel(k.Const) {
		k.model, k.done = c.loadModel(k.Value.(*syntax.Call)), true
		return
	}
	c.watchFormula(k.Value, nil)
	v := c.operand(k.Value)
	c.at(k)
	result := resultOf(k.Name, k.Pos, v)
	result.Open = openSizes(result.Type, func(s graph.Size) bool { return !s.Known() })
	f := c.finish(&graph.Func{Name: k.Name, Pos: k.Pos, Results: []graph.Decl{result}}, v.Result())
	k.kind, k.data, k.done = v.With(nil), v.Node.Value, true
	if v.Node.Op == graph.Const && len(f.Body.Nodes) == 1 && !result.IsExternal() {
		if k.origin = v.Node.Text; k.origin != "" {
			c.arrays[k.origin] = k.data
		}
	} else {
		k.data = c.evaluate(f)
	}
}

// evaluate runs the function of a const.
func (c *checker) evaluate(f *graph.Func) tensor.Tensor {
	if c.Evaluate == nil {
		c.FailWith(status.Unimplemented, "const %s needs computing, which is turned off here", f.Name)
	}
	if f.Body.Contains(func(n *graph.Node) bool { return n.Op == graph.Library && n.Effect }) {
		c.Fail("a const must be the same each time, so it cannot use an operator that gives random numbers without a seed")
	}
	if slices.ContainsFunc(f.Body.Nodes, (*graph.Node).IsSparseConst) {
		f.Results[0].Layout = graph.Either
	}
	results, err := c.Evaluate(f)
	if err != nil {
		c.failFrom(err)
	}
	c.reserveFor(results[0], results[0].Type())
	return results[0]
}

func (c *checker) useConstant(k *constant) infer.Value {
	v, ok := c.constants[k]
	if !ok {
		if c.evalConstant(k); k.model != nil {
			c.Fail("%s is a model, which can only be called", k.Name)
		}
		if v = c.Constant(k.data); v.External() == tensor.Invalid {
			v = k.kind.With(v.Node)
		}
		if v.Node.Op != graph.Const { // it is unpacked in this block alone
			return v
		}
		if !v.Node.IsScalarConst() {
			v.Node.Name, v.Node.Text = k.Name, k.origin
		}
		c.constants[k] = v
	}
	return v
}

// parseMatrix makes an untyped constant from numbers in a string.
func (c *checker) parseMatrix(text string, rows, cols graph.Size) infer.Value {
	var cells []float64
	for field := range strings.FieldsSeq(text) {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil {
			c.Fail("%q is not a number", field)
		}
		cells = append(cells, number)
	}
	c.Reserve(len(cells), 1, tensor.Float64)
	data := tensor.Of(cells, rows.N, cols.N)
	if !rows.Known() || !cols.Known() || data.Validate() != nil {
		data = tensor.Of(cells, len(cells), 1)
	}
	return c.Reshape(infer.Value{Node: c.b.Const(data), Matrix: true, Untyped: true}, rows, cols)
}
