package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// scratch adds up the regions, apart from the padding of each to whole cache lines.
func (v *namer) scratch(regions []*fused.Region) string {
	var eachRow, shared byteCount
	for _, r := range regions {
		if r.Copies == 0 {
			eachRow.add(v, r.CellBytes, r.Cells)
		} else {
			shared.add(v, r.Copies*r.CellBytes, r.Cells)
		}
	}
	var parts []string
	if len(eachRow) > 0 {
		parts = append(parts, eachRow.String()+" bytes for each row of a block")
	}
	if len(shared) > 0 {
		parts = append(parts, shared.String()+" bytes for each thread")
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, ", and ")
}

// byteCount is a sum of terms.
type byteCount []byteTerm

type byteTerm struct {
	scale int
	sizes string // such as "*d"
}

func (c *byteCount) add(v *namer, scale int, cells []graph.Size) {
	var sizes string
	for _, s := range cells {
		if s.Known() {
			scale *= s.N
		} else {
			sizes += "*" + v.formula(s, sizeDepth-1)
		}
	}
	if i := slices.IndexFunc(*c, func(t byteTerm) bool { return t.sizes == sizes }); i >= 0 {
		(*c)[i].scale += scale
	} else {
		*c = append(*c, byteTerm{scale, sizes})
	}
}

func (c byteCount) String() string {
	terms := make([]string, len(c))
	for i, t := range c {
		terms[i] = fmt.Sprint(t.scale, t.sizes)
	}
	return strings.Join(terms, " + ")
}
