package scalar

// Nibble returns cell i of 4-bit integers that are packed two to a byte, the first in its lower half.
func Nibble(memory []byte, i int, signed bool) int8 {
	bits := memory[i/2] >> (i & 1 * 4) & 15
	if signed {
		return int8(bits<<4) >> 4
	}
	return int8(bits)
}

// SetNibble stores the lower half of x as the cell that [Nibble] reads.
func SetNibble(memory []byte, i int, x int8) {
	shift := i & 1 * 4
	memory[i/2] = memory[i/2]&^(15<<shift) | byte(x&15)<<shift
}
