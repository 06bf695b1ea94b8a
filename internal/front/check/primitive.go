package check

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// primitives holds every primitive by its name, under which a definition calls it.
var primitives = func() map[string]graph.Op {
	ops := map[string]graph.Op{}
	for op := range graph.Ops() {
		ops[op.String()] = op
	}
	return ops
}()

var axes = map[string]graph.Axis{"all": graph.AllCells, "rows": graph.EachRow, "cols": graph.EachColumn}

// primitive evaluates an intrinsic that takes scalars and matrices, and gives one. It takes a scalar for a 1 x 1 matrix.
func (c *checker) primitive(name string, a []infer.Value) infer.Value {
	span := func(i int) infer.Range { return infer.Range{From: a[i], To: a[i+1]} }
	switch op := primitives[name]; op {
	case graph.Invalid:
		return c.derivedIntrinsic(name, a)
	case graph.Convert:
		return c.Convert(a[0], syntax.ElemType(c.text(a[1])))
	case graph.Broadcast:
		return c.Broadcast(c.Tensor(a[0]), c.Size(a[1]), c.Size(a[2]))
	case graph.MatMul:
		return c.MatMul(a[0], a[1])
	case graph.Transpose:
		x := c.Tensor(a[0])
		return x.With(c.b.Transpose(x.Node))
	case graph.Reshape:
		return c.Reshape(c.Tensor(a[0]), c.Size(a[1]), c.Size(a[2]))
	case graph.Slice:
		return c.Slice(a[0], span(1), span(3))
	case graph.UpdateSlice:
		return c.UpdateSlice(a[0], a[1], span(2), span(4))
	case graph.Gather:
		return c.Gather(a[0], []int{a[0].Rank() - 2}, a[1:2])
	case graph.Scatter:
		return c.Scatter(a[0], a[1], c.Size(a[2]))
	case graph.ConcatCols:
		return c.Concat(1, a)
	case graph.Iota:
		return infer.Value{Node: c.b.Iota(tensor.Float64, c.Size(a[0])), Matrix: true, Untyped: true}
	case graph.Scan:
		return c.Scan(primitives[c.text(a[0])], a[1:]...)
	case graph.Conv1D:
		return c.Conv1D(a[0], a[1])
	default:
		if op.IsAggregate() {
			return c.Reduce(op, axes[c.text(a[1])], a[0])
		}
		return c.Cell(op, a...)
	}
}

// derivedIntrinsic evaluates the intrinsics that do not correspond to one primitive of the graph.
func (c *checker) derivedIntrinsic(name string, a []infer.Value) infer.Value {
	answer := func(holds bool) infer.Value { return c.Literal(tensor.Scalar(holds)) }
	switch x := a[0]; name {
	case "IsInt":
		return answer(x.Elem() == tensor.Int || x.Elem() == tensor.Bool)
	case "IsSized": // a sized integer, or a matrix of bools
		return answer(x.IsSized() && !x.Elem().IsFloat())
	case "IsBool":
		return answer(x.Elem() == tensor.Bool)
	case "IsString": // a scalar one
		return answer(x.IsString() && !x.IsCoded())
	case "IsCell":
		return answer(x.Node.Type.IsScalar())
	case "IsBatched":
		return answer(x.Node.Type.IsBatched())
	case "IsConst":
		return answer(x.IsConst())
	case "Surely": // whether the test is known to hold
		return answer(x.IsConst() && x.Node.Value.Bool())
	case "Greater", "GreaterEqual":
		c.BroadcastShapes(a) // so that a message has the shapes in the order in which they were written
		return c.Cell(scalar.Choose(name == "Greater", graph.Less, graph.LessEqual), a[1], a[0])
	case "Shift":
		return c.Shift(primitives[c.text(x)], a[1], a[2])
	case "Rows":
		return infer.Value{Node: c.b.Size(c.Tensor(x).Rows())}
	case "Cols":
		return infer.Value{Node: c.b.Size(c.Tensor(x).Cols())}
	case "Cells":
		return infer.Value{Node: c.b.Size(c.b.Product(c.Tensor(x).Shape()...))}
	case "Unbatched":
		return c.Unbatched(x)
	case "Unstacked": // a second operand is a tensor that x is broadcast over
		if like := a[len(a)-1]; like.Node.Type.IsBatched() && !x.Node.Type.IsScalar() {
			x = c.Broadcast(x, like.Shape()...)
		}
		return c.Unstacked(x)
	case "Restacked":
		return c.Restacked(x, a[1])
	case "ImageRows":
		return c.ImageRows(x, c.Size(a[1]))
	case "ShapedAs": // the cells of a matrix under the shape of a tensor; if that is no tensor, the matrix
		if !a[1].Node.Type.IsBatched() {
			return x
		}
		return x.With(c.b.Reshape(x.Node, a[1].Shape()...))
	case "Codes":
		return infer.Value{Node: c.Encode(x).Node, Matrix: x.Matrix}
	case "Strings":
		return infer.Strings(c.Convert(x, tensor.Int32).Node)
	case "AsMatrix":
		if x.IsString() {
			return c.Encode(x)
		}
		return c.Matrix(x)
	case "AsScalar":
		x = c.Conform(x, graph.One, graph.One, infer.Messagef("%s needs a 1 x 1 matrix, not %s", c.Subject(), x))
		return c.Scalar(x, c.Subject())
	case "Shaped":
		return c.RequireShape(c.Tensor(x), c.Size(a[1]), c.Size(a[2]))
	case "Untyped":
		if x.IsSized() || x.IsCoded() {
			return x
		}
		return infer.Value{Node: c.b.Convert(x.Node, tensor.Float64), Matrix: true, Untyped: true}
	case "ConcatRows":
		return c.Concat(0, a)
	case "Sequence":
		return c.Sequence(x, a[1], a[2])
	case "RowNumbers":
		return c.Positions(c.Matrix(x), 0)
	case "ColNumbers":
		return c.Positions(c.Matrix(x), 1)
	case "Positions":
		return c.PositionMatrix(x)
	case "Parse":
		return c.parseMatrix(c.text(x), c.Size(a[1]), c.Size(a[2]))
	case "Gradient":
		return c.gradient(x, a[1])
	}
	panic("check: the table of opcodes calls " + name + ", which is no intrinsic")
}

// along evaluates an intrinsic that takes a tensor, and a number or a list of numbers.
func (c *checker) along(name string, x infer.Value, numbers value) infer.Value {
	list := []infer.Value{numbers.Value}
	if numbers.items != nil {
		list = c.operands(numbers.items...)
	}
	switch op := primitives[name]; op {
	case graph.Reshape:
		return c.ReshapeTo(c.Tensor(x), list)
	case graph.Broadcast:
		return c.Broadcast(c.Tensor(x), c.Sizes(list)...)
	case graph.Permute:
		return c.Permute(x, list)
	case graph.ReduceSum, graph.ReduceProd, graph.ReduceMin, graph.ReduceMax:
		return c.ReduceAxes(op, x, list)
	default:
		return c.Extent(x, list)
	}
}
