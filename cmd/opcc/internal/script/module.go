package script

import (
	"cmp"
	_ "embed"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

var (
	//go:embed prelude.dml
	preludeText string
	//go:embed compressed.dml
	compressedText string
)

// The paths that errors give for those.
const (
	preludeName    = "<built-in>"
	compressedName = "<compressed>"
)

// module is the functions of one file, and the namespaces that it sources.
type module struct {
	funcs      map[string]*function
	namespaces map[string]*module
}

func (in *interpreter) newModule(file *syntax.File) *module {
	m := &module{funcs: map[string]*function{}, namespaces: map[string]*module{}}
	in.modules[absolute(file.Source.Name)] = m
	in.watchFor(file)
	for _, decl := range file.Funcs {
		if earlier := m.funcs[decl.Name]; earlier != nil {
			in.pos = decl.Pos
			in.fail("the function %s is already declared on line %d", decl.Name, earlier.Pos.Line)
		}
		m.funcs[decl.Name] = &function{Func: decl, module: m}
	}
	for _, decl := range file.Imports {
		in.pos = decl.Pos
		sourced := in.load(in.findSource(decl))
		if earlier := m.namespaces[decl.Namespace]; earlier != nil && earlier != sourced {
			in.pos = decl.Pos
			in.fail("the namespace %s already stands for another file", decl.Namespace)
		}
		m.namespaces[decl.Namespace], m.namespaces[decl.Path] = sourced, sourced // eval may name it by either
	}
	return m
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// findSource returns the path of a sourced file. A library's scripts name each other from the root of their project, or
// from its folder "scripts", so the search goes up from the file that asks and from the library folders.
func (in *interpreter) findSource(decl *syntax.Import) string {
	path := filepath.FromSlash(decl.Path)
	candidates := []string{path}
	if !filepath.IsAbs(path) {
		folders := []string{decl.Dir, "."}
		for _, start := range append([]string{filepath.Dir(decl.Pos.File.Name)}, in.Libs...) {
			folders = append(folders, start)
			for dir := absolute(start); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
				folders = append(folders, filepath.Dir(dir))
			}
		}
		candidates = nil
		for _, folder := range folders {
			candidates = append(candidates, filepath.Join(folder, path), filepath.Join(folder, "scripts", path))
		}
	}
	i := slices.IndexFunc(candidates, isFile)
	if i < 0 {
		in.fail("cannot find %s from the working directory, the script's folder or a library folder", decl.Path)
	}
	return candidates[i]
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (in *interpreter) load(path string) *module {
	if m := in.modules[absolute(path)]; m != nil {
		return m
	}
	f, err := os.Open(path)
	if err != nil {
		in.fail("%w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, syntax.MaxSourceBytes+1))
	if err != nil {
		in.fail("%w", err)
	}
	return in.parse(path, string(text))
}

func (in *interpreter) prelude() *module { return in.embedded(preludeName, preludeText) }

func (in *interpreter) embedded(name, text string) *module {
	if m := in.modules[absolute(name)]; m != nil {
		return m
	}
	return in.parse(name, text)
}

func (in *interpreter) parse(path, text string) *module {
	file, err := syntax.Parse(path, text, syntax.Script)
	if e, ok := errors.AsType[*status.Error](err); ok {
		panic(in.locate(e, in.calls))
	}
	at := in.pos
	m := in.newModule(file)
	in.pos = at
	return m
}

// namespaced returns a function of a file that the current one, or else the main script, sources.
func (in *interpreter) namespaced(namespace, name string) *function {
	m := in.function.module.namespaces[namespace]
	if m == nil {
		m = in.main.namespaces[namespace]
	}
	if m == nil {
		in.fail("unknown namespace %s%s", namespace, suggest.Hint(namespace, slices.Sorted(maps.Keys(in.function.module.namespaces))))
	}
	if m.funcs[name] == nil {
		in.fail("%s has no function %s%s", namespace, name, suggest.Hint(name, slices.Sorted(maps.Keys(m.funcs))))
	}
	return m.funcs[name]
}

// findExternal returns a function that is not in the current file, or nil. The library's foo is m_foo or f_foo in foo.dml, or s_foo if
// the first argument is a scalar. Library scripts also see each other's helpers, and all see the main script's functions
// and the prelude's.
func (in *interpreter) findExternal(name string, args []value) *function {
	modules := append(slices.Clone(in.library), in.main)
	if path := in.libraryScript(name); path != "" {
		m := in.load(path)
		if modules = slices.Insert(modules, 0, m); !slices.Contains(in.library, m) {
			in.library = append(in.library, m)
		}
	}
	for _, m := range modules {
		onMatrix, onScalar := m.funcs["m_"+name], m.funcs["s_"+name]
		if onMatrix != nil && onScalar != nil && len(args) > 0 {
			if in.settle(&args[0]); args[0].isScalar() {
				return onScalar
			}
		}
		if f := cmp.Or(onMatrix, onScalar, m.funcs["f_"+name], m.funcs[name]); f != nil {
			return f
		}
	}
	return in.prelude().funcs[name]
}

// libraryScript returns the path of the library's file for a function, if there is one.
func (in *interpreter) libraryScript(name string) string {
	stem := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "m_"), "s_"), "f_")
	for _, folder := range in.Libs {
		if path := filepath.Join(folder, stem+".dml"); filepath.Base(stem) == stem && isFile(path) {
			return path
		}
	}
	return ""
}

func (in *interpreter) unknownFunction(name string) {
	known := slices.Concat(opcode.Names(), slices.Collect(maps.Keys(in.function.module.funcs)), slices.Collect(maps.Keys(in.prelude().funcs)))
	for _, folder := range in.Libs {
		entries, _ := os.ReadDir(folder) // a folder that cannot be read offers no hint
		for _, entry := range entries {
			known = append(known, strings.TrimSuffix(entry.Name(), ".dml"))
		}
	}
	hint := suggest.Function(name, known)
	if len(in.Libs) == 0 {
		in.fail("unknown function %s, and no folder of library scripts is given%s", name, hint)
	}
	in.fail("unknown function %s%s", name, hint)
}
