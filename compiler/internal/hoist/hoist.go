// Package hoist moves the work that a loop repeats on the same values to just before it.
//
// Unless that work is trivial, or the loop is sure to run, both go into a branch that is taken if it does. So a loop
// that never runs costs nothing and cannot fail. Inner loops go first; work stays inside a branch that it was in.
package hoist

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Func returns a function with the work hoisted, and leaves f as it is.
func Func(f *graph.Func) *graph.Func {
	loops := false
	f.Body.Walk(func(n *graph.Node) { loops = loops || n.Op.IsLoop() })
	if !loops {
		return f
	}
	own := graph.Rewrite(f, nil)
	h := hoister{Func: own, stays: make([]bool, own.NumNodes), wanted: make([]bool, own.NumNodes)}
	h.block(own.Body)
	return graph.Rewrite(own, nil) // puts the IDs in order, and merges what has become equal
}

// hoister changes a function in place. Its tables are by ID, and describe the nodes of the loop in hand.
type hoister struct {
	*graph.Func
	stays  []bool // it may not leave the loop
	wanted []bool // it gains by leaving, or something that does needs it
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
			nodes = append(nodes, h.guard(n, moved, picksOf(n, b.Nodes[i+1:]))...)
		}
	}
	b.Nodes = nodes
}

// runs reports whether a loop is sure to start an iteration.
func runs(loop *graph.Node) bool {
	return loop.Args[0].Op == graph.Const && loop.Args[0].Value.Float64() > 0
}

// picksOf finds the Picks of a loop, which all come before the next control flow.
func picksOf(loop *graph.Node, later []*graph.Node) (picks []*graph.Node) {
	for _, n := range later {
		if n.Op.IsControl() {
			break
		}
		if n.Op == graph.Extract && n.Args[0] == loop {
			picks = append(picks, n)
		}
	}
	return picks
}

// extract takes the nodes that should move out of the body of a loop, and returns them in order.
func (h *hoister) extract(body *graph.Block) (moved []*graph.Node) {
	h.findWhatStays(body)
	if h.spread(body) {
		for _, n := range body.Nodes { // the work may rely on any of them
			h.wanted[n.ID] = h.wanted[n.ID] || n.Op == graph.Check
		}
		h.spread(body)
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

// findWhatStays keeps in the loop what changes, and what could fail before an effect that should come first.
func (h *hoister) findWhatStays(body *graph.Block) {
	for _, p := range body.Params {
		h.stays[p.ID] = true
	}
	var afterEffect, afterCheck bool // the Check is one that stays though it does not change
	for _, n := range body.Nodes {
		changes := n.Op.IsControl() || n.Effect && n.Op != graph.Check
		eachInput(n, func(in *graph.Node) { changes = changes || h.stays[in.ID] })
		h.stays[n.ID] = changes || afterEffect && canFail(n) || afterCheck && isWork(n)
		h.wanted[n.ID] = gains(n)
		afterCheck = afterCheck || n.Op == graph.Check && !changes && afterEffect
		afterEffect = afterEffect || n.Effect && n.Op != graph.Check
	}
}

// spread wants all that the wanted nodes need, and reports whether any that moves is work.
func (h *hoister) spread(body *graph.Block) (work bool) {
	for _, n := range slices.Backward(body.Nodes) {
		moves := h.moves(n)
		work = work || moves && isWork(n)
		eachInput(n, func(in *graph.Node) {
			// Only a product reads a transposed matrix where it lies.
			h.wanted[in.ID] = h.wanted[in.ID] || moves || in.Op == graph.Transpose && n.Op != graph.MatMul
		})
	}
	return work
}

func eachInput(n *graph.Node, visit func(*graph.Node)) {
	for _, arg := range n.Args {
		visit(arg)
	}
	for _, size := range [...]graph.Size{n.Type.Rows, n.Type.Cols} {
		if !size.Known() {
			visit(size.Node)
		}
	}
}

// guard returns the nodes of a branch that does the moved work and the loop if that runs, and makes the Picks its own.
func (h *hoister) guard(loop *graph.Node, moved, picks []*graph.Node) (nodes []*graph.Node) {
	test := loop.Args[0]
	if loop.Op == graph.For {
		zero := h.add(loop, graph.Node{Op: graph.Const, Type: test.Type, Value: tensor.Scalar(0)})
		test = h.add(loop, graph.Node{Op: graph.Less, Type: graph.Scalar(tensor.Bool), Args: []*graph.Node{zero, test}})
		nodes = append(nodes, zero, test)
	}
	run, skip := &graph.Block{Nodes: append(moved, loop)}, &graph.Block{}
	branch := h.add(loop, graph.Node{Op: graph.If, Args: []*graph.Node{test}, Blocks: []*graph.Block{run, skip}, Effect: loop.Effect})
	initial, _, _ := loop.Carried()
	for i, pick := range picks {
		inner := h.add(pick, *pick)
		for _, size := range [...]*graph.Size{&inner.Type.Rows, &inner.Type.Cols} {
			if j := slices.Index(picks, size.Node); j >= 0 {
				size.Node = run.Results[j]
			}
		}
		run.Nodes, run.Results = append(run.Nodes, inner), append(run.Results, inner)
		skip.Results = append(skip.Results, initial[pick.Index])
		pick.Args, pick.Index = []*graph.Node{branch}, i
	}
	return append(nodes, branch)
}

// add makes a node at the place of another.
func (h *hoister) add(at *graph.Node, n graph.Node) *graph.Node {
	n.ID, n.Pos = h.NumNodes, at.Pos
	h.NumNodes++
	h.stays, h.wanted = append(h.stays, false), append(h.wanted, false)
	return &n
}
