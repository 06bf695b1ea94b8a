package library

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/opcc/opcc/internal/data/scalar"
)

// DFT maps (X, given, inner, parts, n, inverse, onesided) to Fourier transforms of length n. Each row of X is an array
// [given, inner, parts], which is transformed along its first axis, once that is cut or padded with zeros. A number has
// one part if it is real, and else two. A one-sided spectrum, which goes with a real signal, has n/2 + 1 terms.
func DFT(c *Call) { c.dispatch(0, dftOf[float32], dftOf[float64]) }

func dftOf[T float](c *Call) {
	x, given, inner, parts, n := argument[T](c, 0), c.integer(1), c.integer(2), c.integer(3), c.integer(4)
	inverse, onesided := c.flag(5), c.flag(6)
	fromHalf := onesided && inverse
	length, outParts := scalar.Choose(onesided && !inverse, n/2+1, n), scalar.Choose(fromHalf, 1, 2)
	out := result[T](c, 0, x.rows, scalar.MulInts(length, scalar.MulInts(inner, outParts)))
	if len(out.cells) == 0 {
		return
	}
	line, transform := scratch[complex128](c, n, 1), planDFT(c, n)
	// The inverse is the conjugate of the transform of the conjugate.
	sign, scale := scalar.Choose(inverse, -1.0, 1), scalar.Choose(inverse, 1/float64(n), 1)
	for i := range x.rows * inner {
		c.advance(n)
		clear(line)
		from, to := x.row(i/inner), out.row(i/inner)
		for k := range min(given, scalar.Choose(fromHalf, n/2+1, n)) {
			z := from[(k*inner+i%inner)*parts:][:parts]
			line[k] = complex(float64(z[0]), scalar.Choose(parts == 2, sign*float64(z[parts-1]), 0))
			if fromHalf && k > 0 && 2*k < n {
				line[n-k] = cmplx.Conj(line[k])
			}
		}
		transform(line)
		for k, z := range line[:length] {
			cell := to[(k*inner+i%inner)*outParts:][:outParts]
			cell[outParts-1] = T(sign * imag(z) * scale)
			cell[0] = T(real(z) * scale)
		}
	}
}

// maxRadix is the greatest prime factor that a length may have for gonum, whose time grows with it.
const maxRadix = 61

// planDFT returns a function that transforms n numbers in place.
func planDFT(c *Call, n int) func(line []complex128) {
	rest := n
	for factor := 2; factor <= maxRadix; factor++ {
		for rest%factor == 0 {
			rest /= factor
		}
	}
	if rest > 1 {
		return planBluestein(c, n)
	}
	c.reserve(48 * float64(n))
	plan := fourier.NewCmplxFFT(n)
	return func(line []complex128) { plan.Coefficients(line, line) }
}

// planBluestein is [planDFT] by a convolution with a chirp, which takes transforms whose length is a power of two.
func planBluestein(c *Call, n int) func(line []complex128) {
	size := 1 << bits.Len(uint(2*n-2))
	chirp, filter, work := scratch[complex128](c, n, 1), scratch[complex128](c, size, 1), scratch[complex128](c, size, 1)
	for k, square := 0, 0; k < n; k, square = k+1, (square+2*k+1)%(2*n) { // the angle stays small, and so exact
		c.advance(1)
		chirp[k] = cmplx.Rect(1, -math.Pi*float64(square)/float64(n))
		filter[k], filter[(size-k)%size] = cmplx.Conj(chirp[k]), cmplx.Conj(chirp[k])
	}
	transform := planDFT(c, size)
	transform(filter)
	return func(line []complex128) {
		clear(work)
		for k, z := range line {
			work[k] = z * chirp[k]
		}
		transform(work)
		for k, z := range filter {
			work[k] = cmplx.Conj(work[k] * z)
		}
		c.poll()
		transform(work)
		for k := range line {
			line[k] = cmplx.Conj(work[k]) * chirp[k] * complex(1/float64(size), 0)
		}
	}
}
