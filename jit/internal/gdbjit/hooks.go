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

// notify has gdb look at the list. The thread stands so long at gdb's breakpoint that the runtime signals it to give
// way, and after that signal's handler it would meet the breakpoint again, without end. So that signal waits, as does
// the profiler's.
func notify() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var held, before unix.Sigset_t
	held.Val[0] = 1<<(unix.SIGURG-1) | 1<<(unix.SIGPROF-1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &held, &before) // fails only on a wrong argument
	registerCode()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}
