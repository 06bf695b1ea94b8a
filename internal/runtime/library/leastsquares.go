package library

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/internal/data/scalar"
)

// leastSquares sets each column of x to the shortest vector that brings a x nearest to that column of b. It overwrites a.
//
// The rank is that of the balanced matrix, so that a feature in small units does not pass for rounding. That matrix's SVD,
// with the scales R and C put back, factors a as (R U) S t(C V). Each factor has full rank, and is inverted in turn.
func leastSquares(c *Call, a, b, x dense[float64]) {
	if clear(x.cells); len(a.cells) == 0 || len(x.cells) == 0 {
		return
	}
	if !allFinite(a.cells) {
		fillCells(x.cells, math.NaN())
		return
	}
	rowPowers, colPowers := balance(c, a)
	values, u, v := singularTriplets(c, a)
	rank := 0
	for rank < len(values) && values[rank] > float64(max(a.rows, a.cols))*2*roundoff*values[0] {
		rank++
	}
	left, right := newScaledBasis(c, u, rank, rowPowers), newScaledBasis(c, v, rank, colPowers)
	column, middle, solution := scratch[float64](c, a.rows, 1), scratch[float64](c, rank, 1), scratch[float64](c, a.cols, 1)
	for j := range b.cols {
		c.advance(len(a.cells))
		for i := range column {
			column[i] = b.row(i)[j]
		}
		left.nearest(middle, column)
		floats.Div(middle, values[:rank])
		right.shortest(solution, middle)
		for i, cell := range solution {
			x.row(i)[j] = cell
		}
	}
}

// scaledBasis is a matrix M of orthonormal rows whose columns were then multiplied by powers of two.
// Unless it is square, it is held as an LQ factorisation, with the pivoting that such unequal columns need.
type scaledBasis struct {
	m      dense[float64] // the rows before scaling if it is square, and else L beside the reflectors
	powers []int

	reflectors         []reflector
	heads              []float64 // the diagonal of L
	rowSwaps, colSwaps []int
}

func newScaledBasis(c *Call, vectors dense[float64], rank int, powers []int) scaledBasis {
	m := dense[float64]{vectors.cells[:rank*vectors.cols], rank, vectors.cols}
	s := scaledBasis{m: m, powers: powers}
	if rank == m.cols {
		return s
	}
	for i := range rank {
		c.advance(m.cols)
		for j, x := range m.row(i) {
			m.row(i)[j] = math.Ldexp(x, powers[j])
		}
	}
	s.reflectors, s.heads = scratch[reflector](c, rank, 1), scratch[float64](c, rank, 1)
	s.rowSwaps, s.colSwaps = scratch[int](c, rank, 1), scratch[int](c, rank, 1)
	level := blas64.Implementation()
	for k := range rank {
		largest := -1.0
		for i := k; i < rank; i++ {
			c.advance(m.cols)
			if j := k + level.Idamax(m.cols-k, m.row(i)[k:], 1); math.Abs(m.row(i)[j]) > largest {
				largest, s.rowSwaps[k], s.colSwaps[k] = math.Abs(m.row(i)[j]), i, j
			}
		}
		swapRows(general(m), k, s.rowSwaps[k])
		level.Dswap(rank, m.cells[k:], m.cols, m.cells[s.colSwaps[k]:], m.cols)
		s.reflectors[k], s.heads[k] = newReflector(m.row(k)[k:])
		s.reflectors[k].applyToRows(c, m, k+1)
	}
	return s
}

// nearest sets y to the vector that brings t(M) y nearest to b. It overwrites b.
func (s scaledBasis) nearest(y, b []float64) {
	if s.m.rows == s.m.cols {
		divideRows(dense[float64]{b, len(b), 1}, s.powers)
		blas64.Gemv(blas.NoTrans, 1, general(s.m), blas64.Vector{N: len(b), Inc: 1, Data: b}, 0, blas64.Vector{N: len(y), Inc: 1, Data: y})
		return
	}
	exchange(b, s.colSwaps, false)
	for _, h := range s.reflectors {
		h.applyTo(b)
	}
	copy(y, b)
	for k := len(y) - 1; k >= 0; k-- {
		y[k] /= s.heads[k]
		floats.AddScaled(y[:k], -y[k], s.m.row(k)[:k])
	}
	exchange(y, s.rowSwaps, true)
}

// shortest sets x to the shortest vector for which M x = y. It overwrites y.
func (s scaledBasis) shortest(x, y []float64) {
	if clear(x); s.m.rows == s.m.cols {
		blas64.Gemv(blas.Trans, 1, general(s.m), blas64.Vector{N: len(y), Inc: 1, Data: y}, 0, blas64.Vector{N: len(x), Inc: 1, Data: x})
		divideRows(dense[float64]{x, len(x), 1}, s.powers)
		return
	}
	exchange(y, s.rowSwaps, false)
	for k := range y {
		x[k] = (y[k] - floats.Dot(x[:k], s.m.row(k)[:k])) / s.heads[k]
	}
	for k := len(y) - 1; k >= 0; k-- {
		s.reflectors[k].applyTo(x)
	}
	exchange(x, s.colSwaps, true)
}

// exchange swaps each cell k of x with the cell swaps[k], in order, or undoes that.
func exchange(x []float64, swaps []int, undo bool) {
	for step := range swaps {
		k := scalar.Choose(undo, len(swaps)-1-step, step)
		x[k], x[swaps[k]] = x[swaps[k]], x[k]
	}
}
