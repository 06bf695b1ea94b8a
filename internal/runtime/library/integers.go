package library

import "github.com/opcc/opcc/internal/runtime/rt"

// Reinterpret maps X to the same bits in the wanted type, whose cells have the same size.
func Reinterpret(c *Call) {
	x := &c.args[0]
	rt.Copy(resultBytes(c, 0, x.Rows, x.Cols), cellsIn[byte](x))
}

// IntegerPower maps (X, Y), integers of one shape, to X^Y, which wraps. A negative power drops its fraction.
func IntegerPower(c *Call) {
	bases, powers := argument[int64](c, 0), argument[int64](c, 1).cells
	out := result[int64](c, 0, bases.rows, bases.cols).cells
	for i, base := range bases.cells {
		c.advance(1)
		out[i] = 1
		switch {
		case powers[i] >= 0 || c.args[1].elem == u64Elem || base == 1 || base == -1:
			for rest := uint64(powers[i]); rest > 0; rest, base = rest>>1, base*base {
				if rest&1 != 0 {
					out[i] *= base
				}
			}
		case base == 0:
			c.fail("the integer 0 is raised to the power %d", powers[i])
		default:
			out[i] = 0
		}
	}
}
