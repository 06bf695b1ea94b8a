package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// SVD maps A to the thin (U, S, V) for which U S t(V) = A.
func SVD(c *Call) {
	a := requireFinite(c, copyOf[float64](c, 0))
	p := min(a.rows, a.cols)
	u, s, v := result[float64](c, 0, a.rows, p), zeroResult[float64](c, 1, p, p), result[float64](c, 2, a.cols, p)
	if p == 0 {
		return
	}
	values, left, right := singularTriplets(c, a)
	for k, x := range values {
		s.row(k)[k] = x
	}
	transposeInto(c, u, left)
	transposeInto(c, v, right)
}

// singularTriplets returns the singular values of a matrix with cells, greatest first, and its singular vectors as rows.
// It overwrites the matrix.
func singularTriplets(c *Call, a dense[float64]) (values []float64, left, right dense[float64]) {
	if a.rows > a.cols {
		wide := scratchMatrix[float64](c, a.cols, a.rows)
		transposeInto(c, wide, a)
		values, right, left = singularTriplets(c, wide)
		return values, left, right
	}
	p, power := a.rows, scaleToSafeRange(a.cells)
	square, reflectors := a, []reflector(nil)
	if a.cols > p { // the iteration needs only the triangle of an LQ factorisation
		square, reflectors = scratchMatrix[float64](c, p, p), scratch[reflector](c, p, 1)
		for k := range p {
			copy(square.row(k), a.row(k)[:k])
			reflectors[k], square.row(k)[k] = newReflector(a.row(k)[k:])
			reflectors[k].applyToRows(c, a, k+1)
		}
	}
	b := bidiagonalise(c, square)
	b.converge(c)
	for k, x := range b.d {
		if b.d[k] = -math.Abs(x); x < 0 { // negated, to sort the greatest first
			floats.Scale(-1, b.bases.target.row(b.left[k]))
		}
	}
	values, left, right = scratch[float64](c, p, 1), square, scratchMatrix[float64](c, p, a.cols)
	for k, e := range sortedEntries(c, b.d) {
		values[k] = math.Ldexp(-b.d[e.index], power)
		copy(left.row(k), b.bases.target.row(min(b.left[e.index], b.right[e.index])))
		copy(right.row(k), b.bases.target.row(max(b.left[e.index], b.right[e.index])))
	}
	applyReflectors(c, right, reflectors)
	return values, left, right
}

// bidiagonal is a square matrix in two orthonormal bases, in which it has the diagonal d, and e above that.
type bidiagonal struct {
	d, e        []float64
	bases       *rotationQueue // the left basis above the right one
	left, right []int          // the rows of the bases that belong to each of d; exchanged where a block was transposed
}

// bidiagonalise overwrites a.
func bidiagonalise(c *Call, a dense[float64]) bidiagonal {
	n := a.rows
	b := bidiagonal{d: scratch[float64](c, n, 1), e: scratch[float64](c, n, 1), left: countFrom(c, 0, n), right: countFrom(c, n, n)}
	onLeft, onRight := scratch[reflector](c, n, 1), scratch[reflector](c, n-1, 1)
	columns, work := scratchMatrix[float64](c, n, n), scratch[float64](c, n, 1)
	for k := range n {
		column := columns.row(k)[k:]
		for i := range column {
			column[i] = a.row(k + i)[k]
		}
		if onLeft[k], b.d[k] = newReflector(column); k+1 < n {
			onLeft[k].applyToColumns(c, a, k+1, work)
			onRight[k], b.e[k] = newReflector(a.row(k)[k+1:])
			onRight[k].applyToRows(c, a, k+1)
		}
	}
	both := scratchMatrix[float64](c, 2*n, n)
	accumulate(c, dense[float64]{both.cells[:n*n], n, n}, onLeft)
	accumulate(c, lastRows(both, n), onRight)
	b.bases = newRotationQueue(c, both)
	return b
}

// converge rotates the bases until e is negligible. It is Demmel and Kahan's iteration, which keeps the relative accuracy
// of small singular values.
func (b bidiagonal) converge(c *Call) {
	d, e := b.d, b.e
	for last, oriented, sweeps := len(d)-1, len(d), 0; last > 0; {
		first := last
		for first > 0 && math.Abs(e[first-1]) > negligible {
			first--
		}
		switch last - first {
		case 0:
			last--
			continue
		case 1:
			var sinRight, cosRight, sinLeft, cosLeft float64
			d[last], d[first], sinRight, cosRight, sinLeft, cosLeft = gonum.Implementation{}.Dlasv2(d[first], e[first], d[last])
			b.rotate(c, first, cosLeft, sinLeft, cosRight, sinRight)
			last -= 2
			continue
		}
		if last < oriented && math.Abs(d[first]) < math.Abs(d[last]) {
			b.flip(first, last)
		}
		oriented = min(oriented, first)
		least, split := b.deflate(first, last)
		if split {
			continue
		}
		greatest := max(floats.Norm(d[first:last+1], math.Inf(1)), floats.Norm(e[first:last], math.Inf(1)))
		if least*float64(100*len(d)) <= greatest { // a shift would round the least value away
			b.sweepUnshifted(c, first, last)
		} else {
			b.sweep(c, first, last)
		}
		sweeps++
		requireProgress(c, sweeps, len(d))
	}
	b.bases.flush(c)
}

// flip transposes a block and reverses its order, so that a sweep starts at its other end.
func (b bidiagonal) flip(first, last int) {
	slices.Reverse(b.d[first : last+1])
	slices.Reverse(b.e[first:last])
	for k := first; k <= last; k++ {
		b.left[k], b.right[first+last-k] = b.right[first+last-k], b.left[k]
	}
}

// deflate clears a cell of e that hardly moves any singular value of a block. If there is none, it estimates the least value.
func (b bidiagonal) deflate(first, last int) (least float64, split bool) {
	const tolerance = 16 * roundoff
	if math.Abs(b.e[last-1]) <= tolerance*math.Abs(b.d[last]) {
		b.e[last-1] = 0
		return 0, true
	}
	least = math.Abs(b.d[first])
	for k, bound := first, least; k < last; k++ {
		if math.Abs(b.e[k]) <= tolerance*bound {
			b.e[k] = 0
			return 0, true
		}
		bound = math.Abs(b.d[k+1]) * (bound / (bound + math.Abs(b.e[k])))
		least = min(least, bound)
	}
	return least, false
}

func (b bidiagonal) rotate(c *Call, k int, cosLeft, sinLeft, cosRight, sinRight float64) {
	b.bases.add(c, b.left[k], b.left[k+1], cosLeft, sinLeft)
	b.bases.add(c, b.right[k], b.right[k+1], cosRight, sinRight)
}

// sweep is one QR step, shifted by the lesser singular value of the block's last corner.
func (b bidiagonal) sweep(c *Call, first, last int) {
	d, e := b.d, b.e
	shift, _ := gonum.Implementation{}.Dlas2(d[last-1], e[last-1], d[last])
	x, bulge := (d[first]-shift)*(1+shift/d[first]), e[first]
	for k := first; k < last; k++ {
		cosRight, sinRight, r := givens(x, bulge)
		if k > first {
			e[k-1] = r
		}
		above, below := cosRight*e[k]-sinRight*d[k], cosRight*d[k+1]
		cosLeft, sinLeft, r := givens(cosRight*d[k]+sinRight*e[k], sinRight*d[k+1])
		d[k], e[k], d[k+1] = r, cosLeft*above+sinLeft*below, cosLeft*below-sinLeft*above
		if k+1 < last {
			x, bulge, e[k+1] = e[k], sinLeft*e[k+1], cosLeft*e[k+1]
		}
		b.rotate(c, k, cosLeft, sinLeft, cosRight, sinRight)
	}
}

// sweepUnshifted is one QR step with no shift, which needs no subtraction.
func (b bidiagonal) sweepUnshifted(c *Call, first, last int) {
	d, e := b.d, b.e
	cosLeft, cosRight := 1.0, 1.0
	var sinLeft, sinRight, r float64
	for k := first; k < last; k++ {
		if cosRight, sinRight, r = givens(cosRight*d[k], e[k]); k > first {
			e[k-1] = sinLeft * r
		}
		cosLeft, sinLeft, d[k] = givens(cosLeft*r, sinRight*d[k+1])
		b.rotate(c, k, cosLeft, sinLeft, cosRight, sinRight)
	}
	r = cosRight * d[last]
	e[last-1], d[last] = sinLeft*r, cosLeft*r
}
