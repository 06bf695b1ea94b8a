// Package fuse is the fusion stage. It takes an optimised graph and returns a [fused.Func]: the graph divided into
// kernels, and each kernel into stages, with its buffers and its launch configuration.
//
// Work that goes row by row over the same rows shares a kernel, whatever its widths: cell-wise work, row aggregates,
// the left side of a product. A kernel ends where something needs a whole matrix or a finished aggregate. A value
// that is needed on both sides of such a cut is stored or computed twice, whichever the cost model finds cheaper.
// A kernel over tensors is planned for one matrix of their batch, and the runtime repeats it.
package fuse

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
)

// Options adjust fusion.
type Options struct {
	// Unfused gives every operation a kernel of its own, to compare results with.
	Unfused bool
}

// memoryCosts are the costs of passing a value from one kernel to another.
var memoryCosts = transferCosts{load: 6, store: 10}

type fuser struct {
	Options
	out   *fused.Func
	uses  []int      // by node
	lanes []vir.Elem // by node
	packs map[packKey]*graph.Node
	// inLoop says that the current block is in a loop.
	inLoop bool
}

// Func fuses a function.
func Func(f *graph.Func, options Options) *fused.Func {
	copied := *f // packed constants add to its nodes
	fs := &fuser{
		Options: options,
		out:     &fused.Func{Func: &copied, Steps: map[*graph.Block][]fused.Step{}},
		uses:    f.Uses(),
		lanes:   chooseLanes(f),
		packs:   map[packKey]*graph.Node{},
	}
	fs.block(f.Body)
	fs.placeConstants()
	return fs.out
}

// block orders the steps of a block, and returns the nodes of enclosing blocks that it needs in memory.
func (fs *fuser) block(block *graph.Block) (captured []*graph.Node) {
	b := blockTasks{fuser: fs, of: make(map[*graph.Node]*task, len(block.Nodes)), own: map[*graph.Node]bool{}, slices: map[*graph.Node][]*task{}}
	for _, n := range block.Params {
		b.own[n] = true
	}
	for _, n := range block.Nodes {
		b.own[n] = true
		b.add(n)
	}
	for _, n := range block.Results {
		b.task(n).stored = "it is a result"
	}
	isolateLargeProducts(b.tasks)
	boundKernels(b.tasks, kernelSizeLimit(fs.out.Func))
	for _, p := range partition(b.tasks, memoryCosts) {
		switch first := p.tasks[0]; {
		case !first.external:
			fs.out.Steps[block] = append(fs.out.Steps[block], fused.Step{Group: fs.group(p)})
		case !b.own[first.node]:
			captured = append(captured, first.node)
		case first.node.Op != graph.Param:
			fs.out.Steps[block] = append(fs.out.Steps[block], fused.Step{Node: first.node})
		}
	}
	return captured
}

// blockTasks turns the nodes of one block into tasks.
type blockTasks struct {
	*fuser
	tasks  []*task
	of     map[*graph.Node]*task
	own    map[*graph.Node]bool
	slices map[*graph.Node][]*task // of each matrix, so far
	effect *task                   // the latest effect, which the next one must follow
	check  *task                   // the latest Check, which all later work must follow
}

// task returns the task of a node. A transpose or a widening gets one only when it is read, since a product may do without.
func (b *blockTasks) task(n *graph.Node) *task {
	if t := b.of[n]; t != nil {
		return t
	}
	t := &task{node: n, external: true}
	if isLazy(n) && b.own[n] {
		t.external, t.edges = false, b.orderEdges(n)
		b.addKernelEdges(t)
	}
	b.of[n], b.tasks = t, append(b.tasks, t)
	return t
}

func isLazy(n *graph.Node) bool { return n.Op == graph.Transpose || n.IsWidening() }

func (b *blockTasks) add(n *graph.Node) {
	if isLazy(n) {
		return
	}
	t := &task{node: n, external: !fused.InKernel(n), early: fused.ReducesRows(n), edges: b.orderEdges(n)}
	if t.external {
		b.addExternalEdges(t)
	} else {
		b.addKernelEdges(t)
	}
	b.orderSlices(t)
	b.of[n], b.tasks = t, append(b.tasks, t)
	if n.Effect {
		b.effect = t
	}
	if n.Op == graph.Check {
		b.check = t
	}
}

// orderEdges makes a node wait for its sizes, and for the checks and effects before it.
func (b *blockTasks) orderEdges(n *graph.Node) []edge {
	edges := make([]edge, 0, len(n.Args)+3)
	for _, size := range n.Type.Sizes() {
		if !size.Known() {
			edges = append(edges, edge{from: b.task(size.Node)})
		}
	}
	if n.Effect && b.effect != nil {
		return append(edges, edge{from: b.effect})
	}
	if b.check != nil && n.Op != graph.Const {
		return append(edges, edge{from: b.check})
	}
	return edges
}

func (b *blockTasks) addExternalEdges(t *task) {
	why := "Go code reads it"
	if t.node.Op == graph.Reshape || t.node.Op == graph.View {
		why = "it is read in another shape"
	}
	for _, arg := range t.node.Args {
		t.edges = append(t.edges, edge{from: b.task(arg), cut: why})
	}
	defer func(outer bool) { b.inLoop = outer }(b.inLoop)
	b.inLoop = b.inLoop || t.node.Op != graph.If
	for _, inner := range t.node.Blocks {
		for _, n := range b.block(inner) {
			t.edges = append(t.edges, edge{from: b.task(n), cut: "a loop or a branch reads it"})
		}
	}
}

// orderSlices makes an update wait for the earlier slices of its matrix, so that it can write in place.
func (b *blockTasks) orderSlices(t *task) {
	switch n := t.node; {
	case n.Op == graph.Slice || n.Op == graph.SliceCols || n.Op == graph.GatherRows:
		b.slices[n.Args[0]] = append(b.slices[n.Args[0]], t)
	case n.IsUpdate():
		for _, slice := range b.slices[n.Args[0]] {
			t.edges = append(t.edges, edge{from: slice, cut: "its matrix is then overwritten"})
		}
		delete(b.slices, n.Args[0])
	}
}

func (b *blockTasks) addKernelEdges(t *task) {
	for _, a := range accesses(t.node) {
		if a.whole {
			t.edges = append(t.edges, edge{from: b.task(a.node), cut: "its user reads all of it for each row"})
		} else {
			t.edges = append(t.edges, b.rowEdge(a.node, t.node))
		}
	}
}

// rowEdge returns the dependence of user on a value that it reads row by row, or broadcasts.
func (b *blockTasks) rowEdge(arg, user *graph.Node) edge {
	sameRows := !arg.Type.IsScalar() && arg.Type.Rows == rowsOf(user) && arg.Type.Batch == batchOf(user)
	sameLanes := b.lanesHolding(arg) == b.lanes[user.ID]
	e := edge{from: b.task(arg), sequential: !b.Unfused && sameRows && sameLanes}
	switch {
	case e.from.external:
	case b.Unfused:
		e.cut = "fusion is off"
	case fused.ReducesRows(arg):
		e.cut = "its users must wait for all its rows"
	case arg.Op == graph.Permute:
		e.cut = "its rows are read in another order"
	case !sameLanes || b.lanesHolding(arg) != b.lanes[arg.ID]:
		e.cut = "its element type changes"
	case !e.sequential:
		e.cut = "it is broadcast over the rows of its user"
	}
	return e
}
