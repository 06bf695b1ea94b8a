package graph

import "slices"

// liveness finds the nodes that a function needs. It tracks each result of control flow separately, so a loop-carried
// value that nothing uses is dead.
type liveness struct {
	live    []bool
	work    []*Node
	loops   map[*Node]slot   // of each carried parameter
	results map[*Node][]bool // of each control node, whether each result is live
}

// slot is one result of a control node.
type slot struct {
	node  *Node
	index int
}

// prune drops the dead nodes of a function under construction, and numbers the others in order.
func prune(f *Func) {
	l := liveness{live: make([]bool, f.NumNodes), loops: map[*Node]slot{}, results: map[*Node][]bool{}}
	f.Body.Walk(l.seed)
	l.mark(f.Body.Params...)
	l.mark(f.Body.Results...)
	for _, d := range slices.Concat(f.Params, f.Results) {
		l.markSizes(d.Type)
	}
	for len(l.work) > 0 {
		n := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.follow(n)
	}
	l.sweep(f.Body)
	hoistConstants(f)
	f.NumNodes = 0
	f.Body.Walk(func(n *Node) {
		n.ID = f.NumNodes
		f.NumNodes++
	})
}

func (l *liveness) seed(n *Node) {
	if n.Effect {
		l.mark(n)
	}
	switch n.Op {
	case If:
		l.results[n] = make([]bool, len(n.Blocks[0].Results))
	case While, For:
		_, params, _ := n.Carried()
		l.results[n] = make([]bool, len(params))
		for i, p := range params {
			l.loops[p] = slot{n, i}
		}
	}
}

func (l *liveness) mark(nodes ...*Node) {
	for _, n := range nodes {
		if n != nil && !l.live[n.ID] {
			l.live[n.ID] = true
			l.work = append(l.work, n)
		}
	}
}

func (l *liveness) markSizes(t Type) {
	for _, s := range t.Sizes() {
		l.mark(s.Node)
	}
}

func (l *liveness) follow(n *Node) {
	l.markSizes(n.Type)
	switch {
	case n.Op == While:
		l.mark(n.Args[0], n.Blocks[0].Results[0])
	case n.Op == For:
		l.mark(n.Args[0], n.Blocks[0].Params[0])
	case n.Op == Extract && n.Args[0].Op.IsControl():
		l.markResult(slot{n.Args[0], n.Index})
	case n.Op == Param && l.loops[n].node != nil:
		l.markResult(l.loops[n])
	default:
		l.mark(n.Args...)
	}
}

func (l *liveness) markResult(s slot) {
	n, i := s.node, s.index
	l.results[n][i] = true
	if n.Op == If {
		l.mark(n, n.Blocks[0].Results[i], n.Blocks[1].Results[i])
		return
	}
	initial, params, next := n.Carried()
	l.mark(n, initial[i], params[i], next[i])
}

func (l *liveness) sweep(block *Block) {
	block.Nodes = slices.DeleteFunc(block.Nodes, func(n *Node) bool { return !l.live[n.ID] })
	renumbered := map[slot]int{}
	for _, n := range block.Nodes {
		switch {
		case n.Op == Extract && n.Args[0].Op.IsControl():
			n.Index = renumbered[slot{n.Args[0], n.Index}]
		case n.Op.IsControl():
			kept := 0
			for i, live := range l.results[n] {
				if renumbered[slot{n, i}] = kept; live {
					kept++
				}
			}
			l.sweepControl(n)
		}
	}
}

func (l *liveness) sweepControl(n *Node) {
	live := l.results[n]
	if n.Op != If {
		n.Args, n.Blocks[0].Params = keepLast(n.Args, live), keepLast(n.Blocks[0].Params, live)
	}
	for _, block := range n.Blocks {
		block.Results = keepLast(block.Results, live)
		for i, p := range block.Params {
			p.Index = i
		}
		l.sweep(block)
	}
}

// keepLast filters the last len(keep) nodes.
func keepLast(nodes []*Node, keep []bool) []*Node {
	fixed := len(nodes) - len(keep)
	kept := slices.Clone(nodes[:fixed])
	for i, n := range nodes[fixed:] {
		if keep[i] {
			kept = append(kept, n)
		}
	}
	return kept
}

// hoistConstants puts the constants first, in order of use, so that their order does not depend on dead code.
func hoistConstants(f *Func) {
	nodes, listed := make([]*Node, 0, len(f.Body.Nodes)), make([]bool, f.NumNodes)
	list := func(used []*Node) {
		for _, n := range used {
			if n.Op == Const && !listed[n.ID] {
				nodes, listed[n.ID] = append(nodes, n), true
			}
		}
	}
	f.Body.Walk(func(n *Node) {
		list(n.Args)
		for _, inner := range n.Blocks {
			list(inner.Results)
		}
	})
	list(f.Body.Results)
	f.Body.Nodes = slices.Concat(nodes, slices.DeleteFunc(f.Body.Nodes, func(n *Node) bool { return n.Op == Const }))
}
