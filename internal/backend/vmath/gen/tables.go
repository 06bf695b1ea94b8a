package main

import (
	"math"
	"math/big"

	"github.com/opcc/opcc/internal/backend/vmath/exact"
	"github.com/opcc/opcc/internal/ir/vir"
)

// list is a named list of numbers for each element type.
type list struct {
	name, doc string
	values    func(vir.Elem) []float64
}

var constants = []list{
	{"ln2Parts", "adds up to ln 2", func(e vir.Elem) []float64 { return positiveParts(exact.Ln2, 2, e) }},
	{"piParts", "adds up to π", func(e vir.Elem) []float64 { return positiveParts(exact.Pi, 3, e) }},
	{"twelfthParts", "adds up to 1/12", func(e vir.Elem) []float64 { return parts(exact.Div(one, exact.Of(12)), 2, e) }},
}

var tables = []list{
	{"expTable", "holds 2^(j/n) for each of its n places j", expTable},
	{"inverseTable", "holds a number very near (n-1)/j at place j mod n, for n-1 <= j <= 2(n-1)", logColumn(0)},
	{"logTable", "holds minus the logarithms of inverseTable, which are all but exact", logColumn(1)},
	{"halfTurnTable", "has a row of four parts for each run of exponents. They add up to 2^e/π mod 2", halfTurnTable},
}

func tableLength(elem vir.Elem) int { return vir.AVX512.LookupLanes[elem] }

// parts splits x into n elements, each the nearest to what is left.
func parts(x exact.Real, n int, elem vir.Elem) []float64 {
	if n == 0 {
		return nil
	}
	first := round(x, elem)
	return append([]float64{first}, parts(exact.Sub(x, exact.Of(first)), n-1, elem)...)
}

// positiveParts splits x into n positive elements. Subtracting zero times each leaves -0 as it is.
func positiveParts(x exact.Real, n int, elem vir.Elem) []float64 {
	if n == 1 {
		return parts(x, 1, elem)
	}
	first := exact.Float(new(big.Float).SetPrec(uint(digits(elem))).SetMode(big.ToZero).Set(x))
	return append([]float64{first}, positiveParts(exact.Sub(x, exact.Of(first)), n-1, elem)...)
}

func expTable(elem vir.Elem) []float64 {
	table := make([]float64, tableLength(elem))
	for j := range table {
		table[j] = round(exact.Pow(two, exact.Of(float64(j)/float64(len(table)))), elem)
	}
	return table
}

func logColumn(column int) func(vir.Elem) []float64 {
	return func(elem vir.Elem) []float64 {
		n := tableLength(elem)
		table := make([]float64, n)
		for j := n - 1; j <= 2*(n-1); j++ {
			table[j%n] = logEntry(float64(n-1)/float64(j), elem)[column]
		}
		return table
	}
}

// logEntry searches near a number for the element whose logarithm is nearest to an element, and returns both. The
// upper half of the table allows for the rounding of ln 2, with which it cancels for arguments just below 1.
func logEntry(near float64, elem vir.Elem) (entry [2]float64) {
	const reach = 256
	shift := zero
	if near < 1/math.Sqrt2 {
		shift = exact.Sub(exact.Of(round(exact.Ln2, elem)), exact.Ln2)
	}
	if near == 1 || near == 0.5 {
		return [2]float64{near, round(exact.Log(exact.Of(1/near)), elem)}
	}
	least := math.Inf(1)
	for bits := elem.BitsOf(near) - reach; bits <= elem.BitsOf(near)+reach; bits++ {
		inverse := elem.ValueOf(bits)
		log := parts(exact.Sub(shift, exact.Log(exact.Of(inverse))), 2, elem)
		if miss := math.Abs(log[1]); miss < least {
			least, entry = miss, [2]float64{inverse, log[0]}
		}
	}
	return entry
}

// halfTurnTable covers the biased exponents from the bias + 1 up, in runs of 8 (f32) or 16 (f64). Its 2^e is the ULP
// of the run's first number.
func halfTurnTable(elem vir.Elem) (table []float64) {
	run, top := 8<<elem, [...]int{128, 1024}[elem]
	for exponent := 1; exponent <= top; exponent += run {
		ulp := exact.Ldexp(one, exponent+1-digits(elem))
		table = append(table, parts(exact.Mod(exact.Div(ulp, exact.Pi), two), 4, elem)...)
	}
	return table
}
