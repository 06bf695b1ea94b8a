// Package sysmem finds out how much memory the process can have, from the machine, its control groups and ulimit.
// Go cannot recover from a failed allocation, so large ones are checked against this first. It also maps files.
package sysmem

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"
	"sync"
)

const (
	// AssuredBytes is little enough to allocate without asking what the machine has.
	AssuredBytes = 16 << 20
	// AddressableBytes is less than Go's allocator can address, on any system.
	AddressableBytes = min(math.MaxInt/2, 1<<40)
	// assumedBytes stands for the memory of a system that does not report it.
	assumedBytes = min(AddressableBytes, 64<<30)
)

var installedOnce = sync.OnceValue(physicalBytes)

// InstalledBytes returns the memory of the machine, or that of the container or the service if it has less.
func InstalledBytes() int { return installedOnce() }

// AvailableBytes returns the most memory that new work can have: what is installed, or what ulimit leaves if that is less.
func AvailableBytes() int {
	installed := float64(InstalledBytes())
	return int(min(installed, max(Obtainable(installed), AssuredBytes)))
}

// memoryIn reads Linux's files. A control group's limit binds all the groups beneath it.
func memoryIn(root fs.FS) int {
	bytes := float64(assumedBytes)
	if kilobytes, ok := scanFile(root, "proc/meminfo", "MemTotal: %g"); ok {
		bytes = min(kilobytes*1024, AddressableBytes)
	}
	limits := []string{"memory.max", "memory/memory.limit_in_bytes"}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	_, own, _ := strings.Cut("\n"+string(groups), "\n0::/")
	for own, _, _ = strings.Cut(own, "\n"); fs.ValidPath(own) && own != "."; own = path.Dir(own) {
		limits = append(limits, own+"/memory.max")
	}
	for _, name := range limits {
		if limit, ok := scanFile(root, "sys/fs/cgroup/"+name, "%g"); ok {
			bytes = min(bytes, limit)
		}
	}
	return int(bytes)
}

func scanFile(root fs.FS, name, format string) (number float64, ok bool) {
	text, err := fs.ReadFile(root, name)
	if err == nil {
		_, err = fmt.Sscanf(string(text), format, &number)
	}
	return number, err == nil
}

// Make returns zeroed memory for a matrix. It asks for huge pages for a large one, which kernels then read with few
// misses of the TLB, and which the hardware prefetches across more of.
func Make(bytes int) []byte {
	const large = 256 << 10
	memory := make([]byte, bytes)
	if bytes >= large {
		adviseHugePages(memory)
	}
	return memory
}
