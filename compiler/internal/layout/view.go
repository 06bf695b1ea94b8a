package layout

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// view places the cells of a tensor in the memory of a dense one. Its offset and strides are integers that count cells.
type view struct {
	base, offset *graph.Node
	axes         []axis
}

type axis struct {
	size   graph.Size
	stride *graph.Node
}

// whole returns a dense tensor as a view of itself.
func (p *pass) whole(n *graph.Node) view {
	shape := n.Type.Shape()
	v := view{base: n, offset: p.Int(0)}
	for i, size := range shape {
		v.axes = append(v.axes, axis{size, p.Size(p.Product(shape[i+1:]...))})
	}
	return v
}

func (v view) shape() (sizes []graph.Size) {
	for _, a := range v.axes {
		sizes = append(sizes, a.size)
	}
	return sizes
}

func (v view) permuted(order []int) view {
	v.axes = graph.Permuted(v.axes, order)
	return v
}

func (v view) transposed() view {
	rank := len(v.axes)
	return v.permuted(graph.MoveAxis(rank, rank-1, rank-2))
}

// squeezed returns v without its axes of size One.
func (v view) squeezed() view {
	v.axes = slices.DeleteFunc(slices.Clone(v.axes), func(a axis) bool { return a.size == graph.One })
	return v
}

func (p *pass) sliced(v view, i int, first *graph.Node, length graph.Size) view {
	v.axes = slices.Clone(v.axes)
	v.offset, v.axes[i].size = p.Cell(graph.Add, v.offset, p.Cell(graph.Mul, first, v.axes[i].stride)), length
	return v
}

// span returns the stride that an axis before a would have if it continued it.
func (p *pass) span(a axis) *graph.Node { return p.Cell(graph.Mul, p.Size(a.size), a.stride) }

// reshaped returns v under another shape. That works if the new axes divide each run of old ones that continue each other.
func (p *pass) reshaped(v view, shape []graph.Size) (view, bool) {
	var runs []axis // from the last
	for _, a := range slices.Backward(v.squeezed().axes) {
		if last := len(runs) - 1; last >= 0 && a.stride == p.span(runs[last]) {
			runs[last].size = p.Product(runs[last].size, a.size)
		} else {
			runs = append(runs, a)
		}
	}
	v.axes = make([]axis, len(shape))
	covered := graph.One // of the first run
	for i, size := range slices.Backward(shape) {
		if v.axes[i] = (axis{size, p.Int(0)}); size == graph.One {
			continue
		}
		if len(runs) == 0 {
			return v, false
		}
		v.axes[i].stride = p.span(axis{covered, runs[0].stride})
		if covered = p.Product(covered, size); covered == runs[0].size {
			runs, covered = runs[1:], graph.One
		}
	}
	// The cells are known to be as many, so the outermost run fits whatever its new sizes are called.
	return v, len(runs) <= 1
}

// unitAxis returns the last axis along which cells are neighbours, or -1.
func (p *pass) unitAxis(v view) int {
	for i, a := range slices.Backward(v.axes) {
		if a.size != graph.One && a.stride == p.Int(1) {
			return i
		}
	}
	return -1
}

func (p *pass) node(v view) *graph.Node {
	var strides []*graph.Node
	for _, a := range v.axes {
		strides = append(strides, a.stride)
	}
	return p.View(v.base, v.shape(), v.offset, strides)
}

// dense returns the cells of a view in order. It reads along the axis whose cells are neighbours, if there is one.
func (p *pass) dense(v view) *graph.Node {
	shape, single := v.shape(), axis{graph.One, p.Int(0)}
	if shape[len(shape)-1] == graph.One || p.unitAxis(v) < 0 {
		if v = v.squeezed(); p.unitAxis(v) < 0 {
			v.axes = append(v.axes, single)
		}
		for len(v.axes) < 2 || len(v.axes) == 2 && v.axes[0].size == graph.One && v.axes[1].size == graph.One {
			v.axes = slices.Insert(v.axes, 0, single)
		}
	}
	unit, rank := p.unitAxis(v), len(v.axes)
	if unit < 0 || unit == rank-1 {
		return p.Reshape(p.Dense(p.node(v)), shape...)
	}
	order := graph.MoveAxis(rank, unit, rank-2)
	return p.Reshape(p.Permute(p.Transpose(p.node(v.permuted(order).transposed())), graph.Inverse(order)...), shape...)
}
