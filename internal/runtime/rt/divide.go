package rt

import (
	"math"
	"math/bits"
	"runtime"

	"github.com/opcc/opcc/internal/data/scalar"
)

const (
	// sliceCycles is the fuel of one call: some tens of microseconds, which is as long as a collection may wait.
	sliceCycles = 64_000
	// dividedCycles is the least work that is worth waking another processor for, and chunkCycles the least in a chunk.
	dividedCycles = 200_000
	chunkCycles   = 40_000
	// These bound the sets of unfinished aggregates, so that their memory does not grow with the input.
	maxChunks       = 32
	maxPartialBytes = 32 << 20

	// blockBytes is what a block of rows may touch, for its later passes to find it in the first-level cache.
	blockBytes = 24 << 10
	// UncachedBytes is the work that is taken to come from main memory. Its blocks are half as tall, since the next
	// one arrives meanwhile.
	UncachedBytes = 16 << 20
	// cachedBytes is how much shared data stays in the second-level cache from one block to the next.
	cachedBytes = 256 << 10
	// When shared data is larger, blocks grow to tallRows to spread the cost of reading it, within tallScratch.
	tallRows    = 2064
	tallScratch = 4 << 20
	// evenRows is a multiple of every vector's lanes and every tile's rows.
	evenRows = 48
)

// division is how one call's work is cut up.
type division struct {
	extent int
	small  bool // too small to divide, whatever the threads
	// apart, unless it is 0, is the length of each strand. The chunks then cut the strands, all at the same places, and
	// one more chunk takes any rest.
	apart        int
	threads      int
	chunks       int
	chunkSize    int
	blockRows    int
	far          bool // see [FarWord]
	scratchBytes float64
	partialBytes float64
}

// divide cuts the work into chunks. Where aggregates span chunks, the cut depends on the sizes alone, so the bits
// of the result do not depend on the threads. Other results are the same for any cut at multiples of the step.
func (s *LaunchConfig) divide(block []uint64, threads int) division {
	extent := s.Extent.of(block)
	if s.Width != nil && s.Width.of(block) == 0 {
		extent = 0
	}
	if extent == 0 && s.PartialBytes == nil {
		return division{small: true, threads: 1}
	}
	cycles := extent * s.Cycles.of(block)
	d := division{extent: int(extent), small: cycles < dividedCycles, chunks: 1, chunkSize: int(extent)}
	if threads < 1 && !d.small {
		threads = runtime.GOMAXPROCS(0) // takes a lock, which small calls do without
	}
	tall := s.SharedBytes.of(block) > cachedBytes
	if !d.small && !s.Serial {
		d.partialBytes = s.PartialBytes.of(block)
		span := d.extent
		if s.takesStrands(block, extent) {
			d.apart = d.extent / Streams / s.Step * s.Step
			span = d.apart
		}
		d.chunkSize = ((span-1)/s.countChunks(cycles, d.partialBytes, threads, tall)/s.Step + 1) * s.Step
		d.chunks = (span-1)/d.chunkSize + 1
		if d.apart != 0 && Streams*d.apart < d.extent {
			d.chunks++
		}
	}
	d.threads = max(1, min(threads, d.chunks))
	d.scratchBytes = s.Scratch.of(block)
	if s.RowBytes != nil && extent > 0 {
		s.chooseBlocks(&d, block, tall)
	}
	return d
}

func (s *LaunchConfig) chooseBlocks(d *division, block []uint64, tall bool) {
	strands := scalar.Choose(d.apart != 0, Streams, 1)
	rowScratch, rowBytes := s.RowScratch.of(block), s.RowBytes.of(block)
	cached := float64(d.extent)*rowBytes < UncachedBytes
	rows := min(scalar.Choose[float64](cached, blockBytes, blockBytes/2)/(rowBytes+1), 4*evenRows)
	if tall {
		rows = min(tallScratch/(rowScratch+1), tallRows)
	}
	d.blockRows = max(1, min(s.roundRows(int(rows)/strands), d.chunkSize, d.extent))
	all := float64(strands * d.blockRows)
	d.far = !cached && (strands == 1 || all*rowBytes <= blockBytes) // the next rows of wider strands would push these out
	d.scratchBytes += math.Ceil(rowScratch * all)
}

// BenefitsFromStreams reports whether so many rows or cells, of so many bytes, come from far enough away for [Strands].
// Short rows cost more that way, and repay it only from main memory.
func BenefitsFromStreams(extent, bytes float64) bool {
	const longRowBytes, secondLevelBytes = 256, 1 << 20
	return extent*bytes >= scalar.Choose[float64](bytes >= longRowBytes, secondLevelBytes, UncachedBytes)
}

func (s *LaunchConfig) takesStrands(block []uint64, extent float64) bool {
	leastBlock := float64(Streams * s.Step)
	return BenefitsFromStreams(extent, s.StreamBytes.of(block)) && extent >= leastBlock && leastBlock*s.RowBytes.of(block) <= cachedBytes
}

func (s *LaunchConfig) countChunks(cycles, partialBytes float64, threads int, tall bool) int {
	// A chunk must be worth more than its own set-up: clearing and joining aggregates, and packing shared data.
	worth := cycles / max(chunkCycles, 16*partialBytes)
	// The chunks should come out even between the threads, or else between most numbers of threads.
	if s.PartialBytes != nil {
		chunks := int(min(worth, max(maxPartialBytes/partialBytes, 2), maxChunks))
		return 1 << (bits.Len(uint(max(chunks, 1))) - 1)
	}
	chunks := int(min(worth, float64(threads*scalar.Choose(tall || threads == 1, 1, 8))))
	return scalar.Choose(chunks > threads, chunks-chunks%threads, max(chunks, 1))
}

// part is what one call of a kernel works on: see [FromWord], [ToWord] and [ApartWord].
type part struct{ from, to, apart int }

func (d *division) chunk(i int) part {
	from, span := i*d.chunkSize, scalar.Choose(d.apart != 0, d.apart, d.extent)
	if from >= span {
		return part{from: Streams * d.apart, to: d.extent}
	}
	return part{from, from + min(d.chunkSize, span-from), d.apart}
}

func (s *LaunchConfig) roundRows(rows int) int {
	if rows >= evenRows && evenRows%s.Step == 0 {
		return rows / evenRows * evenRows
	}
	return max(rows/s.Step, 1) * s.Step
}

// FixedExtent returns the extent, if it is a constant that is never divided into chunks or blocks.
func (s *LaunchConfig) FixedExtent() (extent int, ok bool) {
	cells, ok := s.Extent.Constant()
	cycles, known := s.Cycles.Constant()
	brief := s.RowBytes == nil && known && cells*cycles < dividedCycles
	return int(cells), ok && (cells <= float64(s.Step) || brief)
}
