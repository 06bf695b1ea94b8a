package execmem

import (
	"sync"

	"golang.org/x/sys/unix"
)

// Commands of membarrier(2).
const (
	membarrierSyncCore         = 1 << 5
	membarrierRegisterSyncCore = 1 << 6
)

var registerSyncCore = sync.OnceValue(func() bool { return membarrier(membarrierRegisterSyncCore) })

// makeCoherent follows the Arm manual's "Concurrent modification and execution of instructions".
// Cache maintenance reaches every core, but an ISB only the one that runs it, and each core that will
// run the code needs one. membarrier(2) arranges that; where it fails, every call runs an ISB instead.
func (c Code) makeCoherent() {
	flushCaches(c.Address(), c.Address()+uintptr(len(c)))
	if !registerSyncCore() || !membarrier(membarrierSyncCore) {
		synchronizeEachCall.Store(true)
	}
}

func membarrier(command uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno == 0
}

// flushCaches makes the instructions in [start, end) visible to fetches. Both ends are page-aligned.
func flushCaches(start, end uintptr)
