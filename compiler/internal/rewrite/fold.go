package rewrite

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Evaluator runs a function that has no parameters.
type Evaluator func(*graph.Func) ([]tensor.Tensor, error)

const (
	// A product of up to smallProduct multiplications is always folded, and larger ones until they add up to
	// foldedProducts. A host without AVX2 interprets them, at some hundred million a second.
	smallProduct, foldedProducts = 1 << 24, 1 << 30
	// SmallCells is the size up to which a constant is folded even if it is larger than its arguments.
	SmallCells = 1 << 12
)

// Fold replaces work that depends only on constants with its result, if that is small or no larger than its inputs.
// The evaluator runs the same kernels as a call would.
func Fold(f *graph.Func, evaluate Evaluator) (*graph.Func, error) { return fold(f, evaluate, nil) }

// FoldAllButWeights is [Fold], but leaves the narrow weights of products as they are, however small, for a later pass to see.
func FoldAllButWeights(f *graph.Func, evaluate Evaluator) (*graph.Func, error) {
	kept := map[*graph.Node]bool{}
	f.Body.Walk(func(n *graph.Node) {
		if n.Op == graph.MatMul || n.Op == graph.Conv {
			kept[widenedWeights(n.Args[1])] = true
		}
	})
	return fold(f, evaluate, kept)
}

func fold(f *graph.Func, evaluate Evaluator, kept map[*graph.Node]bool) (*graph.Func, error) {
	constant, wanted := findConstants(f, kept)
	if len(wanted) == 0 {
		return f, nil
	}
	var nodes []*graph.Node
	f.Body.Walk(func(n *graph.Node) {
		if constant[n.ID] {
			nodes = append(nodes, n)
		}
	})
	values, err := evaluate(extract(&graph.Func{Name: f.Name, Pos: f.Pos}, nodes, wanted))
	if err != nil {
		return nil, err
	}
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, _ []*graph.Node) *graph.Node {
		if i, found := slices.BinarySearchFunc(wanted, old, graph.ByID); found {
			return b.Const(values[i])
		}
		return nil
	}), nil
}

// findConstants returns, by ID, which nodes are known at compile time, and those among them that are worth replacing.
func findConstants(f *graph.Func, kept map[*graph.Node]bool) (constant []bool, wanted []*graph.Node) {
	constant = make([]bool, f.NumNodes)
	want := func(user graph.Op, nodes []*graph.Node) {
		for _, n := range nodes {
			if user.IsMatMul() && n.Op == graph.Transpose && constant[n.ID] { // a product reads it in place, or packs it
				n = n.Args[0]
			}
			if constant[n.ID] && n.Op != graph.Const {
				wanted = append(wanted, n)
			}
		}
	}
	left := float64(foldedProducts)
	affordable := func(n *graph.Node) bool {
		if n.Op != graph.MatMul {
			return true
		}
		work := cells(n) * estimate(n.Args[0].Type.Cols)
		if work <= smallProduct || work > left {
			return work <= smallProduct
		}
		left -= work
		return true
	}
	f.Body.Walk(func(n *graph.Node) {
		if constant[n.ID] = !kept[n] && folds(n, constant) && affordable(n); !constant[n.ID] {
			want(n.Op, n.Args)
		}
		for _, inner := range n.Blocks {
			want(n.Op, inner.Results)
		}
	})
	want(graph.Invalid, f.Body.Results)
	slices.SortFunc(wanted, graph.ByID)
	return constant, slices.Compact(wanted)
}

// canFold reports whether a node can be computed at compile time, if its arguments can.
func canFold(n *graph.Node) bool {
	switch {
	case !n.Type.IsKnown() || n.IsIntQuotient():
		return false
	case n.Op.Has(graph.VariesByISA): // folded, exp(x) - exp(1) might not be 0 where x is 1
		return false
	case n.Op == graph.Slice || n.Op == graph.SliceCols:
		return liesWithin(n)
	}
	return n.Op.Has(graph.Folds)
}

// folds reports whether a node is worth computing at compile time.
func folds(n *graph.Node, constant []bool) bool {
	if n.Op == graph.Const || !canFold(n) || n.IsWidening() && cells(n) > SmallCells {
		return n.Op == graph.Const
	}
	given := 0.0
	for _, arg := range n.Args {
		if !constant[arg.ID] {
			return false
		}
		given += cells(arg)
	}
	return cells(n) <= max(given, SmallCells)
}

// liesWithin reports whether a Slice or a SliceCols is in bounds. Folding does not run the Check that guards it.
func liesWithin(n *graph.Node) bool {
	x, last := n.Args[0].Type, len(n.Args)-1
	fits := func(first *graph.Node, size, whole graph.Size) bool {
		return first.Op == graph.Const && first.Value.Int() >= 0 && first.Value.Int() <= whole.N-size.N
	}
	return fits(n.Args[last], n.Type.Cols, x.Cols) && (n.Op == graph.SliceCols || fits(n.Args[1], n.Type.Rows, x.Rows))
}

func cells(n *graph.Node) float64 {
	product := 1.0
	for _, s := range n.Type.Sizes() {
		product *= estimate(s)
	}
	return product
}
