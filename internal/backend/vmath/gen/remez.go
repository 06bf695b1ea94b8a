package main

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
)

// sample asks that a polynomial take a value at a place. Its error there counts weight times.
type sample struct {
	at, value exact.Real
	weight    float64
}

// fit returns the coefficients, the constant first, of a polynomial whose greatest weighted error is least, and that
// error. It rounds one coefficient at a time to the element type, and fits the rest again to make up for it.
func fit(samples []sample, terms int, elem vir.Elem) (coefficients []float64, worst float64) {
	samples = slices.Clone(samples)
	for poly := slices.Repeat([]exact.Real{zero}, terms); len(poly) > 0; poly = poly[1:] {
		poly = remez(samples, poly)
		c := round(poly[0], elem)
		coefficients = append(coefficients, c)
		for i, s := range samples {
			samples[i] = sample{s.at, exact.Div(exact.Sub(s.value, exact.Of(c)), s.at), s.weight * math.Abs(exact.Float(s.at))}
		}
	}
	_, worst = missesOf(nil, samples)
	return coefficients, worst
}

func round(x exact.Real, elem vir.Elem) float64 { return elem.ValueOf(elem.BitsOf(exact.Float(x))) }

// miss returns the weighted error of a polynomial.
func (s sample) miss(poly []exact.Real) float64 {
	sum := exact.Of(0)
	for _, c := range slices.Backward(poly) {
		sum.Mul(sum, s.at).Add(sum, c)
	}
	return exact.Float(sum.Sub(s.value, sum)) * s.weight
}

// missesOf returns the weighted errors of a polynomial, and the greatest.
func missesOf(poly []exact.Real, samples []sample) (misses []float64, worst float64) {
	for _, s := range samples {
		miss := s.miss(poly)
		misses, worst = append(misses, miss), max(worst, math.Abs(miss))
	}
	return misses, worst
}

// remez improves on a polynomial by exchanging reference points until its error is level. That may never happen
// when the greatest error is at zero, where a coefficient that is already rounded decides it.
func remez(samples []sample, best []exact.Real) []exact.Real {
	_, least := missesOf(best, samples)
	reference := make([]int, len(best)+1)
	for i := range reference {
		reference[i] = (2*i + 1) * len(samples) / (2 * len(reference))
	}
	for range 40 {
		poly := level(samples, reference)
		misses, worst := missesOf(poly, samples)
		if worst < least {
			best, least = poly, worst
		}
		height := math.Abs(misses[reference[0]])
		if least < 1.001*height {
			break
		}
		reference = peaks(misses, len(reference), 0.9999*height)
	}
	return best
}

// level returns the polynomial whose weighted errors at the reference points are equal, and alternate in sign.
func level(samples []sample, reference []int) []exact.Real {
	terms := len(reference) - 1
	rows := make([][]exact.Real, len(reference))
	for i, index := range reference {
		s, power := samples[index], exact.Of(1).SetPrec(1024) // the weights span many orders of magnitude
		for range terms {
			rows[i], power = append(rows[i], power), exact.Mul(power, s.at)
		}
		rows[i] = append(rows[i], exact.Div(exact.Of(float64(1-i%2*2)), exact.Of(s.weight)), s.value)
	}
	return solve(rows)[:terms]
}

// solve eliminates in an augmented matrix. The leading minors here are Vandermonde's, so no pivot is zero.
func solve(rows [][]exact.Real) []exact.Real {
	for i, pivot := range rows {
		for j, row := range rows {
			if j == i {
				continue
			}
			factor := exact.Div(row[i], pivot[i])
			for k := i; k < len(row); k++ {
				row[k] = exact.Sub(row[k], exact.Mul(factor, pivot[k]))
			}
		}
	}
	solution := make([]exact.Real, len(rows))
	for i, row := range rows {
		solution[i] = exact.Div(row[len(rows)], row[i])
	}
	return solution
}

// peaks returns the places of at most n errors above the floor that alternate in sign, the greatest among them.
func peaks(misses []float64, n int, floor float64) []int {
	var found []int
	size := func(peak int) float64 { return math.Abs(misses[found[peak]]) }
	for i, miss := range misses {
		switch last := len(found) - 1; {
		case math.Abs(miss) < floor:
		case last < 0 || (miss < 0) != (misses[found[last]] < 0):
			found = append(found, i)
		case math.Abs(miss) > size(last):
			found[last] = i
		}
	}
	for len(found) > n {
		if last := len(found) - 1; size(0) < size(last) {
			found = found[1:]
		} else {
			found = found[:last]
		}
	}
	return found
}
