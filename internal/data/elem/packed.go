package elem

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

// IsPacked reports whether t is a 4-bit integer. Such cells lie two to a byte, the first in its lower half.
func IsPacked(t Type) bool { return t == Int4 || t == Uint4 }

// Unpacked returns Int8 for Int4, Uint8 for Uint4, and any other type as it is.
func Unpacked(t Type) Type {
	switch t {
	case Int4:
		return Int8
	case Uint4:
		return Uint8
	}
	return t
}

// ByteLen returns the bytes that n cells take.
func ByteLen(t Type, n int) int {
	if IsPacked(t) {
		return n - n/2
	}
	return n * t.Size()
}

func makePacked(t Type) func(n int) Slice {
	return func(n int) Slice {
		return Slice{Data: unsafe.Pointer(unsafe.SliceData(make([]byte, n-n/2))), Len: n, Type: t}
	}
}

// convertPacked goes through int8, which holds both 4-bit integers.
func convertPacked(dst, src Slice) {
	var buffer [256]int8
	memory, signed := src.Bytes(), src.Type.IsSigned()
	for from := 0; from < src.Len; from += len(buffer) {
		chunk := buffer[:min(len(buffer), src.Len-from)]
		for i := range chunk {
			at := int(src.skip) + from + i
			if chunk[i] = int8(memory[at/2]>>(at&1*4)<<4) >> 4; !signed {
				chunk[i] &= 15
			}
		}
		convertFrom(dst.Sub(from, from+len(chunk)), chunk)
	}
}

func pack[From number](dst Slice, src []From) {
	memory := dst.Bytes()
	least, greatest := Range(dst.Type)
	for i, x := range src {
		cell := int8(x)
		if isFloat[From]() {
			cell = min(max(scalar.Saturate[int8](float64(x)), int8(least)), int8(greatest))
		}
		at := int(dst.skip) + i
		shift := at & 1 * 4
		memory[at/2] = memory[at/2]&^(15<<shift) | byte(cell&15)<<shift
	}
}
