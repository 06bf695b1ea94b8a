// Package guard gives tests memory that lies between two inaccessible pages, so that a stray access faults.
// On systems other than Unix the memory is ordinary.
package guard

import (
	"os"
	"testing"
	"unsafe"
)

// Side is the end of a slice that touches its guard. The other end does too if the slice fills its pages.
type Side int

// The sides.
const (
	End Side = iota
	Start
)

// Sides lists both sides.
var Sides = []Side{End, Start}

// Make returns n zero elements, which hold no pointers. They last until the test ends.
func Make[T any](t testing.TB, n int, side Side) []T {
	t.Helper()
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	inner := (size + page - 1) / page * page
	memory := fenced(t, inner, page)
	start := page
	if side == End {
		start += inner - size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), n)
}

// Clone returns a guarded copy of a slice.
func Clone[T any](t testing.TB, from []T, side Side) []T {
	t.Helper()
	to := Make[T](t, len(from), side)
	copy(to, from)
	return to
}
