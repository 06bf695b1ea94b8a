package virtest

import (
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// kind says what an operation does with a NaN.
type kind uint8

const (
	copies   kind = iota // it passes the bits on, or ignores them
	computes             // it makes a NaN of the processor's choice
	inspects             // its result depends on the bits
)

// operation is one way to make a vector of up to three others.
type operation struct {
	name  string
	arity int
	kind  kind
	apply func(w *writer, x []vir.Vec) vir.Vec
}

func unaryOp(name string, k kind, f func(*vir.Builder, vir.Vec) vir.Vec) operation {
	return operation{name, 1, k, func(w *writer, x []vir.Vec) vir.Vec { return f(w.Builder, x[0]) }}
}

func binaryOp(name string, k kind, f func(b *vir.Builder, x, y vir.Vec) vir.Vec) operation {
	return operation{name, 2, k, func(w *writer, x []vir.Vec) vir.Vec { return f(w.Builder, x[0], x[1]) }}
}

func ternaryOp(name string, f func(b *vir.Builder, x, y, z vir.Vec) vir.Vec) operation {
	return operation{name, 3, computes, func(w *writer, x []vir.Vec) vir.Vec { return f(w.Builder, x[0], x[1], x[2]) }}
}

// operations lists all that a target can do to vectors.
func operations(target *vir.Target, elem vir.Elem) []operation {
	type b = *vir.Builder
	list := []operation{
		binaryOp("add", computes, b.Add), binaryOp("sub", computes, b.Sub), binaryOp("mul", computes, b.Mul),
		binaryOp("div", computes, b.Div), unaryOp("sqrt", computes, b.Sqrt),
		ternaryOp("muladd", b.MulAdd), ternaryOp("negmuladd", b.NegMulAdd), ternaryOp("mulsub", b.MulSub),
		ternaryOp("unfused", func(b b, x, y, z vir.Vec) vir.Vec { return b.Add(b.Mul(x, y), z) }),
		binaryOp("min", computes, b.Min), binaryOp("max", computes, b.Max),
		binaryOp("loosemin", computes, b.RelaxedMin), binaryOp("loosemax", computes, b.RelaxedMax),
		unaryOp("neg", copies, b.Neg), unaryOp("abs", copies, b.Abs),
		binaryOp("and", inspects, b.And), binaryOp("or", inspects, b.Or), binaryOp("xor", inspects, b.Xor), binaryOp("andnot", inspects, b.AndNot),
		binaryOp("bitsadd", inspects, b.BitsAdd), binaryOp("bitssub", inspects, b.BitsSub),
		binaryOp("bitsmul", inspects, b.BitsMul),
		{"bitsequal", 2, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.truth(w.MaskNot(w.BitsEqual(x[0], x[1]))) }},
		{"bitsgreater", 2, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.truth(w.BitsGreater(x[0], x[1])) }},
		unaryOp("across", computes, func(b b, x vir.Vec) vir.Vec { return b.ReduceLanes(x, b.Sub) }),
	}
	for to := range vir.ToZero + 1 {
		list = append(list, unaryOp(fmt.Sprint("round", to), computes, func(b b, x vir.Vec) vir.Vec { return b.Round(x, to) }))
	}
	for _, n := range []int{1, 23, 8*elem.Size() - 1} {
		list = append(list,
			unaryOp(fmt.Sprint("shl", n), inspects, func(b b, x vir.Vec) vir.Vec { return b.BitsShl(x, n) }),
			unaryOp(fmt.Sprint("shr", n), inspects, func(b b, x vir.Vec) vir.Vec { return b.BitsShr(x, n) }))
	}
	return slices.Concat(list, maskOperations(), specialOperations(target, elem))
}

func maskOperations() (list []operation) {
	for cond, name := range []string{"eq", "ne", "lt", "ge", "le", "gt"} {
		list = append(list, operation{name, 3, copies, func(w *writer, x []vir.Vec) vir.Vec {
			return w.Select(w.Compare(x[0], vir.Cond(cond), x[1]), x[1], x[2])
		}})
	}
	for i, join := range []func(*vir.Builder, vir.Mask, vir.Mask) vir.Mask{(*vir.Builder).MaskAnd, (*vir.Builder).MaskOr, (*vir.Builder).MaskAndNot} {
		list = append(list, operation{fmt.Sprint("masks", i), 3, copies, func(w *writer, x []vir.Vec) vir.Vec {
			return w.Select(join(w.Builder, w.Compare(x[0], vir.Less, x[1]), w.Compare(x[1], vir.Less, x[2])), x[0], x[2])
		}})
	}
	return append(list, operation{"rarely", 2, copies, func(w *writer, x []vir.Vec) vir.Vec {
		v := w.Var(x[0], 1)
		w.IfAnyUnlikely(w.Compare(x[0], vir.Equal, x[1]), func() { w.Set(v, w.Const(7)) })
		return v
	}})
}

// specialOperations lists those that only some targets have.
func specialOperations(target *vir.Target, elem vir.Elem) (list []operation) {
	type b = *vir.Builder
	for lane := 0; target.LaneMulAdd && lane < target.Lanes(elem); lane++ {
		list = append(list, ternaryOp(fmt.Sprint("lane", lane), func(b b, x, y, z vir.Vec) vir.Vec { return b.MulAddLane(x, y, lane, z) }))
	}
	if elem == vir.F32 {
		list = append(list, unaryOp("tofloat", inspects, b.IntToFloat), unaryOp("toint", computes, func(b b, x vir.Vec) vir.Vec {
			return b.FloatToInt(b.Select(b.Compare(b.Abs(x), vir.Less, b.Const(1<<31)), x, b.Const(-1<<31)))
		}))
	}
	if elem == vir.F32 {
		list = append(list, operation{"dotbytes", 3, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.DotBytes(x[0], x[1], x[2]) }},
			operation{"dotnibbles", 3, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.DotNibbles(w.And(x[0], w.Bits(0x0f0f0f0f)), x[1], x[2]) }})
	}
	if target.BytePairs && target.Dot == vir.NoDot && elem == vir.F32 {
		list = append(list, operation{"dotsaturating", 3, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.DotSaturating(x[0], x[1], -1, x[2]) }})
	}
	for lane := 0; target.Dot == vir.SignedDot && elem == vir.F32 && lane < target.Lanes(elem); lane++ {
		list = append(list, operation{fmt.Sprint("dotlane", lane), 3, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.DotLane(x[0], x[1], lane, x[2]) }})
	}
	if target.Exponents {
		list = append(list, unaryOp("exponent", computes, b.Exponent),
			operation{"scale", 2, inspects, func(w *writer, x []vir.Vec) vir.Vec { return w.canonicalNaN(w.Scale(x[0], x[1])) }})
		for control := range uint8(16) {
			list = append(list, unaryOp(fmt.Sprint("mantissa", control), computes, func(b b, x vir.Vec) vir.Vec { return b.Mantissa(x, control) }))
		}
	}
	if n := target.LookupLanes[elem]; n > 0 {
		list = append(list, unaryOp("lookup", inspects, func(b b, x vir.Vec) vir.Vec { return b.Lookup(x, counting(elem, n)) }))
	}
	return list
}

func (s *suite) vectorCases() {
	for _, op := range operations(s.target, s.elem) {
		s.add(op.name, func(w *writer) { w.onEdges(op) })
	}
	s.add("constants", (*writer).constants)
	s.add("shuffles", func(w *writer) {
		var rows vir.Vec
		numbers := counting(s.elem, w.Lanes()*w.Lanes())
		for row := range slices.Chunk(numbers, w.Lanes()) {
			rows = append(rows, w.Load(w.input(s.elem.Size(), row...), vir.AllLanes)...)
		}
		w.put(w.Transpose(rows))
		w.put(w.TransposeReduce(rows.At, w.Div))
	})
}

// onEdges applies an operation to every combination of edge values; of the first half of them, if it takes three.
func (w *writer) onEdges(op operation) {
	edges, size := edgeBits(w.Elem()), w.Elem().Size()
	if op.arity == 3 {
		edges = edges[:len(edges)/2]
	}
	column := make([]uint64, int(math.Pow(float64(len(edges)), float64(op.arity))))
	columns := make([]vir.Addr, op.arity)
	for j, period := 0, 1; j < op.arity; j, period = j+1, period*len(edges) {
		for i := range column {
			column[i] = edges[i/period%len(edges)]
		}
		columns[j] = w.input(size, column...)
	}
	to := w.output(len(column) * size)
	w.For(vir.N(0), vir.N(len(column)*size), vir.N(w.VectorBytes()), func(i vir.Int) {
		x := make([]vir.Vec, op.arity)
		for j := range x {
			x[j] = w.Load(w.Offset(columns[j], i), vir.AllLanes)
		}
		result := op.apply(w, x)
		if op.kind == computes {
			result = w.canonicalNaN(result)
		}
		w.Store(w.Offset(to, i), result, vir.AllLanes)
	})
}

// constants makes vectors in each way that reads no operand, with the patterns that immediates can and cannot hold.
func (w *writer) constants() {
	elem := w.Elem()
	for _, bits := range edgeBits(elem) {
		w.put(w.Bits(bits))
	}
	for _, x := range []float64{0.125, 0.0625, -0.1328125, 1.03125, 31, 32, 0.1} {
		w.put(w.Const(x))
	}
	for shift := 0; shift < 8*elem.Size(); shift += 4 {
		for _, bits := range []uint64{0x7f << shift, 0xff << shift, 0x3c<<shift - 1, 0x0101010101010101 << shift} {
			w.put(w.Bits(bits))
			w.put(w.Bits(^bits))
		}
	}
	w.put(w.Bits(math.MaxUint64))
	w.put(w.LaneIndices())
	w.put(w.Splat(w.IntArg(w.arg(0xfedcba9876543210))))
	w.put(w.Splat(vir.N(-3)))
	w.put(w.ScalarArg(w.arg([...]uint64{vir.F32: rt.Word[float32](0.3), vir.F64: rt.Word(0.3)}[elem])))
	for n := 3; n < 40; n += 17 {
		table := w.TableAddr(counting(elem, n+w.Lanes()))
		w.put(w.Load(w.At(table, vir.N(n*elem.Size())), vir.AllLanes))
		w.put(w.Broadcast(w.At(table, w.unknown(2*elem.Size()))))
	}
}
