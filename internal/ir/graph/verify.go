package graph

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/tensor"
)

// Verify reports a fault of the compiler in f: an ID that is repeated or out of range, a node used where it is not
// visible, or arguments and types that do not suit an op. It does not judge what only a Check can, such as the
// number of cells in a Reshape, nor the operands of a routine.
func Verify(f *Func) error {
	v := verifier{visible: make([]*Node, f.NumNodes), seen: make([]bool, f.NumNodes)}
	v.block(f.Body)
	if v.err == nil && (len(f.Body.Params) != len(f.Sizes)+len(f.Params) || len(f.Body.Results) != len(f.Results)) {
		return fmt.Errorf("func %s: the body does not fit the declaration", f.Name)
	}
	for i, d := range f.Results {
		if v.err == nil && f.Body.Results[i].Type != d.Type {
			v.fail(f.Body.Results[i], "the result "+d.Name+" is declared as "+d.Type.String())
		}
	}
	if v.err != nil {
		return fmt.Errorf("func %s: %w", f.Name, v.err)
	}
	return nil
}

type verifier struct {
	visible []*Node
	seen    []bool
	err     error
}

func (v *verifier) fail(n *Node, fault string) {
	if v.err == nil {
		v.err = fmt.Errorf("%v: %v = %v%s at %v: %s", n, n.Type, n.Op, listed(n.Args), n.Pos, fault)
	}
}

func (v *verifier) define(n *Node) {
	if n.ID >= len(v.seen) || v.seen[n.ID] {
		v.fail(n, "the ID is repeated or out of range")
		return
	}
	v.seen[n.ID], v.visible[n.ID] = true, n
}

func (v *verifier) use(user *Node, nodes ...*Node) {
	for _, n := range nodes {
		if n.ID >= len(v.visible) || v.visible[n.ID] != n {
			v.fail(user, n.String()+" is not visible here")
		}
	}
}

func (v *verifier) sizes(n *Node) {
	for _, s := range n.Type.Sizes() {
		if !s.Known() {
			v.use(n, s.Node)
		}
		if s.N < 0 || !s.Known() && (s.Node.Op == Const || s.Node.Type != Scalar(tensor.Int)) {
			v.fail(n, "a size is malformed")
		}
	}
}

func (v *verifier) block(b *Block) {
	for i, p := range b.Params {
		if v.define(p); p.Op != Param || p.Index != i {
			v.fail(p, "it is not the parameter that its place says")
		}
	}
	for _, n := range b.Nodes {
		v.use(n, n.Args...)
		v.sizes(n)
		for _, inner := range n.Blocks {
			v.block(inner)
		}
		if arity := n.Op.Row().Arity; arity != Variadic && len(n.Args) != arity || v.err == nil && !isWellTyped(n) {
			v.fail(n, "the arguments or the type do not suit the op")
		}
		v.define(n)
	}
	for _, p := range b.Params {
		v.sizes(p)
	}
	for _, r := range b.Results {
		v.use(r, r)
	}
	for _, n := range slices.Concat(b.Params, b.Nodes) {
		if v.err == nil {
			v.visible[n.ID] = nil
		}
	}
}

func isWellTyped(n *Node) bool {
	t := n.Type
	switch n.Op {
	case Invalid, Param:
		return false
	case Const:
		return t == TypeOf(n.Value)
	case Library, SparseCall:
		return n.Text != ""
	case Iota:
		return t.IsFloat() && t.Cols == One
	}
	if len(n.Args) == 0 {
		return false
	}
	x := n.Args[0].Type
	switch {
	case n.Op.Has(OnMatrices) && (t.IsBatched() || x.IsBatched()):
		return false
	case n.Op == Permute:
		return t == Shaped(x.Elem, Permuted(x.Shape(), n.Axes.Of(x.Rank()))...)
	case n.Op == View:
		return t.Elem == x.Elem && len(n.Args) == 2+t.Rank() && !t.IsScalar()
	case n.Op.IsRowwise():
		return suitsCells(n) && (t.Elem == x.Elem || n.Op.Has(NHWC) && x.Elem.Size() == 1) && (t.Batch == x.Batch || n.Op.IsConvolution()) &&
			(t.Rows == x.Rows || n.Op.Has(NHWC) || n.Op == Conv1D || n.Op == ConvPlanes || n.Op == ConvGradFilter)
	}
	switch n.Op {
	case ReduceSum, ReduceProd, ReduceMin, ReduceMax:
		return suitsCells(n) && t == aggregateType(n.Axis, x) && (n.Axis != AllCells || !x.IsBatched())
	case MatMul:
		y := n.Args[1].Type
		return suitsCells(n) && x.Elem == y.Elem && x.Cols == y.Rows && t == productType(x, y)
	case ByteMatMul:
		y := n.Args[1].Type
		return x.Elem == tensor.Uint8 && y.Elem == tensor.Int8 && x.Cols == y.Rows && t == productType(x, y).WithElem(tensor.Int32) &&
			n.Args[ZeroPointArg].Type == Scalar(tensor.Int32) && (len(n.Args) == ColumnSumsArg || n.Args[ColumnSumsArg].Type == y.WithMatrix(One, y.Cols).WithElem(tensor.Int32))
	case BlockMatMul:
		return t == x.WithMatrix(x.Rows, t.Cols).WithElem(tensor.Float32) && x.Cols.Known() && x.Cols.N%n.WeightBlocks().Size == 0 &&
			(x.Elem == tensor.Float32 && len(n.Args) == LeftScalesArg || x.Elem == tensor.Int8 && len(n.Args) == LeftSumsArg+1)
	case Transpose:
		return t == x.WithMatrix(x.Cols, x.Rows)
	case Reshape:
		return t.Elem == x.Elem
	case Slice:
		return t.FitsKernels() && t.Elem == x.Elem && (t.Rows == One || t.Cols == x.Cols)
	case UpdateSlice:
		return t.FitsKernels() && t == x && n.Args[1].Type.Elem == t.Elem
	case Gather:
		return t.FitsKernels() && t == Type{Elem: x.Elem, Rows: n.Args[1].Type.Rows, Cols: x.Cols}
	case RowIndices:
		return t == Type{Elem: tensor.Int, Rows: n.Args[1].Type.Rows, Cols: One}
	case Scatter:
		return t.IsFloat() && t.Elem == x.Elem && t.Cols == x.Cols && x.Rows == n.Args[1].Type.Rows
	case Watch:
		return false
	case Concat:
		return t.FitsKernels() && !slices.ContainsFunc(n.Args, func(part *Node) bool { return part.Type.Elem != t.Elem })
	case Densify, SparseMask, GatherRows, SDDMM, SparseReduce, SpMM, TransposedSpMM:
		return (t.IsFloat() || n.Op == GatherRows) && t.Elem == x.Elem && len(n.Args) > IntBytesArg && !t.IsScalar() && !x.IsScalar()
	case Check:
		return x == Scalar(tensor.Bool) && n.Effect
	case Extract:
		return isWellTypedExtract(n)
	case If, While, For:
		return isWellTypedControl(n)
	}
	return isWellTypedCell(n)
}

// suitsCells reports whether a kernel can do a reduction, a product or row-wise work in the node's element type.
func suitsCells(n *Node) bool {
	switch t := n.Type; {
	case n.Op.Has(ClosedOnInts) && n.Reducer != ReduceMin && n.Reducer != ReduceMax:
		return t.IsFloat() || t.IsSizedInt() && t.Elem.Size() >= 4
	case n.Op.IsAggregate() || n.Op == Scan:
		return t.FitsKernels() && !t.IsHalf()
	default:
		return t.IsFloat() || t.FitsKernels() && n.Op.Has(Moves) || n.Op == Im2row && t.Elem == tensor.Uint8
	}
}

func isWellTypedCell(n *Node) bool {
	t, x := n.Type, n.Args[len(n.Args)-1].Type
	for i, a := range n.Args {
		elem := x.Elem
		if t.IsScalar() && (n.Op == And || n.Op == Or || n.Op == Select && i == 0) {
			elem = tensor.Bool
		}
		if s := a.Type; s.Elem != elem || s.Rows != One && s.Rows != t.Rows || s.Cols != One && s.Cols != t.Cols || s.Batch.Broadcast(t.Batch) != t.Batch || t.Batch.Broadcast(s.Batch) != t.Batch {
			return false
		}
	}
	switch op := n.Op; {
	case !t.IsScalar() && t.Elem == tensor.String:
		return false
	case op == Convert:
		return t.SameShape(x)
	case op == Broadcast:
		return t.Elem == x.Elem
	case t != cellType(op, n.Args) || x.IsHalf():
		return false
	case op.Has(OnBits):
		return t.IsSizedInt()
	case op.NeedsFloats():
		return t.IsFloat()
	}
	return n.Op.IsPredicate() || n.Op == Select || t.IsFloat() || t.Elem.IsInteger() || n.Op == Add && t.Elem == tensor.String
}

func isWellTypedExtract(n *Node) bool {
	switch from := n.Args[0]; from.Op {
	case If:
		return extracts(n, from.Blocks[0].Results) && extracts(n, from.Blocks[1].Results)
	case While, For:
		_, params, _ := from.Carried()
		return extracts(n, params)
	default:
		return from.Op == Library
	}
}

// extracts reports whether the Extract n has the type of the value that it selects. A size that is another Extract of
// the same node counts as the value which that one selects.
func extracts(n *Node, values []*Node) bool {
	return n.Index < len(values) && matches(n.Type, values[n.Index].Type, values, func(size *Node) int {
		if size.Op == Extract && size.Args[0] == n.Args[0] {
			return size.Index
		}
		return -1
	})
}

// matches reports whether t equals u after substitution: a size of t whose index is not negative becomes
// values[index].
func matches(t, u Type, values []*Node, index func(size *Node) int) bool {
	return u == t.MapSizes(func(s Size) Size {
		if !s.Known() && index(s.Node) >= 0 {
			return SizeOf(values[index(s.Node)])
		}
		return s
	})
}

func isWellTypedControl(n *Node) bool {
	first, truth := n.Args[0].Type, Scalar(tensor.Bool)
	if n.Op == If {
		return first == truth && len(n.Blocks) == 2 && len(n.Blocks[0].Params)+len(n.Blocks[1].Params) == 0 &&
			len(n.Blocks[0].Results) == len(n.Blocks[1].Results)
	}
	if len(n.Blocks) != 1 {
		return false
	}
	body := n.Blocks[0]
	own, want := body.Results, truth
	if n.Op == For {
		own, want = body.Params, Scalar(tensor.Int)
	}
	if first != want || len(own) != len(n.Args) || own[0].Type != want || len(body.Params)+len(body.Results) != 2*len(own)-1 {
		return false
	}
	initial, params, next := n.Carried()
	index := func(size *Node) int { return slices.Index(params, size) }
	for i, p := range params {
		if !matches(p.Type, initial[i].Type, initial, index) || !matches(p.Type, next[i].Type, next, index) {
			return false
		}
	}
	return true
}
