package rewrite

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Constants computes single nodes at compile time, for a pass that needs their cells whatever their size.
type Constants struct {
	evaluate Evaluator
	has      map[*graph.Node]bool
}

// NewConstants returns a Constants for the nodes of one function.
func NewConstants(evaluate Evaluator) Constants { return Constants{evaluate, map[*graph.Node]bool{}} }

// Has reports whether a node is computed from constants alone, as nil is.
func (c Constants) Has(n *graph.Node) bool {
	if n == nil || n.Op == graph.Const {
		return true
	}
	if _, known := c.has[n]; !known {
		c.has[n] = canFold(n) && !slices.ContainsFunc(n.Args, func(arg *graph.Node) bool { return !c.Has(arg) })
	}
	return c.has[n]
}

// Value returns the cells of a node that c has.
func (c Constants) Value(n *graph.Node) (tensor.Tensor, error) {
	if n.Op == graph.Const {
		return n.Value, nil
	}
	if n.Op == graph.Reshape && !n.Args[0].Type.IsScalar() {
		v, err := c.Value(n.Args[0])
		if reshaped, ok := reshapedValue(v, n.Type); ok || err != nil {
			return reshaped, err
		}
	}
	values, err := c.Values(n)
	if err != nil {
		return tensor.Tensor{}, err
	}
	return values[0], nil
}

// Values is [Constants.Value] for nodes that share work.
func (c Constants) Values(nodes ...*graph.Node) ([]tensor.Tensor, error) {
	needed, seen := slices.Clone(nodes), map[*graph.Node]bool{}
	for i := 0; i < len(needed); i++ {
		for _, arg := range needed[i].Args {
			if !seen[arg] {
				needed, seen[arg] = append(needed, arg), true
			}
		}
	}
	slices.SortFunc(needed, graph.ByID)
	return c.evaluate(extract(&graph.Func{Name: "weights", Pos: nodes[0].Pos}, slices.Compact(needed), nodes))
}

// extract gives f a body of copies of some constant nodes, which are in order and include all that they need.
func extract(f *graph.Func, nodes, wanted []*graph.Node) *graph.Func {
	b, copies := graph.NewBuilder(), make(map[*graph.Node]*graph.Node, len(nodes))
	copied := func(nodes []*graph.Node) (list []*graph.Node) {
		for _, n := range nodes {
			list = append(list, copies[n])
		}
		return list
	}
	for _, n := range nodes {
		b.Pos, b.Opcode = n.Pos, n.Opcode
		copies[n] = b.Rebuild(n, n.Type, copied(n.Args))
	}
	for _, n := range wanted {
		f.Results = append(f.Results, graph.Decl{Name: n.Name, Pos: n.Pos, Matrix: !n.Type.IsScalar(), Type: n.Type})
	}
	return b.Finish(f, copied(wanted)...)
}
