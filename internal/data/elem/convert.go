package elem

import (
	"math"

	"github.com/opcc/opcc/internal/data/scalar"
)

type whole interface {
	int | scalar.Sized
}

type number interface{ whole | float32 | float64 }

func isFloat[T number]() bool { return T(1)/2 != 0 }

// Convert fills dst with the cells of src, which has the same length. Neither holds strings.
//
// A float is the nearest one, with ties to even. From a float, an integer drops the fraction and saturates, and NaN
// gives 0. From an integer, a sized integer wraps and Int saturates. A Bool is true for all but 0 and NaN.
func Convert(dst, src Slice) {
	if dst.Type == src.Type && !IsPacked(src.Type) {
		copy(dst.Bytes(), src.Bytes())
		return
	}
	switch src.Type {
	case Float16, BFloat16:
		convertHalves(dst, src)
	case Int4, Uint4:
		convertPacked(dst, src)
	case Float32:
		convertFrom(dst, view[float32](src))
	case Float64:
		convertFrom(dst, view[float64](src))
	case Int:
		convertFrom(dst, view[int](src))
	case Int8:
		convertFrom(dst, view[int8](src))
	case Uint8, Bool:
		convertFrom(dst, view[uint8](src))
	case Int16:
		convertFrom(dst, view[int16](src))
	case Uint16:
		convertFrom(dst, view[uint16](src))
	case Int32:
		convertFrom(dst, view[int32](src))
	case Uint32:
		convertFrom(dst, view[uint32](src))
	case Int64:
		convertFrom(dst, view[int64](src))
	case Uint64:
		convertFrom(dst, view[uint64](src))
	}
}

// convertHalves goes through float32, which holds both 16-bit floats exactly.
func convertHalves(dst, src Slice) {
	var buffer [64]float32
	for from := 0; from < src.Len; from += len(buffer) {
		to := min(from+len(buffer), src.Len)
		for i, h := range view[uint16](src)[from:to] {
			if src.Type == Float16 {
				buffer[i] = F16(h).Float32()
			} else {
				buffer[i] = BF16(h).Float32()
			}
		}
		convertFrom(dst.Sub(from, to), buffer[:to-from])
	}
}

func convertFrom[From number](dst Slice, src []From) {
	switch dst.Type {
	case Float16:
		for i, x := range src {
			view[F16](dst)[i] = ToF16(widen(x))
		}
	case BFloat16:
		for i, x := range src {
			view[BF16](dst)[i] = ToBF16(widen(x))
		}
	case Int4, Uint4:
		pack(dst, src)
	case Bool:
		for i, x := range src {
			view[bool](dst)[i] = x < 0 || x > 0
		}
	case Float32:
		cast(view[float32](dst), src)
	case Float64:
		cast(view[float64](dst), src)
	case Int:
		toInt(view[int](dst), src)
	case Int8:
		toSized(view[int8](dst), src)
	case Uint8:
		toSized(view[uint8](dst), src)
	case Int16:
		toSized(view[int16](dst), src)
	case Uint16:
		toSized(view[uint16](dst), src)
	case Int32:
		toSized(view[int32](dst), src)
	case Uint32:
		toSized(view[uint32](dst), src)
	case Int64:
		toSized(view[int64](dst), src)
	case Uint64:
		toSized(view[uint64](dst), src)
	}
}

func cast[To, From number](dst []To, src []From) {
	for i, x := range src {
		dst[i] = To(x)
	}
}

func toSized[To whole, From number](dst []To, src []From) {
	if isFloat[From]() {
		truncate(dst, src)
	} else {
		cast(dst, src)
	}
}

func toInt[From number](dst []int, src []From) {
	if isFloat[From]() {
		truncate(dst, src)
		return
	}
	for i, x := range src {
		if x < 0 {
			dst[i] = int(max(int64(x), math.MinInt))
		} else {
			dst[i] = int(min(uint64(x), math.MaxInt))
		}
	}
}

func truncate[To whole, From number](dst []To, src []From) {
	for i, cell := range src {
		dst[i] = scalar.Saturate[To](float64(cell))
	}
}
