package blockfile

import (
	"context"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/tensor"
)

// binaryTable reads any rows at once. Its file stays open for as long as it is used, so it may be replaced meanwhile.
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
