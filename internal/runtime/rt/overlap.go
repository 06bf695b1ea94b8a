package rt

import (
	"cmp"
	"slices"
	"unsafe"
)

// Access is what a call does with the memory of an operand.
type Access int

// The uses.
const (
	Written  Access = iota // a result
	MayAlias               // an argument that may be the same slice as a result
	NoAlias                // an argument that may share nothing with a result
)

// Span is the memory of an operand.
type Span struct {
	Aliased bool // set by [CheckOverlaps] if it is the same slice as a result

	name       string
	access     Access
	start, end uint64
	position   int
}

// SpanOf returns the memory of a slice.
func SpanOf[T any](name string, access Access, s []T) Span {
	start := Address(s)
	return Span{name: name, access: access, start: start, end: start + uint64(len(s))*uint64(unsafe.Sizeof(s[0]))}
}

// CheckOverlaps returns an error if a result overlaps another operand, unless they are the same slice and that is
// allowed. It sorts the spans by address instead of comparing every pair, and then restores their order.
func CheckOverlaps(spans []Span) error {
	for i := range spans {
		spans[i].position = i
	}
	slices.SortFunc(spans, func(a, b Span) int {
		if a.start == b.start {
			return cmp.Compare(a.access, b.access)
		}
		return cmp.Compare(a.start, b.start)
	})
	var result, argument Span // of those so far, the ones that end last
	for i := range spans {
		switch s := &spans[i]; {
		case s.start == s.end:
		case s.access == MayAlias && s.start == result.start && s.end == result.end:
			s.Aliased = true
		case s.start < result.end:
			return OverlapError(result.name, s.name)
		case s.access == Written && s.start < argument.end:
			return OverlapError(s.name, argument.name)
		case s.access == Written:
			result = *s
		case s.end > argument.end:
			argument = *s
		}
	}
	for i := range spans {
		for to := spans[i].position; to != i; to = spans[i].position {
			spans[i], spans[to] = spans[to], spans[i]
		}
	}
	return nil
}

// Overlap reports whether two slices share memory.
func Overlap[T any](a, b []T) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	size := unsafe.Sizeof(a[0])
	return x < y+uintptr(len(b))*size && y < x+uintptr(len(a))*size && len(a) > 0 && len(b) > 0
}

// Same reports whether two slices have the same address and length.
func Same[T any](a, b []T) bool {
	return len(a) == len(b) && unsafe.SliceData(a) == unsafe.SliceData(b)
}
