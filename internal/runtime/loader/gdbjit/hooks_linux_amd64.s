#include "textflag.h"

DATA __jit_debug_descriptor+0(SB)/4, $1
GLOBL __jit_debug_descriptor(SB), NOPTR, $24

TEXT __jit_debug_register_code(SB), NOSPLIT|NOFRAME, $0-0
	RET

// func sharedDescriptor() *descriptor
TEXT ·sharedDescriptor(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ $__jit_debug_descriptor(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func registerCode()
TEXT ·registerCode(SB), NOSPLIT|NOFRAME, $0-0
	JMP __jit_debug_register_code(SB)
