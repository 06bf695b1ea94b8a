package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// sampling reads images at coordinates that are data.
var sampling = []row{
	{"GridSample", 16, "X:T grid:F", "mode padding_mode align_corners", gridSample},
	{"AffineGrid", 20, "theta:F size:L", "align_corners", affineGrid},
	{"DeformConv", 19, "X:F W:F offset:F B?:F mask?:F", "dilations group kernel_shape offset_group pads strides", deformConv},
	{"RoiAlign", 10, "X:F rois:F batch_indices:L", "mode output_height output_width sampling_ratio spatial_scale coordinate_transformation_mode@16-", roiAlign},
	{"MaxRoiPool", 1, "X:F rois:F", "pooled_shape! spatial_scale", func(c *Call) array {
		c.in(1).RequireRank("rois", 2, 2)
		rois := c.in(1).Conform("rois", c.in(1).Dim(0), 5).Widened()
		regions := rois.Slice(1, 1, 4).Mul(c.floatAttr("spatial_scale", 1))
		return c.poolRegions("PoolRegions", regions, rois.At(1, 0), c.sizesAttr("pooled_shape", 2, 1))
	}},
}

// sampler says how images are read between and beyond their pixels.
type sampler struct {
	mode, padding string // as GridSample's attributes
	alignCorners  bool
}

// tap is a pixel that goes into each sample.
type tap struct{ index, weight, inside array }

// sample reads the images x at points, given for each spatial axis as [images, points] coordinates in pixels. It returns
// [images, points, channels], so that each tap is a gather of whole rows.
func (s sampler) sample(c *Call, x array, coordinates []array) array {
	taps := []tap{{c.Iota(tensor.Int64, x.Dim(0)).Unsqueeze(1), coordinates[0].Like(1), c.Scalar(tensor.Bool, 1)}}
	for i, at := range coordinates {
		size, outer := x.Dim(2+i), taps
		c.Require(size.AtLeast(1), "the images %v have no pixels", x)
		taps = nil
		for _, t := range s.taps(at, size) {
			for _, o := range outer {
				taps = append(taps, tap{o.index.Mul(size).Add(t.index), o.weight.Mul(t.weight), o.inside.And(t.inside)})
			}
		}
	}
	pixels := x.Merge(2, x.Rank()).T().Merge(0, 2)
	column := func(v array) array { return v.Flat().Unsqueeze(1) } // the gathers and their sum are one kernel, as matrices
	var y array
	for i, t := range taps {
		term := pixels.Take(0, t.index.Flat())
		if s.padding == "zeros" {
			term = column(t.inside).Where(term, c.zero(x))
		}
		if s.mode != "nearest" {
			term = term.Mul(column(t.weight).As(x.Elem()))
		}
		if i > 0 {
			term = y.Add(term)
		}
		y = term
	}
	return y.Unflatten(0, coordinates[0].Shape())
}

// taps returns those along one axis.
func (s sampler) taps(at array, size integer) (taps []tap) {
	last := at.Like(size.Sub(1))
	if margin := 0.5; s.padding == "border" {
		if s.alignCorners {
			margin = 0
		}
		at = at.Less(-margin).Where(0, at.Greater(last.Add(margin)).Where(last, at))
	}
	if s.mode == "nearest" {
		return []tap{s.tapAt(at.Round().Cast(tensor.Int64), size, at.Like(1))}
	}
	radius, filter := 1, triangle
	if s.mode == "cubic" {
		radius, filter = 2, cubic(-0.75)
	}
	const far = 1 << 60 // so that no index wraps
	below, fraction := at.Floor().Clamp(-float64(far), float64(far)).Cast(tensor.Int64), at.Sub(at.Floor())
	for k := 1 - radius; k <= radius; k++ {
		taps = append(taps, s.tapAt(below.Add(k), size, filter(fraction.Sub(k).Abs())))
	}
	return taps
}

func (s sampler) tapAt(index array, size integer, weight array) tap {
	inside := index.AtLeast(0).And(index.Less(size))
	switch {
	case s.padding != "reflection":
	case s.alignCorners: // about the centres of the outer pixels
		period := size.Mul(2).Sub(2).Max(1)
		index = index.Rem(period).Abs()
		index = index.Min(index.Neg().Add(period))
	default: // about their edges
		index = index.Less(0).Where(complement(index), index).Rem(size.Mul(2))
		index = index.Min(complement(index).Add(size.Mul(2)))
	}
	return tap{index.Clamp(0, size.Sub(1)), weight, inside}
}

func gridSample(c *Call) array {
	x, grid := c.in(0), c.in(1).Widened()
	x.RequireRank("the images", 3, graph.MaxRank)
	grid.RequireRank("the grid", x.Rank(), x.Rank())
	axes := x.Rank() - 2
	sizes := grid.Shape()[1 : 1+axes]
	points := grid.Conform("the grid", x.Dim(0), sizes, axes).Merge(1, 1+axes)
	s := sampler{c.choice("mode", "linear", "nearest", "cubic", "bilinear", "bicubic"), c.choice("padding_mode", "zeros", "border", "reflection"), c.flag("align_corners")}
	if s.mode == "bicubic" {
		s.mode = "cubic"
	}
	coordinates := make([]array, axes)
	for i := range coordinates {
		share, size := points.At(2, axes-1-i).Add(1).Mul(0.5), x.Dim(2+i)
		if coordinates[i] = share.Mul(size).Sub(0.5); s.alignCorners {
			coordinates[i] = share.Mul(size.Sub(1))
		}
	}
	pixels := x
	if s.mode != "nearest" {
		pixels = c.interpolable(x)
	}
	return s.sample(c, pixels, coordinates).T().Unflatten(2, sizes).As(x.Elem())
}

func affineGrid(c *Call) array {
	shape := c.in(1).Ints("the size")
	c.Require(c.Bool(len(shape) == 4 || len(shape) == 5), "the size must have 4 or 5 values, not %v", len(shape))
	sizes := shape[2:]
	theta, rank := c.in(0).Conform("theta", shape[0], len(sizes), len(sizes)+1).Widened(), len(shape)
	column := func(i int) array {
		return theta.At(2, i).Reshape(shape[0], slices.Repeat([]int{1}, len(sizes)), len(sizes))
	}
	grid := column(len(sizes))
	for i, size := range sizes {
		span := size
		if c.flag("align_corners") {
			span = size.Sub(1).Max(1)
		}
		positions := c.Iota(theta.Elem(), size).Mul(2).Sub(size.Sub(1)).Div(span)
		grid = grid.Add(positions.Along(1+i, rank).Mul(column(len(sizes) - 1 - i)))
	}
	return grid.As(c.in(0).Elem())
}

// deformConv samples what each tap of the filters sees, and multiplies by them.
func deformConv(c *Call) array {
	x, filters := c.in(0).Widened(), c.in(1).Widened()
	kernel := c.taps(x, filters)
	windows, images, channels, taps := c.statedWindows(kernel), x.Dim(0), x.Dim(1), c.Product(kernel...)
	groups, offsetGroups := c.countAttr("group", 1), c.countAttr("offset_group", 1)
	c.Require(channels.Mod(groups).Equal(0).And(filters.Dim(0).Mod(groups).Equal(0)).And(channels.Mod(offsetGroups).Equal(0)),
		"the channels of %v and the filters %v do not divide into their groups", x, filters)
	filters = filters.Conform("the filters", filters.Dim(0), channels.Div(groups), kernel)
	var steps []integer
	for i, w := range windows {
		steps = append(steps, w.Steps(x.Dim(2+i)))
	}
	sets, places := images.Mul(offsetGroups), c.Product(steps...)
	offsets := c.in(2).Conform("the offsets", images, taps.Mul(offsetGroups).Mul(len(kernel)), steps).Widened().Reshape(sets, taps, len(kernel), places)
	coordinates := make([]array, len(kernel))
	for i, w := range windows {
		shape := slices.Repeat(c.Ints(1), 2*len(kernel))
		shape[i], shape[len(kernel)+i] = kernel[i], steps[i]
		regular := w.Pixels(x.Dim(2+i)).T().Cast(x.Elem()).Reshape(shape).BroadcastTo(kernel, steps).Reshape(taps, places)
		coordinates[i] = offsets.At(2, i).Add(regular).Merge(1, 3)
	}
	seen := sampler{mode: "linear", padding: "zeros"}.sample(c, x.Reshape(sets, channels.Div(offsetGroups), x.Shape()[2:]), coordinates)
	if mask := c.in(4); mask.Exists() {
		seen = seen.Mul(mask.Conform("the mask", images, taps.Mul(offsetGroups), steps).Widened().Reshape(sets, taps.Mul(places), 1))
	}
	depth := channels.Div(groups).Mul(taps)
	y := filters.Reshape(groups, filters.Dim(0).Div(groups), depth).MatMul(seen.T().Reshape(images, groups, depth, places))
	return c.withBias(y.Reshape(images, filters.Dim(0), steps).As(c.in(0).Elem()), c.in(3))
}

func roiAlign(c *Call) array {
	images := c.in(2)
	images.RequireRank("batch_indices", 1, 1)
	regions := c.in(1).Conform("rois", images.Dim(0), 4).Widened().Mul(c.floatAttr("spatial_scale", 1))
	if c.Version >= 16 && c.choice("coordinate_transformation_mode", "half_pixel", "output_half_pixel") == "half_pixel" {
		regions = regions.Sub(0.5)
	} else { // a region has at least one pixel
		first := regions.Slice(1, 0, 2)
		regions = ndarray.Concat(1, first, regions.Slice(1, 2, 2).Max(first.Add(1)))
	}
	bins, ratio := []int{c.countAttr("output_height", 1), c.countAttr("output_width", 1)}, c.intAttr("sampling_ratio", 0)
	c.Require(c.Bool(ratio >= 0 && ratio <= maxSamplingRatio), "sampling_ratio must be from 0 to %v, not %v", maxSamplingRatio, ratio)
	return c.poolRegions("AlignRegions", regions, images, bins, ratio, c.choice("mode", "avg", "max") == "max")
}

// maxSamplingRatio keeps a bin, which cannot be cancelled, short.
const maxSamplingRatio = 1024

// poolRegions calls a routine that divides regions of input 0 into bins.
func (c *Call) poolRegions(routine string, regions, images array, bins []int, options ...any) array {
	x := c.in(0).Widened()
	x.RequireRank("the images", 4, 4)
	args := []any{x.Merge(2, 4).Merge(0, 2), x.Dim(1), x.Dim(2), x.Dim(3), regions, images.Cast(tensor.Int64), bins[0], bins[1]}
	y := c.Routine(routine, append(args, options...)...).Result(0, x.Elem(), images.Dim(0).Mul(x.Dim(1)), c.Product(c.Ints(bins)...))
	return y.Reshape(images.Dim(0), x.Dim(1), bins).As(c.in(0).Elem())
}
