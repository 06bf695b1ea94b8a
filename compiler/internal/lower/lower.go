// Package lower is the lowering stage. It takes a [fused.Group] and returns its loops as a kernel in the vector IR,
// for any instruction set. Unrolling, tiling, packing and prefetching are decided here.
package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// lowerer writes one kernel.
type lowerer struct {
	*vir.Builder
	group *fused.Group
	size  int // of an element

	computed map[*graph.Node]bool

	regions     map[*fused.Region]vir.Int // the address of each region of scratch memory
	first, rows vir.Int                   // the current block of rows
	scratchRow  vir.Int                   // where its rows begin in scratch memory
	active      *columnRange              // the columns that the current stage works on, or nil for all
	sweeps      int                       // see countRowSweeps

	accumulators map[*graph.Node]*accumulator // of the aggregates over all cells
	// packedSums lists the sums of a flat kernel that share one accumulator, a lane each, to save registers and
	// horizontal reductions.
	packedSums []*graph.Node
	updates    map[*fused.Stage]vir.Int // how many more times a stage may add to its partial column sums before a flush
	packed     map[*graph.Node]vir.Int  // whether a product's right side is in its scratch memory already
}

// Group returns the kernel of a group. Whatever it reads of a node that the group does not compute must be in [KeyOf].
func Group(g *fused.Group, target *vir.Target) *vir.Kernel {
	l := &lowerer{
		Builder: vir.NewBuilder(target, g.Elem, argument(rt.FirstOperand+len(g.Operands)), g.Pos.Line),
		group:   g, size: g.Elem.Size(), regions: map[*fused.Region]vir.Int{},
		accumulators: map[*graph.Node]*accumulator{}, updates: map[*fused.Stage]vir.Int{}, packed: map[*graph.Node]vir.Int{},
	}
	l.sweeps, l.computed = countRowSweeps(g), computedBy(g)
	l.layOutScratch()
	l.copyScalarBuffers(true)
	l.startReductions()
	from, to := l.word(rt.FromWord), l.word(rt.ToWord)
	extent, fixed := g.Launch.FixedExtent()
	if fixed {
		from, to = vir.N(0), vir.N(extent)
	}
	switch {
	case g.Flat: // not in a scope, so that finishReductions can still use its last partial sums
		l.first, l.rows = from, l.IntSub(to, from)
		if g.Launch.StreamBytes != nil {
			l.flatStreams()
		}
		l.stage(g.Stages[0])
	case fixed:
		l.If(from.Is(vir.Less, to), func() { l.block(from, to) })
	default:
		l.For(from, to, l.word(rt.BlockRowsWord), func(first vir.Int) {
			l.block(first, l.IntMin(l.IntSub(to, first), l.word(rt.BlockRowsWord)))
			l.Poll(vir.N(shortRunCycles)) // empty rows, however many, would reach no other poll
		})
	}
	l.finishReductions(fixed)
	l.copyScalarBuffers(false)
	return l.Finish()
}

// rowLoops gives the loops of the primitives that work on whole rows.
var rowLoops = map[graph.Op]func(*lowerer, *graph.Node){
	graph.Copy: (*lowerer).concatCols, graph.SliceCols: (*lowerer).column, graph.ConcatCols: (*lowerer).concatCols, graph.Scan: (*lowerer).scan, graph.Conv1D: (*lowerer).conv1D,
	graph.Pad: (*lowerer).padOrCrop, graph.Crop: (*lowerer).padOrCrop, graph.Pool: (*lowerer).pool, graph.PoolGrad: (*lowerer).poolGrad,
	graph.ConvPlanes: (*lowerer).convPlanes, graph.Depthwise: (*lowerer).depthwise,
	graph.GroupedMatMul: (*lowerer).groupedGemm, graph.Im2row: (*lowerer).im2row, graph.DepthwiseNHWC: (*lowerer).reduceWindows, graph.PoolNHWC: (*lowerer).reduceWindows,
	graph.Conv: (*lowerer).conv, graph.ConvGradInput: (*lowerer).convGradInput, graph.ConvGradFilter: (*lowerer).convGradFilter,
}

// block runs every stage over some rows.
func (l *lowerer) block(first, rows vir.Int) {
	l.first, l.rows = first, rows
	switch {
	case l.group.Launch.StreamBytes != nil:
		l.rowStreams()
	case l.group.Separable:
		l.separableStages()
	default:
		l.stages(l.group.Stages)
	}
}

func (l *lowerer) stages(stages []*fused.Stage) {
	for _, stage := range stages {
		if !stage.InRegisters {
			l.Scope(func() { l.stage(stage) })
		}
	}
}

func (l *lowerer) stage(stage *fused.Stage) {
	last := stage.Nodes[len(stage.Nodes)-1]
	l.at(last)
	switch stage.Kind {
	case fused.RowSweep:
		l.rowSweep(stage)
	case fused.ColumnSweep, fused.NarrowSweep:
		l.columnSweep(stage)
	case fused.Scalars:
		l.scalars(stage)
	case fused.Gemm:
		l.gemm(last, nil)
	case fused.GemmReduce:
		l.gemmReduce(last)
	case fused.Transpose:
		l.transposeStage(last)
	case fused.SparseLoop:
		l.sparseLoop(last)
	case fused.RowLoop:
		rowLoops[last.Op](l, last)
	}
}

// at attributes new instructions to the node's source line, unless the node is an input: reading one is the work of
// this kernel, not of the line that made it.
func (l *lowerer) at(n *graph.Node) {
	if l.computed[n] {
		l.Line = n.Pos.Line
	}
}

// computedBy returns the set of the nodes that a group computes.
func computedBy(g *fused.Group) map[*graph.Node]bool {
	computed := make(map[*graph.Node]bool, len(g.Nodes))
	for _, n := range g.Nodes {
		computed[n] = true
	}
	for _, stage := range g.Stages {
		for _, n := range stage.Nodes {
			computed[n] = true
		}
	}
	return computed
}

// argument converts the index of a word in the argument block to the vector IR's argument number.
func argument(word int) int { return word - vir.ArgsOffset/8 }

func (l *lowerer) word(word int) vir.Int { return l.IntArg(argument(word)) }

func (l *lowerer) wordAddr(n *graph.Node) vir.Addr { return vir.ArgAddr(argument(l.group.Words[n])) }

// count returns the product of some sizes.
func (l *lowerer) count(sizes ...graph.Size) vir.Int {
	product := vir.N(1)
	for _, size := range l.group.Factors(sizes...) {
		if size.Known() {
			product = l.IntMul(product, vir.N(size.N))
		} else {
			product = l.IntMul(product, l.word(l.group.Words[size.Node]))
		}
	}
	return product
}

// evaluate emits the value of a formula with integer coefficients, as the runtime would compute it.
func (l *lowerer) evaluate(f rt.Formula) vir.Int {
	sum := vir.N(0)
	for _, term := range f {
		product := vir.N(int64(term.Scale))
		for _, word := range term.Words {
			product = l.IntMul(product, l.word(word))
		}
		sum = l.IntAdd(sum, product)
	}
	return sum
}

func (l *lowerer) times(x vir.Int, n int) vir.Int { return l.IntMul(x, vir.N(n)) }

func (l *lowerer) bytes(cells vir.Int) vir.Int { return l.times(cells, l.size) }

// pick returns x if the test holds, and otherwise y.
func (l *lowerer) pick(t vir.Condition, x, y vir.Int) vir.Int {
	if holds, known := t.Known(); known && holds || x == y {
		return x
	} else if known {
		return y
	}
	choice := l.IntVar(y)
	l.If(t, func() { l.SetInt(choice, x) })
	return l.Snapshot(choice)
}

// divide returns x / y for x >= 0 and y > 0, and the remainder, which is a variable unless y is 1. It is long division,
// since it runs once for a block of rows.
func (l *lowerer) divide(x, y vir.Int) (quotient, remainder vir.Int) {
	if y == vir.N(1) {
		return x, vir.N(0)
	}
	quotient, remainder = l.IntVar(vir.N(0)), l.IntVar(x)
	multiple := l.IntVar(y)
	l.While(multiple.Is(vir.LessEqual, remainder), func() { l.Advance(multiple, multiple) })
	l.While(multiple.Is(vir.Greater, y), func() {
		l.SetInt(multiple, l.IntShr(multiple, 1))
		l.Advance(quotient, quotient)
		l.If(multiple.Is(vir.LessEqual, remainder), func() {
			l.SetInt(remainder, l.IntSub(remainder, multiple))
			l.Advance(quotient, vir.N(1))
		})
	})
	return l.Snapshot(quotient), remainder
}

// countDown runs body count/step times. The count is a multiple of step.
func (l *lowerer) countDown(count vir.Int, step int, body func()) {
	l.If(count.Is(vir.Greater, vir.N(0)), func() { l.countDownFromPositive(count, step, body) })
}

func (l *lowerer) countDownFromPositive(count vir.Int, step int, body func()) {
	if count == vir.N(step) {
		body()
		return
	}
	left := l.IntVar(count)
	l.DoWhile(func() vir.Condition {
		body()
		l.Advance(left, vir.N(-step))
		return left.Is(vir.NotEqual, vir.N(0)) // the subtraction's flags give this test for free
	})
}

// A run that is known to be short has no poll of its own. The loop around it polls, at about this cost.
const (
	shortRunVectors = 16
	shortRunCycles  = 32
)

// eachVector runs body for each vector of a run of cells, with its offset in bytes.
func (l *lowerer) eachVector(cells vir.Int, body func(offset vir.Int, part vir.ActiveLanes)) {
	const vectorsPerPoll = 256
	whole, rest := l.bytes(l.RoundDown(cells, l.Lanes())), l.IntAnd(cells, vir.N(l.Lanes()-1))
	vectors := func(from, to vir.Int) {
		l.For(from, to, vir.N(l.VectorBytes()), func(offset vir.Int) { body(offset, vir.AllLanes) })
	}
	if n, known := cells.Known(); known && n <= shortRunVectors*l.Lanes() {
		vectors(vir.N(0), whole)
	} else {
		stride := vir.N(vectorsPerPoll * l.VectorBytes())
		l.For(vir.N(0), whole, stride, func(from vir.Int) {
			to := l.IntMin(l.IntAdd(from, stride), whole)
			vectors(from, to)
			l.Poll(l.IntShr(l.IntSub(to, from), 2))
		})
	}
	l.If(rest.Is(vir.Greater, vir.N(0)), func() { body(whole, l.FirstLanes(rest)) })
}
