// Package marks names six places in a kernel's code, and derives from them all that an unwinder needs.
//
// A kernel moves the stack pointer once on the way in and once on the way out, so a [Frame], which is
// its size and the six offsets, describes the stack at every instruction. The phase of a pc, its unwind
// rule, Go's pc-to-SP table and DWARF call frame information all follow from it.
//
// A kernel is a Go ABI0 leaf, func(block *uint64), under NOSPLIT|NOFRAME. Below, N is the frame's size,
// and the frame address (CFA) is the caller's stack pointer before the call.
//
// # amd64
//
// N is a multiple of 8. A kernel keeps SP and BP, and may clobber any other register.
//
//	ADJSP $N
//	                     PROLOGUE_DECD_RSP           | block          | CFA = SP+N+8
//	MOVQ BP, N-8(SP)                                 | return address | SP+N
//	                     PROLOGUE_SAVED_REGS   BP -> | caller's BP    | SP+N-8
//	LEAQ N-8(SP), BP                                 | ...            | SP
//	                     PROLOGUE_END
//	(body)
//	                     EPILOGUE_START
//	MOVQ N-8(SP), BP
//	ADJSP $-N
//	                     EPILOGUE_INCD_RSP
//	RET
//	                     EPILOGUE_END
//
// # arm64
//
// N is a multiple of 16. A kernel keeps RSP and R29, never writes R18, R28 or R30, and may clobber any
// other register.
//
//	MOVD block+0(FP), R0                              | block             | CFA+8
//	MOVD R30, -N(RSP)                                 | caller's own R30  | CFA = RSP+N
//	SUB  $N, RSP                                      | caller's own R29  | RSP+N-8, not ours to write
//	                     PROLOGUE_DECD_RSP            | ...               |
//	MOVD R29, -8(RSP)                                 | return address    | RSP
//	                     PROLOGUE_SAVED_REGS   R29 -> | R29 on entry      | RSP-8
//	SUB  $8, RSP, R29
//	                     PROLOGUE_END
//	(body)
//	                     EPILOGUE_START
//	MOVD -8(RSP), R29
//	ADD  $N, RSP
//	                     EPILOGUE_INCD_RSP
//	RET
//	                     EPILOGUE_END
//
// The argument, which may go to any register, is loaded first because Go's assembler does not adjust FP
// offsets after the SUB. R30 is stored before the SUB because Go's unwinder reads it from 0(RSP) as soon
// as the frame is open. As in every Go frame, R29 is saved just below RSP.
package marks
