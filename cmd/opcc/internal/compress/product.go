package compress

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A product multiplies each entry of a dictionary once. What is left for each row and group is one addition, to or from
// the sum that its code names.

const (
	// chunkRows is a thread's piece of work. It does not depend on the threads, so neither does any sum.
	chunkRows = 1 << 16
	// blockRows keeps a piece of the vector in the first-level cache while all groups go over it.
	blockRows = 1 << 10
	// together is how many groups of narrow codes one loop takes.
	together = 4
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

// quad is some rows of the codes of four groups, and their sums.
type quad struct {
	codes [together][]uint8
	sums  [together]*[narrowCodes]float64
}

// sweep goes over the rows of a vector with each quad of groups, and then with each that is left.
func (c *Codes) sweep(vector []float64, from, to int, sums [][]float64, quads func(*quad, []float64), single func(g *group, sums []float64, from, to int)) {
	var q quad
	for ; from < to; from += blockRows {
		end, k := min(from+blockRows, to), 0
		for ; k+together <= len(c.groups) && c.groups[k+together-1].wide == nil; k += together { // the wide ones come last
			for i := range together {
				q.codes[i], q.sums[i] = c.groups[k+i].narrow[from:end], (*[narrowCodes]float64)(sums[k+i])
			}
			quads(&q, vector[from:end])
		}
		for ; k < len(c.groups); k++ {
			single(&c.groups[k], sums[k], from, end)
		}
	}
}

func (q *quad) gather(out []float64) {
	a, b, c, d := q.codes[0][:len(out)], q.codes[1][:len(out)], q.codes[2][:len(out)], q.codes[3][:len(out)]
	p, r, s, t := q.sums[0], q.sums[1], q.sums[2], q.sums[3]
	_, _, _, _ = p[0], r[0], s[0], t[0]
	for i := range out {
		out[i] += (p[a[i]] + r[b[i]]) + (s[c[i]] + t[d[i]])
	}
}

func (q *quad) scatter(vector []float64) {
	a, b, c, d := q.codes[0][:len(vector)], q.codes[1][:len(vector)], q.codes[2][:len(vector)], q.codes[3][:len(vector)]
	p, r, s, t := q.sums[0], q.sums[1], q.sums[2], q.sums[3]
	_, _, _, _ = p[0], r[0], s[0], t[0]
	for i, x := range vector {
		p[a[i]] += x
		r[b[i]] += x
		s[c[i]] += x
		t[d[i]] += x
	}
}

// Times sets out to the product of the matrix and a column.
func (m Matrix) Times(out, v []float64, threads int) {
	sums := m.newSums()
	for k, g := range m.groups {
		for code := range g.counts {
			for _, j := range g.columns {
				sums[k][code] += m.Dictionary[code*m.Cols+j] * v[j]
			}
		}
	}
	m.eachChunk(threads, func(_, from, to int) {
		clear(out[from:to])
		for k, j := range m.Plain {
			for i := from; i < to; i++ {
				out[i] += m.Cells[i*len(m.Plain)+k] * v[j]
			}
		}
		m.sweep(out, from, to, sums, (*quad).gather, func(g *group, sums []float64, from, to int) {
			for i := from; i < to; i++ {
				out[i] += sums[g.code(i)]
			}
		})
	})
}

// IsFinite reports whether the dictionary is, which [Matrix.TransposeTimes] needs.
func (m Matrix) IsFinite() bool {
	return !slices.ContainsFunc(m.Dictionary, func(x float64) bool { return x-x != 0 })
}

// TransposeTimes sets out to the product of the matrix's transpose and a column.
func (m Matrix) TransposeTimes(out, u []float64, threads int) {
	parts := make([][]float64, (m.Rows+chunkRows-1)/chunkRows)
	m.eachChunk(threads, func(chunk, from, to int) {
		sums, part := m.newSums(), make([]float64, m.Cols)
		m.sweep(u, from, to, sums, (*quad).scatter, func(g *group, sums []float64, from, to int) {
			for i := from; i < to; i++ {
				sums[g.code(i)] += u[i]
			}
		})
		for k, g := range m.groups {
			for code := range g.counts {
				for _, j := range g.columns {
					part[j] += m.Dictionary[code*m.Cols+j] * sums[k][code]
				}
			}
		}
		for i := from; i < to && m.Plain != nil; i++ {
			for k, j := range m.Plain {
				part[j] += m.Cells[i*len(m.Plain)+k] * u[i]
			}
		}
		parts[chunk] = part
	})
	clear(out)
	for _, part := range parts {
		for j, x := range part {
			out[j] += x
		}
	}
}
