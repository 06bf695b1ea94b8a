package partition

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// Join is how the partial results of blocks are combined.
type Join uint8

// The joins. All but Concat work on f64, i64 or u64.
const (
	Sum Join = iota + 1
	Product
	Min
	Max
	Moments // of four results; see [blockMoments]
	Top     // of two: the largest cells, falling, and their places
	Concat  // the blocks go to a sink
)

func (j Join) String() string {
	return [...]string{Sum: "sum", Product: "product", Min: "minimum", Max: "maximum", Moments: "moments", Top: "largest cells", Concat: "all rows"}[j]
}

// joinedType returns the type that partial results of a type are joined in.
func joinedType(t tensor.Type) tensor.Type {
	switch {
	case t == tensor.Uint64:
		return t
	case t.IsInteger():
		return tensor.Int64
	}
	return tensor.Float64
}

// accumulator holds the join of the blocks so far.
type accumulator struct {
	Output
	totals []tensor.Tensor
	lost   []float64 // the rounding error of each sum so far
}

func (a *accumulator) add(block []tensor.Tensor) {
	block = mapped(block, func(t tensor.Tensor) tensor.Tensor { return t.Dense().Reshape(t.Rows(), t.Cols()) })
	switch {
	case a.totals == nil:
		a.totals = mapped(block, clone)
	case a.Join == Moments:
		cells := func(ts []tensor.Tensor) [momentResults][]float64 {
			return [momentResults][]float64(mapped(ts, tensor.Tensor.Float64s))
		}
		mergeMoments(cells(a.totals), cells(block))
	case block[0].Type() == tensor.Int64:
		combine[int64](a, block)
	case block[0].Type() == tensor.Uint64:
		combine[uint64](a, block)
	case a.Join == Sum:
		a.addCompensated(block[0].Float64s())
	default:
		combine[float64](a, block)
	}
}

// addCompensated is Knuth's two-sum, so that the error does not grow with the number of blocks.
func (a *accumulator) addCompensated(terms []float64) {
	totals := a.totals[0].Float64s()
	if a.lost == nil {
		a.lost = make([]float64, len(totals))
	}
	for j, x := range terms {
		sum := totals[j] + x
		added := sum - totals[j]
		a.lost[j] += (totals[j] - (sum - added)) + (x - added)
		totals[j] = sum
	}
}

func (a *accumulator) results() []tensor.Tensor {
	for j, lost := range a.lost {
		if lost != 0 && !math.IsNaN(lost) && !math.IsInf(lost, 0) {
			a.totals[0].Float64s()[j] += lost
		}
	}
	a.lost = nil
	return a.totals
}

func combine[T float64 | int64 | uint64](a *accumulator, block []tensor.Tensor) {
	totals, cells := tensor.Cells[T](a.totals[0]), tensor.Cells[T](block[0])
	if a.Join == Top {
		mergeTop(a, slices.Concat(totals, cells), slices.Concat(a.totals[1].Float64s(), block[1].Float64s()))
		return
	}
	for j, x := range cells {
		switch a.Join {
		case Sum:
			totals[j] += x
		case Product:
			totals[j] *= x
		case Min:
			totals[j] = min(totals[j], x)
		default:
			totals[j] = max(totals[j], x)
		}
	}
}

// mergeTop keeps the largest cells. As in topk, NaN is least, and the earlier of a tie comes first.
func mergeTop[T float64 | int64 | uint64](a *accumulator, cells []T, places []float64) {
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(cells[j], cells[i]) })
	order = order[:min(a.Keep, len(order))]
	a.totals[0] = tensor.Of(mapped(order, func(i int) T { return cells[i] }), len(order), 1)
	a.totals[1] = tensor.Of(mapped(order, func(i int) float64 { return places[i] }), len(order), 1)
}
