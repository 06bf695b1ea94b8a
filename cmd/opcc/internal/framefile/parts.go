package framefile

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/fileerr"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func trimSlash(path string) string {
	return cmp.Or(strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator }), path)
}

// listParts returns the data files in a folder and beneath it, with part-2 before part-10. Like Spark, it leaves out
// those whose names start with a dot or an underscore.
func listParts(folder string) (parts []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case strings.ContainsAny(entry.Name()[:1], "._") && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !strings.ContainsAny(entry.Name()[:1], "._") && filepath.Ext(path) != format.MetadataSuffix:
			parts = append(parts, path)
		}
		return nil
	})
	if err == nil && parts == nil {
		err = errors.New("the folder has no data files")
	}
	collate.New(language.Und, collate.Numeric).SortStrings(parts)
	return parts, err
}

// readParts reads the files of a folder as one table. A folder such as year=2024 gives its parts a column.
func readParts(folder string, o Options) (*frame.Frame, error) {
	parts, err := listParts(folder)
	if err != nil {
		return nil, fileerr.At(folder, err)
	}
	var whole *frame.Frame
	for _, part := range parts {
		path, own := filepath.Join(folder, part), o
		if info, err := os.Stat(path); err == nil && info.Size() == 0 {
			continue
		}
		if extension := filepath.Ext(folder); own.Format == "" && named(format.ExtensionOf(path)) == nil && named(extension) != nil {
			own.Format = extension
		}
		f, err := readFile(path, own)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			if o.Header = new(false); f.HasNames() {
				o.header = f.Names()
			}
			whole = withPartitions(f, part)
		} else if err := joinPart(whole, withPartitions(f, part), named(cmp.Or(own.Format, format.ExtensionOf(path)))); err != nil {
			return nil, fileerr.At(path, err)
		}
		if err := o.Limit().Check(int64(whole.Bytes()), 1); err != nil {
			return nil, fileerr.At(folder, err)
		}
	}
	if whole == nil {
		return nil, fileerr.At(folder, errors.New("all its parts are empty"))
	}
	return whole, nil
}

func withPartitions(f *frame.Frame, part string) *frame.Frame {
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
	names, own := whole.Names(), part.Names()
	if !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(own))) {
		return array.Invalid("it has the columns %.200q, but the first part has %.200q", strings.Join(own, ","), strings.Join(names, ","))
	}
	if columns := slices.Clone(part.Columns); !slices.Equal(names, own) {
		for j, name := range names {
			part.Columns[j] = columns[slices.Index(own, name)]
		}
	}
	return whole.AppendRows(part)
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
