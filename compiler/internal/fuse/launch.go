package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// The rough speed of one core, by which work is divided.
const (
	addedBytesPerCycle = 64 // two vectors of 32 bytes
	movedBytesPerCycle = 8
)

// launchConfig tells the runtime how the kernel's work and memory depend on its sizes.
func (g *groupBuilder) launchConfig() rt.LaunchConfig {
	var s rt.LaunchConfig
	for _, o := range g.Operands {
		if o.Role == fused.IntIn {
			s.Sizes = append(s.Sizes, g.Words[o.Node])
		}
	}
	if g.Flat {
		g.add(&s.Extent, 1, g.Rows, g.Stages[0].Width)
	} else {
		g.add(&s.Extent, 1, g.Rows)
	}
	s.Step, s.Serial = g.step(), g.has(graph.Scan)
	s.OneBlock = g.has(graph.ConvPlanes) // each block unfolds the whole image
	g.addCosts(&s)
	g.addScratch(&s)
	g.addBatch(&s)
	if g.Separable {
		g.add(&s.Columns, 1, g.Nodes[0].Type.Cols)
		s.ColumnStep = fused.PackedColumnStep
		if slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Op.IsMatMul() && n.Op != graph.BlockMatMul && g.Packed[n] == nil }) {
			s.ColumnStep = fused.ColumnStep
		}
	}
	g.addStreams(&s)
	for _, n := range g.Reductions {
		g.addRegion(&s.PartialBytes, fused.PartialOf(n))
	}
	if _, fixed := s.FixedExtent(); !fixed && !g.Flat || s.Batch != nil {
		s.Width, s.ReducedWidth = g.resultWidth(), g.reducedWidth()
	}
	return s
}

// resultWidth returns the cells that one row contributes to all the results, or nil if that is known to be positive.
func (g *groupBuilder) resultWidth() (width rt.Formula) {
	for _, n := range g.Nodes {
		switch {
		case n.Op.IsAggregate() && fused.ReducesRows(n):
			g.add(&width, 1, n.Args[0].Type.Cols)
		case fused.ReducesRows(n):
			g.add(&width, 1, n.Type.Rows, n.Type.Cols)
		case g.results[n] != "":
			g.add(&width, 1, n.Type.Cols)
		}
	}
	return unlessPositive(width)
}

// reducedWidth returns the cells that one row's aggregates and products take in, or nil if there are none or that is
// known to be positive.
func (g *groupBuilder) reducedWidth() (width rt.Formula) {
	for _, n := range g.Nodes {
		if (n.Op.IsAggregate() || n.Op.IsMatMul()) && !fused.ReducesRows(n) {
			g.add(&width, 1, n.Args[0].Type.Cols)
		}
	}
	return unlessPositive(width)
}

func unlessPositive(width rt.Formula) rt.Formula {
	if slices.ContainsFunc(width, func(t rt.Term) bool { return t.Words == nil && t.Scale > 0 }) {
		return nil
	}
	return width
}

// step returns the number of rows that the kernel's loops process together. Chunks start at its multiples, so a row
// takes the same path through the code however the work is divided.
func (g *groupBuilder) step() int {
	switch {
	case g.Flat:
		return 16 * fused.LineBytes
	case g.has(graph.Conv1D):
		return 3 * 128 // a multiple of the widest tile, and of every other step
	case g.has(graph.Transpose) || slices.ContainsFunc(g.Nodes, fused.Accumulates):
		return fused.PackedRows
	case g.hasMatMul() || g.has(graph.GroupedMatMul) || g.has(graph.ConvPlanes):
		return 2 * fused.TileRows
	case slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Op.IsConvolution() }) && !slices.ContainsFunc(g.Nodes, dependsOnUnrolling):
		return 1 // a row is a whole image
	}
	return fused.UnrollRows
}

// dependsOnUnrolling reports whether unroll-and-jam may change a node's rounding. In a row processed alone, terms are
// summed in another order, and a division may become a multiplication by the reciprocal.
func dependsOnUnrolling(n *graph.Node) bool { return n.Op.IsAggregate() || n.Op == graph.Div }

func (g *groupBuilder) has(op graph.Op) bool {
	return slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Op == op })
}

func (g *groupBuilder) hasMatMul() bool {
	return slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Op.IsMatMul() })
}

func (g *groupBuilder) addCosts(s *rt.LaunchConfig) {
	size := float64(g.Elem.Size())
	for _, stage := range g.Stages {
		n := stage.Nodes[0]
		if n.Op.IsSparse() {
			g.addSparseCost(s, n)
		}
		if n.Op == graph.DepthwiseNHWC || n.Op == graph.PoolNHWC {
			taps := n.Window().Taps
			g.add(&s.Cycles, 2*size/addedBytesPerCycle, stage.Width, graph.SizeOf(taps[0]), graph.SizeOf(taps[1]), graph.SizeOf(taps[2]))
			continue
		}
		if !n.Op.Has(graph.Contraction) && n.Op != graph.Depthwise {
			g.add(&s.Cycles, float64(stage.Cost())*size/addedBytesPerCycle, g.perRow(stage.Width))
			continue
		}
		g.add(&s.Cycles, scalar.Choose(n.MultipliesBytes(), 1, size)/addedBytesPerCycle, multiplications(n)...)
		if n.Op.IsMatMul() || n.Op == graph.GroupedMatMul {
			g.add(&s.SharedBytes, scalar.Choose(n.Op == graph.BlockMatMul || g.Packed[n] != nil, fused.RightCellBytes(n), size), multiplications(n)...)
		}
	}
	for _, o := range g.Operands {
		if t := o.Node.Type; !t.IsScalar() && t.Rows == g.Rows {
			g.add(&s.Cycles, size/movedBytesPerCycle, g.perRow(t.Cols))
			if !g.Flat {
				g.add(&s.RowBytes, size, t.Cols)
			}
		}
	}
	if !g.Flat {
		g.add(&s.RowBytes, size)
	}
}

// perRow returns the cells of a matrix for each unit of the extent.
func (g *groupBuilder) perRow(width graph.Size) graph.Size {
	if g.Flat {
		return graph.One
	}
	return width
}

func (g *groupBuilder) addScratch(s *rt.LaunchConfig) {
	for _, r := range g.Regions {
		switch {
		case r.Copies > 0:
			g.addRegion(&s.Scratch, r)
		case len(r.Cells) > 0:
			g.addRegion(&s.RowScratch, r)
			g.add(&s.RowBytes, float64(r.CellBytes), r.Cells...)
		default:
			g.add(&s.RowScratch, float64(r.CellBytes))
			g.add(&s.RowBytes, float64(r.CellBytes))
			g.add(&s.Scratch, float64(fused.PaddingRows*r.CellBytes+fused.LineBytes))
		}
	}
}

// addRegion adds an upper bound on the padded bytes of a region. For a region with a copy per row, it adds one copy.
func (g *groupBuilder) addRegion(f *rt.Formula, r *fused.Region) {
	copies := max(r.Copies, 1)
	g.add(f, float64(copies*r.CellBytes), r.Cells...)
	if len(r.Cells) > 0 || r.CellBytes%fused.LineBytes != 0 {
		g.add(f, float64(copies*fused.LineBytes))
	}
}

// add adds to a formula the product of a constant and some sizes.
func (g *groupBuilder) add(f *rt.Formula, scale float64, sizes ...graph.Size) {
	term := rt.Term{Scale: scale}
	for _, size := range g.Factors(sizes...) {
		if size.Known() {
			term.Scale = float64(term.Scale * float64(size.N))
		} else {
			term.Words = append(term.Words, g.Words[size.Node])
		}
	}
	slices.Sort(term.Words)
	if i := slices.IndexFunc(*f, func(t rt.Term) bool { return slices.Equal(t.Words, term.Words) }); i >= 0 {
		(*f)[i].Scale += term.Scale
	} else {
		*f = append(*f, term)
	}
}

// multiplications returns the sizes whose product is the work of a product for one row of its kernel.
func multiplications(n *graph.Node) []graph.Size {
	x, y := n.Args[0].Type, n.Args[1].Type
	switch {
	case n.Op == graph.Conv1D:
		return []graph.Size{y.Rows}
	case n.Op == graph.Conv || n.Op == graph.ConvPlanes || n.Op == graph.Depthwise || n.Op == graph.ConvGradFilter:
		return []graph.Size{n.Type.Cols, y.Cols}
	case n.Op == graph.ConvGradInput || n.Op == graph.GroupedMatMul:
		return []graph.Size{x.Cols, y.Cols}
	case fused.Accumulates(n):
		return []graph.Size{n.Type.Rows, n.Type.Cols}
	}
	return []graph.Size{x.Cols, n.Type.Cols}
}
