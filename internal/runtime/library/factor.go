package library

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/internal/data/scalar"
)

// roundoffOf returns the relative error of rounding to the type of the first argument.
func roundoffOf(c *Call) float64 { return scalar.Choose(c.args[0].elem == f32Elem, 0x1p-24, roundoff) }

func lowerHalf(a blas64.General) blas64.Symmetric {
	return blas64.Symmetric{N: a.Rows, Stride: a.Stride, Data: a.Data, Uplo: blas.Lower}
}

func requireFinite(c *Call, a dense[float64]) dense[float64] {
	if !allFinite(a.cells) {
		c.fail("the matrix holds NaN or an infinity")
	}
	return a
}

// symmetricCopy returns the mean of the first argument and its transpose, which may differ only by rounding: by a small
// share of the two cells, or of their diagonal cells. If normwise, it also allows for the rounding of the largest cell,
// which is all that a computed matrix has where it should have zeros.
func symmetricCopy(c *Call, normwise bool) dense[float64] {
	a := requireFinite(c, squareCopy(c))
	share, noise := scalar.Choose(c.args[0].elem == f32Elem, 1e-5, 1e-6), 0.0
	if normwise {
		noise = 8 * roundoffOf(c) * floats.Norm(a.cells, math.Inf(1))
	}
	for i := range a.rows {
		c.advance(i)
		for j, x := range a.row(i)[:i] {
			y := a.row(j)[i]
			if x == y {
				continue
			}
			size := max(math.Abs(x), math.Abs(y), math.Sqrt(math.Abs(a.row(i)[i]))*math.Sqrt(math.Abs(a.row(j)[j])))
			if math.Abs(x-y) > share*size+noise {
				c.fail("the matrix is not symmetric: [%d, %d] is %.7g, but [%d, %d] is %.7g", j+1, i+1, y, i+1, j+1, x)
			}
			a.row(i)[j], a.row(j)[i] = x/2+y/2, x/2+y/2
		}
	}
	return a
}

// Cholesky maps A to the lower triangular L for which L t(L) = A.
func Cholesky(c *Call) {
	a := symmetricCopy(c, false)
	if !factorCholesky(c, a) {
		c.fail("the matrix is not positive definite")
	}
	l := zeroResult[float64](c, 0, a.rows, a.rows)
	for i := range a.rows {
		copy(l.row(i), a.row(i)[:i+1])
	}
}

// QR maps A to its Householder vectors and R. LAPACK's would differ in sign, and skip a column that is done already.
func QR(c *Call) {
	m, n := c.args[0].Rows, c.args[0].Cols
	h, r := zeroResult[float64](c, 0, m, n), result[float64](c, 1, m, n)
	convertInto(r.cells, c.numeric(0))
	level, work := blas64.Implementation(), scratch[float64](c, min(m, 1), n)
	for k := range min(m, n) {
		c.poll()
		x, v := r.cells[k*n+k:], h.cells[k*n+k:]
		norm := level.Dnrm2(m-k, x, n)
		if norm == 0 {
			continue
		}
		diagonal := scalar.Choose(x[0] > 0, -norm, norm)
		for i := range m - k {
			v[i*n], x[i*n] = x[i*n]/-diagonal, 0
		}
		v[0], x[0] = v[0]+1, diagonal
		level.Dgemv(blas.Trans, m-k, n-k-1, 1, x[1:], n, v, n, 0, work, 1)
		level.Dger(m-k, n-k-1, -1/v[0], v, n, work, 1, x[1:], n)
	}
}
