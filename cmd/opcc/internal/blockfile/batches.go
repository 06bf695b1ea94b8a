package blockfile

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"sync"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/tensor"
)

// batchTable is Parquet or Arrow, which is decoded in order.
type batchTable struct {
	Files
	*Spec
	decoder *Decoder
	counts  []int // the rows of each part
	infos   []fs.FileInfo
	width   int // the bytes of a row of its arrays, or more
	rows    int

	mu    sync.Mutex
	opens int
	copy  *partition.Spill
}

func (f Files) openBatches(ctx context.Context, spec *Spec) (partition.Table, int, error) {
	t := &batchTable{Files: f, Spec: spec, decoder: spec.Decoder(context.Background())} // which outlives a request
	sampled, err := t.decoder.Sampled()
	for _, a := range sampled {
		t.width += 8 * a.Cols()
	}
	for i := 0; i < len(spec.Parts) && err == nil; i++ {
		t.counts, t.infos = append(t.counts, 0), append(t.infos, nil)
		if t.infos[i], err = framefile.Stat(spec.PathOf(spec.Parts[i]), t.reading(ctx).Options); err == nil {
			t.counts[i], err = framefile.CountRows(spec.PathOf(spec.Parts[i]), t.reading(ctx))
		}
		t.rows += t.counts[i]
	}
	if err == nil && spec.CountsByDecoding() {
		return t.decoded(ctx)
	}
	return t, t.rows, err
}

func (t *batchTable) reading(ctx context.Context) framefile.Options {
	return framefile.Options{Options: t.options(ctx, datafile.Options{Format: t.Format}), Keys: t.Keys()}
}

// Open implements [partition.Reader]. From the third call on it reads a decoded copy, in two cases: if the copy fits in
// memory, or if the cursor starts in the middle, which would otherwise decode earlier rows again each time.
func (t *batchTable) Open(ctx context.Context, first int) (partition.Cursor, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.opens++; t.copy == nil && t.opens > 2 && (first > 0 || t.rows <= t.Budget/max(t.width, 1)) {
		var err error
		if t.copy, _, err = t.decoded(ctx); err != nil {
			return nil, err
		}
	}
	if t.copy != nil {
		return t.copy.Open(ctx, first)
	}
	return Pull(t.batches(ctx, first)), nil
}

func (t *batchTable) decoded(ctx context.Context) (_ *partition.Spill, rows int, _ error) {
	spill := &partition.Spill{Budget: t.Budget}
	for chunk, err := range t.batches(ctx, 0) {
		var arrays []tensor.Tensor
		if err == nil {
			arrays, err = chunk.Decode()
		}
		if err == nil {
			rows, err = rows+arrays[0].Rows(), spill.Write(arrays)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return spill, rows, nil
}

// Pull returns a cursor over some chunks.
func Pull(chunks iter.Seq2[partition.Chunk, error]) *partition.Chunks {
	next, stop := iter.Pull2(chunks)
	return &partition.Chunks{Stop: stop, Read: func() (partition.Chunk, error) {
		if chunk, err, ok := next(); ok {
			return chunk, err
		}
		return partition.Chunk{}, io.EOF
	}}
}

func (t *batchTable) batches(ctx context.Context, first int) iter.Seq2[partition.Chunk, error] {
	return func(yield func(partition.Chunk, error) bool) {
		d, more := t.decoder, true
		for i, part := range t.Parts {
			row := first
			if first = max(first-t.counts[i], 0); row >= t.counts[i] {
				continue
			}
			err := t.checkUnchanged(ctx, i)
			if err == nil {
				err = framefile.ReadBatches(t.PathOf(part), t.reading(ctx), row, max(pieceBytes/max(t.width, 1), 64), func(f *frame.Frame) bool {
					if at := row; f.Rows > 0 {
						more, row = yield(partition.Chunk{Rows: f.Rows, Decode: func() ([]tensor.Tensor, error) { return d.FromBatch(part, at, f) }}, nil), row+f.Rows
					}
					return more
				})
			}
			if more && err != nil {
				yield(partition.Chunk{}, d.inRowsFrom("", row, err))
			}
			if !more || err != nil {
				return
			}
		}
	}
}

func (t *batchTable) checkUnchanged(ctx context.Context, part int) error {
	path, then := t.PathOf(t.Parts[part]), t.infos[part]
	if now, err := framefile.Stat(path, t.reading(ctx).Options); err != nil || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime()) {
		return fileerr.At(path, array.Invalid("it has changed since it was opened, and is too large for a copy to have been kept"))
	}
	return nil
}
