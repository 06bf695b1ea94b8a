package rt

import (
	"fmt"
	"math"
	"os"
	"sync"
)

const (
	// anyMachineBytes is so little that it is granted without asking what the machine has.
	anyMachineBytes = 16 << 20
	// addressableBytes is less than Go's allocator can address, on any system.
	addressableBytes = min(math.MaxInt/2, 1<<40)
	// assumedBytes stands for the memory of a system that does not report it in files, as Linux does.
	assumedBytes = min(addressableBytes, 64<<30)
)

// machineBytes returns the memory of the machine, or that of the container if it has less.
var machineBytes = sync.OnceValue(func() int {
	bytes := float64(assumedBytes)
	if kilobytes, ok := scanFile("/proc/meminfo", "MemTotal: %g"); ok {
		bytes = min(kilobytes*1024, addressableBytes)
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if limit, ok := scanFile(path, "%g"); ok {
			bytes = min(bytes, limit)
		}
	}
	return int(bytes)
})

func scanFile(path, format string) (number float64, ok bool) {
	text, err := os.ReadFile(path)
	if err == nil {
		_, err = fmt.Sscanf(string(text), format, &number)
	}
	return number, err == nil
}
