package elem

import (
	"iter"
	"unsafe"
)

// Slice is a Go slice of any element type, or a run of packed cells.
type Slice struct {
	Data unsafe.Pointer
	Len  int
	Type Type

	skip uint8 // 1 if the first of packed cells is the upper half of its byte
}

// SliceOf wraps cells, without a copy.
func SliceOf[T Cell](cells []T) Slice {
	return Slice{Data: unsafe.Pointer(unsafe.SliceData(cells)), Len: len(cells), Type: TypeOf[T]()}
}

// FromBytes wraps the whole cells in memory, which are of a valid type other than String.
func FromBytes(t Type, memory []byte) Slice {
	s := Slice{Data: unsafe.Pointer(unsafe.SliceData(memory)), Len: 2 * len(memory), Type: t}
	if !IsPacked(t) {
		s.Len = len(memory) / t.Size()
	}
	return s
}

// Make returns n zeros of a valid type.
func Make(t Type, n int) Slice { return table[t].make(n) }

func makeSlice[T Cell](n int) Slice { return SliceOf(make([]T, n)) }

// Cells returns s as a Go slice, or nil if its type is not T.
func Cells[T Cell](s Slice) []T {
	if s.Type != TypeOf[T]() {
		return nil
	}
	return view[T](s)
}

func view[T any](s Slice) []T { return unsafe.Slice((*T)(s.Data), s.Len) }

// Bytes returns the memory of the cells, or nil for strings. Packed cells give every byte that they have a part of.
func (s Slice) Bytes() []byte {
	if s.Type == String {
		return nil
	}
	return unsafe.Slice((*byte)(s.Data), ByteLen(s.Type, int(s.skip)+s.Len))
}

// Sub returns s[from:to].
func (s Slice) Sub(from, to int) Slice {
	if from < 0 || to < from || to > s.Len {
		panic("tensor: index out of range")
	}
	switch {
	case from == to: // a pointer must not go past its allocation
		s.skip = 0
	case IsPacked(s.Type):
		first := int(s.skip) + from
		s.Data, s.skip = unsafe.Add(s.Data, first/2), uint8(first%2)
	default:
		s.Data = unsafe.Add(s.Data, from*s.Type.Size())
	}
	s.Len = to - from
	return s
}

// At returns cell i, converted as by [Convert].
func At[T Cell](s Slice, i int) T {
	if s.Type == TypeOf[T]() {
		return view[T](s)[i]
	}
	var cell [1]T
	Convert(SliceOf(cell[:]), s.Sub(i, i+1))
	return cell[0]
}

// Values yields the cells, converted as by [Convert].
func Values[T Cell](s Slice) iter.Seq[T] {
	return func(yield func(T) bool) {
		var buffer [128]T
		for from := 0; from < s.Len; from += len(buffer) {
			chunk := buffer[:min(len(buffer), s.Len-from)]
			Convert(SliceOf(chunk), s.Sub(from, from+len(chunk)))
			for _, cell := range chunk {
				if !yield(cell) {
					return
				}
			}
		}
	}
}
