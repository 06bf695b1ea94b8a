// Package bundle merges the source of several Go packages into one, as golang.org/x/tools/cmd/bundle does for a single
// package. Package-level names get a prefix, qualifiers between the packages are dropped, and only the declarations that
// some roots reach are kept.
//
// It needs no Go toolchain: identifiers are resolved by go/types, with stubs for the packages that are not bundled.
package bundle

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
)

// Package is a package to bundle.
type Package struct {
	Path string // its import path
	// Prefix goes before its package-level names, which are capitalized. If it is empty they stay as they are.
	Prefix string
	// Files holds its source at the top level. Files for different systems may declare the same names.
	Files fs.FS
}

// Import is an import of a package that is not bundled.
type Import struct {
	Alias string // empty if the package goes by its own name
	Path  string
}

// Decl is a top-level declaration, under the new names.
type Decl struct {
	Package, File string // where it came from
	Text          string // with its doc comment
	Imports       []Import

	uses []string // the new names of the package-level objects that it mentions
}

// Bundle holds the renamed declarations of some packages. It is safe for concurrent use.
type Bundle struct {
	names  map[symbol]string
	decls  []*Decl
	byName map[string][]*Decl // by new name; a type's name also gives its methods
}

// symbol is a package-level name in the original source.
type symbol struct{ path, name string }

// Name returns the new name of a package-level object, or "" if there is no such object. It does not depend on the
// packages that were loaded after the object's own.
func (b *Bundle) Name(path, name string) string { return b.names[symbol{path, name}] }

// Declares reports whether a name is one of the new ones.
func (b *Bundle) Declares(name string) bool { return b.byName[name] != nil }

// Reachable returns, in source order, the declarations of the given new names and all that they need.
// A type needs all its methods, since an interface may call them, and any declaration needs its package's init functions.
func (b *Bundle) Reachable(roots []string) []*Decl {
	reached := map[*Decl]bool{}
	for work := slices.Clone(roots); len(work) > 0; work = work[1:] {
		for _, d := range b.byName[work[0]] {
			if !reached[d] {
				reached[d] = true
				work = append(work, d.uses...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.decls), func(d *Decl) bool { return !reached[d] })
}

// Imports returns the imports of some declarations, sorted and without repeats.
func Imports(decls []*Decl) []Import {
	set := map[Import]bool{}
	for _, d := range decls {
		for _, i := range d.Imports {
			set[i] = true
		}
	}
	return slices.SortedFunc(maps.Keys(set), func(a, b Import) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Alias, b.Alias))
	})
}
