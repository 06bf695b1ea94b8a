package transform

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// Encoder is a transform that has been fitted to some data.
type Encoder struct {
	columns []column
	names   []string // empty for the defaults
	order   []int    // the column of a frame that each encodes, unless they go by position
}

// Fit learns the categories, the bins and the values to impute from a frame.
func Fit(f *frame.Frame, spec string) (*Encoder, error) {
	columns, _, err := parseSpec(spec, f)
	if err != nil {
		return nil, err
	}
	e := &Encoder{columns: columns}
	for j, cells := range f.Columns {
		e.names = append(e.names, cells.Name)
		if err := columns[j].fit(cells); err != nil {
			return nil, f.InColumn(j, err)
		}
	}
	return e, nil
}

func (c *column) isCategorical() bool { return c.coding == recode || c.coding == hash }

func (c *column) fit(cells *frame.Column) error {
	if c.coding == recode || c.imputation == globalMode && c.coding == hash {
		c.fitCategories(cells)
	}
	if c.isBinned() || c.imputation == globalMean || c.imputation == globalMode && !c.isCategorical() {
		if err := c.fitNumbers(cells); err != nil {
			return err
		}
	}
	if c.imputation != "" && c.imputed == "" && cells.Len() > 0 {
		return errors.New("which has no value to impute from")
	}
	if c.coding == recode {
		c.imputed = c.asToken(cells)
		if c.imputed != "" && !slices.Contains(c.tokens, c.imputed) {
			c.tokens = append(c.tokens, c.imputed)
		}
		c.count = len(c.tokens)
	}
	return nil
}

// asToken returns the imputed value as the column spells its own: 2 is 2.0 among floats.
func (c *column) asToken(cells *frame.Column) string {
	if converted, err := frame.ColumnOf("", []string{c.imputed}).As(cells.Type()); err == nil {
		return converted.Text(0)
	}
	return c.imputed
}

// fitCategories numbers the texts in the order of their first appearance. The earliest of the commonest is the mode.
func (c *column) fitCategories(cells *frame.Column) {
	places, counts := map[string]int{"": -1}, []int{}
	placeOf := frame.Memoised(cells, func(i int) int {
		token := c.tokenOf(cells, i)
		place, known := places[token]
		if !known {
			place, places[token] = len(c.tokens), len(c.tokens)
			c.tokens, counts = append(c.tokens, token), append(counts, 0)
		}
		return place
	})
	for i := range cells.Len() {
		if place := placeOf(i); place >= 0 {
			counts[place]++
		}
	}
	if c.imputation == globalMode && len(counts) > 0 {
		c.imputed = c.tokens[slices.Index(counts, slices.Max(counts))]
	}
}

func (c *column) fitNumbers(cells *frame.Column) error {
	values := make([]float64, cells.Len())
	if err := cells.Numbers(values, 0); err != nil {
		return err
	}
	switch values = slices.DeleteFunc(values, math.IsNaN); {
	case len(values) == 0:
	case c.imputation == globalMean:
		c.imputed = frame.Text(floats.SumCompensated(values) / float64(len(values)))
	case c.imputation == globalMode:
		c.imputed = frame.Text(mode(values))
	}
	if c.isBinned() {
		c.fitBins(slices.DeleteFunc(values, func(x float64) bool { return math.IsInf(x, 0) }))
	}
	return nil
}

func mode(values []float64) float64 {
	counts := map[float64]int{}
	for _, x := range values {
		counts[x]++
	}
	return slices.MaxFunc(values, func(x, y float64) int { return counts[x] - counts[y] })
}

func (c *column) fitBins(values []float64) {
	if len(values) == 0 {
		values = []float64{0}
	}
	least, greatest := slices.Min(values), slices.Max(values)
	if c.coding == equiHeight {
		slices.Sort(values)
	} else if least == greatest {
		c.count = 1
	}
	c.edges = []float64{least}
	for k := 1; k < c.count; k++ {
		if c.coding == equiHeight {
			c.edges = append(c.edges, values[(int64(len(values))*int64(k)-1)/int64(c.count)])
		} else {
			c.edges = append(c.edges, least+float64(k)*(greatest-least)/float64(c.count))
		}
	}
	c.edges = append(c.edges, greatest)
}
