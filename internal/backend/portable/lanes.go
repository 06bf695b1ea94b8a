package portable

import (
	"math"
	"unsafe"
)

// This file is what plain Go kernels need beyond the language. It is copied into generated packages, so it imports
// the standard library alone, needs no Go newer than 1.21, and starts each of its names with "lane".

// laneAt returns the memory at an address. Whoever calls a kernel keeps its operands alive and off the stack.
//
//go:nocheckptr
func laneAt(address int64) unsafe.Pointer { return unsafe.Add(nil, uintptr(address)) }

// lanePick returns x if first holds, else y.
func lanePick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

// laneFMA32 returns x*y + z, rounded once.
func laneFMA32(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z) // both exact
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits&(1<<28-1) != 0 {
		return float32(sum)
	}
	// The sum may have been rounded onto a tie between two float32s. A step towards the true value breaks the tie.
	part := sum - product
	switch lost := ((product - (sum - part)) + (addend - part)) * math.Copysign(1, sum); {
	case lost > 0:
		bits++
	case lost < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}

// laneDot returns sum plus the products of the four unsigned bytes of u with the four signed bytes of s.
func laneDot(u, s, sum uint32) uint32 {
	low := int32(uint8(u))*int32(int8(s)) + int32(uint8(u>>8))*int32(int8(s>>8))
	return sum + uint32(low+int32(uint8(u>>16))*int32(int8(s>>16))+int32(u>>24)*(int32(s)>>24))
}
