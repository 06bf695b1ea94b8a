package vmathtest

import (
	"math"
	"math/rand/v2"

	"github.com/opcc/opcc/internal/ir/vir"
)

// edges lists special values, the limits of both types, and the places where the functions change course.
func edges(elem vir.Elem) []float64 {
	list := []float64{
		0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 10, 20, 40, 200, 1000, 1e4, 0x1p17, 0x1p24, 0x1p40, 0x1p53, 0x1p70, 1e-20,
		math.Sqrt2, math.Sqrt2 / 2, math.Pi / 4, math.Pi / 2, math.Pi, math.Inf(1), math.NaN(),
		math.MaxFloat32, 0x1p-126, 0x1p-149, math.MaxFloat64, 0x1p-1022, 0x1p-1074,
		0x1.8p-126, 0x1.8p125, 0x1.8p-1022, 0x1.8p1021,
	}
	return withNeighbours(elem, list, 1)
}

// hardArguments lists the edges of overflow and underflow, and angles that are very near a multiple of π/2.
func hardArguments(elem vir.Elem) []float64 {
	list := []float64{16367173 * 0x1p72, 6381956970095103 * 0x1p797, 6411027962775774 * 0x1p-47}
	for _, n := range []float64{
		0.5, 1.5, 24.5, 53.5, 103.5, 126, 127.5, 128, 129, 149, 150, 151, 167.5,
		970.5, 1022, 1023.5, 1024, 1025, 1034.5, 1074, 1075, 1076,
	} {
		list = append(list, n*math.Ln2)
	}
	for n := 1.0; n < 1e15; n = math.Ceil(n * 1.5) {
		list = append(list, n*math.Pi/2)
	}
	return withNeighbours(elem, list, 2)
}

// withNeighbours returns the elements within some steps of each number, with both signs.
func withNeighbours(elem vir.Elem, list []float64, steps uint64) (all []float64) {
	for _, x := range list {
		bits := elem.BitsOf(x)
		for near := max(bits, steps) - steps; near <= bits+steps; near++ {
			all = append(all, elem.ValueOf(near), -elem.ValueOf(near))
		}
	}
	return all
}

// randomArgument mixes any bits, ordinary numbers of many scales, and numbers near 1.
func randomArgument(elem vir.Elem, random *rand.Rand) float64 {
	signed := 2*random.Float64() - 1
	switch random.IntN(8) {
	case 0:
		return elem.ValueOf(random.Uint64())
	case 1:
		return math.Ldexp(signed, random.IntN(90)-40)
	case 2:
		return 1 + math.Ldexp(signed, -random.IntN(24<<elem))
	case 3:
		return signed * [...]float64{110, 760}[elem]
	}
	return math.Ldexp(signed, random.IntN(5)-1)
}

// points returns the arguments to try a function on: fixed ones, and so many at random.
func (f function) points(elem vir.Elem, count int) (points []point) {
	add := func(x, y float64) {
		if !f.binary {
			y = 0
		}
		points = append(points, point{rounded(elem, x), rounded(elem, y)})
	}
	random := rand.New(rand.NewPCG(1, uint64(elem)))
	for _, x := range append(edges(elem), hardArguments(elem)...) {
		add(x, randomArgument(elem, random))
	}
	if f.binary {
		special := []float64{0, 0.5, 1, 2, 3, 0x1p24 - 1, 0x1p53 - 1, math.Inf(1), math.NaN(), math.MaxFloat32, elem.ValueOf(1)}
		for _, x := range withNeighbours(elem, special, 0) {
			for _, y := range withNeighbours(elem, special, 0) {
				add(x, y)
			}
		}
	}
	for i := range count {
		x, y := randomArgument(elem, random), randomArgument(elem, random)
		if f.name == "pow" && i%4 != 0 { // spread the results over the whole range, and make half the exponents whole
			y = (2*random.Float64() - 1) * [...]float64{105, 750}[elem] / math.Log(math.Abs(x))
			if i%2 == 0 {
				y = math.Round(y)
			} else {
				x = math.Abs(x)
			}
		}
		add(x, y)
	}
	return points
}
