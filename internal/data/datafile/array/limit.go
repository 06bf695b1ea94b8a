package array

import (
	"context"
	"fmt"
	"io"
	"math"
)

// Limit is what reading one array may take: so much memory, until a context is done.
type Limit struct {
	Bytes   int64
	Context context.Context
	held    int64
}

// maxUnbacked is the most bytes that a mere size in a file may claim without data to match: the rows of a sparse matrix,
// or the repeated cells of an expanded view.
const maxUnbacked = 512 << 20

// Holding returns the limit for the work that follows, while so many more bytes stay in use.
func (l Limit) Holding(bytes int64) Limit {
	l.held += bytes
	return l
}

// Left returns the bytes that are not held.
func (l Limit) Left() int64 { return l.Bytes - l.held }

// Check fails if count items of size bytes each pass the limit, or if the context is done.
func (l Limit) Check(count int64, size int) error {
	if count > min(l.Left(), math.MaxInt)/int64(size) {
		needed := float64(l.held) + float64(count)*float64(size)
		return TooLarge("reading it needs %s of memory; the limit is %s", byteCount(needed), byteCount(float64(l.Bytes)))
	}
	return l.Context.Err()
}

// checkUnbacked is Check for a count of which the file's data justifies only stored.
func (l Limit) checkUnbacked(count, stored int64, size int) error {
	if count-stored > maxUnbacked/int64(size) {
		return TooLarge("its declared size needs %s of memory for %d stored values; the limit is %s",
			byteCount(float64(count)*float64(size)), stored, byteCount(maxUnbacked))
	}
	return l.Check(count, size)
}

// Watch returns so many bytes of r, as a section that can no longer be read once the context is done.
func (l Limit) Watch(r io.ReaderAt, size int64) Section {
	return NewSection(contextReader{r, l.Context}, 0, size)
}

type contextReader struct {
	r   io.ReaderAt
	ctx context.Context
}

func (w contextReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.r.ReadAt(p, offset)
}

func byteCount(n float64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"}
	for n >= 1024 && len(units) > 1 {
		n, units = n/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", n, units[0])
}
