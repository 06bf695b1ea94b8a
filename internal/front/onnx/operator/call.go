package operator

import (
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

// Value is a tensor or a sequence. With neither, it is an input that was left out, or an optional that is empty.
type Value struct {
	Array    ndarray.Array
	Sequence *ndarray.Sequence
}

// Exists reports whether v is a tensor or a sequence.
func (v Value) Exists() bool { return v.Array.Exists() || v.Sequence != nil }

// Model is what holds a node. Its methods fail as the builder's do.
type Model interface {
	// Decode returns the value of an attribute that is a tensor, dense or sparse.
	Decode(*onnxpb.Attribute) tensor.Tensor
	// Run builds a subgraph, which sees the values around the node.
	Run(g *onnxpb.Graph, inputs []Value) []Value
}

// Call is one use of an operator.
type Call struct {
	*ndarray.Builder
	Model      Model
	Version    int // of the domain
	Inputs     []Value
	Attributes map[string]*onnxpb.Attribute
	// Literals holds the attributes of a plan's call: see [Call.SetLiteral].
	Literals map[string]tensor.Tensor
	// Wanted has an item for each output of the node, which is false for one that is left out.
	Wanted []bool

	outputs []Value
}

// Check fails unless the inputs and the attributes of a call suit the operator.
func (o *Operator) Check(c *Call) {
	c.checkInputs(inVersion(o.inputs, c.Version))
	c.checkAttributes(inVersion(o.attributes, c.Version))
}

// Apply checks a call and builds it. It returns a value for each of Wanted.
func (o *Operator) Apply(c *Call) []Value {
	o.Check(c)
	c.outputs = make([]Value, len(c.Wanted))
	if first := o.define(c); first.Exists() {
		c.Output(0, first)
	}
	for i, v := range c.outputs {
		if c.Wanted[i] && !v.Exists() && o.Name != "Optional" && o.Name != "Identity" {
			c.Fail("it cannot give %v outputs here", i+1)
		}
	}
	return c.outputs
}

// Output sets an output, if the node has it.
func (c *Call) Output(i int, x array) { c.give(i, Value{Array: x}) }

// give is Output for any value. It returns the zero array, for a definition to return.
func (c *Call) give(i int, v Value) array {
	if c.wants(i) {
		c.outputs[i] = v
	}
	return array{}
}

// wants reports whether the node has an output.
func (c *Call) wants(i int) bool { return i < len(c.Wanted) && c.Wanted[i] }

func (c *Call) value(i int) Value {
	if i >= len(c.Inputs) {
		return Value{}
	}
	return c.Inputs[i]
}

// in returns an input, which is the zero array if it was left out.
func (c *Call) in(i int) array { return c.value(i).Array }

// inOr returns an input, or an operand like input 0 if it was left out.
func (c *Call) inOr(i int, otherwise any) array {
	if c.in(i).Exists() {
		return c.in(i)
	}
	return c.in(0).Like(otherwise)
}

// arrays returns values that must all be tensors.
func (c *Call) arrays(values []Value) []array {
	arrays := make([]array, len(values))
	for i, v := range values {
		if arrays[i] = v.Array; !v.Array.Exists() {
			c.Fail("a value must be a tensor here")
		}
	}
	return arrays
}

func values(arrays ...array) []Value {
	list := make([]Value, len(arrays))
	for i, x := range arrays {
		list[i].Array = x
	}
	return list
}

// list returns integers that old versions take as an attribute and new ones as input i, or nil if there are none.
func (c *Call) list(name string, i int) []integer {
	switch {
	case c.has(name):
		return c.Ints(c.intsAttr(name))
	case c.in(i).Exists():
		return c.in(i).Ints(name)
	}
	return nil
}

// intOr returns an input that is one integer, and has a name for messages, or otherwise if it was left out.
func (c *Call) intOr(i int, name string, otherwise any) integer {
	if c.in(i).Exists() {
		return c.in(i).Int(name)
	}
	return c.Int(otherwise)
}
