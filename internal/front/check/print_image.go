package check

import (
	"fmt"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
)

// rowOperation writes a row-wise primitive: a scan, a convolution, padding or pooling.
func (p *printer) rowOperation(n *graph.Node) string {
	operands, rows := p.operands(n), p.size(n.Args[0].Type.Rows)
	list := func(name string, first string, nodes ...*graph.Node) string {
		items := strings.Fields(first)
		for _, item := range nodes {
			items = append(items, p.names[item.ID])
		}
		return name + "=[" + strings.Join(items, ", ") + "]"
	}
	call := func(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }
	switch n.Op {
	case graph.Scan:
		if len(operands) > 1 {
			return call("RECURRENCE", operands...)
		}
		return call("UCUM"+opcodeOf(n.Reducer), operands...)
	case graph.Conv1D:
		return call(opcodeOf(n.Op), operands...)
	case graph.Pad, graph.Crop:
		f := n.Padding()
		geometry := []string{list("input_shape", rows, f.Channels, f.Height, f.Width), list("padding", "", f.Top, f.Left)}
		return call(opcodeOf(n.Op), append(operands[:len(operands)-5], geometry...)...)
	}
	w := n.Window()
	image, stride := list("input_shape", rows, w.Channels, w.Height, w.Width), list("stride", "", w.StrideY, w.StrideX)
	filters := func(of *graph.Node) string {
		return list("filter_shape", p.size(of.Type.Rows), w.Channels, w.Rows, w.Cols)
	}
	pool, size := map[graph.Op]string{graph.ReduceSum: "SUMPOOLING", graph.ReduceMax: "MAXPOOLING"}[n.Reducer], list("pool_size", "", w.Rows, w.Cols)
	switch {
	case n.Op == graph.Conv:
		return call(opcodeOf(n.Op), operands[0], operands[1], image, filters(n.Args[1]), stride)
	case n.Op == graph.ConvGradInput:
		return call(opcodeOf(n.Op), operands[1], operands[0], image, filters(n.Args[1]), stride)
	case n.Op == graph.ConvGradFilter:
		return call(opcodeOf(n.Op), operands[0], operands[1], image, filters(n), stride)
	case n.Op == graph.Pool:
		return call(pool, operands[0], image, size, stride)
	case n.Reducer == graph.ReduceSum: // only the shape of the images matters
		operands[1] = fmt.Sprintf("EXPAND(%s(0), %s, %s)", conversion(n.Type.Elem), rows, p.size(n.Type.Cols))
	}
	return call(pool+"_BACKWARD", operands[1], operands[0], image, size, stride)
}
