package fused

import "github.com/opcc/opcc/internal/graph"

// costs gives the work of a primitive on one vector, in additions, where that is more than one.
var costs = map[graph.Op]int{
	graph.Broadcast: 0, graph.Scan: 16, graph.Div: 8, graph.Quotient: 18, graph.Remainder: 22,
	graph.Sqrt: 12, graph.Min: 3, graph.Max: 3, graph.ReduceMin: 3, graph.ReduceMax: 4,
	graph.Equal: 2, graph.NotEqual: 2, graph.Less: 2, graph.LessEqual: 2, graph.And: 3, graph.Or: 3, graph.Select: 2,
	graph.Exp: 16, graph.Expm1: 22, graph.Log: 24, graph.Log1p: 30, graph.Log2: 26, graph.Log10: 27, graph.Pow: 70, graph.Erf: 30,
	graph.Sin: 20, graph.Cos: 20, graph.Tan: 32, graph.Asin: 36, graph.Acos: 36, graph.Atan: 32, graph.Atan2: 40,
	graph.Sinh: 32, graph.Cosh: 28, graph.Tanh: 28, graph.Sigmoid: 26,
}

// Cost estimates the work of a cell-wise primitive or an aggregate on one vector, in additions.
func Cost(op graph.Op) int {
	if cost, ok := costs[op]; ok {
		return cost
	}
	return 1
}

// Cost estimates the work of a sweep on one vector of cells, or of rows, in additions.
func (s *Stage) Cost() int {
	cost := 0
	for _, n := range s.Nodes {
		vectors := 1
		if s.Kind == NarrowSweep && !s.Finishes(n) {
			vectors = Width(n).N
		}
		cost += vectors * Cost(n.Op)
	}
	return cost
}

// LightCost is the most that a stage may cost for loads and stores to set its pace.
const LightCost = 12
