// Package guard gives tests memory that lies between two inaccessible pages, so that a stray access faults.
// On systems other than Unix the memory is ordinary.
package guard

import (
	"os"
	"unsafe"

	"github.com/stretchr/testify/require"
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

// T is a test, or a property that rapid checks.
type T interface {
	require.TestingT
	Cleanup(func())
	Helper()
}

// Make returns n zero elements, which hold no pointers. They last until the test ends.
func Make[E any](t T, n int, side Side) []E {
	t.Helper()
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(E)))
	inner := (size + page - 1) / page * page
	memory := fenced(t, inner, page)
	start := page
	if side == End {
		start += inner - size
	}
	return unsafe.Slice((*E)(unsafe.Pointer(&memory[start])), n)
}

// Clone returns a guarded copy of a slice.
func Clone[E any](t T, from []E, side Side) []E {
	t.Helper()
	to := Make[E](t, len(from), side)
	copy(to, from)
	return to
}
