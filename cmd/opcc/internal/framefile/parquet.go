package framefile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// parquetBatches reads the columns of a file side by side, and holds a page of each.
type parquetBatches struct {
	columns []*parquetColumn
	groups  []parquet.RowGroup
	left    int // rows
	limit   array.Limit

	// If those pages would not fit, it reads ahead as many rows as do, and holds the pages of one column at a time.
	aheadRows int
	ahead     *frame.Frame
	used      int // of those
	inGroup   int // the rows that have been read of the first group
}

func openParquet(content array.Section, o Options) (batches, error) {
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, array.Damaged(err)
	}
	p := &parquetBatches{groups: file.RowGroups(), left: int(file.NumRows()), limit: o.Limit()}
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if i := slices.Index(path, "list"); leaf.MaxRepetitionLevel > 0 && i > 0 { // then comes the name of its items
			path = slices.Delete(slices.Clone(path), i, min(i+2, len(path)))
		}
		c := &parquetColumn{columnGroup: columnGroup{name: strings.Join(path, "."), isList: leaf.MaxRepetitionLevel > 0}}
		if !o.needs(c.name) {
			continue
		}
		if c.typ, c.cellOf = parquetCells(leaf.Node.Type(), elements[leaf.ColumnIndex].LogicalType.Value); c.cellOf == nil {
			return nil, errColumnType(c.name, leaf.Node.Type())
		} else if leaf.MaxRepetitionLevel > 1 {
			return nil, errColumnType(c.name, "list of lists")
		}
		for _, rows := range p.groups {
			c.chunks = append(c.chunks, rows.ColumnChunks()[leaf.ColumnIndex])
		}
		p.columns = append(p.columns, c)
	}
	if p.pageBytes(file) > p.limit.Left()/4*3 { // as late as possible, since reading ahead decodes a page many times
		p.aheadRows = int(max(p.limit.Left()/4/8/int64(max(len(p.columns), 1)), 1))
	}
	return p, nil
}

// pageBytes returns about what a page and a dictionary of each column take, at the sizes that writers choose by default.
func (p *parquetBatches) pageBytes(file *parquet.File) (most int64) {
	const pageAndDictionary = 2 << 20
	for _, group := range file.Metadata().RowGroups {
		most = max(most, min(2*group.TotalByteSize/int64(max(len(group.Columns), 1)), pageAndDictionary)*int64(len(p.columns)))
	}
	return most
}

func (p *parquetBatches) count() (int, error) { return p.left, nil }

func (p *parquetBatches) skip(most int) (skipped int) {
	for ; len(p.groups) > 0 && skipped+int(p.groups[0].NumRows()) <= most; p.groups = p.groups[1:] {
		skipped += int(p.groups[0].NumRows())
		for _, c := range p.columns {
			c.chunks = c.chunks[1:]
		}
	}
	p.left -= skipped
	return skipped
}

func (p *parquetBatches) next(rows int) (*frame.Frame, error) {
	if p.aheadRows == 0 || p.ahead == nil && rows >= p.left {
		return p.read(rows)
	}
	var f *frame.Frame
	for f == nil || f.Rows < rows && (p.left > 0 || p.used < p.ahead.Rows) {
		if p.ahead == nil || p.used == p.ahead.Rows {
			p.ahead, p.used = nil, 0
			var err error
			if p.ahead, err = p.read(p.aheadRows); err != nil {
				return nil, err
			}
		}
		from := p.used
		if f == nil {
			p.used = min(from+rows, p.ahead.Rows)
			f = p.ahead.Slice(from, p.used, 0, len(p.ahead.Columns))
			continue
		}
		p.used = min(from+rows-f.Rows, p.ahead.Rows)
		if err := f.AppendRows(p.ahead.Slice(from, p.used, 0, len(p.ahead.Columns))); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (p *parquetBatches) read(rows int) (*frame.Frame, error) {
	rows = min(rows, p.left)
	p.left -= rows
	if err := p.limit.Check(int64(rows), 4*max(len(p.columns), 1)); err != nil { // the least that a cell takes
		return nil, err
	}
	groups, limit := make([]*columnGroup, len(p.columns)), p.limit
	for j, c := range p.columns {
		chunks := c.chunks
		if p.aheadRows > 0 && p.inGroup > 0 {
			c.pages, c.chunks = chunks[0].Pages(), chunks[1:]
			if err := c.pages.SeekToRow(int64(p.inGroup)); err != nil {
				return nil, array.Damaged(err)
			}
		}
		if err := c.read(rows, limit); err != nil {
			return nil, err
		}
		if p.aheadRows > 0 {
			c.rewind(chunks)
		}
		groups[j], limit = &c.columnGroup, limit.Holding(int64(frame.Of(c.columns...).Bytes()))
	}
	if p.aheadRows > 0 {
		passed := p.skip(p.inGroup + rows)
		p.left, p.inGroup = p.left+passed, p.inGroup+rows-passed
	}
	return joinGroups(groups, rows)
}

// parquetColumn reads the pages of a column.
type parquetColumn struct {
	columnGroup
	cellOf func(parquet.Value) frame.Cell
	chunks []parquet.ColumnChunk // that are not yet open
	pages  parquet.Pages

	page   parquet.Page
	used   int                 // the rows that have been taken of a page of plain floats
	reader parquet.ValueReader // of any other page
	values []parquet.Value     // that it has given, and that are not yet used
	buffer [64]parquet.Value
}

// read starts the column anew with its next rows. There are fewer only if the file is damaged.
func (c *parquetColumn) read(rows int, limit array.Limit) (err error) {
	c.restart()
	var row []frame.Cell
	endRow := func() (err error) {
		if len(row) == 1 && row[0] == nil { // a null, or an empty list
			err = c.add(nil, limit)
		} else if len(row) > 0 {
			err = c.add(row, limit)
		}
		row = row[:0]
		return err
	}
	for c.rows < rows && err == nil {
		switch {
		case len(c.values) > 0 && c.values[0].RepetitionLevel() == 0 && len(row) > 0:
			err = endRow()
		case len(c.values) > 0:
			if row = append(row, nil); !c.values[0].IsNull() {
				row[len(row)-1] = c.cellOf(c.values[0])
			}
			if c.values = c.values[1:]; !c.isList {
				err = endRow()
			}
		case c.page != nil && c.reader == nil && c.used < int(c.page.NumRows()):
			err = c.takeFloats(min(rows-c.rows, int(c.page.NumRows())-c.used), limit)
		default:
			if err = c.refill(); errors.Is(err, io.EOF) {
				return endRow()
			} else if err != nil {
				return array.Damaged(err)
			}
		}
	}
	return err
}

// rewind lets go of the pages, and goes back to the start of some chunks.
func (c *parquetColumn) rewind(chunks []parquet.ColumnChunk) {
	if c.page != nil {
		parquet.Release(c.page)
	}
	if c.pages != nil {
		_ = c.pages.Close() // it was only read
	}
	c.chunks, c.pages, c.page, c.reader, c.values = chunks, nil, nil, nil, nil
	clear(c.buffer[:])
}

// refill reads more values of the page, or else the next page.
func (c *parquetColumn) refill() (err error) {
	if c.reader != nil {
		n, err := c.reader.ReadValues(c.buffer[:])
		if c.values = c.buffer[:n]; !errors.Is(err, io.EOF) {
			return err
		} else if n > 0 {
			return nil
		}
	}
	if c.page != nil {
		parquet.Release(c.page)
	}
	for c.page, c.reader, c.used = nil, nil, 0; c.page == nil; {
		if c.pages == nil && len(c.chunks) == 0 {
			return io.EOF
		} else if c.pages == nil {
			c.pages, c.chunks = c.chunks[0].Pages(), c.chunks[1:]
		}
		if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
			err, c.pages, c.page = c.pages.Close(), nil, nil
		}
		if err != nil {
			return err
		}
	}
	if kind := c.page.Type().Kind(); kind != parquet.Float && kind != parquet.Double || c.isList || c.page.NumNulls() > 0 {
		c.reader = c.page.Values()
	}
	return nil
}

// takeFloats copies floats straight from the page, which is several times faster than a value at a time.
func (c *parquetColumn) takeFloats(count int, limit array.Limit) error {
	if err := limit.Check(int64(c.rows+count), 8); err != nil {
		return err
	}
	data, cells := c.page.Data(), c.columns[0].AppendFloats(count)
	var indices []int32
	if dictionary := c.page.Dictionary(); dictionary != nil {
		indices, data = data.Int32(), dictionary.Page().Data()
	}
	if c.page.Type().Kind() == parquet.Float {
		gatherFloats(cells, data.Float(), indices, c.used)
	} else {
		gatherFloats(cells, data.Double(), indices, c.used)
	}
	c.rows, c.used = c.rows+count, c.used+count
	return nil
}

// gatherFloats fills cells from values[from:], or if there are indices, from the values that indices[from:] select.
func gatherFloats[T float32 | float64](cells []float64, values []T, indices []int32, from int) {
	if indices == nil {
		for i, x := range values[from : from+len(cells)] {
			cells[i] = float64(x)
		}
		return
	}
	for i, k := range indices[from : from+len(cells)] {
		cells[i] = float64(values[k])
	}
}
