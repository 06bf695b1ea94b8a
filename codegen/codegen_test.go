package codegen_test

import (
	_ "embed"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
)

var (
	//go:embed testdata/sample.ir
	samplePlan string
	//go:embed testdata/main.go
	sampleMain string
)

const sampleOutput = `0 <nil>
768 <nil>
1.048576e+06 <nil>
[0.090 0.245 0.665 0.333 0.333 0.333] <nil>
<nil> [1 2 4 6] [1 2 3 4]
<nil> [0 3 1 4 2 5]
<nil> [0.5 -4 -0.5 4]
<nil> [1111 1117]
4 false 15 <nil>
[4]
[1 4 2] 3 4 <nil>
true false Dot: y has length 3, but must be f32[n], here 2 x 1
Project: x has length 3, but must be f64[n, 2], here 1 x 2
t overlaps x: a result may be the very slice of an argument, but share no memory otherwise
Flip: x has length 0, but must be f64[n, d], here -1 x 0
Flip: x has length 0, but must be f64[n, d], here 65536 x 65536
OutOfMemory
allocations: 0
dot avx512 dot_cell0_avx512 PROLOGUE_DECD_RSP 6
`

const smallPlan = "func f(x: f32[n]) -> (y: f32[n]) { y = x + 1 }"

func compile(t *testing.T, name, src string) *compiler.Program {
	t.Helper()
	files := fstest.MapFS{path.Join(path.Dir(name), "w.csv"): {Data: []byte("1,2\n3,4\n")}}
	prog, err := compiler.Compile(name, src, compiler.Options{Files: files})
	require.NoError(t, err)
	return prog
}

func generate(t *testing.T, name, src string) []codegen.File {
	t.Helper()
	files, err := codegen.Generate(compile(t, name, src), "sample")
	require.NoError(t, err)
	return files
}

func TestPackageWorksInAnotherModule(t *testing.T) {
	t.Parallel()
	m := gentest.New(t)
	m.Generate("sample", compile(t, "sample.ir", samplePlan))
	m.Generate("odd", compile(t, "*/\n#include \"x\"\n//go:generate y+0(FP).ir", smallPlan))
	m.Generate("empty", compile(t, "empty.ir", "func f(x: int) -> (y: int) { y = x }"))
	m.WriteFile("main.go", sampleMain)
	m.Vet()
	program := m.Build()
	require.Equal(t, sampleOutput, m.Run(program))
	require.Equal(t, sampleOutput, m.Run(program, "GODEBUG=cpu.all=off"))
	require.Empty(t, m.Go(nil, "generate", "./..."))
	if !testenv.Long() {
		return
	}
	require.Equal(t, sampleOutput, m.Run(m.Build("-tags=purego")))
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64", "linux/386", "linux/s390x", "js/wasm"} {
		goos, goarch, _ := strings.Cut(platform, "/")
		m.Go([]string{"GOOS=" + goos, "GOARCH=" + goarch}, "vet", "./...")
	}
}

func TestFilesAreTheSameFromAnyFolder(t *testing.T) {
	files := generate(t, "sample.ir", samplePlan)
	require.Equal(t, files, generate(t, "else/where/sample.ir", samplePlan))
	for _, f := range files {
		require.Regexp(t, `^// Code generated .* DO NOT EDIT\.\n`, string(f.Data[:64]), f.Name)
		if filepath.Ext(f.Name) != ".go" {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), f.Name, f.Data, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range parsed.Imports {
			require.Regexp(t, `^"([a-z/]+|golang.org/x/sys/cpu)"$`, spec.Path.Value)
		}
	}
}

func TestSignaturesFollowThePlan(t *testing.T) {
	text := string(generate(t, "sample.ir", samplePlan)[0].Data)
	for _, line := range []string{
		"// Dot is the inner product.",
		"func Dot(x, y []float32) (float32, error) {",
		"\t\tdot_cell0(&block[0])", // the direct call
		"func SoftMax(p, x []float32, n, d int) error {",
		"func Project(y, v, x []float64) error {",
		"func Names(w_, len_ []float64, type_, err_, ab, ab_, rtKeep_ float64, unused bool) error {",
		"func Scalars(root []float32, k int, z []float64, c []float32) (int, bool, float64, error) {",
		"func Grow(y, x []float64) ([]float64, int, float64, error) {",
	} {
		require.Contains(t, text, "\n"+line+"\n")
	}
	require.NotContains(t, text, "Hidden")
}

func TestNamesThatGoCannotTakeAreRefused(t *testing.T) {
	for src, message := range map[string]string{
		"func a_b() -> (y: int) { y = 1 }\nfunc aB() -> (y: int) { y = 1 }": "aB would be AB in Go, and clash with the function a_b",
		"func set_threads() -> (y: int) { y = 1 }":                          "own SetThreads",
	} {
		_, err := codegen.Generate(compile(t, "p.ir", src), "p")
		require.ErrorIs(t, err, status.InvalidArguments)
		require.ErrorContains(t, err, message)
	}
	for _, name := range []string{"", "_", "func", "my-plan"} {
		_, err := codegen.Generate(compile(t, "p.ir", smallPlan), name)
		require.ErrorIs(t, err, status.InvalidArguments)
	}
}
