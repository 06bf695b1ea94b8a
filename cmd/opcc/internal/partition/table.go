package partition

import (
	"context"
	"errors"
	"io"

	"github.com/opcc/opcc/tensor"
)

// Table is some arrays with equally many rows. It is a [Reader] or a [Remote].
type Table any

// Array describes an array of a table. Its first axis is the rows.
type Array struct {
	Type  tensor.Type
	Shape []int
}

// Window is the rows of a table from one on, which counts from 0.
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
	// Next takes so many rows, which must be there. Calls are made one at a time, so it leaves what it can to the Fetch.
	Next(rows int) (Fetch, error)
	Close()
}

// Fetch returns a block of each array. They may be in the buffer, which it may replace by a larger one.
type Fetch func(buffer *[]byte) ([]tensor.Tensor, error)

// Remote is a table that other machines compute on.
type Remote interface {
	// IsBeside reports whether each of so many rows, from the first on, is on the same machine as its match in a window.
	IsBeside(first int, other Window, rows int) bool
	// Run has the machines run a pass, and adds their results to it in order.
	Run(ctx context.Context, p *Pass) error
}

// Keeper is a [Remote] whose machines can store the one result of a pass as a new table.
type Keeper interface {
	Keep(ctx context.Context, p *Pass) (Table, error)
}

// InMemory returns a table of tensors.
func InMemory(arrays ...tensor.Tensor) Reader {
	return &Spill{chunks: []chunk{{rows: arrays[0].Rows(), arrays: arrays}}}
}

// Chunks is a [Cursor] over chunks of any length.
type Chunks struct {
	Read func() ([]tensor.Tensor, error) // returns io.EOF after the last
	Skip int                             // the rows of the first chunks that are not wanted
	Stop func()                          // may be nil

	rest []tensor.Tensor
}

// Next implements [Cursor].
func (c *Chunks) Next(rows int) (Fetch, error) {
	var pieces [][]tensor.Tensor
	for rows > 0 {
		if c.rest == nil {
			var err error
			if c.rest, err = c.Read(); errors.Is(err, io.EOF) {
				return nil, errors.New("the table has fewer rows than when it was opened")
			} else if err != nil {
				return nil, err
			}
		}
		have := c.rest[0].Rows()
		first := min(c.Skip, have)
		count := min(rows, have-first)
		if count > 0 {
			pieces = append(pieces, mapped(c.rest, func(t tensor.Tensor) tensor.Tensor { return RowsOf(t, first, count) }))
		}
		if c.Skip, rows = c.Skip+count, rows-count; c.Skip >= have {
			c.Skip, c.rest = c.Skip-have, nil
		}
	}
	return func(*[]byte) ([]tensor.Tensor, error) { return stack(pieces), nil }, nil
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
