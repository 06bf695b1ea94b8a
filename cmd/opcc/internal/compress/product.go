package compress

import (
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/internal/ir/vir"
)

// A product multiplies each entry of a dictionary once. What is left for each row and group is one addition, to or from
// the sum that its code names. Kernels take the groups that they can, and Go the others.

// Machine is what a product may use.
type Machine struct {
	Target  *vir.Target
	Threads int
}

const (
	// chunkRows is a thread's piece of work. It does not depend on the threads, so neither does any sum.
	chunkRows = 1 << 16
	// blockRows keeps a piece of the vector in the first-level cache while all groups go over it.
	blockRows = 1 << 11
)

func (c *Codes) eachChunk(threads int, do func(chunk, from, to int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range max(1, min(threads, c.Rows/chunkRows)) {
		workers.Go(func() {
			for chunk := int(next.Add(1) - 1); chunk*chunkRows < c.Rows; chunk = int(next.Add(1) - 1) {
				do(chunk, chunk*chunkRows, min((chunk+1)*chunkRows, c.Rows))
			}
		})
	}
	workers.Wait()
}

// newSums returns a zero for each code of each group. A byte can index them without a check.
func (c *Codes) newSums() [][]float64 {
	sums := make([][]float64, len(c.groups))
	for k, g := range c.groups {
		sums[k] = make([]float64, max(len(g.counts), narrowCodes))
	}
	return sums
}

// sweep goes over some rows a block at a time. It gives inKernel those that a kernel can take of each group that has
// tables, and inGo the others.
func (c *Codes) sweep(from, to int, t []*tables, inKernel func(k, from, to int), inGo func(q quad, from, to int)) {
	for q := make(quad, 0, together); from < to; from, q = from+blockRows, q[:0] {
		end := min(from+blockRows, to)
		for k := range c.groups {
			if t[k] != nil && (end-from)%kernelRows == 0 {
				inKernel(k, from, end)
			} else if q = append(q, k); len(q) == together {
				inGo(q, from, end)
				q = q[:0]
			}
		}
		inGo(q, from, end)
	}
}

// column returns the values of a column for the 16 codes of its half.
func (m Matrix) column(g *group, k int) (values [nibbleCodes]float64) {
	for i := range values {
		if code := i * 0x11 & g.maskOf(k); code < len(g.counts) {
			values[i] = m.Dictionary[code*m.Cols+g.columns[k]]
		}
	}
	return values
}

// Times sets out to the product of the matrix and a column.
func (m Matrix) Times(out, v []float64, on Machine) {
	code, sums, t := kernelsFor(on.Target), m.newSums(), make([]*tables, len(m.groups))
	for k, g := range m.groups {
		if code != nil && g.low > 0 {
			t[k] = new(tables)
		}
		for place, j := range g.columns {
			for code := range g.counts {
				sums[k][code] += m.Dictionary[code*m.Cols+j] * v[j]
			}
			if values := m.column(&g, place); t[k] != nil {
				floats.AddScaled(t[k][min(place/g.low, 1)*nibbleCodes:][:nibbleCodes], v[j], values[:])
			}
		}
	}
	m.eachChunk(on.Threads, func(_, from, to int) {
		clear(out[from:to])
		for i := from; i < to && m.Plain != nil; i++ {
			for k, j := range m.Plain {
				out[i] += m.Cells[i*len(m.Plain)+k] * v[j]
			}
		}
		block := code.newBlock()
		m.sweep(from, to, t, func(k, from, to int) {
			call(code.gather, block, m.groups[k].narrow[from:to], out[from:to], t[k], nil)
		}, func(q quad, from, to int) { q.gather(m.groups, sums, out[from:to], from) })
	})
}

// IsFinite reports whether the dictionary is, which [Matrix.TransposeTimes] needs.
func (m Matrix) IsFinite() bool {
	return !slices.ContainsFunc(m.Dictionary, func(x float64) bool { return x-x != 0 })
}

// TransposeTimes sets out to the product of the matrix's transpose and a column.
func (m Matrix) TransposeTimes(out, u []float64, on Machine) {
	code, t := kernelsFor(on.Target), make([]*tables, len(m.groups))
	for k, g := range m.groups {
		if code != nil && g.low == 1 && len(g.columns) <= 2 { // with more columns, summing by code is faster
			t[k] = new(tables)
			for place := range g.columns {
				*(*[nibbleCodes]float64)(t[k][place*nibbleCodes:]) = m.column(&g, place)
			}
		}
	}
	parts := make([][]float64, (m.Rows+chunkRows-1)/chunkRows)
	m.eachChunk(on.Threads, func(chunk, from, to int) {
		parts[chunk] = make([]float64, m.Cols+2*lanes*len(m.groups))
		sums, block, part, dots := m.newSums(), code.newBlock(), parts[chunk][:m.Cols], parts[chunk][m.Cols:]
		m.sweep(from, to, t, func(k, from, to int) {
			call(code.dot, block, m.groups[k].narrow[from:to], u[from:to], t[k], dots[2*lanes*k:])
		}, func(q quad, from, to int) { q.scatter(m.groups, sums, u[from:to], from) })
		for k, g := range m.groups {
			for place, j := range g.columns {
				for code := range g.counts {
					part[j] += m.Dictionary[code*m.Cols+j] * sums[k][code]
				}
				if t[k] != nil {
					part[j] += floats.Sum(dots[lanes*(2*k+place):][:lanes])
				}
			}
		}
		for i := from; i < to && m.Plain != nil; i++ {
			for k, j := range m.Plain {
				part[j] += m.Cells[i*len(m.Plain)+k] * u[i]
			}
		}
	})
	clear(out)
	for _, part := range parts {
		floats.Add(out, part[:m.Cols])
	}
}
