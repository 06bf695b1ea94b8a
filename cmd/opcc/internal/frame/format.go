package frame

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
)

// Layout is the options of toString. A negative count is no limit.
type Layout struct {
	Rows, Cols, Decimals int
	Sep, LineSep         string
}

// Format lays out the top left of the frame as SystemDS does, under its size, names and types.
func (f *Frame) Format(l Layout) string {
	limit := func(most, size int) int { return scalar.Choose(most < 0, size, min(most, size)) }
	cols := limit(l.Cols, len(f.Columns))
	var b strings.Builder
	line := func(prefix string, cells []string) {
		b.WriteString(prefix + strings.Join(cells[:cols], l.Sep) + l.LineSep)
	}
	fmt.Fprintf(&b, "# FRAME: nrow = %d, ncol = %d%s", f.Rows, len(f.Columns), l.LineSep)
	line("#"+l.Sep, f.Names())
	line("#"+l.Sep, f.Schema())
	for i := range limit(l.Rows, f.Rows) {
		line("", f.each(func(j int) string { return f.Columns[j].format(i, l.Decimals) }))
	}
	return b.String()
}

func (c *Column) format(i, decimals int) string {
	switch {
	case c.typ.IsFloat() && (math.IsNaN(c.floats[i]) || math.IsInf(c.floats[i], 0)):
		return scalar.Text(c.floats[i])
	case c.typ == Float64:
		return strconv.FormatFloat(c.floats[i], 'f', decimals, 64)
	case c.IsMissing(i):
		return "null"
	case c.typ == Boolean:
		return scalar.Text(c.At(i))
	}
	return c.Text(i)
}
