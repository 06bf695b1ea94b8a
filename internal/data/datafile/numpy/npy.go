// Package numpy reads and writes NumPy's .npy and .npz files, and the sparse matrices that SciPy keeps in .npz.
package numpy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

// maxHeader is NumPy's own limit, far above the header of any array of numbers.
const maxHeader = 10_000

// objects is the type of an array whose cells are a pickle.
const objects array.DType = "object"

// Lister lists NumPy's files.
type Lister struct {
	// Pickle lists the arrays in the pickle that an array of dtype object is saved as.
	Pickle func(array.Section, array.Limit) ([]array.Entry, error)
}

// NPY returns the one array of a .npy file, or those in its pickle.
func (l Lister) NPY(file array.Section, limit array.Limit) ([]array.Entry, error) {
	view, err := readHeader(file, file)
	if err != nil {
		return nil, err
	}
	if view.DType == objects {
		return l.Pickle(array.NewSection(file, view.Start, file.Size()-view.Start), limit)
	}
	entry, err := view.Entry("")
	return []array.Entry{entry}, err
}

// readHeader reads from r, which is at the start of storage.
func readHeader(r io.Reader, storage array.Storage) (array.View, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:8]); err != nil {
		return array.View{}, array.Damaged(err)
	}
	if string(start[:len(Magic)]) != Magic {
		return array.View{}, array.Invalid("it is not a .npy file: it does not start with %q", Magic)
	}
	end := 12
	if version := start[6]; version == 1 {
		end = 10
	} else if version != 2 && version != 3 {
		return array.View{}, array.Unsupported("version %d of the .npy format is unknown", version)
	}
	if _, err := io.ReadFull(r, start[8:end]); err != nil {
		return array.View{}, array.Damaged(err)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return array.View{}, array.Invalid("the .npy header declares %d bytes; the limit is %d", length, maxHeader)
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return array.View{}, array.Damaged(err)
	}
	view, ok := parseHeader(string(header))
	if !ok {
		return view, array.Invalid("the .npy header is damaged: %.100q", strings.TrimSpace(string(header)))
	}
	view.Storage, view.Start = storage, int64(end)+int64(length)
	return view, nil
}

// parseHeader reads a Python dict such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
func parseHeader(header string) (v array.View, ok bool) {
	header = strings.ReplaceAll(strings.Join(strings.Fields(header), ""), `"`, "'")
	sizes, hasShape := between(header, "'shape':(", ")")
	fortran := strings.Contains(header, "'fortran_order':True")
	if !hasShape || !fortran && !strings.Contains(header, "'fortran_order':False") {
		return v, false
	}
	v.Shape = array.Shape{}
	for size := range strings.FieldsFuncSeq(sizes, func(r rune) bool { return r == ',' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(size, "L")) // Python 2's long
		if err != nil {
			return v, false
		}
		v.Shape = append(v.Shape, n)
	}
	if fortran {
		v.Strides = array.ColumnMajor(v.Shape)
	}
	descr, ok := between(header, "'descr':'", "'")
	if !ok {
		v.DType = "structured"
		return v, strings.Contains(header, "'descr':[")
	}
	code := strings.TrimLeft(descr, "<>|=")
	if v.DType, v.BigEndian = DType(code), strings.HasPrefix(descr, ">"); v.DType.Type() == elem.String {
		v.Width, _ = strconv.Atoi(code[1:])
	}
	return v, true
}

func between(s, before, after string) (string, bool) {
	_, s, _ = strings.Cut(s, before)
	s, _, ok := strings.Cut(s, after)
	return s, ok
}

// DType returns the type that a code such as f4 or u1 stands for.
func DType(code string) array.DType {
	if code == "" {
		return "unknown"
	}
	size, _ := strconv.Atoi(code[1:])
	bits := strconv.Itoa(8 * size)
	switch code[0] {
	case 'b', '?':
		return array.DTypeOf(elem.Bool)
	case 'f':
		return array.DType("float" + bits)
	case 'i':
		return array.DType("int" + bits)
	case 'u':
		return array.DType("uint" + bits)
	case 'c':
		return array.DType("complex" + bits)
	case 'U':
		return array.DTypeOf(elem.String)
	case 'S':
		return "bytes"
	case 'O':
		return objects
	case 'V':
		return "structured"
	case 'M':
		return "datetime64"
	case 'm':
		return "timedelta64"
	}
	return "unknown"
}

// WriteNPY writes an array in version 1 of the format. That has no bfloat16 and no 4-bit integers, so those are widened.
func WriteNPY(w io.Writer, a array.Array) error { return WriteBlock(w, a, a.Shape, true) }

// WriteBlock writes some rows of an array of the given shape, under the header if they are its first.
func WriteBlock(w io.Writer, a array.Array, shape array.Shape, isFirst bool) error {
	stored := array.DTypeOf(elem.Unpacked(a.Cells.Type)).Type()
	if stored == elem.BFloat16 {
		stored = elem.Float32
	}
	if !isFirst {
		return a.WriteCells(w, stored)
	}
	order, kind, size := '<', 'u', stored.Size()
	if size == 1 {
		order = '|'
	}
	switch {
	case stored == elem.String:
		kind, size = 'U', a.Width()
	case stored == elem.Bool:
		kind = 'b'
	case stored.IsFloat():
		kind = 'f'
	case stored.IsSigned():
		kind = 'i'
	}
	if err := writeHeader(w, fmt.Sprintf("%c%c%d", order, kind, size), shape); err != nil {
		return err
	}
	return a.WriteCells(w, stored)
}

func writeHeader(w io.Writer, descr string, shape array.Shape) error {
	const prefix, alignment = len(Magic) + 4, 64
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %v, }", descr, shape)
	header += strings.Repeat(" ", alignment-1-(prefix+len(header))%alignment) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header))), header...))
	return err
}
