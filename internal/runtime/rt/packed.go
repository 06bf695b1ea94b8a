package rt

// PackedLen returns the bytes that so many 4-bit integers take.
func PackedLen(cells int) int { return cells - cells/2 }

// FitsPacked is [Fits] for the bytes of 4-bit integers.
func FitsPacked(bytes, rows, cols int) bool {
	return Fits(2*bytes, rows, cols) || bytes > 0 && Fits(2*bytes-1, rows, cols)
}

// Unpacked returns the 4-bit integer in the lower half of a byte, which is signed if T is.
func Unpacked[T int8 | uint8](packed byte) T { return T(packed<<4) >> 4 }

// Packed wraps an integer to 4 bits, and returns them in the lower half of a byte.
func Packed[T int8 | uint8](x T) byte { return byte(x) & 15 }

// Unpack copies 4-bit integers into a slot, one to a byte.
func Unpack[T int8 | uint8](w *Workspace, index int, packed []byte, cells int) ([]T, error) {
	to, err := Take[T](w, index, cells, 1)
	for i := range to {
		to[i] = Unpacked[T](packed[i/2] >> (i & 1 * 4))
	}
	return to, err
}

// PackInto is [CopyInto] that wraps integers to 4 bits, and stores them two to a byte.
func PackInto[T int8 | uint8](to []byte, cells []T) ([]byte, error) {
	to, err := resize(to, PackedLen(len(cells)))
	for i := range to {
		if to[i] = Packed(cells[2*i]); 2*i+1 < len(cells) {
			to[i] |= Packed(cells[2*i+1]) << 4
		}
	}
	return to, err
}
