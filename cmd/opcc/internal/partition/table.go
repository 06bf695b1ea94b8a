package partition

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/opcc/opcc/tensor"
)

// Table is some arrays with equally many rows. It is a [Reader] or a [Remote].
type Table any

// Array describes an array of a table. Its first axis is the rows.
type Array struct {
	Type  tensor.Type
	Shape []int
}

// Window is the rows of a table from row First on, counted from 0.
type Window struct {
	Table Table
	First int
}

// Reader is a table that this process can read.
type Reader interface {
	Open(ctx context.Context, first int) (Cursor, error)
}

// Cursor goes through the rows of a table.
type Cursor interface {
	// Next takes the next rows, which must exist. It may read them into the buffer, or replace that by a larger one.
	// Calls are serialised, which keeps disk reads sequential, so decoding is left to the Fetch, which runs in parallel.
	Next(rows int, buffer *[]byte) (Fetch, error)
	Close()
}

// Fetch returns a block of each array.
type Fetch func() ([]tensor.Tensor, error)

// Remote is a table that other machines compute on.
type Remote interface {
	// IsColocated reports whether each of the rows from first on is on the same machine as the matching row of other.
	IsColocated(first int, other Window, rows int) bool
	// Run has the machines run a pass, and adds their results to it in order.
	Run(ctx context.Context, p *Pass) error
}

// Keeper is a [Remote] whose machines can store the one result of a pass as a new table.
type Keeper interface {
	Keep(ctx context.Context, p *Pass) (Table, error)
}

// InMemory returns a table of tensors.
func InMemory(arrays ...tensor.Tensor) Reader {
	return &Spill{chunks: []spilled{{rows: arrays[0].Rows(), arrays: arrays}}}
}

// Chunk is some rows of a table. Decoding them is left to the thread that computes on them.
type Chunk struct {
	Rows   int
	Decode func() ([]tensor.Tensor, error)
}

// ChunkOf returns the chunk of arrays that are at hand.
func ChunkOf(arrays []tensor.Tensor) Chunk {
	return Chunk{arrays[0].Rows(), func() ([]tensor.Tensor, error) { return arrays, nil }}
}

// Chunks is a [Cursor] over chunks of any length.
type Chunks struct {
	Read func() (Chunk, error) // returns io.EOF after the last
	Skip int                   // the rows of the first chunks that are not wanted
	Stop func()                // may be nil

	rest Chunk
}

// Next implements [Cursor].
func (c *Chunks) Next(rows int, _ *[]byte) (Fetch, error) {
	type piece struct {
		Chunk
		first, count int
	}
	var pieces []piece
	for rows > 0 {
		if c.rest.Decode == nil {
			next, err := c.Read()
			if errors.Is(err, io.EOF) {
				return nil, errors.New("the table has fewer rows than when it was opened")
			} else if err != nil {
				return nil, err
			}
			c.rest = Chunk{next.Rows, sync.OnceValues(next.Decode)} // two blocks may share it
		}
		first := min(c.Skip, c.rest.Rows)
		count := min(rows, c.rest.Rows-first)
		if count > 0 {
			pieces = append(pieces, piece{c.rest, first, count})
		}
		c.Skip, rows = c.Skip+count, rows-count
		if c.Skip >= c.rest.Rows {
			c.Skip, c.rest = c.Skip-c.rest.Rows, Chunk{}
		}
	}
	return func() ([]tensor.Tensor, error) {
		parts := make([][]tensor.Tensor, len(pieces))
		for i, p := range pieces {
			arrays, err := p.Decode()
			if err != nil {
				return nil, err
			}
			parts[i] = mapped(arrays, func(t tensor.Tensor) tensor.Tensor { return RowsOf(t, p.first, p.count) })
		}
		return stack(parts), nil
	}, nil
}

// Close implements [Cursor].
func (c *Chunks) Close() {
	if c.Stop != nil {
		c.Stop()
	}
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
