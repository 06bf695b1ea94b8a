package codegen

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/codegen/internal/bundle"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/data/treetable"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// A generated package cannot import the runtime, and cannot have subpackages since its own import path is unknown.
// So the declarations that it needs are bundled into it, under names that start with supportPrefix.
const (
	supportPrefix = "rt"
	libraryFile   = "library.go"
	internalPath  = "github.com/opcc/opcc/internal/"
)

var (
	scalarPackage  = bundle.Package{Path: internalPath + "data/scalar", Prefix: supportPrefix, Files: scalar.Source}
	csrPackage     = bundle.Package{Path: internalPath + "data/csr", Prefix: supportPrefix, Files: csr.Source}
	sysmemPackage  = bundle.Package{Path: internalPath + "data/sysmem", Prefix: supportPrefix, Files: sysmem.Source}
	rtPackage      = bundle.Package{Path: internalPath + "runtime/rt", Prefix: supportPrefix, Files: rt.Source}
	lanesPackage   = bundle.Package{Path: internalPath + "backend/portable", Files: portable.Support}
	treePackage    = bundle.Package{Path: internalPath + "data/treetable", Prefix: supportPrefix + "Tree", Files: treetable.Source}
	libraryPackage = bundle.Package{Path: internalPath + "runtime/library", Prefix: supportPrefix + "Lib", Files: library.Source}

	// The library is larger than the rest together, so only plans that call it pay for loading it.
	runtimeBundle = sync.OnceValue(func() *bundle.Bundle { return loadRuntime() })
	libraryBundle = sync.OnceValue(func() *bundle.Bundle { return loadRuntime(treePackage, libraryPackage) })
)

func loadRuntime(more ...bundle.Package) *bundle.Bundle {
	b, err := bundle.Load(append([]bundle.Package{scalarPackage, csrPackage, sysmemPackage, rtPackage, lanesPackage}, more...)...)
	if err != nil {
		panic(err) // the source is opcc's own
	}
	return b
}

func bundled(b *bundle.Bundle, p bundle.Package, name string) *jen.Statement {
	renamed := b.Name(p.Path, name)
	if renamed == "" {
		panic("codegen: " + p.Path + " has no " + name)
	}
	return jen.Id(renamed)
}

// rtName, scalarName and csrName refer to a name of the package in question.
func rtName(name string) *jen.Statement     { return bundled(runtimeBundle(), rtPackage, name) }
func scalarName(name string) *jen.Statement { return bundled(runtimeBundle(), scalarPackage, name) }
func csrName(name string) *jen.Statement    { return bundled(runtimeBundle(), csrPackage, name) }

// libraryName refers to a name of package library.
func (g *generator) libraryName(name string) *jen.Statement {
	g.usesLibrary = true
	return bundled(libraryBundle(), libraryPackage, name)
}

// supportFiles are in every package, even if empty. The suffix of a name is a build constraint too.
var supportFiles = [...]struct{ name, constraint string }{
	{"support.go", ""},
	{"support_linux.go", ""},
	{"support_darwin.go", ""},
	{"support_windows.go", ""},
	{"support_other.go", "!linux && !darwin && !windows"},
}

// writeSupport bundles the declarations that the files so far reach.
func (g *generator) writeSupport() error {
	b := scalar.Choose(g.usesLibrary, libraryBundle, runtimeBundle)()
	byFile := map[string][]*bundle.Decl{}
	for _, d := range b.Reachable(g.namesFrom(b)) {
		name := "support.go"
		if system, ok := strings.CutPrefix(d.File, "system_"); ok {
			name = "support_" + system
		} else if d.Package == libraryPackage.Path {
			name = libraryFile
		}
		byFile[name] = append(byFile[name], d)
	}
	for _, f := range supportFiles {
		if err := g.addDecls(f.name, f.constraint, byFile[f.name]); err != nil {
			return err
		}
	}
	if !g.usesLibrary {
		return nil
	}
	return g.addDecls(libraryFile, "go1.22", byFile[libraryFile])
}

// namesFrom returns the bundle's names that occur in the Go files so far.
func (g *generator) namesFrom(b *bundle.Bundle) (names []string) {
	for _, f := range g.files {
		if !strings.HasSuffix(f.Name, ".go") {
			continue
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(f.Data)), f.Data, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.IDENT && b.Declares(text) && !slices.Contains(names, text) {
				names = append(names, text)
			}
		}
	}
	return names
}

func (g *generator) addDecls(name, constraint string, decls []*bundle.Decl) error {
	f := g.newFile(constraint)
	if imports := bundle.Imports(decls); imports != nil {
		f.Id("import").DefsFunc(func(group *jen.Group) {
			for _, i := range imports {
				group.Id(i.Alias).Lit(i.Path)
			}
		})
	}
	for _, d := range decls {
		f.Line().Id(d.Text)
	}
	return g.add(name, f)
}
