package partition

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/opcc/opcc/tensor"
)

// Spill is a table that is written once, as a [Sink], and then read. What its budget does not hold goes to a temporary
// file, which lasts as long as the value does.
type Spill struct {
	Budget int // in bytes

	chunks []spilled
	file   *os.File
	size   int64
}

// spilled is some rows, in memory or at a range of the file.
type spilled struct {
	rows        int
	arrays      []tensor.Tensor
	start, size int64
}

// Write implements [Sink].
func (s *Spill) Write(blocks []tensor.Tensor) error {
	c := spilled{rows: blocks[0].Rows(), start: s.size}
	for _, t := range blocks {
		s.Budget -= bytesOf(t)
	}
	if s.Budget >= 0 {
		c.arrays = mapped(blocks, clone)
	} else if err := s.append(blocks); err != nil {
		return fmt.Errorf("cannot keep rows in a temporary file; TMPDIR says where: %w", err)
	}
	c.size = s.size - c.start
	s.chunks = append(s.chunks, c)
	return nil
}

func (s *Spill) append(blocks []tensor.Tensor) (err error) {
	if s.file == nil {
		if s.file, err = createUnnamed(); err != nil {
			return err
		}
	}
	if err := Encode(s.file, Pack(blocks)); err != nil {
		return err
	}
	s.size, err = s.file.Seek(0, io.SeekCurrent)
	return err
}

// Open implements [Reader].
func (s *Spill) Open(_ context.Context, first int) (Cursor, error) {
	chunks := s.chunks
	for len(chunks) > 0 && chunks[0].rows <= first {
		chunks, first = chunks[1:], first-chunks[0].rows
	}
	return &Chunks{Skip: first, Read: func() (Chunk, error) {
		if len(chunks) == 0 {
			return Chunk{}, io.EOF
		}
		c := chunks[0]
		chunks = chunks[1:]
		return Chunk{c.rows, func() ([]tensor.Tensor, error) { return s.read(c) }}, nil
	}}, nil
}

func (s *Spill) read(c spilled) ([]tensor.Tensor, error) {
	if c.arrays != nil {
		return c.arrays, nil
	}
	var packed []Packed
	if err := Decode(io.NewSectionReader(s.file, c.start, c.size), &packed); err != nil {
		return nil, err
	}
	return Unpack(packed)
}
