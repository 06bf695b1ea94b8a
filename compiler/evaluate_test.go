package compiler_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// constantBytes returns the cells of the matrices that a plan's functions keep, when it is compiled on a host.
func constantBytes(t *testing.T, src string, o compiler.Options) (cells [][]byte) {
	prog, err := compiler.Compile("plan.ir", src, o)
	require.NoError(t, err)
	for _, v := range prog.Funcs[0].Vars {
		if v.Const != nil {
			cells = append(cells, v.Const.Bytes())
		}
	}
	return cells
}

// A host that this machine is not has its kernels interpreted, which gives their bits.
func TestConstantsHaveTheSameBitsOnEveryHost(t *testing.T) {
	t.Parallel()
	formulas := slices.Concat(cellwiseFormulas, []string{
		"X * Y + X", "X / 3", "X / Y[, 1]", "X / Y[1, ]", "X %% Y", "X / 0 - Y / 0", "f16(sqrt(X))", "bf16(log(X))", "i8(40 * X)",
		"sum(X)", "prod(1 + X / 99)", "rowSums(X)", "colSums(X)", "rowSums(X[, 1:5])", "var(X)", "cumsum(X)", "min(X)", "rowMaxs(X)",
		"colMins(0 * X)", "X %*% t(Y)", "t(X) %*% Y", "X %*% t(Y[1, ])", "t(X) / 7", "cbind(X, Y) / 7", "exp(X) / rowSums(exp(X))",
		"X / rowMaxs(Y)", "sum(sqrt(X))", "permute(reshape(X, [37, 5, 15]), [2, 3, 1])[2, , ]",
	})
	for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64} {
		src := fmt.Sprintf("const X = %[1]v(rand(37, 75, -2, 2, seed=1))\nconst Y = %[1]v(rand(37, 75, -2, 2, seed=2))\n", elem)
		var names []string
		for i, formula := range formulas {
			src, names = src+fmt.Sprintf("const C%d = %s\n", i, formula), append(names, fmt.Sprint("C", i))
		}
		src += resultsFor("", "", slices.Concat(names, formulas[len(cellwiseFormulas):])) // as a const, and folded
		want := constantBytes(t, src, compiler.Options{Host: vir.Go, Threads: 1})
		require.Greater(t, len(want), len(formulas))
		for _, host := range []*vir.Target{vir.AVX512, vir.AVX2, vir.NEON} {
			got := constantBytes(t, src, compiler.Options{Host: host, Threads: 3})
			require.Len(t, got, len(want))
			for i := range want {
				require.True(t, bytes.Equal(want[i], got[i]), "constant %d of %v on %s", i, elem, host.Name)
			}
		}
	}
}

func TestConstantsHaveOneNaN(t *testing.T) {
	prog, err := compiler.Compile("plan.ir", `const X = f32(rand(50, 50, 1, 2, seed=1))
		func f() -> (Y: f32[100, 50], s: f32) { Y = rbind(sqrt(-X), -sqrt(-X)); s = sum(Y) }`, compiler.Options{})
	require.NoError(t, err)
	for _, result := range prog.Funcs[0].Fused.Body.Results {
		for _, cell := range tensor.Cells[float32](result.Value) {
			require.Equal(t, uint32(0x7fc00000), math.Float32bits(cell))
		}
	}
}

func weightsFile(t *testing.T, rows, cols int) string {
	cells := make([]float32, rows*cols)
	for i := range cells {
		cells[i] = float32(i%13 - i%7)
	}
	path := filepath.Join(t.TempDir(), "w.npy")
	require.NoError(t, tensor.WriteFile(path, tensor.Of(cells, rows, cols)))
	return filepath.Dir(path)
}

// Each pair of uses shares one array, which packing must not overwrite while the other needs it.
func TestPackingLeavesSharedCellsAlone(t *testing.T) {
	t.Parallel()
	dir := weightsFile(t, 32, 32)
	w, err := tensor.ReadFile(filepath.Join(dir, "w.npy"))
	require.NoError(t, err)
	x := plantest.Tensor(plantest.Random(1, tensor.Float32, 32, 32))
	uses := []string{"round(9 * X) %*% W", "round(9 * X) %*% t(W)", "X + W", "round(9 * X[, 1:16]) %*% matrix(W, 16, 64)", "round(9 * X) %*% W[, 1:20]"}
	const function = "func %s(X: f32[n, 32]%s) -> (Y: f32[?, ?]) { Y = %s }\n"
	var want [][]tensor.Tensor
	for _, use := range uses {
		want = append(want, plantest.Native()[0].Compile(t, fmt.Sprintf(function, "f", ", W: f32[32, 32]", use)).Run(t, x, w))
	}
	for i := range uses {
		for j := range uses {
			src := "const W = read('w.npy')\n" + fmt.Sprintf(function, "f", "", uses[i]) + fmt.Sprintf(function, "g", "", uses[j])
			prog, err := jit.Compile("plan.ir", src, jit.Files(os.DirFS(dir)))
			require.NoError(t, err)
			require.Equal(t, plantest.Cells(want[i][0]), plantest.Cells(plantest.Of(t, prog.Funcs()[0]).Run(t, x)[0]), src)
			require.Equal(t, plantest.Cells(want[j][0]), plantest.Cells(plantest.Of(t, prog.Funcs()[1]).Run(t, x)[0]), src)
			require.NoError(t, prog.Close())
		}
	}
}

func TestWeightsAreNotCopiedToBePacked(t *testing.T) {
	const side, layers = 512, 8
	dir := t.TempDir()
	for l := range layers {
		w := tensor.Of(make([]float32, side*side), side, side)
		require.NoError(t, tensor.WriteFile(filepath.Join(dir, "w.safetensors"), w, tensor.Key(fmt.Sprint("w", l))))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := compiler.Compile("plan.ir", `
		func f(X: f32[n, 512]) -> (Y: f32[n, 512]) { Y = X; for (l in 0:7) Y = tanh(Y %*% t(read("w.safetensors", key="w" + l))) }
		func g(X: f32[n, 512]) -> (Y: f32[n, 512]) { Y = f(X) + 1 }`, compiler.Options{Files: os.DirFS(dir)})
	require.NoError(t, err)
	runtime.ReadMemStats(&after)
	require.Less(t, float64(after.TotalAlloc-before.TotalAlloc), 1.6*4*side*side*layers)
}
