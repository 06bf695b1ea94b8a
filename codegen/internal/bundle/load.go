package bundle

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// loader parses and type-checks the packages, and chooses the new names.
type loader struct {
	*Bundle
	fset     *token.FileSet
	info     types.Info
	packages map[string]*types.Package // the bundled ones, by path
	files    []*sourceFile

	spellings  map[string]bool         // every identifier of the source, and every name that fresh has made
	taken      map[string]bool         // the new package-level names
	displaced  map[string]string       // new names for the locals and members that are spelled like one of those
	embedded   map[types.Object]symbol // the fields that embed a package-level type, and so share its name
	importPath map[string]string       // by the name that an import has in the bundle
	aliases    map[Import]string       // that name, by the name and the path in the source
}

type sourceFile struct {
	*ast.File
	pkg        *types.Package
	name, text string
}

// Load reads packages, each of which comes after those of them that it imports.
func Load(packages ...Package) (*Bundle, error) {
	l := &loader{
		Bundle: &Bundle{names: map[symbol]string{}, byName: map[string][]*Decl{}},
		fset:   token.NewFileSet(), packages: map[string]*types.Package{},
		info:      types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		spellings: map[string]bool{}, taken: map[string]bool{}, displaced: map[string]string{},
		embedded: map[types.Object]symbol{}, importPath: map[string]string{}, aliases: map[Import]string{},
	}
	for _, p := range packages {
		if err := l.check(p); err != nil {
			return nil, err
		}
		l.chooseNames(p)
	}
	for id, object := range l.info.Defs {
		l.spellings[id.Name] = true
		if field, ok := object.(*types.Var); ok && field.Embedded() {
			if s, ok := l.symbolOf(l.info.Uses[id]); ok {
				l.embedded[field] = s
			}
		}
	}
	for _, f := range l.files {
		if err := l.addDecls(f); err != nil {
			return nil, err
		}
	}
	return l.Bundle, nil
}

// check ignores type errors. The source is known to compile, so they come from the stubs and from the files for other systems.
func (l *loader) check(p Package) error {
	names, err := fs.Glob(p.Files, "*.go")
	if err != nil {
		return err
	}
	pkg := types.NewPackage(p.Path, "")
	var syntax []*ast.File
	for _, name := range names {
		data, err := fs.ReadFile(p.Files, name)
		if err != nil {
			return err
		}
		text := strings.ReplaceAll(string(data), "\r\n", "\n") // git may have changed the line endings
		file, err := parser.ParseFile(l.fset, path.Join(p.Path, name), text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		syntax, l.files = append(syntax, file), append(l.files, &sourceFile{file, pkg, name, text})
	}
	config := types.Config{Importer: l, Error: func(error) {}}
	_ = types.NewChecker(&config, l.fset, pkg, &l.info).Files(syntax)
	l.packages[p.Path] = pkg
	return nil
}

var (
	errNotBundled = errors.New("not bundled")
	majorVersion  = regexp.MustCompile(`/v\d+$`)
)

// Import returns a bundled package, or else an empty stub with an error, which makes go/types accept any name in it.
// A package that is not named after its folder must be imported under an alias.
func (l *loader) Import(importPath string) (*types.Package, error) {
	if pkg := l.packages[importPath]; pkg != nil {
		return pkg, nil
	}
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	return types.NewPackage(importPath, path.Base(majorVersion.ReplaceAllString(importPath, ""))), errNotBundled
}

// chooseNames numbers the names that would collide. Exported ones sort first, and so keep the plain spelling.
func (l *loader) chooseNames(p Package) {
	for _, old := range l.packages[p.Path].Scope().Names() {
		name := old
		if p.Prefix != "" {
			letters := []rune(cmp.Or(strings.ReplaceAll(old, "_", ""), "x"))
			letters[0] = unicode.ToUpper(letters[0])
			name = p.Prefix + string(letters)
		}
		name = numbered(name, func(s string) bool { return l.taken[s] })
		l.names[symbol{p.Path, old}], l.taken[name] = name, true
	}
}

// fresh returns a variant of a name that is used nowhere.
func (l *loader) fresh(name string) string {
	name = numbered(name, func(s string) bool { return s == name || l.taken[s] || l.spellings[s] || l.importPath[s] != "" })
	l.spellings[name] = true
	return name
}

func numbered(base string, isTaken func(string) bool) string {
	name := base
	for n := 2; isTaken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// symbolOf returns the symbol of an object, if that is at the top level of a bundled package.
func (l *loader) symbolOf(object types.Object) (symbol, bool) {
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return symbol{}, false
	}
	s := symbol{object.Pkg().Path(), object.Name()}
	return s, l.names[s] != ""
}
