package amd64

import (
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/opcc/opcc/internal/backend/regalloc"
	"github.com/opcc/opcc/internal/ir/vir"
)

// memory emits the loads and stores of vectors and masks.
func (e *emitter) memory(in *regalloc.Instr) {
	mem := address(in.Mem)
	switch in.Op {
	case vir.Load:
		e.Emit(moveFull(in.Dst), mem, e.fullReg(in.Dst))
	case vir.Store:
		e.Emit(moveFull(in.Args[0]), e.fullReg(in.Args[0]), mem)
	case vir.StoreNonTemporal:
		e.Emit(x86.AVMOVNTPS, e.fullReg(in.Args[0]), mem)
		e.needsFence = true
	case vir.Broadcast, vir.ScalarArg:
		e.Emit(broadcastFloat[e.elem], mem, e.fullReg(in.Dst))
	case vir.LoadPartial:
		e.loadPartial(in, mem)
	case vir.StorePartial:
		e.storePartial(in, mem)
	case vir.StoreFirst:
		e.Emit(moveLow(e.elem.Size()), reg(in.Args[0]), mem)
	case vir.LoadWiden:
		e.Emit(x86.AVCVTPS2PD, mem, e.fullReg(in.Dst))
	case vir.StoreNarrow:
		narrow, half := x86.AVCVTPD2PSY, lowReg(in.Dst, e.width/2)
		if e.evex {
			narrow = x86.AVCVTPD2PS
		}
		e.Emit(narrow, e.fullReg(in.Args[0]), half)
		e.Emit(x86.AVMOVUPS, half, mem)
	case vir.LoadSigned:
		e.Emit(loadSigned[in.Imm][e.elem], mem, e.fullReg(in.Dst))
	case vir.LoadUnsigned:
		e.Emit(loadUnsigned[in.Imm][e.elem], mem, e.fullReg(in.Dst))
	case vir.StoreUnsigned:
		e.storeUnsigned(in, mem)
	case vir.LoadHalf:
		e.Emit(x86.AVCVTPH2PS, mem, e.fullReg(in.Dst))
	case vir.StoreHalf:
		e.Emit(x86.AVCVTPS2PH, imm(int64(vir.ToEven)), e.fullReg(in.Args[0]), mem)
	case vir.Prefetch:
		e.Emit(x86.APREFETCHT0, mem)
	case vir.PrefetchFar:
		e.Emit(x86.APREFETCHT1, mem)
	default:
		e.unsupported(in)
	}
}

func (e *emitter) storeUnsigned(in *regalloc.Instr, mem obj.Addr) {
	v, spare := e.fullReg(in.Args[0]), in.Dst
	if e.evex {
		e.Emit(storeUnsigned[in.Imm][e.elem], v, mem)
		return
	}
	// AVX2 halves the elements within each 16 bytes, and then brings the two parts together.
	const evenElements = 0x08
	if e.elem == vir.F64 {
		e.Emit(x86.AVPSHUFD, imm(evenElements), v, e.fullReg(spare))
	} else {
		e.Emit(x86.AVPACKUSDW, v, v, e.fullReg(spare))
	}
	e.Emit(x86.AVPERMQ, imm(evenElements), e.fullReg(spare), e.fullReg(spare))
	if e.elem == vir.F64 && in.Imm < 4 {
		e.Emit(x86.AVPACKUSDW, reg(spare), reg(spare), reg(spare))
	}
	if in.Imm == 1 {
		e.Emit(x86.AVPACKUSWB, reg(spare), reg(spare), reg(spare))
	}
	e.Emit(moveLow(e.width/e.elem.Size()*int(in.Imm)), reg(spare), mem)
}

func moveFull(r vir.Reg) obj.As {
	if isMask(r) {
		return x86.AKMOVW
	}
	return x86.AVMOVUPS
}

// moveLow returns the instruction that loads or stores a vector's lowest bytes, a power of two. A load clears the rest.
func moveLow(bytes int) obj.As {
	switch bytes {
	case 4:
		return x86.AVMOVSS
	case 8:
		return x86.AVMOVSD
	}
	return x86.AVMOVUPS
}

func (e *emitter) loadPartial(in *regalloc.Instr, mem obj.Addr) {
	switch mask, bytes := in.Args[1], int(in.Imm)*e.elem.Size(); {
	case mask == vir.NoReg:
		e.Emit(moveLow(bytes), mem, lowReg(in.Dst, bytes))
	case e.evex:
		e.Emit(moveLanes[e.elem], mem, reg(mask), e.fullReg(in.Dst)).Scond = zeroing
	default:
		e.Emit(moveMasked[e.elem], mem, e.fullReg(mask), e.fullReg(in.Dst))
	}
}

func (e *emitter) storePartial(in *regalloc.Instr, mem obj.Addr) {
	switch v, mask := in.Args[0], in.Args[1]; {
	case mask == vir.NoReg:
		e.storeLow(v, int(in.Imm)*e.elem.Size(), mem, in.Dst)
	case e.evex:
		e.Emit(moveLanes[e.elem], e.fullReg(v), reg(mask), mem)
	default:
		e.Emit(moveMasked[e.elem], e.fullReg(v), e.fullReg(mask), mem)
	}
}

// storeLow stores a vector's lowest bytes, with no mask. Their number is a power of two, or less than 32.
func (e *emitter) storeLow(v vir.Reg, bytes int, mem obj.Addr, spare vir.Reg) {
	switch {
	case bytes&(bytes-1) == 0:
		e.Emit(moveLow(bytes), lowReg(v, bytes), mem)
	case bytes > xmmBytes:
		e.Emit(x86.AVMOVUPS, reg(v), mem)
		e.Emit(x86.AVEXTRACTF128, imm(1), lowReg(v, ymmBytes), reg(spare))
		mem.Offset += xmmBytes
		e.storeLow(spare, bytes-xmmBytes, mem, vir.NoReg)
	default: // three f32
		e.Emit(x86.AVMOVSD, reg(v), mem)
		mem.Offset += 8
		e.Emit(x86.AVEXTRACTPS, imm(2), reg(v), mem)
	}
}
