package library

import (
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"github.com/opcc/opcc/internal/data/scalar"
)

// A seed gives the same numbers on every machine. So each product below is converted before it is added to, which
// keeps Go from fusing the two.

// seeded returns the generator for the seed in the argument i, or a fresh one for -1.
func seeded(c *Call, i int) *rand.PCG {
	if c.real(i) == -1 {
		return rand.NewPCG(rand.Uint64(), rand.Uint64())
	}
	seed := uint64(int64(c.integer(i)))
	if x := c.real(i); x != math.Trunc(x) || c.args[i].elem != intElem && math.Abs(x) >= 0x1p63 { // converting it to an int would merge different seeds
		seed = math.Float64bits(x)
	}
	return rand.NewPCG(seed, seed*0x9e3779b97f4a7c15+1)
}

func unitDraw(source *rand.PCG) float64 { return float64(int64(source.Uint64()>>11)) * 0x1p-53 }

// Random maps (rows, cols, min, max, sparsity, pdf, seed, lambda) to a matrix of draws.
func Random(c *Call) {
	out, sparsity, source := result[float64](c, 0, c.integer(0), c.integer(1)).cells, c.real(4), seeded(c, 6)
	if !(0 <= sparsity && sparsity <= 1) {
		c.fail("the sparsity %v is outside [0, 1]", sparsity)
	}
	drawCells(c, out, source)
	if sparsity < 1 {
		for i, x := range out {
			c.advance(1)
			out[i] = math.Float64frombits(math.Float64bits(x) & scalar.Choose[uint64](unitDraw(source) < sparsity, math.MaxUint64, 0))
		}
	}
}

func drawCells(c *Call, out []float64, source *rand.PCG) {
	pdf := c.option(5, "pdf", "uniform", "normal", "poisson")
	if pdf != "uniform" {
		c.requireDefault(2, "min", 0, "pdf", pdf)
		c.requireDefault(3, "max", 1, "pdf", pdf)
	}
	if pdf != "poisson" {
		c.requireDefault(7, "lambda", 1, "pdf", pdf)
	}
	switch pdf {
	case "uniform":
		drawUniform(c, out, source, c.real(2), c.real(3))
	case "normal":
		drawNormal(c, out, rand.New(source))
	default:
		drawPoisson(c, out, source, c.real(7))
	}
}

func drawUniform(c *Call, out []float64, source *rand.PCG, low, high float64) {
	if low == high || math.IsNaN(low) {
		fillCells(out, low)
		return
	}
	width, last := high-low, math.Nextafter(high, low)
	if math.IsNaN(width - width) {
		c.fail("cannot draw evenly from %v to %v", low, high)
	}
	for i := range out {
		c.advance(1)
		x := low + float64(width*unitDraw(source))
		out[i] = scalar.Choose(x == high, last, x)
	}
}

func drawNormal(c *Call, out []float64, source *rand.Rand) {
	for i := range out {
		c.advance(1)
		// Past 3.44 a draw is a logarithm, whose last bit depends on the machine.
		if out[i] = source.NormFloat64(); math.Abs(out[i]) > 3.44 {
			out[i] = float64(float32(out[i]))
		}
	}
}

func drawPoisson(c *Call, out []float64, source *rand.PCG, mean float64) {
	if !(mean > 0 && mean <= 1e12) {
		c.fail("lambda is %v, but must be above 0 and at most 1e12", mean)
	}
	floor := math.Exp(-mean)
	for i := range out {
		if c.advance(1); mean >= 10 {
			out[i] = largePoisson(source, mean)
			continue
		}
		out[i] = 0
		for product := unitDraw(source); product > floor; product *= unitDraw(source) {
			out[i]++
		}
	}
}

// largePoisson is Hörmann's transformed rejection, for a mean of at least 10.
func largePoisson(source *rand.PCG, mean float64) float64 {
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	a := float64(0.02483*b) - 0.059
	for {
		u, v := unitDraw(source)-0.5, unitDraw(source)
		edge := 0.5 - math.Abs(u)
		k := math.Floor(float64((2*a/edge+b)*u) + mean + 0.43)
		if edge >= 0.07 && v <= 0.9277-3.6224/(b-2) {
			return k
		}
		logFactorial, _ := math.Lgamma(k + 1)
		if k >= 0 && math.Log(v*(1.1239+1.1328/(b-3.4))/(a/(edge*edge)+b)) <= float64(k*math.Log(mean))-mean-logFactorial {
			return k
		}
	}
}

// Sample maps (range, size, replace, seed) to a column of whole numbers from 1 to range.
func Sample(c *Call) {
	last, size, replace, source := c.integer(0), c.integer(1), c.flag(2), rand.New(seeded(c, 3))
	if size > 0 && last < 1 || !replace && size > last {
		c.fail("cannot draw %d numbers from 1 to %d%s", size, last, scalar.Choose(replace, "", " without replacement"))
	}
	out := result[float64](c, 0, size, 1).cells
	draw := func(from int) int {
		c.advance(1)
		return from + int(source.Int64N(int64(last-from)))
	}
	// Without replacement this is the start of a shuffle. The deck holds how far each card is from its own place.
	switch {
	case replace:
		for i := range out {
			out[i] = float64(draw(0) + 1)
		}
	case last/8 <= size:
		deck := scratch[int](c, last, 1)
		for i := range out {
			j := draw(i)
			out[i], deck[j] = float64(j+deck[j]+1), i+deck[i]-j
		}
	default:
		c.reserve(float64(size) * mapEntryBytes)
		deck := make(map[int]int, size)
		for i := range out {
			j := draw(i)
			out[i], deck[j] = float64(j+deck[j]+1), i+deck[i]-j
		}
	}
}

// Multinomial maps (weights, count, seed) to count draws for each row of weights, of a column's index, counting from 0.
func Multinomial(c *Call) {
	weights, source := copyOf[float64](c, 0), seeded(c, 2)
	out := result[int64](c, 0, weights.rows, c.integer(1))
	for i := range out.filledRows() {
		bounds, total := weights.row(i), 0.0
		for j, weight := range bounds {
			total += weight
			bounds[j] = total
		}
		if c.advance(len(bounds)); !(total > 0) {
			c.fail("the chances of row %d add up to %v", i, total)
		}
		for k := range out.cols {
			c.advance(1)
			point := unitDraw(source) * total
			out.row(i)[k] = int64(sort.Search(len(bounds)-1, func(j int) bool { return bounds[j] > point }))
		}
	}
}

var clockStart = time.Now()

// Time gives the nanoseconds since some moment.
func Time(c *Call) { result[int](c, 0, 1, 1).cells[0] = int(time.Since(clockStart)) }
