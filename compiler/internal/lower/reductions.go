package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// matrixAccumulator is a matrix of reductions over all rows, in scratch memory. Stages combine terms into run. A
// column sum periodically flushes run into sum and compensation, by Kahan's method.
type matrixAccumulator struct {
	reducer
	cells                  vir.Int
	run, sum, compensation vir.Int // addresses
	compensated            bool
}

func (l *lowerer) matrixAccumulator(n *graph.Node) matrixAccumulator {
	region := l.group.Scratch[n].Accumulator
	t := matrixAccumulator{reducer: l.reducer(n), cells: l.count(n.Type.Rows, n.Type.Cols), run: l.regions[region], compensated: isFloatSum(n)}
	if t.compensated {
		bytes := l.runBytes(region)
		t.sum, t.compensation = l.IntAdd(t.run, bytes), l.IntAdd(t.run, l.times(bytes, 2))
	}
	return t
}

// eachLine runs body over the accumulator's cells and the padding that completes their last vector.
func (l *lowerer) eachLine(t matrixAccumulator, body func(offset vir.Int)) {
	l.Scope(func() { l.eachVector(t.cells, func(offset vir.Int, _ vir.ActiveLanes) { body(offset) }) })
}

// add combines a vector of terms into the accumulator, with compensation if it has any.
func (t matrixAccumulator) add(offset vir.Int, terms vir.Vec) {
	if !t.compensated {
		t.Store(t.At(t.run, offset), t.combine(t.Load(t.At(t.run, offset), vir.AllLanes), terms), vir.AllLanes)
		return
	}
	sum, compensation := t.kahanAdd(t.Load(t.At(t.sum, offset), vir.AllLanes), t.Load(t.At(t.compensation, offset), vir.AllLanes), terms)
	t.Store(t.At(t.sum, offset), sum, vir.AllLanes)
	t.Store(t.At(t.compensation, offset), compensation, vir.AllLanes)
}

func (t matrixAccumulator) result(offset vir.Int) vir.Vec {
	x := t.Load(t.At(t.run, offset), vir.AllLanes)
	if t.compensated {
		x = t.Add(t.Load(t.At(t.sum, offset), vir.AllLanes), t.Add(x, t.Load(t.At(t.compensation, offset), vir.AllLanes)))
	}
	return t.negateIfMax(x)
}

// startReductions sets up whatever lasts from one block to the next.
func (l *lowerer) startReductions() {
	for _, stage := range l.group.Stages {
		if slices.ContainsFunc(stage.Nodes, isColumnSum) {
			l.updates[stage] = l.IntVar(vir.N(runLength))
		}
		if n := stage.Nodes[0]; stage.Kind == fused.Gemm {
			l.packed[n] = l.IntVar(vir.N(0))
		} else if n.Op == graph.Scan {
			l.Scope(func() { l.startScan(n) })
		}
	}
	sums := slices.DeleteFunc(slices.Clone(l.group.Reductions), func(n *graph.Node) bool { return !isFloatSum(n) })
	if l.group.Flat && min(len(sums), l.Lanes()) > 1 {
		l.packedSums = sums[:min(len(sums), l.Lanes())]
	}
	for _, n := range l.group.Reductions {
		l.at(n)
		if slices.Index(l.packedSums, n) > 0 {
			l.accumulators[n] = l.accumulators[l.packedSums[0]]
			continue
		}
		if fused.IsOverAllCells(n) {
			l.accumulators[n] = l.reducer(n).newAccumulator()
			continue
		}
		t := l.matrixAccumulator(n)
		l.eachLine(t, func(offset vir.Int) {
			l.Store(l.At(t.run, offset), t.identity(), vir.AllLanes)
			if t.compensated {
				l.Store(l.At(t.sum, offset), l.Const(0), vir.AllLanes)
				l.Store(l.At(t.compensation, offset), l.Const(0), vir.AllLanes)
			}
		})
	}
}

func isColumnSum(n *graph.Node) bool { return isFloatSum(n) && n.Axis == graph.EachColumn }

// countUpdate counts one addition to a stage's partial column sums, and flushes them after runLength additions.
func (l *lowerer) countUpdate(stage *fused.Stage) {
	left, counts := l.updates[stage]
	if !counts {
		return
	}
	l.Advance(left, vir.N(-1))
	l.IfUnlikely(left.Is(vir.Equal, vir.N(0)), func() {
		l.SetInt(left, vir.N(runLength))
		for _, n := range stage.Nodes {
			if isColumnSum(n) {
				t := l.matrixAccumulator(n)
				l.eachLine(t, func(offset vir.Int) {
					t.add(offset, l.Load(l.At(t.run, offset), vir.AllLanes))
					l.Store(l.At(t.run, offset), l.Const(0), vir.AllLanes)
				})
			}
		}
	})
}

// finishReductions combines the other chunks' partial results if the caller asks, and writes the reductions out: as
// partial results if this call is one chunk of several, and otherwise as final ones.
func (l *lowerer) finishReductions(undivided bool) {
	nodes := l.group.Reductions
	if len(nodes) == 0 {
		return
	}
	l.Scope(func() {
		partial, numPartials := l.word(rt.PartialWord), l.word(rt.CombineWord)
		if undivided {
			partial, numPartials = vir.N(0), vir.N(0)
		}
		eachPartial := func(at vir.Int, do func(n *graph.Node, at vir.Int)) {
			for _, n := range nodes {
				l.at(n)
				do(n, at)
				at = l.IntAdd(at, l.runBytes(fused.PartialOf(n)))
			}
		}
		l.IfUnlikely(partial.Is(vir.NotEqual, vir.N(0)), func() {
			l.IfElse(numPartials.Is(vir.Greater, vir.N(0)), func() {
				at := l.IntVar(partial)
				l.countDownFromPositive(numPartials, 1, func() {
					eachPartial(at, l.combinePartial)
					l.Advance(at, l.evaluate(l.group.Launch.PartialBytes))
				})
			}, func() { eachPartial(partial, l.writePartial) })
		})
		for _, n := range nodes {
			l.at(n)
			if fused.IsOverAllCells(n) {
				l.writeScalar(n) // a partial value is harmless, as each chunk has its own argument block
			} else {
				l.If(l.pick(numPartials.Is(vir.Greater, vir.N(0)), vir.N(0), partial).Is(vir.Equal, vir.N(0)), func() { l.writeMatrix(n) })
			}
		}
	})
}

func (l *lowerer) combinePartial(n *graph.Node, partial vir.Int) {
	if fused.IsOverAllCells(n) {
		if slices.Index(l.packedSums, n) <= 0 {
			l.accumulators[n].add(l.Load(l.At(partial), vir.AllLanes))
		}
		return
	}
	t := l.matrixAccumulator(n)
	l.eachVector(t.cells, func(offset vir.Int, part vir.ActiveLanes) {
		t.add(offset, t.negateIfMax(l.Load(l.At(partial, offset), part)))
	})
}

func (l *lowerer) writePartial(n *graph.Node, partial vir.Int) {
	if fused.IsOverAllCells(n) {
		l.Store(l.At(partial), l.accumulators[n].result(), vir.AllLanes)
	} else {
		l.writeAccumulator(n, view{base: partial})
	}
}

func (l *lowerer) writeAccumulator(n *graph.Node, to view) {
	t := l.matrixAccumulator(n)
	l.eachVector(t.cells, func(offset vir.Int, part vir.ActiveLanes) {
		l.storeCells(to, l.At(to.base, l.offsetIn(to, offset)), t.result(offset), part)
	})
}

func (l *lowerer) writeScalar(n *graph.Node) {
	t := l.accumulators[n]
	if lane := slices.Index(l.packedSums, n); lane >= 0 {
		l.setScalar(n, l.Lane(t.result(), lane))
	} else {
		l.setScalar(n, t.negateIfMax(l.ReduceLanes(t.result(), t.combine)))
	}
}

func (l *lowerer) writeMatrix(n *graph.Node) {
	l.writeAccumulator(n, l.whole(n))
	if isSymmetric(n) {
		l.mirror(l.whole(n), l.count(n.Type.Rows))
	}
}
