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

// pool holds mappings for reuse, since tests take millions. Those of class c have 1<<c pages between their guards.
var pool struct {
	sync.Mutex
	classes [12][][]byte
}

// Borrow returns size uninitialised bytes, and the function that releases them.
func Borrow(size int, side Side) (memory []byte, release func()) {
	class := bits.Len(uint(max(size-1, 0) / page))
	mapping, start := getMapping(class), page
	if side == End || size == 0 {
		start = len(mapping) - page - size
	}
	return unsafe.Slice(&mapping[start], size), func() { putMapping(class, mapping) }
}

func getMapping(class int) []byte {
	pool.Lock()
	defer pool.Unlock()
	if class >= len(pool.classes) || len(pool.classes[class]) == 0 {
		return mapFenced(page << class)
	}
	list := pool.classes[class]
	pool.classes[class] = list[:len(list)-1]
	return list[len(list)-1]
}

func putMapping(class int, mapping []byte) {
	if class >= len(pool.classes) {
		unmap(mapping)
		return
	}
	pool.Lock()
	defer pool.Unlock()
	pool.classes[class] = append(pool.classes[class], mapping)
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
