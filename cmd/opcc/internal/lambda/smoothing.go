package lambda

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// rates are the smoothing factors of the level, the trend and the season.
type rates struct{ alpha, beta, gamma float64 }

// smoothColumns replaces each series by its exponential smoothing, which fills its gaps. The arguments are the number of
// trials, the mode, the period and the three rates. A rate that is NaN is drawn anew in each trial, and the best fit wins.
func smoothColumns(f *frame.Frame, args []string) (*frame.Frame, error) {
	if len(args) != 6 {
		return nil, errors.New("exponential smoothing takes six arguments")
	}
	trials, period, given := parseInt(args[0]), int(min(parseInt(args[2]), int64(f.Rows)+1)), rates{parseDouble(args[3]), parseDouble(args[4]), parseDouble(args[5])}
	smooth, least := smoothLevel, 1
	switch args[1] {
	case "single":
	case "double":
		smooth, least = smoothTrend, 2
	case "triple":
		smooth, least = func(series []float64, r rates) []float64 { return smoothSeasons(series, r, period) }, 2*max(period, 2)
	default:
		return nil, fmt.Errorf("the mode is single, double or triple, not %.40q", args[1])
	}
	if f.Rows < least || args[1] == "triple" && period < 2 {
		return nil, fmt.Errorf("this smoothing needs at least %d rows, and seasons need a period of at least 2", least)
	}
	out := &frame.Frame{Rows: f.Rows}
	for j, c := range f.Columns {
		series := make([]float64, f.Rows)
		if err := c.Numbers(series, 0); err != nil {
			return nil, f.InColumn(j, err)
		}
		fillStart(series, least)
		out.Columns = append(out.Columns, frame.FromMatrix(bestFit(series, given, trials, smooth), f.Rows, 1).Columns...)
		out.Columns[j].Name = c.Name
	}
	return out, nil
}

// fillStart gives each gap among the values that the smoothing starts from the one before it, or else the first.
func fillStart(series []float64, count int) {
	known := series[max(slices.IndexFunc(series, func(x float64) bool { return !math.IsNaN(x) }), 0)]
	for i := range count {
		series[i] = observed(series[i], known)
		known = series[i]
	}
}

func bestFit(series []float64, given rates, trials int64, smooth func([]float64, rates) []float64) (best []float64) {
	random, least := rand.New(rand.NewPCG(1, 2)), 0.0
	for trial := int64(0); trial == 0 || trial < trials && math.IsNaN(given.alpha+given.beta+given.gamma); trial++ {
		fit := smooth(series, rates{observed(given.alpha, random.Float64()), observed(given.beta, random.Float64()), observed(given.gamma, random.Float64())})
		squares := 0.0
		for i, x := range series {
			squares += math.Pow(observed(x, fit[i])-fit[i], 2)
		}
		if best == nil || squares < least {
			best, least = fit, squares
		}
	}
	return best
}

func observed(x, otherwise float64) float64 {
	if math.IsNaN(x) {
		return otherwise
	}
	return x
}

func blend(rate, recent, old float64) float64 { return rate*recent + (1-rate)*old }

func smoothLevel(series []float64, r rates) []float64 {
	fit := slices.Clone(series[:1])
	for i, x := range series[1:] {
		fit = append(fit, blend(r.alpha, observed(x, fit[i]), fit[i]))
	}
	return fit
}

// holt is the level and the trend of Holt's method.
type holt struct{ level, trend float64 }

func (h *holt) update(x float64, r rates) {
	level := blend(r.alpha, x, h.level+h.trend)
	h.level, h.trend = level, blend(r.beta, level-h.level, h.trend)
}

func smoothTrend(series []float64, r rates) []float64 {
	h := holt{series[1], series[1] - series[0]}
	fit := []float64{series[0], h.level + h.trend}
	for _, x := range series[2:] {
		h.update(observed(x, fit[len(fit)-1]), r)
		fit = append(fit, h.level+h.trend)
	}
	return fit
}

// smoothSeasons is the additive method of Holt and Winters.
func smoothSeasons(series []float64, r rates, period int) []float64 {
	h, seasons := decompose(series[:2*period], period)
	fit := append(slices.Clone(series[:period]), h.level+h.trend+seasons[0])
	for i, x := range series[period : len(series)-1] {
		x = observed(x, fit[len(fit)-1])
		h.update(x-seasons[i], r)
		seasons = append(seasons, blend(r.gamma, x-h.level, seasons[i]))
		fit = append(fit, h.level+h.trend+seasons[i+1])
	}
	return fit
}

// decompose fits a line to the centred moving average of two periods, and returns it with the seasons' offsets from that average.
func decompose(start []float64, period int) (h holt, seasons []float64) {
	half := period / 2
	averages, counts := make([]float64, len(start)-2*half), make([]float64, period)
	seasons = make([]float64, period)
	for k := range averages {
		window := start[k : k+2*half+1]
		if averages[k] = floats.Sum(window); period%2 == 0 {
			averages[k] -= (window[0] + window[period]) / 2
		}
		averages[k] /= float64(period)
		seasons[(k+half)%period] += window[half] - averages[k]
		counts[(k+half)%period]++
	}
	floats.Div(seasons, counts)
	floats.AddConst(-floats.Sum(seasons)/float64(period), seasons)
	n := float64(len(averages))
	for k, average := range averages {
		h.trend += (float64(k) - (n-1)/2) * average / (n * (n*n - 1) / 12)
	}
	h.level = floats.Sum(averages)/n - h.trend*(n+1)/2
	return h, seasons
}
