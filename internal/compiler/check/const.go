package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/datafile"
	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// constant is a const declaration, which is evaluated once, on first use.
type constant struct {
	*syntax.Const
	started, done bool
	kind          value // without a node
	data          tensor.Tensor
	origin        string // the call that read it, if it is a file's array unchanged
}

func (p *plan) constant(k *constant) {
	if k.done {
		return
	}
	c := p.newChecker()
	if c.at(k); k.started {
		c.fail("const %s depends on itself", k.Name)
	}
	if p.constDepth++; p.constDepth > maxCallDepth {
		c.failWith(status.OutOfMemory, "constants nest more than %d deep; declare each before its use", maxCallDepth)
	}
	defer func() { p.constDepth-- }()
	k.started, c.inConst = true, true
	c.watchFormula(k.Value, nil)
	v := c.operand(k.Value)
	c.at(k)
	result := graph.Decl{Name: k.Name, Pos: k.Pos, Matrix: v.matrix, Type: v.node.Type, Text: describe(v)}
	result.Open = [2]bool{!v.rows().Known(), !v.cols().Known()}
	f := c.finish(&graph.Func{Name: k.Name, Pos: k.Pos, Results: []graph.Decl{result}}, v.node)
	k.kind, k.data, k.done = v.with(nil), v.node.Value, true
	if v.node.Op == graph.Const && len(f.Body.Nodes) == 1 {
		k.origin = v.node.Text
	} else {
		k.data = c.evaluate(f)
	}
}

// evaluate runs the function of a const.
func (c *checker) evaluate(f *graph.Func) tensor.Tensor {
	if c.Evaluate == nil {
		c.failWith(status.Unimplemented, "const %s needs computing, which is turned off here", f.Name)
	}
	if slices.ContainsFunc(f.Body.Nodes, (*graph.Node).IsSparseConst) {
		f.Results[0].Layout = graph.Either
	}
	results, err := c.Evaluate(f)
	if err != nil {
		c.failBecause(err)
	}
	c.reserveFor(results[0], results[0].Type())
	return results[0]
}

func (c *checker) useConstant(k *constant) value {
	v, ok := c.constants[k]
	if !ok {
		c.constant(k)
		if v = k.kind.with(c.b.Const(k.data)); !v.isConst() {
			v.node.Name, v.node.Text = k.Name, k.origin
		}
		c.constants[k] = v
	}
	return v
}

// read loads an array. The options are constant scalars with names.
func (c *checker) read(path string, options []value) value {
	if c.Read == nil {
		c.fail("cannot read %q: this plan has no access to files", path)
	}
	args, origin := map[string]tensor.Tensor{}, "read("+syntax.QuoteString(path)
	for _, option := range options {
		if _, twice := args[option.label]; twice || option.label == "" || !option.isConst() {
			c.fail(`after its path, read takes constants under different names, such as key="w"`)
		}
		args[option.label] = option.node.Value
		origin += fmt.Sprintf(", %s=%s", syntax.QuoteName(option.label), literalText(option.node.Value))
	}
	data, err := c.Read(path, args)
	if err != nil {
		c.failBecause(err)
	}
	c.reserveFor(data, data.Type())
	v := value{node: c.b.Const(data), matrix: !data.IsScalar()}
	if !v.isConst() {
		v.node.Text = origin + ")"
	}
	return v
}

// isStringList reports whether an argument is naStrings=[...].
func isStringList(arg syntax.Arg) bool {
	_, ok := arg.Value.(*syntax.ListLit)
	return ok && arg.Name == "naStrings"
}

// stringList returns such an argument as one string.
func (c *checker) stringList(name string, items []value) value {
	texts := make([]tensor.Tensor, len(items))
	for i, item := range items {
		if item.node == nil || !item.isConst() {
			c.fail(`%s takes a list of constants, such as ["?", "-"]`, name)
		}
		texts[i] = item.node.Value
	}
	return value{node: c.b.Const(tensor.Scalar(datafile.JoinList(texts))), label: name}
}

// parseMatrix makes an untyped constant from numbers in a string.
func (c *checker) parseMatrix(text string, rows, cols graph.Size) value {
	var cells []float64
	for field := range strings.FieldsSeq(text) {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil {
			c.fail("%q is not a number", field)
		}
		cells = append(cells, number)
	}
	c.reserve(len(cells), 1, tensor.Float64)
	data := tensor.Of(cells, rows.N, cols.N)
	if !rows.Known() || !cols.Known() || data.Validate() != nil {
		data = tensor.Of(cells, len(cells), 1)
	}
	return c.reshape(value{node: c.b.Const(data), matrix: true, untyped: true}, rows, cols)
}
