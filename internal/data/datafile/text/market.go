package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// MarketBanner starts every Matrix Market file.
const MarketBanner = "%%MatrixMarket"

// market is a Matrix Market file, as far as it has been read.
type market[T number] struct {
	dense, pattern bool
	mirror         T // the factor from a cell to its twin across the diagonal; 0 for a general matrix
	sized          bool
	rows, cols     int
	declared, seen int
	cells          array.Triples[T]
	values         []T // of a dense matrix, by columns
	options        Options
	limit          array.Limit
}

// parseMarket reads a Matrix Market file: the coordinate form as a sparse matrix, the array form as a dense one.
func parseMarket[T number](content string, o Options, limit array.Limit) ([]array.Entry, error) {
	if isBlank(content) {
		return nil, array.Invalid(emptyFile)
	}
	m := market[T]{options: o, limit: limit}
	banner, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if err := m.readBanner(banner); err != nil {
		return nil, err
	}
	switch err := eachLine(content, "%", limit, m.readLine); {
	case err != nil:
		return nil, err
	case !m.sized:
		return nil, array.Invalid("the file is cut short: it has no line of sizes")
	case m.seen < m.declared:
		return nil, array.Invalid("the file is cut short: it has %d of its %d cells", m.seen, m.declared)
	case m.dense:
		return single(m.denseMatrix(), nil)
	}
	return single(m.cells.CSR(m.rows, m.cols, limit))
}

func (m *market[T]) readBanner(banner string) error {
	f := strings.Fields(strings.ToLower(banner[:min(len(banner), 1<<10)]))
	if len(f) != 5 || strings.TrimLeft(f[0], "%") != "matrixmarket" || f[1] != "matrix" || f[2] != "coordinate" && f[2] != "array" {
		return array.Invalid("line 1: a Matrix Market file starts like %q, not %.60q", MarketBanner+" matrix coordinate real general", banner)
	}
	m.dense, m.pattern = f[2] == "array", f[3] == "pattern"
	if !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, f[3]) || m.dense && m.pattern {
		return array.Unsupported("line 1: its cells are %q; opcc reads real, integer and, by coordinates, pattern", f[3])
	}
	switch f[4] {
	case "general":
	case "symmetric", "hermitian":
		m.mirror = 1
	case "skew-symmetric":
		m.mirror--
		if m.mirror > 0 {
			return array.Invalid("line 1: a skew-symmetric matrix cannot be read as %v", m.options.As)
		}
	default:
		return array.Invalid("line 1: the symmetry %q is not general, symmetric or skew-symmetric", f[4])
	}
	return nil
}

func (m *market[T]) readLine(l line) error {
	if m.sized {
		return m.readCell(l)
	}
	return m.readSize(l)
}

func (m *market[T]) readSize(l line) (err error) {
	sizes := []*int{&m.rows, &m.cols, &m.declared}
	if m.dense {
		sizes = sizes[:2]
	}
	if len(l.fields) != len(sizes) {
		return l.errorf(0, "the line of sizes must hold %d numbers, separated by spaces", len(sizes))
	}
	for i, size := range sizes {
		if *size, err = l.integer(i, l.fields[i], "size", 0, math.MaxInt); err != nil {
			return err
		}
	}
	if m.sized = true; m.mirror != 0 && m.rows != m.cols {
		return l.errorf(1, "a symmetric matrix cannot be %d x %d", m.rows, m.cols)
	}
	if !m.dense {
		return nil
	}
	cells, err := array.Shape{m.rows, m.cols}.Cells()
	if m.declared = cells; m.mirror != 0 {
		m.declared = (cells + int(m.mirror)*m.rows) / 2 // a skew-symmetric matrix has no diagonal
	}
	return cmp.Or(err, m.limit.Check(int64(cells)+int64(m.declared), 8))
}

func (m *market[T]) readCell(l line) error {
	if m.seen++; m.seen > m.declared {
		return l.errorf(0, "there are more cells than the %d that the file declares", m.declared)
	}
	if m.dense {
		if len(l.fields) > 1 {
			return l.errorf(1, "the array form has one value on each line")
		}
		v, err := value[T](l, 0, l.fields[0], &m.options)
		m.values = append(m.values, v)
		return err
	}
	i, j, v, err := coordinates[T](l, m.rows, m.cols, m.pattern, &m.options)
	if err = cmp.Or(err, m.cells.Add(i, j, v, m.limit)); err != nil || m.mirror == 0 || i == j {
		return err
	}
	return m.cells.Add(j, i, m.mirror*v, m.limit)
}

func (m *market[T]) denseMatrix() array.Array {
	cells, values := make([]T, m.rows*m.cols), m.values
	for j := 0; len(values) > 0; j++ {
		first := 0
		if m.mirror > 0 {
			first = j
		} else if m.mirror < 0 {
			first = j + 1
		}
		for i := first; i < m.rows; i++ {
			if m.mirror != 0 {
				cells[j*m.cols+i] = m.mirror * values[0]
			}
			cells[i*m.cols+j], values = values[0], values[1:]
		}
	}
	return array.Array{Shape: array.Shape{m.rows, m.cols}, Cells: elem.SliceOf(cells)}
}
