package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// attention is scaled dot-product attention in progress. The operators differ in how they lay out its inputs, and in
// which steps they take between the two products, and in what order.
//
// Queries, keys and values have the shape [batch, heads, tokens, size]. Where a group of heads shares its keys and
// values, the scores have an axis for the groups and one for their heads, so that the products broadcast and copy nothing.
type attention struct {
	*Call
	scores, values array
	shape          []integer // of the scores as the operators see them: [batch, heads, queries, keys]
	groups         integer
}

// attend starts with the scores. A scale of nil stands for the inverse square root of a head's size.
func (c *Call) attend(q, k, v array, scale any) *attention {
	k = k.Conform("the keys", q.Dim(0), k.Dim(1), k.Dim(2), q.Dim(3))
	v = v.Conform("the values", k.Shape()[:3], v.Dim(3))
	a := &attention{Call: c, shape: c.Ints(q.Shape()[:3], k.Dim(2)), groups: k.Dim(1)}
	c.Require(a.groups.AtLeast(1).And(q.Dim(1).Mod(a.groups.Max(1)).Equal(0)), "%v heads of queries cannot share %v heads of keys", q.Dim(1), a.groups)
	if scale == nil {
		scale = q.Like(q.Dim(3)).Sqrt().Reciprocal()
	}
	q = a.grouped(q)
	if q.Rank() > k.Rank() {
		k, v = k.Unsqueeze(2), v.Unsqueeze(2)
	}
	a.scores, a.values = q.MatMul(k.T()).Mul(scale), v
	return a
}

// grouped divides the axis of heads in x, if they share keys.
func (a *attention) grouped(x array) array {
	switch heads := a.shape[1]; {
	case heads == a.groups:
		return x
	case x.Dim(1).Is(1) && !heads.Is(1):
		return x.Unsqueeze(1)
	default:
		return x.Unflatten(1, a.groups, heads.Div(a.groups))
	}
}

// ungrouped is the inverse of grouped.
func ungrouped(x array) array { return x.Merge(1, x.Rank()-2) }

// operand prepares x, which broadcasts to the shape of the scores, for cell-wise work with them.
func (a *attention) operand(x array) array {
	return a.grouped(x.FitTo(a.shape).Along(4-x.Rank(), 4))
}

// positions numbers the queries (axis 2) or the keys (axis 3).
func (a *attention) positions(axis int) array {
	a.Require(a.shape[axis].AtMost(math.MaxInt32), "a sequence of %v tokens is too long", a.shape[axis])
	return a.Iota(tensor.Int32, a.shape[axis]).Along(axis, 4) // as wide as an f32, so the kernel keeps its lanes
}

// add adds a bias, which may be absent, to the scores.
func (a *attention) add(bias array) {
	if bias.Exists() {
		a.scores = a.scores.Add(a.operand(bias).As(a.scores.Elem()))
	}
}

// perQuery is operand for a value of each query, which it repeats for every head of every sequence. A mask that is
// computed from that has the shape of the scores, and fuses with them. One that the heads shared would be stored, in
// memory that grows with the square of the length.
func (a *attention) perQuery(x array) array {
	return a.operand(x).BroadcastTo(a.scores.Shape()[:a.scores.Rank()-1], 1)
}

// keep masks the scores, except where an operand of bools is true.
func (a *attention) keep(visible array) { a.scores = visible.Where(a.scores, math.Inf(-1)) }

// causal masks the keys after each query's position, which counts from the first key that is not past.
func (a *attention) causal(positions array, past integer) {
	a.keep(a.operand(a.positions(3).Sub(past)).AtMost(a.perQuery(positions)))
}

// softcap holds the scores within the bound that the attribute gives, and reports whether it gives one.
func (a *attention) softcap() bool {
	bound := a.floatAttr("softcap", 0)
	if bound > 0 {
		a.scores = a.scores.Div(bound).Apply(graph.Tanh).Mul(bound)
	}
	return bound > 0
}

// softmax turns the scores into weights. A sink, which may be absent, is the score of one more key that has no value.
func (a *attention) softmax(sink array) {
	if !sink.Exists() {
		a.scores = a.scores.Softmax(-1)
		return
	}
	sink = a.operand(sink)
	greatest := a.scores.Reduce(graph.ReduceMax, -1).Max(sink)
	e := a.scores.Sub(greatest).Exp()
	a.scores = e.Div(e.Sum(-1).Add(sink.Sub(greatest).Exp()))
}

// result returns the weighted sums of the values.
func (a *attention) result() array {
	return ungrouped(a.scores.As(a.values.Elem()).MatMul(a.values))
}

// splitHeads turns [batch, tokens, heads * size] into [batch, heads, tokens, size].
func splitHeads(x array, name string, heads int) array {
	return unflattenHeads(x, name, heads).Transpose(0, 2, 1, 3)
}

// unflattenHeads turns [batch, tokens, heads * size] into [batch, tokens, heads, size].
func unflattenHeads(x array, name string, heads any) array {
	x.RequireRank(name, 3, 3)
	size := x.Dim(2).Div(heads)
	x.Builder().Agree(size.Mul(heads), x.Dim(2), "%v, which is %v, does not divide into %v heads", name, x, heads)
	return x.Unflatten(2, heads, size)
}

// joinHeads is the inverse of splitHeads.
func joinHeads(x array) array { return x.Transpose(0, 2, 1, 3).Merge(2, 4) }

// cached returns the keys or the values after those of a cache, which may be absent.
func cached(past, x array) array {
	if !past.Exists() {
		return x
	}
	return ndarray.Concat(2, past, x)
}

// requirePair fails unless two inputs are both given or both left out.
func (c *Call) requirePair(i int, names string) {
	c.Require(c.Bool(c.in(i).Exists() == c.in(i+1).Exists()), "%v must be given together", names)
}
