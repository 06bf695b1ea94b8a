package codegen

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// shelf is Go source of opcc's own, from which a generated package copies declarations under new names.
type shelf struct {
	imports []string
	decls   []*declaration
	byName  map[string][]*declaration // a type's name brings its methods
}

// declaration is one at the top level, with the blank lines and the comments before it.
type declaration struct{ text string }

// readShelf reads the files of one package.
func readShelf(files fs.FS) (*shelf, error) {
	s := &shelf{}
	return s, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return s.add(string(text))
	})
}

func (s *shelf) add(text string) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = regexp.MustCompile(`\b(scalar|csr|sysmem)\.([A-Z])`).ReplaceAllString(text, "rt$2")
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if !strings.Contains(path, "/internal/data/") {
			s.imports = append(s.imports, path)
		}
	}
	endOfLine := func(pos token.Pos) int {
		at := int(pos - file.FileStart)
		return at + strings.IndexByte(text[at:], '\n')
	}
	start := endOfLine(file.Name.End())
	for _, decl := range file.Decls {
		end := endOfLine(decl.End())
		s.put(&declaration{text[start:end]}, namesOf(decl))
		start = end
	}
	return nil
}

// put leaves out what declares no name, which is the imports.
func (s *shelf) put(d *declaration, names []*ast.Ident) {
	if s.byName == nil {
		s.byName = map[string][]*declaration{}
	}
	if names != nil {
		s.decls = append(s.decls, d)
	}
	for _, name := range names {
		s.byName[name.Name] = append(s.byName[name.Name], d)
	}
}

// namesOf returns the names that a declaration makes or, for a method, that of its type.
func namesOf(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			return []*ast.Ident{decl.Name}
		}
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return []*ast.Ident{name}
			}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// renameIn renames those of the shelf's names in a text that match a pattern.
func (s *shelf) renameIn(text string, pattern *regexp.Regexp, rename func(string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if name := strings.Trim(match, "/ []"); s.byName[name] != nil {
			return strings.Replace(match, name, rename(name), 1)
		}
		return match
	})
}

// lexeme is a token of Go. Only a name, a comment and a period have their text apart from what follows.
type lexeme struct {
	kind       token.Token
	text, rest string
}

// respell returns a declaration after change has seen each token, between those beside it.
func (d *declaration) respell(change func(before, at, after *lexeme)) string {
	file := token.NewFileSet().AddFile("", -1, len(d.text))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(d.text), nil, scanner.ScanComments)
	list := []lexeme{{}}
	for done := 0; list[len(list)-1].kind != token.EOF; {
		pos, kind, text := tokens.Scan()
		switch kind {
		case token.IDENT, token.COMMENT:
		case token.PERIOD:
			text = "."
		default:
			text = ""
		}
		at := max(file.Offset(pos), done) // a semicolon that Go inserts may lie inside a comment
		list[len(list)-1].rest = d.text[done:at]
		list, done = append(list, lexeme{kind: kind, text: text}), at+len(text)
	}
	var out strings.Builder
	for i := range len(list) - 1 {
		if i > 0 {
			change(&list[i-1], &list[i], &list[i+1])
		}
		out.WriteString(list[i].text + list[i].rest)
	}
	return out.String()
}
