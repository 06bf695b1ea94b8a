package lower

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// epilogueRows is the height of the blocks of a product that its epilogue takes. With the columns of a packed block
// they fit the first-level cache.
const epilogueRows = 4 * fused.TileRows

// columnRange is some columns of all the matrices that a stage sweeps or computes.
type columnRange struct{ first, count vir.Int }

// separableStages runs the products over the launch's columns. The sweeps are the epilogue of the last.
func (l *lowerer) separableStages() {
	first := l.word(rt.FromColumnWord)
	l.active = &columnRange{first, l.IntSub(l.word(rt.ToColumnWord), first)}
	stages := l.group.Stages
	last := len(stages) - 1
	for stages[last].Kind != fused.Gemm {
		last--
	}
	sweeps := slices.DeleteFunc(slices.Clone(stages[last+1:]), func(s *fused.Stage) bool { return s.InRegisters })
	l.stages(stages[:last])
	l.Scope(func() {
		l.at(stages[last].Nodes[0])
		l.gemm(stages[last].Nodes[0], sweeps)
	})
}

// finishBlock runs the epilogue over some of the block's rows, and some columns.
func (p *product) finishBlock(row, rows vir.Int, columns columnRange) {
	outer := *p.lowerer
	p.first, p.scratchRow, p.rows, p.active = p.IntAdd(p.first, row), p.IntAdd(p.scratchRow, row), rows, &columns
	line := p.Line
	for _, stage := range p.epilogue {
		p.Scope(func() { p.rowSweep(stage) })
	}
	p.first, p.scratchRow, p.rows, p.active, p.Line = outer.first, outer.scratchRow, outer.rows, outer.active, line
}

// columnsIn returns the columns to work on, of a matrix that has so many.
func (l *lowerer) columnsIn(all vir.Int) columnRange {
	if l.active == nil {
		return columnRange{vir.N(0), all}
	}
	return *l.active
}
