package flowtest

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Replace returns a function with every kind of port for strings, as a model has them. It is
//
//	func replace(X: string[n], old: string) -> (Y: string[n], Twice: string[?], same: string, known: string)
//
// where Y is X with "new" for old, Twice is X and then Y, same is old, and known is "known".
func Replace() *graph.Func {
	b := graph.NewBuilder()
	n := graph.SizeOf(b.Param(graph.Scalar(tensor.Int)))
	x, old := b.Param(graph.Shaped(tensor.Int32, n)), b.Param(graph.Scalar(tensor.Int32))
	y := b.Cell(graph.Select, b.Cell(graph.Equal, x, old), b.Number(tensor.Int32, 1), x)
	twice, known := b.Reshape(b.Transpose(b.ConcatCols(x, y)), b.Product(n, graph.Size{N: 2}), graph.One), b.Number(tensor.Int32, 0)
	port := func(name string, of *graph.Node) graph.Decl {
		matrix := !of.Type.IsScalar()
		return graph.Decl{Name: name, Matrix: matrix, Vector: matrix, Type: of.Type, External: tensor.String, Open: [graph.MaxRank]bool{of == twice}, Text: "string"}
	}
	return b.Finish(&graph.Func{
		Name: "replace", Sizes: []string{"n"}, Dictionary: []string{"known", "new"},
		Params:  []graph.Decl{port("X", x), port("old", old)},
		Results: []graph.Decl{port("Y", y), port("Twice", twice), port("same", old), port("known", known)},
	}, y, twice, old, known)
}
