package ndarray

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// The graph broadcasts only a size that is 1 at compile time. An operand whose size may be 1 at run time is stretched
// by a branch, which copies nothing when the sizes are equal, but ends a kernel. So the code here works to prove that
// an operand needs none.

// Hints holds pairs of sizes, as they are spelled, of which the first is what the two broadcast to, since some later
// operation requires that. They are found in building a function, and spare branches when it is built again.
type Hints map[[2]string]bool

// learn notes that two sizes are required to be equal.
func (b *Builder) learn(x, y Int) {
	if b.hints == nil || b.IsConditional() {
		return
	}
	if !slices.Contains(b.joined[x], y) {
		x, y = y, x
	}
	if !slices.Contains(b.joined[x], y) {
		return
	}
	for _, other := range b.joined[x] {
		if pair := spellPair(y, other); other != y && !strings.Contains(pair[0]+pair[1], "?") {
			b.hints[pair] = true
		}
	}
}

func spellPair(x, y Int) [2]string { return [2]string{x.String(), y.String()} }

// members returns the sizes that were broadcast to x, or x alone.
func (x Int) members() []Int {
	if members := x.b.joined[x]; members != nil {
		return members
	}
	return []Int{x}
}

// join returns the size that two broadcast to, if they do.
func (b *Builder) join(x, y Int) Int {
	covers := func(x, y Int) bool {
		return !slices.ContainsFunc(y.members(), func(member Int) bool { return !slices.Contains(x.members(), member) })
	}
	switch {
	case x == y || y.Is(1):
		return x
	case x.Is(1), y.node.Op == graph.Const:
		return y
	case !x.mayStretchTo(y) || covers(x, y) || b.hints[spellPair(x, y)]:
		return x
	case !y.mayStretchTo(x) || covers(y, x) || b.hints[spellPair(y, x)]:
		return y
	}
	joined := x.Max(y).Mul(x.Min(y).Min(1)) // 0 and 1 give 0
	if members := slices.Concat(x.members(), y.members()); b.joined[joined] == nil && len(members) <= infer.SearchDepth {
		b.joined[joined] = members
	}
	return joined
}

// mayStretchTo reports whether x may be 1 when y is not.
func (x Int) mayStretchTo(y Int) bool {
	_, isEven := x.ExactDiv(2)
	return !isEven && !x.Equal(1).IsFalse() && x.unclamped() != y.unclamped()
}

// unclamped returns a size that is 1 exactly when x is, without the bounds that slicing leaves.
func (x Int) unclamped() Int {
	x = x.canonical()
	if n := x.node; n.Op == graph.Min || n.Op == graph.Max {
		for i, bound := range n.Args {
			if bound.Op == graph.Const && bound.Value.Int() != 1 && (bound.Value.Int() > 1) == (n.Op == graph.Min) {
				return Int{x.b, n.Args[1-i]}.unclamped()
			}
		}
	}
	return x
}

// BroadcastShapes returns the shape that some shapes broadcast to, if they do.
func (b *Builder) BroadcastShapes(shapes ...[]Int) []Int {
	joined := []Int{}
	for _, shape := range shapes {
		if extra := len(shape) - len(joined); extra > 0 {
			joined = slices.Concat(shape[:extra], joined)
		}
		for i, size := range shape {
			axis := len(joined) - len(shape) + i
			joined[axis] = b.join(joined[axis], size)
		}
	}
	return joined
}

// broadcast returns the operands with each size either 1 or that of a common shape. It leaves out the last few axes.
func (b *Builder) broadcast(operands []Array, skipped int) ([]Array, []Int) {
	shapes := make([][]Int, len(operands))
	for i, x := range operands {
		shapes[i] = x.Shape()[:x.rank-skipped]
	}
	shape, fitted := b.BroadcastShapes(shapes...), make([]Array, len(operands))
	for i, x := range operands {
		other := operands[(i+len(operands)-1)%len(operands)]
		fitted[i] = x.fit(shape[len(shape)-len(shapes[i]):], "the shapes do not agree: %v and %v", other, x)
	}
	return fitted, shape
}

// stretch is a node whose axis is repeated to a size, if it is 1 at run time.
type stretch struct {
	node *graph.Node
	elem tensor.Type // a 16-bit float shares its node with its f32, but the branch rounds it
	axis int
	size Int
}

// fit returns x with each of its first sizes either the constant 1 or the given one.
func (x Array) fit(sizes []Int, format string, args ...any) Array {
	b := x.b
	for axis, want := range sizes {
		have, key := x.Dim(axis), stretch{x.node, x.elem, axis, want}
		if have == want || have.Is(1) {
			continue
		}
		relabelled := func(size Int) Array { return x.with(x.node, replaced(x.Shape(), axis, size)) }
		if !have.mayStretchTo(want) {
			b.Agree(have, want, format, args...)
			x = relabelled(want)
			continue
		}
		stretched, found := lookup(b, func(s *scope) map[stretch]Array { return s.stretched }, key)
		if !found {
			b.Require(have.Equal(want).Or(have.Equal(1)), format, args...)
			stretched = b.Either(have.Equal(want), func() Array { return relabelled(want) }, func() Array {
				return relabelled(b.Int(1)).repeated(replaced(x.Shape(), axis, want))
			})
			b.scope().stretched[key] = stretched
		}
		x.node = stretched.node
	}
	return x
}

// replaced sets one item of a list, which it returns.
func replaced[T any](list []T, i int, item T) []T {
	list[i] = item
	return list
}

// BroadcastTo repeats x to a shape, as [Builder.Ints] takes it.
func (x Array) BroadcastTo(sizes ...any) Array {
	shape := x.b.Ints(sizes...)
	x.b.requireShape(shape)
	return x.FitTo(shape).repeated(shape)
}

// FitTo is [Array.BroadcastTo] for an operand of cell-wise work: sizes that are 1 at compile time stay so.
func (x Array) FitTo(shape []Int) Array {
	const format = "%v does not broadcast to the shape %v"
	x.b.Require(x.b.Bool(x.rank <= len(shape)), format, x, shape)
	return x.fit(shape[len(shape)-x.rank:], format, x, shape)
}

// repeated is BroadcastTo for an array each of whose sizes is the constant 1 or the shape's.
func (x Array) repeated(shape []Int) Array {
	if x.rank == 1 && len(shape) > 1 {
		x = x.Unsqueeze(0)
	}
	return x.with(x.b.g.Broadcast(x.node, graphSizes(shape)...), shape)
}
