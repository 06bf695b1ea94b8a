package check

import (
	"strings"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/graph"
)

// library prints a call of a routine, and names the values extracted from it.
func (p *printer) library(n *graph.Node) {
	count := 0
	for _, extract := range p.extracts[n] {
		count = max(count, extract.Index/graph.ExtractsPerResult+1)
	}
	if rows := opcode.Lookup(n.Text); rows != nil && rows[0].RoutineResults() >= 0 { // and not one that Go code calls
		count = rows[0].RoutineResults()
	}
	targets := make([]string, count)
	for i := range targets {
		targets[i] = p.variable(n) + string(rune('a'+i))
	}
	call := n.Text + "(" + strings.Join(p.operands(n), ", ") + ")"
	switch count {
	case 0:
		p.line("%s", call)
	case 1:
		p.line("%s = %s", targets[0], call)
	default:
		p.line("[%s] = %s", strings.Join(targets, ", "), call)
	}
	for _, extract := range p.extracts[n] {
		name := targets[extract.Index/graph.ExtractsPerResult]
		switch part := extract.Index % graph.ExtractsPerResult; {
		case part != graph.ExtractValue:
			name = [...]string{graph.ExtractRows: "NROW(", graph.ExtractCols: "NCOL("}[part] + name + ")"
		case extract.Type.IsScalar() && extract.Type.IsFloat():
			name = "CAST_AS_SCALAR(" + name + ")"
		}
		p.names[extract.ID] = name
	}
}
