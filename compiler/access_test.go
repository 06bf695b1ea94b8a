package compiler_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Each size here wraps to a small one, or to 0, in some product of 32 or 64 bits.
func TestSizesThatWouldWrapAreRefused(t *testing.T) {
	const images = "input_shape=[n, 1, 2, 2], "
	x := tensor.Of(make([]float32, 16), 4, 4)
	for _, body := range []string{
		"Y = matrix(1, k, k) + 1", "Y = matrix(0, k * k + 4, 4) + X", "Y = matrix(X, k * k + 4, 4)", "Y = matrix(X, k + 1, 16 - 16 * k)",
		"Y = seq(1, k * 4096) * 2", "Y = X[k * k + 1, ]", "Y = X[1:(k * k + 2), ]", "Y = X; Y[k * k + 1, 1] = 2", "Y = X[-k * k + 1, ]",
		"Z = matrix(0, k, 0); Y = Z %*% t(Z)", "Z = matrix(0, k * 4096, 0); Y = rowSums(Z)", "Y = SCATTER(X, seq(1, n), k * k + 4)",
		"Y = max_pool(X, " + images + "pool_size=[1, 1], padding=[k, k])",
		"Y = conv2d(X, X[, 1], " + images + "filter_shape=[n, 1, 1, 1], padding=[k, k])",
		"Y = conv2d(X, X[, 1], input_shape=[n, 1, k + 2, 2 - k], filter_shape=[n, 1, 1, 1])",
		"Y = avg_pool(X, input_shape=[n, 1, k * k + 2, 2], pool_size=[1, 1])",
	} {
		f := plantest.Native()[0].Compile(t, "func f(X: f32[n, d], k: int) -> (Y: f32[?, ?]) { "+body+" }")
		for _, k := range []int{1 << (strconv.IntSize / 2), 1 << (strconv.IntSize/2 - 1), 1 << (strconv.IntSize - 2), math.MaxInt, math.MinInt} {
			_, err := f((&plantest.Fence{}).Context(), []tensor.Tensor{x, tensor.Scalar(k)}, nil)
			if k < 0 && err == nil {
				continue // a sequence that is empty
			}
			refusal, ok := err.(*status.Error) //nolint:errorlint // it must be the error itself
			require.True(t, ok, "%s with k = %d: %v", body, k, err)
			require.Contains(t, []status.Status{status.InvalidArguments, status.OutOfMemory}, refusal.Status, "%s with k = %d: %v", body, k, err)
		}
	}
}

func TestListsOfRowsAreChecked(t *testing.T) {
	x := tensor.Of(guard.Make[float32](t, 6, guard.End), 3, 2)
	for _, formula := range []string{"X[I, ]", "exp(X[I, ]) + 1", "SCATTER(X, I, n)", "grad(sum(X[I, ]^2), X)"} {
		for _, elem := range []tensor.Type{tensor.Float32, tensor.Float64, tensor.Int} {
			f := plantest.Native()[0].Compile(t, fmt.Sprintf("func f(X: f32[n, d], I: %v[n]) -> (Y: f32[n, d]) { Y = %s }", elem, formula))
			list := func(last float64) tensor.Tensor { return tensor.Of([]float64{3, 1, last}, 3, 1).Convert(elem) }
			f.Run(t, x, list(3.5))
			for _, bad := range []float64{0, 0.5, -1, 4, 1<<32 + 1, -1<<32 + 1, 1 << 63, 1e30, math.Inf(1), math.Inf(-1), math.NaN()} {
				_, err := f.Try(x, list(bad))
				require.ErrorIs(t, err, status.InvalidArguments, "%s with %v in %v", formula, bad, elem)
			}
		}
	}
}

func TestAResultMayBeAnArgument(t *testing.T) {
	const n = 37
	for _, formula := range []string{
		"A + 2*B", "exp(A) / rowSums(exp(A))", "A %*% B", "B %*% A + A", "t(A)", "A - colSums(A)", "exp(B) / rowSums(exp(B)) + A",
		"cumsum(A)", "rev(A)", "rbind(A[2:n, ], A[1, ])", "A; C[2:n, ] = A[1:n - 1, ]", "A; C[1, 1] = 9; C[2, 1] = A[1, 1]", "A - A[1, ] + A",
		"A; for (i in 1:3) C = C * A + t(C)", "B; if (sum(A) != 0) C = t(A)",
	} {
		for _, e := range plantest.Engines() {
			f := e.Compile(t, "func f(A: f32[n, n], B: f32[n, n]) -> (C: f32[n, n]) { C = "+formula+" }")
			for shared := range 2 {
				args := []tensor.Tensor{plantest.Tensor(plantest.Random(1, tensor.Float32, n, n)), plantest.Tensor(plantest.Random(2, tensor.Float32, n, n))}
				want := f.Run(t, args...)
				_, err := f.Into(args[shared:shared+1], args...)
				require.NoError(t, err)
				plantest.SameBits(t, want, args[shared:shared+1], fmt.Sprint("of ", formula, " on ", e))
			}
		}
	}
}

func TestAnyOtherOverlapIsRefusedAndWritesNothing(t *testing.T) {
	const n = 8
	f := plantest.Native()[0].Compile(t, "func f(x: f32[n]) -> (y: f32[n], z: f32[n]) { y = x + 1; z = x * 2 }")
	for y := range 2*n + 1 {
		for z := range 2*n + 1 {
			memory := repeated(1, 3*n)
			at := func(start int) tensor.Tensor { return column(memory[start : start+n]...) }
			apart := func(a, b int) bool { return max(a-b, b-a) >= n }
			_, err := f.Into([]tensor.Tensor{at(y), at(z)}, at(n))
			if apart(y, z) && (y == n || apart(y, n)) && (z == n || apart(z, n)) {
				require.NoError(t, err)
				require.Equal(t, repeated(2, 2*n), slices.Concat(memory[y:y+n], memory[z:z+n]))
			} else {
				require.ErrorIs(t, err, status.InvalidArguments, "results at %d and %d", y, z)
				require.Equal(t, repeated(1, 3*n), memory)
			}
		}
	}
}

// Work that is too large for the cache has shorter blocks, and asks for memory past the end of its operands.
func TestRowsFromMainMemoryGiveTheSameBits(t *testing.T) {
	const few, many, cols = 48, 48 * 500, 100
	plantest.NeedSpeed(t)
	e := plantest.Native()[0]
	f := e.Compile(t, "func f(X: f32[n, d]) -> (Y: f32[n, d]) { C = X - rowMeans(X); Y = C / rowSums(C^2) }")
	rows := plantest.Tensor(plantest.Random(1, tensor.Float32, few, cols))
	want := slices.Repeat(f.Run(t, rows)[0].Float32s(), many/few)
	got := f.Run(t, tensor.Of(slices.Repeat(rows.Float32s(), many/few), many, cols))[0].Float32s()
	require.True(t, slices.Equal(want, got))
}

// Such results go past the cache, by an instruction that faults on memory that is not aligned.
func TestResultsTooLargeForTheCacheMayLieAnywhere(t *testing.T) {
	const n = rt.UncachedBytes/4 + 5
	plantest.NeedSpeed(t)
	memory := guard.Make[float32](t, 3*(n+16), guard.Start)
	x, wantY, wantZ := memory[:n], make([]float32, n), make([]float32, n)
	for _, e := range machineCode(t) {
		e.Threads = 2
		f := e.Compile(t, "func f(x: f32[n]) -> (y: f32[n], z: f32[n]) { y = x + 1; z = x * 2 }")
		const second, third = n + 11, 2 * (n + 11) // both aligned
		for _, at := range [][2]int{{second, third}, {second + 1, third}, {second, third + 4}, {0, third}} {
			clear(memory)
			for i := range x {
				x[i], wantY[i], wantZ[i] = float32(i), float32(i+1), float32(2*i)
			}
			y, z := memory[at[0]:][:n], memory[at[1]:][:n]
			_, err := f.Into([]tensor.Tensor{column(y...), column(z...)}, column(x...))
			require.NoError(t, err)
			require.True(t, slices.Equal(wantY, y) && slices.Equal(wantZ, z), "results at %v on %v", at, e)
		}
	}
}

func TestMoreCellsThanAnInt32Counts(t *testing.T) {
	if !testenv.Long() || testenv.Emulated() || strconv.IntSize < 64 {
		t.Skip("takes 9 GB: set OPCC_LONG=1")
	}
	const n = min(1<<31+5, math.MaxInt)
	x := make([]float32, n)
	x[n-1] = 1e6
	for round, e := range plantest.Engines() {
		e.Threads = 1 + round%2
		each := float32(round + 1)
		got, err := e.Compile(t, "func f(x: f32[n]) -> (y: f32[n], s: f32) { y = x + 1; s = sum(y) }").Into([]tensor.Tensor{column(x...)}, column(x...))
		require.NoError(t, err)
		require.InEpsilon(t, n*float64(each)+1e6, got[1].Float64(), 2e-6, e)
		require.Equal(t, n-1, slices.IndexFunc(x, func(v float32) bool { return v != each }), e)
		require.Equal(t, 1e6+each, x[n-1], e)
	}
	for formula, cols := range map[string][]int{"rowMaxs(X)": {1<<16 + 3, n}, "colMaxs(X)": {3}, "X[n, ]": {3}} {
		f := plantest.Native()[0].Compile(t, "func f(X: f32[n, d]) -> (Y: f32[?, ?]) { Y = "+formula+" }")
		for _, d := range cols {
			got := f.Run(t, tensor.Of(x[n%d:], n/d, d))[0].Float32s()
			require.Equal(t, len(got)-1, slices.Index(got, x[n-1]), "%s of %d columns", formula, d)
		}
	}
}
