package graph

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// Cell returns a cell-wise op other than Convert and Broadcast. It converts the conditions of And, Or and Select to
// the type that they need; all other arguments must have one element type already.
func (b *Builder) Cell(op Op, args ...*Node) *Node {
	t := cellType(op, args)
	if op == And || op == Or || op == Select {
		args = b.conditions(op, t, args)
	}
	if n := b.fold(op, args); n != nil {
		return n
	}
	if n := b.simplify(op, t, args); n != nil {
		return n
	}
	if t == Scalar(tensor.Int) && op != Quotient && op != Select {
		return b.integer(op, args)
	}
	return b.pure(op, t, args...)
}

func cellType(op Op, args []*Node) Type {
	t := Scalar(args[len(args)-1].Type.Elem)
	for _, a := range args {
		if a.Type.Rows != One {
			t.Rows = a.Type.Rows
		}
		if a.Type.Cols != One {
			t.Cols = a.Type.Cols
		}
		t.Batch = t.Batch.Broadcast(a.Type.Batch)
	}
	if op.IsPredicate() && t.Elem == tensor.Bool {
		t.Elem = args[0].Type.Elem
	}
	if op.IsPredicate() && (t.IsScalar() || !t.IsFloat()) {
		t.Elem = tensor.Bool
	}
	return t
}

// conditions returns args with its truth values in the form that a result of type t takes.
func (b *Builder) conditions(op Op, t Type, args []*Node) []*Node {
	args = slices.Clone(args)
	for i, a := range args {
		switch {
		case op == Select && i > 0:
		case t.IsScalar():
			args[i] = b.Convert(a, tensor.Bool)
		case !Holds(t.Elem, a.Type.Elem) && !a.Op.IsPredicate() && (a.Type.Elem != tensor.Int || !t.IsFloat()):
			// Narrowing might make a value false.
			args[i] = b.Convert(b.Cell(NotEqual, a, b.Number(a.Type.Elem, 0)), t.Elem)
		default:
			args[i] = b.Convert(a, t.Elem)
		}
	}
	return args
}

// Convert returns x in another element type. A Bool is true unless x is 0.
func (b *Builder) Convert(x *Node, elem tensor.Type) *Node {
	t := x.Type
	t.Elem = elem
	switch through := intermediate(x.Type, elem); {
	case t == x.Type:
		return x
	case x.Op == Const && t.IsScalar() && elem != tensor.Bool:
		return b.Const(x.Value.Convert(elem))
	case through != tensor.Invalid:
		return b.convertThrough(x, through, elem)
	case elem == tensor.Bool && !x.Op.IsPredicate():
		return b.Convert(b.Cell(NotEqual, x, b.Number(x.Type.Elem, 0)), elem)
	case x.Op == Iota && t.IsFloat() && x.Type.Elem == tensor.Float64:
		return b.Iota(elem, t.Rows)
	case x.Op == Broadcast && t.FitsKernels():
		return b.Broadcast(b.Convert(x.Args[0], elem), t.Shape()...)
	case x.Op == Convert && elem != tensor.String && skipsConversion(x, elem):
		return b.Convert(x.Args[0], elem)
	case x.Op == Select && t.FitsKernels() && Computed(elem) == elem && choosesScalars(x):
		return b.Cell(Select, x.Args[0].Args[0], b.Convert(x.Args[1], elem), b.Convert(x.Args[2], elem))
	}
	return b.pure(Convert, t, x)
}

// skipsConversion reports whether converting the argument of a conversion gives what converting its result would. A
// float saturates where an integer wraps.
func skipsConversion(conversion *Node, to tensor.Type) bool {
	from, through := conversion.Args[0].Type, conversion.Type.Elem
	saturates := from.IsSizedInt() && through.IsFloat() && !to.IsFloat() && !Holds(to, from.Elem)
	return Holds(through, from.Elem) && !saturates && intermediate(from, to) == tensor.Invalid
}

// choosesScalars reports whether a Select picks one of two scalars by a matrix of Bools, and so can do it in any type.
func choosesScalars(n *Node) bool {
	test := n.Args[0]
	return test.Op == Convert && test.Args[0].Type.Elem == tensor.Bool && !n.Type.IsScalar() && n.Args[1].Type.IsScalar() && n.Args[2].Type.IsScalar()
}

// Broadcast repeats x to a shape. Each size of x is One, or the same already.
func (b *Builder) Broadcast(x *Node, sizes ...Size) *Node {
	t := Shaped(x.Type.Elem, sizes...)
	if t == x.Type {
		return x
	}
	if x.Op == Broadcast {
		x = x.Args[0]
	}
	if slices.Equal(x.Type.Aligned(t.Rank()), t.Shape()) {
		return b.Reshape(x, sizes...)
	}
	return b.pure(Broadcast, t, x)
}

// fold returns the constant that op gives on constant scalars, or nil.
func (b *Builder) fold(op Op, args []*Node) *Node {
	var values [3]tensor.Tensor
	for i, a := range args {
		if !a.IsScalarConst() {
			return nil
		}
		values[i] = a.Value
	}
	if v, ok := Eval(op, values[:len(args)]...); ok {
		return b.Const(v)
	}
	return nil
}

// simplify applies the identities that hold for every value, NaN and -0 included. It returns nil if none does.
func (b *Builder) simplify(op Op, t Type, args []*Node) *Node {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == Select && x.IsScalarConst():
		if x.Value.Float64() != 0 {
			y = args[1]
		}
		return b.Broadcast(y, t.Shape()...)
	case op == Select && args[1] == y:
		return b.Broadcast(y, t.Shape()...)
	case op == Neg && x.Op == Neg && t.IsFloat():
		return x.Args[0]
	case (op == Min || op == Max) && x == y:
		return x
	case (op == Mul || op == Div || op == Quotient && !t.IsFloat()) && isNumber(y, 1), op == Sub && isNumber(y, 0):
		return x
	case op == Mul && isNumber(x, 1):
		return y
	case op == Add && x.Op == Const && t.Elem == tensor.String && x.Value.Text() == "":
		return y
	case op == NotEqual && x.Op == Convert && x.Args[0].Type.Elem == tensor.Bool && x.Type.Elem != tensor.String && isNumber(y, 0):
		return x.Args[0]
	case (op == And || op == Or) && x.Op.IsPredicate() && x.Type == t && y.IsScalarConst() && (y.Value.Float64() != 0) == (op == And):
		return x
	case (op == And || op == Or) && t.IsScalar():
		return simplifyLogic(op, x, y)
	case op.IsPredicate() && x.Type == Scalar(tensor.Int) && y.Type == x.Type:
		if d, ok := b.sizes.difference(x, y); ok {
			return b.fold(op, []*Node{b.Int(d), b.Int(0)})
		}
	}
	return nil
}

func simplifyLogic(op Op, x, y *Node) *Node {
	if x.Op == Const {
		x, y = y, x
	}
	switch {
	case x == y || y.Op == Const && y.Value.Bool() == (op == And):
		return x
	case y.Op == Const:
		return y
	}
	return nil
}

// isNumber reports whether n is the constant v, with the same sign.
func isNumber(n *Node, v float64) bool {
	return n.IsScalarConst() && math.Float64bits(n.Value.Float64()) == math.Float64bits(v)
}

// integer returns integer arithmetic that cannot fail. It goes in the outermost block that has its arguments,
// so that a size is the same node in every branch and iteration.
func (b *Builder) integer(op Op, args []*Node) *Node {
	p, isPolynomial := b.sizes.apply(op, args)
	if isPolynomial {
		if c, ok := p.constant(); ok {
			return b.Int(c)
		}
		if n := b.sizes.nodes[p]; n != nil && b.isVisible(n) {
			return n
		}
	}
	depth := 0
	for _, a := range args {
		depth = max(depth, int(b.depths[a.ID]))
	}
	t := Scalar(tensor.Int)
	n := b.intern(keyOf(op, t, args), Node{Op: op, Type: t, Args: slices.Clone(args)}, depth)
	if isPolynomial {
		b.sizes.record(n, p)
	}
	return n
}

// isVisible reports whether n, a node that the size algebra knows, is in a block that is still open.
func (b *Builder) isVisible(n *Node) bool {
	if _, isArithmetic := b.sizes.forms[n]; isArithmetic {
		return b.known[keyOf(n.Op, n.Type, n.Args)] == n
	}
	return true // a variable of a polynomial is visible wherever the polynomial is
}
