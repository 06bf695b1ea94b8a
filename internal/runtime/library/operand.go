package library

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
)

type (
	float  interface{ float32 | float64 }
	number interface{ float | int }
)

// elemType is not tensor.Type because this file is bundled into generated packages, which do not depend on opcc.
type elemType uint8

const (
	anyElem elemType = iota // of a result that is not wanted
	f32Elem
	f64Elem
	intElem
	boolElem // stored as an int
	textElem
	sizedElem // its word is the tensor.Type
)

func elemOf[T any]() elemType {
	switch any((*T)(nil)).(type) {
	case *float32:
		return f32Elem
	case *float64:
		return f64Elem
	case *int:
		return intElem
	case *bool:
		return boolElem
	}
	return textElem
}

// Operand is an argument of a routine, or a result. A result's sizes are negative until they are known.
type Operand struct {
	Rows, Cols int

	word     uint64 // the memory of a scalar
	memory   []byte
	text     string
	slot     int
	elem     elemType
	isMatrix bool
	isResult bool
}

// Matrix passes cells without copying them.
func Matrix[T number](cells []T, rows, cols int) Operand {
	return Operand{Rows: rows, Cols: cols, memory: bytesOf(cells), elem: elemOf[T](), isMatrix: true}
}

// SizedMatrix passes the cells of any other type, whose tensor.Type it takes as a number. Only [Write] accepts it.
func SizedMatrix[T any](cells []T, elem uint8, rows, cols int) Operand {
	return Operand{Rows: rows, Cols: cols, word: uint64(elem), memory: bytesOf(cells), elem: sizedElem, isMatrix: true}
}

// Scalar passes a scalar.
func Scalar[T number | bool | string](x T) Operand {
	o := Operand{Rows: 1, Cols: 1, elem: elemOf[T]()}
	switch x := any(&x).(type) {
	case *string:
		o.text = *x
	case *bool:
		cellsIn[int](&o)[0] = scalar.Choose(*x, 1, 0)
	default:
		*(*T)(unsafe.Pointer(&o.word)) = *x.(*T)
	}
	return o
}

// WantMatrix asks for a result in a slot of the workspace. A size is -1 if the routine is to choose it.
func WantMatrix[T number](slot, rows, cols int) Operand {
	return Operand{Rows: rows, Cols: cols, slot: slot, elem: elemOf[T](), isMatrix: true, isResult: true}
}

// WantScalar asks for a result that is a scalar.
func WantScalar[T number | bool | string]() Operand {
	return Operand{Rows: 1, Cols: 1, elem: elemOf[T](), isResult: true}
}

// WantSizes stands for a result whose cells are not needed.
func WantSizes() Operand { return Operand{Rows: -1, Cols: -1, isMatrix: true, isResult: true} }

// CellsOf returns the cells of a matrix result.
func CellsOf[T number | byte](o Operand) []T { return rt.Cells[T](o.memory) }

// ValueOf returns a scalar result.
func ValueOf[T number | bool | string](o Operand) (x T) {
	switch p := any(&x).(type) {
	case *string:
		*p = o.text
	case *bool:
		*p = o.word != 0
	default:
		x = *(*T)(unsafe.Pointer(&o.word))
	}
	return x
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// cellsIn views the memory of an operand that holds the type T.
func cellsIn[T number](o *Operand) []T {
	if o.isMatrix {
		return rt.Cells[T](o.memory)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&o.word)), 1)
}

// convertInto fills dst from the cells of an operand.
func convertInto[T number](dst []T, o *Operand) {
	switch o.elem {
	case f32Elem:
		convertCells(dst, cellsIn[float32](o))
	case f64Elem:
		convertCells(dst, cellsIn[float64](o))
	default:
		convertCells(dst, cellsIn[int](o))
	}
}

func convertCells[D, S number](dst []D, src []S) {
	if elemOf[D]() == intElem && elemOf[S]() != intElem {
		for i, x := range src {
			dst[i] = D(scalar.Truncate(float64(x)))
		}
		return
	}
	for i, x := range src {
		dst[i] = D(x)
	}
}

// dense is a routine's view of a matrix.
type dense[T number] struct {
	cells      []T
	rows, cols int
}

func (m dense[T]) row(i int) []T { return m.cells[i*m.cols : (i+1)*m.cols] }

// filledRows is the number of rows that hold cells, so that no loop runs over the rows of a huge matrix with no columns.
func (m dense[T]) filledRows() int { return scalar.Choose(m.cols == 0, 0, m.rows) }

// broadcastAt returns the cell at (i, j) of the matrix with its sizes of 1 broadcast.
func (m dense[T]) broadcastAt(i, j int) T { return m.cells[min(i, m.rows-1)*m.cols+min(j, m.cols-1)] }

func fillCells[T any](cells []T, x T) {
	for i := range cells {
		cells[i] = x
	}
}
