package rt

import (
	"math"
	"math/bits"
	"runtime"

	"github.com/opcc/opcc/internal/data/scalar"
)

const (
	// sliceCycles is the fuel of one call of a kernel: some tens of microseconds. Assembly cannot be preempted, so this
	// bounds how long the garbage collector waits for it.
	sliceCycles = 64_000
	// parallelCycles is the least work that is worth waking another processor for, and chunkCycles the least in a
	// chunk.
	parallelCycles = 200_000
	chunkCycles    = 40_000
	// These bound the sets of partial aggregates, so that their memory does not grow with the input.
	maxChunks       = 32
	maxPartialBytes = 32 << 20
	// maxEmptyRows bounds the time spent on a matrix without columns, whose rows no memory bounds.
	maxEmptyRows = 1 << 30

	// blockBytes is what a block of rows may touch, for its later passes to find it in the first-level cache.
	blockBytes = 24 << 10
	// UncachedBytes is the size from which data is assumed to come from main memory. Blocks then have half as many
	// rows, to leave room in the cache for the next block, which is being prefetched.
	UncachedBytes = 16 << 20
	// cachedBytes is how much shared data stays in the second-level cache from one block to the next.
	cachedBytes = 256 << 10
	// When shared data is larger, blocks grow to tallRows to amortize reading it, using at most tallScratch bytes.
	tallRows    = 2064
	tallScratch = 4 << 20
	// With up to shortRows rows, a product is bound by reading its right side, so each thread takes some columns of that.
	shortRows           = 48
	sharedBytesPerCycle = 8
	// rowMultiple is a multiple of every vector's lanes and every tile's rows.
	rowMultiple = 48
)

// partition is how the work of one launch is split into chunks for threads, and into blocks of rows for the cache.
type partition struct {
	extent int
	small  bool // too small to divide, whatever the threads
	// streamStride, unless it is 0, is the length of each stream. A part then covers the same range of every stream,
	// and one more part takes the remainder.
	streamStride int
	threads      int
	// A chunk is one of the parts of an item's extent, or else several whole items.
	chunks          int
	parts, partSize int
	items, perChunk int
	columns         int
	columnParts     bool // the parts are of the columns, and each has all rows
	blockRows       int
	prefetch        bool // see [PrefetchWord]
	scratchBytes    float64
	partialBytes    float64
}

// partition splits the work into chunks. Where aggregates span chunks, the split depends on the sizes alone, so the
// bits of the result do not depend on the threads. Other results are the same for any split at multiples of the step.
func (s *LaunchConfig) partition(block []uint64, threads int) partition {
	extent, items := s.Extent.of(block), s.Items(block)
	empty := s.Width != nil && s.Width.of(block) == 0
	if empty {
		extent = 0
	}
	if extent == 0 && s.PartialBytes == nil || items == 0 || empty && s.Batch != nil {
		return partition{small: true, threads: 1}
	}
	itemCycles := extent * s.Cycles.of(block)
	columns := s.Columns.of(block)
	short := columns > ColumnStep && extent <= float64(s.Step) || columns >= 8*ColumnStep && extent <= shortRows
	if short {
		itemCycles += s.SharedBytes.of(block) / sharedBytesPerCycle
	}
	cycles := items * itemCycles
	d := partition{extent: int(extent), small: cycles < parallelCycles, parts: 1, partSize: int(extent), items: int(items), perChunk: int(items), columns: int(columns)}
	if threads < 1 && !d.small {
		threads = runtime.GOMAXPROCS(0) // takes a lock, which small calls do without
	}
	tall := s.OneBlock || s.SharedBytes.of(block) > cachedBytes
	if !d.small {
		d.partialBytes = s.PartialBytes.of(block)
		chunks := s.countChunks(cycles, d.partialBytes, threads, tall)
		d.perChunk = (d.items-1)/chunks + 1
		switch parts := (chunks-1)/d.items + 1; {
		case s.Serial || itemCycles < parallelCycles:
		case short:
			d.columnParts, d.partSize = true, ((d.columns-1)/parts/ColumnStep+1)*ColumnStep
			d.parts = (d.columns-1)/d.partSize + 1
		default:
			s.divideExtent(&d, block, parts)
		}
	}
	d.chunks = ((d.items-1)/d.perChunk + 1) * d.parts
	d.threads = max(1, min(threads, d.chunks))
	d.scratchBytes = s.Scratch.of(block)
	if s.RowBytes != nil && extent > 0 {
		s.chooseBlocks(&d, block, tall)
	}
	return d
}

// divideExtent splits each item into about so many parts.
func (s *LaunchConfig) divideExtent(d *partition, block []uint64, parts int) {
	span := d.extent
	if s.usesStreams(block, float64(d.extent)) {
		d.streamStride = d.extent / Streams / s.Step * s.Step
		span = d.streamStride
	}
	d.partSize = ((span-1)/parts/s.Step + 1) * s.Step
	d.parts = (span-1)/d.partSize + 1
	if d.streamStride != 0 && Streams*d.streamStride < d.extent {
		d.parts++
	}
}

func (s *LaunchConfig) chooseBlocks(d *partition, block []uint64, tall bool) {
	streams := scalar.Choose(d.streamStride != 0, Streams, 1)
	rowScratch, rowBytes := s.RowScratch.of(block), s.RowBytes.of(block)
	cached := float64(d.extent)*rowBytes < UncachedBytes
	rows := min(scalar.Choose[float64](cached, blockBytes, blockBytes/2)/(rowBytes+1), 4*rowMultiple)
	if tall {
		rows = min(tallScratch/(rowScratch+1), tallRows)
	}
	if s.OneBlock {
		rows = float64(d.extent + rowMultiple)
	}
	d.blockRows = max(1, min(s.roundRows(int(rows)/streams), scalar.Choose(d.columnParts, d.extent, d.partSize), d.extent))
	all := float64(streams * d.blockRows)
	d.prefetch = !cached && (streams == 1 || all*rowBytes <= blockBytes) // prefetching wider streams would evict the current rows
	d.scratchBytes += math.Ceil(rowScratch * all)
}

// BenefitsFromStreams reports whether reading extent rows or cells, each of the given bytes, is faster as [Streams].
// Long rows gain once the data exceeds the second-level cache. Short rows have more overhead, and gain only from main
// memory.
func BenefitsFromStreams(extent, bytes float64) bool {
	const longRowBytes, secondLevelBytes = 256, 1 << 20
	return extent*bytes >= scalar.Choose[float64](bytes >= longRowBytes, secondLevelBytes, UncachedBytes)
}

func (s *LaunchConfig) usesStreams(block []uint64, extent float64) bool {
	leastBlock := float64(Streams * s.Step)
	return BenefitsFromStreams(extent, s.StreamBytes.of(block)) && extent >= leastBlock && leastBlock*s.RowBytes.of(block) <= cachedBytes
}

func (s *LaunchConfig) countChunks(cycles, partialBytes float64, threads int, tall bool) int {
	// A chunk must outweigh its overhead: clearing and combining aggregates, and packing shared data.
	worth := cycles / max(chunkCycles, 16*partialBytes)
	// The count should be a multiple of the threads. Where it may not depend on them, a power of two suits most.
	if s.PartialBytes != nil {
		chunks := int(min(worth, max(maxPartialBytes/partialBytes, 2), maxChunks))
		return 1 << (bits.Len(uint(max(chunks, 1))) - 1)
	}
	chunks := int(min(worth, float64(threads*scalar.Choose(tall || threads == 1, 1, 8))))
	return scalar.Choose(chunks > threads, chunks-chunks%threads, max(chunks, 1))
}

// workRange is what one call of a kernel works on: see [FromWord], [ToWord] and [StreamStrideWord].
type workRange struct{ from, to, streamStride, fromColumn, toColumn int }

func (d *partition) part(i int) workRange {
	if d.columnParts {
		return workRange{to: d.extent, fromColumn: i * d.partSize, toColumn: min((i+1)*d.partSize, d.columns)}
	}
	from, span := i*d.partSize, scalar.Choose(d.streamStride != 0, d.streamStride, d.extent)
	if from >= span {
		return workRange{from: Streams * d.streamStride, to: d.extent}
	}
	return workRange{from, from + min(d.partSize, span-from), d.streamStride, 0, d.columns}
}

func (s *LaunchConfig) roundRows(rows int) int {
	if rows >= rowMultiple && rowMultiple%s.Step == 0 {
		return rows / rowMultiple * rowMultiple
	}
	return max(rows/s.Step, 1) * s.Step
}

// FixedExtent returns the extent, if it is a constant that is never divided into chunks or blocks.
func (s *LaunchConfig) FixedExtent() (extent int, ok bool) {
	cells, ok := s.Extent.Constant()
	cycles, known := s.Cycles.Constant()
	brief := s.RowBytes == nil && known && cells*cycles < parallelCycles
	return int(cells), ok && (cells <= float64(s.Step) || brief)
}
