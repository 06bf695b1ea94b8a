// Package compress codes the columns of a matrix with dictionaries, and multiplies it without decoding it.
//
// The dictionaries make a small matrix with the columns of the large one: its row k has what the code k stands for in each
// group. So cell-wise work on the large matrix is the same work on the small one.
package compress

import (
	"cmp"
	"math"
	"slices"
)

// Codes is the part of a compressed matrix that cell-wise work leaves as it is.
type Codes struct {
	Rows, Cols int
	// Plain lists the columns that have too many values to code.
	Plain  []int
	groups []group
}

// group is columns that share a code in each row.
type group struct {
	columns []int
	counts  []float64 // of each code
	narrow  []uint8
	wide    []uint16 // in place of narrow, for more than 256 codes
	// low, unless it is 0, says that so many of the columns depend on the low four bits of the code alone, and the others on the high four.
	low int
}

// Matrix is a compressed matrix. Both its slices are row-major.
type Matrix struct {
	*Codes
	Dictionary []float64 // of Cols columns; a code that no row has stands for the first row
	Cells      []float64 // of the plain columns
}

const (
	nibbleCodes = 1 << 4
	narrowCodes = 1 << 8
	wideCodes   = 1 << 16
)

// Bytes returns the memory that the codes take.
func (c *Codes) Bytes() (bytes int) {
	for _, g := range c.groups {
		bytes += len(g.narrow) + 2*len(g.wide) + 8*len(g.counts)
	}
	return bytes
}

func (g *group) code(row int) int {
	if g.wide != nil {
		return int(g.wide[row])
	}
	return int(g.narrow[row])
}

// maskOf returns the bits of a code that column k of the group depends on.
func (g *group) maskOf(k int) int {
	switch {
	case g.low == 0:
		return wideCodes - 1
	case k < g.low:
		return 0x0f
	}
	return 0xf0
}

// coder numbers the distinct values of a column, by their bits, in a table with open addressing.
type coder struct {
	group
	values []float64
	slots  []int32 // each a code plus 1, or 0
	failed bool
}

func (c *coder) slotOf(bits uint64) *int32 {
	const multiplier = 0x9e3779b97f4a7c15
	for i := int((bits ^ bits>>32) * multiplier >> 40); ; i++ {
		if slot := &c.slots[i&(len(c.slots)-1)]; *slot == 0 || math.Float64bits(c.values[*slot-1]) == bits {
			return slot
		}
	}
}

func (c *coder) add(row int, x float64, most int) {
	code := int(*c.slotOf(math.Float64bits(x))) - 1
	if code < 0 {
		if code = len(c.values); code == most {
			*c = coder{failed: true}
			return
		}
		c.learn(x)
	}
	if c.counts[code]++; c.wide != nil {
		c.wide[row] = uint16(code)
	} else {
		c.narrow[row] = uint8(code)
	}
}

func (c *coder) learn(x float64) {
	c.values, c.counts = append(c.values, x), append(c.counts, 0)
	first := len(c.values) - 1
	if 8*len(c.values) > len(c.slots) {
		c.slots, first = make([]int32, 4*len(c.slots)), 0
	}
	for code := first; code < len(c.values); code++ {
		*c.slotOf(math.Float64bits(c.values[code])) = int32(code + 1)
	}
	if len(c.values) == narrowCodes+1 {
		c.wide = make([]uint16, len(c.narrow))
		for i, code := range c.narrow {
			c.wide[i] = uint16(code)
		}
		c.narrow = nil
	}
}

// Compress returns a row-major matrix in compressed form, unless that would not be smaller.
func Compress(cells []float64, rows, cols int) (_ Matrix, shrinks bool) {
	const leastRepeats, blockRows = 16, 256
	if rows < leastRepeats {
		return Matrix{}, false
	}
	coders := make([]*coder, cols)
	for j := range coders {
		coders[j] = &coder{group: group{columns: []int{j}, narrow: make([]uint8, rows)}, slots: make([]int32, 16)}
	}
	for from := 0; from < rows; from += blockRows {
		for j, c := range coders {
			for i := from; i < min(from+blockRows, rows) && !c.failed; i++ {
				c.add(i, cells[i*cols+j], min(wideCodes, rows/leastRepeats))
			}
		}
	}
	m := Matrix{Codes: &Codes{Rows: rows, Cols: cols}}
	for j, c := range coders {
		if c.failed {
			m.Plain = append(m.Plain, j)
		}
	}
	m.groups = joinGroups(slices.DeleteFunc(coders, func(c *coder) bool { return c.failed }), rows/leastRepeats)
	if m.groups == nil {
		return Matrix{}, false
	}
	m.fill(cells)
	return m, m.Bytes()+8*(len(m.Dictionary)+len(m.Cells)) < 8*len(cells)
}

// joinGroups lets columns share a code while their combinations fit in a byte. Each such column then costs no memory.
// Where it can, it keeps the halves of the byte apart, so that kernels can look them up in registers.
func joinGroups(coders []*coder, most int) (groups []group) {
	slices.SortStableFunc(coders, func(a, b *coder) int { return cmp.Compare(len(a.values), len(b.values)) })
	var halves []group
	for _, c := range coders {
		if last := len(halves) - 1; last < 0 || !halves[last].join(&c.group, min(most, nibbleCodes)) {
			halves = append(halves, c.group)
		}
	}
	for _, g := range halves {
		last := len(groups) - 1
		switch {
		case last >= 0 && most >= narrowCodes && max(len(g.counts), len(groups[last].counts)) <= nibbleCodes:
			groups[last].pair(&g)
		case last < 0 || !groups[last].join(&g, min(most, narrowCodes)):
			if groups = append(groups, g); len(g.counts) <= nibbleCodes {
				groups[last+1].low = len(g.columns)
			}
		}
	}
	return groups
}

// pair puts the codes of another group in the high four bits.
func (g *group) pair(high *group) {
	g.low, g.columns, g.counts = len(g.columns), append(g.columns, high.columns...), make([]float64, narrowCodes)
	for i, code := range high.narrow {
		g.narrow[i] |= code << 4
		g.counts[g.narrow[i]]++
	}
}

func (g *group) join(other *group, most int) bool {
	if g.wide != nil || other.wide != nil {
		return false
	}
	var counts []float64
	pairs, joined := make([]uint16, len(g.counts)<<8), make([]uint8, len(g.narrow)) // a pair's code plus 1
	for i, code := range g.narrow {
		pair := &pairs[int(code)<<8|int(other.narrow[i])]
		if *pair == 0 {
			if counts = append(counts, 0); len(counts) > most {
				return false
			}
			*pair = uint16(len(counts))
		}
		joined[i] = uint8(*pair - 1)
		counts[*pair-1]++
	}
	g.columns, g.counts, g.narrow, g.low = append(g.columns, other.columns...), counts, joined, 0
	return true
}

// fill takes the dictionary and the plain columns from the cells.
func (m *Matrix) fill(cells []float64) {
	size := len(slices.MaxFunc(m.groups, func(a, b group) int { return len(a.counts) - len(b.counts) }).counts)
	m.Dictionary, m.Cells = slices.Repeat(cells[:m.Cols], size), make([]float64, 0, m.Rows*len(m.Plain))
	for _, g := range m.groups {
		seen := make([]bool, len(g.counts))
		for i := range m.Rows {
			if code := g.code(i); !seen[code] {
				seen[code] = true
				for k, j := range g.columns {
					m.Dictionary[code*m.Cols+j], m.Dictionary[code&g.maskOf(k)*m.Cols+j] = cells[i*m.Cols+j], cells[i*m.Cols+j]
				}
			}
		}
	}
	for row := range slices.Chunk(cells, m.Cols) {
		for _, j := range m.Plain {
			m.Cells = append(m.Cells, row[j])
		}
	}
}

// Decode fills out with the rows from top to before bottom, and the columns from left to before right.
func (m Matrix) Decode(out []float64, top, bottom, left, right int) {
	row := make([]float64, m.Cols)
	groups := slices.DeleteFunc(slices.Clone(m.groups), func(g group) bool {
		return !slices.ContainsFunc(g.columns, func(j int) bool { return j >= left && j < right })
	})
	for i := top; i < bottom; i++ {
		for k := range groups {
			entry := m.Dictionary[groups[k].code(i)*m.Cols:]
			for _, j := range groups[k].columns {
				row[j] = entry[j]
			}
		}
		for k, j := range m.Plain {
			row[j] = m.Cells[i*len(m.Plain)+k]
		}
		copy(out[(i-top)*(right-left):], row[left:right])
	}
}

// Counts returns how often each cell of a dictionary of so many cells stands in the matrix.
func (c *Codes) Counts(cells int) []float64 {
	counts := make([]float64, cells)
	for _, g := range c.groups {
		for code, count := range g.counts {
			for _, j := range g.columns {
				counts[code*c.Cols+j] = count
			}
		}
	}
	return counts
}
