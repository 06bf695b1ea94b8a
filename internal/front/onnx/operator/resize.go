package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Resizing is done an axis at a time: each new index is a weighted sum of a few old ones, its taps.

var resizing = []row{
	{"Upsample", 1, "X:T", "mode height_scale! width_scale!", func(c *Call) array {
		return c.upsample(ndarray.List(c.Builder, []float64{1, 1, c.floatAttr("height_scale", 1), c.floatAttr("width_scale", 1)}))
	}},
	{"Upsample", 7, "X:T", "mode scales!", func(c *Call) array { return c.upsample(ndarray.List(c.Builder, c.floatsAttr("scales"))) }},
	{"Upsample", 9, "X:T scales:F", "mode", func(c *Call) array { return c.upsample(c.in(1)) }},
	{"Resize", 10, "X:T scales:F", "mode", func(c *Call) array { return c.upsample(c.in(1)) }},
	{"Resize", 11, "X:T roi?:F scales?:F2 sizes?:L", "mode coordinate_transformation_mode nearest_mode cubic_coeff_a exclude_outside " +
		"extrapolation_value antialias@18- axes@18- keep_aspect_ratio_policy@18-", resize},
}

// resizer holds how a tensor is resized.
type resizer struct {
	*Call
	mode, transformation, rounding string
	axes                           []resizedAxis
}

// resizedAxis is what happens to one axis. Its arrays are f64 scalars.
type resizedAxis struct {
	axis       int
	from, to   integer
	length     array // the new size before it is rounded
	start, end array // of the part that is cropped, as shares of the axis
	byScale    bool
}

func (a resizedAxis) scale() array { return a.length.Div(a.from) }

// upsample resizes as the versions before 11 do.
func (c *Call) upsample(scales array) array {
	r := resizer{Call: c, mode: c.choice("mode", "nearest", "linear", "bilinear"), transformation: "asymmetric", rounding: "by_scale"}
	r.listAxes()
	r.scaleBy(scales)
	return r.apply(c.in(0))
}

func resize(c *Call) array {
	r := resizer{
		Call: c, mode: c.choice("mode", "nearest", "linear", "cubic"),
		rounding: c.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
		transformation: c.choice("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
			"align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
	}
	r.listAxes()
	given := func(i int) bool { return c.in(i).Exists() && !c.in(i).Count().Is(0) }
	switch {
	case given(3) == given(2):
		c.Fail("it needs either scales or sizes")
	case given(2):
		r.scaleBy(c.in(2))
	default:
		r.fitTo(c.in(3))
	}
	if r.transformation == "tf_crop_and_resize" && given(1) {
		roi := c.in(1).Conform("roi", 2*len(r.axes)).Cast(tensor.Float64).Scalars("roi")
		for i := range r.axes {
			r.axes[i].start, r.axes[i].end = roi[i], roi[len(r.axes)+i]
		}
	}
	return r.apply(c.in(0))
}

func (r *resizer) number(value any) array { return r.Scalar(tensor.Float64, value) }

func (r *resizer) listAxes() {
	x := r.in(0)
	axes := x.Axes(r.intsAttr("axes")...)
	if len(axes) == 0 {
		axes = x.AxesFrom(0)
	}
	for _, axis := range axes {
		r.axes = append(r.axes, resizedAxis{axis: axis, from: x.Dim(axis), start: r.number(0), end: r.number(1)})
	}
}

func (r *resizer) scaleBy(scales array) {
	for i, scale := range scales.Conform("scales", len(r.axes)).Cast(tensor.Float64).Scalars("scales") {
		a := &r.axes[i]
		r.Require(scale.Greater(0).Bool(""), "a scale must be above 0")
		if whole, known := scale.Int("").Const(); known && scale.Equal(whole).Bool("").IsTrue() { // the size stays symbolic
			a.to = a.from.Mul(whole)
			a.length = r.number(a.to)
			continue
		}
		a.length, a.byScale = scale.Mul(a.from), true
		a.to = roundedAsScale(a.length).Int("").Max(0)
	}
}

// roundedAsScale rounds to f32 a product or a quotient with a scale, which is an f32. So 10 times 0.7 is 7, as exporters
// mean it, and not just below.
func roundedAsScale(x array) array {
	return x.Abs().Less(1<<22).Where(x.Cast(tensor.Float32).Cast(tensor.Float64), x)
}

func (r *resizer) fitTo(sizes array) {
	for i, size := range sizes.Conform("sizes", len(r.axes)).Ints("sizes") {
		r.Require(size.AtLeast(0), "a size cannot be %v", size)
		r.axes[i].to, r.axes[i].length = size, r.number(size)
	}
	policy := r.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	if policy == "stretch" {
		return
	}
	scale := r.axes[0].scale()
	for _, a := range r.axes {
		scale = scale.Apply(map[string]graph.Op{"not_larger": graph.Min, "not_smaller": graph.Max}[policy], a.scale())
	}
	for i := range r.axes {
		a := &r.axes[i]
		a.length = scale.Mul(a.from)
		a.to = a.length.Add(0.5).Int("").Max(0)
	}
}

func (r *resizer) apply(x array) array {
	y := x
	if r.mode != "nearest" {
		y = r.interpolable(x)
	}
	// The last axis costs the most, since it is transposed. So it is done while the tensor is small.
	slices.SortFunc(r.axes, func(a, b resizedAxis) int { return b.axis - a.axis })
	if len(r.axes) > 0 && r.axes[0].to.Less(r.axes[0].from).IsTrue() {
		slices.Reverse(r.axes)
	}
	for _, a := range r.axes {
		same := a.to.Equal(a.from).And(a.start.Equal(0).And(a.end.Equal(1)).Bool(""))
		if a.length.Node() != r.number(a.to).Node() {
			same = same.And(a.length.Equal(a.from).Bool(""))
		}
		old, shape := y, y.Shape()
		shape[a.axis] = a.to
		y = r.Either(same, func() array { return old.Reshape(shape) }, func() array { return r.resample(old, a).Reshape(shape) })
	}
	y = r.extrapolate(y)
	if x.Elem().IsInteger() && r.mode != "nearest" {
		return y.Round().Cast(x.Elem())
	}
	return y.As(x.Elem())
}

// interpolable returns numbers as floats that hold them.
func (c *Call) interpolable(x array) array {
	switch t := x.Elem(); {
	case t.IsFloat():
		return x.Widened()
	case !t.IsInteger():
		c.Fail("%v cannot be interpolated", x)
	case t.Size() < 4:
		return x.Cast(tensor.Float32)
	}
	return x.Cast(tensor.Float64)
}

// coordinates returns where each new index lies on the old axis.
func (r *resizer) coordinates(a resizedAxis) array {
	index, last, several := r.Iota(tensor.Float64, a.to), r.number(a.from.Sub(1)), r.number(a.to).Greater(1)
	unscaled := func(x array) array {
		if x = x.Mul(a.from).Div(a.length); a.byScale && r.mode == "nearest" {
			return roundedAsScale(x)
		}
		return x
	}
	centre := unscaled(index.Add(0.5))
	switch r.transformation {
	case "asymmetric":
		return unscaled(index)
	case "tf_half_pixel_for_nn":
		return centre
	case "half_pixel":
		return centre.Sub(0.5)
	case "pytorch_half_pixel":
		return several.Where(centre.Sub(0.5), 0)
	case "half_pixel_symmetric":
		return centre.Sub(0.5).Add(a.length.Sub(a.to).Div(a.length).Mul(a.from).Mul(0.5))
	case "align_corners": // by the rounded size, as specified: ONNX's reference takes the unrounded one, and misses the corner
		return several.Where(index.Mul(last).Div(a.to.Sub(1)), 0)
	}
	span := a.end.Sub(a.start).Mul(last)
	return several.Where(index.Mul(span).Div(a.to.Sub(1)), span.Mul(0.5)).Add(a.start.Mul(last))
}

// extrapolate sets the cells whose coordinates a crop puts outside the input.
func (r *resizer) extrapolate(y array) array {
	if r.transformation != "tf_crop_and_resize" {
		return y
	}
	r.Require(r.Bool(y.Elem() != tensor.String), "strings cannot be extrapolated")
	for _, a := range r.axes {
		at := r.coordinates(a).Along(a.axis, y.Rank())
		y = at.Less(0).Or(at.Cast(tensor.Float32).Greater(a.from.Sub(1))).Where(r.floatAttr("extrapolation_value", 0), y)
	}
	return y
}

// resample resizes one axis of x. It returns the cells in order, under any shape.
func (r *resizer) resample(x array, a resizedAxis) array {
	r.Require(a.from.AtLeast(1).Or(a.to.Equal(0)), "axis %v of %v has no cells to resize", a.axis, x)
	lines := x.Reshape(r.Product(x.Shape()[:a.axis]...), a.from, r.Product(x.Shape()[a.axis+1:]...))
	if !lines.Dim(2).Is(1) || lines.Dim(0).Is(1) {
		return r.resampleRows(lines, a)
	}
	if times, exact := a.to.ExactDiv(a.from); exact && r.repeats() && a.length.Node() == r.number(a.to).Node() {
		return x.Repeat(a.axis, times)
	}
	return r.resampleRows(lines.Squeeze(2).T().Unsqueeze(0), a).T() // kernels gather whole rows
}

// repeats reports whether a whole scale repeats each cell.
func (r *resizer) repeats() bool {
	if r.transformation == "asymmetric" || r.transformation == "tf_half_pixel_for_nn" {
		return r.mode == "nearest" && (r.rounding == "floor" || r.rounding == "by_scale")
	}
	isCentred := r.transformation != "align_corners" && r.transformation != "tf_crop_and_resize"
	return r.mode == "nearest" && isCentred && r.rounding != "floor" && r.rounding != "ceil"
}

// maxUnrolledTaps is the most taps that are a gather each. More are one gather and a reduction.
const maxUnrolledTaps = 16

// resampleRows resizes the middle one of three axes, and merges it with the first. All work is on matrices, so that the
// gathers and their sum are one kernel.
func (r *resizer) resampleRows(x array, a resizedAxis) array {
	outer := x.Dim(0)
	take := func(indices array) array {
		firsts := r.Iota(tensor.Int64, outer).Mul(a.from).Unsqueeze(1)
		return x.Merge(0, 2).Take(0, firsts.Add(indices.Cast(tensor.Int64).Clamp(0, a.from.Sub(1)).Flat()).Flat())
	}
	if r.mode == "nearest" {
		return take(r.nearest(a))
	}
	indices, weights := r.taps(a)
	term := func(indices, weights array) array {
		return take(indices).Mul(weights.Cast(x.Elem()).Flat().Tile(0, outer).Unsqueeze(1))
	}
	count, known := indices.Dim(0).Const()
	if !known || count > maxUnrolledTaps {
		return term(indices.T(), weights.T()).Unflatten(0, outer.Mul(a.to), indices.Dim(0)).Sum(1).Squeeze(1)
	}
	y := term(indices.At(0, 0), weights.At(0, 0))
	for k := 1; k < count; k++ {
		y = y.Add(term(indices.At(0, k), weights.At(0, k)))
	}
	return y
}

func (r *resizer) nearest(a resizedAxis) array {
	switch at := r.coordinates(a); r.rounding {
	case "round_prefer_floor":
		return at.Sub(0.5).Apply(graph.Ceil)
	case "round_prefer_ceil":
		return at.Add(0.5).Floor()
	case "floor":
		return at.Floor()
	case "ceil":
		return at.Apply(graph.Ceil)
	default:
		return a.length.Less(a.from).Where(at.Apply(graph.Ceil), at.Floor())
	}
}

// taps returns the old indices that make each new one, and their weights, as f64[taps, new size]. An index may be outside
// the axis.
func (r *resizer) taps(a resizedAxis) (indices, weights array) {
	radius, filter := r.Int(1), triangle
	if r.mode == "cubic" {
		radius, filter = r.Int(2), cubic(r.floatAttr("cubic_coeff_a", -0.75))
	}
	at, narrowing := r.coordinates(a), r.number(1)
	if r.flag("antialias") {
		narrowing = a.scale().Min(1)
		radius = a.to.Equal(0).Choose(1, r.number(radius).Div(narrowing).Apply(graph.Ceil).Int("").Max(1))
	}
	indices = r.Iota(tensor.Float64, radius.Mul(2)).Sub(radius.Sub(1)).Unsqueeze(1).Add(at.Floor())
	weights = filter(indices.Sub(at).Mul(narrowing).Abs())
	if r.flag("exclude_outside") {
		weights = indices.AtLeast(0).And(indices.Less(a.from)).Where(weights, 0)
	}
	if r.flag("exclude_outside") || r.flag("antialias") {
		weights = weights.Div(weights.Sum(0))
	}
	return indices, weights
}

// triangle is the filter of linear interpolation. A filter gives the weight of a cell at a distance.
func triangle(distance array) array { return distance.Neg().Add(1).Max(0) }

// cubic returns Keys's filter that has a slope at the distance 1.
func cubic(slope float64) func(distance array) array {
	return func(d array) array {
		near := d.Mul(slope + 2).Sub(slope + 3).Mul(d.Square()).Add(1)
		far := d.Sub(1).Mul(d.Sub(2).Square()).Mul(slope)
		return d.AtMost(1).Where(near, d.AtLeast(2).Where(0, far))
	}
}
