package quant

import (
	"math"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// minStepsPerSaturating bounds the share of steps that may saturate. With more, correcting them costs more than the
// saturating instruction saves.
const minStepsPerSaturating = 12

// saturatingSteps returns the list that [graph.SaturatingStepsArg] describes, or nil if the weights are not constant or
// it would be too long. Its size follows from theirs alone, so that layers of one shape share a kernel.
func (p *pass) saturatingSteps(w *graph.Node) *graph.Node {
	depth, cols := w.Type.Rows.N, w.Type.Cols.N
	down, across := cols, 1
	if w.Op == graph.Transpose {
		w, down, across = w.Args[0], 1, depth
	}
	if w.Op != graph.Const || w.Type.IsBatched() {
		return nil
	}
	cells, panels, steps := tensor.Cells[int8](w.Value), (cols+panelCols-1)/panelCols, (depth+fused.WordBytes-1)/fused.WordBytes
	saturates := make([]bool, panels*steps)
	const maxPairSum = math.MaxInt16 / math.MaxUint8
	for first := 0; first < cols; first += 4 * panelCols { // a cache line of each row
		for row := 0; row+1 < depth; row += 2 {
			upper, lower := cells[row*down:], cells[(row+1)*down:]
			for col := first; col < min(first+4*panelCols, cols); col++ {
				if uint(int(upper[col*across])+int(lower[col*across])+maxPairSum) > 2*maxPairSum {
					saturates[col/panelCols*steps+row/fused.WordBytes] = true
				}
			}
		}
	}
	list := make([]int32, panels+1, panels+2+len(saturates)/minStepsPerSaturating)
	for panel := range panels {
		list[panel] = int32(len(list))
		for step, may := range saturates[panel*steps:][:steps] {
			if may && len(list) == cap(list) {
				return nil
			} else if may {
				list = append(list, int32(step))
			}
		}
	}
	list[panels] = int32(len(list))
	return p.Const(tensor.Shaped(list[:cap(list)], 1, cap(list)))
}
