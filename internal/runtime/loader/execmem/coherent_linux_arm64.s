#include "textflag.h"

#define ISH $11
#define SY $15
#define IC_IVAU_R4 WORD $0xd50b7524

// func flushCaches(start, end uintptr)
TEXT ·flushCaches(SB), NOSPLIT|NOFRAME, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MRS  CTR_EL0, R2
	MOVD $4, R5

	// Clean the data cache to the point of unification. A line has 4 << DminLine bytes.
	UBFX $16, R2, $4, R3
	LSL  R3, R5, R3
	MOVD R0, R4

clean:
	DC  CVAU, R4
	ADD R3, R4
	CMP R1, R4
	BLO clean
	DSB ISH

	// Invalidate the instruction cache. A line has 4 << IminLine bytes.
	AND  $15, R2, R3
	LSL  R3, R5, R3
	MOVD R0, R4

invalidate:
	IC_IVAU_R4
	ADD R3, R4
	CMP R1, R4
	BLO invalidate
	DSB ISH
	ISB SY
	RET
