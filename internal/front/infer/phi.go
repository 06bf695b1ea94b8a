package infer

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Phi is the type of a value at a merge of control flow: after two branches, or at the head of a loop.
type Phi struct {
	kind   Value // without a node
	t      graph.Type
	varies [graph.MaxRank]bool // by axis, whether the size is a value of its own
	cells  valueRange
}

// NewPhi returns the type of v alone.
func (b *Builder) NewPhi(v Value) Phi {
	return Phi{kind: v.With(nil), t: v.Node.Type, cells: b.phiRange(v)}
}

// phiRange is the range of v, unless v is a true float.
func (b *Builder) phiRange(v Value) valueRange {
	if v.Untyped || v.Elem() == tensor.Int || b.isCount(v) {
		return b.rangeOf(v.Node)
	}
	return valueRange{}
}

// Merge widens p to hold v as well. It reports false if no one type holds both.
func (b *Builder) Merge(p *Phi, v Value) bool {
	isNumber := func(t graph.Type) bool { return t.IsFloat() || t.Elem.IsInteger() }
	adapts := func(kind Value, cells valueRange, from, to graph.Type) bool {
		whole := to.IsSizedInt() && kind.Matrix && cells.content == wholeConsts
		return kind.Untyped && isNumber(to) && (to.IsFloat() || !from.IsFloat() || whole)
	}
	if v.coded != p.kind.coded {
		return false
	}
	if v.Node.Type.Elem != p.t.Elem {
		v, p.t.Elem = b.Widen(v), graph.Computed(p.t.Elem)
	}
	cells := p.cells.union(b.phiRange(v))
	switch t := v.Node.Type; {
	case t.Rank() != p.t.Rank(), p.kind.Matrix != v.Matrix && (!t.IsScalar() || !p.t.IsScalar() || p.varies != [graph.MaxRank]bool{}):
		return false
	case (cells.content == integers || cells.content == someIntegers && v.Matrix) && cells.bound > exactInF32 && (t.Elem == tensor.Float32 || p.t.Elem == tensor.Float32):
		p.t.Elem, p.kind.Untyped = tensor.Float64, true // f32 would round these integers
	case t.Elem == p.t.Elem:
		p.kind.Untyped = p.kind.Untyped && v.Untyped
	case adapts(v, b.phiRange(v), t, p.t):
	case adapts(p.kind, p.cells, p.t, t):
		p.t.Elem, p.kind.Untyped = t.Elem, v.Untyped
	case isSized(p.t, p.kind) && t.IsFloat():
		p.t.Elem, p.kind.Untyped = t.Elem, v.Untyped
	case v.IsSized() && p.t.IsFloat():
	case v.IsSized() && isSized(p.t, p.kind):
		p.t.Elem = b.join(p.t.Elem, t.Elem)
	default:
		return false
	}
	p.kind.Float = p.kind.Float || v.Float
	if p.kind.Matrix, p.cells = p.kind.Matrix || v.Matrix, cells; !p.kind.Untyped && cells.content == someIntegers {
		p.cells = valueRange{}
	}
	shape := v.Shape()
	for axis, size := range p.t.Sizes() {
		p.varies[axis] = p.varies[axis] || shape[axis] != size
	}
	return true
}

// MergeIteration is [Builder.Merge] for the value at the end of a loop's body. If p has changed, the body was built
// on a wrong assumption, and must be built again.
func (b *Builder) MergeIteration(p *Phi, v Value) (ok, changed bool) {
	old := *p
	if !b.Merge(p, v) {
		return false, false
	}
	if p.cells.bound > old.cells.bound {
		p.cells.bound = math.Inf(1) // it may grow in every iteration
	}
	rangeMatters := p.cells.holdsIntegers() && p.t.IsFloat()
	return true, p.t != old.t || p.varies != old.varies || p.kind.Matrix != old.kind.Matrix || p.kind.Untyped != old.kind.Untyped || rangeMatters && p.cells != old.cells
}

// Flatten returns the nodes that pass v into or out of a block: each size that varies, and then v in the type of p.
func (b *Builder) Flatten(p Phi, v Value) (nodes []*graph.Node) {
	for axis, size := range v.Node.Type.Sizes() {
		if p.varies[axis] {
			nodes = append(nodes, b.Graph.Size(size))
		}
	}
	return append(nodes, b.As(v, p.t.Elem))
}

// Unflatten is the inverse of [Builder.Flatten], for nodes that next makes.
func (b *Builder) Unflatten(p Phi, next func(graph.Type) *graph.Node) Value {
	for axis := range p.t.Rank() {
		if p.varies[axis] {
			size := next(graph.Scalar(tensor.Int))
			p.t, b.varying[size] = p.t.WithSize(axis, b.AssumeSize(size)), true
		}
	}
	n := next(p.t)
	if p.t.IsFloat() {
		b.ranges[n] = p.cells
	}
	return p.kind.With(n)
}
