//go:build linux && (amd64 || arm64)

package gdbjit

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// sharedDescriptor returns the address of __jit_debug_descriptor.
func sharedDescriptor() *descriptor

// registerCode calls __jit_debug_register_code.
func registerCode()

// notify makes gdb read the list. The thread stays at gdb's breakpoint so long that the runtime sends it a preemption
// signal, after whose handler it would hit the breakpoint again, for ever. So SIGURG is blocked meanwhile, as is the
// profiler's SIGPROF.
func notify() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var held, before unix.Sigset_t
	held.Val[0] = 1<<(unix.SIGURG-1) | 1<<(unix.SIGPROF-1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &held, &before) // fails only on a wrong argument
	registerCode()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}
