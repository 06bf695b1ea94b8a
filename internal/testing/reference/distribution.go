package reference

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/opcc/opcc/tensor"
)

const distributionParams = "target dist mean sd rate df df1 df2 lower.tail"

var distributionOps = []builtin{
	{"CDF cdf", distributionParams, func(c *call) value { return c.probability(c.raw("dist").text) }},
	{"INVCDF icdf", distributionParams, func(c *call) value { return c.quantile(c.raw("dist").text) }},
	distribution("pnorm", "normal", "mean sd", (*call).probability),
	distribution("qnorm", "normal", "mean sd", (*call).quantile),
	distribution("pexp", "exp", "rate", (*call).probability),
	distribution("qexp", "exp", "rate", (*call).quantile),
	distribution("pchisq", "chisq", "df", (*call).probability),
	distribution("qchisq", "chisq", "df", (*call).quantile),
	distribution("pf", "f", "df1 df2", (*call).probability),
	distribution("qf", "f", "df1 df2", (*call).quantile),
	distribution("pt", "t", "df", (*call).probability),
	distribution("qt", "t", "df", (*call).quantile),
}

func distribution(name, dist, params string, f func(*call, string) value) builtin {
	return builtin{name, "target " + params + " lower.tail", func(c *call) value { return f(c, dist) }}
}

// cdf returns the cumulative distribution function, and the least value that the distribution takes.
func (c *call) cdf(dist string) (f func(float64) float64, least float64) {
	param := func(name string, otherwise float64) float64 {
		if c.has(name) {
			return c.number(name).v
		}
		return otherwise
	}
	freedom := func(name string) float64 {
		c.require(c.number(name).v > 0, "%s is not positive", name)
		return c.number(name).v
	}
	switch dist {
	case "normal":
		return func(x float64) float64 { return math.Erfc((param("mean", 0)-x)/param("sd", 1)/math.Sqrt2) / 2 }, math.Inf(-1)
	case "exp":
		return func(x float64) float64 { return -math.Expm1(-x * param("rate", 1)) }, 0
	case "chisq":
		return func(x float64) float64 { return mathext.GammaIncReg(freedom("df")/2, x/2) }, 0
	case "f":
		m, n := freedom("df1"), freedom("df2")
		return func(x float64) float64 { return mathext.RegIncBeta(m/2, n/2, 1/(1+n/m/x)) }, 0
	}
	c.require(dist == "t", "there is no distribution %q", dist)
	n := freedom("df")
	return func(x float64) float64 {
		return 0.5 + math.Copysign(mathext.RegIncBeta(0.5, n/2, 1/(1+n/x/x)), x)/2
	}, math.Inf(-1)
}

// approximate bounds the result of a library routine, which states no accuracy.
func (c *call) approximate(f func(float64) float64) value {
	if c.elem == tensor.Int {
		c.elem = untyped
	}
	return c.arg("target").each(func(x cell) cell {
		r := corners1(f, x)
		if finite(r.v) {
			r.err += 1e-9*math.Abs(r.v) + 1e-13
		}
		return c.rounded(r, 1)
	})
}

func (c *call) probability(dist string) value {
	cdf, least := c.cdf(dist)
	return c.approximate(func(x float64) float64 {
		p := x
		if !math.IsNaN(x) {
			p = cdf(min(max(x, least), math.MaxFloat64))
		}
		if c.flag("lower.tail", true) {
			return p
		}
		return 1 - p
	})
}

// quantile inverts the distribution function by bisection.
func (c *call) quantile(dist string) value {
	cdf, least := c.cdf(dist)
	return c.approximate(func(p float64) float64 {
		if math.IsNaN(p) {
			return p
		}
		c.require(0 <= p && p <= 1, "the probability %v is outside [0, 1]", p)
		if !c.flag("lower.tail", true) {
			p = 1 - p
		}
		if p == 0 || p == 1 {
			return []float64{least, math.Inf(1)}[int(p)]
		}
		low, high := max(least, -1e30), 1e30
		for range 200 {
			if middle := (low + high) / 2; cdf(middle) < p {
				low = middle
			} else {
				high = middle
			}
		}
		return high
	})
}
