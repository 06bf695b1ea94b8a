package array

import (
	"io"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
)

// windowCells is how much of a storage is in memory at a time.
const windowCells = 16 << 10

// Read returns the cells of a view in row-major order.
func Read[T elem.Cell](v View, limit Limit) ([]T, error) {
	cells, err := v.read(elem.TypeOf[T](), limit)
	return elem.Cells[T](cells), err
}

// read returns the cells in row-major order, converted as by [Array.As]. It goes through the storage once, front to
// back, so it needs memory for the result alone, unless the view's rows overlap.
func (v View) read(as elem.Type, limit Limit) (out elem.Slice, err error) {
	if v.DType.Size() == 0 {
		return out, Unsupported("its type is %.40s; opcc reads booleans, integers and floats of 16 to 64 bits", v.DType)
	}
	stored := v.DType.Type()
	to := resultType(stored, as)
	axes, span, err := v.axes()
	if err != nil || span == 0 {
		return elem.Make(to, 0), err
	}
	cells, _ := v.Shape.Cells()
	held := min(span, windowCells)
	if err := limit.checkUnbacked(int64(cells), int64(span), to.Size()); err != nil {
		return out, err
	}
	if overlaps(axes) {
		held = span
		if err := limit.Check(int64(cells)+int64(span), to.Size()+stored.Size()); err != nil {
			return out, err
		}
	}
	r, err := v.Storage.Open(v.Start, int64(span)*int64(stored.Size()))
	if err != nil {
		return out, err
	}
	w := &window{r: r, span: span, as: as, swap: v.BigEndian != machineIsBigEndian, stored: elem.Make(stored, held)}
	if w.converted = w.stored; to != stored {
		w.converted = elem.Make(to, held)
	}
	if len(axes) == 0 {
		axes = []axis{{1, 1, 1}}
	}
	out = elem.Make(to, cells)
	if err := gatherBySize[to.Size()](w, out, axes); err != nil {
		return out, err
	}
	return out, r.Close()
}

// overlaps reports whether going along the axes in order ever steps back in the storage.
func overlaps(axes []axis) bool {
	reach := 0
	for _, a := range slices.Backward(axes) {
		if a.from < reach {
			return true
		}
		reach += (a.size - 1) * a.from
	}
	return false
}

// window slides forward over a storage.
type window struct {
	r                 io.Reader
	span              int
	as                elem.Type
	swap              bool
	stored, converted elem.Slice
	first, end        int  // the positions that it holds
	hasMisfit         bool // a cell cannot be read as the type, which matters only if the view has that cell
}

func (w *window) slide() error {
	w.first, w.end = w.end, min(w.end+w.stored.Len, w.span)
	stored := w.stored.Sub(0, w.end-w.first)
	raw := stored.Bytes()
	if _, err := io.ReadFull(w.r, raw); err != nil {
		return Damaged(err)
	}
	if w.swap {
		swapBytes(stored)
	}
	if stored.Type == elem.Bool {
		for i, b := range raw {
			raw[i] = min(b, 1)
		}
	}
	if w.converted.Type != stored.Type {
		w.hasMisfit = checkFit(stored, w.as) != nil
		elem.Convert(w.converted.Sub(0, stored.Len), stored)
	}
	return nil
}

// gatherBySize holds, by the bytes in a cell, the function that copies the cells along the axes from a window to out.
var gatherBySize = [...]func(w *window, out elem.Slice, axes []axis) error{
	1: gatherAs[uint8], 2: gatherAs[uint16], 4: gatherAs[uint32], 8: gatherAs[uint64],
}

func gatherAs[Word elem.Cell](w *window, out elem.Slice, axes []axis) error {
	words := func(s elem.Slice) []Word { return elem.Cells[Word](elem.FromBytes(elem.TypeOf[Word](), s.Bytes())) }
	return gather(w, words(out), words(w.converted), axes, 0)
}

func gather[Word any](w *window, out, converted []Word, axes []axis, from int) (err error) {
	a := axes[0]
	for i := 0; i < a.size && err == nil; {
		switch at := from + i*a.from; {
		case len(axes) > 1:
			err = gather(w, out[i*a.to:], converted, axes[1:], at)
			i++
		case at >= w.end:
			err = w.slide()
		case a.from == 1 && a.to == 1 && !w.hasMisfit:
			i += copy(out[i:a.size], converted[at-w.first:w.end-w.first])
		default:
			if w.hasMisfit {
				err = checkFit(w.stored.Sub(at-w.first, at-w.first+1), w.as)
			}
			out[i*a.to] = converted[at-w.first]
			i++
		}
	}
	return err
}
