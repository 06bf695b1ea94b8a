package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/ir/vir"
)

// byElem holds an instruction for f32 and its twin for f64.
type byElem [2]obj.As

// operandOrder is the order of an instruction's operands, in Go's syntax and the IR's names.
type operandOrder uint8

const (
	special  operandOrder = iota // the operation has code of its own
	unary                        // a, dst
	unaryImm                     // $Imm, a, dst
	binaryOp                     // b, a, dst
	reversed                     // a, b, dst
	fmaOp                        // one of fmaForms
)

// operands is a set of the IR's operands.
type operands uint8

const (
	argA operands = 1 << iota
	argB
	argC
)

// form is the instruction for a vector operation.
type form struct {
	as     byElem
	order  operandOrder
	memory operands // any one of these may be a memory operand
}

type forms [vir.NumOps]form

var avx2Forms = forms{
	vir.Add:       {byElem{x86.AVADDPS, x86.AVADDPD}, binaryOp, argA | argB},
	vir.Sub:       {byElem{x86.AVSUBPS, x86.AVSUBPD}, binaryOp, argB},
	vir.Mul:       {byElem{x86.AVMULPS, x86.AVMULPD}, binaryOp, argA | argB},
	vir.Div:       {byElem{x86.AVDIVPS, x86.AVDIVPD}, binaryOp, argB},
	vir.Sqrt:      {byElem{x86.AVSQRTPS, x86.AVSQRTPD}, unary, argA},
	vir.MulAdd:    {byElem{}, fmaOp, argA | argB | argC},
	vir.NegMulAdd: {byElem{}, fmaOp, argA | argB | argC},
	vir.MulSub:    {byElem{}, fmaOp, argA | argB | argC},
	vir.PseudoMin: {byElem{x86.AVMINPS, x86.AVMINPD}, binaryOp, argB},
	vir.PseudoMax: {byElem{x86.AVMAXPS, x86.AVMAXPD}, binaryOp, argB},
	vir.Round:     {byElem{x86.AVROUNDPS, x86.AVROUNDPD}, unaryImm, argA},

	vir.And:         {byElem{x86.AVANDPS, x86.AVANDPD}, binaryOp, argA | argB},
	vir.Or:          {byElem{x86.AVORPS, x86.AVORPD}, binaryOp, argA | argB},
	vir.Xor:         {byElem{x86.AVXORPS, x86.AVXORPD}, binaryOp, argA | argB},
	vir.AndNot:      {byElem{x86.AVANDNPS, x86.AVANDNPD}, reversed, argA},
	vir.BitsAdd:     {byElem{x86.AVPADDD, x86.AVPADDQ}, binaryOp, argA | argB},
	vir.BitsSub:     {byElem{x86.AVPSUBD, x86.AVPSUBQ}, binaryOp, argB},
	vir.BitsMul:     {byElem{vir.F32: x86.AVPMULLD}, binaryOp, argA | argB},
	vir.BitsMulWide: {byElem{vir.F64: x86.AVPMULUDQ}, binaryOp, argA | argB},
	vir.BitsShl:     {byElem{x86.AVPSLLD, x86.AVPSLLQ}, unaryImm, 0},
	vir.BitsShr:     {byElem{x86.AVPSRLD, x86.AVPSRLQ}, unaryImm, 0},

	vir.MulPairs:     {byElem{vir.F32: x86.AVPMADDWD}, binaryOp, argA | argB},
	vir.MulBytePairs: {byElem{vir.F32: x86.AVPMADDUBSW}, binaryOp, argB},

	vir.IntToFloat: {byElem{vir.F32: x86.AVCVTDQ2PS}, unary, argA},
	vir.FloatToInt: {byElem{vir.F32: x86.AVCVTTPS2DQ}, unary, argA},

	vir.Compare:     {byElem{x86.AVCMPPS, x86.AVCMPPD}, special, argA | argB},
	vir.BitsGreater: {byElem{x86.AVPCMPGTD, x86.AVPCMPGTQ}, binaryOp, argB},
	vir.BitsEqual:   {byElem{x86.AVPCMPEQD, x86.AVPCMPEQQ}, binaryOp, argA | argB},
	vir.MaskAnd:     {byElem{x86.AVANDPS, x86.AVANDPD}, binaryOp, argA | argB},
	vir.MaskOr:      {byElem{x86.AVORPS, x86.AVORPD}, binaryOp, argA | argB},
	vir.MaskAndNot:  {byElem{x86.AVANDNPS, x86.AVANDNPD}, reversed, argA},
	vir.Select:      {byElem{x86.AVBLENDVPS, x86.AVBLENDVPD}, special, argB},
	vir.BranchNone:  {byElem{x86.AVTESTPS, x86.AVTESTPD}, special, 0},

	vir.UnzipLanes:  {byElem{x86.AVSHUFPS, x86.AVSHUFPD}, special, argB},
	vir.UnzipBlocks: {byElem{x86.AVPERM2F128, x86.AVPERM2F128}, special, argB},
}

var avx512Forms = avx2Forms.with(forms{
	vir.Round:    {byElem{x86.AVRNDSCALEPS, x86.AVRNDSCALEPD}, unaryImm, argA},
	vir.Scale:    {byElem{x86.AVSCALEFPS, x86.AVSCALEFPD}, binaryOp, argB},
	vir.Exponent: {byElem{x86.AVGETEXPPS, x86.AVGETEXPPD}, unary, argA},
	vir.Mantissa: {byElem{x86.AVGETMANTPS, x86.AVGETMANTPD}, unaryImm, argA},

	vir.DotBytes: {byElem{vir.F32: x86.AVPDPBUSD}, special, argB},
	// These two cannot broadcast an operand, as a folded constant needs.
	vir.MulPairs:     {byElem{vir.F32: x86.AVPMADDWD}, binaryOp, 0},
	vir.MulBytePairs: {byElem{vir.F32: x86.AVPMADDUBSW}, binaryOp, 0},

	vir.MaskAnd:    {byElem{x86.AKANDW, x86.AKANDW}, binaryOp, 0},
	vir.MaskOr:     {byElem{x86.AKORW, x86.AKORW}, binaryOp, 0},
	vir.MaskAndNot: {byElem{x86.AKANDNW, x86.AKANDNW}, reversed, 0},
	vir.Select:     {byElem{x86.AVBLENDMPS, x86.AVBLENDMPD}, special, argB},
	vir.BranchNone: {byElem{x86.AKORTESTW, x86.AKORTESTW}, special, 0},

	vir.Lookup:      {byElem{x86.AVPERMI2PS, x86.AVPERMI2PD}, special, argC},
	vir.UnzipBlocks: {byElem{x86.AVSHUFF32X4, x86.AVSHUFF64X2}, special, argB},
})

func (f forms) with(changes forms) forms {
	for op, change := range changes {
		if change != (form{}) {
			f[op] = change
		}
	}
	return f
}

// fmaForms holds each fused multiply-add by what it overwrites, and by which other operand may be in memory.
var fmaForms = [...]struct{ factorWithFactor, factorWithAddend, addend byElem }{
	vir.MulAdd: {
		byElem{x86.AVFMADD132PS, x86.AVFMADD132PD},
		byElem{x86.AVFMADD213PS, x86.AVFMADD213PD},
		byElem{x86.AVFMADD231PS, x86.AVFMADD231PD},
	},
	vir.NegMulAdd: {
		byElem{x86.AVFNMADD132PS, x86.AVFNMADD132PD},
		byElem{x86.AVFNMADD213PS, x86.AVFNMADD213PD},
		byElem{x86.AVFNMADD231PS, x86.AVFNMADD231PD},
	},
	vir.MulSub: {
		byElem{x86.AVFMSUB132PS, x86.AVFMSUB132PD},
		byElem{x86.AVFMSUB213PS, x86.AVFMSUB213PD},
		byElem{x86.AVFMSUB231PS, x86.AVFMSUB231PD},
	},
}

var (
	broadcastFloat = byElem{x86.AVBROADCASTSS, x86.AVBROADCASTSD}
	broadcastInt   = byElem{x86.AVPBROADCASTD, x86.AVPBROADCASTQ}
	moveLanes      = byElem{x86.AVMOVUPS, x86.AVMOVUPD} // under an AVX-512 mask
	moveMasked     = byElem{x86.AVMASKMOVPS, x86.AVMASKMOVPD}
)

// The moves between lanes and narrower integers, by the bytes of those. Only AVX-512 has the stores.
var (
	loadSigned    = [...]byElem{1: {x86.AVPMOVSXBD, x86.AVPMOVSXBQ}, 2: {x86.AVPMOVSXWD, x86.AVPMOVSXWQ}, 4: {vir.F64: x86.AVPMOVSXDQ}}
	loadUnsigned  = [...]byElem{1: {x86.AVPMOVZXBD, x86.AVPMOVZXBQ}, 2: {x86.AVPMOVZXWD, x86.AVPMOVZXWQ}, 4: {vir.F64: x86.AVPMOVZXDQ}}
	storeUnsigned = [...]byElem{1: {x86.AVPMOVDB, x86.AVPMOVQB}, 2: {x86.AVPMOVDW, x86.AVPMOVQW}, 4: {vir.F64: x86.AVPMOVQD}}
)

// The moves of an integer register, by their bytes. An IntArg gives 0, and has 8.
var (
	loadInt  = [...]obj.As{0: x86.AMOVQ, 1: x86.AMOVBLZX, 2: x86.AMOVWLZX, 4: x86.AMOVL, 8: x86.AMOVQ}
	storeInt = [...]obj.As{1: x86.AMOVB, 2: x86.AMOVW, 4: x86.AMOVL, 8: x86.AMOVQ}
)

// predicates holds VCMP's quiet predicate for each comparison.
var predicates = [...]int64{
	vir.Equal: 0x00, vir.NotEqual: 0x04, vir.Less: 0x11, vir.LessEqual: 0x12, vir.GreaterEqual: 0x1d, vir.Greater: 0x1e,
}

// intForms holds the instructions that compute dst = dst op b. A minimum or a maximum compares first.
var intForms = [...]obj.As{
	vir.IntAdd: x86.AADDQ, vir.IntSub: x86.ASUBQ, vir.IntMul: x86.AIMULQ, vir.IntAnd: x86.AANDQ,
	vir.IntShl: x86.ASHLQ, vir.IntShr: x86.ASARQ, vir.IntMin: x86.ACMOVQGT, vir.IntMax: x86.ACMOVQLT,
}

var jumps = [...]obj.As{
	vir.Equal: x86.AJEQ, vir.NotEqual: x86.AJNE,
	vir.Less: x86.AJLT, vir.GreaterEqual: x86.AJGE, vir.LessEqual: x86.AJLE, vir.Greater: x86.AJGT,
}

// signJumps compare the result of arithmetic with zero by its flags. The two other conditions would read overflow too.
var signJumps = [len(jumps)]obj.As{vir.Equal: x86.AJEQ, vir.NotEqual: x86.AJNE, vir.Less: x86.AJMI, vir.GreaterEqual: x86.AJPL}
