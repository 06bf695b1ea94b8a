package onnxfile

import (
	"iter"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

// Weight is a constant of a model, which a plan can read by its key.
type Weight struct {
	Key    string
	Dense  *onnxpb.Tensor       // nil if it is sparse
	Sparse *onnxpb.SparseTensor // nil if it is dense
	InNode bool                 // it is the value of a Constant node, where some exporters keep the weights
}

// Weights returns the initializers of a model and of its subgraphs, and the tensors of its Constant nodes. Subgraphs may
// repeat a key.
func Weights(model *onnxpb.Model) (weights []Weight) {
	for g := range Graphs(model.GetGraph()) {
		for _, t := range g.GetInitializer() {
			weights = append(weights, Weight{Key: t.GetName(), Dense: t})
		}
		for _, t := range g.GetSparseInitializer() {
			weights = append(weights, Weight{Key: t.GetValues().GetName(), Sparse: t})
		}
		for _, node := range g.GetNode() {
			if t := ConstantValue(node); t != nil {
				weights = append(weights, Weight{Key: node.GetOutput()[0], Dense: t, InNode: true})
			}
		}
	}
	return weights
}

// ConstantValue returns the tensor of a Constant node, or nil if the node has no dense one.
func ConstantValue(node *onnxpb.Node) *onnxpb.Tensor {
	if node.GetOpType() != "Constant" || len(node.GetOutput()) != 1 || len(node.GetAttribute()) != 1 {
		return nil
	}
	return node.GetAttribute()[0].GetT()
}

// Graphs yields a graph, and then the subgraphs of its nodes at any depth.
func Graphs(g *onnxpb.Graph) iter.Seq[*onnxpb.Graph] {
	return func(yield func(*onnxpb.Graph) bool) {
		for queue := []*onnxpb.Graph{g}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, node := range queue[0].GetNode() {
				for _, a := range node.GetAttribute() {
					if a.GetG() != nil {
						queue = append(queue, a.GetG())
					}
				}
			}
		}
	}
}
