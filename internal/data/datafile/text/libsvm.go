package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// FeaturesKey names the features of a libsvm file, and labelsKey its labels.
const FeaturesKey, labelsKey = "x", "y"

// rowBytes is the memory for a row's label and offset, and for the same again in the matrix with the labels.
const rowBytes = 40

// parseLibSVM reads lines of "label index:value ...". Indices count from 1, unless one of them is 0.
// No key gives SystemDS's matrix, with the labels as its last column; o.Cols is the width of that.
func parseLibSVM[T number](content string, o Options, limit array.Limit) ([]array.Entry, error) {
	if o.Sep != "" {
		content = strings.ReplaceAll(content, o.Sep, " ")
	}
	var cells array.Triples[T]
	labels := []T{}
	err := eachLine(content, "#", limit, func(l line) error {
		row := len(labels)
		label, err := partValue[T](labelsKey, l, 0, l.fields[0], &o)
		labels = append(labels, label)
		return cmp.Or(err, limit.Check(int64(row), rowBytes), readFeatures(l, &cells, row, &o, limit.Holding(int64(row)*rowBytes)))
	})
	if err != nil {
		return nil, err
	}
	if len(labels) == 0 && o.Cols == 0 {
		return nil, array.Invalid(emptyFile)
	}
	if !slices.Contains(cells.Cols, 0) {
		for k := range cells.Cols {
			cells.Cols[k]--
		}
	}
	cols := max(o.Cols-1, 0)
	for _, j := range cells.Cols {
		cols = max(cols, j+1)
	}
	x, err := cells.CSR(len(labels), cols, limit)
	if err != nil {
		return nil, err
	}
	x.Key = FeaturesKey
	y := array.Array{Key: labelsKey, Shape: array.Shape{len(labels)}, Cells: elem.SliceOf(labels)}
	whole := array.Entry{
		Info:     array.Info{DType: array.DTypeOf(x.Cells.Type), Shape: []int{len(labels), cols + 1}, Sparse: true},
		Load:     func(elem.Type, array.Limit) (array.Array, error) { return withLabels(x, labels), nil },
		Unlisted: true,
	}
	entries := []array.Entry{array.Loaded(x), array.Loaded(y), whole}
	for i, e := range entries {
		if o.leavesOut(e.Key) {
			entries[i].Load = array.Unreadable(e.DType, array.Invalid("the file was opened for the key %q alone", o.Part)).Load
		}
	}
	return entries, nil
}

func (o *Options) leavesOut(key string) bool { return o.Part != "" && o.Part != key }

// partValue is [value], but a number in a part that is not read need not fit the type: labels may be ints beside fractional features.
func partValue[T number](key string, l line, field int, text string, o *Options) (T, error) {
	if o.leavesOut(key) {
		_, err := value[float64](l, field, text, &Options{As: elem.Float64, NAStrings: o.NAStrings})
		return 0, err
	}
	return value[T](l, field, text, o)
}

func readFeatures[T number](l line, cells *array.Triples[T], row int, o *Options, limit array.Limit) error {
	separator := cmp.Or(o.IndSep, ":")
	for field := 1; field < len(l.fields); field++ {
		index, text, ok := strings.Cut(l.fields[field], separator)
		if !ok {
			return l.errorf(field, "%.40q is not of the form index%svalue", l.fields[field], separator)
		}
		if index == "qid" { // groups the rows, for ranking
			continue
		}
		j, badIndex := l.integer(field, index, "index", 0, math.MaxInt-2)
		v, badValue := partValue[T](FeaturesKey, l, field, text, o)
		if err := cmp.Or(badIndex, badValue, cells.Add(row, j, v, limit)); err != nil {
			return err
		}
	}
	return nil
}

func withLabels[T number](x array.Array, labels []T) array.Array {
	features, stored := elem.Cells[T](x.Cells), len(x.Indices)+len(labels)
	offsets, indices, values := make([]int, 1, len(labels)+1), make([]int, 0, stored), make([]T, 0, stored)
	for i, label := range labels {
		for j, k := range x.Row(i) {
			indices, values = append(indices, j), append(values, features[k])
		}
		if label != 0 {
			indices, values = append(indices, x.Shape[1]), append(values, label)
		}
		offsets = append(offsets, len(values))
	}
	return array.Array{Shape: array.Shape{len(labels), x.Shape[1] + 1}, Cells: elem.SliceOf(values), Offsets: offsets, Indices: indices}
}
