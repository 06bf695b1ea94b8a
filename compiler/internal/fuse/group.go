package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// groupBuilder is a group under construction.
type groupBuilder struct {
	*fused.Group
	member  map[*graph.Node]bool
	results map[*graph.Node]string // with the reason for each
	narrow  bool                   // narrow rows are processed one row per lane
	batch
}

// group makes the kernel for one cluster of a block.
func (fs *fuser) group(p cluster) *fused.Group {
	last := p.tasks[len(p.tasks)-1].node
	g := &groupBuilder{
		Group: &fused.Group{
			Index: len(fs.out.Groups), Pos: last.Pos, Elem: fs.lanes[last.ID], InLoop: fs.inLoop,
			Loops: fused.Loops{
				Rows:    rowsOf(last),
				Buffers: map[*graph.Node]fused.Buffer{}, Scratch: map[*graph.Node]fused.Scratch{}, Words: map[*graph.Node]int{},
				Contracted: map[*graph.Node]bool{}, Recomputed: map[*graph.Node]bool{}, Packed: map[*graph.Node]*graph.Node{},
				Strided: map[*graph.Node]fused.Strides{},
			},
		},
		member: make(map[*graph.Node]bool, len(p.tasks)), results: map[*graph.Node]string{},
	}
	if batchOf(last) != (graph.Batch{}) {
		g.enterBatch(p)
	}
	for _, t := range p.tasks {
		n := g.Local(t.node)
		g.Nodes, g.member[n] = append(g.Nodes, n), true
		if t.recomputed || fs.out.Recomputed {
			g.Recomputed[n] = true
		}
		if t.level == p.level && t.stored != "" {
			g.results[n] = t.stored
		}
	}
	for _, n := range g.Nodes {
		if !fs.out.Recomputed || fused.ReducesRows(n) {
			g.contract(n, fs.uses)
		}
		if packed := fs.pack(g.original(n)); packed != nil {
			g.localize(packed, false)
			g.Packed[n] = g.Local(packed)
		}
		if fused.ReducesRows(n) && n.Op != graph.TransposedSpMM {
			g.Reductions = append(g.Reductions, n)
		}
	}
	g.addOperands()
	g.addStrides()
	g.divideIntoStages()
	g.assignBuffers()
	g.Template, g.Launch = g.template(), g.launchConfig()
	g.leaveBatch()
	fs.out.Groups = append(fs.out.Groups, g.Group)
	return g.Group
}

// contract picks the multiplication, if any, that forms an FMA with an addition or a sum. It must have no other use,
// or its users would see differently rounded values.
func (g *groupBuilder) contract(n *graph.Node, uses []int) {
	if n.Op != graph.Add && n.Op != graph.Sub && n.Op != graph.ReduceSum || !n.Type.IsFloat() {
		return
	}
	for i := len(n.Args) - 1; i >= 0; i-- {
		arg := n.Args[i]
		if arg.Op == graph.Mul && uses[arg.ID] == 1 && g.member[arg] && (n.Op == graph.ReduceSum || arg.Type.SameShape(n.Type)) {
			g.Contracted[arg] = true
			return
		}
	}
}

// reads is accesses, with a product's packed constant for its right side.
func (g *groupBuilder) reads(n *graph.Node) []access {
	list := accesses(n)
	if packed := g.Packed[n]; packed != nil {
		list[1].node = packed
	}
	return list
}

func (g *groupBuilder) addOperands() {
	for _, n := range g.Nodes {
		g.addSize(n.Type.Rows, n.Type.Cols)
		for _, a := range g.reads(n) {
			switch arg := a.node; {
			case arg.Type == graph.Scalar(tensor.Int):
				g.addSize(graph.SizeOf(arg))
			case !g.member[arg] && (arg.Op != graph.Const || !arg.Type.IsScalar()):
				g.addSize(arg.Type.Rows, arg.Type.Cols)
				g.addOperand(fused.Operand{Role: roleOf(g.original(arg), fused.ScalarIn, fused.MatrixIn), Node: arg})
			}
		}
	}
	for _, n := range g.Nodes {
		if why, ok := g.results[n]; ok {
			g.addOperand(fused.Operand{Role: roleOf(n, fused.ScalarOut, fused.MatrixOut), Node: n, Why: why})
		}
	}
}

func roleOf(n *graph.Node, scalar, matrix fused.Role) fused.Role {
	if n.Type.IsScalar() {
		return scalar
	}
	return matrix
}

func (g *groupBuilder) addSize(sizes ...graph.Size) {
	for _, size := range g.Factors(sizes...) {
		if !size.Known() {
			g.addOperand(fused.Operand{Role: fused.IntIn, Node: size.Node})
		}
	}
}

func (g *groupBuilder) addOperand(o fused.Operand) {
	if _, ok := g.Words[o.Node]; ok {
		return
	}
	g.Words[o.Node], g.Operands = rt.FirstOperand+len(g.Operands), append(g.Operands, o)
	if o.Role == fused.MatrixIn || o.Role == fused.MatrixOut {
		g.Buffers[o.Node] = fused.Buffer{Operand: o.Node}
	}
}

func (g *groupBuilder) template() fused.Template {
	if g.has(graph.SDDMM) {
		return fused.Outer
	}
	aggregates, sweeps := 0, 0
	for _, s := range g.Stages {
		if s.Nodes[0].Op.Has(graph.Contraction) {
			return fused.Product
		}
		if s.Kind != fused.ColumnSweep || len(s.Nodes) > len(s.Stores) || len(g.Stages) == 1 {
			sweeps++ // a stage that only finishes row aggregates does not count as a pass
		}
		usedAgain := func(n *graph.Node) bool { return n.Axis == graph.EachRow && !slices.Contains(s.Stores, n) }
		if s.Kind == fused.NarrowSweep && slices.ContainsFunc(s.Nodes, usedAgain) {
			sweeps++ // it counts as a second pass, although its rows stay in registers
		}
	}
	for _, n := range g.Nodes {
		if n.Op.IsAggregate() {
			aggregates++
		}
	}
	switch {
	case sweeps > 1 || slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Op.IsSparse() }):
		return fused.Row
	case aggregates > 1:
		return fused.MultiAgg
	}
	return fused.Cell
}
