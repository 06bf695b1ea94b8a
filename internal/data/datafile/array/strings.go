package array

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/elem"
)

// readStrings reads NumPy's strings, each of which is Width code points in UTF-32, padded with zeros.
func (v View) readStrings(limit Limit) (elem.Slice, error) {
	if v.Width <= 0 {
		return elem.Slice{}, Unsupported("opcc reads strings only from .npy and .npz files, with room for one character or more")
	}
	points := v
	points.DType, points.Shape, points.Strides = DTypeOf(elem.Int32), append(slices.Clip(v.Shape), v.Width), nil
	if v.Strides != nil {
		for _, stride := range v.Strides {
			points.Strides = append(points.Strides, min(stride, math.MaxInt/v.Width)*v.Width)
		}
		points.Strides = append(points.Strides, 1)
	}
	runes, err := Read[rune](points, limit)
	if err != nil {
		return elem.Slice{}, err
	}
	count := len(runes) / v.Width
	if err := limit.Holding(2*utf8.UTFMax*int64(len(runes))).Check(int64(count), elem.String.Size()); err != nil {
		return elem.Slice{}, err
	}
	texts := make([]string, count)
	for i := range texts {
		texts[i] = strings.TrimRight(string(runes[i*v.Width:][:v.Width]), "\x00")
	}
	return elem.SliceOf(texts), nil
}

// Width returns the code points in the longest string of an array, but at least 1, as NumPy does.
func (a Array) Width() int {
	width := 1
	for _, text := range elem.Cells[string](a.Cells) {
		width = max(width, utf8.RuneCountInString(text))
	}
	return width
}

func (a Array) writeStrings(w io.Writer) error {
	padded := make([]rune, a.Width())
	for _, text := range elem.Cells[string](a.Cells) {
		clear(padded[copy(padded, []rune(text)):])
		if err := binary.Write(w, binary.LittleEndian, padded); err != nil {
			return err
		}
	}
	return nil
}
