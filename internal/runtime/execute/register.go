package execute

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// register holds a variable.
type register struct {
	word  uint64 // as a kernel takes it: a number, 1 for true, or the address of the cells
	cells []byte
	text  string
}

func (m *Machine) reg(v *host.Var) *register { return &m.registers[v.ID] }

func (m *Machine) int(v *host.Var) int { return int(m.registers[v.ID].word) }

func (m *Machine) bool(v *host.Var) bool { return m.registers[v.ID].word != 0 }

// float returns an f32, an f64, an int or a bool as a number.
func (m *Machine) float(v *host.Var) float64 {
	switch v.Elem {
	case tensor.Float32:
		return float64(rt.Scalar[float32](&m.reg(v).word))
	case tensor.Float64:
		return rt.Scalar[float64](&m.reg(v).word)
	}
	return float64(m.int(v))
}

func (r *register) setFloat(elem tensor.Type, x float64) {
	if elem == tensor.Float32 {
		r.word = rt.Word(float32(x))
	} else {
		r.word = rt.Word(x)
	}
}

func (r *register) setBool(x bool) { r.word = scalar.Choose[uint64](x, 1, 0) }

func (r *register) setCells(cells []byte) { r.cells, r.word = cells, rt.Address(cells) }

// set takes a tensor of the given type, as a matrix or as a scalar.
func (r *register) set(elem tensor.Type, matrix bool, t *tensor.Tensor) {
	switch {
	case matrix:
		r.setCells(memoryOf(t))
	case elem == tensor.String:
		r.text = t.Text()
	case elem == tensor.Int:
		r.word = uint64(t.Int())
	case elem == tensor.Bool:
		r.setBool(t.Bool())
	case elem == tensor.Float32 || elem == tensor.Float64:
		r.setFloat(elem, t.At(0, 0))
	default:
		r.word = graph.WordOf(*t)
	}
}

// scalar returns the value of a variable that is not a matrix.
func (m *Machine) scalar(v *host.Var) tensor.Tensor {
	switch v.Elem {
	case tensor.Float32:
		return tensor.Scalar(float32(m.float(v)))
	case tensor.Float64:
		return tensor.Scalar(m.float(v))
	case tensor.Int:
		return tensor.Scalar(m.int(v))
	case tensor.Bool:
		return tensor.Scalar(m.bool(v))
	case tensor.String:
		return tensor.Scalar(m.reg(v).text)
	}
	return graph.FromWord(v.Elem, m.reg(v).word)
}

// native returns a scalar as the Go value that a generated package has for it.
func (m *Machine) native(v *host.Var) any {
	switch v.Elem {
	case tensor.Float32:
		return float32(m.float(v))
	case tensor.Float64:
		return m.float(v)
	case tensor.Int:
		return m.int(v)
	case tensor.Bool:
		return m.bool(v)
	case tensor.String:
		return m.reg(v).text
	}
	return m.scalar(v).Text() // a sized integer, which is only printed
}

// tensor returns a value without copying its cells.
func (m *Machine) tensor(v host.Value) tensor.Tensor {
	if !v.Var.Matrix {
		return m.scalar(v.Var)
	}
	return m.matrix(v, m.reg(v.Var).cells)
}

// matrix returns cells under the type and the sizes of a value.
func (m *Machine) matrix(v host.Value, cells []byte) tensor.Tensor {
	var sizes [graph.MaxRank]int
	shape := m.appendShape(sizes[:0], v)
	if v.Var.Elem == tensor.String {
		return tensor.Shaped(rt.Cells[string](cells), shape...)
	}
	return tensor.FromBytes(v.Var.Elem, cells, shape...)
}

// appendShape appends the sizes of a matrix or a tensor.
func (m *Machine) appendShape(shape []int, v host.Value) []int {
	for _, size := range v.Batch {
		shape = append(shape, m.int(size))
	}
	return append(shape, m.int(v.Rows), m.int(v.Cols))
}

// allRows returns the rows of all the matrices in a batch.
func (m *Machine) allRows(v host.Value) int {
	rows := m.int(v.Rows)
	for _, size := range v.Batch {
		rows = scalar.MulInts(rows, m.int(size))
	}
	return rows
}

func (m *Machine) allCells(v host.Value) int { return scalar.MulInts(m.allRows(v), m.int(v.Cols)) }

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}
