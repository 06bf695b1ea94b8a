package check

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/tensor"
)

// value is what an expression gives. Without a node, it is a list that exists at compile time only, or unusable.
type value struct {
	node *graph.Node
	// matrix tells a 1 x 1 matrix from a scalar, which the graph does not.
	matrix bool
	// untyped marks a value that takes the float type that it meets. Until then it is an f64 or an int.
	untyped bool

	isList bool // the items are the entries of a list that the plan made
	items  []value
	label  string // the name of an argument
	fault  string // why a variable cannot be used
}

func (v value) elem() tensor.Type { return v.node.Type.Elem }
func (v value) rows() graph.Size  { return v.node.Type.Rows }
func (v value) cols() graph.Size  { return v.node.Type.Cols }
func (v value) isConst() bool     { return v.node.IsScalarConst() }

// with returns a value of the same kind that holds another node.
func (v value) with(n *graph.Node) value { return value{node: n, matrix: v.matrix, untyped: v.untyped} }

func (c *checker) literal(t tensor.Tensor) value {
	return value{node: c.b.Const(t), untyped: t.Type() == tensor.Float64 || t.Type() == tensor.Int}
}

// unify returns the type in which numbers meet, and a value without a node that has the kind of their result.
func unify(operands ...value) (elem tensor.Type, result value) {
	elem, result.untyped = tensor.Int, true
	best := 0
	for _, v := range operands {
		result.matrix = result.matrix || v.matrix
		if v.node.Type.IsFloat() {
			if r := v.rank(); r > best || r == best && v.elem() == tensor.Float64 {
				best, elem, result.untyped = r, v.elem(), v.untyped
			}
		} else if best == 0 && !v.untyped {
			result.untyped = false
		}
	}
	return elem, result
}

// rank orders floats by whose type wins.
func (v value) rank() int {
	switch {
	case v.untyped:
		return 1
	case !v.matrix:
		return 2
	}
	return 3
}

// numbers fails if any of the values is a string.
func (c *checker) numbers(values ...value) {
	if slices.ContainsFunc(values, isString) {
		c.fail("%s needs a number, not a string", c.subject())
	}
}

func isString(v value) bool { return v.elem() == tensor.String }

// subject names the opcode in progress, for a message.
func (c *checker) subject() string {
	if c.spelling == "" {
		return "this"
	}
	return c.spelling
}

// float returns a number as a float. An int or a bool becomes an untyped one.
func (c *checker) float(v value) value {
	c.numbers(v)
	if v.node.Type.IsFloat() {
		return v
	}
	return value{node: c.b.Convert(v.node, tensor.Float64), untyped: true}
}

// convert gives v an element type for good.
func (c *checker) convert(v value, elem tensor.Type) value {
	if isString(v) != (elem == tensor.String) {
		c.fail("cannot convert %s to %v", describe(v), elem)
	}
	if elem == tensor.Int && !v.node.Type.IsScalar() {
		return c.indices(v)
	}
	if elem != tensor.Float32 && elem != tensor.Float64 {
		v = c.scalar(v, "a conversion to "+elem.String())
	}
	if v.untyped && v.node.Op == graph.Const && !v.isConst() && v.elem() != elem {
		c.reserve(v.rows().N, v.cols().N, elem)
		return value{node: c.b.Const(v.node.Value.Convert(elem)), matrix: true}
	}
	if elem == tensor.Int {
		return value{node: c.toInt(v)}
	}
	return value{node: c.as(v, elem), matrix: v.matrix}
}

// scalar returns v, which must be a scalar or a 1 x 1 matrix, as a scalar.
func (c *checker) scalar(v value, user string) value {
	if !v.node.Type.IsScalar() {
		m := messagef("%s needs a scalar, not %s", user, v)
		if c.sizeNames[v.rows().Node] != "" || c.sizeNames[v.cols().Node] != "" {
			c.fail("%s", m.static())
		}
		v = c.conform(v, graph.One, graph.One, m)
	}
	v.matrix = false
	return v
}

// text returns the value of a constant string.
func (c *checker) text(v value) string {
	if !isString(v) || !v.isConst() {
		c.fail("%s needs a constant string here, not %s", c.subject(), describe(v))
	}
	c.spend(len(v.node.Value.Text()) / bytesPerStep)
	return v.node.Value.Text()
}

// describe returns the type of v as a plan would write it.
func describe(v value) string {
	if !v.matrix {
		return v.elem().String()
	}
	return fmt.Sprintf("%v[%s, %s]", v.elem(), sizeText(v.rows()), sizeText(v.cols()))
}
