package bundle

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// renamer rewrites one declaration. It edits the text, which keeps the comments and the layout.
type renamer struct {
	*loader
	file  *sourceFile
	decl  *Decl
	edits []edit
	err   error
}

type edit struct {
	from, to token.Pos
	text     string
}

// initName stands for the init functions of a package. It is no identifier, so it collides with none.
func initName(pkg *types.Package) string { return pkg.Path() + ".init" }

func (l *loader) addDecls(f *sourceFile) error {
	var blank []Import
	for _, spec := range f.Imports {
		switch importPath, _ := strconv.Unquote(spec.Path.Value); {
		case spec.Name == nil || l.packages[importPath] != nil:
		case spec.Name.Name == "_":
			blank = append(blank, Import{"_", importPath})
		case spec.Name.Name == ".":
			return fmt.Errorf("%v: cannot bundle a dot import", l.fset.Position(spec.Pos()))
		}
	}
	for _, decl := range f.Decls {
		doc, names := declared(decl)
		if names == nil {
			continue
		}
		d := &Decl{Package: f.pkg.Path(), File: f.name, Imports: slices.Clone(blank), uses: []string{initName(f.pkg)}}
		r := &renamer{loader: l, file: f, decl: d}
		if ast.Inspect(decl, r.visit); r.err != nil {
			return r.err
		}
		start := decl.Pos()
		if doc != nil {
			start = doc.Pos()
		}
		r.renameInComments(start, decl.End())
		d.Text = r.apply(start, decl.End())
		l.decls = append(l.decls, d)
		for _, id := range names {
			name := l.Name(d.Package, id.Name)
			if id.Name == "init" {
				name = initName(f.pkg)
			}
			l.byName[name] = append(l.byName[name], d)
		}
	}
	return nil
}

// declared returns the doc comment of a declaration, and the names that it declares or, for a method, that of its type.
func declared(decl ast.Decl) (doc *ast.CommentGroup, names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			return decl.Doc, []*ast.Ident{decl.Name}
		}
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return decl.Doc, []*ast.Ident{name}
			}
		}
	case *ast.GenDecl:
		doc = decl.Doc
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return doc, names
}

func (r *renamer) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.SelectorExpr:
		if id, ok := n.X.(*ast.Ident); ok {
			if imported, ok := r.resolve(id).(*types.PkgName); ok {
				r.qualified(n, imported)
				return false
			}
		}
		ast.Inspect(n.X, r.visit)
		r.member(n.Sel)
		return false
	case *ast.KeyValueExpr:
		if key, ok := n.Key.(*ast.Ident); ok {
			r.member(key)
			ast.Inspect(n.Value, r.visit)
			return false
		}
	case *ast.Ident:
		r.rename(n, r.resolve(n))
	}
	return true
}

// resolve returns the object of an identifier that is neither a selector nor a key. The checker skips some operands of
// an expression that involves a stub, such as the T of x.(T), so those are looked up in their scope.
func (r *renamer) resolve(id *ast.Ident) types.Object {
	if object := r.info.Uses[id]; object != nil {
		return object
	}
	if object, defines := r.info.Defs[id]; defines {
		return object
	}
	_, object := r.file.pkg.Scope().Innermost(id.Pos()).LookupParent(id.Name, id.Pos())
	return object
}

// member renames a selector or a key. It has no object if the type that it belongs to came through a stub. That matters
// only if it could be an embedded field, since no other member takes a prefix.
func (r *renamer) member(id *ast.Ident) {
	object := r.info.Uses[id]
	if object == nil {
		for field := range r.embedded {
			if field.Name() == id.Name && (field.Exported() || field.Pkg() == r.file.pkg) {
				r.err = fmt.Errorf("%v: cannot tell whether %s is an embedded field; declare the type of its operand", r.fset.Position(id.Pos()), id.Name)
			}
		}
	}
	r.rename(id, object)
}

func (r *renamer) rename(id *ast.Ident, object types.Object) {
	s, isTopLevel := r.symbolOf(object)
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		s, isTopLevel = r.embedded[field.Origin()]
	}
	switch {
	case isTopLevel:
		r.refer(id, s)
	case r.taken[id.Name] && !id.IsExported(): // it would shadow a new name, or collide with an embedded field
		if r.displaced[id.Name] == "" {
			r.displaced[id.Name] = r.fresh(id.Name)
		}
		r.edits = append(r.edits, edit{id.Pos(), id.End(), r.displaced[id.Name]})
	}
}

// refer replaces a node by the new name of a symbol.
func (r *renamer) refer(n ast.Node, s symbol) {
	r.decl.uses = append(r.decl.uses, r.names[s])
	r.edits = append(r.edits, edit{n.Pos(), n.End(), r.names[s]})
}

// qualified rewrites a name of another package. An import keeps its name, unless that now means something else.
func (r *renamer) qualified(n *ast.SelectorExpr, imported *types.PkgName) {
	pkg := imported.Imported()
	if r.packages[pkg.Path()] != nil {
		r.refer(n, symbol{pkg.Path(), n.Sel.Name})
		return
	}
	original := Import{imported.Name(), pkg.Path()}
	name := r.aliases[original]
	if name == "" {
		if name = imported.Name(); r.importPath[name] != "" || r.taken[name] || types.Universe.Lookup(name) != nil {
			name = r.fresh(name)
		}
		r.aliases[original], r.importPath[name] = name, pkg.Path()
	}
	r.edits = append(r.edits, edit{n.X.Pos(), n.X.End(), name})
	if name == pkg.Name() {
		name = ""
	}
	r.decl.Imports = append(r.decl.Imports, Import{name, pkg.Path()})
}

// mention matches the first word of a comment, or the start of a doc link.
var mention = regexp.MustCompile(`^// (\w+) |\[(\w+)[].]`)

func (r *renamer) renameInComments(from, to token.Pos) {
	for _, group := range r.file.Comments {
		if group.Pos() < from || group.End() > to {
			continue
		}
		for i, c := range group.List {
			for _, m := range mention.FindAllStringSubmatchIndex(c.Text, -1) {
				start, end := max(m[2], m[4]), max(m[3], m[5])
				if name := r.Name(r.decl.Package, c.Text[start:end]); name != "" && (i == 0 || m[2] < 0) {
					r.edits = append(r.edits, edit{c.Pos() + token.Pos(start), c.Pos() + token.Pos(end), name})
				}
			}
		}
	}
}

// apply returns a range of the file, edited.
func (r *renamer) apply(from, to token.Pos) string {
	slices.SortFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var text strings.Builder
	for _, e := range append(r.edits, edit{from: to}) {
		text.WriteString(r.file.text[from-r.file.FileStart : e.from-r.file.FileStart])
		text.WriteString(e.text)
		from = e.to
	}
	return text.String()
}
