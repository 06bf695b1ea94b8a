// Package vtype writes the loads, stores, conversions and integer arithmetic of every element type in the vector IR,
// once for all instruction sets.
//
// A lane is at least as wide as the type that it holds. An integer is extended to fill its lane, by its sign if it has
// one, and a bool is the integer 1 or 0. A float of any type is held as the kernel's own.
//
// Arithmetic and conversions may leave more in a lane than the type holds: bits above an integer's width, or digits
// past a 16-bit float's precision. [Normalize] drops them. [Store], [Add], [Sub] and [Mul] do not need that.
package vtype

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/vir"
)

func bitsOf(t elem.Type) int { return 8 * t.Size() }

func fillsLane(b *vir.Builder, t elem.Type) bool { return t.Size() == b.Elem().Size() }

// Load reads cells into the live lanes of a vector. The other lanes are zero.
func Load(b *vir.Builder, t elem.Type, from vir.Addr, part vir.ActiveLanes) vir.Vec {
	switch {
	case fillsLane(b, t):
		return b.Load(from, part)
	case t == elem.Float32:
		return b.LoadWiden(from, part)
	case t == elem.Float16 && b.HasHalves():
		return b.LoadHalves(from, part)
	}
	return FromBits(b, t, b.LoadInts(from, t.Size(), t.IsInteger() && t.IsSigned(), part))
}

// Store writes the live lanes of one vector as cells.
func Store(b *vir.Builder, t elem.Type, to vir.Addr, v vir.Vec, part vir.ActiveLanes) {
	switch {
	case fillsLane(b, t):
		b.Store(to, v, part)
	case t == elem.Float32:
		b.StoreNarrow(to, v, part)
	case t == elem.Float16 && b.HasHalves():
		b.StoreHalves(to, v, part)
	default:
		b.StoreInts(to, ToBits(b, t, v), t.Size(), part)
	}
}

// Broadcast reads one cell into each lane.
func Broadcast(b *vir.Builder, t elem.Type, from vir.Addr) vir.Vec {
	switch {
	case fillsLane(b, t):
		return b.Broadcast(from)
	case t == elem.Float32:
		return b.ReduceLanes(b.LoadWiden(from, b.FirstLanes(vir.N(1))), b.Or)
	case t.IsFloat():
		return FromBits(b, t, b.Splat(b.IntLoad(from, t.Size())))
	}
	return Normalize(b, t, b.Splat(b.IntLoad(from, t.Size())))
}

// Normalize wraps an integer to the range of t, or rounds a 16-bit float to the precision of t. It does not round an f32
// in an f64 kernel: only a store does.
func Normalize(b *vir.Builder, t elem.Type, x vir.Vec) vir.Vec {
	switch {
	case elem.IsHalf(t):
		return FromBits(b, t, ToBits(b, t, x))
	case fillsLane(b, t) || !t.IsInteger():
		return x
	}
	low := b.And(x, b.Bits(1<<bitsOf(t)-1))
	if !t.IsSigned() {
		return low
	}
	sign := b.Bits(1 << (bitsOf(t) - 1))
	return b.BitsSub(b.Xor(low, sign), sign)
}
