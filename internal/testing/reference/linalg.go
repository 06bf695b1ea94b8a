package reference

import (
	"math"
	"math/cmplx"
	"slices"
)

// linalgOps are the factorisations and transforms that have just one right result. A library routine states no
// accuracy, so their bounds go by the largest cell, and suit well-conditioned matrices only.
var linalgOps = []builtin{
	floating(builtin{"SOLVE solve", "A b", func(c *call) value { return c.solve(c.arg("b")) }}),
	floating(builtin{"INVERSE inv inverse", "A", func(c *call) value {
		n := c.arg("A").rows
		return c.solve(build(n, n, func(i, j int) cell { return boolean(i == j) }))
	}}),
	floating(builtin{"DET det", "A", func(c *call) value {
		det, _ := c.eliminate(zeros(c.arg("A").rows, 0))
		return c.normwiseBound(scalar(exact(det)))
	}}),
	floating(builtin{"CHOLESKY cholesky", "A", cholesky}),
	fourier("FFT fft", -1, true),
	fourier("IFFT ifft", 1, true),
	fourier("FFT_LINEARIZED fft_linearized", -1, false),
	fourier("IFFT_LINEARIZED ifft_linearized", 1, false),
	floating(builtin{"STFT stft", "...", shortFourier}),
}

// normwiseBound bounds each cell by the largest. Nothing is known beside a cell that is not finite.
func (c *call) normwiseBound(x value) value {
	largest := 0.0
	for _, v := range x.cells {
		largest = max(largest, math.Abs(v.v))
	}
	return x.each(func(v cell) cell {
		if !finite(largest) {
			return unknown(v.v)
		}
		return c.rounded(cell{v: v.v, err: 1e-12 * largest}, 1)
	})
}

// eliminate is Gauss-Jordan elimination on A beside b. It returns the determinant, and what b becomes.
func (c *call) eliminate(b value) (det float64, x value) {
	n := b.rows
	m, det := c.beside(c.shaped("A", n, n), b), 1.0
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mapped(m.row(i), func(x cell) float64 { return x.v })
	}
	for k := range n {
		for i := k + 1; i < n; i++ {
			if math.Abs(rows[i][k]) > math.Abs(rows[k][k]) {
				rows[i], rows[k], det = rows[k], rows[i], -det
			}
		}
		pivot := rows[k][k]
		if det *= pivot; pivot == 0 {
			return 0, b
		}
		for i, row := range rows {
			factor := row[k] / pivot
			for j := 0; j < len(row) && i != k; j++ {
				row[j] -= factor * rows[k][j]
			}
		}
	}
	return det, build(n, b.cols, func(i, j int) cell { return exact(rows[i][n+j] / rows[i][i]) })
}

func (c *call) solve(b value) value {
	det, x := c.eliminate(b)
	c.require(det != 0, "the matrix is singular")
	return c.normwiseBound(x)
}

func cholesky(c *call) value {
	n := c.arg("A").rows
	a, l := c.shaped("A", n, n), zeros(n, n)
	for i := range n {
		for j := range i + 1 {
			rest := a.at(i, j).v
			for k := range j {
				rest -= l.at(i, k).v * l.at(j, k).v
			}
			if l.row(i)[j] = exact(rest / l.at(j, j).v); i == j {
				c.require(rest > 0, "the matrix is not positive definite")
				l.row(i)[j] = exact(math.Sqrt(rest))
			}
		}
	}
	return c.normwiseBound(l)
}

// turn returns k n-ths of a full turn.
func turn(k, n int) complex128 { return cmplx.Rect(1, 2*math.Pi*float64(k%n)/float64(n)) }

// parts returns the real and the imaginary parts of a matrix as two results.
func (c *call) parts(rows, cols int, at func(i, j int) complex128) value {
	both := c.normwiseBound(build(2*rows, cols, func(i, j int) cell {
		z := at(i%rows, j)
		return exact([]float64{real(z), imag(z)}[i/rows])
	}))
	return c.results(both.block(0, 0, rows, cols), both.block(rows, 0, rows, cols))
}

// complexCells reads a real part and an optional imaginary one.
func (c *call) complexCells(operands []value) func(i, j int) complex128 {
	re := c.common(operands[0])
	im := slices.Concat(operands[1:], []value{zeros(re.rows, re.cols)})[0]
	return func(i, j int) complex128 { return complex(re.at(i, j).v, im.at(i, j).v) }
}

func fourier(names string, sign int, columnsToo bool) builtin {
	return floating(builtin{names, "Re Im", func(c *call) value {
		m, n, x := c.arg("Re").rows, c.arg("Re").cols, c.complexCells(c.args)
		c.require(n&(n-1) == 0 && (!columnsToo || m&(m-1) == 0), "a size is not a power of two")
		return c.parts(m, n, func(i, j int) (sum complex128) {
			terms := 0.0
			for p := range m {
				for q := 0; q < n && (columnsToo || p == i); q++ {
					term := x(p, q) * turn(sign*j*q, n)
					if terms++; columnsToo {
						term *= turn(sign*i*p, m)
					}
					sum += term
				}
			}
			if sign > 0 {
				sum /= complex(terms, 0)
			}
			return sum
		})
	}})
}

func shortFourier(c *call) value {
	last := len(c.args) - 1
	window, overlap := decideInt(only(c.args[last-1], c.pos), c.pos), decideInt(only(c.args[last], c.pos), c.pos)
	c.require(0 <= overlap && overlap < window, "the overlap does not fit the window")
	re, x, step := c.args[0], c.complexCells(c.args[:last-1]), window-overlap
	frames := int(math.Ceil(float64(re.cols-overlap) / float64(step)))
	return c.parts(re.rows, max(frames, 0)*window, func(i, j int) (sum complex128) {
		start := j / window * step
		for q := range min(window, re.cols-start) {
			sum += x(i, start+q) * turn(-j*q, window)
		}
		return sum
	})
}
