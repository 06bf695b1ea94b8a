package blockfile

import (
	"context"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

// binaryTable is an array that can be read at any row. It keeps its file open, so replacing the file does not affect it.
type binaryTable struct {
	file datafile.File
	key  string
}

func (f Files) openBinary(spec *Spec) (partition.Table, int, error) {
	o := f.options(context.Background(), spec.Reads[0].Options)
	file, err := datafile.Open(spec.Path, o)
	if err != nil {
		return nil, 0, err
	}
	rows, err := file.Height(o.Key)
	return &binaryTable{file, o.Key}, rows, err
}

func (t *binaryTable) Open(_ context.Context, first int) (partition.Cursor, error) {
	return &binaryCursor{t, first}, nil
}

type binaryCursor struct {
	*binaryTable
	next int
}

func (c *binaryCursor) Next(rows int, buffer *[]byte) (partition.Fetch, error) {
	a, err := c.file.ReadRows(c.key, c.next, rows, buffer)
	c.next += rows
	return partition.ChunkOf([]tensor.Tensor{a.Tensor}).Decode, err
}

func (c *binaryCursor) Close() {}
