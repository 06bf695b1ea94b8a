package graph

import (
	"math"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/tensor"
)

// Arithmetic is done in f32, f64 and the sized integers, which wrap. The 16-bit floats are only converted and moved.
// Bools are also compared and combined.

// IsHalf reports whether the elements are f16 or bf16.
func (t Type) IsHalf() bool { return elem.IsHalf(t.Elem) }

// IsSizedInt reports whether the elements are integers other than Int.
func (t Type) IsSizedInt() bool { return elem.IsSizedInt(t.Elem) }

// FitsKernels reports whether a kernel can read and write the elements. It cannot take an Int, whose size is the host's.
func (t Type) FitsKernels() bool {
	return t.Elem.IsFloat() || t.IsSizedInt() || t.Elem == tensor.Bool
}

// IsWidening reports whether n converts a matrix of 16-bit floats, sized integers or bools to a wider type.
func (n *Node) IsWidening() bool {
	if n.Op != Convert || n.Type.IsScalar() || n.IsCast() {
		return false
	}
	from := n.Args[0].Type
	return !from.IsFloat() && from.Elem.Size() < n.Type.Elem.Size()
}

// Computed returns the type that arithmetic on a type is done in.
func Computed(t tensor.Type) tensor.Type { return scalar.Choose(elem.IsHalf(t), tensor.Float32, t) }

// Holds reports whether every value of the number type from is one of the type to.
func Holds(to, from tensor.Type) bool {
	switch {
	case from == to:
		return true
	case from == tensor.Bool:
		return to != tensor.String
	case from == tensor.Int || to == tensor.Int || from == tensor.String || to == tensor.String || to.Size() <= from.Size():
		return false
	}
	return to.IsFloat() || from.IsInteger() && (to.IsSigned() || !from.IsSigned())
}

// intermediate returns the type that a conversion must go through, or Invalid if it can be done directly. Kernels do
// not convert an Int, and Go code does not convert a 16-bit float.
func intermediate(from Type, to tensor.Type) tensor.Type {
	direct := func(t tensor.Type) bool {
		return t == tensor.Float32 || t == tensor.Float64 || t == tensor.Int64 || from.IsScalar() && !elem.IsHalf(t)
	}
	switch {
	case from.IsHalf() && (to == tensor.Int || to == tensor.Bool || to == tensor.String):
		return tensor.Float32
	case to == tensor.Int && !direct(from.Elem), from.Elem == tensor.Int && !direct(to):
		return tensor.Int64
	}
	return tensor.Invalid
}

// convertThrough converts x by way of an [intermediate] type.
func (b *Builder) convertThrough(x *Node, through, to tensor.Type) *Node {
	if x.Type.Elem == tensor.Uint64 {
		x = b.Cell(Min, x, b.Const(tensor.Scalar[uint64](math.MaxInt64)))
	}
	x = b.Convert(x, through)
	if t := x.Type; to != tensor.Bool && x.Op != Const {
		t.Elem = to
		return b.pure(Convert, t, x)
	}
	return b.Convert(x, to)
}

// WordOf returns a scalar of a type that is neither f32, f64 nor String as a word: the bits of a 16-bit float, or an
// integer that is extended by its sign if it has one.
func WordOf(v tensor.Tensor) uint64 {
	switch v.Type() {
	case tensor.Float16:
		return uint64(tensor.Item[tensor.F16](v))
	case tensor.BFloat16:
		return uint64(tensor.Item[tensor.BF16](v))
	}
	return tensor.Item[uint64](v)
}

// FromWord is the inverse of [WordOf], for a 16-bit float or a sized integer.
func FromWord(t tensor.Type, word uint64) tensor.Tensor {
	switch t {
	case tensor.Float16:
		return tensor.Scalar(tensor.F16(word))
	case tensor.BFloat16:
		return tensor.Scalar(tensor.BF16(word))
	}
	return tensor.Scalar(word).Convert(t)
}

// Wrap returns the word of the integer of a type that has the same low bits.
func Wrap(t tensor.Type, word uint64) uint64 {
	unused := 64 - 8*t.Size()
	if t.IsSigned() {
		return uint64(int64(word<<unused) >> unused)
	}
	return word << unused >> unused
}

// CompareSized is [Compare] for the words of sized integers.
func CompareSized(op Op, t tensor.Type, x, y uint64) bool {
	if t.IsSigned() {
		return Compare(op, int64(x), int64(y))
	}
	return Compare(op, x, y)
}

// EvalSized is [Eval] for arithmetic on the words of sized integers. An op with one argument ignores y.
func EvalSized(op Op, t tensor.Type, x, y uint64) (word uint64, ok bool) {
	if t.IsSigned() {
		result, ok := evalWrapping(op, int64(x), int64(y))
		return Wrap(t, uint64(result)), ok
	}
	word, ok = evalWrapping(op, x, y)
	return Wrap(t, word), ok
}

func evalWrapping[T int64 | uint64](op Op, x, y T) (T, bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case Quotient:
		return scalar.DivSized(x, y), y != 0
	case Remainder:
		return scalar.ModSized(x, y), true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	case Neg:
		return -x, true
	case Abs:
		return scalar.AbsSized(x), true
	case BitAnd:
		return x & y, true
	case BitOr:
		return x | y, true
	case BitXor:
		return x ^ y, true
	case ShiftLeft:
		return scalar.ShiftLeft(x, y), true
	case ShiftRight:
		return scalar.ShiftRight(x, y), true
	}
	return 0, false
}
