package partition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Bounds on the memory of the work on one block. The minimum suits an L2 cache. A step with large weights or partial
// results gets larger blocks, to amortise the cost that those add to every block.
const (
	minBlockBytes = 2 << 20
	maxBlockBytes = 128 << 20
)

// rowGroup is a multiple of every number of rows that a kernel takes together. A kernel may round the rows that are left
// over in another way, so blocks of whole groups make each pass give a row the same bits.
const rowGroup = 96

// blockRows returns the number of rows in a block. It does not depend on the number of threads, so no result does.
func (e *Engine) blockRows(s *Step) int {
	bytes := min(max(minBlockBytes, 8*s.FixedBytes), maxBlockBytes, e.Memory/8)
	rows := max(bytes/max(s.RowBytes, 1), 1)
	if s.Func.Recomputed && rowGroup*s.RowBytes <= e.Memory/4 || rows > rowGroup {
		rows = max(rows/rowGroup, 1) * rowGroup
	}
	return min(rows, e.mostRows)
}

// fitsBlock reports whether each block can have a partial result of a type.
func (e *Engine) fitsBlock(t graph.Type) bool {
	return (&Value{typ: t}).bytes() <= float64(min(maxBlockBytes, e.Memory/8))
}

// scanner runs a pass on several threads, each of which reads a block and computes on it. They add their results in
// the order of the blocks.
type scanner struct {
	*Pass
	code      *jit.Func
	blockRows int

	mu       sync.Mutex
	cursors  []Cursor
	taken    int           // rows
	lastDone chan struct{} // is closed once the last block that was taken has been added
}

// Scan runs a pass whose tables are all a [Reader].
func (e *Engine) Scan(p *Pass) (err error) {
	defer catch(&err)
	s := &scanner{Pass: p, blockRows: e.blockRows(p.Step), lastDone: make(chan struct{})}
	close(s.lastDone)
	for _, w := range p.Windows {
		cursor, err := w.Table.(Reader).Open(e.ctx, w.First)
		must(err)
		defer cursor.Close()
		s.cursors = append(s.cursors, cursor)
	}
	fitting := e.Available() / 2 / max(s.blockRows*p.RowBytes+p.FixedBytes, 1)
	threads := max(min(cmp.Or(e.Threads, runtime.GOMAXPROCS(0)), fitting, (p.Rows+s.blockRows-1)/s.blockRows), 1)
	s.code = e.load(p.Func, scalar.Choose(threads > 1, 1, e.Threads), e.Memory)
	group, ctx := errgroup.WithContext(e.ctx)
	for range threads {
		group.Go(func() error { return s.work(ctx) })
	}
	return group.Wait()
}

// block is the rows that a thread has taken.
type block struct {
	first, rows int
	fetches     []Fetch
	turn, done  chan struct{}
}

func (s *scanner) take(buffers [][]byte) (b block, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b = block{first: s.taken, rows: min(s.blockRows, s.Rows-s.taken), turn: s.lastDone, done: make(chan struct{})}
	if b.rows == 0 {
		return b, nil
	}
	s.taken, s.lastDone = s.taken+b.rows, b.done
	for i, cursor := range s.cursors {
		fetch, err := cursor.Next(b.rows, &buffers[i])
		if err != nil {
			s.taken = s.Rows
			return b, err
		}
		b.fetches = append(b.fetches, fetch)
	}
	return b, nil
}

func (s *scanner) work(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = status.Errorf(status.RuntimeError, "internal error: %v", cause)
		}
	}()
	frame, buffers := s.code.NewFrame(), make([][]byte, len(s.cursors))
	for {
		b, err := s.take(buffers)
		if b.rows == 0 {
			return nil
		}
		var results []tensor.Tensor
		if err == nil {
			results, err = s.compute(ctx, b, frame)
		}
		select { // an error waits its turn too, so that it is the one of the first bad block
		case <-ctx.Done():
			return status.Errorf(status.RuntimeError, "%w", ctx.Err())
		case <-b.turn:
		}
		if err == nil {
			err = s.Add(results)
		}
		if err != nil {
			return err
		}
		close(b.done)
	}
}

func (s *scanner) compute(ctx context.Context, b block, frame *jit.Frame) (results []tensor.Tensor, err error) {
	tables := make([][]tensor.Tensor, len(b.fetches))
	for i, fetch := range b.fetches {
		if tables[i], err = fetch(); err != nil {
			return nil, err
		}
	}
	for i, arg := range s.Part(b.first, b.rows).Args {
		if arg.Kind == Stored {
			shape := shapeOf(s.Func.Params[i].Type)
			shape[0] = b.rows
			arg.Cells = tables[arg.Window][arg.Array].Reshape(shape...)
		}
		if err := frame.SetArg(i, arg.Cells); err != nil {
			return nil, err
		}
	}
	if err := s.code.Call(ctx, frame); err != nil {
		return nil, s.inBlock(b, err)
	}
	results = make([]tensor.Tensor, frame.NumRetvals())
	for i := range results {
		if results[i], err = frame.Retval(i); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// inBlock adds the block's first row to an error, whose message counts rows from the start of the block.
func (s *scanner) inBlock(b block, err error) error {
	if e, ok := errors.AsType[*status.Error](err); ok && e.Status == status.InvalidArguments && s.Start+b.first > 0 {
		e.Message += fmt.Sprintf(" (counting from row %d)", s.Start+b.first+1)
	}
	return explainOutOfMemory(err, fmt.Sprintf("that is for a block of %d rows, and the results that are joined", b.rows))
}
