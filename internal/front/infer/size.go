package infer

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Require checks a condition on sizes: now if it is a constant, and otherwise at run time.
func (b *Builder) Require(truth *graph.Node, m Message) {
	if b.Graph.Holds(truth) {
		return
	}
	if truth.Op == graph.Const {
		b.Fail("%s", m.String())
	}
	var sizes []*graph.Node
	text := m.render(func(s graph.Size) string {
		if s.Known() {
			return s.String()
		}
		sizes = append(sizes, s.Node)
		return "%v"
	}, func(s string) string { return strings.ReplaceAll(s, "%", "%%") })
	b.Graph.Check(truth, text, sizes...)
}

func (b *Builder) equal(x, y graph.Size) *graph.Node {
	return b.Graph.Cell(graph.Equal, b.Graph.Size(x), b.Graph.Size(y))
}

// Agree makes sure that two sizes are equal, and returns the one about which more is known.
func (b *Builder) Agree(x, y graph.Size, m Message) graph.Size {
	if x == y {
		return x
	}
	xNamed, yNamed := b.named[x.Node], b.named[y.Node]
	if xNamed && yNamed && !b.Graph.Holds(b.equal(x, y)) {
		b.Fail("%s", m.String())
	}
	b.Require(b.equal(x, y), m)
	if y.Known() || yNamed && !x.Known() {
		return y
	}
	return x
}

// Conform returns v as a matrix of the shape that it must have.
func (b *Builder) Conform(v Value, rows, cols graph.Size, m Message) Value {
	return b.ConformShape(v, []graph.Size{rows, cols}, m)
}

// ConformShape returns v under the shape that it must have. Leading axes of size One may come or go.
func (b *Builder) ConformShape(v Value, shape []graph.Size, m Message) Value {
	have := b.ShapeAt(v, len(shape), m)
	for axis, size := range shape {
		if axis < len(shape)-v.Rank() && size != graph.One {
			b.Fail("%s", m.String())
		}
		b.Agree(have[axis], size, m)
	}
	return v.With(b.Graph.Reshape(v.Node, shape...))
}

// ShapeAt returns the sizes of v at another rank, with leading axes of size One added or dropped.
func (b *Builder) ShapeAt(v Value, rank int, m Message) []graph.Size {
	if v.Node.Type.Batch.Trimmed().Len()+2 > rank {
		b.Fail("%s", m.String())
	}
	return v.Node.Type.Aligned(rank)
}

// BroadcastShapes makes each size of the operands either One or the same.
func (b *Builder) BroadcastShapes(operands []Value) {
	for _, v := range operands {
		for _, other := range operands {
			b.refuseMissingTranspose(v, other)
		}
	}
	b.broadcastAxes(operands, 0)
}

// broadcastAxes is BroadcastShapes for all but the last few axes.
func (b *Builder) broadcastAxes(operands []Value, skipped int) {
	shapes, rank := make([][]graph.Size, len(operands)), 0
	for i, v := range operands {
		shapes[i], rank = v.Shape(), max(rank, v.Rank())
	}
	for back := rank; back > skipped; back-- {
		size, from := graph.One, Value{}
		for i, shape := range shapes {
			switch axis := len(shape) - back; {
			case axis < 0 || shape[axis] == graph.One || shape[axis] == size:
			case size == graph.One:
				size, from = shape[axis], operands[i]
			default:
				m := Messagef("the shapes do not agree in %s: %s and %s", b.Subject(), from, operands[i])
				if !b.Speculative && (!size.Known() || !shape[axis].Known()) {
					m.format += "; a size broadcasts only if it is 1 at compile time"
				}
				size = b.Agree(size, shape[axis], m)
			}
		}
		for _, shape := range shapes {
			if axis := len(shape) - back; axis >= 0 {
				shape[axis] = unlessOne(shape[axis], size)
			}
		}
	}
	for i, v := range operands {
		operands[i].Node = b.Graph.Reshape(v.Node, shapes[i]...)
	}
}

// refuseMissingTranspose fails on a vector whose length is known to match the other axis of a matrix, but not its own.
// That is a missing t(), which would go unnoticed whenever the matrix happened to be square. A speculative function
// fails only if its sizes are known to differ, and so does a matrix whose size a loop or a branch has changed.
func (b *Builder) refuseMissingTranspose(vector, matrix Value) {
	for axis, words := range [2][4]string{{"column", "width", "height", "row"}, {"row", "height", "width", "column"}} {
		length, along, across := vector.side(axis), matrix.side(axis), matrix.side(1-axis)
		if vector.side(1-axis) != graph.One || length == graph.One || along == graph.One || length == along || length != across {
			continue
		}
		fits := b.equal(length, along)
		if b.Graph.Holds(fits) || fits.Op != graph.Const && (b.Speculative || b.varies(along.Node, SearchDepth)) {
			continue
		}
		name := "..."
		if vector.Node.Name != "" && !b.Speculative {
			name = syntax.QuoteName(vector.Node.Name)
		}
		err := b.errorf(status.InvalidArguments, "the shapes do not agree in %s: the %s %s fits the %s of %s, but not its %s; t(%s) would be a %s",
			b.Subject(), words[0], vector.String(), words[1], matrix.String(), words[2], name, words[3])
		if fits.Op == graph.Const || b.named[length.Node] && b.named[along.Node] { // Agree would fail too, with less help
			panic(err)
		}
		b.refuse(err)
	}
}

// varies reports whether a size is computed from one that a loop or a branch changes.
func (b *Builder) varies(size *graph.Node, depth int) bool {
	return b.varying[size] || size != nil && depth > 0 && size.Op.IsCellwise() &&
		slices.ContainsFunc(size.Args, func(arg *graph.Node) bool { return b.varies(arg, depth-1) })
}

func unlessOne(s, wanted graph.Size) graph.Size {
	if s == graph.One {
		return s
	}
	return wanted
}

// Size returns a number as a size, which must not be negative.
func (b *Builder) Size(v Value) graph.Size {
	b.RequireNumbers(v)
	n := b.As(b.Scalar(v, "a size"), tensor.Int)
	if n.Op == graph.Const && n.Value.Int() < 0 {
		b.Fail("a size cannot be %d", n.Value.Int())
	}
	if !b.isNonNegative(n) {
		b.Graph.Check(b.Graph.Cell(graph.LessEqual, b.Graph.Int(0), n), "a size cannot be %v", n)
	}
	return graph.SizeOf(n)
}

// SearchDepth is how many operations deep the builder looks into an integer, to prove a bound or to print it.
const SearchDepth = 6

func (b *Builder) isNonNegative(n *graph.Node) bool { return b.isNonNegativeWithin(n, SearchDepth) }

func (b *Builder) isNonNegativeWithin(n *graph.Node, depth int) bool {
	switch {
	case n.Op == graph.Const:
		return n.Value.Int() >= 0
	case b.nonNegative[n] || depth == 0:
		return b.nonNegative[n]
	}
	switch n.Op {
	case graph.Add, graph.Mul, graph.Min, graph.Quotient, graph.Remainder:
		return b.isNonNegativeWithin(n.Args[0], depth-1) && b.isNonNegativeWithin(n.Args[1], depth-1)
	case graph.Max:
		return b.isNonNegativeWithin(n.Args[0], depth-1) || b.isNonNegativeWithin(n.Args[1], depth-1)
	}
	return false
}

// DependsOnData reports whether a size needs more than integer arithmetic on the function's parameters.
func DependsOnData(s graph.Size) bool {
	seen := map[*graph.Node]bool{nil: true}
	for work := []*graph.Node{s.Node}; len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] {
			if n.Type.Elem != tensor.Int || n.Op != graph.Param && n.Op != graph.Const && n.Op.Row().InSize == "" {
				return true
			}
			seen[n], work = true, append(work, n.Args...)
		}
	}
	return false
}
