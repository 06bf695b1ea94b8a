package nhwc

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Filters holds the constants that the pass has laid out anew, so that all uses of one share that.
type Filters struct {
	// Disposable holds the first byte of each constant that nothing reads but the next function for the pass.
	Disposable map[*byte]bool

	made map[filterKey]tensor.Tensor
}

type filterKey struct {
	cells          *byte
	rows, cols     int
	channels, taps int // 0 for Winograd's transform
}

func (f *Filters) once(filters tensor.Tensor, channels, taps int, layOut func() tensor.Tensor) tensor.Tensor {
	key := filterKey{firstByte(filters), filters.Rows(), filters.Cols(), channels, taps}
	if f.made == nil {
		f.made = map[filterKey]tensor.Tensor{}
	}
	if _, found := f.made[key]; !found {
		f.made[key] = layOut()
	}
	return f.made[key]
}

func firstByte(t tensor.Tensor) *byte { return unsafe.SliceData(t.Bytes()) }

// keepShared takes the constants that a function reads more than once, or also in part, out of the disposable ones.
func (f *Filters) keepShared(fn *graph.Func) {
	uses, constants := fn.Uses(), slices.DeleteFunc(slices.Clone(fn.Body.Nodes), func(n *graph.Node) bool { return n.Op != graph.Const || n.Type.IsScalar() })
	start := func(n *graph.Node) uint64 { return rt.Address(n.Value.Bytes()) }
	slices.SortFunc(constants, func(a, b *graph.Node) int { return cmp.Compare(start(a), start(b)) })
	for i, n := range constants {
		if uses[n.ID] > 1 || i+1 < len(constants) && rt.Overlap(n.Value.Bytes(), constants[i+1].Value.Bytes()) {
			delete(f.Disposable, firstByte(n.Value))
		}
	}
}

// tapsFirst returns filters with each matrix of channels x taps among their cells transposed. It overwrites disposable ones.
func (f *Filters) tapsFirst(filters tensor.Tensor, channels, taps int) tensor.Tensor {
	return f.once(filters, channels, taps, func() tensor.Tensor {
		memory := filters.Bytes()
		if !f.Disposable[firstByte(filters)] {
			memory = sysmem.Make(len(memory))
		}
		if filters.Type() == tensor.Float32 {
			transposeEach(rt.Cells[float32](memory), filters.Float32s(), channels, taps)
		} else {
			transposeEach(rt.Cells[float64](memory), filters.Float64s(), channels, taps)
		}
		return tensor.FromBytes(filters.Type(), memory, filters.Shape()...)
	})
}

// transposeEach may be given the same memory twice.
func transposeEach[T any](transposed, cells []T, rows, cols int) {
	from := make([]T, rows*cols)
	for first := 0; first < len(cells); first += rows * cols {
		copy(from, cells[first:])
		to := transposed[first:][:rows*cols]
		for j := range cols {
			for i := range rows {
				to[j*rows+i] = from[i*cols+j]
			}
		}
	}
}

// winograd returns the transform of 3 x 3 filters, as 16 matrices of channels x filters under each other. It is computed
// in f64, and rounded once.
func (f *Filters) winograd(filters tensor.Tensor) tensor.Tensor {
	transform := func(a, b, c float64) [4]float64 { return [4]float64{a, (a + b + c) / 2, (a - b + c) / 2, c} }
	count, channels, cells := filters.Rows(), filters.Cols()/9, filters.Float32s()
	return f.once(filters, 0, 0, func() tensor.Tensor {
		transformed, row := rt.Cells[float32](sysmem.Make(16*channels*count*4)), make([][16]float32, count)
		for channel := range channels {
			for filter := range row {
				g := cells[(filter*channels+channel)*9:][:9]
				var columns [3][4]float64
				for j := range columns {
					columns[j] = transform(float64(g[j]), float64(g[3+j]), float64(g[6+j]))
				}
				for i := range 4 {
					for j, u := range transform(columns[0][i], columns[1][i], columns[2][i]) {
						row[filter][4*i+j] = float32(u)
					}
				}
			}
			for k := range 16 { // one at a time, since the matrices tend to share the sets of the cache
				for filter := range row {
					transformed[(k*channels+channel)*count+filter] = row[filter][k]
				}
			}
		}
		return tensor.Of(transformed, 16*channels, count)
	})
}
