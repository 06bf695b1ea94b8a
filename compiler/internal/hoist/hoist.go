// Package hoist is loop-invariant code motion. It takes a graph, and returns one in which invariant work precedes its
// loop.
//
// Unless that work is trivial, or the loop is sure to run, both are guarded by the loop's entry condition. So a loop
// that never runs costs nothing and cannot fail. Inner loops go first, and work never leaves a branch.
package hoist

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Func returns a function with the work hoisted, and leaves f as it is.
func Func(f *graph.Func) *graph.Func {
	if !f.Body.Contains(func(n *graph.Node) bool { return n.Op.IsLoop() }) {
		return f
	}
	own := graph.Rewrite(f, nil)
	h := hoister{Func: own, stays: make([]bool, own.NumNodes), wanted: make([]bool, own.NumNodes)}
	h.block(own.Body)
	return graph.Rewrite(own, nil) // puts the IDs in order, and merges what has become equal
}

// hoister changes a function in place. Its tables are indexed by ID, and describe the nodes of the current loop.
type hoister struct {
	*graph.Func
	stays  []bool // it may not leave the loop
	wanted []bool // hoisting it is profitable, or a wanted node needs it
}

func (h *hoister) block(b *graph.Block) {
	nodes := make([]*graph.Node, 0, len(b.Nodes))
	for i, n := range b.Nodes {
		for _, inner := range n.Blocks {
			h.block(inner)
		}
		if !n.Op.IsLoop() {
			nodes = append(nodes, n)
			continue
		}
		moved := h.extract(n.Blocks[0])
		if runs(n) || !slices.ContainsFunc(moved, isWork) {
			nodes = append(append(nodes, moved...), n)
		} else {
			nodes = append(nodes, h.guard(n, moved, extractsOf(n, b.Nodes[i+1:]))...)
		}
	}
	b.Nodes = nodes
}

// runs reports whether a loop is sure to start an iteration.
func runs(loop *graph.Node) bool {
	return loop.Args[0].Op == graph.Const && loop.Args[0].Value.Float64() > 0
}

// extractsOf finds the Extracts of a loop, which all come before the next control flow.
func extractsOf(loop *graph.Node, later []*graph.Node) (extracts []*graph.Node) {
	for _, n := range later {
		if n.Op.IsControl() {
			break
		}
		if n.Op == graph.Extract && n.Args[0] == loop {
			extracts = append(extracts, n)
		}
	}
	return extracts
}

// extract takes the nodes that should move out of the body of a loop, and returns them in order.
func (h *hoister) extract(body *graph.Block) (moved []*graph.Node) {
	h.findWhatStays(body)
	if h.propagate(body) {
		for _, n := range body.Nodes { // the hoisted work may rely on any Check
			h.wanted[n.ID] = h.wanted[n.ID] || n.Op == graph.Check
		}
		h.propagate(body)
	}
	body.Nodes = slices.DeleteFunc(body.Nodes, func(n *graph.Node) bool {
		if h.moves(n) {
			moved = append(moved, n)
		}
		return h.moves(n)
	})
	return moved
}

func (h *hoister) moves(n *graph.Node) bool { return h.wanted[n.ID] && !h.stays[n.ID] }

// findWhatStays marks the nodes that vary, and those that could fail before an effect that must come first.
func (h *hoister) findWhatStays(body *graph.Block) {
	for _, p := range body.Params {
		h.stays[p.ID] = true
	}
	var afterEffect, afterCheck bool // afterCheck: an invariant Check has had to stay
	for _, n := range body.Nodes {
		changes := n.Op.IsControl() || n.Effect && n.Op != graph.Check
		eachInput(n, func(in *graph.Node) { changes = changes || h.stays[in.ID] })
		h.stays[n.ID] = changes || afterEffect && canFail(n) || afterCheck && isWork(n)
		h.wanted[n.ID] = isProfitable(n)
		afterCheck = afterCheck || n.Op == graph.Check && !changes && afterEffect
		afterEffect = afterEffect || n.Effect && n.Op != graph.Check
	}
}

// propagate marks the inputs of wanted nodes as wanted, and reports whether any hoisted node satisfies isWork.
func (h *hoister) propagate(body *graph.Block) (work bool) {
	for _, n := range slices.Backward(body.Nodes) {
		moves := h.moves(n)
		work = work || moves && isWork(n)
		eachInput(n, func(in *graph.Node) {
			// Only a product reads a transposed matrix in place.
			h.wanted[in.ID] = h.wanted[in.ID] || moves || in.Op == graph.Transpose && n.Op != graph.MatMul
		})
	}
	return work
}

func eachInput(n *graph.Node, visit func(*graph.Node)) {
	for _, arg := range n.Args {
		visit(arg)
	}
	for _, size := range n.Type.Sizes() {
		if !size.Known() {
			visit(size.Node)
		}
	}
}

// guard wraps the hoisted nodes and the loop in an If on the loop's entry condition, and redirects the loop's Extracts
// to that If. It returns the nodes that replace the loop.
func (h *hoister) guard(loop *graph.Node, moved, extracts []*graph.Node) (nodes []*graph.Node) {
	test := loop.Args[0]
	if loop.Op == graph.For {
		zero := h.add(loop, graph.Node{Op: graph.Const, Type: test.Type, Value: tensor.Scalar(0)})
		test = h.add(loop, graph.Node{Op: graph.Less, Type: graph.Scalar(tensor.Bool), Args: []*graph.Node{zero, test}})
		nodes = append(nodes, zero, test)
	}
	run, skip := &graph.Block{Nodes: append(moved, loop)}, &graph.Block{}
	branch := h.add(loop, graph.Node{Op: graph.If, Args: []*graph.Node{test}, Blocks: []*graph.Block{run, skip}, Effect: loop.Effect})
	initial, _, _ := loop.Carried()
	for i, extract := range extracts {
		inner := h.add(extract, *extract)
		inner.Type = inner.Type.MapSizes(func(size graph.Size) graph.Size {
			if j := slices.Index(extracts, size.Node); j >= 0 {
				size.Node = run.Results[j]
			}
			return size
		})
		run.Nodes, run.Results = append(run.Nodes, inner), append(run.Results, inner)
		skip.Results = append(skip.Results, initial[extract.Index])
		extract.Args, extract.Index = []*graph.Node{branch}, i
	}
	return append(nodes, branch)
}

// add makes a node at the source position of another.
func (h *hoister) add(at *graph.Node, n graph.Node) *graph.Node {
	n.ID, n.Pos = h.NumNodes, at.Pos
	h.NumNodes++
	h.stays, h.wanted = append(h.stays, false), append(h.wanted, false)
	return &n
}
