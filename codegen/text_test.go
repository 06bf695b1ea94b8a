package codegen_test

import (
	"fmt"
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
)

// awkwardTexts would each be code or a directive, with the word "leak" in it, if it left its place.
var awkwardTexts = []string{
	"go:generate leak", "go:build leak", "//go:linkname leak", "line leak.go:1", "+build leak", "export leak", "#include \"leak\"",
	"*/ leak /*", "/*line leak:1*/", "\" + leak + \"", "\\\" + leak //", "%s %[9]d leak", "\u2028//go:embed leak", "\ufeff leak", "\u202e leak",
	"\n//go:generate leak\n", "\r//go:generate leak\r", "\n#define leak\n", "\n}\nfunc leak() {", "` + leak + `",
}

// planWith puts a text wherever a plan may hold one, each time without what would end it there.
func planWith(text string) string {
	name := strings.NewReplacer("`", "", "\n", "", "\r", "").Replace(text)
	comment := strings.NewReplacer("\n", "\n#", "\r", "").Replace(text)
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text)
	return fmt.Sprintf("const `c%[1]s` = seq(1, 3)\n#%[2]s\n"+
		"func `f%[1]s`(`x%[1]s`: f32[`n%[1]s`, 1], s: string = \"%[3]s\") -> (`y%[1]s`: f32[`n%[1]s`, 1], u: string) {\n"+
		"  if (s == \"%[3]s\") { stop(\"%[3]s\") }\n"+
		"  `v%[1]s` = `x%[1]s` + sum(`x%[1]s` * t(`c%[1]s`))\n  `y%[1]s` = `v%[1]s` / max(`v%[1]s`)\n  u = \"%[3]s\"\n}\n", name, comment, quoted)
}

var (
	// Where a tool takes a comment for a directive, or vet for a misspelt one.
	directive = regexp.MustCompile(`^(//[a-z0-9]+:[a-z0-9]|//line |//export |//extern |//\s*(\+build|go:)|/\*line )`)
	position  = regexp.MustCompile(`^/\*line ([^\n]*\.ir)?:\d+:1\*/$`)
	// The lines that a .s file may have.
	assemblyLine = regexp.MustCompile(`^(#include "textflag.h"|#line \d+ "[\w./\\-]*"|//go:build gc && !purego|\t?// [^\n]*|\w+:|(TEXT|DATA|GLOBL) [^#"/;]*(/8, \$\w+)?|\t([A-Z][\w.]*( [^#"/;]*(/\* [^*/]* \*/)?)?(; )?)+|)\n$`)
)

func requireTextStaysText(t *testing.T, name string, data []byte) {
	switch path.Ext(name) {
	case ".s":
		for line := range strings.Lines(string(data)) {
			if !assemblyLine.MatchString(line) {
				require.Fail(t, "an unexpected line", "%s: %q", name, line)
			}
		}
	case ".go":
		var tokens scanner.Scanner
		tokens.Init(token.NewFileSet().AddFile(name, -1, len(data)), data, nil, scanner.ScanComments)
		for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
			isDirective := kind == token.COMMENT && directive.MatchString(text) && !position.MatchString(text)
			if kind == token.IDENT && text == "leak" || isDirective && strings.Contains(text, "leak") {
				require.Fail(t, "text became code", "%s: %q", name, text)
			}
		}
		require.Zero(t, tokens.ErrorCount, name)
	}
}

func TestTextFromAPlanStaysText(t *testing.T) {
	for _, text := range awkwardTexts {
		for _, f := range generate(t, strings.ReplaceAll(text, "/", "")+".ir", planWith(text)) {
			requireTextStaysText(t, f.Name, f.Data)
		}
	}
}

func TestAwkwardTextComesBackAsItWas(t *testing.T) {
	t.Parallel()
	text := strings.Join(awkwardTexts, " ")
	prog, err := compiler.Compile(strings.ReplaceAll(text, "/", ""), planWith(text)+"func call(x: f32[n], s: string) -> (u: string) {\n"+
		"  [y, u] = `f"+strings.NewReplacer("`", "", "\n", "", "\r", "").Replace(text)+"`(x, s)\n}", compiler.Options{})
	require.NoError(t, err)
	m := gentest.New(t)
	m.Generate("awkward", prog)
	m.WriteFile("main.go", `package main

import (
	"fmt"

	"user/awkward"
)

func main() {
	u, err := awkward.Call(nil, "")
	fmt.Print(u, err)
	_, err = awkward.Call(nil, u)
	fmt.Print(err)
}
`)
	m.Vet()
	require.Empty(t, m.Go(nil, "generate", "./..."))
	stopped, found := strings.CutPrefix(m.Run(m.Build()), text+"<nil>")
	require.True(t, found, stopped)
	require.Contains(t, stopped, text)
}
