package format

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

// defaultKey is NumPy's key for an array that is saved without one.
const defaultKey = "arr_0"

// update writes arrays to a file of a format with keys, and keeps the others that it held.
func (f *format) update(w io.Writer, old *io.SectionReader, o Options, arrays []array.Array) error {
	limit := o.Limit()
	content := limit.Watch(old, old.Size())
	// A name whose format is given at each write may change its format, unless it holds arrays by key.
	if o.Format != "" && len(arrays) == 1 && arrays[0].Key == "" {
		if signature(content, limit) != "pickle" && namedKeys(content, limit) == nil {
			content = limit.Watch(old, 0)
		}
	}
	container, err := f.open(content, limit)
	if err != nil {
		return fmt.Errorf("its other arrays could not be kept, as it cannot be read as %s; delete it or pick another name: %w", f.name, err)
	}
	if arrays, err = f.withKeys(arrays, container.Keys()); err != nil {
		return err
	}
	return container.Write(w, arrays)
}

// namedKeys returns the keys that a user has given to the arrays of a .npz or safetensors file, and nil for any other file.
func namedKeys(content array.Section, limit array.Limit) (keys []string) {
	if f := find(signature(content, limit)); f != nil && f.open != nil {
		if container, err := f.open(content, limit); err == nil {
			keys = container.Keys()
		}
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return key != "" && key != defaultKey }) {
		return nil
	}
	return keys
}

// CheckHoldsNoKeys refuses to replace a file of arrays by key with one in a format that has no keys.
func CheckHoldsNoKeys(path string, limit array.Limit) error {
	var keys []string
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // writing reports any other error
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			keys = namedKeys(limit.Watch(f, info.Size()), limit)
		}
	}
	if keys != nil {
		return array.Invalid("it holds arrays by key, such as %s, which this format would lose; delete it or pick another name", quoted(keys))
	}
	return nil
}

// withKeys gives each array the key that it is stored under, in a file that has the keys held.
// A sparse matrix that has a .npz file to itself gets the empty key, as it has when it is read.
func (f *format) withKeys(arrays []array.Array, held []string) ([]array.Array, error) {
	arrays, seen := slices.Clone(arrays), map[string]bool{}
	hasSciPyForm := f.name != "safetensors"
	holdsSciPy := hasSciPyForm && slices.Equal(held, []string{""})
	for i, a := range arrays {
		key := cmp.Or(a.Key, a.Name, defaultKey)
		alone := len(arrays) == 1 && (holdsSciPy || !slices.ContainsFunc(held, func(other string) bool { return other != key }))
		switch unnamed := a.Key == "" && a.Name == ""; {
		case seen[key] || unnamed && len(arrays) > 1:
			return nil, array.Invalid("each array needs a key of its own, which %q is not", cmp.Or(a.Key, a.Name))
		case unnamed && !alone:
			return nil, array.Invalid("it holds arrays by key, such as %s; give this one a key too, or delete the file", quoted(held))
		case a.Sparse() && a.Key == "" && alone && hasSciPyForm:
			key = ""
		case holdsSciPy && !unnamed:
			return nil, array.Invalid("it holds a sparse matrix by SciPy, beside which %.200q cannot be stored; delete it or pick another name", key)
		}
		arrays[i].Key, seen[key] = key, true
	}
	return arrays, nil
}
