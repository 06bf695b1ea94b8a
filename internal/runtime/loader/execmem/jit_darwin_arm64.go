//go:build !ios

package execmem

import (
	"runtime"
	"syscall"
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/unix"
)

// On Apple silicon a MAP_JIT mapping has all three permissions, and each thread chooses between
// writing and executing. See Apple's "Porting just-in-time compilers to Apple silicon".
const reservedProtection = unix.PROT_READ | unix.PROT_WRITE | unix.PROT_EXEC

func (c Code) write(fill func([]byte)) error {
	c.fillOnThisThread(fill)
	callLibc(invalidateCacheAddr, c.Address(), uintptr(len(c)), 0)
	return nil
}

func (c Code) fillOnThisThread(fill func([]byte)) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	callLibc(writeProtectAddr, 0, 0, 0)
	defer callLibc(writeProtectAddr, 1, 0, 0)
	fill(c)
}

// release leaves the protection alone, which such a mapping does not let one change.
func (c Code) release() error { return Data(c).discard() }

// The addresses of the stubs in jit_darwin_arm64.s.
var writeProtectAddr, invalidateCacheAddr uintptr

//go:cgo_import_dynamic libc_pthread_jit_write_protect_np pthread_jit_write_protect_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sys_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

// callLibc is how x/sys/unix calls the system library without cgo.
//
//go:linkname callLibc syscall.syscall
func callLibc(function, a1, a2, a3 uintptr) (r1, r2 uintptr, err syscall.Errno)
