// Package pickle reads Python's pickles, of protocols 0 to 5, without importing or running anything.
//
// A value is nil, a bool, an int64, a *big.Int, a float64, a string, or one of this package's types. A call of any
// constructor, other than those of Python's own containers, is recorded as an [Object] for the caller to interpret.
package pickle

import "io"

// Bytes is a bytes or a bytearray. Its contents stay in the file.
type Bytes struct{ *io.SectionReader }

// LongString is a string of more than MaxString bytes. Its contents stay in the file.
type LongString struct{ *io.SectionReader }

// Tuple is a tuple.
type Tuple []any

// List is a list, a set or a frozenset.
type List struct {
	Items []any
	Set   bool
}

// Dict is a dict or an OrderedDict.
type Dict struct{ Pairs []Pair }

// Pair is an item of a dict.
type Pair struct{ Key, Value any }

// Get returns the value of a string key, or nil.
func (d *Dict) Get(key string) any {
	for _, p := range d.Pairs {
		if k, ok := p.Key.(string); ok && k == key {
			return p.Value
		}
	}
	return nil
}

// Global is a class or a function, by name. An extension code is the name in the module "<extension>".
type Global struct{ Module, Name string }

// Object is what a call would have made, and all that the pickle then put in it.
type Object struct {
	Class any // what is called, usually a Global
	Args  Tuple
	State any
	List
	Dict
}

// Is reports whether the object is made by module.name.
func (o *Object) Is(module, name string) bool {
	g, ok := o.Class.(Global)
	return ok && g == Global{module, name}
}

// At returns item i, or nil if there is none.
func (t Tuple) At(i int) any {
	if i < len(t) {
		return t[i]
	}
	return nil
}
