package library

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/opcc/opcc/internal/data/scalar"
)

// logFisher is the distribution of t = log F, for an F with 2a and 2b degrees of freedom. Chi-squared and Student's t are
// cases of it. With x = aF / (aF + b) and y = 1 - x, its density is x^a y^b / B(a, b), which peaks at t = 0, and its lower
// tail is the incomplete beta function of x. gonum's is of no use here: it takes x, which rounds to 1 or to the mean when
// a parameter is large, and stops after 300 terms.
type logFisher struct {
	a, b       float64
	logA, logB float64
	curvature  float64 // ab / (a + b), that of the density's logarithm at its peak
	logPeak    float64
}

// newLogFisher takes any positive degrees of freedom. Past the bounds that it puts on them, no f64 result changes.
func newLogFisher(df1, df2 float64) logFisher {
	a, b := max(min(df1/2, 1e70), math.SmallestNonzeroFloat64), max(min(df2/2, 1e70), math.SmallestNonzeroFloat64)
	a, b = min(a, 1e25*max(b, 1)), min(b, 1e25*max(a, 1))
	f := logFisher{a: a, b: b, logA: logOf(a), logB: logOf(b), curvature: min(a, b) * (max(a, b) / (a + b))}
	f.logPeak = (min(f.logA, f.logB)+math.Log(max(a, b)/(a+b)/(2*math.Pi)))/2 + stirlingError(a+b) - (stirlingError(a) + stirlingError(b))
	return f
}

// mirrored returns the distribution of -t.
func (f logFisher) mirrored() logFisher {
	f.a, f.b, f.logA, f.logB = f.b, f.a, f.logB, f.logA
	return f
}

// logOf is math.Log, which on amd64 is wrong for subnormal numbers.
func logOf(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// stirlingError returns log Γ(x) less Stirling's approximation to it.
func stirlingError(x float64) float64 {
	if x < 10 {
		logGamma, _ := math.Lgamma(x + 1)
		return logGamma - (x+0.5)*logOf(x) + x - math.Log(2*math.Pi)/2
	}
	s := 1 / (x * x)
	return (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680-s*(1.0/1188-s*(691.0/360360-s/156)))))) / x
}

// scaledExcess returns scale * (exp(u) - 1 - u), without cancellation near 0 or early overflow.
func scaledExcess(scale, u float64) float64 {
	switch {
	case u > 700:
		return math.Exp(logOf(scale) + u)
	case math.Abs(u) > 0.25:
		return scale * (math.Expm1(u) - u)
	}
	sum := 1.0
	for k := 13.0; k > 2; k-- {
		sum = 1 + sum*(u/k)
	}
	return scale * u * u / 2 * sum
}

// softplus returns log(1 + exp(u)).
func softplus(u float64) float64 { return max(u, 0) + math.Log1p(math.Exp(-math.Abs(u))) }

// logDensity takes from the peak (a+b) log(q exp(-pt) + p exp(qt)), where p and q are the shares of a and b in their sum.
func (f logFisher) logDensity(t float64) float64 {
	total := f.a + f.b
	falling, rising := -f.a/total*t, f.b/total*t
	if lead := max(f.logB+falling, f.logA+rising) - logOf(total); lead > 40 {
		return f.logPeak - total*lead
	}
	excess := scaledExcess(f.b, falling) + scaledExcess(f.a, rising)
	if share := excess / total; share > roundoff {
		excess = total * math.Log1p(share)
	}
	return f.logPeak - excess
}

// logCDF returns the logarithm of the probability of at most t.
func (f logFisher) logCDF(t float64) float64 {
	if math.IsInf(t, 0) {
		return min(t, 0)
	}
	// The continued fraction of each tail converges on its own side of x = (a + 1) / (a + b + 2).
	crossover := softplus(-f.logA) - softplus(-f.logB)
	if t <= crossover {
		return min(f.logTail(t), 0)
	}
	m := f.mirrored()
	if above := m.logTail(-t); above < -0.01 {
		return math.Log1p(-math.Exp(above))
	}
	// b is small, and so is what the upper tail leaves of 1. So add up what lies on both sides of the crossover.
	atCrossover := f.logTail(crossover)
	return atCrossover + math.Log1p(math.Exp(m.logBetween(-t, -crossover)-atCrossover))
}

// logTail is logCDF up to the crossover.
func (f logFisher) logTail(t float64) float64 {
	// Near the peak the fraction needs more steps as the peak sharpens. There the density is integrated instead.
	edge := -3 / math.Sqrt(f.curvature)
	if f.curvature < 1000 || t <= edge {
		return f.logDensity(t) - f.logA - math.Log(f.continuedFraction(t))
	}
	sum := math.Exp(f.logTail(edge))
	nodes, weights := legendreRule()
	for i, node := range nodes {
		sum += (t - edge) * weights[i] * math.Exp(f.logDensity(edge+(t-edge)*node))
	}
	return math.Log(sum)
}

var legendreRule = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, 14), make([]float64, 14)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// continuedFraction returns the density over a times the lower tail. It is DiDonato and Morris's form, which takes the
// distance from the mean apart from x, and is summed by Lentz's method.
func (f logFisher) continuedFraction(t float64) float64 {
	a, b, logOdds := f.a, f.b, t+(f.logA-f.logB)
	x, y := math.Exp(-softplus(-logOdds)), math.Exp(-softplus(logOdds))
	distance := scalar.Choose(t > 0, b*x, -a*y) * math.Expm1(-math.Abs(t)) // ay - bx
	denominator := func(m float64) float64 {
		return m + m*(b-m)*x/(a+(2*m-1)) + (a+m)/(a+2*m+1)*(distance+1+m*(1+y))
	}
	numerator := func(m float64) float64 { // without its factor a + m - 1
		step := x / (a + (2*m - 1))
		return m * ((a + b + (m - 1)) * step) * ((b - m) * step)
	}
	rest := denominator(1)
	for m, upper, lower := 2.0, rest, 0.0; m < 2000; m++ {
		over, under := (a+(m-1))*numerator(m), denominator(m)
		upper, lower = under+over/upper, 1/(under+over*lower)
		if rest *= upper * lower; math.Abs(upper*lower-1) <= 2*roundoff {
			break
		}
	}
	return (distance+1)/(a+1) + numerator(1)/rest
}

// logBetween returns the logarithm of the probability between t and the crossover above it, for a small a. It integrates
// the binomial series of y^(b-1) term by term.
func (f logFisher) logBetween(t, crossover float64) float64 {
	logX := func(t float64) float64 { return -softplus(f.logB - f.logA - t) }
	x, logRatio := math.Exp(logX(crossover)), logX(t)-logX(crossover)
	sum := 0.0
	for k, coefficient := 0.0, 1.0; math.Abs(coefficient) > roundoff/16; k++ {
		sum -= coefficient * math.Expm1((f.a+k)*logRatio) / (f.a + k)
		coefficient *= (k + 1 - f.b) * x / (k + 1)
	}
	return f.logDensity(crossover) - f.b*math.Log1p(-x) + math.Log(max(sum, 0))
}

// quantile returns the t that has the probability below under it and above over it. The lesser of the two must be accurate.
func (f logFisher) quantile(below, above float64) float64 {
	if below > above {
		return -f.mirrored().quantile(above, below)
	}
	// Newton's method, which bisects instead of a step that leaves the bracket or fails to shrink.
	const far = 1500 // past it, even the square root of F is 0 or infinite
	target, low, high := logOf(below), -2.0*far, 2.0*far
	t, lastStep := f.firstGuess(below), math.Inf(1)
	for low < far && high > -far {
		got := f.logCDF(t)
		step := (target - got) * math.Exp(got-f.logDensity(t))
		if math.Abs(target-got) < 1e-9 {
			return t + scalar.Choose(math.Abs(step) < far, step, 0)
		}
		if got < target {
			low = t
		} else {
			high = t
		}
		if !(low < t+step && t+step < high && math.Abs(step) < 0.9*lastStep) {
			step = (low+high)/2 - t
		}
		if t+step == low || t+step == high {
			break
		}
		t, lastStep = t+step, math.Abs(step)
	}
	return t
}

// firstGuess is the normal approximation, but no further out than where the density falls doubly exponentially.
func (f logFisher) firstGuess(below float64) float64 {
	z := normalQuantile(below) / math.Sqrt(max(f.curvature, 1))
	return scalar.Choose(f.a > f.b, -math.Log1p(z*z/2-z), z)
}
