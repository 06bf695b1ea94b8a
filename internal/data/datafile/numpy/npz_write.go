package numpy

import (
	"archive/zip"
	"io"
	"strings"
	"time"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// archive is a .npz file to which arrays are to be written.
type archive struct {
	members []*zip.File
	comment string
	keys    []string
}

// OpenNPZ reads the directory of a file, which is empty if it is new.
func OpenNPZ(file array.Section, limit array.Limit) (array.Container, error) {
	z := &archive{}
	if file.Size() == 0 {
		return z, nil
	}
	r, err := array.OpenZip(file, limit)
	if err != nil {
		return nil, err
	}
	views := map[string]array.View{}
	for _, f := range r.File {
		if key, ok := keyOf(f); ok {
			if views[key], err = readMember(f, nil); err != nil {
				return nil, err
			}
			z.keys = append(z.keys, key)
		}
	}
	switch {
	case len(z.keys) == 0 && len(r.File) > 0:
		return nil, array.Invalid("it is a zip archive with no arrays in it")
	case isSciPy(views):
		z.keys = []string{""}
	default:
		z.members, z.comment = r.File, r.Comment
	}
	return z, nil
}

// keyOf returns the key of a member, and whether it is an array.
func keyOf(f *zip.File) (string, bool) {
	key, ok := strings.CutSuffix(f.Name, ".npy")
	return key, ok && !strings.HasPrefix(key, "__MACOSX/")
}

// Keys implements [array.Container]. A sparse matrix by SciPy has the empty key.
func (z *archive) Keys() []string { return z.keys }

// Write implements [array.Container]. New arrays are not compressed, and take the places of those that they replace.
// An array with the empty key must be sparse. It replaces all others, in the form that SciPy reads.
func (z *archive) Write(w io.Writer, arrays []array.Array) error {
	out := zip.NewWriter(w)
	sciPy := len(arrays) == 1 && arrays[0].Key == ""
	if sciPy {
		arrays = sciPyParts(arrays[0])
	}
	byKey, written := map[string]array.Array{}, map[string]bool{}
	for _, a := range arrays {
		byKey[a.Key] = a
	}
	writeOnce := func(a array.Array) error {
		if written[a.Key] {
			return nil
		}
		written[a.Key] = true
		return writeMember(out, a)
	}
	for _, f := range z.members {
		var err error
		key, isArray := keyOf(f)
		if a, replaced := byKey[key]; isArray && replaced {
			err = writeOnce(a)
		} else if !isArray || !sciPy {
			err = copyMember(out, f)
		}
		if err != nil {
			return err
		}
	}
	for _, a := range arrays {
		if err := writeOnce(a); err != nil {
			return err
		}
	}
	if err := out.SetComment(z.comment); err != nil {
		return err
	}
	return out.Close()
}

// copyMember copies a member without unpacking it.
func copyMember(out *zip.Writer, f *zip.File) error {
	if strings.HasSuffix(f.Name, "/") { // a directory, which the names of its files imply
		return nil
	}
	f.Extra = nil // a zip64 field there would keep the member's old offset
	return out.Copy(f)
}

func writeMember(out *zip.Writer, a array.Array) error {
	firstDay := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // so that the same arrays give the same bytes
	w, err := out.CreateHeader(&zip.FileHeader{Name: a.Key + ".npy", Modified: firstDay})
	if err != nil {
		return err
	}
	return WriteNPY(w, a)
}

func sciPyParts(a array.Array) []array.Array {
	stored := array.Shape{len(a.Indices)}
	return []array.Array{
		{Key: "indices", Shape: stored, Cells: elem.SliceOf(a.Indices)},
		{Key: "indptr", Shape: array.Shape{len(a.Offsets)}, Cells: elem.SliceOf(a.Offsets)},
		{Key: "format", Cells: elem.SliceOf([]string{"csr"})},
		{Key: "shape", Shape: array.Shape{2}, Cells: elem.SliceOf([]int(a.Shape))},
		{Key: "data", Shape: stored, Cells: a.Cells},
	}
}
