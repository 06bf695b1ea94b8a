package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// container is a safetensors file to which arrays are to be written.
type container struct {
	metadata json.RawMessage
	items    map[string]item
}

// item is an array to write, of any type that the format has.
type item struct {
	description
	bytes int64
	write func(io.Writer) error
}

// Open reads the header of a file, which is empty if it is new.
func Open(file array.Section, limit array.Limit) (array.Container, error) {
	c := &container{items: map[string]item{}}
	if file.Size() == 0 {
		return c, nil
	}
	header, data, err := readHeader(file, limit)
	if err != nil {
		return nil, err
	}
	c.metadata = header[metadataKey]
	delete(header, metadataKey)
	for _, key := range slices.Sorted(maps.Keys(header)) {
		d, err := parseDescription(header[key], data)
		if err != nil {
			return nil, fmt.Errorf("%.200q: %w", key, err)
		}
		cells := array.NewSection(data, d.Offsets[0], d.Offsets[1]-d.Offsets[0])
		c.items[key] = item{d, cells.Size(), func(w io.Writer) error {
			_, err := io.CopyN(w, cells, cells.Size())
			return err
		}}
	}
	return c, nil
}

// Keys implements [array.Container].
func (c *container) Keys() []string { return slices.Sorted(maps.Keys(c.items)) }

// Write implements [array.Container]. The widest types go first, so that every array is aligned.
func (c *container) Write(w io.Writer, arrays []array.Array) (err error) {
	for _, a := range arrays {
		if c.items[a.Key], err = itemOf(a); err != nil {
			return err
		}
	}
	keys := c.Keys()
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(c.items[b].cellSize(), c.items[a].cellSize()) })
	if err := c.writeHeader(w, keys); err != nil {
		return err
	}
	for _, key := range keys {
		if err := c.items[key].write(w); err != nil {
			return err
		}
	}
	return nil
}

func (c *container) writeHeader(w io.Writer, keys []string) error {
	header, end := map[string]any{}, int64(0)
	if c.metadata != nil {
		header[metadataKey] = c.metadata
	}
	for _, key := range keys {
		d := c.items[key].description
		d.Offsets = [2]int64{end, end + c.items[key].bytes}
		header[key], end = d, d.Offsets[1]
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	text = append(text, strings.Repeat(" ", -len(text)&(lengthSize-1))...)
	_, err = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...))
	return err
}

func (i item) cellSize() int64 {
	cells, _ := i.Shape.Cells()
	return i.bytes / int64(max(cells, 1))
}

func itemOf(a array.Array) (item, error) {
	rows, cols := a.Shape.Matrix()
	stored := array.DTypeOf(elem.Unpacked(a.Cells.Type)).Type()
	i := item{description{Shape: a.Shape}, int64(rows) * int64(cols) * int64(stored.Size()), func(w io.Writer) error { return a.WriteCells(w, stored) }}
	for code, t := range types {
		if t == stored {
			i.DType = code
		}
	}
	switch {
	case i.DType == "":
		return i, array.Unsupported("a safetensors file cannot hold a string")
	case a.Key == metadataKey || !utf8.ValidString(a.Key):
		return i, array.Invalid("an array in a safetensors file cannot have the key %.200q", a.Key)
	}
	return i, a.CheckDense()
}
