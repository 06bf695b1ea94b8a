package onnxfile

import (
	"iter"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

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
