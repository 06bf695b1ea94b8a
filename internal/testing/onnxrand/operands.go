package onnxrand

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

var typeNames = map[tensor.Type]string{
	tensor.Float16: "float16", tensor.BFloat16: "bfloat16", tensor.Float32: "float", tensor.Float64: "double",
	tensor.Int8: "int8", tensor.Int16: "int16", tensor.Int32: "int32", tensor.Int64: "int64",
	tensor.Uint8: "uint8", tensor.Uint16: "uint16", tensor.Uint32: "uint32", tensor.Uint64: "uint64", tensor.Bool: "bool",
}

// class is the types that an operator takes.
type class func(tensor.Type) bool

func anyType(tensor.Type) bool    { return true }
func floats(t tensor.Type) bool   { return t.IsFloat() }
func integers(t tensor.Type) bool { return t.IsInteger() }
func numbers(t tensor.Type) bool  { return t != tensor.Bool }
func signed(t tensor.Type) bool   { return t.IsSigned() }
func unsigned(t tensor.Type) bool { return t.IsInteger() && !t.IsSigned() }
func wide(t tensor.Type) bool     { return t.IsFloat() || t.Bits() >= 32 }
func only(want tensor.Type) class { return func(t tensor.Type) bool { return t == want } }

func (b *builder) elemType(c class) tensor.Type {
	types := []tensor.Type{tensor.Float32, tensor.Float32, tensor.Float32, tensor.Float32, tensor.Float32, tensor.Float32,
		tensor.Float64, tensor.Float16, tensor.Int64, tensor.Int64, tensor.Int32, tensor.Bool}
	if b.opset >= 14 {
		types = append(types, tensor.BFloat16, tensor.Uint8, tensor.Int8, tensor.Int16, tensor.Uint16, tensor.Uint32, tensor.Uint64)
	}
	return oneOf(b, slices.DeleteFunc(types, func(t tensor.Type) bool { return !c(t) })...)
}

func (b *builder) size() size {
	if b.chance(2) {
		return oneOf(b, b.sizes...)
	}
	return fixed(b.enlarged(oneOf(b, 2, 1, 3, 4, 2, 3, 6, 8, 16, 19)))
}

func (b *builder) enlarged(n int) int {
	if b.large {
		return oneOf(b, n, n, 4*n, 7*n+2)
	}
	return n
}

func (b *builder) shape(rank int) []size {
	shape := times(rank, func(int) size { return b.size() })
	for k := 0; !fits(shape, b.maxCells()/4); k++ {
		shape[k] = fixed(2)
	}
	return shape
}

func fits(shape []size, cells int) bool {
	most := slices.Repeat([]int{1}, calls)
	for _, s := range shape {
		for c := range most {
			most[c] *= max(s[c], 1)
		}
	}
	return slices.Max(most) <= cells
}

// input adds an input of random cells.
func (b *builder) input(elem tensor.Type, shape []size) value {
	low, high := b.bounds(elem)
	return b.inputOf(elem, shape, func(int) string { return b.random(low, high) })
}

func (b *builder) bounds(elem tensor.Type) (low, high int) {
	switch {
	case elem == tensor.Bool:
		return 0, 1
	case elem.IsFloat():
		return oneOf(b, -2, -1, 0), oneOf(b, 2, 1, 4)
	}
	high = oneOf(b, 7, 3, 100, 1<<(min(elem.Bits(), 30)-1)-1)
	if elem.IsSigned() {
		low = -high
	}
	return low, high
}

func (b *builder) random(low, high int) string {
	b.names++
	return fmt.Sprintf("random(%d, %d, %d)", low, high, b.names)
}

func literal(elem tensor.Type, shape []size, call int, cells string) string {
	return typed(elem, mapped(shape, func(s size) string { return fmt.Sprint(s[call]) })) + " " + cells
}

func typed(elem tensor.Type, sizes []string) string {
	if len(sizes) == 0 {
		return typeNames[elem]
	}
	return typeNames[elem] + list(sizes...)
}

// inputOf adds an input. Sizes that are equal in every call may share a name, and a fixed one may be left dynamic.
func (b *builder) inputOf(elem tensor.Type, shape []size, cells func(call int) string) value {
	need(fits(shape, b.maxCells()))
	v := value{name: b.name()}
	b.inputs = append(b.inputs, typed(elem, mapped(shape, func(s size) string {
		if s.isFixed() && (elem == tensor.Int64 || !b.chance(8)) { // the length of a shape or of an index must be fixed
			return fmt.Sprint(s[0])
		}
		name := fmt.Sprintf("n%d_%d_%d", s[0], s[1], s[2])
		return oneOf(b, name, name, name, name+"b", "?")
	}))+" "+v.name)
	for c := range calls {
		text := literal(elem, shape, c, cells(c))
		b.args[c], v.in[c] = append(b.args[c], text), onnxref.Of(onnxtest.Tensor(text))
	}
	b.given = append(b.given, v)
	return v
}

// constant adds an initializer or a Constant node.
func (b *builder) constant(elem tensor.Type, shape []size, cells string) value {
	need(fits(shape, b.maxCells()))
	if b.chance(2) {
		return b.node("Constant<value=%s>()", literal(elem, shape, 0, cells))
	}
	v := value{name: b.name()}
	b.initializers = append(b.initializers, literal(elem, shape, 0, v.name+" = "+cells))
	v.in = [calls]*onnxref.Value(slices.Repeat([]*onnxref.Value{onnxref.Of(onnxtest.Tensor(literal(elem, shape, 0, cells)))}, calls))
	b.given = append(b.given, v)
	return v
}

// fresh adds a constant or an input, with cells between two bounds.
func (b *builder) fresh(elem tensor.Type, shape []size, low, high int) value {
	if !slices.ContainsFunc(shape, func(s size) bool { return !s.isFixed() }) && !b.chance(3) {
		return b.constant(elem, shape, b.random(low, high))
	}
	return b.inputOf(elem, shape, func(int) string { return b.random(low, high) })
}

// find returns a value that passes a test, and mostly the latest.
func (b *builder) find(test func(value) bool) (value, bool) {
	found := slices.DeleteFunc(b.visible(), func(v value) bool { return !test(v) })
	switch {
	case len(found) == 0:
		return value{}, false
	case b.chance(3):
		return oneOf(b, found...), true
	}
	return found[len(found)-1], true
}

// operand returns a value of a class of types, with a rank between two bounds.
func (b *builder) operand(c class, low, high int) value {
	ranked := func(v value) bool { return low <= v.rank() && v.rank() <= high }
	if v, ok := b.find(func(v value) bool { return c(v.elem()) && ranked(v) }); ok {
		return v
	}
	if v, ok := b.find(ranked); ok && b.chance(2) {
		return b.node("Cast<to=%s>(%v)", typeNames[b.elemType(c)], v)
	}
	return b.input(b.elemType(c), b.shape(b.between(low, min(high, max(low, 4)))))
}

func (b *builder) any(c class) value { return b.operand(c, 0, maxRank) }

// shaped returns a value of a type and a shape.
func (b *builder) shaped(elem tensor.Type, shape ...size) value {
	if v, ok := b.find(func(v value) bool { return v.elem() == elem && slices.Equal(v.shape(), shape) }); ok && b.chance(2) {
		return v
	}
	low, high := b.bounds(elem)
	return b.fresh(elem, shape, low, high)
}

// narrower returns a shape that broadcasts to the one given. Some sizes are 1 in only some calls.
func (b *builder) narrower(shape []size) []size {
	return mapped(shape[oneOf(b, 0, b.between(0, len(shape))):], func(s size) size {
		return oneOf(b, s, s, s, fixed(1), perCall(func(c int) int { return oneOf(b, s[c], 1) }))
	})
}

// compatible returns a shape that broadcasts with the one given.
func (b *builder) compatible(shape []size) []size {
	other := b.narrower(shape)
	for k := range other {
		if s, wider := shape[len(shape)-len(other)+k], b.size(); b.chance(3) {
			other[k] = perCall(func(c int) int {
				if s[c] == 1 {
					return wider[c]
				}
				return other[k][c]
			})
		}
	}
	if len(other) == len(shape) && b.chance(6) {
		other = append(b.shape(1), other...)
	}
	return other
}

// partner returns a value of a type that broadcasts with x.
func (b *builder) partner(x value, elem tensor.Type) value {
	v, ok := b.find(func(v value) bool { return v.elem() == elem && v.name != x.name && broadcasts(x.shape(), v.shape()) })
	if ok && !b.chance(3) {
		return v
	}
	return b.shaped(elem, b.compatible(x.shape())...)
}

func broadcasts(x, y []size) bool {
	for k := 1; k <= min(len(x), len(y)); k++ {
		for c := range calls {
			if m, n := x[len(x)-k][c], y[len(y)-k][c]; m != n && m != 1 && n != 1 {
				return false
			}
		}
	}
	return true
}
