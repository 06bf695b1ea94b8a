package transform

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/tensor"
)

// coder fills codes with those of a column's rows from one on. A missing or unknown value gives NaN.
type coder func(codes []float64, from int) error

func (c *column) coder(cells *frame.Column) coder {
	if c.isCategorical() {
		return c.categoryCoder(cells)
	}
	return func(codes []float64, from int) error {
		imputed, err := frame.ParseNumber(c.imputed)
		if err == nil {
			err = cells.Numbers(codes, from)
		}
		for i := 0; i < len(codes) && (c.imputed != "" || c.isBinned()); i++ {
			if math.IsNaN(codes[i]) {
				codes[i] = imputed
			}
			if c.isBinned() && !math.IsNaN(codes[i]) {
				codes[i] = c.binOf(codes[i])
			}
		}
		return err
	}
}

// binOf puts a value that is outside all bins in the nearest.
func (c *column) binOf(x float64) float64 {
	if c.coding == equiHeight || c.count == 1 {
		bin, _ := slices.BinarySearch(c.edges[1:c.count], x)
		return float64(bin + 1)
	}
	least, greatest := c.edges[0], c.edges[c.count]
	return min(max(math.Ceil((x-least)/(greatest-least)*float64(c.count)), 1), float64(c.count))
}

// plain spells a value alike whatever type it came in: 10.0 as 10, and True as true.
func plain(token string) string {
	if strings.EqualFold(token, "true") || strings.EqualFold(token, "false") {
		return strings.ToLower(token)
	}
	if strings.ContainsAny(token, ".E") {
		if x, err := strconv.ParseFloat(token, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 && frame.Text(x) == token {
			return strconv.FormatFloat(x, 'f', 0, 64)
		}
	}
	return token
}

// tokenOf returns the text of a cell, which is empty if that is missing. Among numbers whose mean is imputed, NA is too.
func (c *column) tokenOf(cells *frame.Column, i int) string {
	if c.imputation == globalMean {
		if x, _ := frame.Number(cells.At(i)); math.IsNaN(x) {
			return ""
		}
	}
	return cells.Text(i)
}

func (c *column) categoryCoder(cells *frame.Column) coder {
	known := make(map[string]float64, len(c.tokens))
	for i, token := range c.tokens {
		known[token] = float64(i + 1)
	}
	alike := sync.OnceValue(func() map[string]float64 {
		codes := map[string]float64{}
		for i, token := range slices.Backward(c.tokens) {
			codes[plain(token)] = float64(i + 1)
		}
		return codes
	})
	codeOf := frame.Memoised(cells, func(i int) float64 {
		switch token := cmp.Or(c.tokenOf(cells, i), c.imputed); {
		case token == "":
			return math.NaN()
		case c.coding == hash:
			if cells.Type() != frame.String {
				token = plain(token)
			}
			return math.Mod(math.Abs(float64(frame.HashCode(token))), float64(c.count)) + 1
		case known[token] > 0:
			return known[token]
		default:
			return cmp.Or(alike()[plain(token)], math.NaN())
		}
	})
	return func(codes []float64, from int) error {
		for i := range codes {
			codes[i] = codeOf(from + i)
		}
		return nil
	}
}

// Width returns the columns of an encoded matrix.
func (e *Encoder) Width() (width int) {
	for _, c := range e.columns {
		width += c.width()
	}
	return width
}

// IsSparse reports whether so many rows are encoded as a sparse matrix: they are many, and that halves their memory.
func (e *Encoder) IsSparse(rows int) bool {
	return float64(rows)*float64(e.Width()) >= 1<<20 && e.Width() >= 4*len(e.columns)
}

// Bytes returns the most memory that so many encoded rows take.
func (e *Encoder) Bytes(rows int) float64 {
	if e.IsSparse(rows) {
		return float64(rows) * float64(8+16*len(e.columns))
	}
	return float64(rows) * float64(8*e.Width())
}

// Apply encodes a frame that has the columns of the one that e was fitted to or loaded for, in their order.
func (e *Encoder) Apply(ctx context.Context, f *frame.Frame) (tensor.Tensor, error) {
	coders, codes := make([]coder, len(e.columns)), make([][frame.BlockRows]float64, len(e.columns))
	if whole := f; e.order != nil {
		f = &frame.Frame{Rows: whole.Rows}
		for _, j := range e.order {
			f.Columns = append(f.Columns, whole.Columns[j])
		}
	}
	for j := range coders {
		coders[j] = e.columns[j].coder(f.Columns[j])
	}
	out := e.newMatrix(f.Rows)
	for from := 0; from < f.Rows && ctx.Err() == nil; from += frame.BlockRows {
		count := min(frame.BlockRows, f.Rows-from)
		var omitted [frame.BlockRows]bool
		for j, code := range coders {
			if err := code(codes[j][:count], from); err != nil {
				return tensor.Tensor{}, f.InColumn(j, err)
			}
			for i, c := 0, &e.columns[j]; i < count && c.omit; i++ {
				omitted[i] = omitted[i] || f.Columns[j].Text(from+i) == "" || !c.isCategorical() && math.IsNaN(codes[j][i])
			}
		}
		for i := range count {
			if !omitted[i] {
				out.addRow(e.columns, codes, i)
			}
		}
	}
	return out.tensor(), ctx.Err()
}

// matrix is an encoded matrix under construction.
type matrix struct {
	rows, cols       int
	cells            []float64
	offsets, indices []int // nil if it is dense
}

func (e *Encoder) newMatrix(rows int) *matrix {
	if !e.IsSparse(rows) {
		return &matrix{cols: e.Width(), cells: make([]float64, rows*e.Width())}
	}
	most := rows * len(e.columns)
	return &matrix{cols: e.Width(), cells: make([]float64, 0, most), offsets: make([]int, 1, rows+1), indices: make([]int, 0, most)}
}

func (m *matrix) addRow(columns []column, codes [][frame.BlockRows]float64, i int) {
	first := 0
	for j := range columns {
		at, x := first, codes[j][i]
		if first += columns[j].width(); columns[j].dummy {
			if math.IsNaN(x) {
				continue
			}
			at, x = at+int(x)-1, 1
		}
		if m.offsets == nil {
			m.cells[m.rows*m.cols+at] = x
		} else if math.Float64bits(x) != 0 {
			m.cells, m.indices = append(m.cells, x), append(m.indices, at)
		}
	}
	if m.rows++; m.offsets != nil {
		m.offsets = append(m.offsets, len(m.cells))
	}
}

func (m *matrix) tensor() tensor.Tensor {
	if m.offsets == nil {
		return tensor.Of(m.cells[:m.rows*m.cols], m.rows, m.cols)
	}
	return tensor.CSR(m.offsets, m.indices, m.cells, m.rows, m.cols)
}

// ColumnMap returns a row for each column of the frame: its position, and the first and the last that it has in the matrix.
func (e *Encoder) ColumnMap() tensor.Tensor {
	var cells []float64
	last := 0
	for j, c := range e.columns {
		cells = append(cells, float64(j+1), float64(last+1), float64(last+c.width()))
		last += c.width()
	}
	return tensor.Of(cells, len(e.columns), 3)
}
