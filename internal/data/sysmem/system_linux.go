package sysmem

import (
	"os"
	"syscall"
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
