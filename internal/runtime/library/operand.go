package library

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
)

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
func Matrix[T any](cells []T, rows, cols int) Operand {
	return Operand{Rows: rows, Cols: cols, memory: bytesOf(cells), elem: elemOf[T](), isMatrix: true}
}

// Scalar passes a scalar.
func Scalar[T number | bool | string](x T) Operand {
	o := Operand{Rows: 1, Cols: 1, elem: elemOf[T]()}
	if text, ok := any(&x).(*string); ok {
		o.text = *text
	} else {
		*(*T)(unsafe.Pointer(&o.word)) = x
	}
	return o
}

// SetMatrix makes a zero operand a matrix, of a tensor.Type that is given as a number.
func (o *Operand) SetMatrix(elem uint8, memory []byte, rows, cols int) {
	o.Rows, o.Cols, o.memory, o.elem, o.isMatrix = rows, cols, memory, elemType(elem), true
}

// SetScalar makes a zero operand a scalar, of a tensor.Type that is given as a number. T has the size of that type.
func SetScalar[T number](o *Operand, elem uint8, x T) {
	o.Rows, o.Cols, o.elem = 1, 1, elemType(elem)
	*(*T)(unsafe.Pointer(&o.word)) = x
}

// As returns an operand whose memory holds another type than its Go type tells, such as a 16-bit float. It takes the
// tensor.Type as a number.
func As(elem uint8, o Operand) Operand {
	o.elem = elemType(elem)
	return o
}

// WantMatrix asks for a result in a slot of the workspace. A size is -1 if the routine is to choose it.
func WantMatrix[T number | bool](slot, rows, cols int) Operand {
	return Operand{Rows: rows, Cols: cols, slot: slot, elem: elemOf[T](), isMatrix: true, isResult: true}
}

// WantScalar asks for a result that is a scalar.
func WantScalar[T number | bool | string]() Operand {
	return Operand{Rows: 1, Cols: 1, elem: elemOf[T](), isResult: true}
}

// WantSizes stands for a result whose cells are not needed.
func WantSizes() Operand { return Operand{Rows: -1, Cols: -1, isMatrix: true, isResult: true} }

// CellsOf returns the cells of a matrix result.
func CellsOf[T number | bool](o Operand) []T { return rt.Cells[T](o.memory) }

// ValueOf returns a scalar result.
func ValueOf[T number | bool | string](o Operand) (x T) {
	if text, ok := any(&x).(*string); ok {
		*text = o.text
		return x
	}
	return *(*T)(unsafe.Pointer(&o.word))
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// cellsIn views the memory of an operand as cells of the type T, which is its own or a narrower one.
func cellsIn[T number](o *Operand) []T {
	if o.isMatrix {
		return rt.Cells[T](o.memory)
	}
	var cell T
	return unsafe.Slice((*T)(unsafe.Pointer(&o.word)), o.elem.size()/int(unsafe.Sizeof(cell)))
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
