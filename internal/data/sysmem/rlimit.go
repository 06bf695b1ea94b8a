package sysmem

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
)

const (
	// unlimited stands for a limit on mappings that is not set.
	unlimited = 1 << 62
	// arenaBytes is the step in which Go's heap reserves address space.
	arenaBytes = 64 << 20
	// slackBytes is left for stacks, the collector's tables and small objects.
	slackBytes = 32 << 20
	// A program has about spareThreads threads more than GOMAXPROCS. With cgo, each has a stack of threadStackBytes.
	spareThreads, threadStackBytes = 6, 8 << 20
)

// UnmappedBytes returns how much Go's heap can still grow under ulimit -v and ulimit -d, or infinity if neither is set.
// Go ends the process when the system refuses it memory, so it must never be asked for more.
func UnmappedBytes() float64 { return max(0, spareBytes()) }

// spareBytes is [UnmappedBytes], but negative by as much of the slack as is used up.
func spareBytes() float64 {
	space, data := mappingLimits()
	if min(space, data) == unlimited {
		return math.Inf(1)
	}
	report, _ := os.ReadFile("/proc/self/status") // without it, nothing is known to be mapped
	field := func(name string) (number float64) {
		_, rest, _ := strings.Cut(string(report), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &number)
		return number
	}
	space, data = space-1024*field("VmSize")-arenaBytes, data-1024*field("VmData")
	if runtime.NumCgoCall() > 0 { // the C library makes the threads, each with a large stack and perhaps an arena for malloc
		stacks := threadStackBytes * max(0, float64(runtime.GOMAXPROCS(0)+spareThreads)-field("Threads"))
		space, data = space-stacks-arenaBytes, data-stacks
	}
	left := min(space, data) - slackBytes
	return left - left/128 // the heap's own tables grow with it
}

// Obtainable returns the size of a block that the heap can provide under ulimit: at least the wanted size if possible,
// and otherwise the largest.
func Obtainable(wanted float64) float64 {
	unmapped := UnmappedBytes()
	if wanted <= unmapped {
		return unmapped
	}
	// Each search for free pages ends by growing the heap a little, so many would use up the slack.
	if float64(heapStats().HeapSys) <= unmapped || spareBytes() < -slackBytes/4 {
		return unmapped
	}
	runtime.GC()
	longest := longestFreeRun(unmapped, wanted)
	runtime.GC()
	return longest
}

// longestFreeRun returns the length of the longest run of free pages in the heap, or least if that is more. It stops at one
// of the wanted length. The heap never unmaps pages and does not tell where they are, but gives out the lowest that fit.
// So this takes small blocks until the heap grows, and sees which of them are adjacent.
func longestFreeRun(least, wanted float64) float64 {
	const blockBytes = 2 << 20
	var blocks [][]byte
	start, longest, run, end := heapStats(), least, 0.0, uint64(0)
	for now := start; now.HeapSys <= start.HeapSys && longest < wanted && run+float64(now.HeapIdle) > longest+blockBytes; now = heapStats() {
		block := make([]byte, blockBytes)
		blocks = append(blocks, block)
		address := uint64(uintptr(unsafe.Pointer(&block[0])))
		run = scalar.Choose(address == end, run+blockBytes, 0) // the first block is left for small objects
		longest, end = max(longest, run), address+blockBytes
	}
	runtime.KeepAlive(blocks)
	return longest
}

func heapStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}
