package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
)

// rowOperation writes a row-wise primitive: a scan, a convolution, padding or pooling.
func (p *printer) rowOperation(n *graph.Node) string {
	operands, rows := p.operands(n), p.size(n.Args[0].Type.Rows)
	list := func(name string, count string, channels *graph.Node, nodes []*graph.Node) string {
		var items []string
		if channels != nil {
			items = []string{count, p.names[channels.ID]}
		}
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
		from := firstAxis(f.Sizes[graph.Depth].IsOne() && f.Before[graph.Depth].IsZero() && f.After[graph.Depth].IsZero())
		margins := f.Before[from:]
		if f.Before != f.After {
			margins = slices.Concat(margins, f.After[from:])
		}
		geometry := []string{list("input_shape", rows, f.Channels, f.Sizes[from:]), list("padding", "", nil, margins)}
		return call(opcodeOf(n.Op), append(operands[:len(operands)-graph.PaddingArgs], geometry...)...)
	}
	w := n.Window()
	from := firstAxis(w.Sizes[graph.Depth].IsOne())
	image, stride := list("input_shape", rows, w.Channels, w.Sizes[from:]), list("stride", "", nil, w.Stride[from:])
	if slices.ContainsFunc(w.Dilation[from:], func(step *graph.Node) bool { return !step.IsOne() }) {
		stride += ", " + list("dilation", "", nil, w.Dilation[from:])
	}
	if !w.Groups.Count.IsOne() {
		stride += ", groups=" + p.names[w.Groups.Count.ID]
	}
	if x, y := w.Channels, w.Groups.Channels; n.Op.IsConvolution() && w.Groups.Count.IsOne() && x != y && x.Op == graph.Param && y.Op == graph.Param {
		p.line("ASSERT(EQUAL(%s, %s))", p.names[x.ID], p.names[y.ID]) // a model may have checked that by way of a third size
	}
	filters := func(of *graph.Node) string {
		return list("filter_shape", p.size(of.Type.Rows), w.Groups.Channels, w.Taps[from:])
	}
	pool, size := map[graph.Op]string{graph.ReduceSum: "SUMPOOLING", graph.ReduceMax: "MAXPOOLING"}[n.Reducer], list("pool_size", "", nil, w.Taps[from:])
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

// firstAxis returns the first spatial axis to write. Flat images are written without their depth.
func firstAxis(flat bool) int {
	if flat {
		return graph.Height
	}
	return graph.Depth
}
