package rewrite

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
)

const (
	// maxChain bounds the factors that are ordered together, since that takes cubic time.
	maxChain = 24
	// typicalSize stands for a size that is not known until the call.
	typicalSize = 1024
	// minSpeedup is how many times cheaper an order must seem to replace the written one, since sizes are estimates.
	minSpeedup = 2
	// cachedCells is the size of a matrix that a register tile reads from cache as fast as any loop could.
	cachedCells = 1 << 16
)

// chains orders the products of several matrices.
type chains struct{ uses []int }

func estimate(s graph.Size) float64 {
	if s.Known() {
		return float64(s.N)
	}
	return typicalSize
}

// isProduct reports whether n is a matrix product. That of a column and a row is cell-wise work in the graph.
func isProduct(n *graph.Node) bool {
	if n.Op != graph.Mul {
		return n.Op == graph.MatMul
	}
	x, y := n.Args[0].Type, n.Args[1].Type
	return x.Cols == graph.One && y.Rows == graph.One && !x.IsScalar() && !y.IsScalar()
}

// factors returns the old factors of a product, and the multiplications that it takes as written.
func (c chains) factors(n *graph.Node, list []*graph.Node, depth int) ([]*graph.Node, float64) {
	if depth > 0 && (!isProduct(n) || c.uses[n.ID] > 1) || depth+len(list) >= maxChain {
		return append(list, n), 0
	}
	list, left := c.factors(n.Args[0], list, depth+1)
	list, right := c.factors(n.Args[1], list, depth+1)
	return list, left + right + float64(estimate(n.Type.Rows)*estimate(n.Args[0].Type.Cols)*estimate(n.Type.Cols))
}

// multiply rebuilds an old product, in the cheapest order of its factors.
func (c chains) multiply(b *graph.Builder, old *graph.Node) *graph.Node {
	factors, written := c.factors(old, nil, 0)
	if len(factors) > 2 && !old.Type.IsBatched() {
		if cost, split := cheapest(factors); cost*minSpeedup < written {
			var build func(from, to int) *graph.Node
			build = func(from, to int) *graph.Node {
				if from == to {
					return b.New(factors[from])
				}
				return product(b, build(from, split[from][to]), build(split[from][to]+1, to))
			}
			return build(0, len(factors)-1)
		}
	}
	x, y := b.New(old.Args[0]), b.New(old.Args[1])
	if moved, scale := scaledTranspose(y); moved != nil && c.uses[old.Args[1].ID] == 1 {
		x, y = b.Cell(graph.Mul, x, scale), moved
	}
	return product(b, x, y)
}

// scaledTranspose returns the two factors of n, if it is a matrix with its axes moved times a constant that is near
// enough to 1 for any matrix to take. A product can then read the matrix in place, and scale its left side instead.
func scaledTranspose(n *graph.Node) (moved, scale *graph.Node) {
	if n.Op != graph.Mul || !n.Type.IsFloat() {
		return nil, nil
	}
	if moved, scale = n.Args[0], n.Args[1]; moved.IsScalarConst() {
		moved, scale = scale, moved
	}
	if moved.Op != graph.Transpose && moved.Op != graph.Permute || !scale.IsScalarConst() || !(0x1p-6 <= scale.Value.Float64() && scale.Value.Float64() < 1) {
		return nil, nil
	}
	return moved, scale
}

// cheapest solves the matrix chain problem. It returns the fewest multiplications, and for each run of factors the
// index after which to split it.
func cheapest(factors []*graph.Node) (float64, *[maxChain + 1][maxChain + 1]int) {
	var cost [maxChain + 1][maxChain + 1]float64
	var split [maxChain + 1][maxChain + 1]int
	for length := 1; length < len(factors); length++ {
		for from := 0; from+length < len(factors); from++ {
			to := from + length
			cost[from][to] = math.Inf(1)
			for at := from; at < to; at++ {
				last := float64(estimate(factors[from].Type.Rows) * estimate(factors[at].Type.Cols) * estimate(factors[to].Type.Cols))
				if total := cost[from][at] + cost[at+1][to] + last; total < cost[from][to] {
					cost[from][to], split[from][to] = total, at
				}
			}
		}
	}
	return cost[0][len(factors)-1], &split
}

// product writes a product with a vector as an aggregate, which reads the matrix once, in order, and fuses with
// whatever else reads it.
func product(b *graph.Builder, x, y *graph.Node) *graph.Node {
	x, y = transposeLast(b, x), transposeLast(b, y)
	switch {
	case x.Type.Cols == graph.One:
		return b.MatMul(x, y)
	case y.Type.Cols == graph.One:
		return timesColumn(b, x, y)
	case x.Type.IsBatched() && !y.Type.IsBatched(): // the rows of the whole batch share y
	case x.Type.Rows == graph.One && !isCached(y) && !isConstant(y):
		return transpose(b, timesColumn(b, transpose(b, y), transpose(b, x)))
	}
	return b.MatMul(x, y)
}

func timesColumn(b *graph.Builder, x, column *graph.Node) *graph.Node {
	if x.Op == graph.Transpose {
		return transpose(b, b.Aggregate(graph.ReduceSum, graph.EachColumn, b.Cell(graph.Mul, x.Args[0], column)))
	}
	if x.Type.Rows == graph.One && x.Op == graph.Reshape && x.Args[0].Type == column.Type && !x.Type.IsBatched() && !column.Type.IsBatched() {
		return b.Aggregate(graph.ReduceSum, graph.AllCells, b.Cell(graph.Mul, x.Args[0], column))
	}
	return b.Aggregate(graph.ReduceSum, graph.EachRow, b.Cell(graph.Mul, x, transpose(b, column)))
}

// isCached reports whether the right side of a product is small, and needs no packing at the call.
func isCached(y *graph.Node) bool {
	t := y.Type
	small := t.Rows.Known() && t.Cols.Known() && estimate(t.Rows)*estimate(t.Cols) <= cachedCells
	return small && !y.IsWidening() && (y.Op != graph.Transpose || y.Args[0].Op == graph.Const)
}

// isConstant reports whether the right side of a product is cells of a constant, which are packed at compile time.
func isConstant(y *graph.Node) bool {
	if widenedWeights(y) != nil {
		return true
	}
	for y.Type.IsKnown() && (y.Op == graph.Transpose || y.Op == graph.Reshape || y.Op == graph.Slice && liesWithin(y)) {
		y = y.Args[0]
	}
	return y.Op == graph.Const
}
