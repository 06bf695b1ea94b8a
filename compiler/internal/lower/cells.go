package lower

import (
	"github.com/opcc/opcc/internal/backend/vmath"
	"github.com/opcc/opcc/internal/backend/vtype"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

func rounding(to vir.Rounding) func(*vir.Builder, vir.Vec) vir.Vec {
	return func(b *vir.Builder, x vir.Vec) vir.Vec { return b.Round(x, to) }
}

func identity(_ *vir.Builder, x vir.Vec) vir.Vec { return x }

// unary and binary give the vector code of the primitives on floats.
var unary = map[graph.Op]func(*vir.Builder, vir.Vec) vir.Vec{
	graph.Neg: (*vir.Builder).Neg, graph.Abs: (*vir.Builder).Abs, graph.Sqrt: (*vir.Builder).Sqrt,
	graph.Floor: rounding(vir.Down), graph.Ceil: rounding(vir.Up), graph.Trunc: rounding(vir.ToZero), graph.Rint: rounding(vir.ToEven),
	graph.Broadcast: identity,
	graph.Exp:       vmath.Exp, graph.Expm1: vmath.Expm1, graph.Log: vmath.Log, graph.Log1p: vmath.Log1p,
	graph.Log2: vmath.Log2, graph.Log10: vmath.Log10,
	graph.Sin: vmath.Sin, graph.Cos: vmath.Cos, graph.Tan: vmath.Tan,
	graph.Asin: vmath.Asin, graph.Acos: vmath.Acos, graph.Atan: vmath.Atan,
	graph.Sinh: vmath.Sinh, graph.Cosh: vmath.Cosh, graph.Tanh: vmath.Tanh,
	graph.Sigmoid: vmath.Sigmoid, graph.Erf: vmath.Erf,
}

var binary = map[graph.Op]func(*vir.Builder, vir.Vec, vir.Vec) vir.Vec{
	graph.Add: (*vir.Builder).Add, graph.Sub: (*vir.Builder).Sub, graph.Mul: (*vir.Builder).Mul, graph.Div: (*vir.Builder).Div,
	graph.Min: (*vir.Builder).Min, graph.Max: (*vir.Builder).Max,
	graph.Quotient: vmath.Quotient, graph.Remainder: vmath.Remainder, graph.Pow: vmath.Pow, graph.Atan2: vmath.Atan2,
}

var conditions = map[graph.Op]vir.Cond{
	graph.Equal: vir.Equal, graph.NotEqual: vir.NotEqual, graph.Less: vir.Less, graph.LessEqual: vir.LessEqual,
}

// cells evaluates cell-wise work on one bundle of vectors.
type cells struct {
	*lowerer
	fetch func(*graph.Node) vir.Vec // gives a matrix that is not computed here
	// invariant, unless it is nil, reports whether a division's divisor is invariant for long enough to use its
	// reciprocal.
	invariant    func(*graph.Node) bool
	values       map[*graph.Node]vir.Vec
	masks        map[*graph.Node]vir.Mask
	unnormalized map[*graph.Node]vir.Vec // see setUnnormalized
	quantised    map[*graph.Node]quantisedValue
}

func (l *lowerer) newCells(fetch func(*graph.Node) vir.Vec) *cells {
	return &cells{
		lowerer: l, fetch: fetch,
		values: map[*graph.Node]vir.Vec{}, masks: map[*graph.Node]vir.Mask{}, unnormalized: map[*graph.Node]vir.Vec{},
		quantised: map[*graph.Node]quantisedValue{},
	}
}

func (c *cells) value(n *graph.Node) vir.Vec {
	v := c.values[n]
	switch {
	case v != nil:
		return v
	case n.Type.IsScalar():
		return c.scalar(n)
	}
	v = c.fetch(n)
	c.values[n] = v
	return v
}

func (c *cells) mask(n *graph.Node) vir.Mask {
	if m := c.masks[n]; m != nil {
		return m
	}
	return vtype.Compare(c.Builder, n.Type.Elem, c.value(n), vir.NotEqual, c.Const(0))
}

// compute evaluates a node whose arguments are available. A multiplication that is part of an FMA is left to its user.
func (c *cells) compute(n *graph.Node) {
	c.at(n)
	switch {
	case c.contracted(n):
	case n.Op.IsPredicate():
		c.setTruth(n, c.predicate(n))
	case n.Op == graph.Convert:
		c.convert(n)
	case n.Op == graph.Select:
		c.values[n] = c.Select(c.mask(n.Args[0]), c.value(n.Args[1]), c.value(n.Args[2]))
	case !n.Type.IsFloat() && n.Op != graph.Broadcast:
		c.computeInteger(n)
	case hasNonPositiveExponent(n):
		c.values[n] = c.apply(n, vmath.ExpNonPositive)
	case n.Op == graph.Div && c.invariant != nil && c.invariant(n) && !c.group.Recomputed[n]:
		c.values[n] = c.divideByInvariant(c.value(n.Args[0]), c.value(n.Args[1]).At(0))
	case len(n.Args) == 1:
		c.values[n] = c.apply(n, unary[n.Op])
	case c.contracted(n.Args[0]) || c.contracted(n.Args[1]):
		c.values[n] = c.multiplyAdd(n)
	default:
		x, y := c.value(n.Args[0]), c.value(n.Args[1])
		c.values[n] = c.inBatches(max(len(x), len(y)), func(batch func(vir.Vec) vir.Vec) vir.Vec { return binary[n.Op](c.Builder, batch(x), batch(y)) })
	}
}

func (c *cells) apply(n *graph.Node, f func(*vir.Builder, vir.Vec) vir.Vec) vir.Vec {
	x := c.value(n.Args[0])
	return c.inBatches(len(x), func(batch func(vir.Vec) vir.Vec) vir.Vec { return f(c.Builder, batch(x)) })
}

// inBatches applies work to a bundle of vectors in equal batches that fit in the registers.
func (c *cells) inBatches(vectors int, work func(batch func(vir.Vec) vir.Vec) vir.Vec) (v vir.Vec) {
	batchSize := c.Target().Registers / 4
	batches := (vectors + batchSize - 1) / batchSize
	for i := range batches {
		v = append(v, work(func(x vir.Vec) vir.Vec {
			if len(x) == 1 {
				return x
			}
			return x[i*vectors/batches : (i+1)*vectors/batches]
		})...)
	}
	return v
}

func (l *lowerer) contracted(n *graph.Node) bool {
	return l.Target().FastFMA && l.group.Contracted[n]
}

func (c *cells) predicate(n *graph.Node) vir.Mask {
	x, y := n.Args[0], n.Args[1]
	switch n.Op {
	case graph.And:
		return c.MaskAnd(c.mask(x), c.mask(y))
	case graph.Or:
		return c.MaskOr(c.mask(x), c.mask(y))
	}
	return vtype.Compare(c.Builder, x.Type.Elem, c.value(x), conditions[n.Op], c.value(y))
}

// multiplyAdd evaluates a sum or a difference, one side of which is a contracted multiplication.
func (c *cells) multiplyAdd(n *graph.Node) vir.Vec {
	product, other, subtract := n.Args[0], n.Args[1], c.MulSub
	if c.contracted(other) {
		product, other, subtract = other, product, c.NegMulAdd
	}
	x, y, z := c.value(product.Args[0]), c.value(product.Args[1]), c.value(other)
	if n.Op == graph.Sub {
		return subtract(x, y, z)
	}
	return c.MulAdd(x, y, z)
}

// scalars evaluates maths functions of scalars, and conversions of 16-bit floats.
func (l *lowerer) scalars(stage *fused.Stage) {
	c := l.newCells(nil)
	for _, n := range stage.Nodes {
		c.compute(n)
		l.setScalar(n, c.value(n))
	}
}
