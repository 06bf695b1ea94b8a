package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/pickled"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/onnxfile"
)

// File is an open data file.
type File struct {
	name    string
	options Options
	handle  fs.File
	info    fs.FileInfo
	shards  []*File
	entries []array.Entry
	indexOf map[string]int // in entries, by key
	held    int64          // the bytes of the file that are kept in memory
	isText  bool
	// labelled is set for a libsvm file, whose Cols option counts its features and its labels together.
	labelled bool
}

// Open opens a file and lists its arrays. A text file has to be read for that.
func Open(name string, o Options) (*File, error) {
	handle, err := o.open(name)
	if err != nil {
		return nil, fileerr.At(name, err)
	}
	f := &File{name: name, options: o, handle: handle}
	if err := f.list(); err != nil {
		f.Close()
		return nil, o.wrapError(name, err)
	}
	f.indexOf = indexByKey(f.entries)
	return f, nil
}

func (f *File) limit() array.Limit { return f.options.Limit().Holding(f.held) }

func (o Options) open(name string) (fs.File, error) {
	if o.FS == nil {
		return os.Open(name)
	}
	name = path.Clean(filepath.ToSlash(name))
	f, err := o.FS.Open(name)
	if errors.Is(err, fs.ErrInvalid) && !fs.ValidPath(name) {
		return nil, array.Invalid("the path leads outside the files that may be read")
	}
	return f, err
}

// WritePickleListing lists the opcodes of the pickle in a file.
func WritePickleListing(w io.Writer, name string, o Options) error {
	handle, err := o.open(name)
	if err != nil {
		return fileerr.At(name, err)
	}
	defer handle.Close()
	content, _, err := contents(handle, o.Limit())
	if err == nil {
		err = pickled.WriteListing(w, content, o.Limit())
	}
	if err != nil {
		return o.wrapError(name, err)
	}
	return nil
}

// WithContent opens a file for as long as read takes, and unpacks it if it is compressed.
func (o Options) WithContent(name string, read func(array.Section) error) error {
	handle, err := o.open(name)
	if err != nil {
		return err
	}
	defer handle.Close()
	content, _, err := contents(handle, o.Limit())
	if err == nil {
		err = checkIsData(content)
	}
	if err != nil {
		return err
	}
	return read(content)
}

// contents gives random access to a file. It is held in memory if it offers none, or is compressed.
func contents(f fs.File, limit array.Limit) (content array.Section, held int64, err error) {
	info, err := f.Stat()
	if err != nil {
		return content, 0, err
	}
	if info.Mode()&(fs.ModeDir|fs.ModeDevice) != 0 {
		return content, 0, array.Invalid("it is a directory or a device, not a data file")
	}
	if r, ok := f.(io.ReaderAt); ok && info.Mode().IsRegular() {
		return decompress(limit.Watch(r, info.Size()), limit)
	}
	data, err := readAll(f, limit)
	if err == nil {
		content, held, err = inMemory(data, limit)
	}
	if err != nil {
		return content, 0, err
	}
	content, unpacked, err := decompress(content, limit.Holding(held))
	return content, max(held, unpacked), err
}

func (f *File) list() (err error) {
	if f.info, err = f.handle.Stat(); err != nil {
		return err
	}
	var content array.Section
	if content, f.held, err = contents(f.handle, f.limit()); err != nil {
		return err
	}
	chosen, err := f.detect(content)
	switch f.options.settleType(); {
	case err != nil:
		return err
	case chosen.name == shardIndex:
		return f.listShards(content)
	case chosen.list != nil:
		f.entries, err = chosen.list(content, f.limit())
		return err
	case chosen.listBeside != nil:
		f.entries, err = chosen.listBeside(content, f.folder, f.limit())
		f.held = content.Size() // the entries hold it, decoded
		return err
	}
	f.held, f.isText, f.labelled = 0, true, chosen == find("libsvm") // decoding allows for a copy of the text
	decoded, err := text.Decode(content, f.limit())
	if err != nil {
		return err
	}
	o := f.options.Text
	o.Part, o.EmptyIsZero = f.options.Key, f.options.Script
	f.entries, err = chosen.parse(decoded, o, f.limit().Holding(int64(len(decoded))))
	return err
}

// folder returns the folder of the file, for its external data.
func (f *File) folder(maxBytes int64) onnxfile.Folder {
	if f.options.FS == nil {
		return onnxfile.HostFolder(filepath.Dir(f.name), maxBytes)
	}
	return onnxfile.FSFolder(f.options.FS, filepath.Dir(f.name), maxBytes)
}

// Close releases the file. Arrays that were read stay valid.
func (f *File) Close() error {
	for _, shard := range f.shards {
		shard.Close()
	}
	return f.handle.Close()
}

// Arrays describes the arrays of the file.
func (f *File) Arrays() []array.Info {
	infos := make([]array.Info, 0, len(f.entries))
	for _, e := range f.entries {
		if !e.Unlisted {
			infos = append(infos, e.Info)
		}
	}
	return infos
}

// Read reads one array. The key may be empty if there is only one.
func (f *File) Read(key string) (array.Array, error) {
	entry, err := f.find(key)
	if err != nil {
		return array.Array{}, fileerr.At(f.name, err)
	}
	var a array.Array
	as := f.options.typeFor(entry.Info)
	if err = f.checkSize(entry.Info); err == nil {
		a, err = entry.Load(elem.Unpacked(as), f.limit())
	}
	if err == nil {
		a, err = f.options.conform(a, as, f.limit())
	}
	if err != nil && entry.Key != "" {
		err = fmt.Errorf("%.200q: %w", entry.Key, err)
	}
	if err != nil {
		return array.Array{}, f.options.wrapError(f.name, err)
	}
	a.Key, a.FromText = entry.Key, f.isText
	return a, nil
}

func (f *File) checkSize(info array.Info) error {
	rows, cols := array.Shape(info.Shape).Matrix()
	wantCols := f.options.Cols
	if f.labelled && info.Key != "" {
		cols, wantCols = f.entries[0].Shape[1], wantCols-1
	}
	if f.options.Rows > 0 && f.options.Rows != rows {
		return array.Invalid("it has %d rows, not the %d that rows= or the .mtd file gives", rows, f.options.Rows)
	}
	if f.options.Cols > 0 && wantCols != cols {
		return array.Invalid("it has %d columns, not the %d that cols= or the .mtd file gives", cols, wantCols)
	}
	return nil
}
