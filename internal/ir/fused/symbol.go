package fused

import (
	"fmt"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
)

// MainPos returns the position of the group's first product or convolution, which does most of its work, or else its own.
func (g *Group) MainPos() source.Pos {
	for _, n := range g.Nodes {
		if n.Op.Has(graph.Contraction) {
			return n.Pos
		}
	}
	return g.Pos
}

// Symbol returns the name that profiles of the JIT give the group's kernel: "softmax.row0" in a plan, and
// `run.product3 MatMul "/layer.0/query"` in a model.
func (f *Func) Symbol(g *Group) string {
	symbol := f.Name + "." + g.Name()
	if node, ok := g.MainPos().Node(); ok {
		// Go's runtime takes brackets for type arguments, and leaves out what is between them.
		return symbol + strings.NewReplacer("[", "_", "]", "_").Replace(fmt.Sprintf(" %.40s %.120q", node.Operator, node.Name))
	}
	return symbol
}
