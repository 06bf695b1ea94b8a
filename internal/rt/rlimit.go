package rt

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
)

const (
	// unlimited stands for a limit on mappings that is not set.
	unlimited = 1 << 62
	// arenaBytes is the step in which Go's heap reserves address space.
	arenaBytes = 64 << 20
	// slackBytes is left for stacks, the collector's tables and small objects.
	slackBytes = 32 << 20
)

// UnmappedBytes returns how much Go's heap can still grow under ulimit -v and ulimit -d, or infinity if neither is set.
// Go ends the process when the system refuses it memory, so it must never be asked for more.
func UnmappedBytes() float64 {
	space, data := mappingLimits()
	if min(space, data) == unlimited {
		return math.Inf(1)
	}
	report, _ := os.ReadFile("/proc/self/status") // without it, nothing is known to be mapped
	mapped := func(field string) (kilobytes float64) {
		_, rest, _ := strings.Cut(string(report), "\n"+field+":")
		_, _ = fmt.Sscan(rest, &kilobytes)
		return kilobytes * 1024
	}
	left := min(space-mapped("VmSize")-arenaBytes, data-mapped("VmData")) - slackBytes
	return max(0, left-left/128) // the heap's own tables grow with it
}

// obtainable returns the size of the largest block that the heap can give under those limits. It collects garbage if that
// could help to give a block of the wanted size.
func obtainable(wanted float64) float64 {
	unmapped := UnmappedBytes()
	if wanted <= unmapped {
		return unmapped
	}
	var heap runtime.MemStats
	if runtime.ReadMemStats(&heap); float64(heap.HeapSys) <= unmapped {
		return unmapped
	}
	runtime.GC()
	runtime.ReadMemStats(&heap)
	// The heap never unmaps, but uses its free pages again. Go does not tell the longest run of them, so this is an
	// estimate: the more of the heap is in use, the more pieces they are in.
	free := float64(heap.HeapIdle)
	return max(unmapped, free*free/float64(heap.HeapSys)-slackBytes)
}
