package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
)

// library prints a call of a routine, and names the values extracted from it.
func (p *printer) library(n *graph.Node) {
	count := 0
	for _, extract := range p.extracts[n] {
		count = max(count, extract.Index/graph.ExtractsPerResult+1)
	}
	call, rows := n.Text+"("+strings.Join(p.operands(n), ", ")+")", opcode.Lookup(n.Text)
	switch {
	case rows == nil || isFromOperator(n) && rows[0].RoutineResults() >= 0:
		count = max(count, 1)
		call = p.routine(n, count)
	case rows[0].RoutineResults() >= 0: // and not one that Go code calls
		count = rows[0].RoutineResults()
	}
	targets := make([]string, count)
	for i := range targets {
		targets[i] = p.variable(n) + string(rune('a'+i))
	}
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

// isFromOperator reports whether one of ONNX's operators made a node, which then need not be a call that an opcode makes.
func isFromOperator(n *graph.Node) bool {
	_, inModel := n.Pos.Node()
	return inModel || n.Opcode == routineForm || strings.Contains(n.Opcode, "::")
}

// routine spells a call with so many results in the [routineForm].
func (p *printer) routine(n *graph.Node, count int) string {
	size := func(s graph.Size) string {
		if !s.Known() && s.Node.ID > n.ID {
			return "-1"
		}
		return p.size(s)
	}
	results := slices.Repeat([]string{`["f64", -1, -1]`}, count) // for those whose cells are not used
	for _, extract := range p.extracts[n] {
		if t := extract.Type; extract.Index%graph.ExtractsPerResult == graph.ExtractValue {
			results[extract.Index/graph.ExtractsPerResult] = fmt.Sprintf(`["%v", %s, %s]`, t.Elem, size(t.Rows), size(t.Cols))
		}
	}
	if n.Effect {
		results = append(results, "effect=TRUE")
	}
	return fmt.Sprintf("%s(%s, %s, %s)", routineForm, syntax.QuoteString(n.Text), listText(n.Args, p.typed), strings.Join(results, ", "))
}
