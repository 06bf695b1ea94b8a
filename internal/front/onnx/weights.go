package onnx

import (
	"fmt"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// weightKeys returns the key of each message that has one to itself.
func weightKeys(model *onnxpb.Model) map[any]string {
	weights, uses, keys := onnxfile.Weights(model), map[string]int{}, map[any]string{}
	for _, w := range weights {
		uses[w.Key]++
	}
	for _, w := range weights {
		switch {
		case uses[w.Key] > 1 || !utf8.ValidString(w.Key):
		case w.Dense != nil:
			keys[w.Dense] = w.Key
		default:
			keys[w.Sparse] = w.Key
		}
	}
	return keys
}

// constant returns an initializer, or the tensor of a Constant node. Each becomes one node, however often it is built.
func (t *translation) constant(name string, message any) ndarray.Array {
	if x := t.constants[message]; x.Exists() {
		return t.b.Wrap(x.Node(), x.Elem(), x.Rank()) // an earlier call of the model had another builder
	}
	x := t.b.Const(t.tensor(message))
	x.SetName(name)
	if key := t.keys[message]; key != "" && x.Elem() != tensor.String {
		infer.SetOrigin(x.Node(), x.Elem(), fmt.Sprintf("read(%s, exact=TRUE, key=%s)", syntax.QuoteString(t.Path), syntax.QuoteString(key)))
	}
	if x.Node().Op == graph.Const { // and not unpacked in this block alone
		t.constants[message] = x
	}
	return x
}
