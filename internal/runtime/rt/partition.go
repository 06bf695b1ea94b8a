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
	// awakeCycles is the least work, and twice the least chunk, for a processor that is already spinning for some.
	awakeCycles = 16_000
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
	// With up to shortRows rows, reading a product's right side is much of its work.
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
	parts           int
	span, step      int // what the parts divide, and what each starts at a multiple of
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
func (s *LaunchConfig) partition(block []uint64, threads int, awake bool) partition {
	extent, items := s.Extent.of(block), s.Items(block)
	empty := s.Width != nil && s.Width.of(block) == 0
	if empty {
		extent = 0
	}
	if extent == 0 && s.PartialBytes == nil || items == 0 || empty && s.Batch != nil {
		return partition{small: true, threads: 1}
	}
	itemCycles, sharedBytes := extent*s.Cycles.of(block), s.SharedBytes.of(block)
	if s.Columns != nil && extent <= shortRows {
		itemCycles += sharedBytes / sharedBytesPerCycle
	}
	cycles, minWork, minChunk := items*itemCycles, float64(parallelCycles), float64(chunkCycles)
	if awake && s.PartialBytes == nil && s.RowBytes != nil {
		minWork, minChunk = awakeCycles, awakeCycles/2
	}
	d := partition{
		extent: int(extent), small: cycles < minWork, parts: 1, span: int(extent), step: s.Step,
		items: int(items), perChunk: int(items), columns: int(s.Columns.of(block)),
	}
	if threads < 1 && !d.small {
		threads = runtime.GOMAXPROCS(0) // takes a lock, which small calls do without
	}
	tall := s.OneBlock || sharedBytes > cachedBytes
	if !d.small {
		d.partialBytes = s.PartialBytes.of(block)
		chunks := s.countChunks(cycles/max(minChunk, 16*d.partialBytes), d.partialBytes, threads, tall)
		if d.perChunk = (d.items-1)/chunks + 1; !s.Serial && itemCycles >= minWork {
			s.divide(&d, block, (chunks-1)/d.items+1)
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

// divide splits each item into up to so many parts.
func (s *LaunchConfig) divide(d *partition, block []uint64, parts int) {
	switch {
	case s.Columns != nil && d.columns > 0 && s.prefersColumns(d, parts):
		d.columnParts, d.span, d.step = true, d.columns, s.ColumnStep
	case s.usesStreams(block, float64(d.extent)):
		d.streamStride = d.extent / Streams / s.Step * s.Step
		d.span = d.streamStride
	}
	if d.parts = min(parts, ceilDiv(d.span, d.step)); d.streamStride != 0 && Streams*d.streamStride < d.extent {
		d.parts++
	}
}

func ceilDiv(x, y int) int { return (x-1)/y + 1 }

// largestPart returns the most that one of so many parts has of a span.
func largestPart(span, step, parts int) int {
	return int(min(float64(ceilDiv(ceilDiv(span, step), parts))*float64(step), float64(span)))
}

// prefersColumns reports whether the slowest thread is done sooner with some columns of a product than with some rows.
// Reading the right side counts as a few rows more, and reading the left as a few columns more.
func (s *LaunchConfig) prefersColumns(d *partition, parts int) bool {
	const readingRows, readingColumns = 6, 16
	work := func(rows, columns int) float64 { return float64(rows+readingRows) * float64(columns+readingColumns) }
	return work(d.extent, largestPart(d.columns, s.ColumnStep, parts)) < work(largestPart(d.extent, s.Step, parts), d.columns)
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
	d.blockRows = max(1, min(s.roundRows(int(rows)/streams), scalar.Choose(d.columnParts, d.extent, largestPart(d.span, d.step, d.equalParts())), d.extent))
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
	minBlock := float64(Streams * s.Step)
	return BenefitsFromStreams(extent, s.StreamBytes.of(block)) && extent >= minBlock && minBlock*s.RowBytes.of(block) <= cachedBytes
}

// countChunks takes how many chunks would each outweigh their overhead: clearing and combining aggregates, and packing
// shared data.
func (s *LaunchConfig) countChunks(worth, partialBytes float64, threads int, tall bool) int {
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

// equalParts leaves out the part for what the streams leave over.
func (d *partition) equalParts() int {
	return d.parts - scalar.Choose(d.streamStride != 0 && Streams*d.streamStride < d.extent, 1, 0)
}

func (d *partition) part(i int) workRange {
	parts := d.equalParts()
	if i == parts {
		return workRange{from: Streams * d.streamStride, to: d.extent}
	}
	from, to := 0, d.span
	if parts > 1 {
		steps := ceilDiv(d.span, d.step)
		start := func(i int) int { return (steps/parts*i + steps%parts*i/parts) * d.step }
		if from = start(i); i+1 < parts {
			to = start(i + 1)
		}
	}
	if d.columnParts {
		return workRange{to: d.extent, fromColumn: from, toColumn: to}
	}
	return workRange{from, to, d.streamStride, 0, d.columns}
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
