#include "textflag.h"

// func Call(block *uint64, entry uintptr)
TEXT ·Call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD  entry+8(FP), R1
	MOVWU ·synchronizeEachCall(SB), R2
	CBZ   R2, jump
	ISB   $15

jump:
	JMP (R1)
