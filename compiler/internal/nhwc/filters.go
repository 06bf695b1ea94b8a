package nhwc

import (
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// Filters holds the constants that the pass has laid out anew, so that all uses of one share that.
type Filters map[filterKey]tensor.Tensor

type filterKey struct {
	cells          *byte
	rows, cols     int
	channels, taps int // 0 for Winograd's transform
}

func (f Filters) once(filters tensor.Tensor, channels, taps int, fill func(memory []byte), cells int) tensor.Tensor {
	key := filterKey{&filters.Bytes()[0], filters.Rows(), filters.Cols(), channels, taps}
	if _, found := f[key]; !found {
		memory := sysmem.Make(cells * filters.Type().Size())
		fill(memory)
		f[key] = tensor.FromBytes(filters.Type(), memory, cells)
	}
	return f[key]
}

// tapsFirst returns filters with each matrix of channels x taps among their cells transposed.
func (f Filters) tapsFirst(filters tensor.Tensor, channels, taps int) tensor.Tensor {
	return f.once(filters, channels, taps, func(memory []byte) {
		if filters.Type() == tensor.Float32 {
			transposeEach(rt.Cells[float32](memory), filters.Float32s(), channels, taps)
		} else {
			transposeEach(rt.Cells[float64](memory), filters.Float64s(), channels, taps)
		}
	}, filters.Rows()*filters.Cols()).Reshape(filters.Shape()...)
}

func transposeEach[T any](transposed, cells []T, rows, cols int) {
	for first := 0; first < len(cells); first += rows * cols {
		from, to := cells[first:][:rows*cols], transposed[first:][:rows*cols]
		for j := range cols {
			for i := range rows {
				to[j*rows+i] = from[i*cols+j]
			}
		}
	}
}

// winograd returns the transform of 3 x 3 filters, as 16 matrices of channels x filters under each other. It is computed
// in f64, and rounded once.
func (f Filters) winograd(filters tensor.Tensor) tensor.Tensor {
	transform := func(a, b, c float64) [4]float64 { return [4]float64{a, (a + b + c) / 2, (a - b + c) / 2, c} }
	count, channels, cells := filters.Rows(), filters.Cols()/9, filters.Float32s()
	return f.once(filters, 0, 0, func(memory []byte) {
		transformed, row := rt.Cells[float32](memory), make([][16]float32, count)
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
	}, 16*channels*count).Reshape(16*channels, count)
}
