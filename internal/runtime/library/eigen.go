package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Eigen maps a symmetric A to its eigenvalues, least first, and its eigenvectors.
func Eigen(c *Call) {
	a := symmetricCopy(c, true)
	values, vectors := diagonalise(c, a)
	copy(result[float64](c, 0, a.rows, 1).cells, values)
	transposeInto(c, result[float64](c, 1, a.rows, a.rows), vectors)
}

// SquareRoot maps a positive semidefinite A to the symmetric S for which S S = A.
func SquareRoot(c *Call) {
	values, v := diagonalise(c, symmetricCopy(c, true))
	n := v.rows
	for k, x := range values {
		if x < -max(1e-12, 16*roundoffOf(c))*values[n-1] {
			c.fail("the matrix is not positive definite")
		}
		floats.Scale(math.Sqrt(math.Sqrt(max(x, 0))), v.row(k))
	}
	addProduct(c, blas.Trans, blas.NoTrans, 1, general(v), general(v), general(zeroResult[float64](c, 0, n, n)))
}

// diagonalise returns the eigenvalues of a symmetric matrix, least first, and its eigenvectors as rows in its memory.
func diagonalise(c *Call, a dense[float64]) (values []float64, vectors dense[float64]) {
	power := scaleToSafeRange(a.cells)
	t := tridiagonalise(c, a)
	t.converge(c)
	values = scratch[float64](c, a.rows, 1)
	for k, e := range sortedEntries(c, t.d) {
		values[k] = math.Ldexp(t.d[e.index], power)
		copy(a.row(k), t.basis.target.row(t.at[e.index]))
	}
	return values, a
}

// tridiagonal is a symmetric matrix in an orthonormal basis, in which it has the diagonal d, and e beside that.
type tridiagonal struct {
	d, e  []float64
	at    []int // the row of the basis that belongs to each of d
	basis *rotationQueue
}

// tridiagonalise reads the upper half of a, and overwrites it.
func tridiagonalise(c *Call, a dense[float64]) tridiagonal {
	n := a.rows
	t := tridiagonal{d: scratch[float64](c, n, 1), e: scratch[float64](c, n, 1), at: countFrom(c, 0, n)}
	reflectors, work := scratch[reflector](c, max(0, n-1), 1), scratch[float64](c, n, 1)
	for k := range reflectors {
		reflectors[k], t.e[k] = newReflector(a.row(k)[k+1:])
		reflectBothSides(c, a, reflectors[k], work)
	}
	for k := range n {
		t.d[k] = a.row(k)[k]
	}
	t.basis = newRotationQueue(c, scratchMatrix[float64](c, n, n))
	accumulate(c, t.basis.target, reflectors)
	return t
}

// reflectBothSides replaces the upper half of the corner B of a that h acts on with that of h B h.
func reflectBothSides(c *Call, a dense[float64], h reflector, work []float64) {
	if h.tau == 0 {
		return
	}
	v, w, top := h.v, work[:len(h.v)], a.rows-len(h.v)
	clear(w)
	for i := range v {
		row := a.row(top + i)[top+i:]
		c.advance(len(row))
		w[i] += floats.Dot(row, v[i:])
		floats.AddScaled(w[i+1:], v[i], row[1:])
	}
	floats.Scale(h.tau, w)
	floats.AddScaled(w, -h.tau/2*floats.Dot(w, v), v)
	parallelFor(c, len(v), len(v), func(from, to int) {
		for i := from; i < to; i++ {
			row := a.row(top + i)[top+i:]
			floats.AddScaled(row, -v[i], w[i:])
			floats.AddScaled(row, -w[i], v[i:])
		}
	})
}

// converge rotates the basis until e is negligible, by the implicit QR iteration on the last block that e connects.
func (t tridiagonal) converge(c *Call) {
	d, e := t.d, t.e
	stalled := 0 // the sweeps since a value was found
	for last, oriented, sweeps := len(d)-1, len(d), 0; last > 0; {
		first := last
		for first > 0 && math.Abs(e[first-1]) > roundoff*math.Sqrt(math.Abs(d[first-1]))*math.Sqrt(math.Abs(d[first]))+negligible {
			first--
		}
		if first > 0 {
			e[first-1] = 0
		}
		switch last - first {
		case 0:
			last, stalled = last-1, 0
			continue
		case 1:
			var cos, sin float64
			d[first], d[last], cos, sin = gonum.Implementation{}.Dlaev2(d[first], e[first], d[last])
			t.basis.add(c, t.at[first], t.at[last], cos, sin)
			last, stalled = last-2, 0
			continue
		}
		// A sweep must start at the large end of a graded block, or rounding loses its shift.
		if last < oriented && math.Abs(d[first]) < math.Abs(d[last]) {
			slices.Reverse(d[first : last+1])
			slices.Reverse(e[first:last])
			slices.Reverse(t.at[first : last+1])
		}
		oriented = min(oriented, first)
		t.sweep(c, first, last)
		sweeps++
		requireProgress(c, sweeps, len(d))
		if stalled++; stalled > 10 {
			t.dropRounding(first, last)
		}
	}
	t.basis.flush(c)
}

// dropRounding clears the cells of e that are negligible beside a block's largest, because a sweep may underflow at
// such a cell and never converge. It is a last resort, since they matter to the small eigenvalues of a graded matrix.
func (t tridiagonal) dropRounding(first, last int) {
	largest := max(floats.Norm(t.d[first:last+1], math.Inf(1)), floats.Norm(t.e[first:last], math.Inf(1)))
	for k := first; k < last; k++ {
		if math.Abs(t.e[k]) <= roundoff*largest {
			t.e[k] = 0
		}
	}
}

// sweep is one QR step with Wilkinson's shift.
func (t tridiagonal) sweep(c *Call, first, last int) {
	d, e := t.d, t.e
	gap := (d[last-1] - d[last]) / 2
	shift := d[last] - e[last-1]*(e[last-1]/(gap+math.Copysign(math.Hypot(gap, e[last-1]), gap)))
	x, bulge := d[first]-shift, e[first]
	for k := first; k < last; k++ {
		cos, sin, r := givens(x, bulge)
		if k > first {
			e[k-1] = r
		}
		mixed := sin*(d[k+1]-d[k]) + 2*cos*e[k]
		d[k], d[k+1], e[k] = d[k]+sin*mixed, d[k+1]-sin*mixed, cos*mixed-e[k]
		if k+1 < last {
			x, bulge, e[k+1] = e[k], sin*e[k+1], cos*e[k+1]
		}
		t.basis.add(c, t.at[k], t.at[k+1], cos, sin)
	}
}
