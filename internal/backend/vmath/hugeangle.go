package vmath

import (
	"math"

	"github.com/opcc/opcc/internal/ir/vir"
)

// halfTurnParts is the length of a row of halfTurnTable.
const halfTurnParts = 4

// fixUpHugeAngles sets the variables r and t in the lanes where x is huge. It loops over the bundle in memory, so
// that the long reduction is emitted only once.
func fixUpHugeAngles(b *vir.Builder, x, r, t vir.Vec, g grid) {
	size := b.VectorBytes()
	xs, rs, ts := storeBundle(b, x), storeBundle(b, r), storeBundle(b, t)
	b.For(vir.N(0), vir.N(len(x)*size), vir.N(size), func(at vir.Int) {
		angle := b.Load(b.Offset(xs, at), vir.AllLanes)
		huge := b.BitsGreater(b.Abs(angle), hugeAngle(b))
		replace := func(in vir.Addr, v vir.Vec) {
			in = b.Offset(in, at)
			b.Store(in, b.Select(huge, v, b.Load(in, vir.AllLanes)), vir.AllLanes)
		}
		distance, count := reduceHugeAngle(b, b.Select(huge, angle, hugeAngle(b)), g)
		replace(rs, b.MulAdd(angle, b.Const(0), distance)) // NaN unless the angle is finite
		replace(ts, count)
	})
	for i := range x {
		b.Set(r.At(i), b.Load(b.Offset(rs, vir.N(i*size)), vir.AllLanes))
		b.Set(t.At(i), b.Load(b.Offset(ts, vir.N(i*size)), vir.AllLanes))
	}
}

// storeBundle stores a bundle in new private memory.
func storeBundle(b *vir.Builder, x vir.Vec) vir.Addr {
	blocks := (len(x)*b.VectorBytes() + vir.BlockAlign - 1) / vir.BlockAlign
	place := b.Reserve(blocks * vir.BlockAlign)
	for i := range x {
		b.Store(b.Offset(place, vir.N(i*b.VectorBytes())), x.At(i), vir.AllLanes)
	}
	return place
}

// reduceHugeAngle is Payne and Hanek's reduction, for one vector. It writes x as whole * 2^e. The table has 2^e/π
// without the leading bits that make only full turns, and each part of it is multiplied by whole exactly.
func reduceHugeAngle(b *vir.Builder, x vir.Vec, g grid) (r, t vir.Vec) {
	size, runBits := b.Elem().Size(), byElem(b, 3, 4)
	rowShift := fractionBits(b) + runBits
	rows := storeBundle(b, b.BitsShr(b.BitsSub(b.Abs(x), b.Const(2)), rowShift))
	whole := b.And(x, b.Bits(b.Elem().BitsOf(math.Copysign(0, -1))|(1<<rowShift-1)))
	whole = b.BitsAdd(whole, b.Const(math.Ldexp(1/g.step, fractionBits(b))))

	sum := halfTurnSum{b.Var(b.Const(magic(b)), 1), b.Var(b.Const(g.phase), 1), b.Var(b.Const(0), 1)}
	b.For(vir.N(0), vir.N(halfTurnParts*size), vir.N(size), func(column vir.Int) {
		part := gather(b, b.IntAdd(b.TableAddr(halfTurnTable[b.Elem()]), column), rows, halfTurnParts*size)
		product := b.Mul(whole, part)
		sum.add(b, product)
		sum.add(b, b.MulSub(whole, part, product))
	})

	pi := piParts[b.Elem()]
	first, second := b.Const(pi[0]*g.step), b.Const(pi[1]*g.step)
	return b.MulAdd(sum.high, first, b.MulAdd(sum.high, second, b.Mul(sum.low, first))), sum.count
}

// gather returns, for each lane's integer i in the vector at indices, the element at base + i*stride.
func gather(b *vir.Builder, base vir.Int, indices vir.Addr, stride int) vir.Vec {
	size, gathered := b.Elem().Size(), b.Reserve(b.VectorBytes())
	b.For(vir.N(0), vir.N(b.VectorBytes()), vir.N(size), func(lane vir.Int) {
		offset := b.IntMul(b.IntLoad(b.Offset(indices, lane), size), vir.N(stride))
		b.IntStore(b.Offset(gathered, lane), b.IntLoad(b.At(base, offset), size), size)
	})
	return b.Load(gathered, vir.AllLanes)
}

// halfTurnSum is a sum modulo 2, in variables: an integer in the low bits of count, plus high + low, at most a half.
type halfTurnSum struct{ count, high, low vir.Vec }

func (s halfTurnSum) add(b *vir.Builder, x vir.Vec) {
	x = b.NegMulAdd(b.Round(b.Mul(x, b.Const(0.5)), vir.ToEven), b.Const(2), x)
	high := b.Add(s.high, x)
	taken := b.Sub(high, s.high)
	low := b.Add(s.low, b.Add(b.Sub(s.high, b.Sub(high, taken)), b.Sub(x, taken)))
	n := b.Round(high, vir.ToEven)
	high = b.Sub(high, n)
	b.Set(s.count, b.Add(s.count, n))
	b.Set(s.high, b.Add(high, low))
	b.Set(s.low, b.Add(b.Sub(high, s.high), low))
}
