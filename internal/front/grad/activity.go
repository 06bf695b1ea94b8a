package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// activity finds the nodes that a small change in a variable changes.
type activity struct {
	x      *graph.Node
	host   Host
	active map[*graph.Node]bool        // has every node that was explored
	loops  map[*graph.Node]*graph.Node // of each carried parameter that is known
	open   []*graph.Node               // the parameters that were met without their loop
}

func newActivity(x *graph.Node, host Host) *activity {
	return &activity{x: x, host: host, active: map[*graph.Node]bool{x: true}, loops: map[*graph.Node]*graph.Node{}}
}

// explore decides about the roots and all that they are made from. Loops make cycles, so it first lists the users of
// each new node, and then spreads from the nodes that vary.
func (r *activity) explore(roots ...*graph.Node) {
	users := map[*graph.Node][]*graph.Node{}
	var found, activated []*graph.Node
	visit := func(n *graph.Node) {
		switch active, seen := r.active[n]; {
		case active:
			activated = append(activated, n)
		case !seen && n.ID > r.x.ID:
			r.active[n], found = false, append(found, n)
		}
	}
	for _, n := range roots {
		visit(n)
	}
	for i := 0; i < len(found); i++ {
		r.host.Spend(1)
		for _, source := range r.sources(found[i]) {
			users[source] = append(users[source], found[i])
			visit(source)
		}
	}
	for i := 0; i < len(activated); i++ {
		n := activated[i]
		r.active[n], activated = true, append(activated, users[n]...)
		delete(users, n)
	}
}

// sources returns the nodes from which a change comes straight to n.
func (r *activity) sources(n *graph.Node) (nodes []*graph.Node) {
	switch {
	case !n.Type.IsFloat() && n.Op != graph.Library:
		return nil
	case n.Op == graph.Param && r.loops[n] == nil:
		r.open = append(r.open, n)
	case n.Op == graph.Param:
		initial, params, next := r.loops[n].Carried()
		i := n.Index - params[0].Index
		return []*graph.Node{initial[i], next[i]}
	case n.Op == graph.Extract && n.Args[0].Op == graph.If:
		return []*graph.Node{n.Args[0].Blocks[0].Results[n.Index], n.Args[0].Blocks[1].Results[n.Index]}
	case n.Op == graph.Extract && n.Args[0].Op.IsControl():
		return r.learn(n.Args[0])[n.Index:][:1]
	}
	for i, arg := range n.Args {
		if carries(n, i) {
			nodes = append(nodes, arg)
		}
	}
	return nodes
}

// learn notes the carried parameters of a loop, and returns them.
func (r *activity) learn(loop *graph.Node) []*graph.Node {
	_, params, _ := loop.Carried()
	for _, p := range params {
		r.loops[p] = loop
	}
	return params
}

// carries reports whether a small change in argument i can change n.
func carries(n *graph.Node, i int) bool {
	switch n.Op {
	case graph.Select:
		return i > 0
	case graph.Gather, graph.Scatter, graph.PoolGrad:
		return i == 0
	}
	return !n.Op.Has(graph.Flat)
}

// verifyLoops refuses a gradient in a loop whose loss depends on the variable through earlier iterations.
func (r *activity) verifyLoops(body *graph.Block) {
	if len(r.open) == 0 {
		return
	}
	closed := newActivity(r.x, r.host)
	body.Walk(func(n *graph.Node) {
		r.host.Spend(1)
		// In a loop around the variable, earlier iterations had other values of it.
		if n.Op.IsLoop() && len(n.Blocks[0].Params) > 0 && n.Blocks[0].Params[0].ID > r.x.ID {
			closed.learn(n)
		}
	})
	closed.explore(r.open...)
	if i := slices.IndexFunc(r.open, func(p *graph.Node) bool { return closed.active[p] }); i >= 0 {
		r.host.Refuse(r.x, closed.loops[r.open[i]])
	}
}
