package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// This is partial evaluation of small arrays. It follows the primitives that made one, and gives a scalar node for
// each cell, so no operator needs a second definition for shape arithmetic. What it leaves unused is pruned.

const (
	// maxEvaluated is the most cells that are followed through primitives.
	maxEvaluated = 64
	// maxListed is the most cells that an operator may take as a list of numbers.
	maxListed = 1 << 16
)

// symbolic is the cells of a node, in order.
type symbolic struct {
	cells []*graph.Node
	loads bool // some are read from memory at run time
}

// knownCells returns the number of cells in a type, or -1 if that is not known or more than most.
func knownCells(t graph.Type, most int) int {
	count := 1.0
	for _, size := range t.Sizes() {
		count *= float64(size.N)
	}
	if !t.IsKnown() || count > float64(most) {
		return -1
	}
	return int(count)
}

// evaluate returns the cells of a node that has a known number of them.
func (b *Builder) evaluate(n *graph.Node) symbolic {
	s, found := lookup(b, func(s *scope) map[*graph.Node]symbolic { return s.cells }, n)
	if found {
		return s
	}
	count := knownCells(n.Type, maxListed)
	b.Spend(count)
	args := make([][]*graph.Node, len(n.Args))
	follows := count > 0 && count <= maxEvaluated && isFollowed(n)
	for i := 0; follows && i < len(args); i++ {
		if follows = knownCells(n.Args[i].Type, maxEvaluated) >= 0; follows {
			arg := b.evaluate(n.Args[i])
			args[i], s.loads = arg.cells, s.loads || arg.loads
		}
	}
	for i := range count {
		var cell *graph.Node
		if follows {
			cell = b.cell(n, i, args)
		}
		if cell == nil {
			cell, s.loads = b.load(n, i), s.loads || n.Op != graph.Const && !n.Type.IsScalar()
		}
		s.cells = append(s.cells, cell)
	}
	b.scope().cells[n] = s
	return s
}

func isFollowed(n *graph.Node) bool {
	switch n.Op {
	case graph.Reshape, graph.Transpose, graph.Permute, graph.Concat, graph.ConcatCols, graph.Slice, graph.SliceCols, graph.Gather, graph.Iota:
		return true
	}
	isSize := n.Type == graph.Scalar(tensor.Int) && n.Op != graph.Convert
	return n.Op.IsCellwise() && !n.Op.IsMaths() && !isSize || n.Op.IsAggregate() && !n.Type.IsFloat()
}

// load returns cell i of a node that is not followed.
func (b *Builder) load(n *graph.Node, i int) *graph.Node {
	switch size := n.Type.Elem.Size(); {
	case n.Type.IsScalar():
		return n
	case n.Op == graph.Const:
		return b.g.Const(tensor.FromBytes(n.Type.Elem, n.Value.Bytes()[i*size:][:size], 1, 1))
	}
	column := b.g.Reshape(n, b.g.Product(n.Type.Shape()...), graph.One)
	return b.g.Region(column, b.g.Int(i), b.g.Int(0), graph.One, graph.One)
}

// cell returns cell i of n from the cells of its arguments, or nil if it depends on an index that is not known.
func (b *Builder) cell(n *graph.Node, i int, args [][]*graph.Node) *graph.Node {
	if n.Op == graph.Iota {
		return b.g.Number(n.Type.Elem, float64(i+1))
	}
	x, index := n.Args[0].Type, unravel(i, n.Type)
	row, col := i/n.Type.Cols.N, i%n.Type.Cols.N // among the rows of all matrices
	// at returns a cell of the first argument. A Check guards each index, but may fail at run time alone.
	at := func(top *graph.Node, row int, left *graph.Node, col int) *graph.Node {
		if top.Op != graph.Const || left.Op != graph.Const {
			return nil
		}
		if j := (top.Value.Int()+row)*x.Cols.N + left.Value.Int() + col; j >= 0 && j < len(args[0]) {
			return args[0][j]
		}
		return nil
	}
	switch n.Op {
	case graph.Reshape, graph.Concat:
		if cells := slices.Concat(args...); i < len(cells) {
			return cells[i]
		}
		return nil
	case graph.Transpose:
		return args[0][ravel(graph.Permuted(index, graph.MoveAxis(len(index), len(index)-1, len(index)-2)), x)]
	case graph.Permute:
		return args[0][ravel(graph.Permuted(index, graph.Inverse(n.Axes.Of(len(index)))), x)]
	case graph.Slice:
		return at(n.Args[1], row, n.Args[2], col)
	case graph.SliceCols:
		return at(b.g.Int(0), row, n.Args[1], col)
	case graph.Gather:
		return at(args[1][row], -1, b.g.Int(0), col)
	case graph.ConcatCols:
		part := 0
		for ; col >= n.Args[part].Type.Cols.N; part++ {
			col -= n.Args[part].Type.Cols.N
		}
		return args[part][row*n.Args[part].Type.Cols.N+col]
	}
	if n.Op.IsAggregate() {
		return b.reducedCell(n, i, args[0])
	}
	scalars := make([]*graph.Node, len(args))
	for k, cells := range args {
		scalars[k] = cells[ravel(index, n.Args[k].Type)]
	}
	return b.g.Convert(b.scalar(n.Op, scalars), n.Type.Elem)
}

func unravel(i int, t graph.Type) []int {
	index := make([]int, t.Rank())
	for axis, size := range slices.Backward(t.Shape()) {
		index[axis], i = i%size.N, i/size.N
	}
	return index
}

// ravel is the inverse of unravel, for a type that broadcasts to the index.
func ravel(index []int, t graph.Type) (i int) {
	for axis, size := range t.Aligned(len(index)) {
		i = i*size.N + min(index[axis], size.N-1)
	}
	return i
}

func (b *Builder) reducedCell(n *graph.Node, i int, cells []*graph.Node) (total *graph.Node) {
	op := map[graph.Op]graph.Op{graph.ReduceSum: graph.Add, graph.ReduceProd: graph.Mul, graph.ReduceMin: graph.Min, graph.ReduceMax: graph.Max}[n.Op]
	if n.Type.Elem == tensor.Bool {
		op = map[graph.Op]graph.Op{graph.Min: graph.And, graph.Max: graph.Or}[op]
	}
	for j, cell := range cells {
		switch {
		case ravel(unravel(j, n.Args[0].Type), n.Type) != i:
		case total == nil:
			total = cell
		default:
			total = b.g.Cell(op, total, cell)
		}
	}
	return total
}

// scalar does cell-wise work on scalars, but for the conversion of the result. It decides comparisons of sizes.
func (b *Builder) scalar(op graph.Op, args []*graph.Node) *graph.Node {
	if op == graph.Convert || op == graph.Broadcast {
		return args[0]
	}
	n := b.g.Cell(op, args...)
	if !n.Op.IsPredicate() || !isSizeType(args[0].Type.Elem) {
		return n
	}
	x, y := b.lift(args[0]), b.lift(args[1])
	if isData(x) || isData(y) {
		return n
	}
	switch op {
	case graph.Equal:
		return x.Equal(y).node
	case graph.NotEqual:
		return x.Equal(y).Not().node
	case graph.Less:
		return x.Less(y).node
	case graph.LessEqual:
		return x.AtMost(y).node
	}
	return n
}

func isSizeType(t tensor.Type) bool { return t == tensor.Int64 || t == tensor.Int32 }

// isData reports whether x is a number from the data, rather than from sizes.
func isData(x Int) bool { return x.node.Op == graph.Convert }

// lift returns an integer scalar as an Int. Arithmetic on sizes becomes that of Ints, which is the same for every size
// that an array can have, and which the graph can reason about. Arithmetic on data wraps, so it stays as it is.
func (b *Builder) lift(n *graph.Node) Int {
	if lifted, found := lookup(b, func(s *scope) map[*graph.Node]Int { return s.lifted }, n); found {
		return lifted
	}
	x := Int{b, b.g.Convert(n, tensor.Int)}
	switch last := len(n.Args) - 1; {
	case !isSizeType(n.Type.Elem) || last < 0:
	case n.Op == graph.Convert && n.Args[0].Type.Elem == tensor.Int:
		x.node = n.Args[0]
	case n.Op == graph.Convert && isSizeType(n.Args[0].Type.Elem):
		if from := b.lift(n.Args[0]); !isData(from) {
			x = from
		}
	case n.Op == graph.Select:
		x = Bool{b, n.Args[0]}.Choose(b.lift(n.Args[1]), b.lift(n.Args[2]))
	case n.Op.IsCellwise() && liftedOps[n.Op] != nil:
		if first, second := b.lift(n.Args[0]), b.lift(n.Args[last]); isSmallSize(first) && isSmallSize(second) {
			x = liftedOps[n.Op](first, second)
		}
	}
	b.scope().lifted[n] = x
	return x
}

// isSmallSize reports whether x is made from sizes and from constants that are far from overflowing.
func isSmallSize(x Int) bool {
	v, _ := x.Const()
	return !isData(x) && x.node.Op != graph.Select && int(int32(v)) == v
}

var liftedOps = map[graph.Op]func(Int, any) Int{
	graph.Add: Int.Add, graph.Sub: Int.Sub, graph.Mul: Int.Mul, graph.Quotient: Int.Div, graph.Remainder: Int.Mod,
	graph.Min: Int.Min, graph.Max: Int.Max,
	graph.Neg: func(x Int, _ any) Int { return x.Neg() },
	graph.Abs: func(x Int, _ any) Int { return x.Max(x.Neg()) },
}

// Folded returns x, as a constant or a scalar expression if it is small integers or bools that are known to be one.
func (x Array) Folded() Array {
	count := knownCells(x.node.Type, maxEvaluated)
	if count <= 0 || x.elem.IsFloat() || x.node.Op == graph.Const {
		return x
	}
	s := x.b.evaluate(x.node)
	if count == 1 && !s.loads {
		return x.with(s.cells[0], x.Shape())
	}
	if t, ok := x.constant(s.cells); ok {
		return x.with(x.b.Const(t.Reshape(count, 1)).node, x.Shape())
	}
	return x
}

func (x Array) constant(cells []*graph.Node) (tensor.Tensor, bool) {
	memory := elem.Make(x.node.Type.Elem, len(cells)).Bytes()[:0]
	for _, cell := range cells {
		if cell.Op != graph.Const {
			return tensor.Tensor{}, false
		}
		memory = append(memory, cell.Value.Bytes()...)
	}
	return tensor.FromBytes(x.node.Type.Elem, memory, len(cells)), true
}

// Constant returns the cells of x, in the type that they are computed in and at rank 1, if they are known.
func (x Array) Constant() (tensor.Tensor, bool) {
	n := x.node
	if n.Op == graph.Reshape {
		n = n.Args[0]
	}
	if n.Op == graph.Const {
		return n.Value.Reshape(n.Value.Rows() * n.Value.Cols()).Convert(graph.Computed(n.Type.Elem)), true
	}
	if x.node = x.Computed(); knownCells(x.node.Type, maxEvaluated) < 0 {
		return tensor.Tensor{}, false
	}
	return x.constant(x.b.evaluate(x.node).cells)
}

// Scalars returns each cell of x, which has a name for messages, as an array of rank 0. Their number must be known.
func (x Array) Scalars(name string) []Array {
	if knownCells(x.node.Type, maxListed) < 0 {
		x.b.FailWith(status.Unimplemented, "the length of %v must be known at compile time and at most %v, but it is %v", name, maxListed, x)
	}
	scalars := []Array{}
	for _, cell := range x.b.evaluate(x.node).cells {
		scalars = append(scalars, Array{x.b, cell, x.elem, 0})
	}
	return scalars
}

// Item returns the one cell of x, which has a name for the message, at rank 0.
func (x Array) Item(name string) Array {
	x.b.Agree(x.Count(), x.b.Int(1), "%v must be one value, but is %v", name, x)
	return x.with(x.node, nil).Scalars(name)[0]
}

// Ints is [Array.Scalars] for integers.
func (x Array) Ints(name string) []Int {
	list := []Int{}
	for _, cell := range x.Scalars(name) {
		list = append(list, x.b.lift(cell.Computed()))
	}
	return list
}

// Int is [Array.Item] for an integer. A float is rounded toward zero.
func (x Array) Int(name string) Int { return x.Item(name).Ints(name)[0] }

// Bool is [Array.Item] for a truth value.
func (x Array) Bool(name string) Bool { return Bool{x.b, x.Item(name).Cast(tensor.Bool).node} }
