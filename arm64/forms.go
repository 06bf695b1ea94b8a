package arm64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/opcc/opcc/internal/ir/vir"
)

// same is the bits of a form that does not depend on the element type.
func same(bits uint32) byElem { return byElem{bits, bits} }

// sized is the bits of a form in which bit 22 selects 64-bit elements.
func sized(bits uint32) byElem { return byElem{bits, bits | 1<<22} }

var (
	and    = form{"and vD.16b, vN.16b, vM.16b", same(0x4e201c00), noImm}
	or     = form{"orr vD.16b, vN.16b, vM.16b", same(0x4ea01c00), noImm}
	andNot = form{"bic vD.16b, vN.16b, vM.16b", same(0x4e601c00), noImm}
)

// vectorForms holds the operations that are one instruction, with a in N, b in M, and any c in D.
var vectorForms = [vir.NumOps]form{
	vir.Splat:       {"dup vD.T, RN", byElem{0x4e040c00, 0x4e080c00}, noImm},
	vir.Add:         {"fadd vD.T, vN.T, vM.T", sized(0x4e20d400), noImm},
	vir.Sub:         {"fsub vD.T, vN.T, vM.T", sized(0x4ea0d400), noImm},
	vir.Mul:         {"fmul vD.T, vN.T, vM.T", sized(0x6e20dc00), noImm},
	vir.Div:         {"fdiv vD.T, vN.T, vM.T", sized(0x6e20fc00), noImm},
	vir.Sqrt:        {"fsqrt vD.T, vN.T", sized(0x6ea1f800), noImm},
	vir.MulAdd:      {"fmla vD.T, vN.T, vM.T", sized(0x4e20cc00), noImm},
	vir.NegMulAdd:   {"fmls vD.T, vN.T, vM.T", sized(0x4ea0cc00), noImm},
	vir.MulAddLane:  {"fmla vD.T, vN.T, vM.E[I]", sized(0x4f801000), factorLane},
	vir.Min:         {"fmin vD.T, vN.T, vM.T", sized(0x4ea0f400), noImm},
	vir.Max:         {"fmax vD.T, vN.T, vM.T", sized(0x4e20f400), noImm},
	vir.And:         and,
	vir.Or:          or,
	vir.Xor:         {"eor vD.16b, vN.16b, vM.16b", same(0x6e201c00), noImm},
	vir.AndNot:      andNot,
	vir.BitsAdd:     {"add vD.T, vN.T, vM.T", sized(0x4ea08400), noImm},
	vir.BitsSub:     {"sub vD.T, vN.T, vM.T", sized(0x6ea08400), noImm},
	vir.BitsMul:     {"mul vD.4s, vN.4s, vM.4s", same(0x4ea09c00), noImm}, // there is none for 64 bits
	vir.BitsShl:     {"shl vD.T, vN.T, #I", same(0x4f005400), leftShift},
	vir.BitsShr:     {"ushr vD.T, vN.T, #I", same(0x6f000400), rightShift},
	vir.DotSigned:   {"sdot vD.4s, vN.16b, vM.16b", byElem{vir.F32: 0x4e809400}, noImm},
	vir.DotLane:     {"sdot vD.4s, vN.16b, vM.4b[I]", byElem{vir.F32: 0x4f80e000}, factorLane},
	vir.IntToFloat:  {"scvtf vD.T, vN.T", sized(0x4e21d800), noImm},
	vir.FloatToInt:  {"fcvtzs vD.T, vN.T", sized(0x4ea1b800), noImm},
	vir.BitsEqual:   {"cmeq vD.T, vN.T, vM.T", sized(0x6ea08c00), noImm},
	vir.BitsGreater: {"cmgt vD.T, vN.T, vM.T", sized(0x4ea03400), noImm},
	vir.MaskAnd:     and,
	vir.MaskOr:      or,
	vir.MaskAndNot:  andNot,
}

// The operations that pick their instruction by Imm or by Cond.
var (
	roundForms = [...]form{
		vir.ToEven: {"frintn vD.T, vN.T", sized(0x4e218800), noImm},
		vir.Down:   {"frintm vD.T, vN.T", sized(0x4e219800), noImm},
		vir.Up:     {"frintp vD.T, vN.T", sized(0x4ea18800), noImm},
		vir.ToZero: {"frintz vD.T, vN.T", sized(0x4ea19800), noImm},
	}
	unzipForms = [...]form{
		{"uzp1 vD.T, vN.T, vM.T", sized(0x4e801800), noImm},
		{"uzp2 vD.T, vN.T, vM.T", sized(0x4e805800), noImm},
	}
	equal        = form{"fcmeq vD.T, vN.T, vM.T", sized(0x4e20e400), noImm}
	greater      = form{"fcmgt vD.T, vN.T, vM.T", sized(0x6ea0e400), noImm}
	greaterEqual = form{"fcmge vD.T, vN.T, vM.T", sized(0x6e20e400), noImm}
)

// The parts of other operations.
var (
	move = form{"mov vD.16b, vN.16b", or.bits, noImm} // with M the same as N
	not  = form{"mvn vD.16b, vN.16b", same(0x6e205800), noImm}

	selectByResult = form{"bsl vD.16b, vN.16b, vM.16b", same(0x6e601c00), noImm}
	insertIfTrue   = form{"bit vD.16b, vN.16b, vM.16b", same(0x6ea01c00), noImm}
	insertIfFalse  = form{"bif vD.16b, vN.16b, vM.16b", same(0x6ee01c00), noImm}

	fillMask     = form{"movi vD.2d, #I", same(0x6f00e400), byteMask}
	fillByte     = form{"movi vD.4s, #I", same(0x4f000400), shiftedByte}
	fillInverted = form{"mvni vD.4s, #I", same(0x6f000400), shiftedByte}
	fillFloat    = form{"fmov vD.T, #I", byElem{0x4f00f400, 0x6f00f400}, smallFloat}

	widen       = form{"fcvtl vD.2d, vN.2s", same(0x0e617800), noImm}
	narrow      = form{"fcvtn vD.2s, vN.2d", same(0x0e616800), noImm}
	lowHalf     = form{"fmov xD, dN", same(0x9e660000), noImm}
	highHalf    = form{"fmov xD, vN.d[1]", same(0x9eae0000), noImm}
	setLowHalf  = form{"mov vD.d[0], xN", same(0x4e081c00), noImm}
	setHighHalf = form{"mov vD.d[1], xN", same(0x4e181c00), noImm}

	lowByteUp    = form{"shl vD.8h, vN.8h, #8", same(0x4f185400), noImm}
	highByteDown = form{"sshr vD.8h, vN.8h, #8", same(0x4f180400), noImm}
	multiply16   = form{"mul vD.8h, vN.8h, vM.8h", same(0x4e609c00), noImm}
	addPairs     = form{"saddlp vD.4s, vN.8h", same(0x4e602800), noImm}

	fromF16 = form{"fcvtl vD.4s, vN.4h", same(0x0e217800), noImm}
	toF16   = form{"fcvtn vD.4h, vN.4s", same(0x0e216800), noImm}

	loadBroadcast = form{"ld1r {vD.T}, [xN]", byElem{0x4d40c800, 0x4d40cc00}, noImm}
)

// The instructions that double or halve the width of integers, by the bytes of the narrower ones.
var (
	extendSigned = [...]form{
		1: {"sxtl vD.8h, vN.8b", same(0x0f08a400), noImm},
		2: {"sxtl vD.4s, vN.4h", same(0x0f10a400), noImm},
		4: {"sxtl vD.2d, vN.2s", same(0x0f20a400), noImm},
	}
	extendUnsigned = [...]form{
		1: {"uxtl vD.8h, vN.8b", same(0x2f08a400), noImm},
		2: {"uxtl vD.4s, vN.4h", same(0x2f10a400), noImm},
		4: {"uxtl vD.2d, vN.2s", same(0x2f20a400), noImm},
	}
	truncate = [...]form{
		1: {"xtn vD.8b, vN.8h", same(0x0e212800), noImm},
		2: {"xtn vD.4h, vN.4s", same(0x0e612800), noImm},
		4: {"xtn vD.2s, vN.2d", same(0x0ea12800), noImm},
	}
)

// access is a load or a store of one size, in each addressing mode.
type access struct {
	scaled, unscaled, indexed form
	postIndexed               form // adds the immediate to the base afterwards
}

func newAccess(scaled, unscaled, register string, bits uint32, scale field) access {
	return access{
		scaled:      form{scaled + " " + register + ", [xN, #I]", same(bits | 1<<24), scale},
		unscaled:    form{unscaled + " " + register + ", [xN, #I]", same(bits), bytesOffset},
		indexed:     form{scaled + " " + register + ", [xN, xM]", same(bits | 0x206800), noImm},
		postIndexed: form{scaled + " " + register + ", [xN], #I", same(bits | 0x400), bytesOffset},
	}
}

// transfer is the instructions that move vectors in one direction.
type transfer struct {
	low                   [4]access // of the lowest 2, 4, 8 and 16 bytes; a load clears the rest
	pair, postIndexedPair form
	postIndexedLane       [2]form // by element type
}

var (
	loads = transfer{
		low: [...]access{
			newAccess("ldr", "ldur", "hD", 0x7c400000, scaledBy2),
			newAccess("ldr", "ldur", "sD", 0xbc400000, scaledBy4),
			newAccess("ldr", "ldur", "dD", 0xfc400000, scaledBy8),
			newAccess("ldr", "ldur", "qD", 0x3cc00000, scaledBy16),
		},
		pair:            form{"ldp qD, qU, [xN, #I]", same(0xad400000), pairOffset},
		postIndexedPair: form{"ldp qD, qU, [xN], #I", same(0xacc00000), pairOffset},
		postIndexedLane: [...]form{
			{"ld1 {vD.s}[I], [xN], #4", byElem{vir.F32: 0x0ddf8000}, memoryLane},
			{"ld1 {vD.d}[I], [xN], #8", byElem{vir.F64: 0x0ddf8400}, memoryLane},
		},
	}
	stores = transfer{
		low: [...]access{
			newAccess("str", "stur", "hD", 0x7c000000, scaledBy2),
			newAccess("str", "stur", "sD", 0xbc000000, scaledBy4),
			newAccess("str", "stur", "dD", 0xfc000000, scaledBy8),
			newAccess("str", "stur", "qD", 0x3c800000, scaledBy16),
		},
		pair:            form{"stp qD, qU, [xN, #I]", same(0xad000000), pairOffset},
		postIndexedPair: form{"stp qD, qU, [xN], #I", same(0xac800000), pairOffset},
		postIndexedLane: [...]form{
			{"st1 {vD.s}[I], [xN], #4", byElem{vir.F32: 0x0d9f8000}, memoryLane},
			{"st1 {vD.d}[I], [xN], #8", byElem{vir.F64: 0x0d9f8400}, memoryLane},
		},
	}
	// These two have no post-indexed form.
	prefetch    = newAccess("prfm", "prfum", "pldl1keep", 0xf8800000, scaledBy8)
	prefetchFar = newAccess("prfm", "prfum", "pldl2keep", 0xf8800002, scaledBy8)
)

// The instructions that golang-asm encodes.
var (
	intForms = [...]obj.As{
		vir.IntAdd: a64.AADD, vir.IntSub: a64.ASUB, vir.IntMul: a64.AMUL, vir.IntAnd: a64.AAND,
		vir.IntShl: a64.ALSL, vir.IntShr: a64.AASR,
	}
	jumps = [...]obj.As{
		vir.Equal: a64.ABEQ, vir.NotEqual: a64.ABNE, vir.Less: a64.ABLT,
		vir.GreaterEqual: a64.ABGE, vir.LessEqual: a64.ABLE, vir.Greater: a64.ABGT,
	}
	zeroJumps = [...]obj.As{vir.Equal: a64.ACBZ, vir.NotEqual: a64.ACBNZ}
)
