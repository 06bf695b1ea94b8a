package numpy

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// NPZ returns the arrays of a .npz file, or the one matrix that scipy.sparse.save_npz put there.
func (l Lister) NPZ(file array.Section, limit array.Limit) ([]array.Entry, error) {
	members, err := array.Members(file, limit)
	if err != nil {
		return nil, err
	}
	var entries []array.Entry
	views := map[string]array.View{}
	for _, m := range members {
		key, ok := keyOf(m.File)
		if !ok {
			continue
		}
		view, err := readMember(m.File, m)
		entry, outside := view.Entry(key)
		if err := cmp.Or(err, outside); err != nil {
			return nil, fmt.Errorf("%.200q: %w", key, err)
		}
		if views[key] = view; view.DType != objects {
			entries = append(entries, entry)
			continue
		}
		inside, err := l.listObjects(entry, m, limit)
		if err != nil { // which need not keep the other members from being read
			entry.Load = array.Unreadable(objects, err).Load
			inside = []array.Entry{entry}
		} else {
			limit = limit.Holding(m.Size())
		}
		entries = append(entries, inside...)
	}
	if isSciPy(views) {
		return listSciPy(views, limit)
	}
	return entries, limit.Context.Err()
}

// listObjects returns the arrays in a member of dtype object, under its key.
func (l Lister) listObjects(member array.Entry, m array.Member, limit array.Limit) ([]array.Entry, error) {
	file, err := array.InMemory(m, limit)
	if err != nil {
		return nil, err
	}
	entries, err := l.NPY(file, limit.Holding(file.Size()))
	if err == nil && len(entries) == 0 {
		return nil, array.Unsupported("it holds Python objects, and no arrays are among them")
	}
	for i, e := range entries {
		if entries[i].Key = member.Key; e.Key != "" {
			entries[i].Key += "." + e.Key
		}
	}
	return entries, err
}

// isSciPy reports whether the members are the parts of one sparse matrix.
func isSciPy(views map[string]array.View) bool {
	format := views["format"].DType
	return (format == "bytes" || format.Type() == elem.String) && views["data"].DType != "" && views["shape"].DType != ""
}

func readMember(f *zip.File, storage array.Storage) (array.View, error) {
	r, err := f.Open()
	if err != nil {
		return array.View{}, array.Damaged(err)
	}
	defer r.Close()
	return readHeader(r, storage)
}

func listSciPy(views map[string]array.View, limit array.Limit) ([]array.Entry, error) {
	limit.Bytes = 1 << 12 // for the name of the format and for the shape
	format, err := readName(views["format"], limit)
	if err != nil {
		return nil, err
	}
	s := array.SparseView{Values: views["data"]}
	if s.Shape, err = array.Read[int](views["shape"], limit); err != nil {
		return nil, err
	}
	switch format {
	case "csr":
		s.Rows, s.Cols, s.RowOffsets = views["indptr"], views["indices"], true
	case "csc":
		s.Rows, s.Cols, s.ColOffsets = views["indices"], views["indptr"], true
	case "coo":
		s.Rows, s.Cols = views["row"], views["col"]
	default:
		return nil, array.Unsupported("it holds a sparse matrix in SciPy's %q form; save the result of tocsr() instead", format)
	}
	if len(s.Shape) != 2 {
		return nil, array.Unsupported("it holds a sparse array of %d dimensions; opcc reads sparse matrices", len(s.Shape))
	}
	if s.Rows.Storage == nil || s.Cols.Storage == nil || s.Shape[0] < 0 || s.Shape[1] < 0 {
		return nil, array.Invalid("its sparse matrix lacks indices or has a negative size")
	}
	return []array.Entry{s.Entry("")}, nil
}

// readName returns an ASCII string that is stored as bytes or as UTF-32.
func readName(v array.View, limit array.Limit) (string, error) {
	stored, err := array.InMemory(v.Storage, limit)
	if err != nil {
		return "", err
	}
	name, err := io.ReadAll(array.NewSection(stored, v.Start, stored.Size()))
	return strings.ReplaceAll(string(name), "\x00", ""), err
}
