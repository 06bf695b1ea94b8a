package blockfile

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// The formats that are read in blocks.
const (
	CSV     = "csv"
	Parquet = "parquet"
	Arrow   = "arrow"
	// Binary is any other format whose arrays lie in the file as they do in memory, such as .npy.
	Binary = "binary"
)

// Sample is the start of a table, which tells its columns.
type Sample struct {
	Path     string
	Format   string
	Parts    []string // relative to Path; a single "" if Path is a file
	Rows     int      // as the user states them, or 0
	Head     []byte   // the first lines of CSV, or else the first rows as an Arrow file
	Metadata []byte   // the .mtd file, without the counts of rows and nonzeros, which a piece would not match

	files fs.FS // of a Binary table
}

// NewSample returns a sample that lacks only its head.
func NewSample(path string, parts []string, o datafile.Options) (*Sample, error) {
	m, found, err := o.Metadata(strings.TrimRight(path, `/\`))
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	s := &Sample{Path: path, Parts: parts, Format: framefile.FormatOf(path, parts[0], o), Rows: o.Rows, files: o.FS}
	isBinary := s.Format == "" && format.HasExtension(path) || o.Format == Binary || s.Format == "" && o.Format != ""
	if found && !isBinary {
		if o.Format == "" && (s.Format == "" || s.Format == CSV) {
			s.Format, isBinary = strings.ToLower(m.Format), m.Format == Binary
		}
		s.Rows, m.Rows, m.Nonzeros = cmp.Or(s.Rows, max(int(m.Rows), 0)), 0, 0
		if s.Metadata, err = json.Marshal(m); err != nil {
			return nil, fileerr.At(path, err)
		}
	}
	switch isTable := s.Format == CSV || s.Format == Parquet || s.Format == Arrow; {
	case strings.EqualFold(cmp.Or(o.DataType, m.DataType), "scalar") || o.Nonzeros != nil:
	case isTable && !isBinary:
		return s, nil
	case parts[0] == "" && (isBinary || s.Format == ""):
		s.Format = Binary
		return s, nil
	}
	return nil, fileerr.At(path, ErrWhole)
}

// Outline is [NewSample] for a path that this process can reach.
func Outline(path string, o datafile.Options) (*Sample, error) {
	parts := []string{""}
	info, err := framefile.Stat(path, o)
	switch {
	case err != nil:
	case info.IsDir():
		parts, err = framefile.ListParts(path, o)
	case !info.Mode().IsRegular():
		err = ErrWhole
	}
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	return NewSample(path, parts, o)
}

// IsFolder reports whether the table is a folder of parts.
func (s *Sample) IsFolder() bool { return s.Parts[0] != "" }

// PathOf returns the path of one of the parts.
func (s *Sample) PathOf(part string) string {
	if part == "" {
		return s.Path
	}
	return strings.TrimSuffix(s.Path, "/") + "/" + part // as a URL has it too
}

// Reading returns options that make the readers of whole files find the sample's head at the table's path, in place of the
// table.
func (s *Sample) Reading(o datafile.Options) datafile.Options {
	return s.holding(o, s.Parts[0], s.Head)
}

// holding returns options under which the table is only one part, with the given contents.
func (s *Sample) holding(o datafile.Options, part string, contents []byte) datafile.Options {
	o.Rows, o.Format, o.MaxBytes = 0, CSV, 0
	if s.Format != CSV {
		o.Format, part = Arrow, "" // the head has the columns of its folders already
	}
	files := fstest.MapFS{path.Join(tableName, part): {Data: contents}}
	if s.Metadata != nil {
		files[tableName+format.MetadataSuffix] = &fstest.MapFile{Data: s.Metadata}
	}
	o.FS = renamed{path.Clean(filepath.ToSlash(s.Path)), files}
	return o
}

// tableName stands for a table's path, which need not be one that an fs.FS allows.
const tableName = "table"

type renamed struct {
	path  string
	files fs.FS
}

func (r renamed) Open(name string) (fs.File, error) {
	return r.files.Open(tableName + strings.TrimPrefix(name, r.path))
}

// Array reads the first rows of an array.
func (s *Sample) Array(o datafile.Options) (datafile.Array, error) {
	if s.Format != Binary {
		return framefile.ReadArray(&datafile.Cache{}, s.Path, s.Reading(o))
	}
	o.FS = s.files
	f, err := datafile.Open(s.Path, o)
	if err != nil {
		return datafile.Array{}, err
	}
	defer f.Close()
	rows, err := f.Height(o.Key)
	if err != nil || rows == 0 {
		return datafile.Array{}, cmp.Or(err, fileerr.At(s.Path, ErrWhole))
	}
	return f.ReadRows(o.Key, 0, min(rows, sampleRows), new([]byte))
}

// sampleRows is how many rows are read to learn an array's shape. With only one, a column could not be told from a row.
const sampleRows = 2
