package frame

import "strings"

// dictionary holds the strings of a column end to end, so that the collector has no pointers to follow. It only grows,
// and columns may share it. Equal strings have one code for as long as looking them up pays.
type dictionary struct {
	text  strings.Builder
	ends  []int             // of each string, by its code
	codes map[string]uint32 // nil once most strings have turned out to be new
	added int
}

const missingCode uint32 = 0

func newDictionary() *dictionary { return &dictionary{ends: []int{0}} }

func (d *dictionary) at(code uint32) string {
	if code == missingCode {
		return ""
	}
	return d.text.String()[d.ends[code-1]:d.ends[code]]
}

func (d *dictionary) add(s string) uint32 {
	if d.added++; d.codes[s] != missingCode {
		return d.codes[s]
	}
	d.text.WriteString(s)
	return d.end()
}

func (d *dictionary) addBytes(s []byte) uint32 {
	d.added++
	if code := d.codes[string(s)]; code != missingCode {
		return code
	}
	d.text.Write(s)
	return d.end()
}

// end gives a code to the string that was just written.
func (d *dictionary) end() uint32 {
	const leastToIndex, leastToJudge = 4, 4096
	code := uint32(len(d.ends))
	d.ends = append(d.ends, d.text.Len())
	switch {
	case code == leastToIndex:
		d.codes = map[string]uint32{}
		for earlier := range code {
			d.codes[d.at(earlier+1)] = earlier + 1
		}
	case code > leastToJudge && 2*len(d.ends) > d.added:
		d.codes = nil
	case d.codes != nil:
		d.codes[d.at(code)] = code
	}
	return code
}

func (d *dictionary) bytes() int {
	if d == nil {
		return 0
	}
	return d.text.Len() + 8*len(d.ends)
}

func (d *dictionary) reserve(factor float64) {
	if d != nil && d.codes == nil && len(d.ends) > d.added/2 {
		d.text.Grow(int(float64(d.text.Len()) * (factor - 1)))
		d.ends = grown(d.ends, factor)
	}
}

// Memoised returns a function that gives f of a row, and calls f only once for a string that the column has many times.
// f may depend on nothing but the row's cell.
func Memoised[T any](c *Column, f func(row int) T) func(row int) T {
	if c.typ != String || len(c.texts.ends) > c.Len()/2 {
		return f
	}
	results, known := make([]T, len(c.texts.ends)), make([]bool, len(c.texts.ends))
	return func(row int) T {
		code := c.codes[row]
		if !known[code] {
			results[code], known[code] = f(row), true
		}
		return results[code]
	}
}
