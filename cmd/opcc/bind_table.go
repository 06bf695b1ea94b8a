package main

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// bindTable binds columns by their names. If none has an input's name, all go to the only input that is left.
func (b *binder) bindTable(path string, unbound []int) error {
	p, names := b.params[unbound[0]], b.columnNames(unbound...)
	asMatrix := func() error {
		reading := b.reading
		if p.Type.IsFloat() {
			reading.Default = cmp.Or(reading.Default, new(math.NaN()))
		}
		return b.bindArray(unbound[0], path, "", reading)
	}
	isMatrix := len(unbound) == 1 && p.Type != tensor.String // which needs no header
	if isMatrix && len(names) == 0 {
		return asMatrix()
	}
	err := b.bindColumns(path, names, func(header []string) (int, error) {
		switch {
		case isMatrix:
			return -1, nil
		case len(unbound) == 1:
			return unbound[0], nil
		}
		return 0, b.errNothingFits("column", header, unbound)
	})
	if err == nil && len(b.unbound()) == len(unbound) {
		return asMatrix()
	}
	return err
}

// columnNames returns the names of those inputs that one column can fill.
func (b *binder) columnNames(inputs ...int) map[int]string {
	names := map[int]string{}
	for _, i := range inputs {
		if p := b.params[i]; len(p.Shape) <= 1 || slices.Max(p.Shape[1:]) <= 1 {
			names[i] = p.Name
		}
	}
	return names
}

// bindColumns binds inputs to the columns of the given names. If the header has none of those, takesAll returns the
// input that takes the whole table, or -1 to read nothing.
func (b *binder) bindColumns(path string, names map[int]string, takesAll func(header []string) (int, error)) error {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[cmp.Or(looseName(name), name)] = true
	}
	var inputs []int
	pick := func(header []string) (selections []datafile.Selection, _ error) {
		b.unused, inputs = append(b.unused, header...), nil
		index := indexColumns(header, b.params)
		for i, p := range b.params {
			if name, ok := names[i]; ok {
				switch columns := index.find(name); len(columns) {
				case 0:
				case 1:
					inputs, selections = append(inputs, i), append(selections, datafile.Selection{Columns: columns, As: p.Type})
				default:
					return nil, status.Errorf(status.InvalidArguments, "the columns %d and %d both have the name %q", columns[0]+1, columns[1]+1, name)
				}
			}
		}
		if len(selections) > 0 {
			return selections, nil
		}
		i, err := takesAll(header)
		if err != nil || i < 0 {
			return nil, err
		}
		inputs = []int{i}
		return []datafile.Selection{{Columns: dataColumns(header), As: b.params[i].Type}}, nil
	}
	isWanted := func(name string) bool { return wanted[cmp.Or(looseName(name), name)] }
	arrays, err := b.files.columns(b.params, path, b.reading, b.known, isWanted, func(header []string) ([]datafile.Selection, []jit.Param, error) {
		selections, err := pick(header)
		return selections, mapped(inputs, func(i int) jit.Param { return b.params[i] }), err
	})
	for k := 0; k < len(arrays) && err == nil; k++ {
		blockfile.Respell(tensor.Cells[string](arrays[k].Tensor), b.known)
		if err = b.set(inputs[k], arrays[k]); err != nil {
			err = fileError(path, err)
		}
	}
	return err
}

// looseName ignores case and punctuation, since exporters make an identifier of a column's name: "Unit price" becomes
// Unit_price, and "1st" _1st.
func looseName(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(norm.NFC.String(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_"))
}

// columnIndex has the positions of columns by name.
type columnIndex struct{ exact, loose map[string][]int }

// indexColumns leaves out the loose names that would fit several inputs.
func indexColumns(header []string, params []jit.Param) columnIndex {
	index := columnIndex{map[string][]int{}, map[string][]int{}}
	for j, name := range header {
		index.exact[name] = append(index.exact[name], j)
		if loose := looseName(name); loose != "" {
			index.loose[loose] = append(index.loose[loose], j)
		}
	}
	seen := map[string]bool{}
	for _, p := range params {
		if loose := looseName(p.Name); seen[loose] {
			delete(index.loose, loose)
		} else {
			seen[loose] = true
		}
	}
	return index
}

func (index columnIndex) find(name string) []int {
	if columns := index.exact[name]; columns != nil {
		return columns
	}
	return index.loose[looseName(name)]
}

// dataColumns returns all the columns but a first one without a name, in which pandas and R label the rows.
func dataColumns(header []string) (columns []int) {
	for j, name := range header {
		if j > 0 || name != "" || header[len(header)-1] == "" {
			columns = append(columns, j)
		}
	}
	return columns
}
