package onnx

import (
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/status"
)

// sortNodes puts every list of nodes in an order in which each follows those that it reads, as tools that edit models
// often fail to. It keeps an order that is right already.
func (m *Model) sortNodes() {
	free := map[string]bool{}
	for _, name := range m.sortGraph(m.proto.GetGraph()) {
		free[name] = true
	}
	for _, v := range m.proto.GetGraph().GetOutput() {
		if free[v.GetName()] {
			m.fail(v, status.InvalidArguments, "nothing gives its value")
		}
	}
	for _, f := range m.proto.GetFunctions() {
		f.Node, _ = m.sorted(f.GetNode(), f.GetInput(), f.GetOutput())
	}
}

// sortGraph returns the names that a graph takes from those around it.
func (m *Model) sortGraph(g *onnxpb.Graph) (free []string) {
	given := names(g.GetInput())
	for name := range initializers(g) {
		given = append(given, name)
	}
	g.Node, free = m.sorted(g.GetNode(), given, names(g.GetOutput()))
	return free
}

// sorted returns nodes in order, and the names that they and the outputs read, which neither they nor given define.
func (m *Model) sorted(nodes []*onnxpb.Node, given, outputs []string) (order []*onnxpb.Node, free []string) {
	ready, producers := map[string]bool{"": true}, map[string]*onnxpb.Node{}
	for _, name := range given {
		ready[name] = true
	}
	for _, n := range nodes {
		for _, name := range n.GetOutput() {
			if name != "" && (ready[name] || producers[name] != nil) {
				m.fail(n, status.InvalidArguments, "the value %q is defined twice", name)
			}
			producers[name] = n
		}
	}
	started := map[*onnxpb.Node]bool{}
	var visit func(*onnxpb.Node)
	need := func(names []string) {
		for _, name := range names {
			switch n := producers[name]; {
			case ready[name]:
			case n == nil:
				free, ready[name] = append(free, name), true
			case started[n]:
				m.fail(n, status.InvalidArguments, "the graph has a cycle: %q depends on itself", name)
			default:
				visit(n)
			}
		}
	}
	visit = func(n *onnxpb.Node) {
		started[n] = true
		need(n.GetInput())
		for g := range subgraphs(n) {
			need(m.sortGraph(g))
		}
		for _, name := range n.GetOutput() {
			ready[name] = true
		}
		order = append(order, n)
	}
	for _, n := range nodes {
		if !started[n] {
			visit(n)
		}
	}
	need(outputs)
	return order, free
}
