package compiler_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

type countingFS struct {
	fs.FS
	opened int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opened++
	return c.FS.Open(name)
}

// layerFiles has m.safetensors, whose keys w0 to w3 are columns of 1,000 cells that hold 1 to 4.
func layerFiles(t *testing.T) *countingFS {
	dir := t.TempDir()
	for l := range 4 {
		cells := make([]float32, 1000)
		for i := range cells {
			cells[i] = float32(l + 1)
		}
		require.NoError(t, tensor.WriteFile(filepath.Join(dir, "m.safetensors"), tensor.Of(cells, 1000, 1), tensor.Key(fmt.Sprint("w", l))))
	}
	return &countingFS{FS: os.DirFS(dir)}
}

func planWithKeys(statements string) string {
	return `const file = "m.safetensors"
		const first = "w" + 0
		func f(x: f32, n: int) -> (y: f64) { s = x; ` + statements + `; y = s }
		func byIndex(l: int) -> (w: f32) { w = max(read(file, key="w" + l)) }
		func byKey(key: string) -> (w: f32) { w = max(read(file, key=key)) }
		func upTo(prefix: string, last: int) -> (w: f32) { w = 0; for (l in 0:last) w = 10 * w + byKey(prefix + l) }`
}

func TestComputedKeysAreReadAtCompileTime(t *testing.T) {
	files := layerFiles(t)
	for statements, want := range map[string]float64{
		`for (l in 0:3) s = 10 * s + max(read(file, key="w" + l))`:                          51234,
		`for (l in seq(3, 0, -2)) s = 10 * s + byIndex(l)`:                                  542,
		`for (l in 0:1) { k = "w"; k += 2 * l; s = 10 * s + byKey(k) }`:                     513,
		`for (i in 0:1) for (j in i:1) s = 10 * s + byIndex(i + j)`:                         5123,
		`for (i in 1:n) for (l in 0:1) s = 10 * s + byIndex(l)`:                             51212,
		`for (l in 0:1) for (i in 1:n) s = 10 * s + byIndex(l)`:                             51122,
		`for (l in 0:5) if (l < 2) s = 10 * s + byIndex(l)`:                                 512,
		`for (l in 0:3) if (l < n) s = 10 * s + byIndex(l)`:                                 512,
		`for (l in 7:9) if (l == 9) s = s + byIndex(l %% 4); for (l in 9:8) s = byIndex(l)`: 7,
		`s = s + upTo("w", 2) + byKey(first)`:                                               129,
		`for (l in 1:2) s = s * byIndex(l); s = grad(s, x)`:                                 6,
	} {
		files.opened = 0
		prog, err := compiler.Compile("plan.ir", planWithKeys(statements), compiler.Options{Files: files})
		require.NoError(t, err, statements)
		require.Equal(t, 1, files.opened, statements)
		loaded, err := jit.Load(prog) // which can read no file
		require.NoError(t, err)
		got := plantest.Of(t, loaded.Funcs()[0]).Run(t, tensor.Scalar(float32(5)), tensor.Scalar(2))
		require.Equal(t, want, got[0].Float64(), statements)
		require.NoError(t, loaded.Close())
	}
}

func TestOtherReadsStayAtTheCall(t *testing.T) {
	for _, statements := range []string{
		`for (l in 0:3) s = s + f32(max(read(file, key="w0")))`,
		`s = byKey("w0")`,
		`for (l in 0:n) s = s + byIndex(l)`,
		`for (l in 0:3) s = s + byIndex(l + int(sum(seq(1, n))))`,
		`for (l in 0:3) s = s + f32(max(read("part" + l + ".csv")))`,
		`for (l in 0:3) s = s + f32(max(LOAD(file, key="w" + l)))`,
		`for (l in 0:3) { s = s + byIndex(l); write(s, "./m.safetensors", key="w" + l) }`,
		`for (l in 0:3) { s = s + byIndex(l); write(s, file, key="w" + l) }`,
	} {
		prog, err := compiler.Compile("plan.ir", planWithKeys(statements), compiler.Options{})
		require.NoError(t, err, statements)
		require.Len(t, prog.Funcs, 4, statements)
		require.Equal(t, 4, strings.Count(prog.Ops(), "LOAD("), "one in each function, so no loop is unrolled: %s", statements)
	}
}

func TestAFunctionThatTakesConstantKeysIsOnlyInlined(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", planWithKeys(`s = upTo("w", 1)`), compiler.Options{Files: layerFiles(t)})
	require.NoError(t, err)
	require.Len(t, prog.Funcs, 2)
	require.Equal(t, "byIndex", prog.Funcs[1].Fused.Name)
}

func TestAConstLoopsOverKeys(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", planWithKeys(`s = all`)+"\nconst all = upTo('w', 3)", compiler.Options{Files: layerFiles(t)})
	require.NoError(t, err)
	require.Equal(t, 1234.0, prog.Funcs[0].Fused.Body.Results[0].Value.Float64())
}

func TestComputedKeysObeyTheLimits(t *testing.T) {
	files := layerFiles(t)
	compile := func(statements string, o compiler.Options) error {
		_, err := compiler.Compile("plan.ir", planWithKeys(statements), o)
		return err
	}
	const four = `for (l in 0:3) s = s + max(x * read(file, key="w" + l))`
	require.ErrorContains(t, compile(four, compiler.Options{}), "no access to files")
	require.ErrorIs(t, compile(four, compiler.Options{Files: files, MemoryLimit: 15_000}), status.OutOfMemory)
	repeated := `for (l in 0:99) s = max(s * read(file, key="w" + l %% 2))`
	require.NoError(t, compile(repeated, compiler.Options{Files: files, MemoryLimit: 15_000}), "a key takes memory once")
	require.ErrorIs(t, compile(repeated, compiler.Options{Files: files, MaxNodes: 100}), status.OutOfMemory)

	files.opened = 0
	require.ErrorIs(t, compile(`for (l in 0:2000000000) s = s + byIndex(l)`, compiler.Options{Files: files}), status.OutOfMemory)
	require.Zero(t, files.opened)

	for statements, want := range map[string]string{
		`for (l in 0:4) s = s + byIndex(l)`:            `"w4"`,
		`for (l in 0:1) w = byIndex(l); s = w`:         "w is not assigned on every path",
		`s = max(read("absent.npz", key="w" + 1))`:     "write LOAD for read",
		`s = max(read("../outside.npz", key="w" + 1))`: "outside.npz",
	} {
		require.ErrorContains(t, compile(statements, compiler.Options{Files: files}), want)
	}
}
