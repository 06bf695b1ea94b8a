package library

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
)

// FindKeys maps (X, keys) to the index of each cell among the keys, or their number if it is not one of them. The keys
// are sorted, with NaN first.
func FindKeys(c *Call) {
	c.dispatchExact(findKeysOf[float32], findKeysOf[float64], findIntegers, findKeysOf[uint64])
}

func findIntegers(c *Call) {
	scalar.Choose(c.args[0].elem == i32Elem, findKeysOf[int32], findKeysOf[int64])(c)
}

func findKeysOf[T number](c *Call) {
	x, keys := argument[T](c, 0), argument[T](c, 1).cells
	out := result[int32](c, 0, x.rows, x.cols).cells
	for i, cell := range x.cells {
		c.advance(1)
		at, found := slices.BinarySearch(keys, cell)
		out[i] = int32(scalar.Choose(found, at, len(keys)))
	}
}

// Probit maps probabilities to the quantiles of the standard normal distribution.
func Probit(c *Call) {
	x := argument[float64](c, 0)
	out := result[float64](c, 0, x.rows, x.cols).cells
	for i, p := range x.cells {
		switch c.advance(16); {
		case p > 0 && p <= 1:
			out[i] = normalQuantile(p)
		default:
			out[i] = scalar.Choose(p == 0, math.Inf(-1), math.NaN())
		}
	}
}

// CoupleClasses maps (R, classes) to a row of probabilities of the classes for each row of R. That has, for each pair of
// classes i < j in order, the probability of i given one of the two.
//
// It is the second method of Wu, Lin and Weng (2004), which minimises p'Qp by coordinate descent. It stops as early as
// LIBSVM does, since users compare with its results.
func CoupleClasses(c *Call) {
	pairs, k := argument[float64](c, 0), c.integer(1)
	out, q, gradient := result[float64](c, 0, pairs.rows, k), scratchMatrix[float64](c, k, k), scratch[float64](c, k, 1)
	for row := range out.filledRows() {
		clear(q.cells)
		r, p := pairs.row(row), out.row(row)
		for i := range k {
			for j := i + 1; j < k; j, r = j+1, r[1:] {
				wins, loses := r[0], 1-r[0]
				q.row(i)[i] += float64(loses * loses)
				q.row(j)[j] += float64(wins * wins)
				q.row(i)[j], q.row(j)[i] = -wins*loses, -wins*loses
			}
		}
		fillCells(p, 1/float64(k))
		for range max(100, k) {
			if c.advance(k * k); !improveCoupling(q, p, gradient) {
				break
			}
		}
	}
}

// improveCoupling changes each of p in turn, and keeps their sum at 1. It returns false if p is close enough already.
func improveCoupling(q dense[float64], p, qp []float64) bool {
	var pqp, worst float64
	for i := range p {
		qp[i] = 0
		for j, weight := range q.row(i) {
			qp[i] += float64(weight * p[j])
		}
		pqp += float64(p[i] * qp[i])
	}
	for _, slope := range qp {
		worst = max(worst, math.Abs(slope-pqp))
	}
	if worst < 0.005/float64(len(p)) {
		return false
	}
	for i := range p {
		step := (pqp - qp[i]) / q.row(i)[i]
		p[i] += step
		pqp = (pqp + float64(step*(float64(step*q.row(i)[i])+2*qp[i]))) / ((1 + step) * (1 + step))
		for j, weight := range q.row(i) {
			qp[j], p[j] = (qp[j]+float64(step*weight))/(1+step), p[j]/(1+step)
		}
	}
	return true
}
