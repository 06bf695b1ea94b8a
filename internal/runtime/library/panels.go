package library

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/opcc/opcc/internal/data/scalar"
)

// A call of LAPACK cannot be stopped, and its time grows with the cube of the size. So the routines here give it one
// panel of columns at a time, as it would itself, and poll in between.

const panelWidth = 64

// part returns a view of so many rows and columns of a matrix, from the cell (i, j) on.
func part(m dense[float64], i, j, rows, cols int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: max(1, m.cols), Data: m.cells[min(i*m.cols+j, len(m.cells)):]}
}

func general(m dense[float64]) blas64.General { return part(m, 0, 0, m.rows, m.cols) }

func triangleOf(a blas64.General, half blas.Uplo, diagonal blas.Diag) blas64.Triangular {
	return blas64.Triangular{N: a.Rows, Stride: a.Stride, Data: a.Data, Uplo: half, Diag: diagonal}
}

func swapRows(a blas64.General, i, k int) {
	if a.Cols > 0 {
		blas64.Implementation().Dswap(a.Cols, a.Data[i*a.Stride:], 1, a.Data[k*a.Stride:], 1)
	}
}

// addProduct adds alpha times the product of a and b, each perhaps transposed, to sum. gonum starts goroutines for a
// product of four or more blocks of 64 x 64, whatever the call's limit, so it gets tiles of three.
func addProduct(c *Call, ta, tb blas.Transpose, alpha float64, a, b, sum blas64.General) {
	const height, width, depth = 64, 3 * 64, 64
	from := func(m blas64.General, t blas.Transpose, i, j int) []float64 {
		return m.Data[scalar.Choose(t == blas.Trans, j*m.Stride+i, i*m.Stride+j):]
	}
	inner, across := scalar.Choose(ta == blas.Trans, a.Rows, a.Cols), (sum.Cols+width-1)/width
	parallelFor(c, (sum.Rows+height-1)/height*across, height*min(width, sum.Cols)*inner, func(first, end int) {
		for tile := first; tile < end; tile++ {
			i, j := tile/across*height, tile%across*width
			for k := 0; k < inner; k += depth {
				blas64.Implementation().Dgemm(ta, tb, min(height, sum.Rows-i), min(width, sum.Cols-j), min(depth, inner-k),
					alpha, from(a, ta, i, k), a.Stride, from(b, tb, k, j), b.Stride, 1, sum.Data[i*sum.Stride+j:], sum.Stride)
			}
		}
	})
}

// factorLU is LAPACK's Getrf for a square matrix. It reports whether no pivot is 0.
func factorLU(c *Call, a dense[float64], pivots []int) bool {
	regular := true
	for j, n := 0, a.rows; j < n; j += panelWidth {
		c.poll()
		width := min(panelWidth, n-j)
		next := j + width
		regular = lapack64.Getrf(part(a, j, j, n-j, width), pivots[j:next]) && regular
		for i := j; i < next; i++ {
			pivots[i] += j
			swapRows(part(a, 0, 0, n, j), i, pivots[i])
			swapRows(part(a, 0, next, n, n-next), i, pivots[i])
		}
		right := part(a, j, next, width, n-next)
		blas64.Trsm(blas.Left, blas.NoTrans, 1, triangleOf(part(a, j, j, width, width), blas.Lower, blas.Unit), right)
		addProduct(c, blas.NoTrans, blas.NoTrans, -1, part(a, next, j, n-next, width), right, part(a, next, next, n-next, n-next))
	}
	return regular
}

// substitute is LAPACK's Getrs: it replaces right-hand sides with the solutions, given the result of [factorLU].
func substitute(c *Call, factors dense[float64], pivots []int, x dense[float64]) {
	parallelFor(c, (x.cols+panelWidth-1)/panelWidth, len(factors.cells)*panelWidth, func(from, to int) {
		j := from * panelWidth
		lapack64.Getrs(blas.NoTrans, general(factors), part(x, 0, j, x.rows, min(to*panelWidth, x.cols)-j), pivots)
	})
}

// factorCholesky is LAPACK's Potrf for the lower half. It reports whether the matrix is positive definite.
func factorCholesky(c *Call, a dense[float64]) bool {
	for j, n := 0, a.rows; j < n; j += panelWidth {
		c.poll()
		width := min(panelWidth, n-j)
		next := j + width
		done, corner, below := part(a, j, 0, width, j), part(a, j, j, width, width), part(a, next, j, n-next, width)
		blas64.Syrk(blas.NoTrans, -1, done, 1, lowerHalf(corner))
		factor, ok := lapack64.Potrf(lowerHalf(corner))
		if !ok {
			return false
		}
		addProduct(c, blas.NoTrans, blas.Trans, -1, part(a, next, 0, n-next, j), done, below)
		blas64.Trsm(blas.Right, blas.Trans, 1, factor, below)
	}
	return true
}
