#include "textflag.h"

// func Call(block *uint64, entry uintptr)
TEXT ·Call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ entry+8(FP), AX
	JMP  AX
