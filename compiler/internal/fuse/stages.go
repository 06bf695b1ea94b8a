package fuse

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// cacheCosts are the costs of passing a value from one stage to another.
var cacheCosts = transferCosts{load: 1, store: 2}

// anotherStage is the reason for every cut inside a kernel.
const anotherStage = "another stage needs it"

func (g *groupBuilder) divideIntoStages() {
	if g.Flat = g.isFlat(); g.Flat {
		g.Stages = []*fused.Stage{g.onlyStage()}
		return
	}
	g.narrow, g.Separable = g.prefersNarrow(), g.isSeparable()
	tasks, unfinished := g.stageTasks()
	clusters := partition(tasks, cacheCosts)
	// Within a level, products go first: they are compute-bound, so they hide the latency of loading rows that the
	// sweeps then find in cache.
	slices.SortStableFunc(clusters, func(a, b cluster) int {
		sweeps := func(p cluster) int { return scalar.Choose(p.tasks[0].node.Op.Has(graph.Contraction), 0, 1) }
		return cmp.Or(a.level-b.level, sweeps(a)-sweeps(b))
	})
	for _, p := range clusters {
		last := p.tasks[len(p.tasks)-1]
		if last.external {
			continue
		}
		stage := &fused.Stage{Kind: stageKind(last.node), Width: fused.Width(last.node)}
		if last.node.Op.IsAggregate() && last.node.Axis == graph.EachRow && !unfinished[last] {
			stage.Kind, stage.Width = fused.ColumnSweep, graph.One
		}
		if slices.ContainsFunc(p.tasks, func(t *task) bool { return g.isNarrow(t.node) }) {
			stage.Kind, stage.Width = fused.NarrowSweep, graph.One
		}
		for _, t := range p.tasks {
			if stage.Nodes = append(stage.Nodes, t.node); t.recomputed {
				g.Recomputed[t.node] = true
			}
			if t.level == p.level && t.stored != "" && !unfinished[t] && !fused.ReducesRows(t.node) {
				stage.Stores = append(stage.Stores, t.node)
			}
		}
		g.Stages = append(g.Stages, stage)
	}
	g.keepInRegisters()
}

// isFlat reports whether the kernel can ignore row boundaries: all its matrices have one shape, and no aggregate has
// an axis.
func (g *groupBuilder) isFlat() bool {
	if len(g.Strided) > 0 {
		return false
	}
	width := fused.Width(g.Nodes[0])
	for _, n := range g.Nodes {
		if !n.Op.IsCellwise() && (!n.Op.IsAggregate() || n.Axis != graph.AllCells) || fused.Width(n) != width {
			return false
		}
		for _, arg := range n.Args {
			if !arg.Type.IsScalar() && (arg.Type.Rows != g.Rows || arg.Type.Cols != width) {
				return false
			}
		}
	}
	return true
}

func (g *groupBuilder) onlyStage() *fused.Stage {
	stage := &fused.Stage{Kind: fused.ColumnSweep, Width: fused.Width(g.Nodes[0]), Nodes: g.Nodes}
	if g.Rows == graph.One && stage.Width == graph.One {
		stage.Kind = fused.Scalars
	}
	for _, n := range g.Nodes {
		if _, ok := g.results[n]; ok && n.Op.IsCellwise() {
			stage.Stores = append(stage.Stores, n)
		}
	}
	return stage
}

// stageTasks returns the kernel's work as tasks. A row aggregate becomes two. The first, listed in unfinished, leaves
// a vector of partial results for each row. The second reduces the lanes of several rows at once.
func (g *groupBuilder) stageTasks() (tasks []*task, unfinished map[*task]bool) {
	of := make(map[*graph.Node]*task, len(g.Nodes))
	unfinished = map[*task]bool{}
	for _, n := range g.Nodes {
		t := &task{node: n, early: n.Op.IsAggregate()}
		for _, a := range g.reads(n) {
			arg := a.node
			if of[arg] == nil {
				of[arg] = &task{node: arg, external: true}
				tasks = append(tasks, of[arg])
			}
			t.edges = append(t.edges, g.stageEdge(of[arg], n))
		}
		if n.Op.IsAggregate() && n.Axis == graph.EachRow && !g.isNarrow(n) {
			unfinished[t], tasks = true, append(tasks, t)
			t = &task{node: n, edges: []edge{{from: t, cut: anotherStage}}}
		}
		t.stored = g.results[n]
		of[n], tasks = t, append(tasks, t)
	}
	return tasks, unfinished
}

func (g *groupBuilder) stageEdge(from *task, user *graph.Node) edge {
	arg := from.node
	sameWidth := arg.Type.Cols == fused.Width(user) || g.isNarrow(user)
	e := edge{from: from, sequential: sameWidth && isSweep(user) && user.Op != graph.SliceCols && !arg.Type.IsScalar() && arg.Type.Rows == g.Rows}
	if !from.external && (!e.sequential || !isSweep(arg)) {
		e.cut = anotherStage
	}
	return e
}

func stageKind(n *graph.Node) fused.StageKind {
	switch {
	case fused.Accumulates(n):
		return fused.GemmReduce
	case n.Op.IsMatMul():
		return fused.Gemm
	case n.Op == graph.Transpose:
		return fused.Transpose
	case n.Op.IsSparse():
		return fused.SparseLoop
	case !isSweep(n):
		return fused.RowLoop
	case fused.Width(n) == graph.One:
		return fused.ColumnSweep
	}
	return fused.RowSweep
}
