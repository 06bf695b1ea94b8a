package library

import (
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/opcc/opcc/internal/data/scalar"
)

// signal is a complex matrix, in its two parts.
type signal struct{ re, im dense[float64] }

// signalArguments reads the first two arguments, of which the second may be a scalar.
func signalArguments(c *Call) signal {
	s := signal{argument[float64](c, 0), argument[float64](c, 1)}
	if c.args[1].isMatrix && (s.re.rows != s.im.rows || s.re.cols != s.im.cols) {
		c.fail("the real part is %d x %d, but the imaginary part is %d x %d", s.re.rows, s.re.cols, s.im.rows, s.im.cols)
	}
	return s
}

func signalResults(c *Call, rows, cols int) signal {
	return signal{zeroResult[float64](c, 0, rows, cols), zeroResult[float64](c, 1, rows, cols)}
}

// place copies cells of row i, from the column j on, into the cells of out from start on.
func (s signal) place(out signal, start, i, j, count int) {
	for k := range count {
		out.re.cells[start+k], out.im.cells[start+k] = s.re.row(i)[j+k], s.im.broadcastAt(i, j+k)
	}
}

// transform works in place on lines of n cells, which start lineStep apart and run in steps of cellStep.
func (s signal) transform(c *Call, n, lineStep, cellStep int, inverse bool) {
	if n&(n-1) != 0 {
		c.fail("a Fourier transform needs a length that is a power of two, not %d", n)
	}
	if n <= 1 || len(s.re.cells) == 0 {
		return
	}
	c.reserve(32 * float64(n)) // for the plan
	plan, line := fourier.NewCmplxFFT(n), scratch[complex128](c, n, 1)
	run, scale := scalar.Choose(inverse, plan.Sequence, plan.Coefficients), scalar.Choose(inverse, 1/float64(n), 1)
	for i := range len(s.re.cells) / n {
		c.poll()
		re, im := s.re.cells[i*lineStep:], s.im.cells[i*lineStep:]
		for k := range line {
			line[k] = complex(re[k*cellStep], im[k*cellStep])
		}
		for k, z := range run(line, line) {
			re[k*cellStep], im[k*cellStep] = real(z)*scale, imag(z)*scale
		}
	}
}

// transformRows returns the results, which hold the transform of each row of the arguments.
func transformRows(c *Call, inverse bool) signal {
	in := signalArguments(c)
	cols := in.re.cols
	out := signalResults(c, in.re.rows, cols)
	for i := range in.re.filledRows() {
		in.place(out, i*cols, i, 0, cols)
	}
	out.transform(c, cols, cols, 1, inverse)
	return out
}

func transformBoth(c *Call, inverse bool) {
	out := transformRows(c, inverse)
	out.transform(c, out.re.rows, 1, out.re.cols, inverse)
}

// Fourier maps (re, im) to the two parts of the transform along both axes.
func Fourier(c *Call) { transformBoth(c, false) }

// InverseFourier undoes [Fourier].
func InverseFourier(c *Call) { transformBoth(c, true) }

// RowFourier maps (re, im) to the two parts of the transform of each row.
func RowFourier(c *Call) { transformRows(c, false) }

// InverseRowFourier undoes [RowFourier].
func InverseRowFourier(c *Call) { transformRows(c, true) }

// ShortFourier maps (re, im, window, overlap) to the two parts of the transforms of each row's frames, side by side.
func ShortFourier(c *Call) {
	in, window, overlap := signalArguments(c), c.integer(2), c.integer(3)
	if overlap < 0 || overlap >= window {
		c.fail("the overlap is %d, but must be at least 0 and less than the window of %d", overlap, window)
	}
	step, frames := window-overlap, 0
	if in.re.cols > overlap {
		frames = (in.re.cols-overlap-1)/step + 1
	}
	out := signalResults(c, in.re.rows, scalar.MulInts(frames, window))
	for i := range out.re.filledRows() {
		for f := range frames {
			in.place(out, (i*frames+f)*window, i, f*step, min(window, in.re.cols-f*step))
		}
	}
	out.transform(c, window, window, 1, false)
}
