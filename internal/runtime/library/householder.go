package library

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// LAPACK's drivers for eigenvalues and singular values cannot be stopped, and gonum's start goroutines of their own.
// So they are built here from single reflections and rotations. Every vector is a row, which is contiguous.

// reflector is the Householder matrix I - tau v t(v). It acts on the last len(v) cells of a vector.
type reflector struct {
	v   []float64
	tau float64
}

// newReflector returns the reflector that maps x to (head, 0, 0, ...). It takes over the memory of x.
func newReflector(x []float64) (h reflector, head float64) {
	head, tau := gonum.Implementation{}.Dlarfg(len(x), x[0], x[1:], 1)
	x[0] = 1
	return reflector{x, tau}, head
}

func (h reflector) applyTo(x []float64) {
	if h.tau != 0 {
		x = x[len(x)-len(h.v):]
		floats.AddScaled(x, -h.tau*floats.Dot(x, h.v), h.v)
	}
}

// applyToRows reflects each row of a, from the row first on.
func (h reflector) applyToRows(c *Call, a dense[float64], first int) {
	parallelFor(c, a.rows-first, len(h.v), func(from, to int) {
		for i := from; i < to; i++ {
			h.applyTo(a.row(first + i))
		}
	})
}

// applyToColumns reflects each column of a, from the column first on. It needs a row of working memory.
func (h reflector) applyToColumns(c *Call, a dense[float64], first int, work []float64) {
	if h.tau == 0 {
		return
	}
	const width = 256
	top := a.rows - len(h.v)
	parallelFor(c, (a.cols-first+width-1)/width, len(h.v)*width, func(from, to int) {
		start, end := first+from*width, min(first+to*width, a.cols)
		sums := work[start:end]
		clear(sums)
		for i, x := range h.v {
			floats.AddScaled(sums, x, a.row(top + i)[start:end])
		}
		for i, x := range h.v {
			floats.AddScaled(a.row(top + i)[start:end], -h.tau*x, sums)
		}
	})
}

// applyReflectors applies the reflectors to each row of a, the last one first. They go in groups that stay in the cache.
func applyReflectors(c *Call, a dense[float64], reflectors []reflector) {
	const group = 16
	for end := len(reflectors); end > 0; end -= group {
		some := reflectors[max(0, end-group):end]
		parallelFor(c, a.rows, len(some)*len(some[0].v), func(from, to int) {
			for i := from; i < to; i++ {
				for k := len(some) - 1; k >= 0; k-- {
					some[k].applyTo(a.row(i))
				}
			}
		})
	}
}

// accumulate replaces a square matrix of zeros with the product of ever shorter reflectors, the last one leftmost.
func accumulate(c *Call, a dense[float64], reflectors []reflector) {
	for i := range a.rows {
		a.row(i)[i] = 1
	}
	const group = 16
	for end := len(reflectors); end > 0; end -= group {
		some := reflectors[max(0, end-group):end]
		applyReflectors(c, lastRows(a, len(some[0].v)), some) // the rows above have only zeros where these act
	}
}

func lastRows(a dense[float64], count int) dense[float64] {
	return dense[float64]{a.cells[(a.rows-count)*a.cols:], count, a.cols}
}

// transposeInto sets dst to the transpose of src.
func transposeInto(c *Call, dst, src dense[float64]) {
	for i := range src.filledRows() {
		c.advance(src.cols)
		for j, x := range src.row(i) {
			dst.cells[j*dst.cols+i] = x
		}
	}
}

// scaleToSafeRange divides cells by a power of two, which it returns, if their squares might overflow or underflow.
func scaleToSafeRange(cells []float64) (power int) {
	_, exponent := math.Frexp(floats.Norm(cells, math.Inf(1)))
	if power = exponent - max(-200, min(exponent, 400)); power != 0 {
		for i, x := range cells {
			cells[i] = math.Ldexp(x, -power)
		}
	}
	return power
}
