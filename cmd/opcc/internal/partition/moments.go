package partition

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// A variance sums X - m and its square, where m is the mean, and so would wait for an earlier pass. Instead each block
// gives its moments about its own mean. Those are merged as by Chan, Golub and LeVeque, and moved to m at the end.

// The results of a join of [Moments].
const (
	momentCount  = iota
	momentCentre // close to the mean
	momentFirst  // the sum of the differences from that
	momentSecond // the sum of their squares
	momentResults
)

// fromMoments returns the sum n of X - m or of its square, if m is not known before the pass. Otherwise it returns nil.
func (e *Engine) fromMoments(n *graph.Node, t graph.Type, terms *Value) *Value {
	difference := terms
	if terms.node.Op == graph.Mul && terms.args[0].Value == terms.args[1].Value {
		difference = terms.args[0].Value
	}
	if difference.node.Op != graph.Sub || !t.IsFloat() || !difference.isStored() {
		return nil
	}
	x, m := difference.args[0], difference.args[1]
	isData := x.isPerBlock() && x.isStored() && x.typ == terms.typ
	isCentre := m.over == (Layout{}) && (n.Axis != graph.AllCells || m.typ.IsScalar()) // one number for each sum
	if !isData || !isCentre || !(readiness{}).waits(m.Value) {
		return nil
	}
	moments := e.momentsOf(n, t, x.Value).parts
	return e.derive(n, func(b *graph.Builder, a []*graph.Node) *graph.Node {
		shift := b.Cell(graph.Sub, a[momentCentre], b.Convert(a[momentResults], tensor.Float64))
		sum := b.Cell(graph.Add, a[momentFirst], b.Cell(graph.Mul, a[momentCount], shift))
		if terms != difference {
			moved := b.Cell(graph.Add, a[momentSecond], b.Cell(graph.Mul, shift, b.Cell(graph.Add, a[momentFirst], sum)))
			sum = b.Cell(graph.Select, isFinite(b, a[momentSecond]), b.Cell(graph.Max, moved, b.Number(tensor.Float64, 0)), b.Cell(graph.Add, a[momentSecond], b.Cell(graph.Abs, sum)))
		}
		return b.Convert(sum, t.Elem)
	}, moments[momentCount], moments[momentCentre], moments[momentFirst], moments[momentSecond], m.Value)
}

func (e *Engine) momentsOf(n *graph.Node, t graph.Type, x *Value) *Value {
	for _, pending := range e.joins {
		if pending.join == Moments && pending.args[0].Value == x && pending.node.Axis == n.Axis {
			return pending
		}
	}
	call := e.divided(n, t, []*Value{x}, x, rule{operands: []int{x.Axis}, join: Moments})
	e.part(call, momentCount, graph.Scalar(tensor.Float64))
	for _, i := range []int{momentCentre, momentFirst, momentSecond} {
		e.part(call, i, t.WithElem(tensor.Float64))
	}
	return call
}

func isFinite(b *graph.Builder, x *graph.Node) *graph.Node {
	return b.Cell(graph.Less, b.Cell(graph.Abs, x), b.Number(x.Type.Elem, math.Inf(1)))
}

// blockMoments returns the moments of a block along an axis.
func blockMoments(b *graph.Builder, axis graph.Axis, x *graph.Node) []*graph.Node {
	sum := func(x *graph.Node) *graph.Node { return b.Aggregate(graph.ReduceSum, axis, x) }
	sizes := map[graph.Axis][]graph.Size{graph.AllCells: x.Type.Shape(), graph.EachRow: {x.Type.Cols}, graph.EachColumn: {x.Type.Rows}}
	count := b.Convert(b.Size(b.Product(sizes[axis]...)), tensor.Float64)
	mean := b.Cell(graph.Div, sum(x), b.Convert(count, x.Type.Elem))
	centre := b.Cell(graph.Select, isFinite(b, mean), mean, b.Number(x.Type.Elem, 0))
	difference := b.Cell(graph.Sub, x, centre)
	return []*graph.Node{count, centre, sum(difference), sum(b.Cell(graph.Mul, difference, difference))}
}

// mergeMoments adds the moments of a block to those of the blocks before it, and moves the centre to their common mean.
func mergeMoments(total, block [momentResults][]float64) {
	before, added := total[momentCount][0], block[momentCount][0]
	total[momentCount][0] += added
	for j, old := range total[momentCentre] {
		centre := old + (block[momentCentre][j]-old)*(added/(before+added))
		var first, second float64
		for _, part := range [...]*[momentResults][]float64{&total, &block} {
			count, shift := added, part[momentCentre][j]-centre
			if part == &total {
				count = before
			}
			moved := part[momentFirst][j] + count*shift
			first, second = first+moved, second+part[momentSecond][j]
			if !math.IsInf(part[momentSecond][j], 0) {
				second += shift * (part[momentFirst][j] + moved)
			}
		}
		total[momentCentre][j], total[momentFirst][j], total[momentSecond][j] = centre, first, second
	}
}
