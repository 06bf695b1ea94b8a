package fuse

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// liveRange is the stages during which a value occupies a buffer.
type liveRange struct {
	written, lastRead int
	// whole says that some stage reads other rows than those of its block, or other cells than those that it writes.
	whole bool
}

// assignBuffers gives a buffer to each value that goes from one stage to another, reusing those whose live range has
// ended.
func (g *groupBuilder) assignBuffers() {
	ranges := g.liveRanges()
	busyUntil := map[fused.Buffer]*liveRange{} // the live range of each buffer's latest value
	firstWrite := map[*graph.Node]int{}
	g.bufferBytes()
	joined := g.placeParts()
	var pool []reusable
	for _, o := range g.Operands {
		if o.Role == fused.MatrixOut && !fused.ReducesRows(o.Node) {
			firstWrite[o.Node] = ranges[o.Node].written
			if g.holdsTemporaries(o.Node) && !joined[o.Node] {
				pool = append(pool, reusable{g.Buffers[o.Node], o.Node.Type.Cols})
			}
		}
	}
	for i, stage := range g.Stages {
		g.reserveScratch(stage)
		if stage.Kind == fused.RowLoop {
			g.bufferScalars(stage.Nodes[0])
		}
		for _, n := range stage.Stores {
			if _, ok := g.Buffers[n]; !ok && !n.Type.IsScalar() {
				at := slices.IndexFunc(pool, func(t reusable) bool {
					owner := t.buffer.Operand
					return t.width == n.Type.Cols && g.endsBy(busyUntil[t.buffer], i) && (owner == nil || g.endsBy(ranges[n], ranges[owner].written))
				})
				if at < 0 {
					at, pool = len(pool), append(pool, reusable{fused.Buffer{Region: g.reserve(0, g.Elem.Size(), n.Type.Cols)}, n.Type.Cols})
				}
				g.Buffers[n], busyUntil[pool[at].buffer] = pool[at].buffer, ranges[n]
			}
			if result := g.Buffers[n].Operand; result != nil {
				firstWrite[result] = min(firstWrite[result], i)
			}
		}
	}
	g.findAliases(ranges, firstWrite)
}

// bufferBytes gives narrow buffers to the windows of bytes and to the bytes that a product reads, whose loops take them
// four to a lane.
func (g *groupBuilder) bufferBytes() {
	for _, n := range g.Nodes {
		if n.MultipliesBytes() {
			n = n.Args[0]
		} else if n.Op != graph.Im2row || n.Type.IsFloat() {
			continue
		}
		if _, ok := g.Buffers[n]; !ok {
			g.Buffers[n] = fused.Buffer{Region: g.reserve(0, 1, n.Type.Cols)}
			g.Buffers[n].Region.Elem = n.Type.Elem
		}
	}
}

// placeParts has the parts of a ConcatCols or a Copy computed straight into their columns of its buffer, which spares
// the copy. It returns the nodes whose buffers are used in that way, and so can hold nothing else.
func (g *groupBuilder) placeParts() map[*graph.Node]bool {
	joined := map[*graph.Node]bool{}
	for _, n := range slices.Backward(g.Nodes) { // a part may have parts
		if n.Op != graph.ConcatCols && n.Op != graph.Copy || n.Type.Elem.Size() != g.Elem.Size() {
			continue
		}
		column := 0
		for _, part := range n.Args {
			width := part.Type.Cols
			if !width.Known() {
				break
			}
			// A part narrower than a cache line needs a buffer of its own: sweeps assume that such rows are contiguous.
			if _, placed := g.Buffers[part]; g.member[part] && !placed && width.N*g.Elem.Size() >= fused.LineBytes {
				if _, placed := g.Buffers[n]; !placed {
					g.Buffers[n] = fused.Buffer{Region: g.reserve(0, g.Elem.Size(), n.Type.Cols)}
				}
				g.Buffers[part], joined[n] = g.Buffers[n].Part(column), true
			}
			column += width.N
		}
	}
	return joined
}

// bufferScalars gives buffers to the 1 x 1 operands and result of a row-wise primitive, whose loop works on memory
// only.
func (g *groupBuilder) bufferScalars(n *graph.Node) {
	for _, x := range append([]*graph.Node{n}, n.Args...) {
		if _, ok := g.Buffers[x]; !ok && x.Type.IsScalar() && x.Type.FitsKernels() && (n.Op != graph.Pad && !n.Op.Has(graph.NHWC) || x == n.Args[0] || x == n) {
			g.Buffers[x], g.ScalarBuffers = fused.Buffer{Region: g.reserve(1, g.Elem.Size())}, append(g.ScalarBuffers, x)
		}
	}
}

type reusable struct {
	buffer fused.Buffer
	width  graph.Size
}

func (g *groupBuilder) liveRanges() map[*graph.Node]*liveRange {
	ranges := map[*graph.Node]*liveRange{}
	for _, o := range g.Operands {
		ranges[o.Node] = &liveRange{}
	}
	for i, stage := range g.Stages {
		computed := make(map[*graph.Node]bool, len(stage.Nodes))
		for _, n := range stage.Nodes {
			computed[n] = true
			if stage.Finishes(n) {
				continue // it reads only the aggregate's partial results
			}
			for _, a := range g.reads(n) {
				if s := ranges[a.node]; s != nil && !computed[a.node] {
					readTwice := stage.InRegisters && s.lastRead == i-1
					s.lastRead, s.whole = i, s.whole || a.whole || readTwice || g.Separable && n.Op.IsMatMul()
				}
			}
		}
		for _, n := range stage.Stores {
			ranges[n] = &liveRange{written: i, lastRead: i}
		}
	}
	return ranges
}

// endsBy reports whether a live range ends in time for a stage to overwrite its buffer with a value of the same width.
// A sweep may itself be the last reader, since it loads each cell before it stores it.
func (g *groupBuilder) endsBy(s *liveRange, stage int) bool {
	writer := g.Stages[stage]
	if s == nil || s.whole || writer.InRegisters && s.lastRead == stage-1 { // those two stages run together
		return s == nil
	}
	sweep := writer.Kind == fused.RowSweep || writer.IsRowPerLane()
	return s.lastRead < stage || s.lastRead == stage && sweep && s.written < stage
}

// holdsTemporaries reports whether a result's buffer should hold intermediates until the result is computed. That
// saves scratch memory for long rows. Short rows that end within a cache line are faster in scratch, which is padded.
func (g *groupBuilder) holdsTemporaries(result *graph.Node) bool {
	const shortRow = 1024
	width := result.Type.Cols
	bytes := float64(width.N) * float64(g.Elem.Size())
	ragged := width.Known() && bytes < shortRow && int(bytes)%fused.LineBytes != 0
	return !ragged && result.Type.Elem.Size() == g.Elem.Size() && !g.isStrided(g.original(result))
}

// findAliases finds the inputs whose memory each result may take: those that are read before it is written.
func (g *groupBuilder) findAliases(ranges map[*graph.Node]*liveRange, firstWrite map[*graph.Node]int) {
	const enough = 8 // keeps the lists linear in a kernel with many operands
	var inputs []*graph.Node
	for _, o := range g.Operands {
		if o.Role == fused.MatrixIn && o.Node.Type.Rows == g.Rows && !g.isStrided(g.original(o.Node)) {
			inputs = append(inputs, o.Node)
		}
	}
	for i := range g.Operands {
		o := &g.Operands[i]
		written, ok := firstWrite[o.Node]
		for _, in := range inputs {
			read := *ranges[in]
			read.written = -1
			out := g.original(o.Node)
			if ok && g.original(in).Type == out.Type && !g.isStrided(out) && len(o.MayAlias) < enough && g.endsBy(&read, written) {
				o.MayAlias = append(o.MayAlias, in)
			}
		}
	}
}

// reserveScratch gives scratch memory to the nodes of a stage that need some of their own.
func (g *groupBuilder) reserveScratch(stage *fused.Stage) {
	size := g.Elem.Size()
	for _, n := range stage.Nodes {
		var s fused.Scratch
		switch {
		case stage.Kind == fused.GemmReduce || n.Op == graph.ConvGradFilter:
			s.Accumulator = g.reserve(1, size, n.Type.Rows, n.Type.Cols)
		case n.Op == graph.Scan:
			s.Accumulator = g.reserve(2, size, n.Type.Cols)
		case n.Axis == graph.EachColumn:
			s.Accumulator = g.reserve(scalar.Choose(n.Op == graph.ReduceSum, 3, 1), size, n.Type.Cols)
		case stage.Kind == fused.RowSweep && n.Axis == graph.EachRow:
			s.Lanes = g.reserve(0, fused.LineBytes)
		}
		switch {
		case stage.Kind == fused.Gemm:
			s.Packing = g.reserve(1, g.productScratch(n))
		case stage.Kind == fused.GemmReduce || n.Op.IsConvolution():
			s.Packing = g.reserve(1, fused.PackedLeftBytes+fused.PackedRightBytes)
		}
		if n.Op.IsConvolution() {
			tile := fused.TileOf(n)
			s.Patches = g.reserve(1, size, graph.SizeOf(tile.Rows), graph.SizeOf(tile.Stride))
		}
		if s != (fused.Scratch{}) {
			g.Scratch[n] = s
		}
	}
}

// productScratch returns the bytes in which a product packs its sides.
func (g *groupBuilder) productScratch(n *graph.Node) (bytes int) {
	if n.Args[0].Op == graph.Transpose || n.Op == graph.ByteMatMul {
		bytes = fused.PackedLeftBytes
	}
	switch right := n.Args[1].Type; {
	case g.Packed[n] != nil || n.Op == graph.BlockMatMul:
		return bytes
	case right.Rows.Known() && right.Cols.Known():
		padded := float64(right.Rows.N) * (float64(right.Cols.N)*float64(g.Elem.Size()) + fused.LineBytes)
		return bytes + int(min(padded, fused.PackedRightBytes))
	}
	return bytes + fused.PackedRightBytes
}

func (g *groupBuilder) reserve(copies, cellBytes int, cells ...graph.Size) *fused.Region {
	cells = slices.DeleteFunc(cells, func(s graph.Size) bool { return s == graph.One })
	r := &fused.Region{Cells: cells, CellBytes: cellBytes, Copies: copies}
	g.Regions = append(g.Regions, r)
	return r
}
