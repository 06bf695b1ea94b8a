package bundle_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen/internal/bundle"
)

func source(path string, texts ...string) bundle.Package {
	files := fstest.MapFS{}
	for i, text := range texts {
		files[fmt.Sprint(i, ".go")] = &fstest.MapFile{Data: []byte(text)}
	}
	return bundle.Package{Path: path, Prefix: "rt", Files: files}
}

const base = `package base

import "text/template"

type Box[T any] struct{ Size T }

// Size is also the name of a field, and of a function of the other package.
func Size() int { return size + len(template.HTMLEscapeString("<")) }

var size int

func init() { size = 1 }

func Unused() {}
`

const top = `package top

import (
	"fmt"
	"html/template"
	"strings"
	"sync"

	"example.com/base"
)

type inner struct{ strings, Size int }

type outer struct {
	inner
	*base.Box[int]
	rtInner int
}

func (o outer) String() string { return "outer" }

func (o outer) base() int { return o.inner.strings }

func (i inner) Size2() int { return i.Size }

func Size() int { return 10 }

func String() string { return strings.ToUpper(string(template.HTML("s"))) }

var pool = sync.Pool{New: func() any { return &inner{Size: 7} }}

func Run() {
	o := outer{inner: inner{strings: 2}, Box: &base.Box[int]{Size: 3}, rtInner: 4}
	rtSize := 6
	fmt.Println(o, o.base(), o.Box.Size, o.rtInner, base.Size(), rtSize, pool.Get().(*inner).Size2(), Size(), String())
	switch Size := any(8).(type) {
	case int:
		base, strings := inner{Size: 9}, o.inner
		fmt.Println(Size, base.Size, strings.strings)
	}
}
`

func TestAnyIdentifierMayBeReused(t *testing.T) {
	b, err := bundle.Load(source("example.com/base", base), source("example.com/top", top))
	require.NoError(t, err)
	run := b.Name("example.com/top", "Run")
	decls := b.Reachable([]string{run})
	var text strings.Builder
	text.WriteString("package main\n")
	for _, i := range bundle.Imports(decls) {
		fmt.Fprintf(&text, "import %s %q\n", i.Alias, i.Path)
	}
	for _, d := range decls {
		fmt.Fprintln(&text, d.Text)
	}
	fmt.Fprintf(&text, "func main() { %s() }\n", run)
	require.Contains(t, text.String(), "// rtSize is also")
	require.NotContains(t, text.String(), "Unused")

	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	file := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(file, []byte(text.String()), 0o600))
	cmd := exec.CommandContext(t.Context(), "go", "run", file)
	cmd.Env = append(os.Environ(), "GOARCH=", "GOOS=")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", out, &text)
	require.Equal(t, "outer 2 3 4 5 6 7 10 S\n8 9 2\n", string(out))
}

func TestFilesForEachSystemShareAName(t *testing.T) {
	b, err := bundle.Load(source("p", "package p\nfunc f() int { return 1 }", "package p\nfunc f() int { g := h; return g }\nconst g, h = 2, 3"))
	require.NoError(t, err)
	var texts []string
	for _, d := range b.Reachable([]string{"rtF"}) {
		texts = append(texts, d.Text)
	}
	require.Equal(t, []string{"func rtF() int { return 1 }", "func rtF() int { g := rtH; return g }", "const rtG, rtH = 2, 3"}, texts)
}

func TestAnEmbeddedFieldBehindAStubIsNotGuessed(t *testing.T) {
	_, err := bundle.Load(source("p", `package p
import "sync"
type A struct{}
type B struct{ A }
func f(p *sync.Pool) A { return p.Get().(B).A }`))
	require.ErrorContains(t, err, "p/0.go:5:45: cannot tell whether A is an embedded field")
}
