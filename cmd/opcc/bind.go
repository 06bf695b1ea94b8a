package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// binder gives the inputs of a model their arguments from files, by the names of columns and arrays.
type binder struct {
	params  []jit.Param
	args    []tensor.Tensor // the zero Tensor until one is bound
	files   *inputFiles
	reading datafile.Options
	known   []string // the strings in the model
	unused  []string // the names in the files that no input has
}

// unbound returns the inputs that have no argument yet.
func (b *binder) unbound() (inputs []int) {
	for i, arg := range b.args {
		if arg.Type() == tensor.Invalid {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// bindValue binds an input to the VALUE of --in NAME=VALUE.
func (b *binder) bindValue(i int, text string) (err error) {
	p := b.params[i]
	path, key := datafile.SplitKey(text)
	_, isCell := parseScalar(text)
	if p.Type == tensor.String {
		isCell = !datafile.HasExtension(path) && !framefile.HoldsArrays(path, b.reading)
	}
	if isCell || text == "" {
		p.Matrix = false
		t, err := readArgument(p, text, b.files, b.reading)
		if err != nil {
			return err
		}
		return b.set(i, datafile.Array{Tensor: t})
	}
	defer showProgress("reading " + text)()
	switch {
	case !isTable(path, b.reading) || key == "" && p.Type != tensor.String:
		err = b.bindArray(i, path, cmp.Or(key, b.reading.Key), b.reading)
	case key != "":
		err = b.bindColumns(path, map[int]string{i: key}, func([]string) (int, error) { return 0, errNoSuchColumn(key) })
	default:
		err = b.bindColumns(path, b.columnNames(i), func([]string) (int, error) {
			if b.reading.Header == nil { // nothing tells a row of text from a row of names
				return 0, status.Errorf(status.InvalidArguments, "it has no column %q; to read all of it, pass header=TRUE or header=FALSE", p.Name)
			}
			return i, nil
		})
	}
	return asReadFlags(path, err)
}

func errNoSuchColumn(name string) error {
	return status.Errorf(status.InvalidArguments, "it has no column %q", name)
}

// bindFile binds the inputs that have no argument yet to the FILE of --in FILE.
func (b *binder) bindFile(path string) error {
	defer showProgress("reading " + path)()
	bind, unbound := b.bindArrays, b.unbound()
	if isTable(path, b.reading) {
		bind = b.bindTable
	}
	if len(unbound) == 0 {
		return usagef("--in %s has nothing to give, as every input has its argument", path)
	}
	return asReadFlags(path, bind(path, unbound))
}

// bindArrays binds arrays by their keys. The only input that is left also takes a file's only array, or all columns of a table.
func (b *binder) bindArrays(path string, unbound []int) error {
	infos, err := b.files.list(b.params, path, b.reading)
	if err != nil {
		return err
	}
	keys := mapped(infos, func(a datafile.Info) string { return a.Key })
	isOnlyChoice := len(unbound) == 1 && !slices.ContainsFunc(b.params, func(p jit.Param) bool { return slices.Contains(keys, p.Name) })
	if isOnlyChoice && len(keys) == 1 {
		return b.bindArray(unbound[0], path, keys[0], b.reading)
	} else if isOnlyChoice && (framefile.HoldsArrays(path, b.reading) || spark.IsURL(path)) {
		return b.bindArray(unbound[0], path, "", b.reading)
	}
	if slices.Equal(keys, []string{""}) {
		return usagef("the array in %s has no name; say which input it is, as in --in %s=%[1]s", path, b.params[unbound[0]].Name)
	}
	b.unused = append(b.unused, keys...)
	for _, i := range unbound {
		if name := b.params[i].Name; slices.Contains(keys, name) {
			if err := b.bindArray(i, path, name, b.reading); err != nil {
				return err
			}
		}
	}
	if len(b.unbound()) == len(unbound) {
		return fileError(path, b.errNothingFits("array", keys, unbound))
	}
	return nil
}

func (b *binder) bindArray(i int, path, key string, reading datafile.Options) error {
	reading.Key, reading.As, reading.Exact = key, b.params[i].Type, true
	a, err := b.files.array(b.params[i], path, reading)
	if err != nil {
		return err
	}
	if err := b.set(i, a); err != nil {
		return fileError(path, err)
	}
	return nil
}

func (b *binder) errNothingFits(kind string, names []string, unbound []int) error {
	wanted := mapped(unbound, func(i int) string { return b.params[i].Name })
	return status.Errorf(status.InvalidArguments, "no %s has the name of an input; it has %s, and the model needs %s", kind, someOf(names), someOf(wanted))
}

// someOf quotes the first of some names.
func someOf(names []string) string {
	const most = 8
	quoted := mapped(names[:min(len(names), most)], func(name string) string { return fmt.Sprintf("%.60q", name) })
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("%d more", len(names)-most))
	}
	return cmp.Or(strings.Join(quoted, ", "), "none")
}

// errMissing lists the inputs that the files have left without an argument.
func (b *binder) errMissing() error {
	missing := mapped(b.unbound(), func(i int) string { return b.params[i].Name })
	if len(missing) == 0 {
		return nil
	}
	return status.Errorf(status.InvalidArguments, "the files of --in have no column or array for %s%s", someOf(missing), suggest.Hint(missing[0], b.unused))
}

// set makes an array the argument of an input, at the input's rank.
func (b *binder) set(i int, a datafile.Array) error {
	p, t := b.params[i], a.Tensor
	if t.IsSparse() {
		var err error
		if t, err = convertToParam(jit.Param{Name: p.Name, Type: p.Type, Matrix: true}, t); err != nil {
			return err
		}
	}
	shape := atRank(t.Shape(), p.Shape, a.FromText)
	fits := func(size, declared int) bool { return declared < 0 || size == declared }
	if !slices.EqualFunc(shape, p.Shape, fits) {
		return status.Errorf(status.InvalidArguments, "the input %q is %s, which cannot take %s", p.Name, p.Decl, describeShape(t, a.FromText))
	}
	b.args[i] = t.Reshape(shape...)
	return nil
}

func describeShape(t tensor.Tensor, isTable bool) string {
	switch {
	case t.IsScalar():
		return "a scalar"
	case isTable:
		return "a table of " + shapeText(t.Shape())
	}
	return "an array of " + shapeText(t.Shape())
}

// atRank adds or drops sizes of 1 to give a shape the declared rank: at the end for a column, and else at the start,
// as for a batch of one. A row of a table also unfolds into the declared sizes.
func atRank(shape, declared []int, isTable bool) []int {
	if isTable && len(shape) == 2 && len(declared) > 2 && slices.Min(declared[1:]) >= 0 {
		cells := 1.0
		for _, size := range declared[1:] {
			cells *= float64(size)
		}
		if cells == float64(shape[1]) {
			return slices.Concat(shape[:1], declared[1:])
		}
	}
	if len(shape) == 1 && len(declared) == 2 && declared[1] == 1 || len(shape) == 2 && len(declared) == 1 && shape[1] == 1 {
		return []int{shape[0], 1}[:len(declared)]
	}
	for len(shape) > len(declared) && shape[0] == 1 {
		shape = shape[1:]
	}
	return append(slices.Repeat([]int{1}, max(len(declared)-len(shape), 0)), shape...)
}
