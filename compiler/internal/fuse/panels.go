package fuse

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Panels lays the cells of a stack of matrices out in dst, whose padding must be zero already, and returns dst as a matrix.
func Panels(dst, cells []byte, l fused.PackLayout) tensor.Tensor {
	elem, rows := l.Panels()
	layOut := [...]func(to, from []byte, l fused.PackLayout){1: panels[uint8], 2: panels[uint16], 4: panels[uint32], 8: panels[uint64]}[l.Elem.Size()]
	if l.InWords {
		layOut = panelsOfWords
	}
	for i, size := 0, l.Depth*l.Cols*l.Elem.Size(); i < l.Matrices && rows > 0; i++ {
		layOut(dst[i*rows*l.Width*elem.Size():], cells[i*size:][:size], l)
	}
	return tensor.FromBytes(elem, dst, l.Matrices*rows, l.Width)
}

func panels[T any](to, from []byte, l fused.PackLayout) {
	packed, cells, width := rt.Cells[T](to), rt.Cells[T](from), l.Width
	if l.Transposed {
		for col := 0; col < l.Cols && l.Depth > 0; col++ {
			to := packed[col/width*width*l.Depth+col%width:]
			for i, cell := range cells[col*l.Depth:][:l.Depth] {
				to[i*width] = cell
			}
		}
		return
	}
	const rowsAtOnce = 32 // few enough to stay in the cache and the TLB from one panel to the next
	for top := 0; top < l.Depth; top += rowsAtOnce {
		rows := min(rowsAtOnce, l.Depth-top)
		for first := 0; first < l.Cols; first += width {
			to, from, count := packed[first*l.Depth+top*width:], cells[top*l.Cols+first:], min(width, l.Cols-first)
			for i := range rows {
				copy(to[i*width:], from[i*l.Cols:][:count])
			}
		}
	}
}

func panelsOfWords(to, cells []byte, l fused.PackLayout) {
	words, steps := rt.Cells[uint32](to), (l.Depth+fused.WordBytes-1)/fused.WordBytes
	down, across := l.Cols, 1
	if l.Transposed {
		down, across = 1, l.Depth
	}
	const stepsAtOnce = 16
	for top := 0; top < steps; top += stepsAtOnce {
		for first := 0; first < l.Cols; first += l.Width {
			for step := top; step < min(top+stepsAtOnce, steps); step++ {
				line := words[first*steps+step*l.Width:][:min(l.Width, l.Cols-first)]
				clear(line)
				for i := range min(fused.WordBytes, l.Depth-step*fused.WordBytes) {
					from := cells[(step*fused.WordBytes+i)*down+first*across:]
					for j := range line {
						line[j] |= uint32(from[j*across]) << (8 * i & 31)
					}
				}
			}
		}
	}
}
