package grad

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// activity is activity analysis: it finds the nodes that depend differentiably on the variable x.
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

// explore finds the activity of the roots and all that they depend on. Loops make cycles, so it first lists the users
// of each new node, and then propagates forwards from the active ones.
func (a *activity) explore(roots ...*graph.Node) {
	users := map[*graph.Node][]*graph.Node{}
	var found, activated []*graph.Node
	visit := func(n *graph.Node) {
		switch active, seen := a.active[n]; {
		case active:
			activated = append(activated, n)
		case !seen && n.ID > a.x.ID:
			a.active[n], found = false, append(found, n)
		}
	}
	for _, n := range roots {
		visit(n)
	}
	for i := 0; i < len(found); i++ {
		a.host.Spend(1)
		for _, source := range a.sources(found[i]) {
			users[source] = append(users[source], found[i])
			visit(source)
		}
	}
	for i := 0; i < len(activated); i++ {
		n := activated[i]
		a.active[n], activated = true, append(activated, users[n]...)
		delete(users, n)
	}
}

// sources returns the nodes on which n directly and differentiably depends.
func (a *activity) sources(n *graph.Node) (nodes []*graph.Node) {
	switch {
	case !n.Type.Elem.IsFloat() && n.Op != graph.Library:
		return nil
	case n.Op == graph.Param && a.loops[n] == nil:
		a.open = append(a.open, n)
	case n.Op == graph.Param:
		initial, params, next := a.loops[n].Carried()
		i := n.Index - params[0].Index
		return []*graph.Node{initial[i], next[i]}
	case n.Op == graph.Extract && n.Args[0].Op == graph.If:
		return []*graph.Node{n.Args[0].Blocks[0].Results[n.Index], n.Args[0].Blocks[1].Results[n.Index]}
	case n.Op == graph.Extract && n.Args[0].Op.IsControl():
		return a.learn(n.Args[0])[n.Index:][:1]
	}
	for i, arg := range n.Args {
		if isDifferentiable(n, i) {
			nodes = append(nodes, arg)
		}
	}
	return nodes
}

// learn notes the carried parameters of a loop, and returns them.
func (a *activity) learn(loop *graph.Node) []*graph.Node {
	_, params, _ := loop.Carried()
	for _, p := range params {
		a.loops[p] = loop
	}
	return params
}

// isDifferentiable reports whether a small change in argument i can change n.
func isDifferentiable(n *graph.Node, i int) bool {
	switch n.Op {
	case graph.Select:
		return i > 0
	case graph.Gather, graph.Scatter, graph.PoolGrad:
		return i == 0
	}
	return !n.Op.Has(graph.Flat)
}

// verifyLoops refuses a gradient in a loop whose loss depends on the variable through earlier iterations.
func (a *activity) verifyLoops(body *graph.Block) {
	if len(a.open) == 0 {
		return
	}
	closed := newActivity(a.x, a.host)
	body.Walk(func(n *graph.Node) {
		a.host.Spend(1)
		// In a loop around the variable, earlier iterations had other values of it.
		if n.Op.IsLoop() && len(n.Blocks[0].Params) > 0 && n.Blocks[0].Params[0].ID > a.x.ID {
			closed.learn(n)
		}
	})
	closed.explore(a.open...)
	if i := slices.IndexFunc(a.open, func(p *graph.Node) bool { return closed.active[p] }); i >= 0 {
		a.host.Refuse(a.x, closed.loops[a.open[i]])
	}
}
