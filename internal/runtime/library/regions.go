package library

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
)

// The routines here pool regions of interest. They map (X, channels, height, width, regions, images, binRows, binCols, ...)
// to a row of bins for each channel of each region. X has a row for each channel of each image. A region is a row
// (left, top, right, bottom), in pixels, and images says which image it is in.

// regionPool holds those operands.
type regionPool[T float] struct {
	x, out                                    dense[T]
	regions                                   dense[float64]
	images                                    []int64
	channels, height, width, binRows, binCols int
}

func newRegionPool[T float](c *Call) *regionPool[T] {
	p := &regionPool[T]{
		x: argument[T](c, 0), channels: c.integer(1), height: c.integer(2), width: c.integer(3),
		regions: argument[float64](c, 4), images: argument[int64](c, 5).cells, binRows: c.integer(6), binCols: c.integer(7),
	}
	p.out = zeroResult[T](c, 0, scalar.MulInts(p.regions.rows, p.channels), scalar.MulInts(p.binRows, p.binCols))
	if len(p.out.cells) == 0 || p.x.cols == 0 {
		p.images = nil
	}
	for i, image := range p.images {
		if count := p.x.rows / p.channels; image < 0 || image >= int64(count) {
			c.fail("a region is in image %d, but there are %d images", image, count)
		}
		for _, edge := range p.regions.row(i) {
			if !(math.Abs(edge) < 1<<30) {
				c.fail("a region has an edge at %v", edge)
			}
		}
	}
	return p
}

// eachBin sets the bin (i, j) of each channel of a region to what pool makes of the channel's plane.
func (p *regionPool[T]) eachBin(c *Call, region, cellsEach int, pool func(plane []T, i, j int) T) {
	bins, first := p.out.cells[region*p.channels*p.out.cols:], int(p.images[region])*p.channels
	parallelFor(c, p.channels*p.out.cols, cellsEach, func(from, to int) {
		channel, i, j := from/p.out.cols, from%p.out.cols/p.binCols, from%p.binCols
		for k := from; k < to; k++ {
			bins[k] = pool(p.x.row(first+channel), i, j)
			if j++; j == p.binCols {
				i, j = i+1, 0
			}
			if i == p.binRows {
				channel, i = channel+1, 0
			}
		}
	})
}

// tap is a point between two pixels of an axis, with the weight of each.
type tap[T float] struct {
	low, high             int
	lowWeight, highWeight T
}

// samples holds the points that a region's bins take along one axis, but for those outside the image.
type samples[T float] struct {
	taps   []tap[T]
	ends   []int // of each bin's taps
	perBin int   // with those outside
}

func (s *samples[T]) ofBin(i int) []tap[T] { return s.taps[s.ends[i]:s.ends[i+1]] }

// place spreads ratio points evenly over each bin from start to end, or for 0 about one for each pixel.
func (s *samples[T]) place(c *Call, start, end float64, size, ratio int) {
	bins := len(s.ends) - 1
	extent := float64(T(end-start) / T(bins)) // rounded as the cells are, since the number of points turns on it
	s.taps, s.perBin = s.taps[:0], scalar.Choose(ratio > 0, ratio, max(int(math.Ceil(extent)), 0))
	step := extent / float64(s.perBin)
	for bin := range bins {
		origin, first, last := start+float64(float64(bin)*extent), 0, s.perBin-1
		if step > 0 { // so that the time does not grow with what is outside
			first, last = max(first, scalar.Truncate((-1-origin)/step-1)), min(last, scalar.Truncate((float64(size)-origin)/step+1))
		}
		for i := first; i <= last; i++ {
			c.advance(1)
			if at := origin + float64((float64(i)+0.5)*step); at >= -1 && at <= float64(size) {
				s.taps = append(withRoom(c, s.taps, 1), tapAt[T](min(max(at, 0), float64(size-1)), size))
			}
		}
		s.ends[bin+1] = len(s.taps)
	}
}

func tapAt[T float](at float64, size int) tap[T] {
	low := int(at)
	return tap[T]{low, min(low+1, size-1), T(float64(low+1) - at), T(at - float64(low))}
}

// AlignRegions takes (..., ratio, greatest), and samples each bin bilinearly at ratio x ratio points. A bin is their mean,
// or if greatest is set the greatest of all their weighted pixels.
func AlignRegions(c *Call) { c.dispatch(0, alignRegionsOf[float32], alignRegionsOf[float64]) }

func alignRegionsOf[T float](c *Call) {
	p, ratio, pool := newRegionPool[T](c), c.integer(8), scalar.Choose(c.flag(9), maxSample[T], meanSample[T])
	if p.images == nil {
		return
	}
	down, across := samples[T]{ends: scratch[int](c, p.binRows+1, 1)}, samples[T]{ends: scratch[int](c, p.binCols+1, 1)}
	for region := range p.images {
		edges := p.regions.row(region)
		down.place(c, edges[1], edges[3], p.height, ratio)
		across.place(c, edges[0], edges[2], p.width, ratio)
		points := float64(down.perBin) * float64(across.perBin)
		p.eachBin(c, region, 1+4*min(down.perBin, len(down.taps))*min(across.perBin, len(across.taps)), func(plane []T, i, j int) T {
			return pool(plane, p.width, down.ofBin(i), across.ofBin(j), points)
		})
	}
}

// meanSample and maxSample pool one bin, of whose points those outside the image are 0.
//
//nolint:unconvert // a conversion keeps Go from fusing a product into a sum
func meanSample[T float](plane []T, width int, down, across []tap[T], points float64) T {
	var total float64
	for _, y := range down {
		above, below := plane[y.low*width:], plane[y.high*width:]
		for _, x := range across {
			upper := T(above[x.low]*x.lowWeight) + T(above[x.high]*x.highWeight)
			lower := T(below[x.low]*x.lowWeight) + T(below[x.high]*x.highWeight)
			total += float64(T(upper*y.lowWeight) + T(lower*y.highWeight))
		}
	}
	return T(total / max(points, 1))
}

func maxSample[T float](plane []T, width int, down, across []tap[T], points float64) T {
	greatest := T(scalar.Choose(float64(len(down))*float64(len(across)) < max(points, 1), 0, math.Inf(-1)))
	for _, y := range down {
		above, below := plane[y.low*width:], plane[y.high*width:]
		for _, x := range across {
			greatest = max(greatest, above[x.low]*x.lowWeight*y.lowWeight, above[x.high]*x.highWeight*y.lowWeight,
				below[x.low]*x.lowWeight*y.highWeight, below[x.high]*x.highWeight*y.highWeight)
		}
	}
	return greatest
}

// PoolRegions rounds each region to whole pixels, and gives the greatest pixel of each bin, or 0 if it has none.
func PoolRegions(c *Call) { c.dispatch(0, poolRegionsOf[float32], poolRegionsOf[float64]) }

func poolRegionsOf[T float](c *Call) {
	p := newRegionPool[T](c)
	for region := range p.images {
		edges := p.regions.row(region)
		down, across := binEdges(edges[1], edges[3], p.binRows, p.height), binEdges(edges[0], edges[2], p.binCols, p.width)
		p.eachBin(c, region, 1+p.x.cols/p.out.cols, func(plane []T, i, j int) T {
			top, bottom := down(i)
			left, right := across(j)
			if top >= bottom || left >= right {
				return 0
			}
			greatest := T(math.Inf(-1))
			for y := top; y < bottom; y++ {
				greatest = max(greatest, slices.Max(plane[y*p.width:][left:right]))
			}
			return greatest
		})
	}
}

// binEdges returns the pixels of an axis that each bin touches, when those from first to last are divided evenly.
func binEdges(first, last float64, bins, size int) func(bin int) (from, to int) {
	start := math.Round(first)
	extent := max(math.Round(last)-start+1, 1)
	clamp := func(offset float64) int { return int(min(max(start+offset, 0), float64(size))) }
	return func(bin int) (from, to int) {
		return clamp(math.Floor(float64(bin) * extent / float64(bins))), clamp(math.Ceil(float64(bin+1) * extent / float64(bins)))
	}
}
