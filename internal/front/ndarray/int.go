package ndarray

import (
	"math"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Int is a symbolic integer, such as a size or an index, whose arithmetic saturates. Two that are == have one value.
// Where a method takes any, that is an Int or an int.
type Int struct {
	b    *Builder
	node *graph.Node
}

// Int returns an Int or an int as an Int.
func (b *Builder) Int(v any) Int {
	if x, ok := v.(Int); ok {
		return x
	}
	return Int{b, b.g.Int(v.(int))}
}

// Ints is [Builder.Int] for a list, in which a []Int or an []int stands for its items.
func (b *Builder) Ints(values ...any) []Int {
	list := []Int{}
	for _, v := range values {
		switch v := v.(type) {
		case []Int:
			list = append(list, v...)
		case []int:
			for _, item := range v {
				list = append(list, b.Int(item))
			}
		default:
			list = append(list, b.Int(v))
		}
	}
	return list
}

// Size returns an integer node that is known not to be negative.
func (b *Builder) Size(n *graph.Node) Int {
	b.scope().sizes[n] = n.Op != graph.Const
	return Int{b, n}
}

// Node returns the integer in the graph.
func (x Int) Node() *graph.Node { return x.node }

func (x Int) size() graph.Size { return graph.SizeOf(x.node) }

func graphSizes(shape []Int) []graph.Size {
	sizes := make([]graph.Size, len(shape))
	for i, x := range shape {
		sizes[i] = x.size()
	}
	return sizes
}

func (x Int) String() string { return infer.SpellSize(x.size(), infer.SearchDepth) }

// Const returns the value, if it is known at compile time.
func (x Int) Const() (v int, known bool) { return x.size().N, x.node.Op == graph.Const }

// Is reports whether x is known to be v.
func (x Int) Is(v int) bool { return x.size() == graph.Size{N: v} }

func (x Int) apply(op graph.Op, y any) Int { return Int{x.b, x.b.g.Cell(op, x.node, x.b.Int(y).node)} }

// Add returns x + y.
func (x Int) Add(y any) Int { return x.apply(graph.Add, y) }

// Sub returns x - y.
func (x Int) Sub(y any) Int { return x.apply(graph.Sub, y) }

// Mul returns x * y.
func (x Int) Mul(y any) Int { return x.apply(graph.Mul, y) }

// Neg returns -x.
func (x Int) Neg() Int { return x.b.Int(0).Sub(x) }

// Div returns x / y, rounded toward zero.
func (x Int) Div(y any) Int {
	by := x.b.Int(y)
	x.b.Require(by.Equal(0).Not(), "an integer is divided by 0")
	if q, exact := x.ExactDiv(by); exact {
		return q
	}
	return x.apply(graph.Quotient, by)
}

// ExactDiv returns x / y if x is known to be a multiple of y.
func (x Int) ExactDiv(y any) (q Int, exact bool) {
	n := x.b.g.ExactQuotient(x.node, x.b.Int(y).node)
	return Int{x.b, n}, n != nil
}

// CeilDiv returns x / y rounded up, for x >= 0 and y > 0.
func (x Int) CeilDiv(y any) Int {
	if q, exact := x.ExactDiv(y); exact {
		return q
	}
	if by, known := x.b.Int(y).Const(); known && by < math.MaxInt32 {
		return x.Add(by - 1).Div(by)
	}
	return x.Div(y).Add(x.Mod(y).Min(1)) // x + y might saturate
}

// Mod returns what [Int.Div] leaves over.
func (x Int) Mod(y any) Int {
	if _, exact := x.ExactDiv(y); exact {
		return x.b.Int(0)
	}
	return x.apply(graph.Remainder, y)
}

// Min returns the lesser of x and y.
func (x Int) Min(y any) Int { return x.extreme(graph.Min, x.b.Int(y)) }

// Max returns the greater of x and y.
func (x Int) Max(y any) Int { return x.extreme(graph.Max, x.b.Int(y)) }

func (x Int) extreme(op graph.Op, y Int) Int {
	for _, ordered := range [][2]Int{{x, y}, {y, x}} {
		if !x.b.atMost(ordered[0].node, ordered[1].node, infer.SearchDepth) {
			continue
		}
		if op == graph.Min {
			return ordered[0]
		}
		return ordered[1]
	}
	return x.apply(op, y)
}

// Product multiplies sizes.
func (b *Builder) Product(sizes ...Int) Int {
	return Int{b, b.g.Size(b.g.Product(graphSizes(sizes)...))}
}

// AtMost returns x <= y.
func (x Int) AtMost(y any) Bool {
	b, bound := x.b, x.b.Int(y)
	switch truth := b.g.Cell(graph.LessEqual, x.node, bound.node); {
	case truth.Op == graph.Const:
		return Bool{b, truth}
	case b.atMost(x.node, bound.node, infer.SearchDepth):
		return b.Bool(true)
	case b.atMost(bound.Add(1).node, x.node, infer.SearchDepth):
		return b.Bool(false)
	default:
		return Bool{b, truth}
	}
}

// AtLeast returns x >= y.
func (x Int) AtLeast(y any) Bool { return x.b.Int(y).AtMost(x) }

// Less returns x < y.
func (x Int) Less(y any) Bool { return x.AtLeast(y).Not() }

// Equal returns x == y.
func (x Int) Equal(y any) Bool {
	x, other := x.canonical(), x.b.Int(y).canonical()
	if x.AtMost(other).IsFalse() || other.AtMost(x).IsFalse() {
		return x.b.Bool(false)
	}
	return Bool{x.b, x.b.g.Cell(graph.Equal, x.node, other.node)}
}

// atMost reports whether it can prove x <= y, looking so many operations deep.
func (b *Builder) atMost(x, y *graph.Node, depth int) bool {
	isConst := func(n *graph.Node, test func(int) bool) bool { return n.Op == graph.Const && test(n.Value.Int()) }
	isSize, _ := lookup(b, func(s *scope) map[*graph.Node]bool { return s.sizes }, y)
	switch {
	case x.Op == graph.Const && y.Op == graph.Const:
		return x.Value.Int() <= y.Value.Int()
	case x == y, isConst(y, func(v int) bool { return v == math.MaxInt }), isSize && isConst(x, func(v int) bool { return v <= 0 }):
		return true
	case depth == 0:
		return false
	}
	b.Spend(1)
	holds := func(x, y *graph.Node) bool { return b.atMost(x, y, depth-1) }
	nonNegative := func(n *graph.Node) bool { return holds(b.g.Int(0), n) }
	switch {
	case x.Op == graph.Min && (holds(x.Args[0], y) || holds(x.Args[1], y)), y.Op == graph.Max && (holds(x, y.Args[0]) || holds(x, y.Args[1])):
		return true
	case x.Op == graph.Max:
		return holds(x.Args[0], y) && holds(x.Args[1], y)
	case y.Op == graph.Min:
		return holds(x, y.Args[0]) && holds(x, y.Args[1])
	case y.Op == graph.Select:
		return holds(x, y.Args[1]) && holds(x, y.Args[2])
	case (y.Op == graph.Quotient || y.Op == graph.Remainder) && x.Op == graph.Const:
		return x.Value.Int() <= 0 && nonNegative(y.Args[0]) && nonNegative(y.Args[1])
	}
	return b.g.ProvesAtMost(x, y, func(variable *graph.Node) bool { return (variable != y || !x.IsZero()) && nonNegative(variable) })
}

// canonical returns the simplest integer that x has been checked to equal.
func (x Int) canonical() Int {
	for {
		simpler, found := lookup(x.b, func(s *scope) map[Int]Int { return s.equal }, x)
		if !found {
			return x
		}
		x = simpler
	}
}

// Agree requires two integers to be equal, with a message as for [Builder.Require], and returns the simpler one.
func (b *Builder) Agree(x, y Int, format string, args ...any) Int {
	if x == y {
		return x
	}
	b.learn(x, y)
	b.Require(x.Equal(y), format, args...)
	if x, y = x.canonical(), y.canonical(); y.node.Op == graph.Const || x.node.Op != graph.Const && y.node.ID < x.node.ID {
		x, y = y, x
	}
	if x != y {
		b.scope().equal[y] = x
	}
	return x
}

// Bool is a symbolic truth value.
type Bool struct {
	b    *Builder
	node *graph.Node
}

// Bool returns a constant.
func (b *Builder) Bool(v bool) Bool { return Bool{b, b.g.Const(tensor.Scalar(v))} }

// IsTrue reports whether p is known to be true here.
func (p Bool) IsTrue() bool { return p.b.g.Holds(p.node) }

// IsFalse reports whether p is known to be false here.
func (p Bool) IsFalse() bool { return p.Not().IsTrue() }

// Not returns the opposite of p.
func (p Bool) Not() Bool {
	g, n := p.b.g, p.node
	switch {
	case n.Op == graph.Equal && n.Args[1] == p.b.Bool(false).node:
		return Bool{p.b, n.Args[0]}
	case n.Op == graph.LessEqual && n.Args[0].Type.Elem == tensor.Int:
		return Bool{p.b, g.Cell(graph.Less, n.Args[1], n.Args[0])}
	case n.Op == graph.Less && n.Args[0].Type.Elem == tensor.Int:
		return Bool{p.b, g.Cell(graph.LessEqual, n.Args[1], n.Args[0])}
	}
	return Bool{p.b, g.Cell(graph.Equal, n, p.b.Bool(false).node)}
}

// And returns whether both are true.
func (p Bool) And(q Bool) Bool { return Bool{p.b, p.b.g.Cell(graph.And, p.node, q.node)} }

// Or returns whether either is true.
func (p Bool) Or(q Bool) Bool { return Bool{p.b, p.b.g.Cell(graph.Or, p.node, q.node)} }

// Choose returns x if p is true, and otherwise y. Each is an Int or an int.
func (p Bool) Choose(x, y any) Int {
	switch {
	case p.IsTrue():
		return p.b.Int(x)
	case p.IsFalse():
		return p.b.Int(y)
	}
	return Int{p.b, p.b.g.Cell(graph.Select, p.node, p.b.Int(x).node, p.b.Int(y).node)}
}
