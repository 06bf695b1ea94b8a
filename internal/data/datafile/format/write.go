package format

import (
	"compress/gzip"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// writing serialises this process's writes to one file, since each may start from what the last has left.
// A file has the lock that its name hashes to.
var writing [64]sync.Mutex

// Write writes an array to a file, all or nothing.
func Write(path string, o Options, a array.Array) error {
	lock := &writing[crc32.ChecksumIEEE([]byte(filepath.Base(path)))%uint32(len(writing))]
	lock.Lock()
	defer lock.Unlock()
	b := atomicfile.Batch{Context: o.Context}
	defer b.Discard()
	if err := Stage(&b, path, o, []array.Array{a}); err != nil {
		return err
	}
	return b.Commit()
}

// Stage adds to a batch the file of the arrays, and its .mtd file if one is due.
func Stage(b *atomicfile.Batch, path string, o Options, arrays []array.Array) error {
	f, err := chooseWritable(path, o, arrays)
	if err != nil {
		return CannotWrite(path, err)
	}
	o = o.WithSeparator(path)
	if err := f.stage(b, path, o, arrays); err != nil {
		return err
	}
	return f.stageMetadata(b, path, o, arrays[0], arrays[0].Nonzeros)
}

func (f *format) stageMetadata(b *atomicfile.Batch, path string, o Options, a array.Array, nonzeros func() int) error {
	if !f.needsMetadata(path, o) {
		return nil
	}
	return b.Add(path+MetadataSuffix, func(w io.Writer) error { return text.WriteMetadata(w, a, nonzeros(), f.name, o.Text) })
}

func (f *format) stage(b *atomicfile.Batch, path string, o Options, arrays []array.Array) error {
	if f.open != nil {
		return b.Update(path, func(w io.Writer, old *io.SectionReader) error { return f.update(w, old, o, arrays) })
	}
	if err := CheckHoldsNoKeys(path, o.Limit()); err != nil {
		return CannotWrite(path, err)
	}
	if isGzip(path) {
		return b.Add(path, func(w io.Writer) error { return f.writeGzip(w, arrays[0], o.Text) })
	}
	return b.Add(path, func(w io.Writer) error { return f.write(w, arrays[0], o.Text) })
}

// WithSeparator gives a .tsv file its tabs.
func (o Options) WithSeparator(path string) Options {
	if o.Sep == "" && ExtensionOf(path) == ".tsv" {
		o.Sep = "\t"
	}
	return o
}

func isGzip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

func (f *format) writeGzip(w io.Writer, a array.Array, o Text) error {
	packed := gzip.NewWriter(w)
	if err := f.write(packed, a, o); err != nil {
		return err
	}
	return packed.Close()
}

// needsMetadata reports whether a file is to have a .mtd file.
func (f *format) needsMetadata(path string, o Options) bool {
	if f.parse == nil {
		return f.name == "binary" || o.Description != ""
	}
	byPath, _ := choose(Options{}, path, func() string { return "" })
	cannotBeReadWithout := f.name == "text" || byPath != f && f.name != "mm" || o.Sparse && f.name == "csv" || o.IndSep != ""
	// The .mtd file of an earlier output would misdescribe this one.
	return cannotBeReadWithout || o.Script || o.Description != "" || exists(path+MetadataSuffix)
}

// CannotWrite names the file that an error keeps from being written.
func CannotWrite(path string, err error) error { return fileerr.At("cannot write "+path, err) }

func chooseWritable(path string, o Options, arrays []array.Array) (*format, error) {
	f, err := choose(o, path, func() string { return "" })
	if err != nil {
		return nil, err
	}
	if f.name == "binary" && len(arrays) == 1 && len(arrays[0].Shape) == 0 && arrays[0].Key == "" {
		f = find("text") // as SystemDS writes a scalar
	}
	isPacked := slices.Contains(compressedExtensions, strings.ToLower(filepath.Ext(path)))
	switch {
	case f.write == nil && f.open == nil:
		return nil, array.Unsupported("opcc reads the %s format but does not write it; use .safetensors or .npz", f.name)
	case isPacked && (f.open != nil || !isGzip(path)):
		return nil, array.Unsupported("of compressed files, opcc writes only .gz, and only in the formats that hold one array")
	case f.open != nil:
		return f, nil
	case len(arrays) != 1:
		return nil, array.Invalid("the %s format holds one array, not %d; use .npz or .safetensors", f.name, len(arrays))
	case arrays[0].Key != "":
		return nil, array.Invalid("the %s format is written whole, so the key %.200q would replace all of it; leave out the key, or use .npz or .safetensors",
			f.name, arrays[0].Key)
	}
	return f, nil
}
