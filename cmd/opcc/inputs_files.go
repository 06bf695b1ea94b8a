package main

import (
	"context"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// inputFiles reads the files of --in. For a file that will be read in blocks it returns only the first rows, which are
// enough to bind it to a parameter, and records how to read the rest.
type inputFiles struct {
	ctx    context.Context
	stores *blockfile.Stores // nil if every file is read whole
	cache  datafile.Cache
	held   int // bytes
	tables []*inputTable
}

// inputTable is a file that is read in blocks.
type inputTable struct {
	store blockfile.Store
	spec  blockfile.Spec
	// For each of its arrays:
	params      []string
	sampledRows []int
}

// choose returns the table of a file that is read in blocks. Otherwise it calls whole, and returns nil.
func (f *inputFiles) choose(path string, o datafile.Options, isTall bool, whole func(datafile.Options) error) (*inputTable, error) {
	if f.stores == nil || !isTall {
		return nil, whole(o)
	}
	for _, t := range f.tables {
		if t.spec.Path == path && t.spec.Format != blockfile.Binary { // whose arrays may differ in their rows
			return t, nil
		}
	}
	store, sample, err := f.stores.Choose(f.ctx, path, o, f.held, whole)
	if sample == nil || err != nil {
		return nil, err
	}
	f.tables = append(f.tables, &inputTable{store: store, spec: blockfile.Spec{Sample: sample}})
	return f.tables[len(f.tables)-1], nil
}

// isTall reports whether a parameter takes any number of rows.
func isTall(p jit.Param) bool { return p.Matrix && !p.Sparse && p.Shape[0] < 0 }

func (f *inputFiles) took(t *inputTable, read blockfile.Read, params []jit.Param, arrays ...datafile.Array) {
	for i, a := range arrays {
		if t == nil {
			f.held += len(a.Tensor.Bytes()) + tensor.String.Size()*len(tensor.Cells[string](a.Tensor))
		} else {
			t.params, t.sampledRows = append(t.params, params[i].Name), append(t.sampledRows, a.Tensor.Rows())
		}
	}
	if t != nil && len(arrays) > 0 {
		t.spec.Reads = append(t.spec.Reads, read)
	}
}

func (f *inputFiles) array(p jit.Param, path string, o datafile.Options) (a datafile.Array, err error) {
	t, err := f.choose(path, o, isTall(p), func(o datafile.Options) (err error) {
		a, err = framefile.ReadArray(&f.cache, path, o)
		return err
	})
	if t != nil {
		a, err = t.spec.Array(o)
	}
	if err == nil {
		f.took(t, blockfile.Read{Options: o}, []jit.Param{p}, a)
	}
	return a, err
}

// list describes the arrays of a file for some parameters.
func (f *inputFiles) list(params []jit.Param, path string, o datafile.Options) (infos []datafile.Info, err error) {
	t, err := f.choose(path, o, slices.ContainsFunc(params, isTall), func(o datafile.Options) (err error) {
		infos, err = listArrays(path, o)
		return err
	})
	if t != nil {
		return listArrays(path, t.spec.Reading(o))
	}
	return infos, err
}

// columns reads columns of a CSV file by their names. pick gets the header, and returns the selections with the parameter
// that each is for.
func (f *inputFiles) columns(params []jit.Param, path string, o datafile.Options, known []string, wanted func(string) bool,
	pick func(header []string) ([]datafile.Selection, []jit.Param, error),
) (arrays []datafile.Array, err error) {
	read, picked := blockfile.Read{Options: o, Known: known}, params
	from := func(path string, o datafile.Options) (err error) {
		arrays, err = datafile.ReadColumns(path, o, wanted, func(header []string) (_ []datafile.Selection, err error) {
			read.Names = slices.DeleteFunc(slices.Clone(header), func(name string) bool { return !wanted(name) })
			read.Selections, picked, err = pick(header)
			return read.Selections, err
		})
		return err
	}
	t, err := f.choose(path, o, slices.ContainsFunc(params, isTall), func(o datafile.Options) error { return from(path, o) })
	if t != nil {
		err = from(t.spec.PathOf(t.spec.Parts[0]), t.spec.Reading(o))
	}
	if err == nil {
		f.took(t, read, picked, arrays...)
	}
	return arrays, err
}

// isTable reports whether a path is a CSV file whose columns are picked by their names. A folder of parts is not: it is
// read as a frame.
func isTable(path string, o datafile.Options) bool {
	return datafile.IsCSV(path, o) && !framefile.IsFolder(path, o)
}
