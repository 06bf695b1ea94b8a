package sysmem

import (
	"os"
	"syscall"
	"unsafe"
)

func physicalBytes() int { return memoryIn(os.DirFS("/")) }

// mappingLimits returns what ulimit -v and ulimit -d have set, in bytes.
func mappingLimits() (space, data float64) {
	return softLimit(syscall.RLIMIT_AS), softLimit(syscall.RLIMIT_DATA)
}

func softLimit(resource int) float64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(resource, &limit) != nil {
		return unlimited
	}
	return min(float64(limit.Cur), unlimited)
}

// Map returns the first bytes of a file, which must not be written to. It maps them where the system can.
func Map(file *os.File, bytes int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, bytes, syscall.PROT_READ, syscall.MAP_SHARED)
}

// Unmap gives back what [Map] returned.
func Unmap(data []byte) { _ = syscall.Munmap(data) }

// adviseHugePages takes in the whole pages at both ends, which hold other matrices as a rule. It is only a hint.
func adviseHugePages(memory []byte) {
	const page = 2 << 20
	start := uintptr(unsafe.Pointer(&memory[0]))
	from, to := start&^(page-1), (start+uintptr(len(memory))+page-1)&^(page-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
}
