package rt

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

// claims is the memory of the inputs and outputs of a model's call so far, which no further output may share.
type claims struct {
	spans     []Span
	allocated float64 // the bytes of the new outputs
}

func claim[T any](w *Workspace, s []T) {
	w.claims.spans = append(w.claims.spans, SpanOf("", NoAlias, s))
}

func isClaimed[T any](w *Workspace, s []T) bool {
	span := SpanOf("", Written, s)
	for i := range w.claims.spans {
		if other := &w.claims.spans[i]; max(span.start, other.start) < min(span.end, other.end) {
			return true
		}
	}
	return false
}

// Input checks that a tensor has a rank, and as many cells as its shape says. It keeps the outputs off its memory.
// A packed tensor has two cells to a byte.
func Input[T any](w *Workspace, name, declared string, data []T, shape []int, rank int, packed bool) error {
	switch count := dataLen(shape, packed); {
	case len(shape) != rank:
		return Invalid("%s has the shape %s, but must be %s", name, shapeText(shape), declared)
	case count < 0:
		return Invalid("%s has the shape %s, but a size cannot be negative", name, shapeText(shape))
	case count != len(data):
		return Invalid("%s has the shape %s, but its Data has length %d", name, shapeText(shape), len(data))
	}
	claim(w, data)
	claim(w, shape)
	return nil
}

// CheckShape returns an error unless an input has the wanted sizes.
func CheckShape(name, declared string, shape []int, wanted ...int) error {
	if slices.Equal(shape, wanted) {
		return nil
	}
	return Invalid("%s has the shape %s, but must be %s, here %s", name, shapeText(shape), declared, shapeText(wanted))
}

// Output returns memory for a tensor: that of old, unless it is too small or claimed.
func Output[T any](w *Workspace, name string, old []T, packed bool, shape ...int) ([]T, error) {
	count := dataLen(shape, packed)
	if count < 0 {
		return nil, Invalid("%s cannot have the shape %s", name, shapeText(shape))
	}
	if count <= cap(old) && !isClaimed(w, old[:count]) {
		claim(w, old[:count])
		return old[:count], nil
	}
	size := float64(unsafe.Sizeof(old[0]))
	bytes, spare := float64(count)*size, 0.0
	if err := w.CheckLimitWith(w.claims.allocated, bytes); err != nil {
		return nil, WithPosition(fmt.Sprintf("%s of the shape %s does not fit", name, shapeText(shape)), err)
	}
	// An output that has outgrown its own memory, as a decoder's cache does, is likely to grow again.
	if grown := 1.5 * float64(cap(old)) * size; bytes < grown && !isClaimed(w, old[:cap(old)]) {
		spare = w.Headroom(w.claims.allocated, bytes, grown-bytes)
	}
	w.claims.allocated += bytes + spare
	return make([]T, count, count+int(spare/size)), nil
}

// OutputShape returns the sizes in the memory of old, unless it is too small or claimed.
func OutputShape(w *Workspace, old []int, sizes ...int) []int {
	if len(sizes) > cap(old) || isClaimed(w, old[:len(sizes)]) {
		old = make([]int, len(sizes))
	}
	old = append(old[:0], sizes...)
	claim(w, old)
	return old
}

// dataLen returns the length of a tensor's slice, which saturates, or -1 if a size is negative.
func dataLen(shape []int, packed bool) int {
	count := 1
	for _, size := range shape {
		if size < 0 {
			return -1
		}
		count = scalar.MulInts(count, size)
	}
	return scalar.Choose(packed, PackedLen(count), count)
}

// shapeText formats a copy, so that the shape itself may stay on the stack.
func shapeText(shape []int) string {
	return strings.ReplaceAll(fmt.Sprint(append([]int(nil), shape...)), " ", ", ")
}
