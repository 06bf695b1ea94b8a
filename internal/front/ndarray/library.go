package ndarray

import (
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Routine is a call of a routine of package library, which takes and gives matrices.
type Routine struct {
	b    *Builder
	node *graph.Node
}

// Routine calls one by its name. An argument is an Array of rank 2 at most, an Int, or an int, a float64, a bool or a
// string. The routine trusts that their sizes agree as its comment says.
func (b *Builder) Routine(name string, args ...any) Routine { return b.routine(name, false, args) }

// Effect is [Builder.Routine] for a call that may give something else each time.
func (b *Builder) Effect(name string, args ...any) Routine { return b.routine(name, true, args) }

func (b *Builder) routine(name string, effect bool, args []any) Routine {
	nodes := make([]*graph.Node, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Array:
			arg.RequireRank("a routine's operand", 0, 2)
			nodes[i] = arg.Node()
		case float64:
			nodes[i] = b.g.Const(tensor.Scalar(arg))
		case bool:
			nodes[i] = b.Bool(arg).node
		case string:
			nodes[i] = b.g.Const(tensor.Scalar(arg))
		default:
			nodes[i] = b.Int(arg).node
		}
	}
	return Routine{b, b.g.Library(name, graph.Type{}, effect, nodes...)}
}

// Result returns the result i, with the elements t. It has two sizes, or one if it is a column. A size is an Int or an
// int, or nil if it depends on the data.
func (r Routine) Result(i int, t tensor.Type, sizes ...any) Array {
	b, first := r.b, i*graph.ExtractsPerResult
	shape, declared := make([]Int, len(sizes)), make([]Int, len(sizes))
	for axis, size := range sizes {
		// A size that is computed after the call cannot be passed to it, so it is checked afterwards.
		if size == nil || b.Int(size).node.Op != graph.Const && b.Int(size).node.ID > r.node.ID {
			shape[axis] = b.Size(b.g.Extract(r.node, first+graph.ExtractRows+axis, graph.Scalar(tensor.Int)))
		} else {
			shape[axis] = b.Int(size)
		}
		if declared[axis] = shape[axis]; size != nil {
			declared[axis] = b.Int(size)
		}
	}
	b.requireShape(declared)
	cells := b.g.Extract(r.node, first+graph.ExtractValue, graph.Shaped(Stored(t), graphSizes(shape)...))
	return b.Wrap(cells, t, len(shape)).Conform("a routine's result", declared)
}

// Map returns the result of a routine that gives a cell of the type t for each cell of x, its first argument.
func (x Array) Map(routine string, t tensor.Type, args ...any) Array {
	return x.b.Routine(routine, append([]any{x.Flat()}, args...)...).Result(0, t, x.Count()).Reshape(x.Shape())
}
