package library

import (
	"math"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/opcc/opcc/internal/data/scalar"
)

// squareCopy returns a copy of the first argument, which must be square.
func squareCopy(c *Call) dense[float64] {
	if a := c.args[0]; a.Rows != a.Cols {
		c.fail("want a square matrix, not %d x %d", a.Rows, a.Cols)
	}
	return copyOf[float64](c, 0)
}

func allFinite(cells []float64) bool {
	for _, x := range cells {
		if math.IsNaN(x - x) {
			return false
		}
	}
	return true
}

// balance divides the rows of a, and then its columns, by the powers of two that bring their largest cells near 1.
// That is exact, and keeps a matrix in ill-matched units from passing for singular.
func balance(c *Call, a dense[float64]) (rowPowers, colPowers []int) {
	return balanceLines(c, a.cells, a.rows, a.cols, a.cols, 1), balanceLines(c, a.cells, a.cols, a.rows, 1, a.cols)
}

func balanceLines(c *Call, cells []float64, lines, length, lineStep, cellStep int) []int {
	powers := scratch[int](c, lines, 1)
	for i := range powers {
		c.advance(length)
		line, largest := cells[i*lineStep:], 0.0
		for j := range length {
			largest = max(largest, math.Abs(line[j*cellStep]))
		}
		_, powers[i] = math.Frexp(largest)
		for j := range length {
			line[j*cellStep] = math.Ldexp(line[j*cellStep], -powers[i])
		}
	}
	return powers
}

// balancedLU is the LU factorisation of a matrix after [balance].
type balancedLU struct {
	factors                      dense[float64]
	pivots, rowPowers, colPowers []int

	finite    bool    // if not, nothing was done
	condition float64 // an estimate of the condition number
}

// singular reports whether the matrix is singular to the precision of f64.
func (f balancedLU) singular() bool { return f.condition > 0x1p53 }

// factorBalanced works in place.
func factorBalanced(c *Call, a dense[float64]) balancedLU {
	n := a.rows
	f := balancedLU{factors: a, finite: allFinite(a.cells), pivots: scratch[int](c, n, 1)}
	if !f.finite || n == 0 {
		return f
	}
	f.rowPowers, f.colPowers = balance(c, a)
	work := scratch[float64](c, n, 4)
	norm := lapack64.Lange(lapack.MaxRowSum, general(a), work)
	if f.condition = math.Inf(1); factorLU(c, a, f.pivots) {
		f.condition = 1 / lapack64.Gecon(lapack.MaxRowSum, general(a), norm, work, scratch[int](c, n, 1))
		if f.condition >= suspectCondition {
			f.condition = min(f.condition, componentwiseCondition(c, a))
		}
	}
	c.poll()
	return f
}

// suspectCondition is a little short of 2^53, since rounding can leave a singular matrix with such a condition number.
const suspectCondition = 0x1p50

// componentwiseCondition returns trace(|A⁻¹| |L| |U|), by which rounding in the factors of A is magnified in its
// determinant, or Inf if that costs half the digits. It shows that a triangular matrix, say, is regular although it is
// close to a singular one in norm.
func componentwiseCondition(c *Call, factors dense[float64]) (sum float64) {
	n := factors.rows
	inverse, product, unswapped := scratchMatrix[float64](c, n, n), scratch[float64](c, n, 1), scratch[int](c, n, 1)
	for i := range n {
		inverse.row(i)[i], unswapped[i] = 1, i
	}
	substitute(c, factors, unswapped, inverse)
	for i := range n {
		clear(product)
		for k, l := range factors.row(i)[:i+1] {
			c.advance(n)
			for j := k; j < n && l != 0; j++ {
				product[j] += math.Abs(scalar.Choose(k == i, 1, l) * factors.row(k)[j])
			}
		}
		for j, p := range product {
			if p != 0 { // the cell of the inverse may have overflowed
				sum += p * math.Abs(inverse.row(j)[i])
			}
		}
		if math.IsNaN(sum) || sum > 0x1p26 {
			return math.Inf(1)
		}
	}
	return sum
}

func (f balancedLU) requireRegular(c *Call) {
	if f.singular() {
		c.fail("the %d x %d matrix is singular", f.factors.rows, f.factors.cols)
	}
}

// solve replaces the right-hand sides with the solutions.
func (f balancedLU) solve(c *Call, x dense[float64]) {
	f.requireRegular(c)
	if !f.finite || len(x.cells) == 0 {
		fillCells(x.cells, math.NaN())
		return
	}
	divideRows(x, f.rowPowers)
	substitute(c, f.factors, f.pivots, x)
	divideRows(x, f.colPowers)
}

func divideRows(x dense[float64], powers []int) {
	for i, power := range powers {
		row := x.row(i)
		for j := range row {
			row[j] = math.Ldexp(row[j], -power)
		}
	}
}

// Solve maps (A, B) to the X for which A X = B. If there is none, or several, it is that of [leastSquares].
func Solve(c *Call) {
	a, b := c.numeric(0), c.numeric(1)
	if b.Rows != a.Rows {
		c.fail("a %d x %d system cannot have a %d x %d right-hand side", a.Rows, a.Cols, b.Rows, b.Cols)
	}
	x := result[float64](c, 0, a.Cols, b.Cols)
	if a.Rows == a.Cols {
		if f := factorBalanced(c, squareCopy(c)); f.condition < suspectCondition {
			convertInto(x.cells, b)
			f.solve(c, x)
			return
		}
	}
	leastSquares(c, copyOf[float64](c, 0), argument[float64](c, 1), x)
}

// Inverse maps A to its inverse.
func Inverse(c *Call) {
	f := factorBalanced(c, squareCopy(c))
	f.solve(c, identityResult(c, 0, f.factors.rows))
}

func identityResult(c *Call, i, n int) dense[float64] {
	m := zeroResult[float64](c, i, n, n)
	for k := range n {
		m.cells[k*n+k] = 1
	}
	return m
}

// Det maps A to its determinant.
func Det(c *Call) {
	result[float64](c, 0, 1, 1).cells[0] = factorBalanced(c, squareCopy(c)).determinant()
}

// RowDets maps (X, n) to a column of the determinants of the n x n matrices that the rows of X hold.
func RowDets(c *Call) {
	x, n := copyOf[float64](c, 0), c.integer(1)
	out := result[float64](c, 0, x.rows, 1).cells
	held := c.reservedBytes
	for i := range out {
		c.advance(1)
		out[i] = factorBalanced(c, dense[float64]{x.row(i), n, n}).determinant()
		c.reservedBytes = held
	}
}

func (f balancedLU) determinant() float64 {
	if !f.finite || f.singular() {
		return scalar.Choose(f.finite, 0, math.NaN())
	}
	fraction, exponent := 1.0, 0 // apart, so that no partial product overflows
	for i, pivot := range f.pivots {
		var power int
		fraction, power = math.Frexp(fraction * f.factors.row(i)[i])
		exponent += power + f.rowPowers[i] + f.colPowers[i]
		if pivot != i {
			fraction = -fraction
		}
	}
	return math.Ldexp(fraction, exponent)
}

// LU maps A to (P, L, U), for which P A = L U.
func LU(c *Call) {
	f := factorBalanced(c, squareCopy(c))
	f.requireRegular(c)
	n := f.factors.rows
	p, l, u := identityResult(c, 0, n), identityResult(c, 1, n), result[float64](c, 2, n, n)
	convertInto(u.cells, &c.args[0])
	factorLU(c, u, f.pivots)
	for i, pivot := range f.pivots {
		swapRows(general(p), i, pivot)
		copy(l.row(i), u.row(i)[:i])
		clear(u.row(i)[:i])
	}
}
