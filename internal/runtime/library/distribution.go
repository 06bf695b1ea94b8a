package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/opcc/opcc/internal/data/scalar"
)

// distribution is a probability distribution. Its functions are given only values inside their domains, and work on
// the lower tail or on the upper one, since 1 - p would lose a small probability.
type distribution struct {
	least  float64
	tail   func(x float64, lower bool) float64
	invert func(p float64, lower bool) float64
}

// distributionOf reads the arguments (target, dist, mean, sd, rate, df, df1, df2).
func distributionOf(c *Call) distribution {
	names, defaults := []string{"mean", "sd", "rate", "df", "df1", "df2"}, []float64{0, 1, 1, 0, 0, 0}
	dist := c.option(1, "dist", "normal", "exp", "chisq", "f", "t")
	takes := func(used ...string) {
		for i, name := range names {
			if !slices.Contains(used, name) {
				c.requireDefault(2+i, name, defaults[i], "dist", dist)
			}
		}
	}
	positive := func(name string, limit float64) float64 {
		x := c.real(2 + slices.Index(names, name))
		if !(x > 0 && x <= limit) {
			c.fail("%s must be given as a positive number, not %v", name, x)
		}
		return x
	}
	switch dist {
	case "normal":
		takes("mean", "sd")
		return normalDistribution(c.real(2), positive("sd", math.MaxFloat64))
	case "exp":
		takes("rate")
		return exponentialDistribution(positive("rate", math.MaxFloat64))
	case "chisq":
		takes("df")
		df := positive("df", math.MaxFloat64)
		return fisherDistribution(newLogFisher(df, math.Inf(1)), df)
	case "f":
		takes("df1", "df2")
		return fisherDistribution(newLogFisher(positive("df1", math.Inf(1)), positive("df2", math.Inf(1))), 1)
	}
	takes("df")
	return studentDistribution(newLogFisher(1, positive("df", math.Inf(1))))
}

// normalQuantile is gonum's, which takes a logarithm that is wrong for a subnormal p.
func normalQuantile(p float64) float64 {
	if p >= 0x1p-1022 {
		return mathext.NormalQuantile(p)
	}
	z := 38.0 // solves p = density(z) / z * (1 - 1/z^2 + 3/z^4 - ...), and gains three digits a step
	for range 6 {
		s := 1 / (z * z)
		z = math.Sqrt(2 * (math.Log((1-s*(1-3*s*(1-5*s*(1-7*s))))/z/math.Sqrt(2*math.Pi)) - logOf(p)))
	}
	return -z
}

func normalDistribution(mean, sd float64) distribution {
	return distribution{
		least: math.Inf(-1),
		tail: func(x float64, lower bool) float64 {
			return math.Erfc((x-mean)/scalar.Choose(lower, -sd, sd)/math.Sqrt2) / 2
		},
		invert: func(p float64, lower bool) float64 { return mean + scalar.Choose(lower, sd, -sd)*normalQuantile(p) },
	}
}

func exponentialDistribution(rate float64) distribution {
	return distribution{
		tail: func(x float64, lower bool) float64 {
			return scalar.Choose(lower, -math.Expm1(-x*rate), math.Exp(-x*rate))
		},
		invert: func(p float64, lower bool) float64 { return -scalar.Choose(lower, math.Log1p(-p), logOf(p)) / rate },
	}
}

// fisherDistribution returns the distribution of F times a scale.
func fisherDistribution(f logFisher, scale float64) distribution {
	return distribution{
		tail: func(x float64, lower bool) float64 {
			t := logOf(x) - logOf(scale)
			if ratio := x / scale; math.Abs(t) < 0.5 {
				t = math.Log1p((x - scale) / scale)
			} else if math.Abs(t) < 700 {
				t = math.Log(ratio)
			}
			return math.Exp(scalar.Choose(lower, f, f.mirrored()).logCDF(scalar.Choose(lower, t, -t)))
		},
		invert: func(p float64, lower bool) float64 {
			t := f.quantile(scalar.Choose(lower, p, 1-p), scalar.Choose(lower, 1-p, p))
			return scale * math.Exp(t/2) * math.Exp(t/2) // F itself may be out of range
		},
	}
}

// studentDistribution returns the symmetric distribution whose square is F.
func studentDistribution(f logFisher) distribution {
	return distribution{
		least: math.Inf(-1),
		tail: func(x float64, lower bool) float64 {
			beyond := math.Exp(f.mirrored().logCDF(-2*logOf(math.Abs(x)))) / 2
			return scalar.Choose(lower == (x < 0), beyond, 1-beyond)
		},
		invert: func(p float64, lower bool) float64 {
			if p == 0.5 {
				return 0
			}
			outside := 2 * min(p, 1-p)
			return scalar.Choose(lower == (p > 0.5), 1.0, -1) * math.Exp(f.quantile(1-outside, outside)/2)
		},
	}
}

func mapCells(c *Call, f func(float64) float64) {
	in := argument[float64](c, 0)
	out := result[float64](c, 0, in.rows, in.cols)
	for i, x := range in.cells {
		c.advance(16) // a series or a few steps of a search
		out.cells[i] = f(x)
	}
}

// Probability maps (target, dist, mean, sd, rate, df, df1, df2, lower tail) to the probability of that tail at each cell.
func Probability(c *Call) {
	l, lower := distributionOf(c), c.flag(8)
	mapCells(c, func(x float64) float64 {
		switch {
		case math.IsNaN(x):
			return x
		case x <= l.least || math.IsInf(x, 1):
			return scalar.Choose(lower == (x > 0), 1.0, 0)
		}
		return l.tail(x, lower)
	})
}

// Percentile inverts [Probability].
func Percentile(c *Call) {
	l, lower := distributionOf(c), c.flag(8)
	mapCells(c, func(p float64) float64 {
		if math.IsNaN(p) {
			return p
		}
		if requireProbability(c, p); p == 0 || p == 1 {
			return scalar.Choose(lower == (p == 0), l.least, math.Inf(1))
		}
		return l.invert(p, lower)
	})
}
