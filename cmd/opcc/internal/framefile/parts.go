package framefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/fileerr"
)

// hostFiles opens the operating system's paths.
type hostFiles struct{}

func (hostFiles) Open(name string) (fs.File, error)     { return os.Open(name) }
func (hostFiles) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) } // which does not wait on a pipe

// Stat describes a file among those that the options read.
func Stat(name string, o format.Options) (fs.FileInfo, error) {
	return fs.Stat(cmp.Or[fs.FS](o.FS, hostFiles{}), path.Clean(filepath.ToSlash(name)))
}

// IsFolder reports whether a path is that of a folder.
func IsFolder(path string, o format.Options) bool {
	info, err := Stat(path, o)
	return err == nil && info.IsDir()
}

func trimSlash(path string) string {
	return cmp.Or(strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator }), path)
}

// ListParts returns the paths, from a folder, of the data files in and beneath it.
func ListParts(folder string, o format.Options) ([]string, error) {
	var files []string
	folder = path.Clean(filepath.ToSlash(folder))
	err := fs.WalkDir(cmp.Or[fs.FS](o.FS, hostFiles{}), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == folder:
			return err
		case entry.IsDir() && isHidden(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			if info, err := Stat(name, o); err != nil || info.Size() > 0 {
				files = append(files, strings.TrimPrefix(name, folder+"/"))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return PartsAmong(files)
}

func isHidden(name string) bool { return strings.ContainsAny(name[:min(len(name), 1)], "._") }

// PartsAmong returns the data files among those of a folder, with part-2 before part-10. Like Spark, it leaves out
// those whose names start with a dot or an underscore.
func PartsAmong(files []string) ([]string, error) {
	parts := slices.DeleteFunc(files, func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), isHidden) || path.Ext(name) == format.MetadataSuffix
	})
	if len(parts) == 0 {
		return nil, errors.New("the folder has no data files, or only empty ones")
	}
	padded := map[string]string{} // x/text's numeric collation would put part-0 last
	for _, part := range parts {
		padded[part] = digitRuns.ReplaceAllStringFunc(part, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(cmp.Compare(padded[a], padded[b]), cmp.Compare(a, b)) })
	return parts, nil
}

var digitRuns = regexp.MustCompile(`\d+`)

// FormatOf returns the main name of the format of a file, or of a part of a folder. It is empty if nothing names one.
func FormatOf(path, part string, o format.Options) string {
	for _, name := range []string{o.Format, format.ExtensionOf(part), format.ExtensionOf(trimSlash(path))} {
		if in := named(name); in != nil {
			return in.names[0]
		}
	}
	return ""
}

// readParts reads the files of a folder as one table. A folder such as year=2024 gives its parts a column.
func readParts(folder string, o Options) (*frame.Frame, error) {
	parts, err := ListParts(folder, o.Options)
	if err != nil {
		return nil, fileerr.At(folder, err)
	}
	var whole *frame.Frame
	for _, part := range parts {
		path, own := filepath.Join(folder, part), o
		own.Format = cmp.Or(FormatOf(folder, part, o.Options), o.Format)
		f, err := readFile(path, own)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			if o.Header = new(false); f.HasNames() {
				o.header = f.Names()
			}
			whole = WithPartitions(f, part)
		} else if err := joinPart(whole, WithPartitions(f, part), named(cmp.Or(own.Format, format.ExtensionOf(path)))); err != nil {
			return nil, fileerr.At(path, err)
		}
		if err := o.Limit().Check(int64(whole.Bytes()), 1); err != nil {
			return nil, fileerr.At(folder, err)
		}
	}
	return whole, nil
}

// WithPartitions adds a column for each folder such as year=2024 in the path of a part.
func WithPartitions(f *frame.Frame, part string) *frame.Frame {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(part)), "/") {
		name, value, isPartition := strings.Cut(folder, "=")
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = strings.TrimPrefix(unescaped, "__HIVE_DEFAULT_PARTITION__")
		}
		if isPartition && !slices.Contains(f.Names(), name) {
			f.Columns = append(f.Columns, frame.ColumnOf(name, slices.Repeat([]string{value}, f.Rows)))
		}
	}
	return f
}

// joinPart adds a part to the table. Columns are matched by their names.
func joinPart(whole, part *frame.Frame, in *fileFormat) error {
	if in == ijvFormat { // each part has some cells of the whole
		for j, c := range part.Columns[:min(len(part.Columns), len(whole.Columns))] {
			for i := range min(part.Rows, whole.Rows) {
				if !c.IsMissing(i) {
					whole.Columns[j].Set(i, c.At(i))
				}
			}
		}
		return nil
	}
	if in == jsonlFormat { // which leaves out missing values, and so whole columns
		addAbsentColumns(whole, part)
		addAbsentColumns(part, whole)
	}
	if err := Arrange(part, whole.Names()); err != nil {
		return err
	}
	return whole.AppendRows(part)
}

// Arrange puts the columns of a part in the order of the first part's names.
func Arrange(part *frame.Frame, names []string) error {
	own := part.Names()
	if !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(own))) {
		return array.Invalid("it has the columns %.200q, but the first part has %.200q", strings.Join(own, ","), strings.Join(names, ","))
	}
	if columns := slices.Clone(part.Columns); !slices.Equal(names, own) {
		for j, name := range names {
			part.Columns[j] = columns[slices.Index(own, name)]
		}
	}
	return nil
}

func addAbsentColumns(f, other *frame.Frame) {
	names := f.Names()
	for _, name := range other.Names() {
		if !slices.Contains(names, name) {
			f.Columns = append(f.Columns, missingColumn(name, f.Rows))
		}
	}
}

// missingColumn returns a column that has no type yet.
func missingColumn(name string, rows int) *frame.Column {
	c := &frame.Column{Name: name}
	for range rows {
		c.Append(nil)
	}
	return c
}
