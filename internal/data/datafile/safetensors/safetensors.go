// Package safetensors reads and writes the safetensors format: the length of a JSON header, the header, then the cells.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

const (
	lengthSize = 8
	maxHeader  = 100_000_000 // the format's own limit
	// A header takes about headerGrowth times its length in memory. A small one is read whatever the limit.
	headerGrowth, smallHeader = 16, 1 << 17
	metadataKey               = "__metadata__"
)

var types = map[string]elem.Type{
	"BOOL": elem.Bool, "F16": elem.Float16, "BF16": elem.BFloat16, "F32": elem.Float32, "F64": elem.Float64,
	"I8": elem.Int8, "I16": elem.Int16, "I32": elem.Int32, "I64": elem.Int64,
	"U8": elem.Uint8, "U16": elem.Uint16, "U32": elem.Uint32, "U64": elem.Uint64,
}

type description struct {
	DType   string      `json:"dtype"`
	Shape   array.Shape `json:"shape"`
	Offsets [2]int64    `json:"data_offsets"`
}

// readHeader returns the items of a file's header, and the bytes that follow it.
func readHeader(file array.Section, limit array.Limit) (header map[string]json.RawMessage, data array.Section, err error) {
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, data, array.Damaged(err)
	}
	if length > min(uint64(file.Size()-lengthSize), maxHeader) {
		return nil, data, array.Invalid("it is cut short or is not a safetensors file: it declares a header of %d bytes and has %d", length, file.Size())
	}
	if err := limit.Check(int64(length)-smallHeader, headerGrowth); err != nil {
		return nil, data, err
	}
	if err := json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&header); err != nil {
		return nil, data, array.Invalid("the safetensors header is damaged: %w", err)
	}
	start := lengthSize + int64(length)
	return header, array.NewSection(file, start, file.Size()-start), nil
}

// List returns the arrays of a file, sorted by key.
func List(file array.Section, limit array.Limit) ([]array.Entry, error) {
	header, data, err := readHeader(file, limit)
	if err != nil {
		return nil, err
	}
	delete(header, metadataKey)
	entries := make([]array.Entry, 0, len(header))
	for _, key := range slices.Sorted(maps.Keys(header)) {
		entry, err := describe(key, header[key], data)
		if err != nil {
			return nil, fmt.Errorf("%.200q: %w", key, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func parseDescription(text json.RawMessage, data array.Section) (d description, err error) {
	if err := json.Unmarshal(text, &d); err != nil || d.Shape == nil {
		return d, array.Invalid("its description is damaged: %.100q", text)
	}
	if begin, end := d.Offsets[0], d.Offsets[1]; begin < 0 || begin > end || end > data.Size() {
		return d, array.Invalid("the file is cut short or damaged: bytes %d to %d are outside its %d bytes of data", begin, end, data.Size())
	}
	return d, nil
}

func describe(key string, text json.RawMessage, data array.Section) (array.Entry, error) {
	d, err := parseDescription(text, data)
	if err != nil {
		return array.Entry{}, err
	}
	begin, end := d.Offsets[0], d.Offsets[1]
	view := array.View{Storage: data, Start: begin, DType: array.DType(strings.ToLower(d.DType)), Shape: d.Shape}
	if t, known := types[d.DType]; known {
		view.DType = array.DTypeOf(t)
	}
	if cells, err := d.Shape.Cells(); err == nil && view.DType.Size() > 0 && int64(cells*view.DType.Size()) != end-begin {
		return array.Entry{}, array.Invalid("%s of shape %v does not take %d bytes", view.DType, d.Shape, end-begin)
	}
	return view.Entry(key)
}
