package framefile

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
)

// Write writes a frame to a file, all or nothing.
func Write(path string, o Options, f *frame.Frame) error {
	b := atomicfile.Batch{Context: o.Context}
	defer b.Discard()
	if err := Stage(&b, path, o, f); err != nil {
		return err
	}
	return b.Commit()
}

// Stage adds to a batch the file of a frame, and its .mtd file if one is due.
func Stage(b *atomicfile.Batch, path string, o Options, f *frame.Frame) error {
	return StageFrames(b, path, o, f, f.Rows, slices.Values([]*frame.Frame{f}))
}

// StageFrames is [Stage] for a table of so many rows, which come as frames like f. There may be several only where
// [IsColumnar] holds.
func StageFrames(b *atomicfile.Batch, path string, o Options, f *frame.Frame, rows int, frames iter.Seq[*frame.Frame]) error {
	chosen, err := o.chooseWritable(path, f)
	if err != nil {
		return format.CannotWrite(path, err)
	}
	if format.ExtensionOf(path) == ".tsv" || o.Sep == `\t` {
		o.Sep = cmp.Or(strings.TrimPrefix(o.Sep, `\t`), "\t")
	}
	o.Sep, o.Header = cmp.Or(o.Sep, ","), cmp.Or(o.Header, new(false))
	err = b.Add(path, func(w io.Writer) error {
		if !isGzip(path) {
			return chosen.writeBuffered(w, f, frames, o)
		}
		packed := gzip.NewWriter(w)
		return cmp.Or(chosen.writeBuffered(packed, f, frames, o), packed.Close())
	})
	_, noEarlier := os.Stat(path + format.MetadataSuffix) // that of an earlier output would misdescribe this one
	describes := o.Script && chosen.isText || o.Description != "" || named(format.ExtensionOf(path)) != chosen || noEarlier == nil
	if err != nil || !describes {
		return err
	}
	return b.Add(path+format.MetadataSuffix, func(w io.Writer) error {
		return writeMetadata(w, &frame.Frame{Rows: rows, Columns: f.Columns}, chosen, o)
	})
}

func isGzip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

func (o Options) chooseWritable(path string, f *frame.Frame) (*fileFormat, error) {
	chosen, names := named(cmp.Or(o.Format, format.ExtensionOf(path))), slices.Sorted(slices.Values(f.Names()))
	switch {
	case chosen == nil:
		return nil, errUnknownFormat(o.Format)
	case o.Key != "":
		return nil, array.Invalid("a table is written whole, so leave out the key %.200q", o.Key)
	case !isGzip(path) && format.ExtensionOf(path) != strings.ToLower(filepath.Ext(path)) && filepath.Ext(path) != ".binary":
		return nil, array.Unsupported("of compressed files, opcc writes only .gz")
	case strings.ContainsAny(o.Sep, "\"\r\n"):
		return nil, errSeparator(o.Sep)
	}
	for j := 1; j < len(names) && (chosen == parquetFormat || chosen == jsonlFormat); j++ {
		if names[j] == names[j-1] {
			return nil, array.Invalid("two columns have the name %.40q, which this format does not allow", names[j])
		}
	}
	return chosen, format.CheckHoldsNoKeys(path, o.Limit())
}

func (in *fileFormat) writeBuffered(w io.Writer, like *frame.Frame, frames iter.Seq[*frame.Frame], o Options) (misfit error) {
	buffered := bufio.NewWriterSize(w, 64<<10)
	err := in.write(buffered, like, func(yield func(*frame.Frame) bool) {
		for f := range frames {
			if !slices.Equal(f.Schema(), like.Schema()) {
				misfit = array.Unsupported("some rows have the types %.200q, and others %.200q", like.Schema(), f.Schema())
			}
			if misfit != nil || !yield(f) {
				return
			}
		}
	}, o)
	return cmp.Or(misfit, err, buffered.Flush())
}

// writeMetadata writes the .mtd file. SystemDS has no key for the names of the columns, but allows any description.
func writeMetadata(w io.Writer, f *frame.Frame, in *fileFormat, o Options) error {
	m := map[string]any{
		"data_type": cmp.Or(o.DataType, "frame"), "schema": strings.Join(f.Schema(), ","), "rows": f.Rows, "cols": len(f.Columns), "format": in.names[0],
	}
	if in == csvFormat {
		m["header"], m["sep"] = *o.Header, o.Sep
	}
	if o.Description != "" {
		m["description"] = o.Description
	}
	if f.HasNames() && (in == ijvFormat || in == csvFormat && !*o.Header || f.Rows == 0) {
		m["description"] = map[string]any{"text": o.Description, "columns": f.Names()}
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "    ")
	return e.Encode(m)
}

// namesIn returns the names of columns that writeMetadata has put in a description.
func namesIn(description any) (names []string) {
	object, _ := description.(map[string]any)
	columns, _ := object["columns"].([]any)
	for _, column := range columns {
		name, _ := column.(string)
		names = append(names, name)
	}
	return names
}
