package codegen

import (
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/opcc/opcc/internal/runtime/library"
)

const libraryFile = "library.go"

func libraryName(name string) string { return supportName("Lib" + mapFirst(unicode.ToUpper, name)) }

// libraryMention matches a name in the first word of a declaration's comment, or in a link.
var libraryMention = regexp.MustCompile(`^// \w+|\[\w+\]`)

// writeLibrary copies the declarations of package library that the functions reach, with the imports that they need.
func (g *generator) writeLibrary() error {
	if g.library == nil {
		return nil
	}
	from, err := readShelf(library.Source)
	if err != nil {
		return err
	}
	e := excerpt{shelf: from, taken: map[*declaration]string{}}
	for _, name := range g.library {
		e.take(name)
	}
	var text strings.Builder
	for _, d := range from.decls {
		if taken, ok := e.taken[d]; ok {
			text.WriteString("\n\n" + from.renameIn(strings.TrimSpace(taken), libraryMention, libraryName))
		}
	}
	return g.addCopy(libraryFile, "go1.22", e.needs, text.String())
}

// excerpt is the part of a shelf that some names reach.
type excerpt struct {
	*shelf
	taken map[*declaration]string // under the new names
	needs []string                // the paths of its imports
}

// take adds the declarations of a name and all that they mention.
func (e *excerpt) take(name string) {
	for _, d := range e.byName[name] {
		if _, seen := e.taken[d]; !seen {
			e.taken[d] = "" // ends a cycle
			e.taken[d] = d.respell(e.adopt)
		}
	}
}

// adopt renames what a declaration takes from its own package and from package rt, and takes what it needs.
func (e *excerpt) adopt(before, at, after *lexeme) {
	if at.kind != token.IDENT || before.kind == token.PERIOD {
		return
	}
	imported := slices.IndexFunc(e.imports, func(p string) bool { return path.Base(strings.TrimSuffix(p, "/v2")) == at.text })
	switch qualifies := after.kind == token.PERIOD; {
	case qualifies && at.text == "rt":
		at.text, after.text = supportPrefix, ""
	case qualifies && imported >= 0:
		e.needs = append(e.needs, e.imports[imported])
	case e.byName[at.text] != nil:
		e.take(at.text)
		at.text = libraryName(at.text)
	}
}
