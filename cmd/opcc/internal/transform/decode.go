package transform

import (
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/tensor"
)

// Decode turns codes back into their texts, and bins into their centres. Hashes stay numbers.
func (e *Encoder) Decode(x tensor.Tensor) (*frame.Frame, error) {
	if x.Cols() != e.Width() {
		return nil, fmt.Errorf("the matrix has %d columns, but the encoding has %d", x.Cols(), e.Width())
	}
	f, first := &frame.Frame{Rows: x.Rows()}, 0
	for j, c := range e.columns {
		cells := frame.NewColumn(e.names[j], scalar.Choose(c.coding == recode, frame.String, frame.Float64))
		f.Columns = append(f.Columns, cells)
		for i := range f.Rows {
			code := x.At(i, first)
			if c.dummy {
				code = largestIn(x, i, first, c.width())
			}
			cell, err := c.decode(code)
			if err != nil {
				return nil, f.InColumn(j, fmt.Errorf("row %d: %w", i+1, err))
			}
			cells.Append(cell)
		}
		first += c.width()
	}
	return f, nil
}

// largestIn returns which of some cells of a row is the largest, counted from 1, or NaN if none is above 0.
func largestIn(x tensor.Tensor, row, first, count int) float64 {
	from, to := row*x.Cols()+first, row*x.Cols()+first+count
	place := func(k int) int { return k - from }
	if x.IsSparse() {
		start, indices := x.Offsets()[row], x.Indices()[x.Offsets()[row]:x.Offsets()[row+1]]
		from, _ = slices.BinarySearch(indices, first)
		to, _ = slices.BinarySearch(indices, first+count)
		from, to, place = start+from, start+to, func(k int) int { return x.Indices()[k] - first }
	}
	code, largest := math.NaN(), 0.0
	for k, cell := range x.Float64s()[from:to] {
		if cell > largest {
			code, largest = float64(place(from+k)+1), cell
		}
	}
	return code
}

func (c *column) decode(code float64) (frame.Cell, error) {
	whole := math.Round(code)
	switch {
	case c.coding == passThrough || c.coding == hash:
		return code, nil
	case whole == 0 || math.IsNaN(code):
		return nil, nil
	case whole < 1 || whole > float64(c.count):
		return nil, fmt.Errorf("the code %v is not among the %d of the metadata", code, c.count)
	case c.coding == recode:
		return c.tokens[int(whole)-1], nil
	}
	from, to := c.edges[int(whole)-1], c.edges[int(whole)]
	return from + (to-from)*(0.5+code-whole), nil
}
