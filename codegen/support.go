package codegen

import (
	"go/token"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/data/csr"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// supportPrefix begins the name of all that a generated package takes from package rt.
const supportPrefix = "rt"

func supportName(name string) string { return supportPrefix + mapFirst(unicode.ToUpper, name) }

// support refers to a name of package rt.
func support(name string) *jen.Statement { return jen.Id(supportName(name)) }

// supportMention matches a name in the first word of a comment, in a link, or in mixed case.
var supportMention = regexp.MustCompile(`^// \w+|\[\w+\]|\b\w*[a-z][A-Z]\w*`)

// systems are those for which package rt has a file, each with its build constraint.
var systems = [...]struct{ name, constraint string }{
	{"linux", ""}, {"darwin", ""}, {"windows", ""}, {"other", "!linux && !darwin && !windows"},
}

// writeSupport copies package rt, and what the plain Go kernels need, into one file and a small one for each system.
func (g *generator) writeSupport() error {
	common, err := readShelf(rt.Source)
	if err != nil {
		return err
	}
	perSystem := &shelf{}
	for _, files := range []fs.FS{scalar.Source, csr.Source, sysmem.Source} {
		names, _ := fs.Glob(files, "*.go")
		for _, name := range names {
			text, _ := fs.ReadFile(files, name)
			if err := scalar.Choose(strings.HasPrefix(name, "system_"), perSystem, common).add(string(text)); err != nil {
				return err
			}
		}
	}
	all := &shelf{byName: maps.Clone(common.byName)}
	maps.Copy(all.byName, perSystem.byName)
	var lanes shelf
	if err := lanes.add(portable.Support); err != nil {
		return err
	}
	text := common.prefixed(all)
	for _, d := range lanes.decls {
		text.WriteString(d.text)
	}
	if err := g.addCopy("support.go", "", slices.Concat(common.imports, lanes.imports), text.String()); err != nil {
		return err
	}
	for _, system := range systems {
		var own shelf
		source, err := sysmem.Source.ReadFile("system_" + system.name + ".go")
		if err == nil {
			err = own.add(string(source))
		}
		if err == nil {
			err = g.addCopy("support_"+system.name+".go", system.constraint, own.imports, own.prefixed(all).String())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prefixed returns the declarations, with supportPrefix before the names of package rt, which all holds.
func (s *shelf) prefixed(all *shelf) *strings.Builder {
	var text strings.Builder
	for _, d := range s.decls {
		text.WriteString(d.respell(func(_, at, _ *lexeme) {
			if at.kind == token.COMMENT {
				at.text = all.renameIn(at.text, supportMention, supportName)
			} else if all.byName[at.text] != nil { // a field or a variable of that spelling too, which changes no meaning
				at.text = supportName(at.text)
			}
		}))
	}
	return &text
}

// addCopy adds a file of declarations from shelves.
func (g *generator) addCopy(name, constraint string, imports []string, text string) error {
	f := g.newFile(constraint)
	if imports != nil {
		f.Id("import").DefsFunc(func(group *jen.Group) {
			for _, path := range imports { // formatting sorts them and drops repeats
				group.Lit(path)
			}
		})
	}
	f.Id(text)
	return g.add(name, f)
}
