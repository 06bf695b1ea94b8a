//go:build !ios

#include "textflag.h"

TEXT writeProtect<>(SB), NOSPLIT, $0-0
	JMP libc_pthread_jit_write_protect_np(SB)

GLOBL ·writeProtectAddr(SB), RODATA, $8
DATA ·writeProtectAddr(SB)/8, $writeProtect<>(SB)

TEXT invalidateCache<>(SB), NOSPLIT, $0-0
	JMP libc_sys_icache_invalidate(SB)

GLOBL ·invalidateCacheAddr(SB), RODATA, $8
DATA ·invalidateCacheAddr(SB)/8, $invalidateCache<>(SB)
