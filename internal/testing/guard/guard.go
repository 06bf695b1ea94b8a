// Package guard gives tests memory that lies between two inaccessible pages, so that a stray access faults.
// On systems other than Unix the memory is ordinary.
package guard

import (
	"math/bits"
	"os"
	"sync"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// Side is the end of a slice that touches its guard.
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

var page = os.Getpagesize()

// spare holds mappings for reuse, since tests take millions. Those of class c have 1<<c pages between their guards.
var spare struct {
	sync.Mutex
	classes [12][][]byte
}

// Borrow returns so many bytes, which hold anything, and the function that gives them back.
func Borrow(size int, side Side) (memory []byte, release func()) {
	class := bits.Len(uint(max(size-1, 0) / page))
	mapping, start := take(class), page
	if side == End || size == 0 {
		start = len(mapping) - page - size
	}
	return unsafe.Slice(&mapping[start], size), func() { giveBack(class, mapping) }
}

func take(class int) []byte {
	spare.Lock()
	defer spare.Unlock()
	if class >= len(spare.classes) || len(spare.classes[class]) == 0 {
		return mapFenced(page << class)
	}
	list := spare.classes[class]
	spare.classes[class] = list[:len(list)-1]
	return list[len(list)-1]
}

func giveBack(class int, mapping []byte) {
	if class >= len(spare.classes) {
		unmap(mapping)
		return
	}
	spare.Lock()
	defer spare.Unlock()
	spare.classes[class] = append(spare.classes[class], mapping)
}

// Make returns n zero elements, which hold no pointers. They last until the test ends.
func Make[E any](t T, n int, side Side) []E {
	memory, release := Borrow(n*int(unsafe.Sizeof(*new(E))), side)
	t.Cleanup(release)
	clear(memory)
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(memory))), n)
}

// Clone returns a guarded copy of a slice.
func Clone[E any](t T, from []E, side Side) []E {
	to := Make[E](t, len(from), side)
	copy(to, from)
	return to
}
