package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

// selection picks cells by their values.
var selection = []row{
	{"NonZero", 9, "X:T", "", nonZero},
	{"Compress", 9, "input:T condition:B", "axis", func(c *Call) array {
		x, axis := c.axisOrFlat(c.in(0))
		c.in(1).RequireRank("the condition", 1, 1)
		return x.Take(axis, c.trueCells(c.in(1)).Indices(x.Dim(axis)))
	}},
	{"Unique", 11, "X:T", "axis sorted", unique},
	{"TopK", 1, "X:N K:L@10-", "axis k!@-9 largest@11- sorted@11-", topK},
	{"NonMaxSuppression", 10, "boxes:F scores:F max_output_boxes_per_class?:L iou_threshold?:F score_threshold?:F", "center_point_box", suppressBoxes},
}

// trueCells returns where bools are true, counted through all of them.
func (c *Call) trueCells(truths array) array {
	return c.Routine("NonZero", truths.Flat()).Result(0, tensor.Int64, nil)
}

func nonZero(c *Call) array {
	x := c.in(0)
	rest := c.trueCells(x.NotEqual(c.zero(x)))
	if x.Rank() == 0 {
		return c.Full(tensor.Int64, 0, 0, rest.Dim(0))
	}
	indices := make([]array, x.Rank())
	for axis := x.Rank() - 1; axis > 0; axis-- {
		size := x.Dim(axis).Max(1)
		outer := rest.Div(size)
		indices[axis], rest = rest.Sub(outer.Mul(size)), outer
	}
	indices[0] = rest
	return ndarray.Stack(0, indices...)
}

// axisOrFlat returns x and the attribute axis, or without that all cells of x on one axis.
func (c *Call) axisOrFlat(x array) (array, int) {
	if !c.has("axis") {
		return x.Flat(), 0
	}
	return x, x.Axis(c.intAttr("axis", 0))
}

func unique(c *Call) array {
	x, axis := c.axisOrFlat(c.in(0))
	keys, sorted := x.MoveAxis(axis, 0).Merge(1, x.Rank()).Widened(), c.intAttr("sorted", 1) != 0
	if x.Elem() == tensor.String && sorted {
		keys = keys.Map("RankStrings", tensor.Int64)
	}
	found := c.Routine("UniqueRows", keys, sorted)
	firsts := found.Result(0, tensor.Int64, nil)
	c.Output(1, firsts)
	c.Output(2, found.Result(1, tensor.Int64, x.Dim(axis)))
	c.Output(3, found.Result(2, tensor.Int64, firsts.Dim(0)))
	return x.Take(axis, firsts)
}

// topK always sorts, which the attribute sorted allows.
func topK(c *Call) array {
	x := c.in(0)
	axis, k := x.Axis(c.intAttr("axis", -1)), c.intOr(1, "K", c.intAttr("k", 0))
	c.Require(k.AtLeast(0).And(k.AtMost(x.Dim(axis))), "axis %v of %v does not have %v cells", axis, x, k)
	oriented := func(x array) array { // it reverses the order for the smallest, and undoes that
		switch {
		case c.intAttr("largest", 1) != 0:
			return x
		case x.Elem().IsFloat():
			return x.Neg()
		}
		return complement(x)
	}
	moved := oriented(x.Widened()).MoveAxis(axis, -1)
	rows := moved.Merge(0, x.Rank()-1)
	top := c.Routine("ROWTOPK", rows, k)
	result := func(i int, t tensor.Type) array {
		return top.Result(i, t, rows.Dim(0), k).Reshape(moved.Shape()[:x.Rank()-1], k).MoveAxis(-1, axis)
	}
	c.Output(1, result(1, tensor.Float64).Cast(tensor.Int64).Sub(1))
	return oriented(result(0, rows.Elem())).As(x.Elem())
}

func suppressBoxes(c *Call) array {
	scores := c.in(1).Cast(tensor.Float32)
	scores.RequireRank("the scores", 3, 3)
	boxes := c.in(0).Conform("the boxes", scores.Dim(0), scores.Dim(2), 4).Merge(0, 2).Cast(tensor.Float32)
	if c.flag("center_point_box") {
		centre, half := boxes.Slice(1, 0, 2), boxes.Slice(1, 2, 2).Mul(0.5)
		boxes = ndarray.Concat(1, centre.Sub(half), centre.Add(half))
	}
	threshold := func(i int, name string, otherwise float64) array { return c.inOr(i, otherwise).Item(name).Widened() }
	overlap := threshold(3, "iou_threshold", 0)
	c.Require(overlap.AtLeast(0).And(overlap.AtMost(1)).All(), "iou_threshold must be from 0 to 1")
	most := c.intOr(2, "max_output_boxes_per_class", 0)
	return c.Routine("SuppressBoxes", boxes, scores.Merge(0, 2), scores.Dim(1), most, overlap, threshold(4, "score_threshold", math.NaN())).
		Result(0, tensor.Int64, nil, 3)
}
