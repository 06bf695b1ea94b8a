package portable

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/x448/float16"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// isPositive is the one step that is no instruction of the IR: the mask of a + imm > 0, for an integer a.
const isPositive = vir.Invalid

// Run runs the kernel until it ends or yields. The block has BlockBytes bytes.
func (c *Code) Run(block *uint64) {
	r := registers{unsafe.Pointer(block)}
	*r.integer(c.zero), *r.integer(c.block) = 0, int64(rt.Address(unsafe.Slice(block, 1)))
	resume := r.integer(vir.ResumeOffset)
	if c.elem == vir.F32 {
		*resume = int64(run[float32, uint32](c, r, int(*resume)))
	} else {
		*resume = int64(run[float64, uint64](c, r, int(*resume)))
	}
	runtime.KeepAlive(c)
}

type (
	float interface{ float32 | float64 }
	word  interface{ uint32 | uint64 }
)

// registers is the block, seen as slots.
type registers struct{ block unsafe.Pointer }

func (r registers) at(s slot) unsafe.Pointer { return unsafe.Add(r.block, s) }

func (r registers) integer(s slot) *int64 { return (*int64)(r.at(s)) }

func (r registers) memory(s *step) unsafe.Pointer {
	return laneAt(*r.integer(s.a) + *r.integer(s.b) + s.imm)
}

// run takes steps from pc, on elements of type F whose bits are a W. It returns the step to resume at, or 0.
// It is one switch because a call for each step would double its time.
func run[F float, W word](code *Code, r registers, pc int) int {
	for steps := code.steps; uint(pc) < uint(len(steps)); {
		s := &steps[pc]
		pc++
		dst, a, b := r.at(s.dst), r.at(s.a), r.at(s.b)
		switch s.op {
		case vir.Move:
			*(*W)(dst) = *(*W)(a)
		case vir.Const:
			*(*W)(dst) = W(s.imm)
		case vir.Splat:
			*(*W)(dst) = W(*(*int64)(a))

		case vir.IntConst:
			*(*int64)(dst) = s.imm
		case vir.IntAdd:
			*(*int64)(dst) = *(*int64)(a) + (*(*int64)(b) + s.imm)
		case vir.IntSub:
			*(*int64)(dst) = *(*int64)(a) - (*(*int64)(b) + s.imm)
		case vir.IntMul:
			*(*int64)(dst) = *(*int64)(a) * (*(*int64)(b) + s.imm)
		case vir.IntAnd:
			*(*int64)(dst) = *(*int64)(a) & (*(*int64)(b) + s.imm)
		case vir.IntShl:
			*(*int64)(dst) = *(*int64)(a) << uint(s.imm)
		case vir.IntShr:
			*(*int64)(dst) = *(*int64)(a) >> uint(s.imm)
		case vir.IntMin:
			*(*int64)(dst) = min(*(*int64)(a), *(*int64)(b))
		case vir.IntMax:
			*(*int64)(dst) = max(*(*int64)(a), *(*int64)(b))

		case vir.Load:
			*(*W)(dst) = *(*W)(r.memory(s))
		case vir.Store:
			*(*W)(r.memory(s)) = *(*W)(dst)

		case vir.Add:
			*(*F)(dst) = *(*F)(a) + *(*F)(b)
		case vir.Sub:
			*(*F)(dst) = *(*F)(a) - *(*F)(b)
		case vir.Mul:
			*(*F)(dst) = *(*F)(a) * *(*F)(b)
		case vir.Div:
			*(*F)(dst) = *(*F)(a) / *(*F)(b)
		case vir.Sqrt:
			*(*F)(dst) = F(math.Sqrt(float64(*(*F)(a))))
		case vir.MulAdd:
			*(*F)(dst) = fma(*(*F)(a), *(*F)(b), *(*F)(r.at(s.c)))
		case vir.NegMulAdd:
			*(*F)(dst) = fma(-*(*F)(a), *(*F)(b), *(*F)(r.at(s.c)))
		case vir.MulSub:
			*(*F)(dst) = fma(*(*F)(a), *(*F)(b), -*(*F)(r.at(s.c)))
		case vir.Min:
			*(*F)(dst) = min(*(*F)(a), *(*F)(b))
		case vir.Max:
			*(*F)(dst) = max(*(*F)(a), *(*F)(b))
		case vir.PseudoMin:
			*(*W)(dst) = lanePick(*(*F)(a) < *(*F)(b), *(*W)(a), *(*W)(b))
		case vir.PseudoMax:
			*(*W)(dst) = lanePick(*(*F)(a) > *(*F)(b), *(*W)(a), *(*W)(b))

		case vir.And, vir.MaskAnd:
			*(*W)(dst) = *(*W)(a) & *(*W)(b)
		case vir.Or, vir.MaskOr:
			*(*W)(dst) = *(*W)(a) | *(*W)(b)
		case vir.Xor:
			*(*W)(dst) = *(*W)(a) ^ *(*W)(b)
		case vir.AndNot, vir.MaskAndNot:
			*(*W)(dst) = *(*W)(a) &^ *(*W)(b)
		case vir.BitsAdd:
			*(*W)(dst) = *(*W)(a) + *(*W)(b)
		case vir.BitsSub:
			*(*W)(dst) = *(*W)(a) - *(*W)(b)
		case vir.BitsShl:
			*(*W)(dst) = *(*W)(a) << uint(s.imm)
		case vir.BitsShr:
			*(*W)(dst) = *(*W)(a) >> uint(s.imm)

		case vir.Compare:
			*(*W)(dst) = lanePick(holds(*(*F)(a), s.cond, *(*F)(b)), ^W(0), 0)
		case vir.BitsGreater:
			sign := ^(^W(0) >> 1)
			*(*W)(dst) = lanePick(*(*W)(a)^sign > *(*W)(b)^sign, ^W(0), 0)
		case vir.Select:
			*(*W)(dst) = lanePick(*(*W)(a) != 0, *(*W)(b), *(*W)(r.at(s.c)))

		case vir.Jump:
			pc = int(s.c)
		case vir.Branch:
			if holds(*(*int64)(a), s.cond, *(*int64)(b)+s.imm) {
				pc = int(s.c)
			}
		case vir.BranchNone:
			if *(*W)(a) == 0 {
				pc = int(s.c)
			}
		case vir.Poll:
			fuel := r.integer(vir.FuelOffset)
			if *fuel -= *(*int64)(a) + s.imm; *fuel < 0 {
				return pc
			}
		default:
			runUncommon[F, W](code, r, s)
		}
	}
	return 0
}

// runUncommon takes the steps that seldom fill an inner loop.
func runUncommon[F float, W word](code *Code, r registers, s *step) {
	dst, a, b := r.at(s.dst), r.at(s.a), r.at(s.b)
	switch s.op {
	case vir.IntLoad:
		*(*uint64)(dst) = loadInt(r.memory(s), s.c)
	case vir.IntStore:
		storeInt(r.memory(s), s.c, *(*uint64)(dst))
	case vir.LoadUnsigned:
		*(*W)(dst) = W(loadInt(r.memory(s), s.c))
	case vir.LoadSigned:
		unused := 64 - 8*s.c
		*(*W)(dst) = W(int64(loadInt(r.memory(s), s.c)<<unused) >> unused)
	case vir.StoreUnsigned:
		storeInt(r.memory(s), s.c, uint64(*(*W)(dst)))
	case vir.LoadHalf:
		*(*float32)(dst) = (*float16.Float16)(r.memory(s)).Float32()
	case vir.StoreHalf:
		*(*float16.Float16)(r.memory(s)) = float16.Fromfloat32(*(*float32)(dst))
	case vir.BitsMul:
		*(*W)(dst) = *(*W)(a) * *(*W)(b)
	case vir.BitsMulWide:
		*(*W)(dst) = W(uint32(*(*W)(a))) * W(uint32(*(*W)(b)))
	case vir.DotBytes, vir.DotSigned, vir.DotLane, vir.ExtendBytes, vir.MulPairs, vir.MulBytePairs:
		*(*uint32)(dst) = onBytes(s, *(*uint32)(a), *(*uint32)(b), *(*uint32)(r.at(s.c)))
	case vir.BitsEqual:
		*(*W)(dst) = lanePick(*(*W)(a) == *(*W)(b), ^W(0), 0)
	case vir.IntToFloat:
		*(*float32)(dst) = float32(*(*int32)(a))
	case vir.FloatToInt:
		*(*int32)(dst) = int32(*(*float32)(a))
	case isPositive:
		*(*W)(dst) = lanePick(*(*int64)(a)+s.imm > 0, ^W(0), 0)
	case vir.LoadPartial:
		if *(*W)(dst) = 0; *(*W)(r.at(s.c)) != 0 {
			*(*W)(dst) = *(*W)(r.memory(s))
		}
	case vir.StorePartial:
		if *(*W)(r.at(s.c)) != 0 {
			*(*W)(r.memory(s)) = *(*W)(dst)
		}
	case vir.LoadWiden:
		*(*F)(dst) = F(*(*float32)(r.memory(s)))
	case vir.StoreNarrow:
		*(*float32)(r.memory(s)) = float32(*(*F)(dst))
	case vir.Round:
		*(*F)(dst) = F(roundings[s.imm](float64(*(*F)(a))))
	case vir.Scale:
		quiet := *(*W)(a)&W([...]uint64{vir.F32: 1 << 22, vir.F64: 1 << 51}[code.elem]) != 0
		*(*F)(dst) = F(scale(float64(*(*F)(a)), float64(*(*F)(b)), quiet))
	case vir.Exponent:
		*(*F)(dst) = F(math.Logb(float64(*(*F)(a))))
	case vir.Mantissa:
		*(*F)(dst) = F(mantissa(float64(*(*F)(a)), s.imm))
	case vir.Lookup:
		i := int(*(*W)(a) % W(2*code.lanes))
		half := [...]slot{s.b, s.c}[i/code.lanes]
		*(*W)(dst) = *(*W)(r.at(half + slot(i%code.lanes*code.elem.Size())))
	default:
		panic("portable: no step for " + s.op.String())
	}
}

// onBytes gives a lane of an operation that takes it apart.
func onBytes(s *step, a, b, c uint32) uint32 {
	halves := func(low, high uint32) uint32 { return low&0xffff | high<<16 }
	switch s.op {
	case vir.DotBytes:
		return laneDot(a, b, c)
	case vir.DotSigned, vir.DotLane:
		return laneDot(a^vir.ByteSigns, b, c) - laneDot(vir.ByteSigns, b, 0)
	case vir.ExtendBytes:
		a >>= 8 * s.imm
		return halves(uint32(int8(a)), uint32(int8(a>>16)))
	case vir.MulPairs:
		return uint32(int16(a))*uint32(int16(b)) + uint32(int16(a>>16))*uint32(int16(b>>16))
	}
	pair := func(a, b uint32) uint32 {
		return uint32(min(max(int32(laneDot(a&0xffff, b, 0)), math.MinInt16), math.MaxInt16))
	}
	return halves(pair(a, b), pair(a>>16, b>>16))
}

func loadInt(from unsafe.Pointer, bytes slot) uint64 {
	switch bytes {
	case 1:
		return uint64(*(*uint8)(from))
	case 2:
		return uint64(*(*uint16)(from))
	case 4:
		return uint64(*(*uint32)(from))
	}
	return *(*uint64)(from)
}

func storeInt(to unsafe.Pointer, bytes slot, x uint64) {
	switch bytes {
	case 1:
		*(*uint8)(to) = uint8(x)
	case 2:
		*(*uint16)(to) = uint16(x)
	case 4:
		*(*uint32)(to) = uint32(x)
	default:
		*(*uint64)(to) = x
	}
}

var roundings = [...]func(float64) float64{
	vir.ToEven: math.RoundToEven, vir.Down: math.Floor, vir.Up: math.Ceil, vir.ToZero: math.Trunc,
}

func fma[F float](x, y, z F) F {
	if unsafe.Sizeof(x) == 4 {
		return F(laneFMA32(float32(x), float32(y), float32(z)))
	}
	return F(math.FMA(float64(x), float64(y), float64(z)))
}

func holds[T float | int64](x T, cond vir.Cond, y T) bool {
	switch cond {
	case vir.Equal:
		return x == y
	case vir.NotEqual:
		return x != y
	case vir.Less:
		return x < y
	case vir.LessEqual:
		return x <= y
	case vir.Greater:
		return x > y
	}
	return x >= y
}
